//! Any runner whose command writes a JUnit report to `$EXEC_LEAD_JUNIT`.

use std::collections::HashSet;
use std::path::PathBuf;

use roxmltree::{Document, Node};

use super::javascript::JavaScript;
use super::run::{Run, read, var};
use super::runner::{Conventions, Defined, Parts, Runner};
use super::{cargo, pytest};
use crate::error::Result;
use crate::model::config::RunnerKind;
use crate::model::failure::FailureKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Outcome, Report, WHOLE_SUITE};

pub struct Junit;

/// The language is unknown, so these are the habits of many.
pub const CONVENTIONS: Conventions = Conventions {
    command: "",
    tests: &[
        "{test,tests,__tests__,testdata}",
        "test_*.*",
        "*{_test,_spec,.test,.spec}.*",
        "*{Test,Tests}.{java,kt,cs,php,scala,swift}",
        "*.Tests",
        "spec/**/*.rb",
    ],
    fixtures: &["conftest.py", "__snapshots__"],
    protected: &[
        "{pytest,.pytest,tox}.{ini,toml}",
        "{site,user}customize.py",
        "*.{pth,pyc,runsettings}",
        "{jest,vitest}.config.*",
        "{.mocharc*,.rspec,phpunit.xml*,junit-platform.properties}",
        "{.cargo,.mvn,.config/nextest.toml}",
    ],
    manifests: &[
        "{pyproject.toml,setup.cfg,setup.py,package.json,Cargo.toml}",
        "{pom.xml,build.gradle,build.gradle.kts,composer.json,mix.exs,*.csproj}",
    ],
    locks: &["*.lock", "*-lock.{json,yaml}", "go.{mod,sum}", "*requirements*.txt", "Gemfile"],
    litter: &["__pycache__/", "*.pyc", ".pytest_cache/", "*.class"],
    caches: &["node_modules/", ".venv/", "/target/", ".gradle/"],
    sources: &["py", "rs", "go", "js", "ts", "java", "kt", "cs", "rb", "php", "c", "cpp"],
    probes: pytest::CONVENTIONS.probes,
};

impl Runner for Junit {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn run(&self, run: &Run) -> Result<Report> {
        if run.suite.command.is_empty() {
            let what = "the runner `junit` needs a `command` that writes $EXEC_LEAD_JUNIT";
            return Ok(run.fault(FailureKind::Dependency, what));
        }
        let path = run.scratch.join("junit.xml");
        let env = [var("EXEC_LEAD_JUNIT", &path), var("PYTHONDONTWRITEBYTECODE", "1")];
        let ran = run.sh(&run.suite.command, &env)?;
        if let Some(fault) = run.cut_short(&ran) {
            return Ok(fault);
        }
        // Maven and Gradle write a folder with a report for each class.
        let found = walkdir::WalkDir::new(&path).sort_by_file_name().into_iter().flatten();
        let mut files: Vec<PathBuf> = found.map(walkdir::DirEntry::into_path).collect();
        files.retain(|file| file.is_file() && file.extension().is_some_and(|it| it == "xml"));
        if files.is_empty() {
            if ran.output.contains(": No module named ") && !ran.output.contains("Error: No module")
            {
                return Ok(run.runner_missing());
            }
            let absent =
                run.fault(FailureKind::Validation, "it wrote no report to $EXEC_LEAD_JUNIT");
            return Ok(Report { unbuilt: ran.exit != Exit::Code(0), ..absent });
        }
        let mut report = run.report();
        let modules = modules(run.files);
        for file in files {
            let text =
                read(&file).unwrap_or_default().replace(&format!("{}/", run.root.display()), "");
            if add(&text, &modules, &mut report).is_none() {
                return Ok(run.fault(FailureKind::Validation, "its report is not whole JUnit XML"));
            }
        }
        // Many runners fail when they find no tests.
        Ok(if report.cases.is_empty() { report } else { run.agreeing(&ran, report) })
    }

    fn defined(&self, _unit: &RepoPath, _files: &dyn Files) -> Option<Vec<Defined>> {
        None
    }

    fn unit_of(&self, _file: &RepoPath) -> Option<RepoPath> {
        None
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        let known: [&dyn Runner; 3] =
            [&pytest::Pytest, &cargo::CARGO, &JavaScript(RunnerKind::Node)];
        known.iter().find_map(|runner| runner.parts(path, files))
    }

    fn is_own_module(&self, file_or_folder: &str) -> bool {
        matches!(
            file_or_folder.trim_end_matches(".py"),
            "pytest" | "_pytest" | "pluggy" | "unittest"
        )
    }
}

/// Each way in which a report may name a file: by the end of its path, or as a dotted module.
fn modules(files: &dyn Files) -> HashSet<String> {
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

pub(super) fn add(text: &str, modules: &HashSet<String>, report: &mut Report) -> Option<()> {
    // Real tools copy terminal colours into their reports, which XML forbids.
    let text = text.replace(|c: char| c.is_control() && !c.is_whitespace(), "");
    let document = Document::parse(text.trim_start_matches('\u{feff}').trim_start()).ok()?;
    let root = document.root_element();
    matches!(root.tag_name().name(), "testsuites" | "testsuite").then_some(())?;
    for case in root.descendants().filter(|node| node.has_tag_name("testcase")) {
        let name = case.attribute("name").unwrap_or_default();
        let class = case.attribute("classname").unwrap_or_default();
        let outcome = outcome(case);
        if outcome == Outcome::Failed && stands_for_a_file(class, name, modules) {
            report.broken.insert(WHOLE_SUITE.to_owned());
            let said =
                |word| case.descendants().filter_map(|it| it.text()).any(|it| it.contains(word));
            if said("E   SyntaxError") || said("IndentationError:") {
                report.unparsed.insert(name.to_owned());
            }
            continue;
        }
        let suite = case.parent().and_then(|suite| suite.attribute("name")).unwrap_or_default();
        let group = if class.is_empty() { suite } else { class };
        let name = if group.is_empty() { name.to_owned() } else { format!("{group}::{name}") };
        report.record_another(WHOLE_SUITE, &name, outcome);
    }
    Some(())
}

fn outcome(case: Node) -> Outcome {
    let has = |tag: &str| case.children().any(|child| child.has_tag_name(tag));
    let status = case.attribute("status").unwrap_or_default();
    if has("failure") || has("error") || matches!(status, "fail" | "failed" | "error") {
        Outcome::Failed
    } else if has("skipped") || matches!(status, "skipped" | "notrun" | "disabled") {
        Outcome::Skipped
    } else {
        Outcome::Passed
    }
}

/// Runners report a file that did not load as a failed test, which is gone once it loads.
fn stands_for_a_file(class: &str, name: &str, modules: &HashSet<String>) -> bool {
    const STAND_INS: [&str; 5] = [
        "[build failed]",
        "[setup failed]",
        "initializationError",
        "_FailedTest",
        "Test suite failed to run",
    ];
    STAND_INS.iter().any(|mark| name.contains(mark) || class.contains(mark))
        || (modules.contains(name) && (class.is_empty() || class == name || class == "test"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    fn parsed(text: &str) -> Option<Report> {
        let mut report = Report::new("test");
        let modules = modules(&MemoryFiles::from_iter([("api/tests/test_a.py", "")]));
        add(text, &modules, &mut report).map(|()| report)
    }

    #[test]
    fn reports_are_read_as_real_tools_write_them() {
        let report = parsed(
            "\u{feff}\n<?xml version='1.0'?><testsuites><testsuite name='s'><testsuite name='t'>\
             <testcase name='a'/><testcase classname='C' name='b'><error>\u{1b}[31m</error></testcase>\
             <testcase name='c' status='notrun'/></testsuite></testsuite></testsuites>",
        );
        let outcomes: Vec<_> = report.unwrap().cases.values().map(|case| case.outcome).collect();
        assert_eq!(outcomes, [Outcome::Failed, Outcome::Passed, Outcome::Skipped]);
    }

    #[test]
    fn a_file_that_did_not_load_is_no_test() {
        let case = "<testcase classname='' name='tests.test_a'><error/></testcase>";
        let report = parsed(&format!("<testsuite>{case}</testsuite>")).unwrap();
        assert!(report.cases.is_empty() && report.is_broken(WHOLE_SUITE));
    }

    #[test]
    fn half_a_report_is_no_report() {
        for text in ["", "<html/>", "<testsuite><testcase name='a'/>"] {
            assert!(parsed(text).is_none(), "{text}");
        }
    }
}
