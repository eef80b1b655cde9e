//! The plain types that every layer shares. They hold data, and decide nothing.
//!
//! Start with [`item`], which is the whole state of one piece of work. A [`handoff`] brings its
//! [`plan`], each task of the plan gets a [`proof`], and a [`member`] works on a proof in an
//! [`attempt`]. Only [`event`]s are stored, and the state is computed from them.

pub mod answer;
pub mod attempt;
pub mod breaks;
pub mod config;
pub mod confinement;
pub mod decisions;
pub mod defect;
pub mod event;
pub mod evidence;
pub mod failure;
pub mod files;
pub mod forge;
pub mod handoff;
pub mod history;
pub mod id;
pub mod item;
pub mod launcher;
pub mod member;
pub mod oversight;
pub mod path;
pub mod plan;
pub mod proof;
pub mod reading;
pub mod results;
pub mod role;
pub mod run_time;
pub mod scope;
pub mod string_enum;
pub mod table;
pub mod takeover;
pub mod team;
pub mod time;
