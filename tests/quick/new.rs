//! `new --text`: from a paragraph to a complete item.

use crate::harness::*;

const REQUEST: &str =
    "- Titles with \"quotes\": {a} #1 \\ lose them. Keep them.\n\nSee\tthe spec \u{1b}[0m.";

#[test]
fn an_existing_handoff_is_never_overwritten() {
    let project = Project::new("- {id: a, title: A}");
    project.lead(&["new", ITEM, "--text", "Mend it"]).exits(2).says("is there already");
    project.lead(&["new", "other", "--text", " "]).exits(2).says("says nothing");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_paragraph_becomes_one_task_word_for_word() {
    let project = Project::without_handoff();
    project.lead(&["new", ITEM, "--text", REQUEST]).exits(0);
    let plan = project.lead(&["plan", ".exec-lead/sources/slugs", "--json"]).exits(0).json();
    assert_eq!(plan["tasks"][0]["description"], REQUEST);
    project.commit().run().exits(0);
    assert_eq!(project.commits(), ["slugs test-implementer", "slugs implement-plan"]);
}

const NOTES: &str = "We met on Monday.\n\nLoans need a due date.\n\nThen mail the late ones.\n";

#[test]
fn a_member_converts_a_document_and_gets_a_second_try_for_a_wrong_pointer() {
    let project = Project::without_handoff();
    project.write("notes.txt", NOTES).commit();
    project.lead(&["new", ITEM, "--from", "notes.txt"]).exits(2).says("--convert");
    let answer = |lines: &str| {
        let due = "{id: due, title: Due date, lines: 3, needs: []}";
        format!(
            "touch stray; result 'tasks: [{due}, {{id: mail, title: Mail, lines: {lines}, needs: [due]}}]'"
        )
    };
    let convert = ["new", ITEM, "--from", "notes.txt", "--convert"];
    project.member(IMPLEMENTER, "", &answer("5-9"));
    project.lead(&convert).exits(1).says("task mail points at `5-9`, but the lines are 1-5");
    assert_eq!(project.git(&["status", "--porcelain"]), "");

    project.member(IMPLEMENTER, ".2", &answer("5"));
    project
        .lead(&convert)
        .exits(0)
        .says("line 1: \"We met on Monday.\"")
        .says("mail  auto   due        5");
    let brief = project.brief(IMPLEMENTER, "", 2);
    assert!(
        brief.contains("3\tLoans need a due date.") && brief.contains("points at `5-9`"),
        "{brief}"
    );
    assert_eq!(project.worktree_count(), 0);
    project.commit().run().exits(0);
    assert!(project.brief(IMPLEMENTER, "mail", 1).contains("Then mail the late ones."));
}
