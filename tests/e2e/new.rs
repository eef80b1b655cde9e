//! `new`: from a plan, a spec folder or a paragraph to an accepted item.

use serde_json::{Value, json};

use crate::harness::*;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/plans");
const REQUEST: &str =
    "- Titles with \"quotes\": {a} #1 \\ lose them. Keep them.\n\nSee\tthe spec \u{1b}[0m.";

/// A project with no handoff, and with the sample `name` committed as `work`.
fn with_sample(name: &str) -> Project {
    let project = Project::without_handoff();
    Outcome::of(project.command("cp").args(["-R", &format!("{SAMPLES}/{name}"), "work"])).exits(0);
    project.commit();
    project
}

/// Each requirement of the report, as `ID: SCOPE`.
fn scopes(report: &Value) -> Vec<String> {
    let coverage = report["coverage_map"].as_object().unwrap();
    coverage.iter().map(|(id, it)| format!("{id}: {}", it["scope"].as_str().unwrap())).collect()
}

#[test]
fn a_half_done_spec_kit_folder_runs_by_phase_and_reports_what_was_only_claimed() {
    let project = with_sample("speckit");
    project.lead(&["new", ITEM, "--from", "work"]).exits(0).says("work/tasks.md:22: warning");
    project.run().exits(0);
    assert_eq!(
        project.states(),
        "T001:claimed T002:landed T003:landed T004:landed T004a:landed T005:skipped T007:landed"
    );
    let group = "T002,T003,T004,T004a";
    assert_eq!(
        project.commits(),
        [
            format!("{group} {TEST_AUTHOR}"),
            format!("{group} {IMPLEMENTER}"),
            format!("T007 {TEST_AUTHOR}"),
            format!("T007 {IMPLEMENTER}")
        ]
    );
    assert_eq!(scopes(&project.report()), ["US1: must-have", "US2: nice-to-have"]);
    assert!(
        project.read(HANDOFF).contains("US1: [work/spec.md#user-story-1-lend-a-book-priority-p1]")
    );
    assert!(project.brief(VALIDATOR, "", 1).contains("A copy MUST have at most one loan."));
    project.lead(&["report", ITEM]).says("Ticked in the plan, so claimed and not proven: `T001`");
}

#[test]
fn without_links_the_selected_titles_are_derived_must_haves() {
    let project = with_sample("openspec");
    project.lead(&["new", ITEM, "--from", "work", "--only", "1"]).exits(0).says("derived");
    let report = project.run().exits(0).json();
    assert_eq!(project.states(), "1.1:claimed 1.2:landed 1.3:landed 2.1:skipped");
    let coverage = &report["coverage_map"];
    assert_eq!(
        (&coverage["1.1"]["grade"], &coverage["1.2"]["grade"]),
        (&json!("claimed"), &json!("red-to-green"))
    );
    assert_eq!((&coverage["1.2"]["derived"], &coverage["2.1"]), (&json!(true), &Value::Null));
    let handoff = project.read(HANDOFF);
    assert!(
        handoff.contains("shape_source: work/proposal.md\nspec_source: work/specs/loans/spec.md")
    );

    project.edit(HANDOFF, "select: [\"1\"]", "select: [\"1\", \"9\"]");
    project.lead(&["intake", HANDOFF]).exits(1).says("`select` names 9");
}

#[test]
fn a_plan_of_any_format_from_outside_the_repository_is_copied_in_and_accepted() {
    let project = Project::without_handoff();
    let names = [
        "speckit",
        "kiro",
        "openspec",
        "claude",
        "humanlayer.md",
        "superpowers.md",
        "prp.md",
        "DISPATCH.md",
        "agent-data.md",
        "checklist.md",
        "tasks.json",
        "prd.json",
        "issues.jsonl",
    ];
    for name in names {
        project
            .lead(&["new", name, "--from", &format!("{SAMPLES}/{name}")])
            .exits(0)
            .says(&format!("wrote .exec-lead/sources/{name}/"));
    }
    project.commit();
    for name in names {
        project.lead(&["intake", &format!(".exec-lead/handoffs/{name}.yaml")]).exits(0);
    }
    let checklist = "checklist:\n  - {id: Requirement 2.2, text: IF nothing matches";
    assert!(project.read(".exec-lead/handoffs/kiro.yaml").contains(checklist));
}

#[test]
fn an_ignored_plan_is_copied_and_its_tasks_are_granted_what_they_name() {
    let project = Project::without_handoff();
    project.write(".gitignore", "notes/\n");
    project.write(
        "notes/todo.md",
        "- [ ] Lint in .github/workflows/ci.yml and .exec-lead/config.toml\n",
    );
    project
        .lead(&["new", ITEM, "--from", "notes/todo.md"])
        .exits(0)
        .says("is granted them: .github/workflows/ci.yml\n");
    project.member(TEST_AUTHOR, "1", "result '{status: PASS, untestable: It only changes CI}'");
    project.member(
        IMPLEMENTER,
        "1",
        "mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml",
    );
    project.commit().run().exits(0);
    assert_eq!(project.landed(".github/workflows/ci.yml").unwrap(), "on: push\n");
}

#[test]
fn what_cannot_be_found_is_a_marked_gap_that_intake_refuses() {
    let project = with_sample("speckit");
    project.git(&["rm", "--quiet", "work/tasks.md"]);
    project.commit().lead(&["new", "spec", "--from", "work"]).exits(0).says("plan_source is TODO");
    let gaps = |file| {
        let answer = project.lead(&["intake", file, "--json"]).exits(1).json();
        let summary = |gap: &Value| {
            gap["summary"].as_str().unwrap().replace(" still has a marked gap (TODO)", "")
        };
        answer["blocking_gaps"].as_array().unwrap().iter().map(summary).collect::<Vec<_>>()
    };
    assert_eq!(gaps(".exec-lead/handoffs/spec.yaml"), ["plan_source"]);

    project.lead(&["new", ITEM]).exits(0);
    assert_eq!(
        gaps(HANDOFF),
        [
            "shape_source",
            "spec_source",
            "test_spec_source",
            "plan_source",
            "must_have_scope",
            "evidence_traceability"
        ]
    );
}

#[test]
fn run_commits_the_draft_on_the_items_branch_and_carries_it_to_a_moved_target() {
    let project = Project::without_handoff();
    let head = project.git(&["rev-parse", "HEAD"]);
    let command = ["new", ITEM, "--text", REQUEST, "--run", "--json"];
    assert_eq!(project.lead(&command).exits(0).json()["status"], "complete");
    assert_eq!(
        (project.git(&["rev-parse", "HEAD"]), project.git(&["status", "--porcelain"])),
        (head, String::new())
    );
    let commits = [" lead", "slugs test-implementer", "slugs implement-plan"];
    assert_eq!(project.commits(), commits);

    project.lead(&command).exits(0);
    project.lead(&["new", ITEM, "--text", "Another", "--run"]).exits(2).says("already an item");
    project.write("other", "x").commit().lead(&["refresh", ITEM]).exits(0);
    assert_eq!(project.commits(), commits);
    project.lead(&["land", ITEM]).exits(0);
    assert_eq!(project.read(".exec-lead/sources/slugs/request.md"), format!("{REQUEST}\n"));
    assert_eq!(project.calls().len(), 3);
}

#[test]
fn a_rejected_run_leaves_nothing_behind_and_can_be_repeated() {
    let project = Project::without_handoff();
    let command = ["new", ITEM, "--from", "todo.md", "--run"];
    project
        .write("todo.md", "- [ ] Add slugs\n")
        .lead(&command)
        .exits(1)
        .says("not committed: todo.md")
        .says("&& git exec-lead new slugs --from todo.md --run");
    assert_eq!(project.git(&["status", "--porcelain"]), "?? todo.md");
    project.commit().lead(&command).exits(0);
}

#[test]
fn a_plan_with_nothing_open_is_only_reviewed() {
    let project = Project::without_handoff();
    project.write("todo.md", "- [x] Add slugs\n- [~] Add accents\n");
    project.lead(&["new", ITEM, "--from", "todo.md"]).exits(0).says("no task is open");
    assert_eq!(project.commit().run().exits(0).json()["coverage_map"]["1"]["grade"], "claimed");
    assert_eq!(project.calls(), ["validate-plan..1"]);
}
