//! The circuit breaker, decisions and gates.

use serde_json::{Value, json};

use crate::harness::*;

const THREE: &str = "- {id: nice, title: N, covers: [R2], needs: []}\n- {id: a, title: A, covers: [R1], needs: []}\n- {id: b, title: B, covers: [R1]}";

fn decide(project: &Project, words: &[&str]) -> Outcome {
    project.lead(
        &[&["decide", ITEM], words, &["--by", "the owner", "--reason", "it is worth it"]].concat(),
    )
}

#[test]
fn a_spent_appetite_starts_nothing_and_holds_through_restarts_until_a_decision() {
    let project = Project::new(THREE);
    project.configure("[run]\nmax_parallel = 1\n[appetite]\nattempts = 4\n[notify]\ncommand = 'cat >>\"$SIDE/told\"'");
    let run = project
        .run()
        .exits(3)
        .says("expect 7 to 21 attempts")
        .says("the attempts forecast passes the appetite");
    assert_eq!(run.json()["status"], "needs-decision");
    assert_eq!(project.states(), "nice:ready a:landed b:landed", "must-haves go first");
    let told: Value = serde_json::from_str(&project.read_side("told")).unwrap();
    assert_eq!(
        (&told["event"], &told["escalation"]["left"]),
        (&json!("breaker-tripped"), &json!(["nice"]))
    );

    project
        .lead(&["run", ITEM])
        .exits(3)
        .says("attempts (4 of 4)")
        .says("`cut-scope` drops R2, takes 1 to 3 more attempts");
    project.lead(&["claim", ITEM, "nice"]).exits(3);
    project.lead(&["gate", ITEM, "can-continue"]).exits(1);
    project.lead(&["decide", ITEM, "continue"]).exits(2);
    assert_eq!(project.calls().len(), 4);

    decide(&project, &["cut-scope", "--cut", "R1"]).exits(1).says("cutting one is a re-bet");
    decide(&project, &["cut-scope"]).exits(0);
    let report = project.run().exits(0).json();
    assert_eq!(project.states(), "nice:skipped a:landed b:landed");
    let decision = &report["escalation_decisions"][0];
    assert_eq!(
        [&decision["decision"], &decision["by"], &decision["reason"]],
        ["cut-scope", "the owner", "it is worth it"]
    );

    project.lead(&["land", ITEM]).exits(0);
    project.lead(&["carry", ITEM, "rest"]).exits(0);
    let rest = project.commit().lead(&["intake", ".exec-lead/handoffs/rest.yaml"]).exits(0);
    rest.says("starts task nice");
}

#[test]
fn tokens_and_cost_are_enforced_on_what_members_report_and_continue_grants_the_bet_once_more() {
    for (limit, report) in [("tokens = 150", "tokens: 100"), ("cost = 1.5", "cost: 1")] {
        let project = Project::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}");
        project.configure(&format!("[appetite]\n{limit}"));
        for (role, task) in [(TESTER, "a"), (CODER, "a"), (TESTER, "b"), (CODER, "b")] {
            project.member(role, task, &format!("usual; result '{{status: PASS, {report}}}'"));
        }
        project.run().exits(3);
        assert_eq!(project.states(), "a:landed b:ready");
        decide(&project, &["continue"]).exits(0);
        project.run().exits(3);
        assert_eq!(project.calls().len(), 4);
        decide(&project, &["re-bet"]).exits(2);
        decide(&project, &["re-bet", "--tokens", "1000", "--cost", "10"]).exits(0);
        project.run().exits(0).says("is unenforced");
    }
}

#[test]
fn the_packet_prices_its_options_in_round_figures() {
    let project = Project::new("- {id: a, title: A, covers: [R1]}");
    project.member(TESTER, "a", "usual; result '{status: PASS, cost: 0.1}'");
    project.member(CODER, "a", "usual; result '{status: PASS, cost: 0.2}'");
    assert_eq!(
        project.configure("[appetite]\ncost = 0.25").run().exits(3).json()["spent"]["cost"],
        0.3
    );
    project
        .lead(&["decide", ITEM])
        .says("attempts 2, cost 0.30\n")
        .says("takes 1 to 3 more attempts (a cost of about 0.15 to 0.45)")
        .says("`cut-scope` would save nothing");
    decide(&project, &["continue"]).exits(0);
    project.lead(&["report", ITEM]).says("the appetite is now cost 0.55\n");
}

#[test]
fn members_are_ended_when_time_is_up_and_waiting_for_a_person_is_not_charged() {
    let project = Project::new("- {id: a, title: A, covers: [R1]}");
    project.configure("[run]\nmax_attempts = 1\n[health]\nflag_after = '9days'\nalert_after = '9days'\nend_after = '9days'");
    project.member(CODER, "a.1", "touch src/half; signal working; sleep 600");
    let lead = project.start();
    project.wait_for("working");
    project.set_clock("9h", Some(&lead));
    lead.finish().exits(3).says("the appetite is spent: time");
    project.set_clock("3days", None);
    decide(&project, &["continue"]).exits(0);
    project.set_clock("6days", None);
    project.run().exits(0);
    assert!(project.landed("src/half").is_some());
}

#[test]
fn mass_failure_trips_the_breaker_and_so_does_the_first_with_fail_fast() {
    let tasks = ["a", "b", "c", "d"]
        .map(|id| format!("- {{id: {id}, title: T, covers: [R1], needs: [], tests: existing}}"));
    for (flags, calls, reason) in
        [(&[][..], 3, "mass failure: 3 of the 3"), (&["--fail-fast"], 1, "--fail-fast")]
    {
        let project = Project::new(&tasks.join("\n"));
        project.configure("[run]\nmax_parallel = 1\nmax_attempts = 1");
        ["a", "b", "c"].into_iter().for_each(|task| _ = project.member(CODER, task, "exit 1"));
        project.lead(&[&["run", HANDOFF], flags].concat()).exits(3).says(reason);
        assert_eq!(project.calls().len(), calls);
        decide(&project, &["continue"]).exits(0);
        project.run().exits(1);
        assert_eq!(project.states(), "a:blocked b:blocked c:blocked d:landed");
    }
}

#[test]
fn stop_ends_running_members_and_the_item_can_then_be_archived() {
    let project = Project::new(THREE);
    project.member(TESTER, "a", "signal working; sleep 600");
    let lead = project.start();
    project.wait_for("working");
    decide(&project, &["stop"]).exits(0);
    assert_eq!(lead.finish().exits(1).json()["status"], "stopped");
    let calls = project.calls();
    project.run().exits(1);
    assert_eq!(project.calls(), calls);
    project.lead(&["archive", ITEM]).exits(0);
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(project.report()["status"], "stopped");
}

#[test]
fn pause_lets_what_runs_finish_and_starts_nothing() {
    let project = Project::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}");
    project.member(CODER, "a", "signal working; await go; usual");
    let lead = project.start();
    project.wait_for("working");
    project.lead(&["pause", ITEM]).exits(0);
    project.signal("go");
    assert_eq!(lead.finish().exits(1).json()["status"], "paused");
    assert_eq!(project.states(), "a:landed b:ready");
    project.lead(&["archive", ITEM]).exits(1);
    project.run().exits(0);
}

#[test]
fn the_gates_answer_apart_and_no_override_makes_up_for_evidence() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, covers: [R1]}");
    project.member(TESTER, "b", "exit 1").run().exits(1);
    let gates = project.lead(&["gate", ITEM, "--json"]).exits(1).json();
    assert_eq!(
        gates["ready_for_review"]["failed"],
        json!(["1 of 2 tasks are complete, under 80%", "1 of 2 tasks are blocked, over 20%"])
    );
    assert!(
        gates["is_complete"]["failed"].to_string().contains("must-have R1 is not covered")
            && gates["can_continue"]["ok"] == false
    );

    let overrule = |gate| {
        project.lead(&[
            "gate",
            ITEM,
            gate,
            "--override",
            "--by",
            "the owner",
            "--reason",
            "an early look",
        ])
    };
    overrule("is-complete").exits(1).says("missing evidence");
    overrule("ready-for-review").exits(0);
    project.lead(&["gate", ITEM, "ready-for-review"]).exits(0);
    project.lead(&["land", ITEM, "--partial"]).exits(2);
    project.lead(&["land", ITEM, "--partial", "--reason", "half is useful"]).exits(0);
    assert_eq!(
        (project.read("src/a").as_str(), &project.status()["status"]),
        ("a\n", &json!("blocked"))
    );
    project.lead(&["report", ITEM]).says("an early look").says("half is useful");
}

#[test]
fn a_failed_review_can_be_overridden_on_the_record() {
    let project = Project::new("- {id: a, title: A, covers: [R1]}");
    project.member(VALIDATOR, "", "result 'status: FAIL'").run().exits(1);
    project
        .lead(&["gate", ITEM, "--override", "--by", "the owner", "--reason", "it is mistaken"])
        .exits(0);
    project.run().exits(0).says("it is mistaken");
}

#[test]
fn intake_warns_when_the_estimates_exceed_the_appetite() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], estimate: 5h}\n- {id: b, title: B, estimate: 4h}",
    );
    project
        .lead(&["intake", HANDOFF])
        .exits(0)
        .says("take at least 9h, which exceeds the appetite of 8h");
}

#[test]
fn what_is_carried_over_keeps_its_demands_and_is_accepted() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, covers: [R1]}");
    project.edit(HANDOFF, "become slugs}", "become slugs, grade: red-to-green}");
    project.edit(HANDOFF, "decisions: none", "decisions: [{id: D1, text: Which, status: parked}]");
    project.commit().lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["task", "group", ITEM, "a", "b", "--tests", "existing"]).exits(0);
    project.lead(&["carry", ITEM, "rest"]).exits(0);
    let rest = ".exec-lead/handoffs/rest.yaml";
    assert!(
        ["grade: red-to-green", "status: parked"].iter().all(|it| project.read(rest).contains(it))
    );
    project.commit().lead(&["intake", rest]).exits(0);
}
