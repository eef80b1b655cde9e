//! Every decision that the lead makes, as pure functions: no I/O and no clock.

pub mod confinement;
pub mod defects;
pub mod drafting;
pub mod environment;
pub mod fold;
pub mod forecast;
pub mod forge;
pub mod guard;
pub mod hint;
pub mod intake;
pub mod oversight;
pub mod planning;
pub mod proof;
pub mod roles;
pub mod routing;
pub mod run_time;
pub mod schedule;
pub mod side_by_side;
pub mod takeover;
pub mod team;

#[cfg(test)]
pub mod scenario;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
