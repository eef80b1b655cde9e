//! What the adapters make of builds, here played by scripts that write what the real tools wrote.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::error::Result;
use crate::model::failure::FailureKind;
use crate::model::files::MemoryFiles;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Report};
use crate::model::scope::Scope;
use crate::model::time::Span;
use crate::suites::{CommandOutput, Owner, Shell, Suites};

const FILES: [(&str, &str); 6] = [
    ("app/pom.xml", ""),
    ("app/src/test/java/a/SlugTest.java", "package a; class SlugTest {}"),
    ("core/pom.xml", ""),
    ("core/src/main/java/a/Slug.java", "package a; class Slug {}"),
    ("core/src/test/java/a/SetUpTest.java", "package a; class SetUpTest {}"),
    (
        "core/src/test/java/a/SlugTest.java",
        "package a; class SlugTest { @ParameterizedTest void each(String s) {} static class Own {} }",
    ),
];

/// `report MODULE CLASS CASES` writes a report as Surefire does, and `unbuilt FILE` fails as Maven does.
const PLAY_MAVEN: &str = r#"
report() {
    mkdir -p "$1/target/surefire-reports"
    echo "<testsuite name='$2'>$3</testsuite>" >"$1/target/surefire-reports/TEST-$2.xml"
}
unbuilt() {
    echo "[ERROR] $(pwd -P)/$1:[3,9] cannot find symbol"
    echo "[ERROR] Failed to execute goal a:maven-compiler-plugin:3.10.1:testCompile (default) on project"
    exit 1
}
"#;

struct Folders {
    worktree: TempDir,
    scratch: TempDir,
}

impl Shell for Folders {
    fn root(&self) -> &Path {
        self.worktree.path()
    }

    fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    fn run(
        &self,
        _dir: &RepoPath,
        script: &str,
        env: &[(String, String)],
        _timeout: Option<Span>,
    ) -> Result<CommandOutput> {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.root()).envs(env.iter().cloned());
        let ran = command.output().unwrap();
        let output = String::from_utf8(ran.stdout).unwrap();
        Ok(CommandOutput { exit: Exit::Code(ran.status.code().unwrap()), output })
    }
}

fn suites(runner: &str, command: &str) -> Suites {
    let config = format!("[test]\nrunner = '{runner}'\ncommand = '''\n{command}\n'''");
    Suites::new(&toml::from_str(&config).unwrap(), &RepoPath::root())
}

/// Runs `command` on [`FILES`] and `more`, for only the unit `selected` if there is one.
fn run(runner: &str, command: &str, more: &[(&str, &str)], selected: Option<&str>) -> Report {
    let folders = Folders { worktree: TempDir::new().unwrap(), scratch: TempDir::new().unwrap() };
    let files = [&FILES, more].concat();
    for (path, text) in &files {
        let path = folders.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let suites = suites(runner, command);
    let scope = selected.map_or(Scope::Whole, |unit| suites.scope([("test", unit)]));
    let results = suites.run(&scope.into(), &MemoryFiles::from_iter(files), &folders);
    let report = results.unwrap().reports.remove(0);
    assert!(report.rewritten.is_empty(), "{report:?}");
    report
}

fn maven(command: &str) -> Report {
    run("maven", &format!("{PLAY_MAVEN}{command}"), &[], None)
}

fn summary(report: &Report) -> Vec<String> {
    let cases = report.cases.iter().map(|(id, case)| {
        format!("{id} {:?}{}", case.outcome, if case.flaky { " flaky" } else { "" })
    });
    let broken = report.broken.iter().map(|unit| format!("{unit} broken"));
    let fault = report.fault.iter().map(|fault| fault.summary.clone());
    cases.chain(broken).chain(fault).map(|line| line.replace("src/test/java/a/", "")).collect()
}

#[test]
fn surefires_results_go_to_the_source_file_in_their_own_module() {
    let report = maven(
        r#"report app a.SlugTest "<testcase name='lowers' classname='a.SlugTest'><flakyFailure/></testcase>"
        report core a.SlugTest "<testcase name='lowers' classname='a.SlugTest'><failure/></testcase>
            <testcase name='each{String}' classname='a.SlugTest'><error/></testcase>"
        report core a.SetUpTest "<testcase name='a.SetUpTest' classname='a.SetUpTest'><error/></testcase>"
        report core b.Cucumber "<testcase name='Joins' classname='Words'/>"
        report core/target/test-classes b.Sample "<testcase name='sample'/>""#,
    );
    let expected = [
        "Words::Joins Passed",
        "app/SlugTest.java::lowers Passed flaky",
        "core/SlugTest.java::lowers Failed",
        "core/SetUpTest.java broken",
        "core/SlugTest.java broken",
    ];
    assert_eq!(summary(&report), expected);
}

#[test]
fn a_test_that_does_not_compile_is_broken_and_the_others_still_run() {
    let report = maven(
        r#"file=core/src/test/java/a/SetUpTest.java
        if [ -s $file ]; then report app a.Old "<testcase name='of the first build'/>"; unbuilt $file; fi
        report core a.SlugTest "<testcase name='lowers' classname='a.SlugTest'/>""#,
    );
    assert_eq!(
        summary(&report),
        ["core/SlugTest.java::lowers Passed", "core/SetUpTest.java broken"]
    );
}

#[test]
fn code_that_does_not_compile_is_no_failed_test_and_no_red() {
    let report = maven("unbuilt core/src/main/java/a/Slug.java");
    assert!(report.cases.is_empty() && !report.unbuilt);
    assert_eq!(report.fault.unwrap().kind, FailureKind::Syntax);
}

#[test]
fn reports_that_hide_a_failure_which_maven_saw_give_no_result() {
    let report = maven(
        r#"report core a.SlugTest "<testcase name='lowers' classname='a.SlugTest'/>"
        echo '[ERROR] There are test failures.'"#,
    );
    assert!(summary(&report)[0].ends_with("its reports show no failure"), "{report:?}");
}

#[test]
fn the_tests_of_a_module_that_does_not_exist_yet_are_broken() {
    let report = run("maven", "true", &[("new/src/test/java/a/NewTest.java", "")], None);
    assert_eq!(summary(&report), ["new/NewTest.java broken"]);
}

#[test]
fn a_selection_excludes_the_other_classes_and_keeps_surefires_default() {
    let command = r#"file=${MAVEN_OPTS##*=}
        grep -qxF '%regex[a/SetUpTest([$].*)?[.]class]' "$file" &&
            grep -qxF '%regex[(.*/)?SlugTest[$]Own[.]class]' "$file" && ! grep a/SlugTest "$file""#;
    let report = run("maven", command, &[], Some("core/src/test/java/a/SlugTest.java"));
    assert_eq!(summary(&report), [""; 0]);
}

#[test]
fn gradle_is_given_the_recorder_in_the_language_of_its_settings() {
    let command = r#"grep -q '^apply(from = ' settings.gradle.kts && test ! -e settings.gradle || exit 1
        record() {
            printf '{"module":"%s","task":":test","retries":false,"class":"%s","name":"%s","result":"%s"}\n' \
                "$(pwd -P)/core" "$@" >>"$EXEC_LEAD_RECORDS/tests.jsonl"
        }
        record 'a.SlugTest$Inner' 'deep()' SKIPPED
        record a.SetUpTest initializationError FAILURE"#;
    let report = run("gradle", command, &[("settings.gradle.kts", "// no line end")], None);
    let expected = ["core/SlugTest.java::Inner::deep Skipped", "core/SetUpTest.java broken"];
    assert_eq!(summary(&report), expected);
}

#[test]
fn a_command_that_runs_no_gradle_build_gives_no_result() {
    assert_eq!(run("gradle", "true", &[], None).fault.unwrap().kind, FailureKind::Dependency);
}

#[test]
fn the_layout_says_who_owns_each_file() {
    let files = MemoryFiles::from_iter(FILES);
    for (runner, path, expected) in [
        ("maven", "core/src/test/resources/cases.txt", Owner::Tests),
        ("maven", "core/src/test/resources/junit-platform.properties", Owner::Tests),
        ("maven", "core/src/main/java/a/test/ABTest.java", Owner::Code),
        ("maven", "core/src/main/resources/junit-platform.properties", Owner::Protected),
        ("maven", "src/main/resources/META-INF/services/org.junit.Extension", Owner::Protected),
        ("maven", ".mvn/extensions.xml", Owner::Protected),
        ("gradle", "app/src/integrationTest/kotlin/A.kt", Owner::Tests),
        ("gradle", "buildSrc/src/main/kotlin/Conventions.kt", Owner::Protected),
        ("gradle", "gradle/libs.versions.toml", Owner::Either),
    ] {
        let owner = suites(runner, "").layout(&files).owner(&RepoPath::from_git(path));
        assert_eq!(owner, expected, "{path}");
    }
}
