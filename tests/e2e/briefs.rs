//! What members are told, and what they learn from each other.

use crate::harness::*;

const MARKDOWN_PLAN: &str = "\
# Slugs

> Use superpowers:executing-plans.

**Goal:** Readable addresses.

Keep to the standard library.

## Constraints

No new dependency.

## Out of scope

Redirects.

## Tasks

### Task 1: Join words

- [ ] **Step 1: Write the failing test**
- [ ] **Step 2: Write the code**

Run: `make lint`
Expected: no warning

Run: `make docs`

- [ ] **Step 3: Commit**
";

#[track_caller]
fn assert_holds(text: &str, present: &[&str], absent: &[&str]) {
    for part in present {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
    for part in absent {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

fn printed_brief(project: &Project, args: &[&str]) -> String {
    project.lead(&[&["brief", ITEM], args].concat()).exits(0).stdout
}

#[test]
fn each_role_is_told_the_plans_words_its_own_steps_and_only_approved_commands() {
    let project = Project::new("");
    project.write("docs/plan.md", MARKDOWN_PLAN).edit(HANDOFF, "plan.yaml", "plan.md");
    let more = "convictions: [Never guess a language]\ntasks: {'1': {covers: [R1]}}\nitem_id:";
    project.edit(HANDOFF, "item_id:", more);
    project.write("docs/spec.md", "# Slugs\n## Acceptance\nA b gives a-b.\n## History\nOnce.\n");
    project.configure("allow = ['make lint']").run().exits(0);

    let everyone = [
        "Readable addresses.",
        "No new dependency.",
        "Redirects.",
        "Never guess a",
        "Keep to the standard",
    ];
    let [tester, coder] = [TEST_AUTHOR, IMPLEMENTER].map(|role| project.brief(role, "1", 1));
    let review = project.brief(VALIDATOR, "", 1);
    for brief in [&tester, &coder, &review] {
        assert_holds(brief, &everyone, &["Once."]);
        assert_holds(brief, &["A b gives a-b.", "tick boxes", "P0"], &[]);
    }
    assert_holds(&tester, &["yours:\n\n- Step 1: Write the failing test\n\n"], &[]);
    assert_holds(&coder, &["yours:\n\n- Step 2: Write the code\n\n", "tests/1.sh failed"], &[]);
    let commands = ["fails:\n\n```\nmake lint\n```", "Do not run them:\n\n```\nmake docs\n```"];
    assert_holds(&review, &commands, &[]);
    assert_holds(
        &review,
        &["criterion-1 (task 1)", "+++ b/src/1", "R2: no task is linked", "security"],
        &[],
    );
}

#[test]
fn a_printed_brief_is_the_one_that_the_member_gets_and_nothing_runs() {
    let project = Project::new(ONE_TASK);
    project.lead(&["intake", HANDOFF]).exits(0);
    let state = project.state();
    let brief = printed_brief(&project, &["a", "--role", TEST_AUTHOR]);
    assert_holds(
        &printed_brief(&project, &["a", "--role", IMPLEMENTER]),
        &["# implement-plan: slugs / a"],
        &[],
    );
    assert_holds(&printed_brief(&project, &[]), &["# validate-plan: slugs"], &[]);
    project.lead(&["brief", ITEM, "--role", IMPLEMENTER]).exits(2).says("none is named");
    project.lead(&["brief", ITEM, "b"]).exits(2).says("has no task `b`");
    assert_eq!((project.state(), project.read_side("suite-runs")), (state, String::new()));
    project.run().exits(0);
    assert_eq!(project.brief(TEST_AUTHOR, "a", 1), brief);
}

#[test]
fn a_projects_own_template_is_read_from_the_base_unless_uncommitted_is_given() {
    const OWN: &str = ".exec-lead/templates/briefs/brief.md";
    let project = Project::new(ONE_TASK);
    let own = "\u{feff}{% extends 'built-in/briefs/brief.md' %}\r\n{% block project %}\r\nUse tabs in {{ item }}.\r\n{% endblock %}\r\n";
    project.write(OWN, own).commit().lead(&["intake", HANDOFF]).exits(0);
    project.edit(OWN, "{{ item }}", "{{ iten }}").commit();
    assert_holds(
        &printed_brief(&project, &["a"]),
        &["Use tabs in slugs.\n", "Write the tests"],
        &["\r"],
    );
    project.lead(&["brief", ITEM, "a", "--uncommitted"]).exits(2).says(&format!("{OWN}:3"));
    project.write(OWN, "").lead(&["brief", ITEM, "a", "--uncommitted"]).exits(2).says("no text");
}

#[test]
fn an_answer_to_a_members_question_is_in_its_next_brief() {
    let project = Project::new(ONE_TASK);
    let asks = "result '{status: FAIL, defects: [{class: prep, summary: Which separator}]}'";
    let report = project.member(TEST_AUTHOR, "a.1", asks).run().json();
    let defect = report["unresolved_defects"][0]["id"].as_str().unwrap();
    project.lead(&["defect", "resolve", ITEM, defect, "--reason", "A hyphen"]).exits(0);
    assert_holds(&printed_brief(&project, &["a"]), &["Which separator", "A hyphen"], &[]);
}

#[test]
fn learnings_are_merged_with_their_origins_and_reach_later_tasks() {
    let project =
        Project::new("- {id: a, title: First, covers: [R1]}\n- {id: b, title: B, files: [src/a]}");
    project.member(
        TEST_AUTHOR,
        "a",
        "usual; result '{status: PASS, learnings: {conventions: [Use tabs.]}}'",
    );
    let again = "usual; result '{status: PASS, summary: Made slug(), learnings: {conventions: [use  tabs]}}'";
    project.member(IMPLEMENTER, "a", again).run().exits(0);
    let told = [
        "convention, from a: Use tabs.",
        "a: First (`src/a`, `tests/a.sh`)",
        "Made slug()",
        "- `src/a`: a",
    ];
    assert_holds(&project.brief(TEST_AUTHOR, "b", 1), &told, &["use tabs"]);
    let view = project.git(&["show", "refs/exec-lead/state:items/slugs/context.yaml"]);
    assert_holds(
        &view,
        &["Use tabs.", TEST_AUTHOR, IMPLEMENTER, "file_map", "task_history"],
        &["use  tabs"],
    );
}

#[test]
fn a_failed_verdict_on_a_must_have_starts_a_repair_whose_brief_says_why() {
    let project = Project::new(ONE_TASK);
    let verdicts = "[{id: R1, status: FAIL, summary: Only ASCII}, {id: R2, status: FAIL}]";
    project.member(VALIDATOR, ".1", &format!("result '{{status: PASS, verdicts: {verdicts}}}'"));
    project.member(IMPLEMENTER, "a.2", "echo mended >src/a").run().exits(0);
    let told = ["This is a repair", "R1 is not met: Only ASCII", "Mend the defects"];
    assert_holds(&project.brief(IMPLEMENTER, "a", 2), &told, &["R2 is not met"]);
}

#[test]
fn a_tasks_trace_pace_and_messages_are_in_its_brief() {
    let task = "- {id: a, title: A, covers: [R1], layer: data, subtasks: [Split], trace: {root_cause: A stale key}}";
    let project = Project::new(task);
    project.configure("[pace]\ndata = 'careful'").lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["task", "message", ITEM, "a", "Ask the cache"]).exits(0);
    let told = ["- root cause: A stale key", "- Split", "Work carefully", ": Ask the cache"];
    assert_holds(&printed_brief(&project, &["a"]), &told, &["- signal", "`dispute`"]);
    assert_holds(
        &printed_brief(&project, &["a", "--role", IMPLEMENTER]),
        &["`dispute`", "`already_done`"],
        &[],
    );
}

#[test]
fn each_role_is_told_its_own_files_and_only_its_own_criteria() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], files: [src/a, tests/a.sh, .github/workflows/ci.yml]}\n\
         - {id: b, title: B, covers: [R2]}",
    );
    project.write("docs/spec.md", "## Acceptance\n\n- R1: lower case\n- R2: no accents\n");
    project.commit().lead(&["intake", HANDOFF]);
    let tester = printed_brief(&project, &["a", "--role", TEST_AUTHOR]);
    let coder = printed_brief(&project, &["a", "--role", IMPLEMENTER]);
    assert_holds(&tester, &["yours to change: `tests/a.sh`.", "not change: `src/a`."], &[]);
    assert_holds(&coder, &["yours to change: `src/a`.", "not change: `tests/a.sh`."], &[]);
    for brief in [&tester, &coder] {
        let protected =
            "not yours to change: `.github/workflows/ci.yml`, `.exec-lead/`, `docs/plan.yaml`";
        assert_holds(brief, &[protected, "`suite.sh`", "R1: lower case"], &["no accents"]);
    }
}
