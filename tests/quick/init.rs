//! `init`: the files that it writes.

use serde_json::json;

use crate::harness::*;

#[test]
fn init_detects_cargo_and_no_runner_in_an_empty_repository() {
    let project = Project::unborn();
    assert!(project.lead(&["init", "--print", "--json"]).exits(0).json()["runner"].is_null());
    project.write("Cargo.toml", "[package]\nname = \"x\"\n").lead(&["init"]).exits(0);
    assert!(project.read(CONFIG).contains("\nrunner = \"cargo\""));
}

#[test]
fn agent_definitions_are_written_once_and_keep_what_the_project_has() {
    let project = Project::unborn();
    project.write("AGENTS.md", "# Ours").write(".claude/agents/validate-plan.md", "Ours\n");
    let init = || project.lead(&["init", "--definitions", "--json"]).exits(0).json();
    assert_eq!(init()["definitions"].as_array().unwrap().len(), 4);
    assert_eq!(init()["definitions"], json!([]));
    assert_eq!(project.read(".claude/agents/validate-plan.md"), "Ours\n");
    assert!(project.read("AGENTS.md").starts_with("# Ours\n\n## git exec-lead\n"));
    let lead = project.read(".claude/agents/exec-lead.md");
    for duty in ["own the execution stage", "enforce the contracts", "no code", "no taskmaster"] {
        assert!(lead.contains(duty) && project.read("AGENTS.md").contains(duty), "{duty}");
    }
}

#[test]
fn the_demo_runs_without_rust() {
    let project = Project::unborn();
    let programs = "cat git git-exec-lead grep mkdir sed seq sh tr wc";
    project.sh(&format!(
        "mkdir \"$SIDE/bin\"; for it in {programs}; do ln -s \"$(command -v $it)\" \"$SIDE/bin\"; done"
    ));
    let mut demo = project.lead_command(&["demo", "--json"]);
    let demo = Outcome::of(demo.env("PATH", project.side.join("bin"))).exits(0);
    let demo = demo.says("sh run-tests.sh").says("tests/punctuation.sh");
    assert_eq!(demo.json()["status"], "complete", "{}", demo.stderr);
}
