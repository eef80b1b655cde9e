include:
  - local: .gitlab/ci/exec-lead.yml
  # This file turns Auto DevOps off. If your project uses that, delete all that follows `include`, and add:
  # - template: Auto-DevOps.gitlab-ci.yml

# With these rules, a job that you add runs for merge requests too.
workflow:
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_TAG

# The included jobs start no pipeline by themselves, and this project has no other job yet.
exec-lead-check:
  stage: test
