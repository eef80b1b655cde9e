//! The turns off the straight way from `new` to `land`, as "When things change" describes them.

use serde_json::json;

use crate::harness::*;

const CHECKLIST: &str = "# Work\n\n- [ ] Add a total\n- [ ] Add a separator keyword\n";

fn with_checklist() -> Project {
    let project = Project::without_handoff();
    project.configure(ONE_ATTEMPT).write("PLAN.md", CHECKLIST).commit();
    project
}

fn new_and_run(project: &Project) -> Outcome {
    project.lead(&["new", ITEM, "--from", "PLAN.md", "--run"])
}

/// Types the `next:` line of `outcome`.
fn follow(project: &Project, outcome: &Outcome) -> Outcome {
    let next = outcome.stdout.lines().find_map(|line| line.strip_prefix("next: "));
    project.try_sh(next.expect(&outcome.stdout))
}

#[test]
fn the_task_after_a_stuck_one_goes_on_and_the_hints_deliver_it_without_the_other() {
    let project = with_checklist();
    let stopped = new_and_run(project.member(TEST_AUTHOR, "1", "exit 1")).exits(1);
    assert_eq!(project.states(), "1:blocked 2:landed");
    let brief = project.brief(TEST_AUTHOR, "2", 1);
    assert!(brief.contains("so their work is not here:\n\n- 1: Add a total"), "{brief}");
    assert_eq!(project.status()["next"], "git exec-lead task retry slugs 1");

    let retried = follow(&project, &stopped).exits(0);
    let stopped = follow(&project, &retried).exits(1);
    let skipped = follow(&project, &stopped).exits(0).says("is left uncovered: Add a total");
    let reviewed = follow(&project, &skipped).exits(1).says("land slugs --partial");
    follow(&project, &reviewed).exits(0);
    project.lead(&["status", ITEM]).says("slugs: delivered").says("delivered in part");
    project.lead(&["archive", ITEM]).exits(0);
}

#[test]
fn a_plan_that_changes_during_a_run_is_taken_in_by_that_run() {
    let project = with_checklist();
    project.member(IMPLEMENTER, "2.1", "signal at-work; await go; usual");
    let nothing = "result '{status: PASS, already_done: Only the word has changed}'";
    project.member(TEST_AUTHOR, "2.2", nothing).member(IMPLEMENTER, "2.2", nothing);
    let lead = Running::start(project.lead_command(&["new", ITEM, "--from", "PLAN.md", "--run"]));
    project.wait_for("at-work");
    project
        .write("PLAN.md", "# Work\n\n- [ ] Add a median\n- [ ] Add a delimiter keyword\n")
        .commit();
    project.lead(&["status", ITEM]).says("the committed plan differs").says("is new");
    project.signal("go");

    let said =
        lead.finish().exits(0).says("task 1-2 is new").says("task 2 is changed, and is done");
    said.says("its landed work stays, unless you take it out: git exec-lead task rollback slugs 1");
    assert_eq!(project.attempts(IMPLEMENTER, "1"), 1);
    let brief = project.brief(TEST_AUTHOR, "2", 2);
    assert!(brief.contains("Add a separator keyword") && brief.contains("Add a delimiter keyword"));

    project.lead(&["task", "rollback", ITEM, "1"]).exits(0);
    assert_eq!(project.states(), "1-2:landed 2:landed");
    assert_eq!(project.landed("src/1"), None);
}

#[test]
fn a_slip_in_the_plan_does_not_end_the_run_and_its_mending_is_taken_in() {
    let project = Project::accepted(ONE_TASK);
    project.plan(&format!("{ONE_TASK}\n- {{id: b, title: B, needs: [nothing]}}")).commit();
    project.lead(&["run", ITEM]).exits(0).says("not taken in").says("unknown dependency");
    project.plan(TWO_TASKS).commit();
    let status = project.lead(&["status", ITEM]).says("task b is new");
    follow(&project, &status).exits(0).says("the landed work of these tasks is kept: a");
    assert_eq!(project.states(), "a:landed b:landed");
}

#[test]
fn a_plan_that_is_not_committed_is_one_problem_with_one_command() {
    let project = Project::without_handoff();
    let refusal = new_and_run(project.write("PLAN.md", CHECKLIST)).exits(1);
    assert_eq!(project.state(), "");
    follow(&project, &refusal).exits(0).says("complete");
}

#[test]
fn a_defect_of_a_finished_item_is_repaired_by_the_next_run_unless_it_is_taken_back() {
    let project = Project::completed(ONE_TASK);
    let add = ["defect", "add", ITEM, "--summary", "It drops digits", "--json"];
    let defect = project.lead(&add).exits(0).json()["defect"]["id"].clone();
    let deferred = project.lead(&["defect", "defer", ITEM, defect.as_str().unwrap()]).exits(0);
    follow(&project, &deferred).exits(0).says("is landed on main");

    let added = project.lead(&add[..5]).exits(0);
    project.member(IMPLEMENTER, "a.2", "echo digits >>src/a");
    let repaired = follow(&project, &added).exits(0);
    assert!(project.brief(IMPLEMENTER, "a", 2).contains("It drops digits"));
    follow(&project, &repaired).exits(0);
    assert_eq!(project.read("src/a"), "a\ndigits\n");
}

#[test]
fn a_squash_on_a_forge_delivers_the_item_and_sync_leaves_it_two_refs() {
    let team = Team::new(TWO_TASKS);
    let project = &team.first;
    project.member(IMPLEMENTER, "a.2", "rm src/wrong; usual");
    project.member(IMPLEMENTER, "a.1", "echo private >src/wrong; exit 1").run().exits(0);
    let failed = project.sh("git log --all --format=%H -1 -- src/wrong");
    assert_eq!(project.status()["status"], "complete");
    let forge = team.clone_as("Forge");
    forge.sh(&format!("git merge -q --squash origin/{BRANCH}; git commit -qm Squash; git push -q"));
    let squash = forge.git(&["rev-parse", "HEAD"]);
    project.git(&["fetch", "--quiet"]);

    project.lead(&["status", ITEM]).says("delivered, 2 of 2 landed on origin/main");
    project.lead(&["status"]).says("1 delivered, which --all shows");
    project.sync();
    let list = [
        "for-each-ref",
        "refs/exec-lead/*/slugs",
        "refs/exec-lead/*/slugs/**",
        "refs/heads/exec-lead",
    ];
    assert_eq!(project.git(&list).lines().count(), 2);
    assert_eq!(team.git(&list), project.git(&list));
    assert_eq!(project.lead(&["land", ITEM, "--json"]).exits(0).json()["commit"], squash);

    project.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    project.git(&["cat-file", "-e", &failed]);
    assert!(!team.git(&["rev-list", "--all"]).contains(&failed));
    forge.sync();
    assert_eq!(forge.verify().broken_rules(), "");
}

#[test]
fn land_follows_a_target_that_moves_while_the_work_is_tested() {
    let project = Project::completed(ONE_TASK);
    let commit = "cd \"$SIDE/../repo\" && git commit -q --allow-empty -m Meanwhile";
    project.write("tests/mover.sh", &format!("if {MISHAP}; then {commit}; fi\n")).commit();
    project.signal("mishap");
    let landed = project.lead(&["land", ITEM, "--json"]).exits(0).json();
    assert_eq!(landed["commit"], project.git(&["rev-parse", "main"]));
    assert_eq!(project.git(&["log", "-1", "--format=%s", "main~2"]), "Meanwhile");
}

#[test]
fn a_conflict_with_the_target_shows_in_status_and_in_the_brief() {
    let project = Project::completed(ONE_TASK);
    project.write("src/a", "theirs\n").commit();
    let status = project.lead(&["status", ITEM]).says("in conflict with the target, in src/a");
    follow(&project, &status).exits(1);
    let status = project.lead(&["status", ITEM]).says("a conflict to resolve, in src/a");
    follow(&project, &status).exits(0);
    let brief = project.brief(IMPLEMENTER, "a", 2);
    assert!(brief.contains("in: src/a") && brief.contains("the other side of the conflict"));
}

#[test]
fn an_item_that_is_thrown_away_leaves_one_ref_comes_back_and_frees_its_name() {
    let team = Team::new(ONE_TASK);
    let project = &team.first;
    project.run().exits(0);
    let mate = team.clone_as("Mate");
    mate.sync();
    let tip = project.tip();
    let list = ["for-each-ref", "--format=%(refname)", "refs/exec-lead", "refs/heads/exec-lead"];
    let before = project.git(&list);
    let shown = project.lead(&["discard", ITEM, "--dry-run"]).exits(0);
    let shown = shown.says("on origin: the branch exec-lead/slugs");
    assert_eq!(project.git(&list), before);

    follow(project, &shown).exits(0).says("refs/exec-lead-discarded/slugs");
    mate.sync().says("slugs was thrown away");
    assert_eq!([project.git(&list), team.git(&list), mate.git(&list)], [STATE; 3]);
    project.lead(&["status", ITEM]).exits(2).says("discard slugs --undo");
    assert_eq!(project.lead(&["status", "--json"]).json()["items"], json!([]));

    project.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    project.lead(&["discard", ITEM, "--undo"]).exits(0).says("next: git exec-lead land slugs");
    project.sync();
    assert_eq!((project.git(&list), team.branch()), (before, tip.clone()));

    project.lead(&["discard", ITEM]).exits(0);
    project.lead(&["new", ITEM, "--text", "Fold accents", "--run"]).exits(0);
    assert_eq!(project.report()["handoff_rounds"].as_array().unwrap().len(), 1);
    assert_eq!(project.landed("src/a"), None);
    assert_eq!(project.verify().broken_rules(), "");
    project.git(&["merge-base", "--is-ancestor", &tip, "refs/exec-lead-discarded/slugs"]);
}

#[test]
fn throwing_an_item_away_keeps_what_a_claim_had_not_committed() {
    let project = Project::accepted(ONE_TASK);
    let claim = project.lead(&["claim", ITEM, "a", "--json"]).exits(0).json();
    let worktree = std::path::Path::new(claim["worktree"].as_str().unwrap());
    std::fs::write(worktree.join("tests/mine.sh"), "false\n").unwrap();
    project.lead(&["discard", ITEM]).exits(0).says("1 worktree");
    assert_eq!(project.worktree_count(), 0);
    assert_eq!(project.git(&["branch", "--list", "exec-lead*"]), "");
    let holders =
        "git log --format=%H --full-history refs/exec-lead-discarded/slugs -- tests/mine.sh";
    assert_ne!(project.sh(holders), "");
}

/// A team whose first clone has completed the item, and a second clone that has synced.
fn with_mate() -> (Team, Project) {
    let team = Team::new(ONE_TASK);
    team.first.run().exits(0);
    let mate = team.clone_as("Mate");
    mate.sync();
    (team, mate)
}

/// Commits on the item's branch, and returns that commit.
fn commit_on_branch(clone: &Project) -> String {
    clone
        .sh(&format!("git switch -q {BRANCH}; echo mine >mine; git add mine; git commit -qm Mine"));
    clone.git(&["switch", "--quiet", "main"]);
    clone.git(&["rev-parse", BRANCH])
}

#[test]
fn undoing_a_discard_brings_back_what_a_colleague_had_pushed() {
    let (team, mate) = with_mate();
    let theirs = commit_on_branch(&mate);
    mate.git(&["push", "--quiet", "origin", BRANCH]);
    team.first.lead(&["discard", ITEM]).exits(0);
    assert_eq!(team.git(&["branch", "--list", BRANCH]), "");
    mate.lead(&["run", ITEM]).says("exec-lead-discarded/slugs").says("the lead did not make");
    assert_eq!(mate.git(&["rev-parse", BRANCH]), theirs);

    team.first.lead(&["discard", ITEM, "--undo"]).exits(0);
    assert_eq!(team.first.git(&["rev-parse", BRANCH]), theirs);
}

#[test]
fn a_discard_that_recorded_its_state_and_no_more_can_be_undone_or_finished() {
    let team = Team::new(ONE_TASK);
    let project = &team.first;
    project.run().exits(0);
    let list = "git for-each-ref --format='update %(refname) %(objectname)' \
                'refs/exec-lead/*/slugs/**' refs/heads/exec-lead";
    let before = project.sh(list);
    let discard_by_half = || {
        project.sh(&format!("{list} >../refs"));
        project.lead(&["discard", ITEM]).exits(0);
        project.sh(
            "git update-ref --stdin <../refs; git update-ref -d refs/exec-lead-discarded/slugs",
        );
    };
    for finish in [&["discard", ITEM][..], &["sync"]] {
        discard_by_half();
        project.lead(finish).exits(0).says("refs/exec-lead-discarded/slugs");
        assert_eq!(project.sh(list), "");
        project.lead(&["discard", ITEM, "--undo"]).exits(0);
    }
    discard_by_half();
    project.lead(&["discard", ITEM, "--undo"]).exits(0);
    assert_eq!(project.sh(list), before);

    let tip = project.tip();
    discard_by_half();
    project.lead(&["intake", HANDOFF]).exits(0).says("refs/exec-lead-discarded/slugs");
    let left = project.sh(list);
    assert!(left.lines().all(|line| line.contains("/base-")), "{left}");
    project.git(&["merge-base", "--is-ancestor", &tip, "refs/exec-lead-discarded/slugs"]);
}

#[test]
fn a_clone_that_syncs_after_the_name_is_used_again_puts_the_earlier_refs_away() {
    let (team, mate) = with_mate();
    let earlier = mate.tip();
    team.first.lead(&["discard", ITEM]).exits(0);
    team.first.lead(&["new", ITEM, "--text", "Fold accents", "--run"]).exits(0);
    mate.sync().says("slugs was thrown away");
    assert_eq!(mate.tip(), team.first.tip());
    let holders = mate.git(&["for-each-ref", "--format=%(refname)", "--contains", &earlier]);
    let holders =
        Vec::from_iter(holders.lines().filter(|name| name.starts_with("refs/exec-lead/")));
    assert_eq!(holders, [""; 0]);
    mate.git(&["merge-base", "--is-ancestor", &earlier, "refs/exec-lead-discarded/slugs"]);
}

#[test]
fn a_delivered_item_settles_despite_a_stray_ref_and_its_revert_shows() {
    let team = Team::new(ONE_TASK);
    let project = &team.first;
    project.run().exits(0);
    let stray = project.git(&["commit-tree", "-m", "Stray", "main^{tree}"]);
    project.git(&["push", "-q", "origin", &format!("{stray}:refs/exec-lead/tips/slugs/stray-1")]);
    let base = project.git(&["rev-parse", "main"]);
    project.lead(&["land", ITEM]).exits(0);
    project.sync();
    assert!(!team.git(&["for-each-ref"]).contains("stray"));
    assert!(team.git(&["rev-list", "--all"]).contains(&stray));

    project.git(&["revert", "--no-edit", &format!("{base}..main")]);
    project.lead(&["status", ITEM]).says("has been reverted there");
}
