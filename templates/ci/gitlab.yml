# Holds merge requests to the rules of `git exec-lead`.
#
# CI/CD variables:
#   EXEC_LEAD_RELEASE  the address of a folder with the archives and checksums of version @VERSION@
#   EXEC_LEAD_SOURCE   or where `cargo install` gets that version, such as `--git URL --rev COMMIT`
#   EXEC_LEAD_VERIFY   `true` runs the proofs again; add your project's toolchain to that job first
#   EXEC_LEAD_TARGET   in a branch pipeline, the branch to compare with, if not the default branch
#   EXEC_LEAD_TOKEN    a token with the scope `api`, to post the report on the merge request
.exec-lead:
  # GitLab makes no pipeline for jobs in `.post` alone, so these only join the pipelines that you
  # have. In another stage they could start a merge request pipeline without your own jobs, and
  # that pipeline would then decide whether the request may be merged.
  stage: .post
  needs: []
  inherit:
    default: [tags]
  image: rust:1
  variables:
    GIT_DEPTH: "0"
  before_script:
    - |
      @INSTALL@
      export PATH="$HOME/exec-lead/bin:$PATH"

# It runs none of the project's code, and needs no state.
exec-lead-check:
  extends: .exec-lead
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH && $CI_COMMIT_REF_PROTECTED != "true"
    - if: $CI_COMMIT_BRANCH =~ /^exec-lead\//
  script:
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-${EXEC_LEAD_TARGET:-$CI_DEFAULT_BRANCH}}
    - git fetch origin "+refs/heads/$target:refs/remotes/origin/$target"
    - git exec-lead check --base "origin/$target" --branch "$CI_COMMIT_REF_NAME"

# It shows the item's state to reviewers, and runs none of the project's code.
exec-lead-report:
  extends: .exec-lead
  rules:
    - if: $CI_COMMIT_REF_NAME =~ /^exec-lead\//
  script:
    - git exec-lead sync origin --fetch-only
    - |
      item=${CI_COMMIT_REF_NAME#exec-lead/}
      if ! git cat-file -e "refs/exec-lead/state:items/$item" 2>/dev/null; then
        echo "There is no report, because the item's state has not been pushed to this project." | tee exec-lead-report.md
        exit 0
      fi
      git exec-lead report "$item" --format pull-request >exec-lead-report.md
    # One comment is kept up to date, found by its first line. That line also tells the lead that it is no review.
    - |
      if test -z "$EXEC_LEAD_TOKEN" || test -z "$CI_MERGE_REQUEST_IID"; then exit 0; fi
      export mark='<!-- exec-lead -->'
      notes=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
      api() { curl --fail --silent --show-error --header "PRIVATE-TOKEN: $EXEC_LEAD_TOKEN" "$@"; }
      send() { { echo "$mark" && cat exec-lead-report.md; } | api --output /dev/null --data-urlencode body@- "$@"; }
      id=$(api "$notes?order_by=updated_at&per_page=100" | python3 -c 'import json, os, sys
      print(next((note["id"] for note in json.load(sys.stdin) if note["body"].startswith(os.environ["mark"])), ""))')
      { test -n "$id" && send --request PUT "$notes/$id"; } || send "$notes"
  artifacts:
    expose_as: exec-lead report
    paths: [exec-lead-report.md]

# It runs the project's tests, and needs the lead's refs to have been pushed.
exec-lead-verify:
  extends: .exec-lead
  rules:
    - if: $EXEC_LEAD_VERIFY == "true" && $CI_COMMIT_REF_NAME =~ /^exec-lead\//
  script:
    - git exec-lead sync origin --fetch-only
    - git exec-lead verify "${CI_COMMIT_REF_NAME#exec-lead/}" --commit "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
