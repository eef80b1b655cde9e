//! The appetite, and how much of it is spent.

use std::time::Duration;

use serde::Serialize;

use crate::model::attempt::{Attempt, Ending};
use crate::model::config::Appetite;
use crate::model::item::Item;
use crate::model::time::{Moment, Span};

/// One night.
const DEFAULT_TIME: Span = Span::minutes(8 * 60);

/// The handoff's limits, then the policy's. Time always has one.
pub fn appetite(item: &Item) -> Appetite {
    let fallback = Appetite { time: Some(DEFAULT_TIME), ..Appetite::default() };
    item.handoff().appetite.or(&item.config().appetite).or(&fallback)
}

/// Tokens and cost are `None` until some member has reported them.
#[derive(Clone, Debug, Serialize)]
pub struct Spent {
    pub time: Span,
    pub attempts: u64,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

/// Up to `now` or, with none, up to the last event.
pub fn spent(item: &Item, now: Option<Moment>) -> Spent {
    let running = item.running.zip(now).map_or(Duration::ZERO, |(since, now)| now.since(since));
    let counts = |attempt: &&Attempt| {
        attempt
            .end
            .as_ref()
            .is_none_or(|end| matches!(end.ending, Ending::Delivered | Ending::Failed(_)))
    };
    let usages = || item.attempts.iter().map(Attempt::usage);
    Spent {
        time: Span::measured(item.time_spent + running),
        attempts: item.attempts.iter().filter(counts).count() as u64,
        tokens: usages().filter_map(|usage| usage.tokens).reduce(u64::saturating_add),
        cost: usages().filter_map(|usage| usage.cost).reduce(|sum, cost| sum + cost),
    }
}
