//! Readers of what people, agents and other tools write. They take text and do no I/O.

pub mod agent;
pub mod amount;
pub mod answer;
pub mod config;
pub mod decisions;
pub mod handoff;
pub mod headings;
pub mod lenient;
pub mod markdown;
pub mod parity;
pub mod pattern;
pub mod plan;
pub mod schema;
pub mod shell;
pub mod spec;
pub mod subject;
mod syntax;
pub mod template;
mod toml;
pub mod tracker;
pub mod yaml;
