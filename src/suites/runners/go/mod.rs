//! The adapter for `go test`, which starts each test program through `record.sh` to keep its
//! output.

mod defined_tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::recorder::{is_kill, read_output, recorded_exit};
use super::runner::{Conventions, Runner};
use super::suite_run::{Patch, SuiteRun, env_var};
use crate::error::{Error, Result};
use crate::model::failure::FailureKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Outcome, Report};
use crate::suites::shell::CommandOutput;
use crate::suites::source::runner_lookups::Lookup;
use crate::suites::source::{DefinedTest, Parts};

pub struct Go;

const CONVENTIONS: Conventions = Conventions {
    command: "go test ./...",
    tests: &["*_test.go", "{test,tests,testdata}", "{testutil,testutils,testhelper,testhelpers}"],
    fixtures: &["*.golden", "__snapshots__"],
    protected: &["go.work", "go.env", "vendor/github.com/stretchr/testify"],
    manifests: &["go.mod"],
    locks: &["go.sum", "go.work.sum"],
    litter: &[],
    caches: &[],
    sources: &["go"],
    lookups: &[
        Lookup::anywhere("testing . Testing"),
        Lookup::beside("\"test.v\"", &["Lookup"]),
        Lookup::beside("\"test.run\"", &["Lookup"]),
        Lookup::beside("\".test\"", &["Args", "Executable"]),
        Lookup::anywhere("\"-test.\""),
    ],
};

/// The name of a test that the lead adds as the last of each package. Code that prints false passes
/// and exits cannot know this name. It stays the same while the lead runs, so that Go's build cache
/// stays valid.
static CANARY: LazyLock<String> =
    LazyLock::new(|| format!("Test_{}", uuid::Uuid::new_v4().simple()));

impl Runner for Go {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn run(&self, run: &SuiteRun) -> Result<Report> {
        run.install("exec-lead-record", include_str!("record.sh"))?;
        let canaries = add_canaries(run)?;
        let script = format!(
            "EXEC_LEAD_GOFLAGS=$(go env GOFLAGS)\n\
             export EXEC_LEAD_GOFLAGS PATH=\"$PATH:$EXEC_LEAD_RECORDS\"\n\
             export GOFLAGS=\"$EXEC_LEAD_GOFLAGS -count=1 -exec=exec-lead-record\"\n{}",
            run.command.line.replace("GOFLAGS=", "GOFLAGS=\"$GOFLAGS \"")
        );
        let ran = run.sh(&script, &[env_var("EXEC_LEAD_RECORDS", &run.scratch)])?;
        Ok(run.fault_if_cut_short(&ran).unwrap_or_else(|| read_report(run, &ran, &canaries)))
    }

    fn defined_tests(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<DefinedTest>> {
        Some(defined_tests::find(unit, files))
    }

    fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        defined_tests::unit_of(file)
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        (path.file_name() == "go.mod").then(|| go_mod_parts(&files.text(path).unwrap_or_default()))
    }
}

/// Go does not set the tests' dependencies apart, so either role may add a dependency. Neither role
/// may `replace` one.
fn go_mod_parts(text: &str) -> Parts {
    let lines = || text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let is_setting = |line: &String| line.contains("=>") || line.starts_with("ignore ");
    Parts {
        settings: lines().filter(is_setting).collect(),
        code: lines().filter(|line| line.starts_with("module ")).collect(),
        ..Parts::default()
    }
}

/// Adds a file with the canary to each package that has tests. Returns the patches by unit.
fn add_canaries(run: &SuiteRun) -> Result<BTreeMap<RepoPath, Patch>> {
    let mut packages = BTreeMap::new();
    for file in run.files.paths() {
        let unit = Go.unit_below(&run.command.home, file);
        if let Some((unit, package)) =
            unit.zip(defined_tests::unconditional_package(file, run.files))
        {
            packages.insert(unit, package);
        }
    }
    let mut patches = BTreeMap::new();
    for (unit, package) in packages {
        // The canary goes into the external `_test` package, whose tests run after the others.
        let package = package.strip_suffix("_test").unwrap_or(&package);
        let text = format!(
            "package {package}_test\n\nimport \"testing\"\n\nfunc {}(*testing.T) {{}}\n",
            *CANARY
        );
        let file = unit.join("../zzzz_exec_lead_test.go").map_err(Error::input)?;
        patches.insert(unit, run.patch(&file, |_| text)?);
    }
    Ok(patches)
}

fn read_report(
    run: &SuiteRun,
    ran: &CommandOutput,
    canaries: &BTreeMap<RepoPath, Patch>,
) -> Report {
    let mut report = run.empty_report();
    for record in run.written_files("program") {
        let text = read_output(&record).unwrap_or_default();
        let (folder, arguments) = text.split_once('\n').unwrap_or_default();
        let folder = std::fs::canonicalize(folder).ok().and_then(|folder| run.repo_path(folder));
        let Some(folder) = folder else { continue };
        let unit = defined_tests::unit_in(&folder);
        let mut tests = outcomes(&read_output(&record.with_extension("log")).unwrap_or_default());
        let exit = recorded_exit(&record);
        report.killed |= exit.is_some_and(is_kill);
        let succeeded = exit == Some(0);
        let expects_canary = canaries.contains_key(&unit) && !arguments.contains("-test.run");
        let ended_early = tests.remove(&*CANARY).is_none() && expects_canary;
        let any_failed = tests.values().any(|outcome| *outcome == Outcome::Failed);
        if ended_early || (!succeeded && !any_failed) {
            // The passes in this log cannot be trusted: the code under test may have printed them.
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
        let folder = package.and_then(|(package, _)| folder_of_package(package, run.files));
        report.broken.extend(folder.map(|folder| defined_tests::unit_in(&folder).to_string()));
    }
    let is_empty = report.cases.is_empty() && report.broken.is_empty();
    let lacks_module = ["go.mod file not found", "does not contain main module"]
        .iter()
        .any(|it| ran.output.contains(it));
    if is_empty && lacks_module {
        run.fault(FailureKind::Dependency, "there is no go.mod")
    } else if is_empty && ran.output.contains("matched no packages") {
        report
    } else if report.cases.is_empty()
        && ran.exit != Exit::Code(0)
        && !ran.output.contains("[build failed]")
    {
        // Older versions of Go run nothing when one package imports what does not exist.
        Report { unbuilt: true, ..run.fault(FailureKind::Syntax, "its packages cannot be loaded") }
    } else {
        run.check_exit_code(ran, report)
    }
}

/// The outcome of each test in the verbose `log` of one test program. A test that began and never
/// ended has failed, and so has one that failed in any round of `-count`.
pub(super) fn outcomes(log: &str) -> BTreeMap<String, Outcome> {
    let mut tests = BTreeMap::new();
    let mut ended = BTreeSet::new();
    let mut failed_earlier = Vec::new();
    for line in log.lines() {
        let name_after =
            |mark| line.split_once(mark).and_then(|(_, rest)| rest.split_whitespace().next());
        // What a test logs is indented, and may be the output of another run.
        if let Some(name) = name_after("=== RUN ")
            && !line.starts_with(' ')
        {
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
fn folder_of_package(package: &str, files: &dyn Files) -> Option<RepoPath> {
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
        assert_eq!(outcomes(log)["TestA"], Outcome::Failed);
    }
}
