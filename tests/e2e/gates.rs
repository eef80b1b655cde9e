//! `gate`, and landing part of an item.

use serde_json::json;

use crate::harness::*;

#[test]
fn each_gate_has_its_own_answer_and_no_override_makes_up_for_evidence() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, covers: [R1]}");
    project.member(TEST_AUTHOR, "b", "exit 1").run().exits(1);
    let gates = project.lead(&["gate", ITEM, "--json"]).exits(1).json();
    assert_eq!(
        gates["ready_for_review"]["failed"],
        json!(["1 of 2 tasks are complete, under 80%", "1 of 2 tasks are blocked, over 20%"])
    );
    assert!(gates["is_complete"]["failed"].to_string().contains("must-have R1 is not covered"));
    assert_eq!(gates["can_continue"]["ok"], false);

    let overrule = |gate: &[&str]| {
        let flags = ["--override", "--by", "Ann", "--reason", "an early look"];
        project.lead(&[&["gate", ITEM], gate, &flags].concat())
    };
    overrule(&["is-complete"]).exits(1).says("missing evidence");
    // With no gate named, it is `is-complete`.
    overrule(&[]).exits(1).says("missing evidence");
    overrule(&["ready-for-review"]).exits(0);
    project.lead(&["gate", ITEM, "ready-for-review"]).exits(0);

    project.lead(&["land", ITEM, "--partial"]).exits(2);
    project.lead(&["land", ITEM, "--partial", "--reason", "half is useful"]).exits(0);
    assert_eq!(project.read("src/a"), "a\n");
    assert_eq!(project.status()["status"], "delivered");
    project.lead(&["report", ITEM]).says("an early look").says("half is useful");
}
