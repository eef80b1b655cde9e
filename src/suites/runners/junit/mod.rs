//! The adapter for any runner whose command writes a JUnit report to `$EXEC_LEAD_JUNIT`.
//! .NET and RSpec need a further package for that, so their own formats are read too.

mod cmake;
pub mod failures;
pub(super) mod old_reports;
pub(super) mod rspec;
pub(super) mod trx;
pub(super) mod xml;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use self::xml::Naming;
use super::doctests::Doctests;
use super::javascript::JavaScript;
use super::runner::{Conventions, Runner};
use super::suite_run::{SuiteCommand, SuiteRun, env_var, has_extension};
use super::{cargo, pytest};
use crate::error::Result;
use crate::model::config::RunnerKind;
use crate::model::failure::FailureKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Outcome, Report, WHOLE_SUITE};
use crate::suites::shell::CommandOutput;
use crate::suites::source::{DefinedTest, Parts};

pub struct Junit;

/// The language is unknown, so these are the conventions of many languages together.
pub const CONVENTIONS: Conventions = Conventions {
    command: "",
    tests: &[
        "{test,tests,__tests__,testdata}",
        "test_*.*",
        "*{_test,_spec,.test,.spec}.*",
        "*{Test,Tests}.{java,kt,cs,php,scala,swift}",
        "{*.*Tests,*.Test}",
        "spec/{**/*.rb,fixtures}",
    ],
    fixtures: &["conftest.py", "__snapshots__"],
    protected: &[
        "{pytest,.pytest,tox}.{ini,toml}",
        "{site,user}customize.py",
        "*.{pth,pyc,runsettings}",
        "{jest,vitest}.config.*",
        "{.mocharc*,.rspec,bunfig.toml,phpunit.xml*,junit-platform.properties}",
        "{.cargo,.mvn,.config/nextest.toml}",
    ],
    manifests: &[
        "{pyproject.toml,setup.cfg,setup.py,package.json,Cargo.toml}",
        "{pom.xml,build.gradle,build.gradle.kts,composer.json,mix.exs,*.csproj}",
    ],
    locks: &[
        "*.lock",
        "*-lock.{json,yaml}",
        "go.{mod,sum}",
        "*requirements*.txt",
        "Gemfile",
        "{packages.lock.json,Directory.Packages.props}",
    ],
    litter: &[
        "__pycache__/",
        "*.pyc",
        ".pytest_cache/",
        "*.class",
        "**/bin/Debug/",
        "**/obj/Debug/",
        "**/obj/*.nuget.*",
        "**/obj/project.assets.json",
    ],
    caches: &["node_modules/", ".venv/", "/target/", ".gradle/"],
    sources: &["py", "rs", "go", "js", "ts", "java", "kt", "cs", "rb", "php", "c", "cpp"],
    lookups: pytest::CONVENTIONS.lookups,
};

impl Runner for Junit {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn run(&self, run: &SuiteRun) -> Result<Report> {
        if run.command.line.is_empty() {
            let what = "the runner `junit` needs a `command` that writes $EXEC_LEAD_JUNIT";
            return Ok(run.fault(FailureKind::Dependency, what));
        }
        let path = run.scratch.join("junit.xml");
        let env = [env_var("EXEC_LEAD_JUNIT", &path), env_var("PYTHONDONTWRITEBYTECODE", "1")];
        let started = modified(&run.scratch);
        let ran = run.sh(&run.command.line, &env)?;
        if let Some(fault) = run.fault_if_oversized() {
            return Ok(fault);
        }
        let report = read_report(run, &ran, &path, started);
        // Some runners exit with the number of their failures. Such a code must not be taken for a
        // missing program or a kill.
        let failures = report.cases.values().filter(|case| case.outcome == Outcome::Failed).count();
        if i32::try_from(failures).is_ok_and(|count| ran.exit == Exit::Code(count)) {
            return Ok(report);
        }
        Ok(run.fault_if_cut_short(&ran).unwrap_or(report))
    }

    fn remove_old_reports(
        &self,
        root: &Path,
        command: &SuiteCommand,
        files: &dyn Files,
    ) -> Result<()> {
        old_reports::remove(root, command, files)
    }

    fn defined_tests(&self, _unit: &RepoPath, _files: &dyn Files) -> Option<Vec<DefinedTest>> {
        None
    }

    fn unit_of(&self, _file: &RepoPath) -> Option<RepoPath> {
        None
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        if path.file_name() == "CMakeLists.txt" || path.as_str().ends_with(".cmake") {
            return Some(cmake::parts(&files.text(path).unwrap_or_default()));
        }
        let known: [&dyn Runner; 3] =
            [&pytest::Pytest, &cargo::CARGO, &JavaScript(RunnerKind::Node)];
        known.iter().find_map(|runner| runner.parts(path, files))
    }

    fn doctests(
        &self,
        home: &RepoPath,
        commands: &[String],
        files: &dyn Files,
    ) -> Option<Doctests> {
        pytest::Pytest.doctests(home, commands, files)
    }

    fn is_runner_module(&self, file_or_folder: &str) -> bool {
        matches!(
            file_or_folder.trim_end_matches(".py"),
            "pytest" | "_pytest" | "pluggy" | "unittest"
        )
    }
}

/// Reads the report at `path`. Maven and Gradle write a folder with a file for each class.
fn read_report(
    run: &SuiteRun,
    ran: &CommandOutput,
    path: &Path,
    started: Option<SystemTime>,
) -> Report {
    let found = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten();
    let mut files: Vec<PathBuf> = found.map(walkdir::DirEntry::into_path).collect();
    files.retain(|file| {
        file.is_file() && (has_extension(file, "xml") || has_extension(file, "trx"))
    });
    let has_failed = ran.exit != Exit::Code(0);
    // Old reports are accepted from a command that succeeds: a build tool may reuse cached results.
    let is_stale = has_failed && files.iter().all(|file| modified(file) < started);
    if files.is_empty() || is_stale {
        if ran.output.contains(": No module named ") && !ran.output.contains("Error: No module") {
            return run.runner_missing();
        }
        let absent = run.fault(FailureKind::Validation, "it wrote no report to $EXEC_LEAD_JUNIT");
        return Report { unbuilt: has_failed, ..absent };
    }
    let mut report = run.empty_report();
    let naming =
        Naming { modules: &file_names(run.files), root: &format!("{}/", run.root.display()) };
    for file in files {
        if read_file(&file, &naming, &mut report).is_none() {
            return run.fault(FailureKind::Validation, "its report is not whole JUnit XML");
        }
    }
    if has_failed && report.cases.is_empty() {
        rspec::note_load_errors(&ran.output, &mut report);
    }
    // Bun says this of a file that does not load.
    if has_failed && ran.output.contains("# Unhandled error between tests") {
        report.broken.insert(WHOLE_SUITE.to_owned());
    }
    // Many runners fail when they find no tests, which is no fault.
    if report.cases.is_empty() { report } else { run.check_exit_code(ran, report) }
}

/// `None` if `file` is not a whole report.
fn read_file(file: &Path, naming: &Naming, report: &mut Report) -> Option<()> {
    let mut source = BufReader::new(File::open(file).ok()?);
    if has_extension(file, "trx") {
        trx::read_into(source, report)
    } else if source.fill_buf().ok()?.starts_with(b"{") {
        rspec::read_into(source, report)
    } else {
        xml::read_into(source, naming, report)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

/// Each way in which a report may name a file: by the end of its path, or as a dotted module.
fn file_names(files: &dyn Files) -> HashSet<String> {
    let mut names = HashSet::new();
    for path in files.paths().iter().map(RepoPath::as_str) {
        let starts = path.match_indices('/').map(|(at, _)| at + 1).chain([0]);
        for end in starts.map(|start| &path[start..]).filter(|end| end.contains('.')) {
            names.insert(end.to_owned());
            names.extend(end.strip_suffix(".py").map(|stem| stem.replace('/', ".")));
        }
    }
    names
}
