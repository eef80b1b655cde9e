# An agent found these tasks. Each description quotes the lines that its task points at.
tasks:
{% for one in tasks %}
  - id: {{ one.task.id | yaml }}
    title: {{ one.title | yaml }}
    needs: [{{ one.task.needs | map("yaml") | join(", ") }}]
    files: [{{ one.task.files | map("yaml") | join(", ") }}]
    mark: {{ one.task.mark }}
    tests: {{ "manual" if one.task.manual else "auto" }}
    description: {{ one.description | yaml }}
{% endfor %}
