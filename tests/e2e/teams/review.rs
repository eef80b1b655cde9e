//! The report's form for a pull request.

use super::*;

#[test]
fn the_form_gives_the_verdict_first_and_each_tasks_evidence() {
    let project = Project::new("- {id: a, title: '</details> @team', covers: [R1]}");
    project.member(TESTER, "a", "usual; rm tests/base.sh").run().exits(0);
    let form = project.lead(&["report", ITEM, "--format", "pull-request"]).exits(0);
    assert!(form.stdout.starts_with("## slugs: complete\n"), "{}", form.stdout);
    assert_eq!(form.stdout.matches("<details").count(), form.stdout.matches("</details>").count());
    assert!(!form.stdout.contains("@team"));
    form.says("1 of 2 covered").says("| red-to-green |").says("1 failed").says("Removed tests (1)");
}

#[test]
fn a_large_plan_is_cut_to_fit_and_says_how_much_is_left_out() {
    let title = "word ".repeat(70);
    let tasks: String =
        (0..300).map(|n| format!("- {{id: t{n}, title: {title}, covers: [R1]}}\n")).collect();
    let project = Project::new(&tasks);
    project.lead(&["intake", HANDOFF]).exits(0);
    let form = project.lead(&["report", ITEM, "--format", "pull-request"]).exits(0);
    assert!(form.stdout.len() < 65_536);
    form.says("by task (300)").says("172 more are in the full report");
}
