//! The loop of a run. It starts each step that the scheduler allows on a thread of its own, and then
//! sleeps until a step ends, another process records something, or a time limit is reached.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use super::Reach;
use super::health::Monitor;
use super::revisions::Watcher;
use super::waits::Waits;
use super::warnings::Warnings;
use crate::engine::queue::Queue;
use crate::engine::session::Session;
use crate::engine::{attempt, proof};
use crate::error::{Error, Result};
use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::rules::oversight::breaker;
use crate::rules::schedule::blockers::Blockers;
use crate::rules::schedule::{self, Step};
use crate::store::local;
use crate::sys::stop::Stop;
use crate::sys::{clock, wakeup};

/// How often an item that waits looks for a revised plan, since a commit does not wake it.
const LOOK_AT_PLAN: Duration = Duration::from_secs(5);

enum Wake {
    /// The step with this number has ended.
    StepEnded(usize, Result<()>),
    /// Another process has changed the state.
    StateChanged,
}

struct Dispatcher<'a, 'git> {
    session: &'a Session<'git>,
    queue: &'a Queue,
    reach: Reach,
    /// Stops all steps.
    stop: Stop,
    sender: Sender<Wake>,
    /// The steps that are running, by their number, each with the means to stop it alone.
    active: BTreeMap<usize, (Step, Stop)>,
    last_number: usize,
    /// The proofs on which the suite runs, or has run, ahead of the queue's next round.
    tested_ahead: Option<(Vec<ProofId>, Stop)>,
    monitor: Monitor,
    warnings: Warnings,
    waits: Waits,
    revisions: Watcher,
}

/// Returns when no step is running and none can start, even after a wait. After the first error the
/// other steps are stopped, as they are by Ctrl-C, and their work is saved.
pub fn run(session: &Session, reach: Reach, stop: &Stop) -> Result<()> {
    let (sender, receiver) = mpsc::channel();
    let on_change = sender.clone();
    let _wakeups =
        wakeup::listen(&local::pid_file(session.git, &session.executor.item), move || {
            let _ = on_change.send(Wake::StateChanged);
        })?;
    let mut dispatcher = Dispatcher {
        session,
        queue: &Queue::default(),
        reach,
        stop: stop.child(),
        sender,
        active: BTreeMap::new(),
        last_number: 0,
        tested_ahead: None,
        monitor: Monitor::default(),
        warnings: Warnings::default(),
        waits: Waits::default(),
        revisions: Watcher::default(),
    };
    let mut outcome = Ok(());
    thread::scope(|scope| {
        loop {
            let turn =
                if dispatcher.stop.is_set() { Ok(Duration::MAX) } else { dispatcher.turn(scope) };
            let Dispatcher { waits, stop, queue, .. } = &dispatcher;
            queue.wake();
            let is_idle = dispatcher.active.is_empty() && (!waits.is_waiting || stop.is_set());
            let mut result = Ok(());
            match turn {
                Ok(sleep) => {
                    if !is_idle
                        && let Some(Wake::StepEnded(number, ended)) =
                            waits.receive(session, &receiver, sleep, stop)
                    {
                        dispatcher.active.remove(&number);
                        result = ended;
                    }
                }
                Err(fault) => result = Err(fault),
            }
            if result.is_err() && !dispatcher.stop.is_set() {
                outcome = result;
                dispatcher.stop.stop();
            }
            if is_idle {
                // No round will ask for the results of a run that is still ahead of the queue.
                dispatcher.stop.stop();
                return outcome;
            }
        }
    })
}

impl<'a> Dispatcher<'a, '_> {
    /// Stops the steps that must end, and starts those that may start. Returns how long the loop
    /// may sleep if nothing wakes it.
    fn turn<'scope>(&mut self, scope: &'scope Scope<'scope, 'a>) -> Result<Duration> {
        let session = self.session;
        let Reach::Everything { fail_fast, .. } = self.reach else {
            for step in schedule::steps(&*session.item()?, &self.active_steps(), 0) {
                self.start(scope, step);
            }
            return Ok(Duration::MAX);
        };
        self.waits.begin_turn(session)?;
        let until_health_check = self.monitor.check(session)?;
        let until_out_of_time = self.enforce_limits(fail_fast)?;
        let item = session.item()?;
        let jobs = self.reach.jobs(item.config());
        self.warnings.tell(session.listener, &item, jobs);
        let is_revised = self.revisions.sees_one(session.git, &item, session.listener)?;
        let jobs = if is_revised { 0 } else { jobs };
        for step in schedule::steps(&item, &self.active_steps(), jobs) {
            self.start(scope, step);
        }
        self.test_ahead(scope, &item);
        // A revision is taken in once the loop has ended, so the loop must not wait then.
        if self.active.is_empty() && !is_revised {
            self.waits.when_idle(session)?;
        }
        let until_look_at_plan = if self.waits.is_waiting { LOOK_AT_PLAN } else { Duration::MAX };
        Ok(until_out_of_time.min(until_health_check).min(until_look_at_plan))
    }

    /// Trips the breaker if that is due. Stops all members if the appetite's time is spent, and any
    /// member whose task no longer needs it. Returns the time until the appetite's time is spent.
    fn enforce_limits(&self, fail_fast: bool) -> Result<Duration> {
        let item = self.session.item()?;
        let time_left = breaker::time_left(&item, clock::now());
        let attempts: Vec<_> =
            self.active.values().filter(|(step, _)| step.member().is_some()).collect();

        let mut trip = breaker::trip_on_mass_failure(&item, fail_fast);
        if trip.is_none() && time_left.is_zero() && !attempts.is_empty() {
            trip = breaker::trip_if_spent(&item, clock::now());
        }
        if let Some(trip) = trip
            && item.oversight.tripped.is_none()
        {
            self.session.record(|_| Ok(vec![trip]))?;
        }

        let blockers = Blockers::of(&item);
        for (step, stop) in attempts {
            if time_left.is_zero() || !schedule::is_wanted(&item, &blockers, step) {
                stop.stop();
            }
        }
        Ok(if time_left.is_zero() { Duration::MAX } else { time_left })
    }

    /// This is no step, since nothing waits for it: it leaves its results for the next round to find.
    fn test_ahead<'scope>(&mut self, scope: &'scope Scope<'scope, 'a>, item: &Item) {
        let is_useless =
            |(proofs, _): &mut (Vec<_>, _)| !schedule::queue::may_all_land(item, proofs);
        if let Some((_, stop)) = self.tested_ahead.take_if(is_useless) {
            stop.stop();
        }
        let Some(proofs) = schedule::queue::to_test_ahead(item, &self.active_steps()) else {
            return;
        };
        if self.tested_ahead.as_ref().is_some_and(|(tested, _)| *tested == proofs) {
            return;
        }
        let stop = self.stop.child();
        self.tested_ahead = Some((proofs, stop.clone()));
        let Self { session, queue, .. } = *self;
        // If this run fails to give results, the round meets the same fault and reports it.
        scope.spawn(move || {
            catch_unwind(AssertUnwindSafe(|| queue.test_ahead(session, &stop))).is_ok()
        });
    }

    fn active_steps(&self) -> Vec<&Step> {
        self.active.values().map(|(step, _)| step).collect()
    }

    fn start<'scope>(&mut self, scope: &'scope Scope<'scope, 'a>, step: Step) {
        let Some(slot) = self.waits.admit(self.session, &step) else { return };
        self.last_number += 1;
        let Self { session, queue, last_number: number, .. } = *self;
        let sender = self.sender.clone();
        let stop = self.stop.child();
        self.active.insert(number, (step.clone(), stop.clone()));
        scope.spawn(move || {
            let outcome = perform(session, queue, &step, &stop);
            drop(slot);
            let _ = sender.send(Wake::StepEnded(number, outcome));
        });
    }
}

fn perform(session: &Session, queue: &Queue, step: &Step, stop: &Stop) -> Result<()> {
    let work = || match step {
        Step::Attempt { proof, role, .. } => {
            attempt::run(session, queue, proof.as_ref(), *role, stop)
        }
        Step::Judge(id) => proof::judge(session, id, stop),
        Step::Land(_) => queue.run_round(session, stop),
    };
    // If a step panicked and sent no message, the dispatcher would wait for it for ever.
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.or_else(Error::unless_interrupted),
        Err(_) => {
            Err(Error::environment("the lead has a bug, shown above")
                .hint("run it again to resume"))
        }
    }
}
