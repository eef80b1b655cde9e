//! What every story starts from: a real repository, scripted members and the real binary.
//!
//! A story is a test that goes through the binary. The default project's suite is `suite.sh`, a
//! few lines of shell that run each file `tests/NAME.sh` as one test, so that stories are quick.

#![allow(dead_code, unused_imports, reason = "each test program uses only a part of the harness")]

mod claims;
mod commands;
mod commits;
mod outcome;
mod project;
mod queries;
mod running;
mod soundness;
mod team;

pub use outcome::{Outcome, json_lines};
pub use project::Project;
pub use running::{Running, is_alive, wait_until};
pub use team::Team;

pub const ITEM: &str = "slugs";
pub const BRANCH: &str = "exec-lead/slugs";
pub const STATE: &str = "refs/exec-lead/state";

pub const HANDOFF: &str = ".exec-lead/handoffs/slugs.yaml";
pub const CONFIG: &str = ".exec-lead/config.toml";
pub const PLAN_FILE: &str = "docs/plan.yaml";

pub const TEST_AUTHOR: &str = "test-implementer";
pub const IMPLEMENTER: &str = "implement-plan";
pub const VALIDATOR: &str = "validate-plan";

pub const SHELL_SUITE: &str =
    "[test]\nrunner = \"junit\"\ncommand = \"sh suite.sh\"\npaths = [\"tests/**\"]\n";
pub const PYTEST_SUITE: &str = "[test]\nrunner = \"pytest\"\n";
pub const ONE_ATTEMPT: &str = "[run]\nmax_attempts = 1";

/// A plan whose one task, `a`, covers the handoff's must-have.
pub const ONE_TASK: &str = "- {id: a, title: A, covers: [R1]}";
/// A plan in which `b` depends on `a`.
pub const TWO_TASKS: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, needs: [a]}";

/// A shell command that succeeds once after each `signal mishap`. Stories make flaky tests with it.
pub const MISHAP: &str = "rm \"$SIDE/mishap\" 2>/dev/null";
