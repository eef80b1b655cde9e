# Both hooks use the git-exec-lead that is on PATH, so that they judge as your runs do.
- id: exec-lead-pre-commit
  name: exec-lead
  description: Contract files parse, and a claimed task keeps to its role.
  entry: git exec-lead hooks run pre-commit
  language: system
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: exec-lead-pre-push
  name: exec-lead
  description: The commits of an item keep to their roles, and tests come before code.
  entry: git exec-lead hooks run pre-push
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
