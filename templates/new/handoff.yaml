{% macro documents(paths, gap) %}
{%- if paths | length == 1 %}{{ paths[0] | yaml }}
{%- elif paths %}[{{ paths | map("yaml") | join(", ") }}]
{%- else %}{{ gap }}{% endif %}
{%- endmacro %}
{% macro listed(requirements) %}
{% for wanted in requirements %}
  - {id: {{ wanted.id | yaml }}, text: {{ wanted.text | yaml }}{{ ", derived: true" if wanted.derived else "" }}}
{% endfor %}
{% endmacro %}
# Drafted by `git exec-lead new`. Intake refuses every value that is still TODO.
item_id: {{ item | yaml }}
workspace_path: .
shape_source: {{ documents(shape, "TODO  # the document that says what the problem is") }}
spec_source: {{ documents(spec, "TODO  # the document that says what to build; it may be the same one") }}
research_sources: {{ documents(research, "none") }}
api_design_sources: {{ documents(api_design, "none") }}
test_spec_source: {{ documents(test_spec, "TODO  # what the tests must show, such as docs/spec.md#acceptance") }}
plan_source: {{ plan | yaml if plan else "TODO  # the tasks; `git exec-lead plan PATH` shows how a file is read" }}
must_have_scope:
{% if must_have %}
{{ listed(must_have) -}}
{% else %}
  - {id: R1, text: TODO}
{% endif %}
nice_to_have_scope:{{ "" if nice_to_have else " none" }}
{{ listed(nice_to_have) -}}
unresolved_decisions: none  # or a list of {id, text, blocking}
accepted_risks: none
evidence_traceability:
{% for wanted in must_have + nice_to_have %}
  {{ wanted.id | yaml }}: [{{ wanted.evidence | yaml }}]
{% endfor %}
{% if not must_have %}
  R1: [TODO]
{% endif %}
{% if issue %}

# The item's pull request closes this issue.
issue: {{ issue | yaml }}
{% endif %}
{% if checklist %}

# Stated in the sources and linked by no task. The validator goes through them.
checklist:
{{ listed(checklist) -}}
{% endif %}
{% if select %}

# Only these run; the other open tasks are listed as skipped.
select: [{{ select | map("yaml") | join(", ") }}]
{% endif %}
{% if plan_sections %}

# The tasks are those in these sections of the plan.
plan_sections: [{{ plan_sections | map("yaml") | join(", ") }}]
{% endif %}
{% if side_by_side %}

# Tasks with different files need not wait for each other.
side_by_side: true
{% endif %}

# Change a task without editing the plan, as in `ID: {tests: existing, group: none, mark: skipped}`.
{% if grants %}
# These tasks name protected files, and are granted them.
tasks:
{% for task, files in grants %}
  {{ task | yaml }}: {may_change: [{{ files | map("yaml") | join(", ") }}]}
{% endfor %}
{% else %}
tasks: {}
{% endif %}
