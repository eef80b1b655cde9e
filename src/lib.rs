//! `git exec-lead` takes a prepared handoff to a proven, landed branch.
//!
//! Its interface is the command line. `docs/architecture.md` describes the layers.

mod cli;
mod error;
mod formats;
mod git;
mod model;
mod ops;
mod rules;
mod runner;
mod store;
mod suites;
mod sys;

use std::process::ExitCode;

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [first, timeout, script] if first == sys::supervisor::ARGUMENT => {
            sys::supervisor::main(&timeout.to_string_lossy(), &script.to_string_lossy());
            ExitCode::SUCCESS
        }
        _ => cli::main(),
    }
}
