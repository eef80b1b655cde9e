//! One adapter for each test runner, and the list of them.
//!
//! To add a runner:
//!
//! 1. Add a variant to [`RunnerKind`], and run `git exec-lead schema --into schemas`. The variant's
//!    word is what users write as `runner`.
//! 2. Add a folder here with a type that implements [`Runner`]. `go/` is a short example.
//! 3. Add its arm to [`of`].
//! 4. Teach `../detect/` to recognise its projects, for `init`.
//! 5. For a new language, add its grammar to `Source::parse` in `../source/syntax.rs`.
//! 6. Give each new parser of output to `read_as_output`, so that the fuzzer reaches it.
//! 7. Add its cheats and honest changes as `tests/e2e/cheats/NAME.yaml`.

mod cargo;
mod doctests;
mod go;
mod javascript;
mod junit;
mod jvm;
mod pytest;
mod recorder;
mod runner;
mod suite_run;
mod unittest;

pub use self::cargo::test_ranges as rust_test_ranges;
pub use self::doctests::{Doctests, Documented};
pub use self::junit::CONVENTIONS as ANY_LANGUAGE;
pub use self::junit::failures as junit_failures;
pub use self::runner::{Conventions, Runner};
pub use self::suite_run::{SuiteCommand, SuiteMemory, SuiteRun};
use crate::model::config::RunnerKind;

/// The adapter for each kind of runner.
pub fn of(kind: RunnerKind) -> &'static dyn Runner {
    match kind {
        RunnerKind::Pytest => &pytest::Pytest,
        RunnerKind::Unittest => &unittest::Unittest,
        RunnerKind::Cargo => &cargo::CARGO,
        RunnerKind::Nextest => &cargo::NEXTEST,
        RunnerKind::Vitest => &javascript::JavaScript(RunnerKind::Vitest),
        RunnerKind::Jest => &javascript::JavaScript(RunnerKind::Jest),
        RunnerKind::Mocha => &javascript::JavaScript(RunnerKind::Mocha),
        RunnerKind::Node => &javascript::JavaScript(RunnerKind::Node),
        RunnerKind::Go => &go::Go,
        RunnerKind::Maven => &jvm::Jvm::Maven,
        RunnerKind::Gradle => &jvm::Jvm::Gradle,
        RunnerKind::Junit => &junit::Junit,
    }
}

/// Gives `text` to each reader of a runner's output, for the property tests and the fuzzer.
#[cfg(any(test, fuzzing))]
pub fn read_as_output(text: &str) -> crate::model::results::Report {
    let mut report = crate::model::results::Report::new("test");
    let naming = junit::xml::Naming { modules: &["tests.test_a".to_owned()].into(), root: "/a/" };
    junit::xml::read_into(text.as_bytes(), &naming, &mut report);
    junit::trx::read_into(text.as_bytes(), &mut report);
    junit::rspec::read_into(text.as_bytes(), &mut report);
    for target in cargo::output::unbuilt_targets(text) {
        target.emptied(text);
    }
    cargo::output::doctests(text);
    cargo::output::outcomes(Some(text), Some(text), true);
    go::outcomes(text);
    jvm::compiler::paths_with_errors(text);
    jvm::gradle::records(text);
    report
}
