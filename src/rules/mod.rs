//! All judgment, as pure functions: no I/O and no clock.

pub mod authority;
pub mod boundary;
pub mod breaker;
pub mod casting;
pub mod coverage;
pub mod delivery;
pub mod drafting;
pub mod fold;
pub mod forecast;
pub mod gate;
pub mod graph;
pub mod holds;
pub mod intake;
pub mod lineup;
pub mod message;
pub mod narration;
pub mod outlook;
pub mod overlap;
pub mod proof;
pub mod report;
pub mod routing;
pub mod schedule;
pub mod shaping;
