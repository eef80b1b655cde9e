//! Decides when a forge is asked again: after a rate limit, and for the next page of a list.

use std::time::{Duration, SystemTime};

use crate::formats::forge::response::Response;
use crate::formats::pattern::pattern;
use crate::model::time::Moment;

/// How often one call is repeated after a rate limit.
pub const MOST_RETRIES: u32 = 4;
/// GitHub's limits start afresh each hour, so a longer wait would come from a wrong clock.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// How long to wait, if `response` says that a rate limit is reached. Such a call had no effect, so
/// even one that posts may be repeated. `retries` counts how often it has been.
///
/// The forge's own word counts first. Without one, GitHub asks for a minute and then for longer.
pub fn pause(response: &Response, retries: u32, now: Moment) -> Option<Duration> {
    let number = |name: &str| response.number(&format!("x-{name}")).or(response.number(name));
    let is_used_up = number("ratelimit-remaining") == Some(0);
    let stated = response.number("retry-after").map(Duration::from_secs);
    let is_limited = match response.status {
        429 => true,
        403 => is_used_up || stated.is_some() || response.body.contains("rate limit"),
        // GraphQL reports it as an error in a response that succeeds.
        200 => pattern!(r#"^\{.*"type": ?"RATE_LIMIT"#).is_match(&response.body),
        _ => false,
    };
    if !is_limited {
        return None;
    }
    let mut until_reset = None;
    if is_used_up && let Some(reset) = number("ratelimit-reset") {
        let now = now.since(Moment(SystemTime::UNIX_EPOCH));
        until_reset =
            Some(Duration::from_secs(reset).saturating_sub(now).max(Duration::from_secs(1)));
    }
    Some(stated.or(until_reset).unwrap_or(Duration::from_secs(60 << retries)).min(LONGEST_PAUSE))
}

/// Whether a list goes on after the page `response`. `so_far` counts its entries up to there.
pub fn has_next_page(response: &Response, so_far: usize) -> bool {
    match response.header("link") {
        Some(links) => links.contains(r#"rel="next""#),
        None => {
            response.number("x-next-page").is_some()
                || response.number("x-total-count").is_some_and(|total| total > so_far as u64)
        }
    }
}
