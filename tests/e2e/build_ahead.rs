//! With a slow suite, work is built ahead of the queue, and the queue lands it in batches.

use serde_json::json;

use crate::harness::*;

const CHAIN: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}\n- {id: c, title: C}";

/// Only a run of the whole suite includes this test, so `$SIDE/hold` holds up only the queue.
const OLD_TEST: &str = "
import os, time
def test_old():
    if os.path.exists('c'): open(os.environ['SIDE'] + '/tests-c', 'w').close()
    while os.path.exists(os.environ['SIDE'] + '/hold'): time.sleep(0.02)
    assert os.path.exists('base')
";

fn independent_tasks(ids: &[&str]) -> String {
    ids.iter().map(|id| format!("- {{id: {id}, title: T, covers: [R1], needs: []}}\n")).collect()
}

/// A project whose queue is held up from the start of the first test author.
fn with_slow_suite(tasks: &str) -> Project {
    let project = Project::with_suite(PYTEST_SUITE, tasks);
    project.write("tests/test_old.py", OLD_TEST).write("base", "");
    project.configure("[run]\nbuild_ahead = '0s'\nflaky_reruns = 0");
    let hold = "test -e \"$SIDE/held\" || { signal hold; signal held; }";
    for task in ["a", "b", "c", "d"] {
        let test = format!("import os\ndef test_it(): assert os.path.exists('{task}')");
        project.member(
            TEST_AUTHOR,
            task,
            &format!("{hold}; echo \"{test}\" >tests/test_{task}.py"),
        );
        project.member(IMPLEMENTER, task, &format!("echo >{task}"));
    }
    project
}

/// Runs the item, and lets the queue go on once every task waits in it.
fn run_with_a_full_queue(project: &Project) -> Outcome {
    let lead = project.start();
    project.wait_for("held");
    wait_until("a full queue", || project.states().split(' ').all(|it| it.ends_with(":queued")));
    std::fs::remove_file(project.side.join("hold")).unwrap();
    lead.finish()
}

#[test]
fn a_chain_is_built_while_its_first_task_is_tested_and_the_rest_lands_as_one_batch() {
    let project = with_slow_suite(CHAIN);
    project.member(IMPLEMENTER, "c", "test -f a && test -f b && echo >c");
    let report = run_with_a_full_queue(&project).exits(0).says("ahead of the queue, on b").json();
    assert_eq!(report["suite_runs"]["whole"], 2);
    assert_eq!(report["critical_path"], json!(["a", "b", "c"]));
    assert_eq!(project.commits().len(), 6);
    assert_eq!(project.calls().len(), 7);
    project.lead(&["verify", ITEM]).exits(0);
    project.lead(&["check", "--base", "main"]).exits(0);
}

#[test]
fn the_last_batch_is_tested_while_the_one_before_it_still_runs_and_is_not_tested_again() {
    let project = with_slow_suite(CHAIN);
    let lead = project.start();
    project.wait_for("tests-c");
    assert_eq!(project.states(), "a:queued b:queued c:queued");
    std::fs::remove_file(project.side.join("hold")).unwrap();
    assert_eq!(lead.finish().exits(0).json()["suite_runs"]["whole"], 2);
}

#[test]
fn what_was_built_on_a_proof_that_fails_is_proved_again_and_not_written_again() {
    let project = with_slow_suite(CHAIN);
    project.member(IMPLEMENTER, "a.1", "echo >a; rm base").member(IMPLEMENTER, "a.2", "echo >base");
    run_with_a_full_queue(&project).exits(0).says("b: what it was built on has changed");
    assert_eq!(["a", "b", "c"].map(|task| project.attempts(IMPLEMENTER, task)), [2, 1, 1]);
    assert_eq!(project.landed("base").unwrap(), "\n");
    project.lead(&["verify", ITEM]).exits(0);
}

#[test]
fn of_a_batch_that_fails_only_the_task_at_fault_goes_back() {
    let project = with_slow_suite(&independent_tasks(&["a", "b", "c", "d"]));
    project.member(IMPLEMENTER, "c.1", "await others; echo >c; rm base");
    project.member(IMPLEMENTER, "c.2", "echo >base").member(
        IMPLEMENTER,
        "d",
        "echo >d; signal others",
    );
    run_with_a_full_queue(&project).exits(0);
    assert_eq!(["a", "b", "c", "d"].map(|task| project.attempts(IMPLEMENTER, task)), [1, 1, 2, 1]);
}

#[test]
fn max_suites_limits_suites_and_not_members() {
    let project = Project::new(&independent_tasks(&["a", "b", "c"]));
    let notice_overlap = r#"mkdir "$SIDE/running" || echo >"$SIDE/overlapped"
        sleep 0.1
        rmdir "$SIDE/running"
        true"#;
    project.write("tests/alone.sh", notice_overlap).configure("[run]\nmax_suites = 1");
    for task in ["a", "b", "c"] {
        project.member(
            TEST_AUTHOR,
            task,
            &format!("signal {task}; await a; await b; await c; usual"),
        );
    }
    project.run().exits(0);
    assert!(!project.side.join("overlapped").exists());
}
