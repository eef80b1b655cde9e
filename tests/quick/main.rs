//! A story for each main feature. They need only git and a shell, and `cargo test` runs them.
//!
//! A story is a test that goes through the real binary. The slow ones are in `tests/e2e`.

#[path = "../harness/mod.rs"]
mod harness;

mod bad_input;
mod breaker;
mod changes;
mod check;
mod claim;
mod confinement;
mod defects;
mod encodings;
mod environment;
mod hooks;
mod init;
mod intake;
mod land;
mod new;
mod night;
mod parallel;
mod plan;
mod push_in_steps;
mod resume;
mod retries;
mod revised_plan;
mod run;
mod run_time;
mod schemas;
mod shadow;
mod snapshots;
mod state;
mod status;
mod stored_formats;
mod suites;
mod sync;
mod verify;
