//! What a draft takes from a plan and the documents beside it.

use serde_json::json;

use super::{Wishes, from_source};
use crate::model::files::MemoryFiles;
use crate::rules::scenario::{assert_contains, parse};

#[test]
fn kiro_must_haves_are_the_criteria_that_tasks_link() {
    let files = MemoryFiles::from_iter([
        ("work/requirements.md", include_str!("../../../tests/plans/kiro/requirements.md")),
        ("work/tasks.md", include_str!("../../../tests/plans/kiro/tasks.md")),
    ]);
    let draft = from_source(&files, &parse("work/tasks.md"), &Wishes::default()).unwrap();
    let must_haves: Vec<_> = draft.must_have.iter().map(|wanted| wanted.id.as_str()).collect();
    assert_eq!(must_haves, ["Requirement 1.1", "Requirement 1.2", "Requirement 2.1"]);
    assert!(draft.nice_to_have.is_empty());
    assert_eq!(draft.checklist[0].id.as_str(), "Requirement 2.2");
    assert_contains(&draft.checklist[0].text, "IF nothing matches");
    let unstated = "task 2.1 links Requirement 7.4, which the sources do not state";
    assert_contains(json!(draft.plan.warnings), unstated);
}
