# What {{ other }} does today, and what becomes of each part. `git exec-lead check` validates this file.
#
# Give each a decision, and add whatever else it does:
#   move-now    the lead does it from the cutover on
#   move-later  it stays where it is for now, and must be decided again before the other is advisory
#   retire      nobody does it any more, or nobody ever did
responsibilities:
  - id: tests
    today:
    after: test-implementer writes them first, and the lead sees them fail
    decision: TODO
  - id: implementation-loops
    today:
    after: implement-plan retries up to max_attempts, within the appetite
    decision: TODO
  - id: validation
    today:
    after: the lead runs the suite on every tree that lands, and validate-plan reviews the branch
    decision: TODO
  - id: escalation
    today:
    after: each defect has a class and an owner, and a tripped breaker waits for `decide`
    decision: TODO
  - id: branches-and-packaging
    today:
    after: one branch per item, with its report; `land` or a pull request delivers it
    decision: TODO
