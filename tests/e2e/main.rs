//! Stories told through the real binary, real git and real test runners. `scripts/test` runs them.

mod harness;

mod intake;
mod new;
mod plan;
mod regroup;
mod run;
