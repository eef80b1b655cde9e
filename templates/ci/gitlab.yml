# Holds merge requests to the rules of `git exec-lead`.
#
# CI/CD variables:
#   EXEC_LEAD_SOURCE  where `cargo install` gets it from, such as `--git URL --rev COMMIT`
#   EXEC_LEAD_VERIFY  `true` runs the proofs again; add your project's toolchain to that job first
#   EXEC_LEAD_TOKEN   a token with the scope `api`, to post the report as a comment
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

# It shows the item's state to reviewers, and runs none of the project's code.
exec-lead-report:
  extends: .exec-lead
  rules:
    - if: $CI_MERGE_REQUEST_SOURCE_BRANCH_NAME =~ /^exec-lead\//
  script:
    - git exec-lead sync origin --fetch-only
    - git exec-lead report "${CI_MERGE_REQUEST_SOURCE_BRANCH_NAME#exec-lead/}" --format pull-request >exec-lead-report.md
    - |
      test -z "$EXEC_LEAD_TOKEN" || curl --fail --silent --show-error --output /dev/null \
        --header "PRIVATE-TOKEN: $EXEC_LEAD_TOKEN" --data-urlencode body@exec-lead-report.md \
        "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
  artifacts:
    expose_as: exec-lead report
    paths: [exec-lead-report.md]

# It runs the project's tests, and needs the lead's refs to have been pushed.
exec-lead-verify:
  extends: .exec-lead
  rules:
    - if: $EXEC_LEAD_VERIFY == "true" && $CI_MERGE_REQUEST_SOURCE_BRANCH_NAME =~ /^exec-lead\//
  script:
    - git exec-lead sync origin --fetch-only
    - git exec-lead verify "${CI_MERGE_REQUEST_SOURCE_BRANCH_NAME#exec-lead/}" --commit "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
