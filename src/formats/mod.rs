//! Readers of what people, agents and other tools write. They take text and do no I/O.

pub mod lenient;
pub mod markdown;
pub mod pattern;
pub mod plan;
pub mod yaml;
