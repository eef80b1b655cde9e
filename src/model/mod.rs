//! Plain types that every layer shares.

pub mod config;
pub mod failure;
pub mod files;
pub mod id;
pub mod path;
pub mod plan;
pub mod results;
pub mod role;
pub mod time;
pub mod words;
