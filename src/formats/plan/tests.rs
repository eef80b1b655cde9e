//! Each reader on a small sample of its format, and on damaged ones.

use super::errors::{MAX_LINES, MAX_TASKS};
use super::*;
use crate::error::Place;
use crate::model::files::MemoryFiles;
use crate::model::plan::{Format, Mark, Priority, Task, TestsKind};

macro_rules! samples {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../../tests/plans/", $path)))),*] };
}

const SAMPLES: [(&str, &str); 22] = samples![
    "speckit/tasks.md",
    "speckit/spec.md",
    "kiro/tasks.md",
    "openspec/tasks.md",
    "humanlayer.md",
    "superpowers.md",
    "prp.md",
    "DISPATCH.md",
    "agent-data.md",
    "checklist.md",
    "tasks.json",
    "prd.json",
    "issues.jsonl",
    "claude/2.json",
    "claude/10.json",
    "cursor.plan.md",
    "01-02-PLAN.md",
    "bmad.md",
    "backlog/config.yml",
    "backlog/tasks/task-2 - Scan.md",
    "backlog/tasks/task-10 - Return.md",
    "backlog/tasks/task-10.1 - Sort.md"
];

fn sample(path: &str) -> Plan {
    read(&MemoryFiles::from_iter(SAMPLES), &path.parse().unwrap()).unwrap()
}

fn read_text(name: &str, text: &str) -> Result<Plan> {
    read(&MemoryFiles::from_iter([(name, text)]), &name.parse().unwrap())
}

fn joined<T: ToString>(all: &[T]) -> String {
    all.iter().map(T::to_string).collect::<Vec<_>>().join(",")
}

/// What stands before a task with `mark` in a test's summary of a plan.
pub fn sign_of(mark: Mark) -> &'static str {
    match mark {
        Mark::Open => "",
        Mark::Done => "+",
        Mark::Skipped => "~",
    }
}

/// Each task as `id<needs`, with `+` before a done one and `~` before a skipped one.
fn outline(plan: &Plan) -> String {
    let task = |task: &Task| {
        let mark = sign_of(task.mark);
        format!("{mark}{}<{}", task.id, joined(&task.needs)).trim_end_matches('<').to_owned()
    };
    plan.tasks.iter().map(task).collect::<Vec<_>>().join(" ")
}

fn warnings(plan: &Plan) -> Vec<String> {
    plan.warnings.iter().map(|warning| format!("{}: {}", warning.line, warning.message)).collect()
}

#[test]
fn a_whole_number_may_have_a_point_and_an_unknown_priority_is_a_warning() {
    let text = r#"{"tasks": [{"id": 1.0, "title": "A", "priority": 1.0, "dependencies": []},
        {"id": 2, "title": "B", "priority": "soon", "dependencies": [1.0]}]}"#;
    let plan = read_text("tasks.json", text).unwrap();
    assert_eq!((outline(&plan), plan.tasks[0].priority), ("1 2<1".into(), Priority::P1));
    assert_eq!(warnings(&plan), ["2: the priority `soon` is unknown, and counts as P2"]);
}

#[test]
fn spec_kit_runs_marked_tasks_side_by_side_and_keeps_its_links() {
    let plan = sample("speckit");
    assert_eq!(plan.format, Format::SpecKit);
    assert_eq!(
        outline(&plan),
        "+T001 T002<T001 T003<T001 T004<T002,T003 T004a<T004 ~T005<T004a T007<T005"
    );
    let task = &plan.tasks[3];
    assert_eq!(joined(&task.declared_needs), "T002,T003");
    assert_eq!((joined(&task.files), joined(&task.covers)), ("src/loans.py".into(), "US1".into()));
    assert_eq!((task.priority, &*task.description), (Priority::P1, "- Keep loans in memory"));
    assert_eq!(plan.tasks[4].criteria, ["Lend a book and find it among the loans"]);
    assert_eq!(plan.out_of_scope, "- Fines");
    assert_eq!(warnings(&plan), ["22: the numbering jumps from T005 to T007"]);
}

#[test]
fn kiro_nests_by_number_and_follows_its_waves() {
    let plan = sample("kiro/tasks.md");
    assert_eq!(plan.format, Format::Kiro);
    assert_eq!(outline(&plan), "+1.1 1.2<1.1 ~1.3<1.2,2.1 2.1<1.1 3<1.3");
    assert_eq!(joined(&plan.tasks[1].covers), "Requirement 1.1,Requirement 1.2");
    assert_eq!(plan.tasks[1].phase.as_deref(), Some("1. Shelve books"));
    assert_eq!(plan.tasks[2].title, "Write property test for shelf order");
}

#[test]
fn open_spec_takes_indented_boxes_as_steps() {
    let plan = sample("openspec");
    assert_eq!(plan.format, Format::OpenSpec);
    assert_eq!(outline(&plan), "+1.1 1.2<1.1 1.3<1.2 2.1<1.3");
    assert_eq!(
        plan.tasks[1].description,
        "- [x] 1.2.1 Count the days\n- [ ] 1.2.2 Leave out Sundays"
    );
}

#[test]
fn a_phase_is_done_only_with_every_check_and_survives_a_nested_fence() {
    let plan = sample("humanlayer.md");
    assert_eq!((plan.format, outline(&plan)), (Format::HumanLayer, "+1 2<1 3<2".into()));
    assert_eq!(joined(&plan.tasks[0].files), "README.md");
    let commands: Vec<_> =
        plan.tasks[1].verify.iter().map(|v| (&*v.command, v.doubt.is_some())).collect();
    assert_eq!(commands, [("make test", false), ("npm run dev", true)]);
    assert_eq!(plan.out_of_scope, "- No *e-mail* reminders");
    assert_eq!(plan.goal, "Overdue books are listed.");
}

#[test]
fn superpowers_ignores_a_quoted_task_and_flags_a_run_that_must_fail() {
    let plan = sample("superpowers.md");
    assert_eq!((plan.format, outline(&plan)), (Format::Superpowers, "+1 2<1".into()));
    assert_eq!(joined(&plan.tasks[1].files), "src/isbn.py,tests/test_isbn.py");
    let doubts: Vec<_> = plan.tasks[1].verify.iter().map(|v| v.doubt.as_deref()).collect();
    assert_eq!(doubts, [Some("it is meant to fail"), None]);
    assert_eq!(plan.goal, "Check ISBNs when a book is added.");
    assert_eq!(plan.constraints, "- No new dependency");
}

#[test]
fn a_prp_lists_its_tasks_in_a_fence_even_one_closed_with_a_language() {
    let closed_badly = SAMPLES[6].1.replace("```\n", "```text\n");
    for plan in [sample("prp.md"), read_text("a.md", &closed_badly).unwrap()] {
        assert_eq!((plan.format, outline(&plan)), (Format::Prp, "1 2<1 3 4<1,2,3".into()));
        assert_eq!(joined(&plan.tasks[0].files), "src/search.py");
        assert_eq!(plan.tasks[1].title, "MODIFY src/cli.py");
        assert_eq!(plan.criteria, ["A title is found by any of its words"]);
        assert_eq!(plan.verify[0].command, "pytest -q");
    }
}

#[test]
fn agent_dispatch_gives_rows_by_wave_or_chains_within_a_territory() {
    let sprint = sample("DISPATCH.md");
    assert_eq!(outline(&sprint), "data qa data-2<data,qa");
    assert!(sprint.tasks[0].description.contains("Signal: two loans of one copy"));
    assert_eq!(sprint.tasks[0].priority, Priority::P0);
    let agent = sample("agent-data.md");
    assert_eq!((agent.format, outline(&agent)), (Format::AgentDispatch, "1 2<1".into()));
    assert_eq!(joined(&agent.tasks[0].files), "store/loans.go");
    assert!(agent.constraints.contains("**Do not touch:**"));
}

#[test]
fn a_checklist_keeps_its_order_and_leaves_out_quotes_and_criteria() {
    let plan = sample("checklist.md");
    assert_eq!((plan.format, outline(&plan)), (Format::Checklist, "+1 2<1 3<2".into()));
    assert_eq!(plan.tasks[1].title, "Sort the catalogue by author in src/catalogue.py (~30 min)");
    assert_eq!(plan.tasks[1].estimate, "30m".parse().ok());
    assert_eq!(plan.criteria, ["Nobody asks for the old order"]);
}

#[test]
fn task_master_compares_ids_as_text_within_a_tag() {
    let plan = sample("tasks.json");
    assert_eq!(outline(&plan), "+1 2<1 ~3 later-1 later-2<later-1");
    assert!(plan.tasks[1].description.contains("Subtask 1 (open): Parse the card"));
    assert_eq!(warnings(&plan), ["5: task 2 depends on 9, which the plan does not have"]);
    let legacy = r#"{"tasks": [{"id": 1, "title": "a", "status": "pending", "dependencies": []}]}"#;
    assert_eq!(read_text("t.json", legacy).unwrap().format, Format::TaskMaster);
    let native = r#"{"tasks": [{"id": "a", "title": "a", "needs": []}]}"#;
    assert_eq!(read_text("t.json", native).unwrap().format, Format::Native);
}

#[test]
fn ralph_orders_by_priority_and_then_by_place() {
    assert_eq!(outline(&sample("prd.json")), "US-001<US-002 +US-002 US-003<US-001");
}

#[test]
fn beads_drops_tombstones_and_hands_an_epics_order_to_its_tasks() {
    let plan = sample("issues.jsonl");
    assert_eq!(outline(&plan), "lib-2.1<lib-1.10 +lib-1.1 lib-1.10<lib-1.1");
    assert_eq!(plan.tasks[0].declared_needs, []);
    let listing = format!("[{}]", SAMPLES[12].1.trim().replace('\n', ","));
    assert_eq!(outline(&read_text("list.json", &listing).unwrap()), outline(&plan));
    assert_eq!(plan.tasks[2].estimate, "45m".parse().ok());
}

#[test]
fn claude_tasks_join_both_directions_of_an_edge() {
    let plan = sample("claude");
    assert_eq!((plan.format, outline(&plan)), (Format::ClaudeTasks, "+2 10<2".into()));
    assert!(warnings(&plan).contains(&"1: task 2 blocks 11, which the plan does not have".into()));
}

#[test]
fn a_forward_dependency_reorders_and_makes_no_cycle() {
    let plan = read_text("a.md", "- [ ] T1 a (depends on T3)\n- [ ] T2 b\n- [ ] T3 c\n").unwrap();
    assert_eq!(outline(&plan), "T1<T3 T2<T1 T3");
}

#[test]
fn ids_are_made_valid_and_distinct() {
    let stories = r#"{"stories": [{"id": "a b/c"}, {"id": "a-b-c"}, {"id": "?"}, {"title": "x"}]}"#;
    let plan = read_text("prd.json", stories).unwrap();
    let ids: Vec<_> = plan.tasks.iter().map(|task| task.id.as_str()).collect();
    assert_eq!([ids[0], ids[1], ids[3]], ["a-b-c", "a-b-c-2", "item-4"]);
}

#[test]
fn a_fence_that_is_never_closed_hides_no_task() {
    let text =
        "# P\n### Task 1: a\n```js\nx\n### Task 2: b\n```\n### Task 3: c\n```\n### Task 4: d\n";
    let plan = read_text("a.md", text).unwrap();
    assert_eq!(outline(&plan), "1 2<1 3<2 4<3");
    assert_eq!(plan.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [5, 9]);
}

#[test]
fn phases_are_the_tasks_unless_they_hold_the_checkboxes() {
    let closing = "# P\n## Phase 1: a\n## Phase 2: b\n## Checks\n- [ ] x\n- [ ] y\n- [ ] z\n";
    assert_eq!(outline(&read_text("a.md", closing).unwrap()), "1 2<1");
    let inside = "# P\n## Phase 1: a\n- [ ] x\n- [ ] y\n## Phase 2: b\n- [ ] z\n";
    assert_eq!(outline(&read_text("a.md", inside).unwrap()), "1 2<1 3<2");
}

#[test]
fn a_section_is_kept_up_to_the_tasks_that_lie_under_its_heading() {
    let head = "# P\n## Constraints\nNo network.\n## Out of scope\n- Fines\n";
    for tasks in ["### Task 1: a\n### Task 2: b\n", "### Core\n- [ ] a\n- [ ] b\n"] {
        let plan = read_text("a.md", &format!("{head}{tasks}")).unwrap();
        assert_eq!(
            (&*outline(&plan), &*plan.constraints, &*plan.out_of_scope),
            ("1 2<1", "No network.", "- Fines")
        );
    }
    let own = read_text("a.md", "# P\n### Task 1: a\n#### Out of scope\n- Fines\n").unwrap();
    assert_eq!(own.out_of_scope, "");
}

#[test]
fn a_checklist_runs_nothing_that_its_author_has_set_aside() {
    let text = "# To do\n- [ ] a\n## Out of scope\n- [ ] b\n## Future work\n- [ ] c\n- [ ] d\n\
        ## Optional arguments\n- [ ] e\n";
    let plan = read_text("a.md", text).unwrap();
    assert_eq!((&*outline(&plan), &*plan.out_of_scope), ("1 ~2<1 ~3<2 4<3", "- [ ] b"));
    assert_eq!(
        warnings(&plan),
        ["5: the tasks under \"Future work\" are skipped; `--only ID` opens one"]
    );
    assert_eq!(outline(&read_text("a.md", "# Later\n- [ ] a\n").unwrap()), "1");
}

#[test]
fn a_checklist_keeps_a_trackers_keys() {
    let text = "- [ ] **LIB-1**: a (depends on LIB-3)\n- [ ] [LIB-2] b\n- [ ] LIB-3 - c\n";
    let plan = read_text("a.md", text).unwrap();
    assert_eq!((&*outline(&plan), &*plan.tasks[2].title), ("LIB-1<LIB-3 LIB-2<LIB-1 LIB-3", "c"));
    assert_eq!(outline(&read_text("a.md", "- [ ] UTF-8 names\n").unwrap()), "1");
}

#[test]
fn a_plan_without_checkboxes_gives_its_numbered_steps() {
    for steps in [
        "## Implementation Steps\n### 1. Parse ✅\n### 2. Print\nIn `src/p.rs`.\n",
        "## Steps\n1. Parse (done)\n1. **Print**\n   1. in `src/p.rs`\n",
        "## Milestone 1: Parse\n**Status:** Complete\n## Milestone 2: Print\nIn `src/p.rs`.\n",
        "**Step 1: Parse (DONE)**\n\n**Step 2: Print**\nIn `src/p.rs`.\n",
        "|#|Task|Files|Status|\n|-|-|-|-|\n|1|Parse||Done|\n|2|Print|src/p.rs|Not done|\n",
    ] {
        let text =
            format!("## Context\n1. It is slow\n\n{steps}\n## Verification\n- [ ] It prints\n");
        let plan = read_text("a.md", &format!("# Plan: a printer\n{text}")).unwrap();
        let last = &plan.tasks[plan.tasks.len() - 1];
        assert_eq!(
            (&*outline(&plan), &*last.title, &*joined(&last.files)),
            ("+1 2<1", "Print", "src/p.rs"),
            "{steps}"
        );
        assert_eq!(plan.criteria, ["It prints"]);
        assert!(read_text("README.md", &format!("# Printer\n{steps}")).is_err(), "{steps}");
    }
}

#[test]
fn cursor_takes_the_todos_and_not_the_steps_below_them() {
    let plan = sample("cursor.plan.md");
    assert_eq!(
        (plan.format, &*outline(&plan)),
        (Format::Cursor, "+call-number sheet<call-number ~colour<sheet")
    );
    assert_eq!(joined(&plan.tasks[1].declared_needs), "call-number");
    assert_eq!(plan.reading.left_out[0].what, "\"Steps\"");
    let no_todos = "---\ntodos: []\n---\n## Steps\n1. a\n2. b\n";
    assert_eq!(outline(&read_text("a.plan.md", no_todos).unwrap()), "1 2<1");
}

#[test]
fn a_cursor_todo_that_its_phase_lists_again_is_one_task() {
    let text = "---\ntodos:\n  - {id: a, content: A}\n  - {id: b, content: B}\nisProject: true\n\
        phases:\n  - name: One\n    todos:\n      - {id: a, content: A, status: completed}\n      - {id: c, content: C}\n---\n";
    let plan = read_text("a.plan.md", text).unwrap();
    assert_eq!((&*outline(&plan), plan.tasks[0].phase.as_deref()), ("+a b<a c<b", Some("One")));
}

#[test]
fn gsd_takes_the_elements_and_is_done_once_it_has_a_summary() {
    let plan = sample("01-02-PLAN.md");
    let [work, checkpoint] = &plan.tasks[..] else { panic!("{}", outline(&plan)) };
    assert_eq!((&*work.title, &*joined(&work.files)), ("Waive a fine", "src/fines.py,Makefile"));
    assert_eq!(work.verify[0].command, "pytest tests/test_fines.py");
    assert_eq!((&*checkpoint.title, checkpoint.tests), ("Who may waive", TestsKind::Manual));
    assert_eq!(
        (&*plan.goal, &*joined(&plan.criteria)),
        ("Let the desk waive a fine.", "The suite passes")
    );

    let beside = |name| {
        let files = MemoryFiles::from_iter(SAMPLES.into_iter().chain([(name, "Text")]));
        read(&files, &"01-02-PLAN.md".parse().unwrap()).unwrap()
    };
    assert_eq!(outline(&beside("01-02-SUMMARY.md")), "+1 +2<1");
    assert!(warnings(&beside("01-01-PLAN.md"))[0].contains("01-01, which has no summary"));
}

#[test]
fn a_bmad_story_has_only_the_tasks_under_its_heading_for_them() {
    let plan = sample("bmad.md");
    assert_eq!((plan.format, &*outline(&plan)), (Format::Bmad, "+1 2<1"));
}

#[test]
fn a_backlog_folder_has_its_own_statuses_and_a_parent_waits_for_its_subtasks() {
    for path in ["backlog", "backlog/tasks"] {
        let plan = sample(path);
        assert_eq!(
            (plan.format, &*outline(&plan)),
            (Format::Backlog, "+TASK-2 TASK-10<TASK-2,TASK-10.1 TASK-10.1")
        );
        assert_eq!(plan.tasks[1].criteria, ["#1 Return at the desk"]);
    }
}

#[test]
fn a_backlog_configuration_that_cannot_be_read_is_warned_of() {
    let task = "---\nid: task-1\ntitle: Scan\nstatus: Shelved\n---\n";
    let files = [("b/tasks/task-1 - Scan.md", task), ("b/config.yml", "statuses: [Shelved")];
    let plan = read(&MemoryFiles::from_iter(files), &"b/tasks".parse().unwrap()).unwrap();
    assert_eq!((&*outline(&plan), &*plan.warnings[0].file), ("task-1", "b/config.yml"));
}

#[test]
fn task_master_selects_its_current_tag() {
    let selection = |state: &str| {
        let files = [("t/tasks/tasks.json", SAMPLES[10].1), ("t/state.json", state)];
        let plan = read(&MemoryFiles::from_iter(files), &"t/tasks".parse().unwrap()).unwrap();
        joined(&plan.reading.selection)
    };
    assert_eq!(selection("{}"), "master");
    assert_eq!(selection(r#"{"currentTag": "later"}"#), "later");
}

#[test]
fn a_beads_milestone_hands_its_order_on_and_a_gate_is_a_persons() {
    let issue = |id: &str, kind: &str, blocker: &str| {
        let links = format!(r#"[{{"depends_on_id": "{blocker}", "type": "blocks"}}]"#);
        let links = if blocker.is_empty() { "[]" } else { &links };
        format!(
            r#"{{"id": "{id}", "title": "T", "issue_type": "{kind}", "dependencies": {links}}}"#
        )
    };
    let issues = [
        issue("a", "task", ""),
        issue("m", "milestone", "a"),
        issue("n", "milestone", "m"),
        issue("g", "gate", "n"),
        issue("b", "task", "g"),
        issue("x", "message", ""),
        issue("y", "merge-request", ""),
    ];
    let plan = read_text("issues.jsonl", &issues.join("\n")).unwrap();
    assert_eq!(outline(&plan), "a g<a b<g");
    assert_eq!((plan.tasks[1].tests, plan.tasks[1].pause), (TestsKind::Manual, true));
}

#[test]
fn ralph_may_be_a_bare_list() {
    let list = r#"[{"description": "Lend", "passes": true},
        {"description": "Return", "steps": ["The loan is gone"], "passes": false}]"#;
    let plan = read_text("prd.json", list).unwrap();
    assert_eq!((plan.format, &*outline(&plan)), (Format::Ralph, "+1 2<1"));
    assert_eq!((&*plan.tasks[1].title, plan.warnings.len()), ("Return", 0));
    assert_eq!(plan.tasks[1].criteria, ["The loan is gone"]);
}

#[test]
fn spec_kit_links_a_story_that_only_the_phase_names() {
    for (label, linked) in [("", ["US2", "US2", ""]), ("[US1]", ["", "US1", ""])] {
        let phase = "## Phase 3: User Story 2 - Fines";
        let text = format!("{phase}\n- [ ] T1 a\n- [ ] T2 {label} b\n## Phase 4\n- [ ] T3 c");
        let plan = read_text("a.md", &text).unwrap();
        let links: Vec<_> = plan.tasks.iter().map(|task| joined(&task.covers)).collect();
        assert_eq!(links, linked);
    }
}

#[test]
fn prose_names_files_and_not_products_links_or_references() {
    let text = "Edit `src/a.rs:12-30`, `app/[id]/page.tsx` and (lib/b.py). Use Node.js per plan.md, \
        https://example.org/x.html, pkg/repo.Scan(), /api/v1/ and/or ../up.c. Run `ls c.txt`. 設定はconf/d.tomlへ";
    assert_eq!(
        joined(&prose::file_paths::named([text])),
        "src/a.rs,app/[id]/page.tsx,lib/b.py,conf/d.toml"
    );
}

#[test]
fn what_is_no_plan_is_an_error() {
    for (name, text) in [
        ("a.md", ""),
        ("a.md", "# Notes\n- a bullet\n- [link](x)\n```\n- [ ] quoted\n```\n"),
        ("a.json", r#"{"name": "x"}"#),
        ("tasks.json", r#"{"tasks": [{"label": "build"}]}"#),
        ("prd.json", r#"{"userStories": []}"#),
        ("a.yaml", "tasks: []"),
    ] {
        assert!(read_text(name, text).is_err(), "{name}: {text}");
    }
    let fault = read_text("a.jsonl", "{\"id\": \"a\"}\n<<<<<<< ours\n").unwrap_err();
    assert_eq!(fault.place, Some(Place::new("a.jsonl", 2)));
}

#[test]
fn a_plan_past_the_limit_is_refused() {
    let fault = read_text("a.md", &"- [ ] x\n".repeat(MAX_TASKS + 1)).unwrap_err();
    assert!(fault.message.contains("limit of 10000 tasks"), "{fault}");
    let fault = read_text("a.md", &"\n".repeat(MAX_LINES + 1)).unwrap_err();
    assert!(fault.message.contains("limit of 200000 lines"), "{fault}");
}

#[test]
fn line_endings_change_nothing() {
    for (name, text) in SAMPLES
        .into_iter()
        .filter(|(name, _)| !name.ends_with("spec.md") && !name.ends_with(".yml"))
    {
        let clean = read_text(name, text).unwrap();
        assert_eq!(read_text(name, &text.replace('\n', "\r\n")).unwrap(), clean, "{name}");
    }
}

#[test]
fn colour_codes_in_markdown_change_nothing() {
    for (name, text) in SAMPLES {
        if name.ends_with(".md") && !name.ends_with("spec.md") {
            let lines = text.lines().map(|line| format!("\x1b[1;32m{line}\x1b[0m\n"));
            let coloured = read_text(name, &String::from_iter(lines)).unwrap();
            assert_eq!(coloured, read_text(name, text).unwrap(), "{name}");
        }
    }
}

#[test]
fn colour_codes_in_a_spec_beside_the_plan_change_nothing() {
    let spec = "\x1b[1m## Goal\x1b[0m\nLend books.\n";
    let files = MemoryFiles::from_iter([("tasks.md", "- [ ] T001 Store\n"), ("spec.md", spec)]);
    assert_eq!(read(&files, &"tasks.md".parse().unwrap()).unwrap().goal, "Lend books.");
}

#[test]
fn damaged_samples_give_an_error_or_a_sound_plan() {
    const SCRAPS: [&str; 16] = [
        "\n",
        "\r",
        "```",
        "\n```md\n",
        "\n## Phase 1\n",
        "\n### Task 2\n",
        "\n- [ ] ",
        "1.",
        "é漢",
        "**",
        "\t",
        "\n---\n",
        "|",
        "T1-T99999999999999999999",
        " depends on 1 ",
        "<!--",
    ];
    let mut seed = 0x5eed_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    let mut plans = 0;
    for round in 0..3000 {
        let (name, text) = SAMPLES[round % SAMPLES.len()];
        let mut text = text.to_owned();
        for _ in 0..=below(6) {
            let start = text.floor_char_boundary(below(text.len() + 1));
            let end = text.floor_char_boundary(start + below(2) * below(80));
            text.replace_range(start..end, SCRAPS[below(SCRAPS.len())]);
        }
        let Ok(plan) = read_text(name, &text) else { continue };
        plans += 1;
        let ids: std::collections::HashSet<_> = plan.tasks.iter().map(|task| &task.id).collect();
        assert_eq!(ids.len(), plan.tasks.len(), "{text}");
        for task in &plan.tasks {
            assert!(task.needs.iter().all(|id| ids.contains(id) && *id != task.id), "{text}");
        }
    }
    assert!(plans > 1500, "only {plans} damaged samples were still plans");
}
