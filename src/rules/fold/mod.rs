//! The fold from an item's events to its state.
//!
//! The fold judges nothing. Each fact says what was decided, so old events keep their meaning
//! however the rules change.
//!
//! The fold never fails either. A fact may name something that is gone, or find a proof in another
//! state than it expects, and then it has no further effect. The functions here that return
//! `Option<()>` return `None` in that case, so that they can use `?`.

mod acts;
mod challenge;
mod forge;
mod history;
mod landing;
mod persons_commits;
mod rebuild;
mod repair;
mod revision;
mod round;
mod team;
#[cfg(test)]
mod tests;
mod work;

use crate::model::event::{Event, Fact, FactKind};
use crate::model::item::Item;
use crate::model::member::provider::Awaited;
use crate::model::oversight::Act;
use crate::model::time::Moment;

/// The state after `event`. There is no state, before or after, until the first intake.
pub fn apply(mut item: Option<Item>, event: &Event) -> Option<Item> {
    for fact in &event.facts {
        if let Fact::Intake(round) = fact {
            item = Some(round::apply(item, round));
        } else if let Some(item) = &mut item {
            charge_time(item, fact, event.at);
            suppose(item, fact, event.at);
            history::record(item, fact, event.at);
        }
    }
    if let Some(item) = &mut item {
        item.oversight.updated = Some(event.at);
    }
    item
}

/// Applies one fact, but charges no time and keeps no history. That is enough for an item that is
/// never stored, such as the one that shadow mode plays on.
pub fn suppose(item: &mut Item, fact: &Fact, at: Moment) {
    apply_fact(item, fact, at);
    let may_change_what_is_stuck = matches!(
        fact,
        Fact::DefectRaised(_)
            | Fact::DefectChanged { .. }
            | Fact::Retried { .. }
            | Fact::Requeued { .. }
    );
    if may_change_what_is_stuck {
        rebuild::detours(item);
    }
    let asks_for_more_work = matches!(
        fact,
        Fact::AttemptStarted(_)
            | Fact::Retried { proof: Some(_) }
            | Fact::Joined(_)
            | Fact::Act(Act::Added { .. } | Act::Reopened { .. })
    );
    if asks_for_more_work {
        item.oversight.closed = false;
        item.oversight.archived = false;
    }
}

/// Only facts that a run itself records move the appetite's clock. So a run that was killed is
/// charged up to its last fact, and not for the time until someone next touches the item.
fn charge_time(item: &mut Item, fact: &Fact, at: Moment) {
    if let Some(since) = item.running
        && fact.kind() == FactKind::RunProgress
    {
        match item.oversight.awaited.take() {
            None => item.time_spent += at.since(since),
            Some(Awaited::Provider) => item.history.provider_waits.push((since, at)),
            Some(Awaited::Slot) => {}
        }
        item.running = Some(at);
    }
}

/// What one run knew of the providers, and what it waited for, does not hold for the next.
fn set_running(item: &mut Item, since: Option<Moment>) {
    item.running = since;
    item.oversight.outages.clear();
    item.oversight.awaited = None;
}

fn apply_fact(item: &mut Item, fact: &Fact, at: Moment) -> Option<()> {
    match fact {
        // `apply` folds an intake, since that may have to create the item.
        Fact::Intake(_) => {}
        Fact::Team(fact) => team::apply(item, fact),
        Fact::Forge(fact) => forge::apply(&mut item.forge, fact),
        Fact::RunStarted => set_running(item, Some(at)),
        Fact::RunEnded => set_running(item, None),
        Fact::Outages(outages) => item.oversight.outages.clone_from(outages),
        Fact::WaitStarted(awaited) => item.oversight.awaited = Some(*awaited),
        Fact::Measured(evidence) => {
            if evidence.commit == item.package.base && item.baseline.is_none() {
                item.baseline = Some(evidence.clone());
            }
            if evidence.commit == item.tip {
                item.evidence = Some(evidence.clone());
            }
        }
        Fact::SuitesRan(runs) => item.history.suite_runs += *runs,
        Fact::TimeSpent(spent) => history::add_time(&mut item.history, spent, at),
        Fact::RanUnconfined { reason } => {
            item.history.unconfined.insert(reason.clone());
        }
        Fact::AttemptStarted(start) => work::start_attempt(item, start, at),
        Fact::AttemptEnded(end) => work::end_attempt(item, end, at)?,
        Fact::RedProven { proof, red } => work::prove_red(item.proofs.get_mut(proof)?, red),
        Fact::GreenProven { proof, green } => work::prove_green(item, proof, green)?,
        Fact::BreaksTried { proof, breaks } => {
            challenge::record_breaks(item.proofs.get_mut(proof)?, breaks)
        }
        Fact::Challenge { proof, step } => challenge::apply(item.proofs.get_mut(proof)?, step)?,
        Fact::Refuted { proof, setback } => work::refute(item, proof, setback)?,
        Fact::Requeued { proof, role, setback } => {
            work::requeue(item.proofs.get_mut(proof)?, *role, setback);
            persons_commits::after_requeue(item.proofs.get_mut(proof)?);
        }
        Fact::Reproved { proof, chain } => work::reprove(item.proofs.get_mut(proof)?, chain),
        Fact::LandingIntended(landing) => item.pending_landing = Some(landing.clone()),
        Fact::LandingDone { .. } => landing::finish(item)?,
        Fact::Retried { proof: None } => work::retry_review(item),
        Fact::Retried { proof: Some(proof) } => {
            work::retry(item, proof)?;
            persons_commits::after_retry(item.proofs.get_mut(proof)?);
        }
        Fact::Skipped { proof, reason } => {
            if !repair::abandon(item, proof) {
                work::skip(item, proof, reason)?;
            }
        }
        Fact::Act(act) => acts::apply(item, act)?,
        Fact::Regrouped(grouping) => {
            grouping.apply(&mut item.tasks);
            rebuild::proofs_restarting(item, &grouping.tasks.iter().cloned().collect());
        }
        Fact::DefectRaised(defect) => {
            item.defects.entry(defect.id.clone()).or_insert_with(|| (**defect).clone());
        }
        Fact::DefectChanged { id, status, note } => {
            let defect = item.defects.get_mut(id)?;
            defect.status = *status;
            defect.note = Some(note.clone());
        }
        Fact::Delivered { commit, rewritten_as, is_edited, .. } => {
            item.oversight.delivered_with_edits = *is_edited;
            item.delivered = Some(commit.clone());
            item.oversight.delivered_as = Some(rewritten_as.as_ref().unwrap_or(commit).clone());
            item.oversight.closed = true;
        }
        Fact::Joined(joined) => persons_commits::join(item, joined),
        Fact::Discarded { .. } => item.oversight.discarded = true,
        Fact::Restored => item.oversight.discarded = false,
    }
    Some(())
}
