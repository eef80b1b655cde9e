//! What the breaks of a change mean to a reviewer, as findings.

use super::finding::{Finding, Rule};
use crate::model::breaks::{BreakOutcome, Breaks};
use crate::rules::proof::breaks;

const HOLLOW: &str = "the tests check nothing that the changed code does";

/// A warning for each survivor and each sign, and an error if the tests notice nothing.
pub fn of_branch(tried: &Breaks) -> Vec<Finding> {
    let mut findings = Vec::new();
    for sign in &tried.signs {
        findings
            .push(Finding::warning(Rule::Breaks, sign.kind.statement()).at(&sign.file, sign.line));
    }
    for survivor in breaks::survivors(tried) {
        let first_line = |text: &str| text.lines().next().unwrap_or_default().trim().to_owned();
        let message = format!(
            "no test fails if `{}` becomes `{}`",
            first_line(&survivor.before),
            first_line(&survivor.after)
        );
        let finding =
            Finding { evidence: vec![survivor.diff()], ..Finding::warning(Rule::Breaks, message) };
        findings.push(finding.at(&survivor.file, survivor.line));
    }
    if tried.is_hollow {
        findings.push(
            Finding::error(Rule::Breaks, HOLLOW).hint("ask for tests that assert on its results"),
        );
    }
    findings
}

/// The ways in which the breaks of the proof `id`, tried `again`, do not bear out the `recorded` ones.
/// An item that an earlier version ran has none on record.
pub fn of_proof(
    id: impl std::fmt::Display,
    recorded: Option<&Breaks>,
    again: &Breaks,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if again.is_hollow {
        let finding = Finding::error(Rule::Breaks, format!("{id} is hollow: {HOLLOW}"));
        let is_denied = recorded.is_some_and(|recorded| !recorded.is_hollow);
        findings.push(if is_denied {
            finding.hint("do not merge it as red-to-green")
        } else {
            finding.softened()
        });
    }
    let Some(recorded) = recorded else { return findings };
    for trial in again
        .trials
        .iter()
        .filter(|it| it.outcome == BreakOutcome::Survived && !it.change.is_reserve)
    {
        let is_on_record = recorded
            .trials
            .iter()
            .any(|it| it.change == trial.change && it.outcome == trial.outcome);
        if !is_on_record {
            let message =
                format!("a break survives the tests of {id}, and the record does not say so");
            let finding = Finding {
                evidence: vec![trial.change.diff()],
                ..Finding::warning(Rule::Breaks, message)
            };
            findings.push(finding.at(&trial.change.file, trial.change.line));
        }
    }
    for sign in again.signs.iter().filter(|sign| !recorded.signs.contains(sign)) {
        findings
            .push(Finding::warning(Rule::Breaks, sign.kind.statement()).at(&sign.file, sign.line));
    }
    findings
}
