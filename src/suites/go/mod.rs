//! `go test`, whose test programs run under a recorder of the lead's.

mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::Ran;
use super::run::{Patch, Run, is_kill, read, recorded_exit, var};
use super::runner::{Conventions, Defined, Parts, Runner};
use crate::error::{Error, Result};
use crate::model::failure::FailureKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Outcome, Report};

pub struct Go;

const CONVENTIONS: Conventions = Conventions {
    command: "go test ./...",
    tests: &["*_test.go", "testdata", "{testutil,testutils,testhelper,testhelpers}"],
    fixtures: &["*.golden", "__snapshots__"],
    protected: &["go.work", "go.env", "vendor/github.com/stretchr/testify"],
    manifests: &["go.mod"],
    locks: &["go.sum", "go.work.sum"],
    litter: &[],
    caches: &[],
    sources: &["go"],
    probes: &[
        ("testing . Testing", &[]),
        ("\"test.v\"", &["Lookup"]),
        ("\"test.run\"", &["Lookup"]),
        ("\".test\"", &["Args", "Executable"]),
        ("\"-test.\"", &[]),
    ],
};

/// The last test of each package. Code that prints passes and exits cannot know its name, which
/// stays the same while the lead runs so that the build cache holds.
static CANARY: LazyLock<String> =
    LazyLock::new(|| format!("Test_{}", uuid::Uuid::new_v4().simple()));

impl Runner for Go {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn run(&self, run: &Run) -> Result<Report> {
        run.install("exec-lead-record", include_str!("record.sh"))?;
        let canaries = add_canaries(run)?;
        let script = format!(
            "EXEC_LEAD_GOFLAGS=$(go env GOFLAGS)\n\
             export EXEC_LEAD_GOFLAGS PATH=\"$PATH:$EXEC_LEAD_RECORDS\"\n\
             export GOFLAGS=\"$EXEC_LEAD_GOFLAGS -count=1 -exec=exec-lead-record\"\n{}",
            run.suite.command.replace("GOFLAGS=", "GOFLAGS=\"$GOFLAGS \"")
        );
        let ran = run.sh(&script, &[var("EXEC_LEAD_RECORDS", &run.scratch)])?;
        Ok(run.cut_short(&ran).unwrap_or_else(|| report(run, &ran, &canaries)))
    }

    fn defined(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<Defined>> {
        Some(source::defined(unit, files))
    }

    fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        source::unit_of(file)
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        (path.file_name() == "go.mod").then(|| module_parts(&files.text(path).unwrap_or_default()))
    }
}

/// Go has no dependencies for tests alone, so either role may add one. Neither may replace one.
fn module_parts(text: &str) -> Parts {
    let lines = || text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let is_setting = |line: &String| line.contains("=>") || line.starts_with("ignore ");
    Parts {
        settings: lines().filter(is_setting).collect(),
        code: lines().filter(|line| line.starts_with("module ")).collect(),
        ..Parts::default()
    }
}

fn add_canaries(run: &Run) -> Result<BTreeMap<RepoPath, Patch>> {
    let mut heads = BTreeMap::new();
    for file in run.files.paths() {
        let unit = run.suite.unit_of(file);
        if let Some((unit, package)) = unit.zip(source::unconditional_package(file, run.files)) {
            heads.insert(unit, package);
        }
    }
    let add = |(unit, package): (RepoPath, String)| {
        // The tests of the external package run after the others.
        let package = package.strip_suffix("_test").unwrap_or(&package);
        let text = format!(
            "package {package}_test\n\nimport \"testing\"\n\nfunc {}(*testing.T) {{}}\n",
            *CANARY
        );
        let patch =
            run.patch(&unit.join("../zzzz_exec_lead_test.go").map_err(Error::input)?, |_| text)?;
        Ok((unit, patch))
    };
    heads.into_iter().map(add).collect()
}

fn report(run: &Run, ran: &Ran, canaries: &BTreeMap<RepoPath, Patch>) -> Report {
    let mut report = run.report();
    for record in run.written("program") {
        let text = read(&record).unwrap_or_default();
        let (folder, arguments) = text.split_once('\n').unwrap_or_default();
        let folder = std::fs::canonicalize(folder).ok().and_then(|folder| run.repo_path(folder));
        let Some(folder) = folder else { continue };
        let unit = source::unit_in(&folder);
        let mut tests = logged(&read(&record.with_extension("log")).unwrap_or_default());
        let exit = recorded_exit(&record);
        report.killed |= exit.is_some_and(is_kill);
        let succeeded = exit == Some(0);
        let is_due = canaries.contains_key(&unit) && !arguments.contains("-test.run");
        let ended_early = tests.remove(&*CANARY).is_none() && is_due;
        if ended_early || !(succeeded || tests.values().any(|outcome| *outcome == Outcome::Failed))
        {
            // Whatever such a program printed, its harness may not have been the one to print it.
            report.broken.insert(unit.to_string());
            tests.retain(|_, outcome| *outcome == Outcome::Failed);
        }
        for (name, outcome) in tests {
            report.record(unit.as_str(), &name, outcome);
        }
    }
    for line in ran.output.replace("\\t", "\t").lines() {
        let Some((_, rest)) = line.split_once("FAIL\t") else { continue };
        let package = rest.split_once(" [build failed]").or(rest.split_once(" [setup failed]"));
        let folder = package.and_then(|(package, _)| folder_of(package, run.files));
        report.broken.extend(folder.map(|folder| source::unit_in(&folder).to_string()));
    }
    let is_empty = report.cases.is_empty() && report.broken.is_empty();
    if is_empty
        && ["go.mod file not found", "does not contain main module"]
            .iter()
            .any(|it| ran.output.contains(it))
    {
        run.fault(FailureKind::Dependency, "there is no go.mod")
    } else if is_empty && ran.output.contains("matched no packages") {
        report
    } else if report.cases.is_empty()
        && ran.exit != Exit::Code(0)
        && !ran.output.contains("[build failed]")
    {
        // Older versions run nothing when one package imports what does not exist.
        Report { unbuilt: true, ..run.fault(FailureKind::Syntax, "its packages cannot be loaded") }
    } else {
        run.agreeing(ran, report)
    }
}

/// A test that began and never ended has failed, and so has one that failed in any round of `-count`.
pub(super) fn logged(log: &str) -> BTreeMap<String, Outcome> {
    let mut tests = BTreeMap::new();
    let mut ended = BTreeSet::new();
    let mut failed_earlier = Vec::new();
    for line in log.lines() {
        let name_after =
            |mark| line.split_once(mark).and_then(|(_, rest)| rest.split_whitespace().next());
        // What a test logs is indented, and may be the output of another run.
        if let Some(name) = name_after("=== RUN ").filter(|_| !line.starts_with(' ')) {
            let earlier = tests.insert(name.to_owned(), Outcome::Failed);
            if ended.remove(name) && earlier == Some(Outcome::Failed) {
                failed_earlier.push((name.to_owned(), Outcome::Failed));
            }
        }
        for (mark, outcome) in [
            ("--- PASS: ", Outcome::Passed),
            ("--- SKIP: ", Outcome::Skipped),
            ("--- FAIL: ", Outcome::Failed),
        ] {
            if let Some(name) = name_after(mark)
                && let Some(found) = tests.get_mut(name)
            {
                *found = outcome;
                ended.insert(name);
            }
        }
    }
    tests.extend(failed_earlier);
    tests
}

/// The folder of the package with this import path.
fn folder_of(package: &str, files: &dyn Files) -> Option<RepoPath> {
    let within = |manifest: &RepoPath| {
        let text = files.text(manifest)?;
        let module =
            text.lines().find_map(|line| line.strip_prefix("module "))?.trim().trim_matches('"');
        let rest =
            package.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some((module.len(), manifest.join(&format!("..{rest}")).ok()?))
    };
    let manifests = files.paths().iter().filter(|path| path.file_name() == "go.mod");
    manifests.filter_map(within).max().map(|(_, folder)| folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_fails_in_one_round_of_several_has_failed() {
        let log = "=== RUN   TestA\n--- FAIL: TestA (0s)\n=== RUN   TestA\n--- PASS: TestA (0s)\n";
        assert_eq!(logged(log)["TestA"], Outcome::Failed);
    }
}
