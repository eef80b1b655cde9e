//! What a reviewer sees of an item before and after its merge: the report, `diff` and `locate`.

use super::TWO_MUST_HAVES;
use crate::harness::*;

const REPORT: &str = ".exec-lead/reports/slugs.md";

fn check_branch(project: &Project) -> Outcome {
    project.git(&["switch", "--quiet", "--detach", BRANCH]);
    let checked = project.lead(&["check", "--base", "main"]);
    project.git(&["switch", "--quiet", "main"]);
    checked
}

#[test]
fn the_form_gives_the_verdict_first_and_each_tasks_evidence() {
    let project = Project::new(ONE_TASK);
    project.member(TEST_AUTHOR, "a", "usual; rm tests/base.sh").run().exits(0);
    let form = project.lead(&["report", ITEM, "--format", "pull-request"]).exits(0);
    assert!(form.stdout.starts_with("## slugs: complete\n"), "{}", form.stdout);

    form.says("1 of 2 covered").says("| red-to-green |").says("1 failed").says("Removed tests (1)");
}

#[test]
fn a_committed_report_follows_the_work_through_sync_refresh_and_land() {
    let project = Project::new(ONE_TASK);
    project.configure("[report]\ncommit = true");
    let team = Team::of(project);
    let project = &team.first;
    let reviewer = team.clone_as("second");
    project.run().exits(0);
    assert!(project.landed(REPORT).unwrap().contains("## slugs: complete"));
    let head = project.tip();
    assert_eq!(project.run().exits(0).json()["unresolved_defects"], serde_json::json!([]));
    reviewer.sync();
    assert_eq!([project.tip(), team.branch(), reviewer.tip()], [head.as_str(); 3]);
    check_branch(project).exits(0);
    project.lead(&["verify", ITEM]).exits(0);

    let defect =
        ["defect", "add", ITEM, "--class", "prep", "--severity", "low", "--summary", "A wart"];
    project.lead(&defect).exits(0);
    check_branch(project).exits(1).says("the state says something else");
    project.lead(&["report", ITEM, "--commit"]).exits(0);
    check_branch(project).exits(0);
    assert!(!project.sync().stderr.contains("warning"));
    reviewer.sync();
    assert!(reviewer.landed(REPORT).unwrap().contains("A wart"));

    project.write("src/other", "").commit().lead(&["refresh", ITEM]).exits(0);
    check_branch(project).exits(0);
    project.write("src/more", "").commit().lead(&["land", ITEM]).exits(0);
    assert!(project.read(REPORT).contains(&project.git(&["rev-parse", "main~"])));
    assert_eq!(project.report()["unresolved_defects"].as_array().unwrap().len(), 1);
    project.lead(&["verify", ITEM]).exits(0);

    // `check` finds a stale or missing report without the state.
    reviewer.git(&["switch", "--quiet", "--detach", "main"]);
    reviewer.git(&["cherry-pick", "-x", &format!("main..{BRANCH}")]);
    reviewer.lead(&["check", "--base", "main"]).exits(1).says("is stale");
    reviewer.git(&["reset", "--quiet", "--hard", "HEAD~"]);
    reviewer.lead(&["check", "--base", "main"]).exits(1).says("is not committed");
}

#[test]
fn more_work_lands_under_a_report_that_was_committed_by_hand() {
    let project = Project::new(TWO_MUST_HAVES);
    project.lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["report", ITEM, "--commit"]).exits(1).says("no work");
    project.lead(&["task", "park", ITEM, "b", "--reason", "later"]).exits(0);
    project.run();
    project.lead(&["report", ITEM, "--commit"]).exits(0);
    project.lead(&["task", "retry", ITEM, "b"]).exits(0);
    assert_eq!(project.run().exits(0).json()["unresolved_defects"], serde_json::json!([]));
    assert_eq!(project.commits()[3..], ["b implement-plan", " lead"]);
    assert!(project.landed(REPORT).unwrap().contains("2 of 2 landed"));
}

#[test]
fn diff_shows_what_changed_between_two_states_and_who_did_it() {
    let project = Project::new(TWO_MUST_HAVES);
    project.lead(&["diff"]).exits(2).says("has no state");
    project.lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["diff"]).exits(0).says("+ status: accepted");
    let before = project.state();
    project.lead(&["task", "skip", ITEM, "a", "--reason", "later"]).exits(0);
    let changed = project.lead(&["diff", &before]).exits(0).says("Tester  a: skipped: later");
    let lines: Vec<_> = changed.stdout.lines().filter(|it| it.starts_with(['-', '+'])).collect();
    assert_eq!(
        lines,
        [
            "- task a: ready (A)",
            "- task b: waiting (B)",
            "+ task a: skipped (A)",
            "+ task b: ready (B)"
        ]
    );
    project.lead(&["diff", "exec-lead/state", &before]).exits(0).says("- task a: skipped");
    project.lead(&["diff", &before, &before]).exits(0).says("Nothing changed");
    project.lead(&["diff", "main"]).exits(2).says("no commit of the state");
}

#[test]
fn the_commit_map_finds_the_work_after_a_rebase_or_a_squash_or_says_that_it_cannot() {
    let project = Project::new(TWO_MUST_HAVES);
    project.run().exits(0);
    let moved = project.write("src/other", "").commit().git(&["rev-parse", "HEAD"]);
    // Asserts what `locate` says of task a's code commit, and then undoes the merge.
    let found = |code, trace: &str, now: &str| {
        let map =
            project.lead(&["locate", ITEM, "--json"]).exits(code).json()["commit_map"].clone();
        let now = (code == 0).then(|| project.git(&["rev-parse", now]));
        assert_eq!(map["a"][1]["trace"], trace, "{map}");
        assert_eq!(map["a"][1]["now"].as_str(), now.as_deref());
        project.git(&["reset", "--quiet", "--hard", &moved]);
    };
    project.lead(&["locate", ITEM]).exits(1).says("Cannot find 4 commits of slugs on main");
    project.git(&["merge", "--quiet", "--no-edit", BRANCH]);
    found(0, "kept", "exec-lead/slugs~2");
    project.git(&["cherry-pick", &format!("main..{BRANCH}")]);
    found(0, "rebased", "HEAD~2");
    for (edit, message, code, trace) in [
        ("a\n", "--message=Slugs", 0, "squashed"),
        ("mended\n", "--no-edit", 0, "claimed"),
        ("mended\n", "--message=Slugs", 1, "not-found"),
    ] {
        project.git(&["merge", "--quiet", "--squash", BRANCH]);
        project.write("src/a", edit).git(&["commit", "--quiet", "--all", message]);
        found(code, trace, "HEAD");
    }

    // Work that is merged already is not replayed on top of itself.
    project.git(&["merge", "--quiet", "--squash", BRANCH]);
    project.commit().write("src/a", "changed since\n").commit();
    let before = project.git(&["rev-parse", "main", BRANCH]);
    project.lead(&["refresh", ITEM]).exits(0);
    project.lead(&["land", ITEM]).exits(0);
    assert_eq!(project.git(&["rev-parse", "main", BRANCH]), before);
    assert_eq!(project.status()["is_delivered"], true);
}

#[test]
fn work_that_was_merged_and_then_reverted_does_not_count_as_landed() {
    for merge in ["--squash", "--no-ff --no-commit"] {
        let project = Project::new(TWO_MUST_HAVES);
        project.run().exits(0);
        project.sh(&format!(
            "git merge -q {merge} {BRANCH}; git commit -qm Slugs; git revert -m 1 --no-edit HEAD"
        ));
        project.write("src/other", "").commit();
        let located = project.lead(&["locate", ITEM, "--json"]).exits(1).json();
        assert_eq!((&located["found"], &located["reverted"]), (&true.into(), &true.into()));
        project.lead(&["land", ITEM]).exits(1).says("has been reverted");
        assert_eq!(project.status()["is_delivered"], false);

        project.git(&["revert", "--no-edit", "HEAD~"]);
        project.lead(&["locate", ITEM]).exits(0);
        project.lead(&["land", ITEM]).exits(0);
    }
}
