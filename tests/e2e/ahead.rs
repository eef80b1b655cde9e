//! With a slow suite, work goes on ahead of the queue. Here a whole run waits while `$SIDE/hold` exists.

use serde_json::json;

use crate::harness::*;

const CHAIN: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}\n- {id: c, title: C}";
const OLD_TEST: &str = "import os, time\ndef test_old():\n    \
    while os.path.exists(os.environ['SIDE'] + '/hold'): time.sleep(0.02)\n    \
    assert os.path.exists('base')\n";

/// The queue is held up from the first test author until the story lets it go.
fn slow(tasks: &str) -> Project {
    let project = Project::with_suite(PYTEST_SUITE, tasks);
    project.write("tests/test_old.py", OLD_TEST).write("base", "");
    project.configure("[run]\nbuild_ahead = '0s'\nflaky_reruns = 0");
    for task in ["a", "b", "c", "d"] {
        let test = format!("import os\ndef test_it(): assert os.path.exists('{task}')");
        let hold = "test -e \"$SIDE/held\" || { signal hold; signal held; }";
        project.member(TESTER, task, &format!("{hold}; echo \"{test}\" >tests/test_{task}.py"));
        project.member(CODER, task, &format!("echo >{task}"));
    }
    project
}

fn run_until_all_wait(project: &Project) -> Outcome {
    let lead = project.start();
    project.wait_for("held");
    wait_until("a full queue", || project.states().split(' ').all(|it| it.ends_with(":queued")));
    std::fs::remove_file(project.side.join("hold")).unwrap();
    lead.finish()
}

#[test]
fn a_chain_is_built_while_its_first_link_is_tested_and_the_rest_lands_as_one_batch() {
    let project = slow(CHAIN);
    project.member(CODER, "c", "test -f a && test -f b && echo >c");
    let report = run_until_all_wait(&project).exits(0).says("ahead of the queue, on b").json();
    assert_eq!(report["suite_runs"]["whole"], 2);
    assert_eq!(report["critical_path"], json!(["a", "b", "c"]));
    assert_eq!((project.commits().len(), project.calls().len()), (6, 7));
    project.lead(&["verify", ITEM]).exits(0);
    project.lead(&["check", "--base", "main"]).exits(0);
}

#[test]
fn what_was_built_on_a_proof_that_fails_is_proved_again_and_not_written_again() {
    let project = slow(CHAIN);
    project.member(CODER, "a.1", "echo >a; rm base").member(CODER, "a.2", "echo >base");
    run_until_all_wait(&project).exits(0).says("b: what it was built on has changed");
    assert_eq!(["a", "b", "c"].map(|task| project.attempts(CODER, task)), [2, 1, 1]);
    assert_eq!(project.landed("base").unwrap(), "\n");
    project.lead(&["verify", ITEM]).exits(0);
}

#[test]
fn nothing_lands_that_was_built_on_a_proof_that_never_does() {
    let project = slow(CHAIN);
    project.edit(CONFIG, "[run]\n", "[run]\nmax_attempts = 1\n").commit();
    project.member(CODER, "a", "echo >a; rm base");
    run_until_all_wait(&project).exits(1).says("task a is out of attempts");
    assert_eq!(project.states(), "a:blocked b:waiting c:waiting");
    assert_eq!(project.commits(), [""; 0]);
}

#[test]
fn of_a_batch_that_fails_only_the_culprit_goes_back() {
    let apart = |id| format!("- {{id: {id}, title: T, covers: [R1], needs: []}}\n");
    let project = slow(&["a", "b", "c", "d"].map(apart).concat());
    project.member(CODER, "c.1", "await others; echo >c; rm base");
    project.member(CODER, "c.2", "echo >base").member(CODER, "d", "echo >d; signal others");
    run_until_all_wait(&project).exits(0);
    assert_eq!(["a", "b", "c", "d"].map(|task| project.attempts(CODER, task)), [1, 1, 2, 1]);
}

#[test]
fn with_a_quick_suite_a_task_starts_on_landed_work_only() {
    let project = Project::new(CHAIN);
    project.configure("[run]\nbuild_ahead = '1h'");
    project.member(TESTER, "b", "is_landed src/a && usual");
    let report = project.run().exits(0).json();
    assert_eq!(report["unresolved_defects"], json!([]));
    assert_eq!(project.attempts(TESTER, "b"), 1);
}

#[test]
fn suites_are_capped_apart_from_members() {
    let apart = |id| format!("- {{id: {id}, title: T, covers: [R1], needs: []}}\n");
    let project = Project::new(&["a", "b", "c"].map(apart).concat());
    let alone =
        "mkdir \"$SIDE/alone\" || echo >\"$SIDE/crowded\"; sleep 0.1; rmdir \"$SIDE/alone\"";
    project.write("tests/alone.sh", &format!("{alone}; true\n")).configure("[run]\nmax_suites = 1");
    for task in ["a", "b", "c"] {
        project.member(TESTER, task, &format!("signal {task}; await a; await b; await c; usual"));
    }
    project.run().exits(0);
    assert!(!project.side.join("crowded").exists());
}
