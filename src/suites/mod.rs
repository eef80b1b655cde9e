//! The project's test suites: how to run them, read their reports, and tell tests from code.
//!
//! Start at [`Suites`]. What is particular to one test runner is under `runners/`, whose module
//! comment says how to add another.

mod breaks;
mod command_files;
mod content_cache;
mod detect;
mod layout;
mod manifest_settings;
mod own_tests;
mod run;
mod runners;
mod selection;
mod shell;
mod shell_words;
mod source;
mod suite;
mod tampering;

pub use self::breaks::{BreakPlan, PlannedBreak, shows_a_crash};
pub use self::detect::{Detected, detect, is_lock_file};
pub use self::layout::{Layout, Owner, named_by_member};
#[cfg(any(test, fuzzing))]
pub use self::runners::read_as_output;
pub use self::runners::{Documented, junit_failures};
pub use self::shell::{CommandOutput, Shell};
pub use self::source::syntax::is_garbled;
pub use self::source::{DefinedTest, Parts};
pub use self::suite::{Suite, Suites};
