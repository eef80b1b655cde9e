//! Judges commits by what they and their base say, for the hooks, `check` and `verify`.

pub mod finding;
pub mod ledger;
pub mod lookup;
pub mod marks;
pub mod paperwork;
pub mod policy;
pub mod series;
