//! What this process knows of the models' providers. All the items of one run share it, so a limit
//! that one has met holds for the others too. A new run starts with no knowledge, and simply tries.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::agent;
use super::launch::Launch;
use crate::error::Error;
use crate::formats::agent::preset;
use crate::formats::humanize::{length, time_of_day};
use crate::model::member::provider::{Cause, Outage, ProviderFault};
use crate::model::time::{Moment, Span};
use crate::rules::schedule::availability::Availability;
use crate::sys::clock;

#[derive(Default)]
struct Known {
    availability: Availability,
    /// Why the run has given the provider up, if it has.
    fault: Option<Error>,
}

static PROVIDERS: Mutex<BTreeMap<String, Known>> = Mutex::new(BTreeMap::new());

/// Learns from an attempt that began at `started` by the wall clock, and tells the user of a new outage.
pub fn learn(launch: &Launch, started: Moment, fault: Option<&ProviderFault>) {
    let member = &launch.assignment.member;
    let (Some(agent), Some(provider)) = (member.agent, member.provider()) else { return };
    let mut providers = PROVIDERS.lock();
    let known = providers.entry(provider.clone()).or_default();
    let Some(fault) = fault else { return known.availability.after_success(started) };
    let now = clock::wall();
    let Some(outage) = known.availability.after_fault(member, fault, started, now) else { return };

    let message = &fault.message;
    let news = match (outage.until, outage.cause) {
        (Some(until), Cause::Limit) => format!(
            "{provider} is at its usage limit; waiting until {}, which is in {} ({message})",
            time_of_day(until, &clock::local()),
            length(until.since(now))
        ),
        (Some(until), _) => format!(
            "the provider of {provider} is busy; trying again in {} ({message})",
            Span(until.since(now))
        ),
        (None, cause) => {
            let (what, remedy) = if cause == Cause::Login {
                ("could not log in", preset(agent).login())
            } else {
                (
                    "is rate-limited, or its provider is not answering",
                    "wait for the limit to pass, lengthen `backoff`, or name a `fallback`",
                )
            };
            known.fault = Some(agent::fault(launch, what, message, remedy.to_owned()));
            format!("{provider} {what}, and is not started again in this run")
        }
    };
    drop(providers);
    launch.listener.note(&format!("{}: {news}", launch.assignment.id));
}

/// The outages that last at this moment.
pub fn outages() -> Vec<Outage> {
    let providers = PROVIDERS.lock();
    providers.values().filter_map(|known| known.availability.outage_at(clock::wall())).collect()
}

/// Why the run has given `provider` up.
pub fn fault_of(provider: &str) -> Option<Error> {
    PROVIDERS.lock().get(provider)?.fault.clone()
}
