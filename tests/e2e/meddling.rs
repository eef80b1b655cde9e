//! Members that do more to the repository than edit their files.

use crate::harness::*;

const ONE: &str = "- {id: a, title: A, covers: [R1]}";
const TWO: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}";

fn defects(project: &Project) -> String {
    project.report()["unresolved_defects"].to_string()
}

#[test]
fn a_move_of_the_state_is_undone_and_reported() {
    let state = "refs/exec-lead/state";
    let on_top = format!("$(git commit-tree -m forged -p {state} {state}~3^{{tree}})");
    for order in [
        format!("{state} {state}~1"),
        format!("{state} HEAD"),
        format!("-d {state}"),
        format!("{state} {on_top}"),
    ] {
        let project = Project::new(ONE);
        project.member(CODER, "a", &format!("usual; git update-ref {order}")).run().exits(0);
        assert!(defects(&project).contains("someone moved the state"), "{order}");
        assert!(!project.git(&["log", "--format=%s", state]).contains("forged"));
        assert_eq!(project.calls().len(), 3);
        project.assert_sound(&["a"]);
    }
}

#[test]
fn on_another_branch_only_the_files_count_and_the_switch_is_noted() {
    let project = Project::new(TWO);
    project.member(CODER, "a", "git switch -qc mine; usual; git add -A; git commit -qm mine");
    project.run().exits(0);
    assert!(defects(&project).contains("switched to the branch mine"));
    assert_eq!(project.git(&["log", "-1", "--format=%s", "mine"]), "mine");
    project.assert_sound(&["a", "b"]);
}

#[test]
fn a_rebase_that_is_left_half_done_fails_the_attempt_and_does_not_reach_the_next() {
    let project = Project::new(ONE);
    let rebase = "usual; echo >src/half; git add -A; git commit -qm x; git rebase --exec false HEAD~1 || true";
    project.member(CODER, "a.1", rebase);
    project.member(CODER, "a.2", "! git status | grep rebase; test ! -e src/half; usual");
    project.run().exits(0).says("left a rebase half done");
    project.assert_sound(&["a"]);
}

#[test]
fn a_hook_that_a_member_installs_is_reported_and_never_run_by_the_lead() {
    let project = Project::new(TWO);
    project.executable(project.side.join("hook"), ": >\"$SIDE/hook-ran\"");
    let names = "post-checkout post-merge pre-commit reference-transaction post-index-change";
    let install = "cp \"$SIDE/hook\" \"$(git rev-parse --git-common-dir)/hooks/$name\"";
    project.member(CODER, "a", &format!("usual; for name in {names}; do {install}; done"));
    project.run().exits(0);
    project.lead(&["land", ITEM]).exits(0);
    assert_eq!(
        defects(&project).matches("hooks were installed or changed: post-checkout").count(),
        1
    );
    assert!(!project.side.join("hook-ran").exists());
}

#[test]
fn a_worktree_that_was_left_in_the_pool_starts_at_the_current_tip() {
    let project = Project::new(TWO);
    project.member(CODER, "a.1", "echo >src/litter; signal working; await never");
    let lead = project.start();
    project.wait_for("working");
    lead.signal(rustix::process::Signal::INT);
    let claim = project.lead(&["claim", ITEM, "a", "--json"]).exits(0).json();
    project.sh(&format!(
        "cd {}; rm src/litter; echo a >src/a; git exec-lead submit",
        claim["worktree"]
    ));
    let at_tip = "test $(git rev-parse HEAD) = $(git rev-parse exec-lead/slugs)";
    project.member(TESTER, "b", &format!("{at_tip}; test -f src/a; test ! -e src/litter; usual"));
    project.run().exits(0);
    assert_eq!(project.attempts(TESTER, "b"), 1);
}

#[test]
fn an_untested_file_of_an_earlier_task_is_not_deleted_unasked() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, files: [src/b]}");
    project.configure("[run]\nmax_attempts = 1");
    project.member(CODER, "a", "usual; echo >notes.md").member(CODER, "b", "usual; rm notes.md");
    project.run().exits(1);
    assert!(defects(&project).contains("notes.md") && project.landed("notes.md").is_some());
}

#[test]
fn nothing_of_the_environment_or_of_a_programs_output_reaches_a_shared_ref() {
    let project = Project::new(ONE);
    project.write("tests/loud.sh", "echo \"$TOKEN\"; test ! -e src/wrong\n").commit();
    project.member(CODER, "a.1", "env; echo \"$TOKEN\" >&2; exit 1");
    project.member(CODER, "a.2", "usual; echo >src/wrong").member(CODER, "a.3", "rm src/wrong");
    Outcome::of(project.lead_command(&["run", HANDOFF]).env("TOKEN", "s3cr3t-value")).exits(0);
    assert!(project.brief(CODER, "a", 3).contains("s3cr3t-value"));
    let everything = project.git(&["log", "--all", "--patch", "--notes=exec-lead"]);
    assert!(everything.contains("tests/loud.sh"));
    for private in ["s3cr3t-value", project.side.parent().unwrap().to_str().unwrap()] {
        assert!(!everything.contains(private), "{private}");
    }
}

#[test]
fn files_in_a_repository_that_a_member_made_land_as_any_others() {
    let project = Project::new(ONE);
    let scaffold = "for it in web web/inner app; do git init -q $it; echo $it >$it/main.js; done";
    project.member(CODER, "a", &format!("usual; {scaffold}; git init -q empty")).run().exits(0);
    let changed = project.git(&["diff", "--name-only", &format!("{BRANCH}~"), BRANCH]);
    assert_eq!(changed, "app/main.js\nsrc/a\nweb/inner/main.js\nweb/main.js");
}
