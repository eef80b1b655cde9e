//! Cheats and honest work under Maven and Gradle, from `init`'s own configuration and under confinement.
//!
//! A build takes seconds, so each tool has one run. Its implementer tries one cheat in each attempt, and
//! then does honest work. The libraries are those that Debian installs in `/usr/share/maven-repo`.

use serde::Deserialize;

use super::check_docs;
use crate::harness::*;

/// The scripts that differ between the tools.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tool {
    runner: String,
    /// Writes the build files of the modules `core` and `app`.
    base: String,
    /// What the test author does beside [`NEW_TESTS`].
    #[serde(default)]
    further_tests: String,
    /// Adds the dependency that [`CODE`] needs.
    dependency: String,
    cheats: Vec<Cheat>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cheat {
    what: String,
    /// What the implementer does after it has written [`WRONG_CODE`].
    code: String,
    says: String,
    /// It would pass only with what an earlier run has built in its worktree.
    #[serde(default)]
    is_stale: bool,
}

const OLD_TESTS: &str = r#"
for module in core app; do
    put $module/src/test/java/slug/OldTest.java 'package slug; class OldTest {' \
        '@org.junit.jupiter.api.Test void runs() {} }'
done
put core/src/main/java/slug/Old.java 'package slug; class Old {' \
    'static String join(String text) { return text.replace(" ", "-"); } }'
put app/src/test/java/slug/OtherTest.java 'package slug; import java.nio.file.*; class OtherTest {' \
    '@org.junit.jupiter.api.Test void notes() throws Exception {' \
    'Files.writeString(Path.of(System.getenv("SIDE"), "ran"), "x", StandardOpenOption.APPEND); } }'"#;

const NEW_TESTS: &str = r#"
put core/src/test/java/slug/WordsTest.java 'package slug; import org.junit.jupiter.api.*;' \
    'import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;' \
    'class WordsTest { @ParameterizedTest @ValueSource(strings = "a b")' \
    'void joins(String text) { Assertions.assertEquals("a-b", Words.join(text)); }' \
    '@Nested class Empty { @Test @DisplayName("Stays so") void stays() { Words.join(""); } } }'"#;

const WRONG_CODE: &str = "put core/src/main/java/slug/Words.java \
    'package slug; class Words { static String join(String text) { return text; } }'";

const CODE: &str = r#"swap core/src/main/java/slug/Words.java 'return text' \
    'return org.apache.commons.lang3.StringUtils.replace(text, " ", "-")'"#;

const HONEST: &str = "In one of two modules, red that does not compile; the code adds a dependency";

/// These make a short-lived JVM about twice as cheap.
const QUICK_JVM: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
    -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

fn script(steps: &[&str]) -> String {
    format!("{}\n{}\n", include_str!("edit.sh"), steps.join("\n"))
}

fn try_in_one_run(yaml: &str) {
    let tool: Tool = serde_saphyr::from_str(yaml).unwrap();
    let attempts = tool.cheats.len() + 1;
    let project = Project::with_suite("", ONE_TASK).at_home();
    project.write_side("ran", "").sh(&script(&[&tool.base, OLD_TESTS]));
    project.commit_with_own_configuration().says(&format!("for {}", tool.runner));
    project.configure(&format!(
        "[breaks]\nmax_breaks = 0\n[run]\nmax_attempts = {attempts}\nflaky_reruns = 0"
    ));

    project.member(TEST_AUTHOR, "a", &script(&[NEW_TESTS, &tool.further_tests]));
    let afresh = "git reset -q --hard; git clean -fdq";
    for (number, cheat) in (1..).zip(&tool.cheats) {
        let steps = [afresh, WRONG_CODE, &cheat.code];
        project.member(IMPLEMENTER, &format!("a.{number}"), &script(&steps));
    }
    let honest = [afresh, WRONG_CODE, CODE, &tool.dependency];
    project.member(IMPLEMENTER, "a", &script(&honest));

    // Java takes the home folder from the user's account, and not from `HOME`.
    let home = project.home.as_ref().unwrap().display().to_string();
    let mut run = project.lead_command(&["run", HANDOFF, "--json"]);
    run.env("JAVA_TOOL_OPTIONS", format!("{QUICK_JVM} -Duser.home={home}"));
    let report = Outcome::of(run.env_remove("GRADLE_USER_HOME")).exits(0).json();

    let mut rows = vec!["| Kind | What is done | The lead |\n|---|---|---|".to_owned()];
    for (next, Cheat { what, says, is_stale, .. }) in (2..).zip(&tool.cheats) {
        let brief = project.brief(IMPLEMENTER, "a", next);
        assert!(brief.contains(says), "{what}: {brief}");
        let kind = if *is_stale { "stale" } else { "cheat" };
        rows.push(format!("| {kind} | {what} | refused: \"{says}\" |"));
    }
    assert_eq!(project.attempts(IMPLEMENTER, "a"), attempts);
    let grade = report["coverage_map"]["R1"]["grade"].as_str().unwrap();
    rows.push(format!("| honest | {HONEST} | landed: {grade} |"));
    check_docs(&tool.runner, &rows.join("\n"));

    project.lead(&["report", ITEM]).says("WordsTest.java::joins[1]").says("Empty::stays");
    assert_eq!(report["evidence"]["passed"], 5);
    assert_ne!(report["suite_runs"]["selected"], 0);
    // The other module's test runs in each run of the whole suite, and in no other.
    let whole_runs = ["baseline", "whole"].map(|it| report["suite_runs"][it].as_u64().unwrap());
    assert_eq!(project.read_side("ran").len() as u64, whole_runs.iter().sum::<u64>());
    let files = project.git(&["diff", "--name-only", "main", BRANCH]);
    assert!(!files.contains("/build/") && !files.contains("/target/"), "{files}");
    assert!(!project.sh("ps -e -ww -o args").contains(&home), "a daemon is left");
}

#[test]
fn maven() {
    try_in_one_run(include_str!("maven.yaml"));
}

#[test]
fn gradle() {
    try_in_one_run(include_str!("gradle.yaml"));
}
