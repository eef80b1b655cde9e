//! Seeing a run: on a terminal, through a pipe, and afterwards in the report.

mod browser;
mod conventions;
mod live;
mod oversight;
mod page;
mod report;
mod streams;
mod terminal;
