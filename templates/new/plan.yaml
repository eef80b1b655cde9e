tasks:
  - id: {{ item | yaml }}
    title: {{ title | yaml }}
    description: {{ text | yaml }}
    covers: [R1]
    tests: {{ tests }}
