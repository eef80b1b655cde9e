//! Clones that share items through a remote, and a team's way from another orchestrator to the lead.

mod configured_hooks;
mod lfs;
mod owner;
mod privacy;
mod pull_request;
mod sync;
mod takeover;

/// Like `TWO_TASKS`, but the must-have needs both.
const TWO_MUST_HAVES: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, covers: [R1]}";
