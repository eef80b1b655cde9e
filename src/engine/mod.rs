//! Everything that runs configured commands: members, suites, and the loop that starts them.
//!
//! Each module uses only those that come after it in this list:
//!
//! | module | job |
//! |---|---|
//! | `commands`, `verify` | the other commands that need worktrees or suites |
//! | `run` | the command `run`, whose dispatcher starts each step that the scheduler allows |
//! | `attempt` | the step in which a member works on a task |
//! | `queue` | the step that tests finished proofs together, and lands them |
//! | `proof` | the step that proves red or green |
//! | `session` | what the steps of one run share, and the way they record facts |
//! | `results` | the suites' results on a commit, cached, and run again if they may be flaky |
//! | `cluster` | attempts and suite runs on other machines |
//! | `member` | starts a script or a coding agent |
//! | `exec` | worktrees, and the one place that starts a configured command |

pub mod attempt;
mod cleanup;
pub mod cluster;
pub mod commands;
mod exec;
pub mod member;
mod notify;
mod proof;
mod queue;
mod results;
pub mod run;
mod session;
pub mod verify;
