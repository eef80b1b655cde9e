//! Builds once with Gradle, and reads what `record.gradle` has written.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::Build;
use super::classes::Classes;
use crate::error::{Error, Result};
use crate::model::failure::FailureKind;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Outcome, Report};
use crate::suites::runners::recorder::read_output;
use crate::suites::runners::suite_run::{SuiteRun, env_var};
use crate::suites::shell::CommandOutput;

/// A build from the configuration cache would not run `record.gradle`.
const OPTIONS: &str = "-Dorg.gradle.configuration-cache=false \
    -Dorg.gradle.unsafe.configuration-cache=false -Dorg.gradle.unsafe.isolated-projects=false";

// These lines are the same on every run, so that Gradle compiles the settings only once.
const LOAD_IN_GROOVY: &str = "apply from: System.getenv('EXEC_LEAD_RECORDS') + '/record.gradle'";
const LOAD_IN_KOTLIN: &str =
    r#"apply(from = System.getenv("EXEC_LEAD_RECORDS") + "/record.gradle")"#;

/// One line that `record.gradle` writes.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Record {
    module: PathBuf,
    task: String,
    /// Whether a plugin may run a failed test of this task again.
    retries: bool,
    class: String,
    name: String,
    result: String,
}

pub(super) fn build(run: &SuiteRun, classes: &Classes) -> Result<Build> {
    let settings = settings_file(run)?;
    run.install("record.gradle", include_str!("record.gradle"))?;
    let unwanted: String = classes.unwanted().map(|class| class + "\n").collect();
    run.install("unselected.list", &unwanted)?;
    let records = run.scratch.join("tests.jsonl");
    // An earlier build of the same run may have written it.
    let _ = std::fs::remove_file(&records);

    // Gradle takes an init script from no variable, and the command may start it through a script.
    let load = if settings.as_str().ends_with(".kts") { LOAD_IN_KOTLIN } else { LOAD_IN_GROOVY };
    let _patch = run.patch(&settings, |text| format!("{}\n{load}\n", text.trim_end()))?;
    let line = run.command.line.replace("GRADLE_OPTS=", "GRADLE_OPTS=\"$GRADLE_OPTS \"");
    let script = format!("export GRADLE_OPTS=\"$GRADLE_OPTS {OPTIONS}\"\n{line}");
    let ran = run.sh(&script, &[env_var("EXEC_LEAD_RECORDS", &run.scratch)])?;
    let report = match run.fault_if_oversized() {
        Some(fault) => fault,
        None => read_report(run, classes, &ran, read_output(&records).as_deref()),
    };
    Ok(Build { ran, report })
}

/// The settings that Gradle reads when it starts in the suite's folder. They need not exist.
fn settings_file(run: &SuiteRun) -> Result<RepoPath> {
    let home = &run.command.home;
    let above = |folder: &RepoPath| folder.join("..").ok();
    for folder in std::iter::successors(Some(home.clone()), above) {
        for name in ["settings.gradle", "settings.gradle.kts"] {
            let file = folder.join(name).map_err(Error::input)?;
            if run.files.paths().binary_search(&file).is_ok() {
                return Ok(file);
            }
        }
    }
    home.join("settings.gradle").map_err(Error::input)
}

/// `None` if a line is not whole.
pub fn records(text: &str) -> Option<Vec<Record>> {
    text.lines().map(|line| serde_json::from_str(line).ok()).collect()
}

fn read_report(
    run: &SuiteRun,
    classes: &Classes,
    ran: &CommandOutput,
    text: Option<&str>,
) -> Report {
    let has_failed = ran.exit != Exit::Code(0);
    if has_failed && text.is_none_or(str::is_empty) {
        return run.fault(FailureKind::Dependency, "Gradle failed before it ran a test");
    }
    let Some(text) = text else {
        let what =
            "the command ran no Gradle build in the suite's folder; set `dir` to the build's";
        return run.fault(FailureKind::Dependency, what);
    };
    let Some(records) = records(text) else { return run.incomplete() };
    let mut report = run.empty_report();
    for (record, is_retried) in last_tries(&records) {
        let outcome = match record.result.as_str() {
            "SUCCESS" => Outcome::Passed,
            "SKIPPED" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        let name = record.name.replace(&format!("{}/", run.root.display()), "");
        let id = classes.record(&record.class, &name, outcome, &record.module, &mut report);
        if is_retried && let Some(id) = id {
            report.mark_retried(&id);
        }
    }
    report
}

/// The records without the failures that were tried again, each with whether it follows such a failure.
fn last_tries(records: &[Record]) -> Vec<(&Record, bool)> {
    let mut kept = Vec::new();
    let mut failures = HashMap::new();
    for record in records {
        let test = (&record.task, &record.class, &record.name);
        match failures.get(&test) {
            Some(&position) if record.result != "SKIPPED" => kept[position] = (record, true),
            _ => {
                if record.retries && record.result == "FAILURE" {
                    failures.insert(test, kept.len());
                }
                kept.push((record, false));
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tries(retries: bool) -> Vec<(String, bool)> {
        let line = |result| {
            format!(
                r#"{{"module":"/w","task":":test","retries":{retries},"class":"A","name":"a()","result":"{result}"}}"#
            )
        };
        let records = records(&["FAILURE", "SUCCESS"].map(line).join("\n")).unwrap();
        last_tries(&records)
            .iter()
            .map(|(it, is_retried)| (it.result.clone(), *is_retried))
            .collect()
    }

    #[test]
    fn a_pass_replaces_a_failure_only_in_a_task_that_retries() {
        assert_eq!(tries(true), [("SUCCESS".to_owned(), true)]);
        assert_eq!(tries(false), [("FAILURE".to_owned(), false), ("SUCCESS".to_owned(), false)]);
    }

    #[test]
    fn half_a_record_is_no_report() {
        assert_eq!(records(r#"{"module":"/w","task":":te"#), None);
    }
}
