//! The report says where the time of the runs went.

use serde_json::json;

use crate::harness::*;

/// A shell line that moves the lead's clock on, with no real time passing.
fn takes(hours: u32) -> String {
    format!(
        r#"now=$(($(tr -d h <"$SIDE/clock") + {hours})); echo ${{now}}h >"$SIDE/next"; mv "$SIDE/next" "$SIDE/clock""#
    )
}

#[test]
fn the_parts_add_up_over_two_runs_and_more_jobs_are_advised_for_tasks_that_waited() {
    let project = Project::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, needs: []}");
    let setup =
        format!(r#"test -e "$SIDE/installed" || {{ {}; touch "$SIDE/installed"; }}"#, takes(2));
    project.edit(CONFIG, "[test]\n", &format!("[test]\nsetup = '''{setup}'''\n"));
    project
        .configure("[appetite]\ntime = '100h'\n[run]\nmax_attempts = 1\nattempt_timeout = '100h'");
    project.member(IMPLEMENTER, "a", &format!("{}; usual", takes(3)));
    project.member(IMPLEMENTER, "b", &format!("{}; usual", takes(4)));
    project.member(IMPLEMENTER, "b.1", "exit 1");
    project.write_side("clock", "0h");
    let run = |arguments: &[&str]| {
        let mut command = project.lead_command(arguments);
        Outcome::of(command.env("EXEC_LEAD_TEST_CLOCK", project.side.join("clock")))
    };
    run(&["run", HANDOFF, "--jobs", "1"]).exits(1);

    project.write_side("clock", "50h");
    run(&["task", "retry", ITEM, "b"]).exits(0);
    let time = run(&["run", ITEM, "--jobs", "1", "--json"]).exits(0).json()["run_time"].clone();
    let hours = |value: &serde_json::Value| (value.as_f64().unwrap() / 3600.0).round() as u32;
    let parts = time["parts"].as_object().unwrap();
    assert_eq!(parts.values().map(hours).collect::<Vec<_>>(), [7, 0, 2, 0, 0], "{time}");
    assert!(parts["suites"].as_f64().unwrap() > 0.0, "{time}");
    let sum: f64 = parts.values().map(|part| part.as_f64().unwrap()).sum();
    assert!((sum - time["seconds"].as_f64().unwrap()).abs() < 0.001, "{time}");
    let advice = &time["advice"];
    assert_eq!([&advice["setting"], &advice["value"]], [&json!("max_parallel"), &json!(2)]);
    assert_eq!(hours(&advice["saves_seconds"]), 3, "{time}");
    for format in ["markdown", "html"] {
        project
            .lead(&["report", ITEM, "--format", format])
            .exits(0)
            .says("--jobs 2")
            .says("set-up 2h");
    }
}
