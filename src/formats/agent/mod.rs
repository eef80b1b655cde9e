//! How to start each coding agent without a terminal, and how to read what it prints.
//!
//! What is particular to one agent is under `presets/`, whose module comment says how to add
//! another.

pub mod acp;
pub mod login;
mod output;
mod preset;
mod presets;
pub mod providers;
mod reset;
mod transcript;

pub use self::output::{in_words, read};
pub use self::preset::{Call, OwnFolder, OwnSettings, Permit, StandIn};
pub use self::presets::preset;
pub use self::reset::stated_reset;
pub use self::transcript::{Transcript, Trouble};
use crate::model::member::Agent;

/// The longest prompt. Codex refuses one of over a mebibyte, and a model's window is smaller still.
/// An agent is told to read a longer brief from its file.
const MAX_PROMPT_BYTES: usize = 256 << 10;

/// Whether `prompt` would reach the model byte for byte.
pub fn carries(agent: Agent, prompt: &str) -> bool {
    prompt.len() <= MAX_PROMPT_BYTES && !preset(agent).rewrites(prompt)
}
