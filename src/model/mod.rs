//! Plain types that every layer shares.

pub mod answer;
pub mod attempt;
pub mod chronicle;
pub mod config;
pub mod defect;
pub mod event;
pub mod evidence;
pub mod failure;
pub mod files;
pub mod handoff;
pub mod id;
pub mod item;
pub mod launcher;
pub mod member;
pub mod oversight;
pub mod path;
pub mod plan;
pub mod profile;
pub mod proof;
pub mod results;
pub mod role;
pub mod scope;
pub mod team;
pub mod thresholds;
pub mod time;
pub mod words;
