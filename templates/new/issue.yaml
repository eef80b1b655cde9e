# The tasks of {{ url }}, as they were when the item was drafted.
tasks:
{% for task in tasks %}
  - id: {{ task.id | yaml }}
    title: {{ task.title | yaml }}
    tests: auto
    description: {{ task.description | yaml }}
{% endfor %}
