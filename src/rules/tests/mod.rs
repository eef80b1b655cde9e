//! Tests of the rules working together, each on a [`Scenario`](super::scenario::Scenario).

mod auto;
mod breaker;
mod challenge;
mod coverage;
mod defects;
mod gates;
mod handoff_gaps;
mod health;
mod list_order;
mod objections;
mod queue;
mod retries;
mod review;
mod rewording;
mod scheduling;
