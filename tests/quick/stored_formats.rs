//! A state in an earlier format can still be read and resumed. `scripts/fixture` made each folder of
//! `tests/stored`.

use serde_json::Value;

use crate::harness::*;

/// Asserts that `now` has everything that `then` had. A later version may add keys, and may
/// suggest other next steps.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(keys) => {
            for (key, then) in keys {
                assert_holds(&now[key], then, &format!("{place}.{key}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{place}");
            for (at, then) in items.iter().enumerate() {
                assert_holds(&now[at], then, place);
            }
        }
        _ if place.ends_with(".next_steps") => {}
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn each_stored_repository_reports_the_same_verifies_and_resumes() {
    let folders: Vec<_> = std::fs::read_dir("tests/stored").unwrap().map(Result::unwrap).collect();
    assert!(!folders.is_empty());
    for folder in folders.iter().map(|folder| folder.path()) {
        let project = Project::from_fixture(&folder);
        for item in ["slugs", "more"] {
            let then = std::fs::read_to_string(folder.join(format!("{item}.json"))).unwrap();
            let now = project.lead(&["report", item, "--json"]).exits(0).json();
            assert_holds(&now, &serde_json::from_str(&then).unwrap(), item);
        }
        project.lead(&["shadow"]).exits(0).says("nightly");
        project.lead(&["verify", ITEM]).exits(0);
        project
            .lead(&["decide", "more", "continue", "--by", "Tester", "--reason", "Go on"])
            .exits(0);
        project.lead(&["run", "more"]).exits(0);
        assert_eq!(project.calls(), ["implement-plan.y.1", "validate-plan..1"]);
    }
}

/// An earlier build of this format ran `begun` to its end, and only took in `waiting`.
#[test]
fn an_item_keeps_the_reading_that_it_was_accepted_with() {
    let project = Project::from_fixture("tests/stored/format-2/plans".as_ref());
    let each = |tasks: Value, key: &str| {
        let values = tasks["tasks"].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap());
        values.collect::<Vec<_>>().join(", ")
    };
    for (item, today, kept) in [
        ("begun", "done, done, open", "claimed, landed, landed"),
        ("waiting", "open, open", "landed, landed, landed"),
    ] {
        let plan = project.lead(&["plan", &format!("docs/{item}.md"), "--json"]).exits(0).json();
        assert_eq!(each(plan, "mark"), today);
        let handoff = format!(".exec-lead/handoffs/{item}.yaml");
        assert_eq!(each(project.lead(&["run", &handoff, "--json"]).exits(0).json(), "state"), kept);
        project.write(&format!("{item}.txt"), "The target moves on.").commit();
        project.lead(&["refresh", item]).exits(0);
        assert_eq!(each(project.lead(&["run", item, "--json"]).exits(0).json(), "state"), kept);
        project.lead(&["verify", item]).exits(0);
    }
}

/// The first release took in each of these items with `new --from` and `intake`, and ran `status`.
#[test]
fn an_item_keeps_the_tasks_that_the_first_release_read_from_its_plan() {
    let project = Project::from_fixture("tests/stored/format-1/plans".as_ref());
    let each = |tasks: &Value, key: &str| {
        let values = tasks["tasks"].as_array().unwrap().iter().map(|it| it[key].as_str().unwrap());
        values.collect::<Vec<_>>().join(", ")
    };
    for (item, plan, [key, today], kept) in [
        ("boxes", "docs/boxes.md", ["title", "Words, Accents"], "claimed, landed"),
        ("beads", "docs/issues.jsonl", ["title", "Join the words"], "landed, landed"),
        ("status", "docs/status.md", ["mark", "done, open"], "landed, landed"),
    ] {
        assert_eq!(each(&project.lead(&["plan", plan, "--json"]).exits(0).json(), key), today);
        let handoff = format!(".exec-lead/handoffs/{item}.yaml");
        let report = project.lead(&["run", &handoff, "--json"]).exits(0).json();
        assert_eq!((&report["status"], &*each(&report, "state")), (&"complete".into(), kept));
        project.write(&format!("{item}.txt"), "The target moves on.").commit();
        project.lead(&["refresh", item]).exits(0);
        assert_eq!(each(&project.lead(&["run", item, "--json"]).exits(0).json(), "state"), kept);
        let verified = project.lead(&["verify", item]).exits(0);
        assert!(!verified.stdout.contains("warning"), "{}", verified.stdout);
    }
}
