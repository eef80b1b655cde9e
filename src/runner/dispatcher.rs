//! Starts each step that the scheduler allows on a thread of its own, and sleeps until one ends.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use super::session::Session;
use super::{Reach, attempt, queue, verdict};
use crate::error::{Error, Result};
use crate::model::role::Role;
use crate::rules::schedule::{self, Step};
use crate::sys::stop::Stop;

/// Returns when nothing more can be done. After the first error the other jobs are stopped, as
/// by Ctrl-C, and their work is saved.
pub fn run(session: &Session, reach: Reach, stop: &Stop) -> Result<()> {
    let stop = stop.child();
    let (sender, receiver) = mpsc::channel();
    let mut active: BTreeMap<usize, Step> = BTreeMap::new();
    let (mut started, mut outcome) = (0, Ok(()));
    thread::scope(|scope| {
        loop {
            let next =
                if stop.is_set() { Ok(Vec::new()) } else { next_steps(session, reach, &active) };
            let mut result = next.map(|steps| {
                for step in steps {
                    started += 1;
                    active.insert(started, step.clone());
                    let (job, sender, stop) = (started, sender.clone(), stop.child());
                    scope.spawn(move || sender.send((job, perform(session, &step, &stop))));
                }
            });
            let is_idle = active.is_empty();
            if result.is_ok()
                && !is_idle
                && let Ok((job, ended)) = receiver.recv()
            {
                active.remove(&job);
                result = ended;
            }
            if result.is_err() && !stop.is_set() {
                outcome = result;
                stop.stop();
            }
            if is_idle {
                return outcome;
            }
        }
    })
}

fn next_steps(
    session: &Session,
    reach: Reach,
    active: &BTreeMap<usize, Step>,
) -> Result<Vec<Step>> {
    let (item, active) = (session.item()?, active.values().collect::<Vec<_>>());
    let usual = item.config().run.max_parallel.get() as usize;
    Ok(match reach {
        Reach::Everything { jobs } => schedule::steps(&item, &active, jobs.unwrap_or(usual)),
        Reach::Queue => schedule::steps(&item, &active, usual)
            .into_iter()
            .filter(|step| !step.starts_a_member())
            .collect(),
    })
}

fn perform(session: &Session, step: &Step, stop: &Stop) -> Result<()> {
    let job = || match step {
        Step::Attempt(proof, role) => attempt::run(session, Some(proof), *role, stop),
        Step::Review => attempt::run(session, None, Role::Validate, stop),
        Step::Judge(proof) => verdict::run(session, proof, stop),
        Step::Land(proofs) => queue::run(session, proofs, stop),
    };
    // A job that died without a word would leave the dispatcher waiting for ever.
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| {
        Err(Error::environment("the lead has a bug, shown above").hint("run it again to resume"))
    })
}
