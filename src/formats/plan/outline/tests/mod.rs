//! Plans in no particular format, each cut down to the shape that matters.

mod marks;
mod tasks;

use crate::error::Result;
use crate::formats::plan::read_sections;
use crate::formats::plan::tests::sign_of;
use crate::model::files::MemoryFiles;
use crate::model::plan::{Plan, Task};

fn read(text: &str, sections: &[&str]) -> Result<Plan> {
    read_at("a.md", text, sections)
}

fn read_at(path: &str, text: &str, sections: &[&str]) -> Result<Plan> {
    let sections: Vec<String> = sections.iter().map(|name| (*name).to_owned()).collect();
    read_sections(&MemoryFiles::from_iter([(path, text)]), &path.parse().unwrap(), &sections)
}

/// The first word of each title, with `+` before a done task and `~` before a skipped one.
fn titles(plan: &Plan) -> String {
    let shown = |task: &Task| {
        let mark = sign_of(task.mark);
        let mut words = task.title.split(|c: char| !c.is_alphanumeric());
        format!("{mark}{}", words.find(|word| !word.is_empty()).unwrap_or_default())
    };
    plan.tasks.iter().map(shown).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_tasks(text: &str, expected: &str) {
    let plan = read(text, &[]).unwrap_or_else(|fault| panic!("{text}\n{fault}"));
    assert_eq!(titles(&plan), expected, "{text}");
}

/// Asserts that the plan is read as `expected`, and has a warning with `words` in it.
#[track_caller]
fn assert_warned(text: &str, expected: &str, words: &str) {
    assert_tasks(text, expected);
    let warnings = read(text, &[]).unwrap().warnings;
    assert!(warnings.iter().any(|it| it.message.contains(words)), "{text}{warnings:?}");
}

const AROUND: [&str; 2] = [
    "# Reminders\n## Context\n1. No date\n2. No mail\n## Decisions\n1. **One** each\n2. **UTC** it is\n",
    "## Risks\n### 1. Spam\n### 2. Cost\n## Verification\n- [ ] Run `pytest`\n- [ ] Look\n",
];

/// Finnish is a language of which the reader knows no word.
const VAIHEET: &str = "## Vaihe 1: Store\n`a.py`\n## Vaihe 2: Mail\n`b.py`\n";
