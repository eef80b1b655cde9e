//! Builds once with Maven, and reads the reports of Surefire and Failsafe.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::classes::Classes;
use super::{Build, pom, sources};
use crate::error::{Context, Result};
use crate::formats::pattern::pattern;
use crate::model::failure::FailureKind;
use crate::model::results::{Exit, Report};
use crate::suites::runners::junit::xml;
use crate::suites::runners::suite_run::{SuiteRun, env_var};
use crate::suites::shell::CommandOutput;

/// With these, Maven tests every module although one has failed, and takes no result from a cache.
const OPTIONS: &str = "-Dmaven.test.failure.ignore=true -Dsurefire.skipAfterFailureCount=0 \
    -Dmaven.build.cache.enabled=false -Ddevelocity.cache.local.enabled=false \
    -Ddevelocity.cache.remote.enabled=false";

/// A report in one of these folders is sample data, a copy, or that of a project that a test has built.
const FOLDERS_WITHOUT_RESULTS: [&str; 6] =
    [".git", "node_modules", "classes", "test-classes", "junitreports", "it"];

pub(super) fn build(run: &SuiteRun, classes: &Classes) -> Result<Build> {
    // An earlier build of the same run may have reported on some modules.
    for file in report_files(run) {
        fs::remove_file(&file).cannot(format_args!("remove {}", file.display()))?;
    }
    let mut options = OPTIONS.to_owned();
    // Maven's start script splits its options at every space.
    if run.selected.is_some() && !run.scratch.to_string_lossy().contains(char::is_whitespace) {
        let file = run.install("excludes", &excludes(run, classes))?;
        for plugin in ["surefire", "failsafe"] {
            options += &format!(" -D{plugin}.excludesFile={}", file.display());
        }
    }
    // A `~/.mavenrc` may replace `MAVEN_OPTS`, and only Maven 3.9 and later read `MAVEN_ARGS`.
    let script = format!(
        "export MAVEN_OPTS=\"$MAVEN_OPTS $EXEC_LEAD_OPTIONS\" MAVEN_ARGS=\"$MAVEN_ARGS $EXEC_LEAD_OPTIONS\"\n{}",
        run.command.line.replace("MAVEN_OPTS=", "MAVEN_OPTS=\"$MAVEN_OPTS \"")
    );
    let ran = run.sh(&script, &[env_var("EXEC_LEAD_OPTIONS", options)])?;
    let report = read_report(run, classes, &ran);
    Ok(Build { ran, report })
}

/// The patterns of the classes to leave out. `-Dtest` will not do, because it also runs a class that
/// the project excludes.
fn excludes(run: &SuiteRun, classes: &Classes) -> String {
    let mut patterns: Vec<_> =
        classes.unwanted().map(|class| format!(r"{class}([$].*)?")).collect();
    // Surefire leaves out static nested classes, but only while it is given nothing else to exclude.
    for file in classes.wanted().filter(|file| !pom::has_excludes(file, run.files)) {
        let text = run.files.text(file).unwrap_or_default();
        for nested in pattern!(r"\bstatic\s+(?:\w+\s+)?class\s+(\w+)").captures_iter(&text) {
            patterns.push(format!(r"(.*/)?{}[$]{}", sources::stem(file), &nested[1]));
        }
    }
    patterns.iter().map(|pattern| format!("%regex[{pattern}[.]class]\n")).collect()
}

/// A project may choose the folder of its reports, so the whole worktree is searched.
fn report_files(run: &SuiteRun) -> Vec<PathBuf> {
    let is_committed = |path: &Path| {
        run.repo_path(path).is_some_and(|it| run.files.paths().binary_search(&it).is_ok())
    };
    let may_hold_results = |entry: &DirEntry| {
        !FOLDERS_WITHOUT_RESULTS.iter().any(|name| entry.file_name() == *name)
            || is_committed(&entry.path().join("pom.xml"))
    };
    let is_report = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_file() && name.starts_with("TEST-") && name.ends_with(".xml")
    };
    let entries = WalkDir::new(&run.root).min_depth(1).sort_by_file_name().into_iter();
    let reports = entries.filter_entry(may_hold_results).flatten().filter(is_report);
    reports.map(DirEntry::into_path).filter(|path| !is_committed(path)).collect()
}

fn read_report(run: &SuiteRun, classes: &Classes, ran: &CommandOutput) -> Report {
    if ran.output.contains("The forked VM terminated without properly saying goodbye") {
        let what = "the tests' JVM ended early, by a crash or by `System.exit`";
        let killed = pattern!(r"Process Exit Code: (137|143)\b").is_match(&ran.output);
        return Report { killed, ..run.fault(FailureKind::Validation, what) };
    }
    let files = report_files(run);
    if let Some(fault) = run.fault_if_larger_than_allowed(&files) {
        return fault;
    }
    let mut report = run.empty_report();
    for file in &files {
        if read_file(run, classes, file, &mut report).is_none() {
            return run.fault(FailureKind::Validation, "its report is not whole JUnit XML");
        }
    }
    let has_failed = ran.exit != Exit::Code(0);
    if has_failed && ran.output.contains("there is no POM in this directory") {
        return run.fault(FailureKind::Dependency, "there is no pom.xml");
    }
    if has_failed && files.is_empty() {
        return run.fault(FailureKind::Dependency, "Maven failed before it ran a test");
    }
    // Maven is told to exit with 0 although tests fail, so its words stand in for its exit code.
    if !report.any_failed() && pattern!(r"ERROR\S*\] There are test failures").is_match(&ran.output)
    {
        let what = "Maven says that tests failed, but its reports show no failure";
        return run.fault(FailureKind::Validation, what);
    }
    report
}

fn read_file(run: &SuiteRun, classes: &Classes, file: &Path, report: &mut Report) -> Option<()> {
    let stem = file.file_stem()?.to_string_lossy();
    let class_of_file = stem.trim_start_matches("TEST-");
    let source = BufReader::new(File::open(file).ok()?);
    xml::read_cases(source, &format!("{}/", run.root.display()), |case, _suite| {
        // Surefire can be set to give a class's display name.
        let is_display_name = !classes.has(&case.class) && classes.has(class_of_file);
        let (class, name) = if is_display_name {
            (class_of_file, format!("{}::{}", case.class, case.name))
        } else {
            (case.class.as_str(), case.name.clone())
        };
        let id = classes.record(class, &name, case.outcome, file, report);
        if case.is_retried
            && let Some(id) = id
        {
            report.mark_retried(&id);
        }
    })
}
