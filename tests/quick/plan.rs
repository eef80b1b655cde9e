//! `plan`: how a plan is read, with or without a repository.

use serde_json::json;

use crate::harness::*;

const DIAMOND: &str = "- {id: a, title: A, estimate: 10m, files: [src/a.py, src/core.py]}
    - {id: b, title: B, needs: [a], estimate: 1h, files: [src/core.py]}
    - {id: c, title: C, needs: [a], estimate: 5m, files: ['src/*.py']}
    - {id: end, title: 'D\"] --> x[\"<b>', needs: [b, c]}";

#[test]
fn a_plan_shows_its_waves_critical_path_shared_files_and_estimate() {
    let project = Project::new(DIAMOND);
    let plan = project.lead(&["plan", PLAN_FILE, "--json", "--jobs=1"]).exits(0).json();
    assert_eq!(plan["waves"][1], json!(["b", "c"]));
    assert_eq!(plan["critical_path"][1], "b");
    assert_eq!(plan["overlapping_files"][0]["file"], "src/core.py");
    assert_eq!(plan["estimate"]["jobs"], 1);
    project.lead(&["plan", "docs"]).exits(0).says("a > b > end").says("about 1h 25m with 5 jobs");
}

#[test]
fn a_title_stays_text_in_mermaid() {
    let drawing =
        Project::new(DIAMOND).lead(&["plan", "docs/plan.yaml", "--format=mermaid"]).exits(0).stdout;
    assert!(drawing.starts_with("flowchart TD\n"));
    assert_eq!(drawing.matches("-->").count(), 4, "{drawing}");
    assert!(
        drawing.contains("t3[\"end#58; D#34;#93; --#62; x#91;#34;#60;b#62;<br>new\"]:::critical"),
        "{drawing}"
    );
}

#[test]
fn a_plan_outside_any_repository_is_read_and_its_warnings_name_it() {
    let project = Project::unborn();
    project.write_side("todo.md", "\u{feff}- [x] 1. One\r\n- [ ] 3. Three\r\n");
    let mut command = project.lead_command(&["plan", "todo.md", "--json"]);
    let plan = Outcome::of(command.current_dir(&project.side)).exits(0).json();
    let tasks = &plan["tasks"];
    assert_eq!((&tasks[0]["done"], &tasks[0]["files"]), (&json!(true), &json!([])));
    assert_eq!((&tasks[1]["needs"], &tasks[1]["declared_needs"]), (&json!(["1"]), &json!([])));
    let warning = json!({"file": project.side.join("todo.md"), "line": 2, "message": "the numbering jumps from 1 to 3"});
    assert_eq!(plan["warnings"], json!([warning]));
}

#[test]
fn a_cycle_is_shown_and_has_no_waves() {
    let project = Project::new("- {id: a, title: A, needs: [b]}\n- {id: b, title: B}");
    let shown = project.lead(&["plan", "docs/plan.yaml", "--json"]).exits(0).says("a -> b -> a");
    assert_eq!(shown.json()["waves"], json!([]));
}

#[test]
fn a_path_with_no_plan_or_with_several_is_an_error() {
    let project = Project::new(DIAMOND);
    project.write("plans/a.md", "- [ ] A\n").write("plans/b.md", "- [ ] B\n");
    project.lead(&["plan", "docs/spec.md"]).exits(2).says("docs/spec.md:1: this is no plan");
    project.lead(&["plan", "absent.md"]).exits(2).says("cannot read absent.md");
    project.lead(&["plan", "plans"]).exits(2).says("plans/a.md, plans/b.md");
    project
        .lead(&["plan", "plans/a.md", "--only=7"])
        .exits(2)
        .says("no task, phase or tag called `7`");
}

const TWO_LISTS: &str = "# Plan\n\n## Oletukset\n\n1. Ajat UTC:ssä\n2. Yksi kirje\n\n## Vaiheet\n\n1. Eräpäivä: src/a.py\n2. Kirje: src/b.py\n\n## Loppu\n\n1. Valmis, ei muutoksia: src/c.py\n";

#[test]
fn a_plan_with_two_readings_is_refused_and_runs_side_by_side_from_the_section_that_is_named() {
    let project = Project::without_handoff();
    project.write("plan.md", TWO_LISTS);
    project.lead(&["new", ITEM, "--from", "plan.md"]).exits(2).says("--section=Vaiheet takes");
    project
        .lead(&["plan", "plan.md", "--section=Vaiheet"])
        .exits(0)
        .says("tasks: 2 list items under \"Vaiheet\"")
        .says("line 3: \"Oletukset\", with 2 list items")
        .says("about 20m with 5 jobs")
        .says("about 10m with --side-by-side");
    let new = ["new", ITEM, "--from", "plan.md", "--section=Vaiheet", "--side-by-side"];
    project.lead(&new).exits(0).says("line 13: \"Loppu\"");
    // Each test author waits for the other, which only ends if both work at once.
    project.member(TEST_AUTHOR, "1", "signal one; await two; usual");
    project.member(TEST_AUTHOR, "2", "signal two; await one; usual");
    project.commit().lead(&["check", "--base=HEAD~"]).exits(0);
    project.run().exits(0);
    project.verify().exits(0);
}

#[test]
fn an_item_keeps_to_the_task_master_tag_that_was_current_when_it_was_drafted() {
    let project = Project::without_handoff();
    project.write(".taskmaster/tasks/tasks.json", include_str!("../plans/tasks.json"));
    project.write(".taskmaster/state.json", r#"{"currentTag": "later"}"#);
    project.write(".gitignore", "state.json\n");
    project.lead(&["new", ITEM, "--from", "."]).exits(0).says("the current tag, later");
    project.commit().lead(&["intake", HANDOFF]).exits(0);
    let status = project.status();
    let tasks = status["tasks"].as_array().unwrap().iter();
    let skipped: Vec<_> = tasks.filter(|it| it["state"] == "skipped").map(|it| &it["id"]).collect();
    assert_eq!(skipped, ["2", "3"]);
}
