//! The adapters for Maven and Gradle. A unit is one source file of tests.
//!
//! `maven.rs` and `gradle.rs` each build once, and hand the results to `classes.rs`. This file builds
//! again while test files do not compile.

mod classes;
pub(super) mod compiler;
mod defined_tests;
pub(super) mod gradle;
mod gradle_script;
mod maven;
mod pom;
mod sources;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;

use self::classes::Classes;
use super::junit::old_reports;
use super::runner::{Conventions, Runner};
use super::suite_run::{SuiteCommand, SuiteRun};
use crate::error::Result;
use crate::model::failure::{FailureKind, first_few};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Report};
use crate::suites::shell::CommandOutput;
use crate::suites::source::runner_lookups::Lookup;
use crate::suites::source::{DefinedTest, Parts};

pub enum Jvm {
    Maven,
    Gradle,
}

const MAVEN: Conventions = Conventions {
    command: "mvn -B test",
    // A package of the product may be called `test` too, so only source sets count.
    tests: &["src/{test,it,testFixtures,*Test,*Tests,*-test,test-*}"],
    fixtures: &["*.approved.*", "__snapshots__"],
    protected: &[
        "{.mvn,mvnw}",
        "junit-platform.properties",
        "meta-inf/services/org.{junit,testng,spockframework,apache.maven.surefire}.*",
    ],
    manifests: &["pom.xml"],
    locks: &[],
    // Deeper down, a folder called `target` may be a package.
    litter: &["/target/", "/*/target/", "/*/*/target/", "*.class"],
    // Maven would keep its copy of a deleted resource, and compiles a whole module after any change.
    caches: &[],
    sources: &sources::EXTENSIONS,
    lookups: &[
        Lookup::anywhere("org . junit"),
        Lookup::anywhere("org . testng"),
        Lookup::anywhere("\"org.junit\""),
        Lookup::anywhere("\"org.junit.\""),
        Lookup::anywhere("\"org.junit.Test\""),
        Lookup::anywhere("\"org.junit.jupiter.api.Test\""),
        Lookup::anywhere("\"surefire.test.class.path\""),
        Lookup::anywhere("\"surefire.real.class.path\""),
        Lookup::anywhere("\"org.gradle.test.worker\""),
    ],
};

const GRADLE: Conventions = Conventions {
    command: "gradle test",
    protected: &[
        "{gradlew,gradle/wrapper}",
        "{buildsrc,build-logic}/**/src/main/**/*.{java,kt,groovy}",
        "junit-platform.properties",
        "meta-inf/services/org.{junit,testng,spockframework}.*",
    ],
    manifests: &["*.{gradle,gradle.kts}", "gradle.properties"],
    locks: &["*.versions.toml", "*gradle.lockfile", "gradle/verification-metadata.xml"],
    // A folder called `build` may hold sources, so below the top only Gradle's own folders count.
    litter: &[
        "/build/",
        "**/build/generated/sources/",
        "**/build/kotlin/",
        "**/build/libs/",
        "**/build/reports/problems/",
        "**/build/reports/tests/",
        "**/build/resources/main/",
        "**/build/resources/test/",
        "**/build/test-results/",
        ".kotlin/",
    ],
    // With these Gradle compiles only what has changed, which it tells by content.
    caches: &[".gradle/", "**/build/classes/", "**/build/tmp/"],
    ..MAVEN
};

/// How often one run may build. Each build finds further test files that do not compile: first a
/// helper, say, then a base class that uses it, and then the tests.
const MAX_BUILDS: usize = 5;

/// What one build of the project gave.
struct Build {
    ran: CommandOutput,
    report: Report,
}

impl Runner for Jvm {
    fn conventions(&self) -> &Conventions {
        match self {
            Self::Maven => &MAVEN,
            Self::Gradle => &GRADLE,
        }
    }

    /// A module runs no test while any of its test files fails to compile. So each such file is
    /// emptied, and the command is run again.
    fn run(&self, run: &SuiteRun) -> Result<Report> {
        let classes = Classes::of(run);
        let mut emptied = BTreeMap::new();
        for _ in 0..MAX_BUILDS {
            let Build { ran, mut report } = match self {
                Self::Maven => maven::build(run, &classes)?,
                Self::Gradle => gradle::build(run, &classes)?,
            };
            if let Some(fault) = run.fault_if_cut_short(&ran) {
                return Ok(fault);
            }
            if ran.exit == Exit::Code(0) || !compiler::has_failed(&ran.output) {
                if report.fault.is_some() {
                    return Ok(report);
                }
                let mut report = run.check_exit_code(&ran, report);
                if report.fault.is_none() {
                    report.broken.extend(emptied.keys().map(RepoPath::to_string));
                    classes.note_missing_modules(&mut report);
                } else {
                    // A formatter, for instance, may have refused an emptied file.
                    report.unbuilt = !emptied.is_empty();
                }
                return Ok(report);
            }

            let mut files = compiler::files_with_errors(&ran.output, run);
            let code: Vec<_> = files.iter().filter(|it| !sources::is_test(it)).collect();
            if !code.is_empty() {
                let what = format!("{} does not compile", first_few(&code));
                return Ok(run.fault(FailureKind::Syntax, &what));
            }
            files.retain(|file| !emptied.contains_key(file));
            if files.is_empty() {
                break;
            }
            let is_broken = |unit: &RepoPath| files.contains(unit) || emptied.contains_key(unit);
            if run.selected.is_some() && classes.wanted().all(is_broken) {
                report = run.empty_report();
                report.broken.extend(files.iter().chain(emptied.keys()).map(RepoPath::to_string));
                return Ok(report);
            }
            for file in files {
                let patch = run.patch(&file, |_| String::new())?;
                emptied.insert(file, patch);
            }
        }
        let fault = run.fault(FailureKind::Syntax, "the project or its tests do not compile");
        Ok(Report { unbuilt: true, ..fault })
    }

    fn remove_old_reports(
        &self,
        root: &Path,
        command: &SuiteCommand,
        files: &dyn Files,
    ) -> Result<()> {
        match self {
            // What `setup` has built is kept between runs.
            Self::Maven => old_reports::remove(root, command, files),
            Self::Gradle => Ok(()),
        }
    }

    fn defined_tests(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<DefinedTest>> {
        if !sources::is_source(unit) {
            return None;
        }
        let Some(text) = files.text(unit) else { return Some(Vec::new()) };
        if matches!(self, Self::Maven) && pom::reports_display_names(unit, files) {
            return Some(defined_tests::without_names(unit, &text));
        }
        Some(defined_tests::find(unit, &text))
    }

    fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        sources::is_test(file).then(|| file.clone())
    }

    fn loads(&self, importer: &RepoPath, text: &str, file: &RepoPath) -> bool {
        // A namesake in another module or package mentions only itself.
        importer.file_name() != file.file_name() && sources::mentions_class_of(text, file)
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        if !sources::is_source(path) {
            return manifest_parts(path, files);
        }
        let code = Vec::from_iter(files.text(path));
        Some(Parts { code, tricks: sources::tricks(path, files), ..Parts::default() })
    }

    fn configured_tests(&self, _command: &SuiteCommand, files: &dyn Files) -> Vec<String> {
        match self {
            Self::Maven => pom::test_paths(files),
            Self::Gradle => gradle_script::test_paths(files),
        }
    }
}

/// Splits a build file of either tool, since some projects keep both. `None` for any other file.
fn manifest_parts(path: &RepoPath, files: &dyn Files) -> Option<Parts> {
    let split = match path.file_name() {
        "pom.xml" => pom::parts,
        "gradle.properties" => gradle_script::property_parts,
        _ if gradle_script::is_script(path) => gradle_script::parts,
        _ => return None,
    };
    Some(files.text(path).map(|text| split(&text)).unwrap_or_default())
}
