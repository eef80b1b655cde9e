//! The waits of one item for what it shares with the others: the providers and the slots.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::slots::{self, Taken};
use crate::engine::member::providers;
use crate::engine::session::Session;
use crate::error::Result;
use crate::model::config::Config;
use crate::model::event::Fact;
use crate::model::item::Item;
use crate::model::member::Member;
use crate::model::member::provider::{Awaited, Outage};
use crate::model::run_time::Occupation;
use crate::rules::schedule::{self, Step};
use crate::sys::stop::Stop;

/// A reset is a time on the wall clock, so no single sleep could wait for it on a laptop.
const POLL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Waits {
    /// The outages that the last turn knew of.
    outages: Vec<Outage>,
    /// Whether the last turn had to leave an attempt unstarted.
    lacks_slot: bool,
    /// Whether the item has nothing under way, and will have work again.
    pub is_waiting: bool,
}

impl Waits {
    /// Brings the outages in the item's state up to date, since the scheduler goes by those.
    pub fn begin_turn(&mut self, session: &Session) -> Result<()> {
        *self = Self { outages: outages_of(&session.executor.config), ..Self::default() };
        let is_news = |item: &Item| item.oversight.outages != self.outages;
        session.record_if(is_news, Fact::Outages(self.outages.clone()))
    }

    /// `None` if `step` must wait. Only a step that starts a member takes a slot.
    pub fn admit(&mut self, session: &Session, step: &Step) -> Option<Option<Taken>> {
        if step.member().is_none() {
            return Some(None);
        }
        let taken = slots::FOR_MEMBERS.try_take();
        // The slot may have come free since the turn began, because its member met an outage.
        if taken.is_none() || outages_of(&session.executor.config) != self.outages {
            self.lacks_slot = true;
            return None;
        }
        Some(taken)
    }

    /// For an item with no step running: records what it waits for, if anything. It fails if all its
    /// work is for providers that the run has given up.
    pub fn when_idle(&mut self, session: &Session) -> Result<()> {
        let item = session.item()?;
        let holding = schedule::outages_holding_work(&item);
        let awaited = if self.lacks_slot {
            Awaited::Slot
        } else if holding.iter().any(|outage| outage.until.is_some()) {
            Awaited::Provider
        } else {
            return holding
                .iter()
                .find_map(|it| providers::fault_of(&it.provider))
                .map_or(Ok(()), Err);
        };
        self.is_waiting = true;
        session
            .record_if(|item| item.oversight.awaited != Some(awaited), Fact::WaitStarted(awaited))
    }

    /// Waits for a message for at most `limit`. It returns sooner if another turn could start more.
    pub fn receive<T>(
        &self,
        session: &Session,
        messages: &Receiver<T>,
        limit: Duration,
        stop: &Stop,
    ) -> Option<T> {
        if (stop.is_set() && !self.is_waiting) || (self.outages.is_empty() && !self.lacks_slot) {
            return messages.recv_timeout(limit).ok();
        }
        let poll = || self.poll(session, messages, limit, stop);
        let timesheet = &session.executor.timesheet;
        match (self.is_waiting, self.lacks_slot) {
            (true, true) => timesheet.count(Occupation::Members, poll),
            (true, false) => timesheet.count(Occupation::Provider, poll),
            (false, _) => poll(),
        }
    }

    fn poll<T>(
        &self,
        session: &Session,
        messages: &Receiver<T>,
        limit: Duration,
        stop: &Stop,
    ) -> Option<T> {
        let started = Instant::now();
        loop {
            let message = messages.recv_timeout(limit.min(POLL)).ok();
            let has_changed = (self.lacks_slot && slots::FOR_MEMBERS.has_free())
                || outages_of(&session.executor.config) != self.outages;
            if message.is_some() || has_changed || stop.is_set() || started.elapsed() >= limit {
                return message;
            }
        }
    }
}

/// The present outages of the providers that `config` uses.
fn outages_of(config: &Config) -> Vec<Outage> {
    let mut outages = providers::outages();
    outages.retain(|outage| {
        let members = config.roles.values().chain(config.members.values());
        members.filter_map(Member::provider).any(|provider| provider == outage.provider)
    });
    outages
}
