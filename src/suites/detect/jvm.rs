//! Detects a project that Maven or Gradle builds, and whether that build has linters.

use super::found::{Detected, Line, Suite};
use super::project::Project;
use crate::formats::pattern::pattern;
use crate::model::config::RunnerKind;

const GRADLE_FILES: [&str; 4] =
    ["settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle"];

/// Of a project that keeps both builds, the one with a wrapper counts, or else Maven's.
pub fn detect(project: &Project) -> Option<Detected> {
    let mut builds: Vec<_> = [maven(project), gradle(project)].into_iter().flatten().collect();
    builds.retain(|build| project.accepts(build.runner));
    let build = builds.into_iter().min_by_key(|build| build.wrapper.is_none())?;

    let mut detected = Detected::default();
    let program = build.wrapper.as_deref().unwrap_or(build.program);
    if build.wrapper.is_none() && !project.is_installed(program) {
        detected.notes.push(format!("{program} is not installed, and the project has no wrapper."));
    }
    let from = project.path_of(build.file);
    let mut suite = Suite::new(build.runner, &from);
    let command = format!("{program} {}", build.to_test);
    if command != suite.command_or_default() {
        suite.command = Some(command);
    }
    detected.suites.push(suite);
    let linter = pattern!(r"\b(checkstyle|detekt|ktlint|pmd|spotbugs|spotless|apache-rat)\b");
    if linter.is_match(&build.text) {
        detected.add_check("lint", Line::new(format!("{program} {}", build.to_lint), from));
    }
    if build.text.contains("maven-failsafe-plugin") {
        let note = "Failsafe's integration tests are left out. To run them, put `verify` in the \
            place of `test` in the command.";
        detected.notes.push(note.to_owned());
    }
    Some(detected)
}

struct Build {
    runner: RunnerKind,
    file: &'static str,
    /// The text of the build files of all modules.
    text: String,
    program: &'static str,
    /// The command that starts the project's own copy of the program.
    wrapper: Option<String>,
    /// The program's arguments that run the tests.
    to_test: &'static str,
    /// Its arguments that run everything else that the build checks.
    to_lint: &'static str,
}

fn maven(project: &Project) -> Option<Build> {
    Some(Build {
        runner: RunnerKind::Maven,
        file: project.first_of(&["pom.xml"])?,
        text: text_of_modules(project, &["pom.xml"]),
        program: "mvn",
        wrapper: wrapper(project, "mvnw", ".mvn/wrapper/maven-wrapper.properties"),
        to_test: "-B test",
        to_lint: "-B verify -DskipTests",
    })
}

fn gradle(project: &Project) -> Option<Build> {
    let file = project.first_of(&GRADLE_FILES)?;
    let text = text_of_modules(project, &[".gradle", ".gradle.kts"]);
    // Kotlin Multiplatform has a test task for each platform, and none that is called `test`.
    let (to_test, to_lint) = if project.paths().any(|path| path.contains("src/commonMain/")) {
        ("jvmTest", "check -x allTests")
    } else {
        ("test", "check -x test")
    };
    let wrapper = wrapper(project, "gradlew", "gradle/wrapper/gradle-wrapper.jar");
    Some(Build {
        runner: RunnerKind::Gradle,
        file,
        text,
        program: "gradle",
        wrapper,
        to_test,
        to_lint,
    })
}

fn text_of_modules(project: &Project, endings: &[&str]) -> String {
    let is_build_file = |path: &&str| endings.iter().any(|ending| path.ends_with(ending));
    project.paths().filter(is_build_file).map(|path| project.text(path)).collect()
}

/// The command for the wrapper `script`, which works only if the project also has the file `needed`. It
/// names the shell, because a script that was committed on Windows is not executable.
fn wrapper(project: &Project, script: &str, needed: &str) -> Option<String> {
    if !project.has(script) || !project.has(needed) {
        return None;
    }
    let needs_bash = project.text(script).lines().next().is_some_and(|line| line.contains("bash"));
    Some(format!("{} ./{script}", if needs_bash { "bash" } else { "sh" }))
}
