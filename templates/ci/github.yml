# Holds pull requests to the rules of `git exec-lead`. Make `check` a required status check.
#
# Repository variables:
#   EXEC_LEAD_RELEASE  the address of a folder with the archives and checksums of version @VERSION@
#   EXEC_LEAD_SOURCE   or where `cargo install` gets that version, such as `--git URL --rev COMMIT`
#   EXEC_LEAD_VERIFY   `true` runs the proofs again; add your project's toolchain to that job first
name: exec-lead

on:
  pull_request:

permissions:
  contents: read

env:
  EXEC_LEAD_RELEASE: ${{ vars.EXEC_LEAD_RELEASE }}
  EXEC_LEAD_SOURCE: ${{ vars.EXEC_LEAD_SOURCE }}

jobs:
  # It runs none of the project's code, and needs no state.
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/cache@v4
        with:
          path: ~/exec-lead
          key: exec-lead-@VERSION@-${{ runner.os }}-${{ runner.arch }}-${{ env.EXEC_LEAD_SOURCE || env.EXEC_LEAD_RELEASE }}
      # Before the checkout, so that no file of the pull request has a say in the build.
      - name: Install git exec-lead
        run: |
          test -x ~/exec-lead/bin/git-exec-lead || @INSTALL@
          echo ~/exec-lead/bin >>"$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - name: Check the handoffs, the configuration and the commits
        run: git exec-lead check --base "origin/$GITHUB_BASE_REF" --branch "$GITHUB_HEAD_REF" --format github

  # It shows the item's state to reviewers, and runs none of the project's code.
  report:
    if: ${{ !cancelled() && startsWith(github.head_ref, 'exec-lead/') }}
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/cache@v4
        with:
          path: ~/exec-lead
          key: exec-lead-@VERSION@-${{ runner.os }}-${{ runner.arch }}-${{ env.EXEC_LEAD_SOURCE || env.EXEC_LEAD_RELEASE }}
      # A check that fails saves no cache.
      - name: Install git exec-lead
        run: |
          test -x ~/exec-lead/bin/git-exec-lead || @INSTALL@
          echo ~/exec-lead/bin >>"$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - name: Fetch the state, and write the report to the job summary
        run: |
          git exec-lead sync origin --fetch-only
          item=${GITHUB_HEAD_REF#exec-lead/}
          if ! git cat-file -e "refs/exec-lead/state:items/$item" 2>/dev/null; then
            echo "::notice::There is no report, because the item's state has not been pushed to this repository."
            exit 0
          fi
          git exec-lead report "$item" --format pull-request >"$RUNNER_TEMP/report.md"
          cat "$RUNNER_TEMP/report.md" >>"$GITHUB_STEP_SUMMARY"
      # A fork's token cannot write. One comment is kept up to date, found by its first line.
      - name: Post it as a comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          test -f "$RUNNER_TEMP/report.md" || exit 0
          mine='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- exec-lead -->"))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$mine" | tail -n 1)
          to=(--method POST "$ISSUES/$NUMBER/comments")
          test -z "$id" || to=(--method PATCH "$ISSUES/comments/$id")
          { echo '<!-- exec-lead -->' && cat "$RUNNER_TEMP/report.md"; } | gh api --silent "${to[@]}" --field body=@-

  # It runs the project's tests, and needs the lead's refs to have been pushed.
  verify:
    if: vars.EXEC_LEAD_VERIFY == 'true' && startsWith(github.head_ref, 'exec-lead/')
    needs: check
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache/restore@v4
        with:
          path: ~/exec-lead
          key: exec-lead-@VERSION@-${{ runner.os }}-${{ runner.arch }}-${{ env.EXEC_LEAD_SOURCE || env.EXEC_LEAD_RELEASE }}
          fail-on-cache-miss: true
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
      - name: Fetch the state and the proofs
        run: ~/exec-lead/bin/git-exec-lead sync origin --fetch-only
      - name: Run red and green again
        run: ~/exec-lead/bin/git-exec-lead verify "${GITHUB_HEAD_REF#exec-lead/}" --commit HEAD --format github
