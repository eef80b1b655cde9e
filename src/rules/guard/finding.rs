//! A finding of the hooks, `check` or `verify`: which rule is broken, where, and how to mend it.

use std::collections::HashSet;
use std::fmt::Display;

use serde::Serialize;

use crate::error::Error;
use crate::model::failure::Failure;
use crate::model::failure::first_few;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::string_enum::string_enum;

string_enum! {
    Rule {
        Contract = "contract",
        Boundary = "role-boundary",
        TestsFirst = "tests-first",
        Trailers = "trailers",
        Stray = "stray-commit",
        Lead = "lead-commit",
        Policy = "policy",
        Report = "report",
        Record = "record",
        Branch = "branch",
        Proof = "proof",
        Breaks = "breaks",
    }
}

impl Rule {
    pub fn statement(self) -> &'static str {
        match self {
            Self::Contract => "A handoff, a plan and the configuration parse and have no gaps.",
            Self::Boundary => "Each role changes only what is its own.",
            Self::TestsFirst => "A task's tests come before its code, as its plan says.",
            Self::Trailers => "An item's commit names its item, task, role and kind of tests.",
            Self::Stray => "An item's series holds only the commits of its roles and its lead.",
            Self::Lead => "The lead commits only drafted handoffs, reports and exact rollbacks.",
            Self::Policy => "An item's commits do not bring the policy that they are judged by.",
            Self::Report => "A committed report is of the work that it comes with.",
            Self::Record => "The state says what git and the suites show.",
            Self::Branch => "An item's branch is the replay of its proofs, and nothing else.",
            Self::Proof => "Each proof is red and then green, and the tip passes.",
            Self::Breaks => {
                "The tests notice faults in the changed code, which is not fitted to them."
            }
        }
    }
}

string_enum! {
    Level {
        Error = "error",
        /// A reviewer should look at it. It does not fail the command.
        Warning = "warning",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    pub level: Level,
    pub rule: Rule,
    pub message: String,
    pub hint: Option<String>,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub commit: Option<Oid>,
    /// All the paths or tests concerned.
    pub evidence: Vec<String>,
}

impl Finding {
    pub fn error(rule: Rule, message: impl Display) -> Self {
        Self {
            level: Level::Error,
            rule,
            message: message.to_string(),
            hint: None,
            file: None,
            line: None,
            commit: None,
            evidence: Vec::new(),
        }
    }

    pub fn warning(rule: Rule, message: impl Display) -> Self {
        Self::error(rule, message).softened()
    }

    /// The finding for a handoff, plan or configuration that cannot be read. It points at `file`,
    /// unless the error names a place of its own.
    pub fn unreadable(file: &str, error: Error) -> Self {
        let hint = Some(error.hints.join("; ")).filter(|hint| !hint.is_empty());
        let (file, line) = error.place.map_or((file.to_owned(), 1), |at| (at.file, at.line));
        Self { hint, ..Self::error(Rule::Contract, error.message) }.at(file, line)
    }

    /// Asks a reviewer to look at the test settings that an implementer has changed, if there are any.
    pub fn changed_settings(files: &[RepoPath]) -> Option<Self> {
        if files.is_empty() {
            return None;
        }
        let message = format!("it changes how the tests are run, in {}", first_few(files));
        let hint =
            "read that change; `git exec-lead verify` shows that the proof also holds without it";
        Some(Self::warning(Rule::Boundary, message).hint(hint))
    }

    pub fn breach(failure: Failure) -> Self {
        Self::error(Rule::Boundary, failure.summary).about(failure.evidence)
    }

    /// The same finding, as a warning.
    pub fn softened(self) -> Self {
        Self { level: Level::Warning, ..self }
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    pub fn at(self, file: impl Display, line: usize) -> Self {
        Self { file: Some(file.to_string()), line: Some(line.max(1)), ..self }
    }

    /// Sets the files concerned, and points the finding at the first of them.
    pub fn about(self, files: Vec<String>) -> Self {
        Self { file: files.first().cloned(), evidence: files, ..self }
    }

    pub fn of(self, commit: &Oid) -> Self {
        Self { commit: Some(commit.clone()), ..self }
    }
}

/// Whether there is no error among `findings`.
pub fn passes(findings: &[Finding]) -> bool {
    findings.iter().all(|finding| finding.level == Level::Warning)
}

/// Drops repeated findings, and keeps the order of the rest.
pub fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(finding.clone()));
    findings
}
