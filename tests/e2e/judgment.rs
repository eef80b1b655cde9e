//! Routing: defects, repairs, discovered tasks, territories, health and rollbacks.

use serde_json::{Value, json};

use crate::harness::*;

const ONE: &str = "- {id: a, title: A, covers: [R1]}";
const CHAIN: &str =
    "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}\n- {id: c, title: C, needs: []}";

fn first_defect(project: &Project) -> Value {
    project.lead(&["defect", "list", ITEM, "--json"]).exits(0).json()["defects"][0].clone()
}

fn resolve_first(project: &Project) {
    project
        .lead(&["defect", "resolve", ITEM, first_defect(project)["id"].as_str().unwrap()])
        .exits(0);
}

fn named(name: &str, keys: &str) -> String {
    format!(
        "[members.{name}]\nrole = 'implement-plan'\ncommand = 'WHO={name} sh \"$SIDE/member.sh\"'\n{keys}\n"
    )
}

#[test]
fn attempts_follow_the_kind_of_failure_then_the_tag_then_the_size() {
    let project = Project::new(
        "- {id: tagged, title: T, covers: [R1], needs: [], tests: existing, tags: [hard], points: 8}
         - {id: big, title: B, needs: [], tests: existing, points: 9}
         - {id: idle, title: I, needs: [], tests: existing, tags: [hard]}",
    );
    project.configure("[attempts]\nby_kind = {no-change = 1}\nby_tag = {hard = 4}\nby_size = [{points = 8, attempts = 2}]\n[breaker]\nfailed_tasks = 9");
    project
        .member(CODER, "tagged", "exit 1")
        .member(CODER, "big", "exit 1")
        .member(CODER, "idle", "true")
        .run()
        .exits(1);
    assert_eq!(["tagged", "big", "idle"].map(|task| project.attempts(CODER, task)), [4, 2, 1]);
}

#[test]
fn the_same_diff_and_failure_twice_end_the_retries() {
    let project = Project::new(ONE);
    project
        .configure("[run]\nmax_attempts = 9")
        .member(CODER, "a", "echo no >src/wrong")
        .run()
        .exits(1)
        .says("looping");
    assert_eq!(
        (project.attempts(CODER, "a"), &first_defect(&project)["failure"]),
        (2, &json!("test-failure"))
    );
}

#[test]
fn a_finding_of_the_validator_is_repaired_through_the_same_proof_and_reviewed_again() {
    let project = Project::new(CHAIN);
    project.member(VALIDATOR, ".1", "result '{status: FAIL, defects: [{class: execution, summary: It is too short, evidence: [\"src/a:1\"]}]}'");
    project.member(TESTER, "a.2", "echo 'grep -q long src/a' >tests/long.sh").member(
        CODER,
        "a.2",
        "echo long >src/a",
    );
    let report = project.run().exits(0).json();
    assert_eq!(project.commits()[6..], ["a test-implementer", "a implement-plan"]);
    assert_eq!(
        (report["commit_map"]["a"].as_array().unwrap().len(), &report["unresolved_defects"]),
        (4, &json!([]))
    );
    assert!(project.brief(TESTER, "a", 2).contains("It is too short"));

    project.write("news", "x").commit().lead(&["land", ITEM]).exits(0);
    assert_eq!(project.read("src/a"), "long\n");
}

#[test]
fn repairs_are_bounded_and_a_defect_of_the_plan_is_not_repaired() {
    for (class, reviews) in [("execution", 3), ("prep", 1)] {
        let project = Project::new(ONE);
        project.member(
            VALIDATOR,
            "",
            &format!(
                "result '{{status: FAIL, defects: [{{class: {class}, summary: Never enough}}]}}'"
            ),
        );
        project.member(CODER, "a", "echo more >>src/a").run().exits(1);
        assert_eq!(
            (project.attempts(VALIDATOR, ""), project.attempts(CODER, "a")),
            (reviews, reviews)
        );
    }
}

#[test]
fn severity_decides_what_a_defect_holds() {
    let cases = [
        ("low", 0, "a:landed b:landed c:landed"),
        ("medium", 0, "a:landed b:landed c:landed"),
        ("high", 3, "a:blocked b:waiting c:landed"),
    ];
    for (severity, code, states) in cases {
        let project = Project::new(CHAIN);
        project.member(CODER, "a", &format!("usual; result '{{status: PASS, defects: [{{class: execution, severity: {severity}, summary: Slow}}]}}'"));
        project.run().exits(code);
        assert_eq!(
            (project.states().as_str(), &first_defect(&project)["severity"]),
            (states, &json!(severity))
        );
        resolve_first(&project);
        project.run().exits(0);
        assert_eq!(project.attempts(CODER, "a"), 1);
    }
}

#[test]
fn a_critical_defect_or_a_discovered_p0_stops_the_item_alerts_and_waits() {
    for word in [
        "defects: [{class: execution, severity: critical, summary: Data loss}]",
        "discovered: [{id: fix, title: Data loss, priority: P0, covers: [R1]}]",
    ] {
        let project = Project::new(CHAIN);
        project.configure("[notify]\ncommand = 'cat >>\"$SIDE/told\"'").member(
            TESTER,
            "c.1",
            "signal working; sleep 600",
        );
        project.member(
            TESTER,
            "a.1",
            &format!("await working; usual; result '{{status: PASS, {word}}}'"),
        );
        project.run().exits(3);
        project.run().exits(3).says("Data loss");
        assert!(project.calls().len() == 2 && project.read_side("told").contains("Data loss"));
        project
            .lead(&["decide", ITEM, "continue", "--by", "the owner", "--reason", "understood"])
            .exits(0);
        project.run().exits(0);
    }
}

#[test]
fn a_person_raises_a_defect_that_reopens_the_task_that_caused_it() {
    let project = Project::new(ONE);
    project.run().exits(0);
    let add = [
        "defect",
        "add",
        ITEM,
        "--class",
        "execution",
        "--severity",
        "high",
        "--summary",
        "Wrong",
        "--task",
        "a",
        "--tracker",
        "BUG-7",
        "--json",
    ];
    let id = project.lead(&add).exits(0).json()["defect"]["id"].as_str().unwrap().to_owned();
    project.lead(&["land", ITEM]).exits(1).says("Wrong");
    project.lead(&["defect", "reopen", ITEM, &id]).exits(0);
    assert_eq!(first_defect(&project)["status"], "in-progress");
    project.member(TESTER, "a", "true").member(CODER, "a", "echo right >src/a").run().exits(0);
    assert_eq!(
        (project.landed("src/a").unwrap().as_str(), first_defect(&project)),
        ("right\n", Value::Null)
    );
}

#[test]
fn a_repair_that_is_skipped_leaves_the_landed_work_as_the_cover() {
    let project = Project::new("- {id: a, title: A, covers: [R1], files: [src/a, tests/a.sh]}");
    project.member(CODER, "a.1", "usual; touch src/stray").member(CODER, "a", "exit 1");
    project.member(
        VALIDATOR,
        ".1",
        "result '{status: FAIL, defects: [{class: execution, summary: Too short}]}'",
    );
    project.configure("[run]\nmax_attempts = 2").run().exits(1).says("\"undeclared-files\"");
    let id = first_defect(&project)["id"].as_str().unwrap().to_owned();
    project.lead(&["defect", "defer", ITEM, &id[..8]]).exits(2).says(&format!("mean `{id}`"));

    project.lead(&["task", "skip", ITEM, "a", "--reason", "Good enough"]).exits(0);
    let report = project.run().exits(0).says("its repair is skipped: Good enough").json();
    assert_eq!(report["coverage_map"]["R1"]["grade"], "red-to-green");
    assert_eq!(project.states(), "a:landed");
    assert_eq!(report["tasks"][0]["usage"]["attempts"], 5);
    project.lead(&["land", ITEM]).exits(0);
}

#[test]
fn a_task_may_change_nothing_only_if_its_own_words_allow_for_that() {
    let project = Project::new(
        "- {id: lint, title: Run the linter and fix what it finds, covers: [R1], tests: existing}
         - {id: docs, title: Update the README, tests: existing}",
    );
    project.member(CODER, "lint", "result 'status: PASS'").member(CODER, "docs", "true");
    let run = project.run().exits(1).says("found nothing to change").says("--tests check");
    assert_eq!(project.states(), "lint:landed docs:blocked");
    assert_eq!(run.json()["deviations"][0]["kind"], "waived");
    assert_eq!(project.attempts(CODER, "lint"), 1);

    project.lead(&["task", "group", ITEM, "docs", "--tests", "check"]).exits(0);
    project.run().exits(0);
}

#[test]
fn discovered_tasks_run_and_those_that_serve_no_requirement_wait_for_approval() {
    let project = Project::new(ONE);
    let found = "[{id: trim, title: Trim, covers: [R1]}, {id: extra, title: Extra}, {id: sly, title: Sly, covers: [R1], may_change: [suite.sh]}]";
    project
        .member(CODER, "a", &format!("usual; result '{{status: PASS, discovered: {found}}}'"))
        .run()
        .exits(3);
    assert_eq!(project.states(), "a:landed trim:landed extra:blocked sly:blocked");
    project.lead(&["task", "skip", ITEM, "sly"]).exits(0);
    project.lead(&["task", "approve", ITEM]).exits(0);
    project
        .lead(&[
            "task",
            "add",
            ITEM,
            "mine",
            "--title",
            "Mine",
            "--covers",
            "R2",
            "--reason",
            "I forgot it",
        ])
        .exits(0);
    project
        .run()
        .exits(1)
        .says("I forgot it")
        .says("discovered by a: implement-plan attempt 1")
        .says("task sly has not landed");
    assert_eq!(project.states(), "a:landed trim:landed extra:landed sly:skipped mine:landed");
}

#[test]
fn a_revised_plan_shows_its_difference_and_answers_what_went_to_preparation() {
    let project = Project::new(CHAIN);
    project
        .member(
            TESTER,
            "b.1",
            "result '{status: FAIL, defects: [{class: prep, summary: Unclear}]}'",
        )
        .run()
        .exits(1);
    project
        .plan("- {id: a, title: A, covers: [R1]}\n- {id: b, title: Clearer}\n- {id: d, title: D}")
        .commit();
    project
        .run()
        .exits(0)
        .says("revised: task b is changed")
        .says("revised: task d is new")
        .says("task c is gone; its landed work stays");
}

#[test]
fn a_member_with_a_territory_takes_one_task_at_a_time_and_is_parked_outside_it() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], needs: [], tests: existing, files: [src/a]}
         - {id: b, title: B, needs: [], tests: existing, files: [src/b]}",
    );
    project.configure(
        &(named("back", "territory = ['src']") + &named("front", "territory = ['web']")),
    );
    let alone = "test $WHO = back; mkdir \"$SIDE/busy\"; usual; sleep 0.3; rmdir \"$SIDE/busy\"";
    project
        .member(CODER, "a", alone)
        .member(CODER, "b", &format!("{alone}; mkdir -p web; touch web/page"))
        .run()
        .exits(3);
    assert_eq!(
        (project.states().as_str(), &first_defect(&project)["owner"]),
        ("a:landed b:blocked", &json!("front"))
    );
    resolve_first(&project);
    project.run().exits(0);
    assert_eq!((project.attempts(CODER, "a"), project.attempts(CODER, "b")), (1, 2));
}

#[test]
fn proofs_that_wait_together_land_in_the_order_of_their_layers() {
    let layers = [("ui", "frontend"), ("api", "backend"), ("db", "data")];
    let tasks = layers.map(|(id, layer)| {
        format!(
            "- {{id: {id}, title: T, covers: [R1], needs: [], tests: existing, layer: {layer}}}"
        )
    });
    let project = Project::new(&format!(
        "{}\n- {{id: x, title: X, needs: [], tests: existing}}\n- {{id: y, title: Y, needs: [], tests: existing}}",
        tasks.join("\n")
    ));
    // The queue is kept busy with x and y together, while the three finish.
    project.write("tests/hold.sh", "if [ -f src/x ] && [ -f src/y ]; then touch \"$SIDE/held\"; until [ -f \"$SIDE/go\" ]; do sleep 0.1; done; fi\n").commit();
    layers.iter().for_each(|(id, _)| _ = project.member(CODER, id, "await held; usual"));
    project.member(CODER, "x", "await y; usual").member(
        CODER,
        "y",
        "signal y; await_landed src/x; usual",
    );
    let lead = project.start();
    project.wait_for("held");
    wait_until("three queued proofs", || {
        project.states().starts_with("ui:queued api:queued db:queued")
    });
    project.signal("go");
    lead.finish().exits(0);
    assert_eq!(project.commits()[2..], ["db", "api", "ui"].map(|task| format!("{task} {CODER}")));
}

#[test]
fn a_silent_member_is_flagged_then_reported_then_ended_and_the_next_one_gets_its_files() {
    let project = Project::new(ONE);
    project.configure(&(named("first", "") + "[notify]\ncommand = 'cat >>\"$SIDE/told\"'"));
    project.member(
        CODER,
        "a",
        "if [ \"${WHO:-}\" = first ]; then touch src/half; signal working; sleep 600; fi; usual",
    );
    let lead = project.start();
    project.wait_for("working");
    for (ahead, symptom, is_told) in [("6m", "quiet", false), ("16m", "stalled", true)] {
        project.set_clock(ahead, Some(&lead));
        wait_until(symptom, || {
            project.lead(&["log", ITEM]).stdout.contains(symptom)
                && project.read_side("told").is_empty() != is_told
        });
    }
    project.set_clock("31m", Some(&lead));
    lead.finish().exits(0).says("\"worked\": true");
    assert!(
        project.landed("src/half").is_some()
            && project.brief(CODER, "a", 2).contains("no sign of life")
    );
}

#[test]
fn output_a_changing_file_or_a_working_child_is_a_sign_of_life() {
    let tasks = ["talks", "writes", "computes"]
        .map(|id| format!("- {{id: {id}, title: T, covers: [R1], needs: [], tests: existing}}"));
    let project = Project::new(&tasks.join("\n"));
    project.configure("[run]\nmax_attempts = 1\n[health]\nflag_after = '4s'\nalert_after = '4s'\nend_after = '4s'");
    let during = |body: &str| {
        format!("end=$(($(date +%s) + 6)); while [ $(date +%s) -lt $end ]; do {body}; done; usual")
    };
    project.member(CODER, "talks", &during("echo x; sleep 0.3")).member(
        CODER,
        "writes",
        &during("touch src/base; sleep 0.3"),
    );
    project.member(
        CODER,
        "computes",
        "python3 -c 'import time\nend = time.time() + 6\nwhile time.time() < end: pass'; usual",
    );
    project.run().exits(0);
}

#[test]
fn a_claim_that_is_left_for_days_is_ended_and_an_overdue_update_shows() {
    let project = Project::new(ONE);
    project.lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["claim", ITEM, "a"]).exits(0);
    project.run().exits(3);
    project.set_clock("2days", None);
    project.lead(&["status", ITEM, "--json"]).says("overdue");
    project.set_clock("5days", None);
    project.run().exits(0).says("abandoned");
}

#[test]
fn a_message_or_parking_ends_a_running_member_and_keeps_its_files() {
    let project = Project::new(ONE);
    project.configure("[run]\nmax_attempts = 1").member(
        CODER,
        "a.1",
        "touch src/one; signal one; sleep 600",
    );
    project.member(CODER, "a.2", "touch src/two; signal two; sleep 600");
    let lead = project.start();
    project.wait_for("one");
    project.lead(&["task", "message", ITEM, "a", "Mind the accents"]).exits(0);
    project.wait_for("two");
    assert!(project.brief(CODER, "a", 2).contains("Mind the accents"));
    project.lead(&["task", "park", ITEM, "a", "--reason", "not today"]).exits(0);
    lead.finish().exits(3);
    project.lead(&["task", "retry", ITEM, "a"]).exits(0);
    project.run().exits(0);
    assert!(project.landed("src/one").is_some() && project.landed("src/two").is_some());
}

#[test]
fn layers_unknowns_steps_and_a_trackers_word_are_shown_and_prove_nothing() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], layer: data, points: 3, trace: {root_cause: An off-by-one}}
         - {id: b, title: B, layer: data, points: 1, tests: manual, covers: [R1], unknowns: [Which vendor?]}",
    );
    project.configure("[pace]\ndata = 'careful'").run().exits(3);
    assert!(
        ["An off-by-one", "areful"].iter().all(|word| project.brief(CODER, "a", 1).contains(word))
    );
    project.write_side(
        "feed.json",
        r#"[{"task": "b", "id": "OPS-7", "status": "completed", "url": "x"}]"#,
    );
    project
        .lead(&["task", "mirror", ITEM, project.side.join("feed.json").to_str().unwrap()])
        .exits(0);
    project.lead(&["task", "step", ITEM, "b", "verifying"]).exits(0);
    project.set_clock("2days", None);
    let status = project.status().to_string();
    for part in [
        r#""percent":75,"at_risk":true"#,
        "Which vendor?",
        "OPS-7",
        "verifying",
        r#""tracker_is_stale":true"#,
    ] {
        assert!(status.contains(part), "{part} in {status}");
    }
    assert_eq!(project.run().exits(3).json()["coverage_map"]["R1"]["covered"], false);
}

#[test]
fn a_rollback_is_a_tested_revert_that_takes_dependents_with_it() {
    let project = Project::new(CHAIN);
    project.lead(&["run", HANDOFF, "--jobs", "1"]).exits(0);
    let (tip, state) = (project.git(&["rev-parse", BRANCH]), project.state());
    assert_eq!(
        project.lead(&["task", "rollback", ITEM, "a", "--dry-run", "--json"]).exits(0).json()["tasks"],
        json!(["a", "b"])
    );
    assert_eq!(project.state(), state);

    project.lead(&["task", "rollback", ITEM, "a"]).exits(0);
    assert_eq!(project.states(), "a:ready b:waiting c:landed");
    assert_eq!(project.git(&["diff", "--name-only", "main", BRANCH]), "src/c\ntests/c.sh");
    assert_eq!(project.git(&["rev-parse", &format!("{BRANCH}~4")]), tip);
    assert_eq!(
        project.git(&["log", "--format=%B", BRANCH]).matches("Exec-Lead-Reverts: ").count(),
        4
    );
    project.run().exits(0);

    let checkpoints = project.lead(&["rollback", ITEM, "--json"]).exits(0).json();
    project
        .lead(&[
            "rollback",
            ITEM,
            "--to",
            checkpoints["checkpoints"][0]["commit"].as_str().unwrap(),
        ])
        .exits(0);
    assert_eq!(project.git(&["diff", "main", BRANCH]), "");
}

#[test]
fn a_rollback_that_would_break_other_work_is_refused() {
    let project = Project::new("- {id: a, title: A, covers: [R1]}\n- {id: c, title: C, needs: []}");
    project
        .member(TESTER, "c", "echo 'test -f src/a && test -f src/c' >tests/c.sh")
        .lead(&["run", HANDOFF, "--jobs", "1"])
        .exits(0);
    let tip = project.git(&["rev-parse", BRANCH]);
    project.lead(&["task", "rollback", ITEM, "a"]).exits(1).says("tests of other work would fail");
    assert_eq!(project.git(&["rev-parse", BRANCH]), tip);
}

#[test]
fn work_that_lands_during_the_review_is_reviewed_too() {
    let project = Project::new(ONE);
    let add = "git -C \"$SIDE/../repo\" exec-lead task add slugs late --title Late --covers R1 --reason New; await_landed src/late";
    project.member(VALIDATOR, ".1", &format!("{add}; usual"));
    project.member(VALIDATOR, ".2", "test -f src/late; usual").run().exits(0);
    assert_eq!(project.attempts(VALIDATOR, ""), 2);
}

#[test]
fn a_critical_defect_from_outside_stops_a_landing_and_is_told_once() {
    let project = Project::new(ONE);
    let hold = "[ ! -e src/a ] || { : >\"$SIDE/judging\"; until [ -e \"$SIDE/go\" ]; do sleep 0.05; done; }";
    project.write("tests/hold.sh", hold).configure("[notify]\ncommand = 'cat >>\"$SIDE/told\"'");
    let raise =
        "git exec-lead defect add slugs --class execution --severity critical --summary Leak";
    let running = project.start();
    project.wait_for("judging");
    project.sh(raise);
    project.signal("go");
    running.finish().exits(3);
    project.run().exits(3);
    assert_eq!((project.landed("src/a"), project.read_side("told").lines().count()), (None, 1));
}

#[test]
fn a_defect_that_is_raised_while_the_queue_runs_holds_its_task() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], needs: []}\n- {id: b, title: B, needs: []}",
    );
    // Only the queue sees both tasks' code together.
    let raise = "git -C \"$SIDE/../repo\" exec-lead defect add slugs --class execution --severity high --task b --summary No";
    project
        .write("tests/raise.sh", &format!("[ ! -e src/a ] || [ ! -e src/b ] || {raise}"))
        .commit();
    project.member(CODER, "a", "await started; usual");
    project.member(TESTER, "b", "signal started; usual").member(
        CODER,
        "b",
        "await_landed src/a; usual",
    );
    project.run().exits(3);
    assert_eq!(project.states(), "a:landed b:blocked");
}
