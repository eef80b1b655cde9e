//! Reads what people, agents and other tools write, and formats text for people. Nothing here does
//! I/O.
//!
//! `plan/` and `agent/` each say how to add another plan format or agent. `node/` and `markdown/`
//! are the parsers that the readers share.

pub mod agent;
pub mod answer;
pub mod commit_subject;
pub mod config;
pub mod decisions;
pub mod encoding;
mod escape;
pub mod forge;
pub mod handoff;
pub mod headings;
pub mod humanize;
pub mod markdown;
pub mod node;
pub mod one_line;
pub mod parity;
pub mod pattern;
pub mod plan;
pub mod schema;
pub mod shell;
pub mod spec;
pub mod suggestion;
pub mod template;
pub mod tracker;

#[cfg(test)]
mod tests;
