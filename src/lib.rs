//! `git exec-lead` takes a prepared handoff to a proven, landed branch.
//!
//! Its interface is the command line. `docs/architecture.md` describes the layers.

// The fuzzer reaches only the readers.
#![cfg_attr(fuzzing, allow(dead_code))]

mod cli;
mod engine;
mod error;
mod forge;
mod formats;
mod git;
mod model;
mod ops;
#[cfg(any(test, fuzzing))]
pub mod readers;
mod rules;
mod store;
mod suites;
mod sys;
mod views;

/// Runs the program with this process's arguments.
#[cfg(not(fuzzing))]
pub fn main() -> std::process::ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        // The lead starts itself again, as the supervisor of each configured command.
        [first, timeout, access, script] if first == sys::supervisor::ARGUMENT => {
            let [timeout, access, script] =
                [timeout, access, script].map(|it| it.to_string_lossy());
            sys::supervisor::main(&timeout, &access, &script);
            std::process::ExitCode::SUCCESS
        }
        [first, order] if first == formats::agent::acp::ARGUMENT => {
            engine::member::acp_client::main(order.as_ref())
        }
        _ => cli::main(),
    }
}
