//! Records when things happened to an item.
//!
//! It looks at what a fact did to the item rather than at the fact, so most facts need no code here.

use crate::model::event::Fact;
use crate::model::history::{History, PhaseChange};
use crate::model::item::Item;
use crate::model::run_time::TimeSpent;
use crate::model::time::Moment;

/// `item` is the state after `fact` has been applied.
pub fn record(item: &mut Item, fact: &Fact, at: Moment) {
    let proofs = fact.proofs(item).into_iter();
    let phases: Vec<_> = proofs.map(|proof| (proof.id.clone(), proof.phase())).collect();
    let history = &mut item.history;
    history.last = history.last.max(Some(at));

    let newly_charged = item.time_spent.saturating_sub(history.charged);
    history.charged = item.time_spent;
    if let Some(from) = at.0.checked_sub(newly_charged).map(Moment)
        && from < at
    {
        add_charged_period(history, from, at);
    }

    let suite = match fact {
        Fact::RedProven { red, .. } => Some(red.evidence.took),
        Fact::GreenProven { green, .. } => Some(green.evidence.took),
        _ => None,
    };
    for (proof, phase) in phases {
        let changes = history.phase_changes.entry(proof).or_default();
        if changes.last().is_none_or(|last| last.phase != phase) {
            changes.push(PhaseChange { phase, at, suite });
        }
    }
    if let Fact::Requeued { setback, .. } = fact {
        history.requeues.push(setback.failure.kind);
    }
}

/// `spent` is the stretch of a run that ended `at`.
pub fn add_time(history: &mut History, spent: &TimeSpent, at: Moment) {
    history.metered_since.get_or_insert(at.0.checked_sub(spent.total()).map_or(at, Moment));
    history.time_spent.add(spent);
}

/// A period that starts where the last one ended only makes that one longer.
fn add_charged_period(history: &mut History, from: Moment, to: Moment) {
    match history.charged_periods.last_mut() {
        Some((_, last_end)) if *last_end == from => *last_end = to,
        _ => history.charged_periods.push((from, to)),
    }
}
