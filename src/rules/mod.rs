//! All judgment, as pure functions: no I/O and no clock.

pub mod boundary;
pub mod proof;
