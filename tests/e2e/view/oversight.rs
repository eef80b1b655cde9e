//! What people and the lead decided shows in `status` and in every form of the report.

use serde_json::json;

use crate::harness::*;

/// Asserts that the Markdown and the HTML report hold each of `parts`. The stories put `<i>` in
/// what people write, and it must be escaped exactly once.
#[track_caller]
fn assert_reports_say(project: &Project, parts: &[&str]) {
    for format in ["markdown", "html"] {
        let report = project.lead(&["report", ITEM, "--format", format]).exits(0);
        let text = parts.iter().fold(report, |report, part| report.says(part)).stdout;
        assert!(!text.contains("<i>") && !text.contains("&amp;lt;"), "{text}");
    }
}

#[test]
fn a_tripped_breaker_a_cut_a_rollback_and_a_partial_landing_are_all_on_show() {
    let project = Project::new(
        "- {id: first, title: First, tests: existing}
         - {id: a, title: A, covers: [R1], layer: data}
         - {id: b, title: B, covers: [R2], layer: frontend, unknowns: [Which accents]}",
    );
    project.configure("[appetite]\nattempts = 3\ntokens = 1000");
    project.lead(&["run", HANDOFF, "--events"]).exits(3).says(r#"{"event":"tripped""#);
    let status = project.lead(&["status", ITEM]).exits(0);
    let status = status.says("needs you the appetite is spent").says("health red");
    let status = status.says("data 100%, frontend 0% (at risk)").says("tokens not enforced").stdout;
    assert!(status.lines().nth(1).unwrap().ends_with("B [uphill: Which accents]"), "{status}");
    assert_reports_say(
        &project,
        &["Decide how to go on", "uphill: Which accents", "frontend 0% (at risk)"],
    );
    project.lead(&["report", ITEM, "--format", "html"]).says("has unknowns: <code>b</code>");

    project.lead(&["decide", ITEM, "cut-scope", "--by", "Owner", "--reason", "Late <i>"]).exits(0);
    project.run().exits(0);
    assert_reports_say(
        &project,
        &["cut-scope, by Owner: Late", "was cut from the scope", "no: cut"],
    );
    assert_eq!(project.report()["next_steps"], json!([]));

    project.lead(&["task", "rollback", ITEM, "a", "--reason", "Wrong <i>"]).exits(0);
    assert_eq!(
        project.report()["metrics"]["rollback_rate"],
        json!({"count": 1, "of": 2, "rate": 0.5, "target": 0.1, "met": false})
    );
    project.lead(&["land", ITEM, "--partial", "--reason", "Good enough <i>"]).exits(0);
    assert_reports_say(
        &project,
        &["was rolled back: Wrong", "overrode the gate land: Good enough"],
    );
}

#[test]
fn what_waits_for_a_person_and_who_did_it_shows_until_the_item_is_archived() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1]}\n- {id: m, title: M, tests: manual}");
    project.run().exits(3);
    project.lead(&["status"]).exits(0).says("m waits to be attested");
    project.lead(&["task", "attest", ITEM, "m", "--by", "Owner", "--note", "Seen <i>"]).exits(0);
    project.lead(&["status", ITEM]).exits(0).says("[attested by Owner: Seen <i>]");
    assert_reports_say(&project, &["attested by Owner: Seen"]);

    project.lead(&["land", ITEM]).exits(0);
    project.lead(&["archive", ITEM]).exits(0);
    assert!(!project.lead(&["status"]).exits(0).says("1 archived").stdout.contains("slugs "));
    project.lead(&["status", "--all"]).exits(0).says("slugs  delivered");
}

#[test]
fn the_time_between_a_kill_and_the_next_run_counts_as_waiting() {
    let project = Project::new(ONE_TASK);
    project.member(TEST_AUTHOR, "a.1", "signal begun; await never");
    let running = project.start();
    project.wait_for("begun");
    running.signal(rustix::process::Signal::KILL);
    project.write_side("later", "9h");
    let mut run = project.lead_command(&["run", ITEM, "--json"]);
    let report = Outcome::of(run.env("EXEC_LEAD_TEST_CLOCK", project.side.join("later")));
    let seconds = &report.exits(0).json()["metrics"]["seconds"];
    assert!(seconds["waiting"].as_f64().unwrap() >= 9.0 * 3600.0, "{seconds}");
    assert!(seconds["members"].as_f64().unwrap() < 3600.0, "{seconds}");
    project.lead(&["report", ITEM]).exits(0).says("| Idle time | 9h");
}
