//! All judgment, as pure functions: no I/O and no clock.

pub mod authority;
pub mod boundary;
pub mod breaker;
pub mod casting;
pub mod charts;
pub mod confinement;
pub mod context;
pub mod coverage;
pub mod decision;
pub mod delivery;
pub mod drafting;
pub mod excerpts;
pub mod fold;
pub mod forecast;
pub mod gates;
pub mod graph;
pub mod guard;
pub mod health;
pub mod holds;
pub mod intake;
pub mod leftovers;
pub mod lineup;
pub mod message;
pub mod metrics;
pub mod narration;
pub mod outlook;
pub mod overlap;
pub mod permit;
pub mod progress;
pub mod proof;
pub mod queue;
pub mod report;
pub mod rollback;
pub mod routing;
pub mod schedule;
pub mod shaping;
pub mod standing;
pub mod takeover;
pub mod tally;
pub mod team;
pub mod timeline;

#[cfg(test)]
mod simulation;
