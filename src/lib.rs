//! `git exec-lead`. The command line is the interface.

mod error;
mod formats;
mod model;
mod rules;
mod suites;
