# Holds merge requests to the rules of `git exec-lead`.
#
# CI/CD variables:
#   EXEC_LEAD_SOURCE  where `cargo install` gets it from, such as `--git URL --rev COMMIT`
#   EXEC_LEAD_VERIFY  `true` runs the proofs again; add your project's toolchain to that job first
.exec-lead:
  stage: test
  image: rust:1
  variables:
    GIT_DEPTH: "0"
  before_script:
    # Outside the checkout, so that no file of the merge request has a say in the build.
    - (cd / && cargo install --locked ${EXEC_LEAD_SOURCE:---version @VERSION@} git-exec-lead)
    - git fetch origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"

# It runs none of the project's code, and needs no state.
exec-lead-check:
  extends: .exec-lead
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git exec-lead check --base "origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" --branch "$CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"

# It runs the project's tests, and needs the lead's refs to have been pushed.
exec-lead-verify:
  extends: .exec-lead
  rules:
    - if: $EXEC_LEAD_VERIFY == "true" && $CI_MERGE_REQUEST_SOURCE_BRANCH_NAME =~ /^exec-lead\//
  script:
    - git fetch origin '+refs/exec-lead/*:refs/exec-lead/*'
    - git exec-lead verify "${CI_MERGE_REQUEST_SOURCE_BRANCH_NAME#exec-lead/}" --commit "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
