//! Decides what members and suites may reach, and explains what they were denied.
//!
//! - [`known_paths`]: where programs keep their caches and their credentials.
//! - [`secrets`]: which variables and settings hold a credential.
//! - [`agent_files`]: what an attempt is shown of the user's folder for its agent.
//! - [`denials`]: what a command was denied, going by its output.
//! - `seatbelt`: the profile that enforces the limits on macOS.

pub mod agent_files;
pub mod denials;
pub mod known_paths;
#[cfg(any(target_os = "macos", test))]
pub mod seatbelt;
pub mod secrets;

use std::collections::BTreeMap;

/// The lead's own environment variables.
pub type Variables = BTreeMap<String, String>;

/// Whether `name` matches one of `patterns`. A pattern is a name, or a prefix followed by `*`.
pub fn is_listed(patterns: &[impl AsRef<str>], name: &str) -> bool {
    patterns.iter().any(|pattern| match pattern.as_ref().strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == pattern.as_ref(),
    })
}

/// Whether `word` stands in `text` with no letter, digit or underscore beside it.
pub fn mentions(text: &str, word: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part)
    })
}
