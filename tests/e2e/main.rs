//! Stories told through the real binary, real git and real test runners. `scripts/test` runs them.

mod harness;

mod agents;
mod ahead;
mod bad_input;
mod bootstrap;
mod breaker;
mod briefs;
mod cheats;
mod check;
mod deliver;
mod failure;
mod hand;
mod hooks;
mod intake;
mod judgment;
mod mcp;
mod new;
mod parallel;
mod plan;
mod record;
mod regroup;
mod releases;
mod resume;
mod run;
mod schemas;
mod selection;
mod start;
mod suites;
mod teams;
mod verify;
mod view;
