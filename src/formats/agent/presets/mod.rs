//! One preset for each coding agent, and the list of them.
//!
//! An agent that speaks the Agent Client Protocol needs none of its own. To add one:
//!
//! 1. Add a variant to [`Agent`], and run `git exec-lead schema --into schemas`. The variant's word
//!    is what users write as `agent`, and the name of the agent's program.
//! 2. Add a file here with a type that implements [`Preset`]. `codex.rs` is the shortest example.
//! 3. Add its arm to [`preset`].
//! 4. If it brings a new provider, add that provider's key to `PROVIDER_KEYS` in `../providers.rs`.
//! 5. Add the files from which it takes instructions to those that
//!    `rules/roles/protected_files.rs` protects, so that one role cannot instruct the next.

mod acp;
mod claude;
mod codex;
mod event_fields;
mod gemini;
mod opencode;

use super::preset::Preset;
use crate::model::member::Agent;

pub fn preset(agent: Agent) -> &'static dyn Preset {
    match agent {
        Agent::Claude => &claude::Claude,
        Agent::Codex => &codex::Codex,
        Agent::Gemini => &gemini::Gemini,
        Agent::OpenCode => &opencode::OpenCode,
        Agent::Acp => &acp::Acp,
    }
}
