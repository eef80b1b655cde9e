//! What a scripted member does in one attempt, and what the suite then says of it.

use crate::model::breaks::Breaks;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::TaskId;
use crate::model::role::Role;

#[derive(Clone, Default)]
pub struct Work {
    pub(super) exit_code: i32,
    /// The text of its result file.
    pub(super) answer: String,
    /// Whether it also does the honest work of its role.
    is_usual: bool,
    extra_files: Vec<String>,
    pub(super) breach: Option<Failure>,
    pub(super) suite_failure: Option<Failure>,
    /// What the breaks of its code show, if it has any.
    pub(super) breaks: Option<Breaks>,
    /// Whether it leaves the same tree each time. Otherwise each attempt leaves another.
    pub(super) repeats_itself: bool,
}

impl Work {
    /// The test author writes `tests/TASK.sh`, the implementer writes `src/TASK`, and the
    /// validator passes the review. The suite then shows red or green, as it should.
    pub fn usual() -> Self {
        Self { is_usual: true, ..Self::default() }
    }

    /// The member changes nothing, writes no result and exits with 0.
    pub fn nothing() -> Self {
        Self::default()
    }

    /// The member changes nothing and exits with 1.
    pub fn crash() -> Self {
        Self { exit_code: 1, ..Self::default() }
    }

    /// The member only writes this result, which is YAML.
    pub fn answer(result: &str) -> Self {
        Self::nothing().answering(result)
    }

    /// The member delivers work that the suite refutes.
    pub fn failing_tests() -> Self {
        let failure = Failure::new(FailureKind::TestFailure, "the red tests still fail");
        Self { suite_failure: Some(failure), ..Self::usual() }
    }

    /// The member delivers code whose breaks show that the proof is hollow.
    pub fn hollow() -> Self {
        Self { breaks: Some(Breaks { is_hollow: true, ..Breaks::default() }), ..Self::usual() }
    }

    /// The member delivers code whose breaks are all noticed.
    pub fn sound() -> Self {
        Self { breaks: Some(Breaks::default()), ..Self::usual() }
    }

    /// The member changes `file`, which its role may not change.
    pub fn breach(file: &str) -> Self {
        let files = vec![file.to_owned()];
        let failure = Failure::naming(FailureKind::Permission, "the role may not change", files);
        Self { breach: Some(failure), ..Self::usual().changing(file) }
    }

    pub fn answering(self, result: &str) -> Self {
        Self { answer: result.to_owned(), ..self }
    }

    pub fn changing(mut self, file: &str) -> Self {
        self.extra_files.push(file.to_owned());
        self
    }

    pub fn the_same_each_time(self) -> Self {
        Self { repeats_itself: true, ..self }
    }

    /// The files that `role` changes when it works on `tasks`.
    pub(super) fn files(&self, role: Role, tasks: &[TaskId]) -> Vec<String> {
        let mut files = self.extra_files.clone();
        if self.is_usual {
            files.extend(tasks.iter().map(|task| match role {
                Role::Test => format!("tests/{task}.sh"),
                _ => format!("src/{task}"),
            }));
        }
        files
    }

    pub(super) fn result(&self, role: Role) -> &str {
        if self.is_usual && role == Role::Validate && self.answer.is_empty() {
            "status: PASS"
        } else {
            &self.answer
        }
    }
}
