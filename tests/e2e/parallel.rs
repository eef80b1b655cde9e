//! Tasks side by side, and the queue that keeps them from breaking each other.

use serde_json::json;

use crate::harness::*;

const TWO: &str = "- {id: a, title: A, covers: [R1], needs: []}\n- {id: b, title: B, needs: []}";

fn position(project: &Project, call: &str) -> usize {
    project
        .calls()
        .iter()
        .position(|made| made == call)
        .unwrap_or_else(|| panic!("{call} in {:?}", project.calls()))
}

/// Runs the suite by hand on every commit that the branch has ever been at.
fn assert_the_tip_was_never_red(project: &Project) {
    let tips = project.git(&["reflog", "show", "--format=%H", BRANCH]);
    assert!(tips.lines().count() >= 3);
    for tip in tips.lines() {
        project.git(&["checkout", "--quiet", "--detach", tip]);
        Outcome::of(project.command("sh").arg("suite.sh").env("EXEC_LEAD_JUNIT", "/dev/null"))
            .exits(0);
    }
    project.git(&["checkout", "--quiet", "main"]);
}

#[test]
fn there_is_no_barrier_between_waves_and_running_attempts_have_different_slots() {
    let project = Project::new(&format!("{TWO}\n- {{id: c, title: C, needs: [a]}}"));
    project.member(
        CODER,
        "b",
        "echo $EXEC_LEAD_SLOT >\"$SIDE/slot-b\"; signal b; await_landed src/c; usual",
    );
    project.member(CODER, "a", "await b; echo $EXEC_LEAD_SLOT >\"$SIDE/slot-a\"; usual");
    project.run().exits(0);
    assert_eq!(project.commits().last().unwrap(), "b implement-plan");
    assert_ne!(project.read_side("slot-a"), project.read_side("slot-b"));
    assert_eq!(project.calls().len(), 7);
}

#[test]
fn one_job_runs_one_task_after_another_by_priority_and_then_by_the_longest_path() {
    let project = Project::new(
        "- {id: short, title: S, covers: [R1], needs: [], tests: existing}
         - {id: long, title: L, needs: [], tests: existing}
         - {id: tail, title: T, needs: [long], tests: existing, estimate: 1m}
         - {id: urgent, title: U, needs: [], tests: existing, priority: P1}",
    );
    project.member(CODER, "short", "test -f src/urgent && test -f src/long && usual");
    project.lead(&["run", HANDOFF, "--jobs", "1"]).exits(0);
    assert_eq!(
        project.commits(),
        ["urgent", "long", "short", "tail"].map(|task| format!("{task} {CODER}"))
    );
}

#[test]
fn tasks_whose_declared_files_overlap_do_not_run_together() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], needs: [], files: ['src/*']}
         - {id: b, title: B, needs: [], files: [src/b]}
         - {id: c, title: C, needs: [], files: [docs/c.md], tests: existing}",
    );
    project.member(CODER, "a", "await c; usual").member(CODER, "c", "signal c; echo c >docs/c.md");
    project.member(TESTER, "b", "test -f src/a && usual");
    let report = project.run().exits(0).json();
    assert!(position(&project, "implement-plan.a.1") < position(&project, "test-implementer.b.1"));
    assert_eq!(project.attempts(TESTER, "b"), 1);
    assert_eq!(report["tasks"][0]["undeclared_files"], json!(["tests/a.sh"]));
}

#[test]
fn a_textual_conflict_in_code_goes_back_to_the_implementer_and_uses_no_attempt() {
    let project = Project::new(TWO);
    project.configure("[run]\nmax_attempts = 1");
    project.member(CODER, "a", "await b; usual; echo a >>src/base");
    project.member(CODER, "b", "signal b; await_landed src/a; usual; echo b >>src/base");
    project.run().exits(0);
    assert_eq!(project.landed("src/base").unwrap(), "base\na\nb\n");
    assert_eq!((project.attempts(TESTER, "b"), project.attempts(CODER, "b")), (1, 2));
    let brief = project.brief(CODER, "b", 2);
    assert!(
        brief.contains("in conflict with what has landed since, in: src/base")
            && brief.contains("+b"),
        "{brief}"
    );
    assert_the_tip_was_never_red(&project);
}

#[test]
fn a_textual_conflict_in_tests_goes_back_to_the_test_author() {
    let project = Project::new(TWO);
    project.member(TESTER, "a", "await b; usual; echo a >>tests/data");
    project.member(TESTER, "b", "signal b; await_landed src/a; usual; echo b >>tests/data");
    project.run().exits(0);
    assert_eq!(project.landed("tests/data").unwrap(), "a\nb\n");
    assert_eq!(project.attempts(TESTER, "b"), 2);
}

#[test]
fn changes_that_pass_alone_and_fail_together_send_the_later_one_back() {
    let project = Project::new(TWO);
    project.configure("[run]\nmax_attempts = 1");
    project.member(TESTER, "a", "await b; echo 'test -f src/a && ! test -f src/clash' >tests/a.sh");
    project.member(CODER, "b.1", "signal b; await_landed src/a; usual; touch src/clash");
    project.member(CODER, "b.2", "test -f src/a && test -f src/b && rm src/clash");
    project.run().exits(0);
    assert!(project.brief(CODER, "b", 2).contains("passed alone and fails together"));
    assert!(project.brief(CODER, "b", 2).contains("tests/a.sh failed"));
    assert_eq!(project.landed("src/clash"), None);
    assert_the_tip_was_never_red(&project);
}

#[test]
fn tasks_whose_real_diffs_collide_take_turns_and_need_one_requeue_each() {
    let ids = ["a", "b", "c", "d"];
    let tasks =
        ids.map(|id| format!("- {{id: {id}, title: T, covers: [R1], needs: [], tests: existing}}"));
    let project = Project::new(&tasks.join("\n"));
    project.configure("[run]\nmax_requeues = 1");
    for id in ids {
        project.member(
            CODER,
            id,
            &format!("signal {id}; for t in a b c d; do await $t; done; echo {id} >>src/base"),
        );
    }
    project.run().exits(0);
    assert_eq!(project.landed("src/base").unwrap().lines().count(), 5);
    assert_eq!(project.calls().len(), 4 + 3 + 1);
}

#[test]
fn requeues_are_bounded() {
    let project = Project::new(TWO);
    project.configure("[run]\nmax_requeues = 0");
    project.member(CODER, "a", "await b; usual; echo a >>src/base");
    project.member(CODER, "b", "signal b; await_landed src/a; usual; echo b >>src/base");
    project.run().exits(1).says("max_requeues = 0");
    assert_eq!(project.states(), "a:landed b:blocked");
}
