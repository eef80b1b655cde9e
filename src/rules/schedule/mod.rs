//! Which steps of a run may start now.
//!
//! There are no waves. A proof starts as soon as a slot is free, its files overlap those of no
//! proof in flight, and its dependencies have landed or can be built on while they are queued.
//! [`list_order`] says when it need not wait for the task that the plan merely lists before it.

mod assignment;
pub mod availability;
pub mod blockers;
pub mod dependencies;
pub mod list_order;
pub mod member_choice;
pub mod overlap;
pub mod queue;
pub mod ranking;
mod readiness;
mod step;

use std::collections::HashSet;

use assignment::Assigner;
use blockers::Blockers;
pub use blockers::{admits_members, is_halted};
pub use dependencies::waits_for;
pub use readiness::{
    attestable, is_by_hand, is_review_due, is_wanted, may_start, may_start_on, ready,
};
pub use step::Step;

use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::member::provider::Outage;
use crate::model::proof::Phase;

/// The steps to start now, beside the `active` ones that are already running.
///
/// At most `jobs` proofs are in flight. A proof is in flight from its first attempt until it lands,
/// or until other work can be built on it in the queue. With one job nothing is built ahead, so
/// each task starts only when the one before it has landed.
pub fn steps(item: &Item, active: &[&Step], jobs: usize) -> Vec<Step> {
    let mut steps = Vec::new();
    if !item.is_accepted() {
        return steps;
    }
    let blockers = Blockers::of(item);

    let batch = queue::batch(item, &blockers);
    let is_landing = active.iter().any(|step| matches!(step, Step::Land(_)));
    if !batch.is_empty() && !is_landing {
        steps.push(Step::Land(batch.iter().map(|proof| proof.id.clone()).collect()));
    }
    // The breaks run beside the queue, which may be waiting for them.
    for proof in item.proofs.values().filter(|proof| proof.awaits_breaks()) {
        let step = Step::Judge(proof.id.clone());
        if !active.contains(&&step) && !is_halted(item, &blockers) && !blockers.block(proof) {
            steps.push(step);
        }
    }
    if is_halted(item, &blockers) || queue::has_replays(&batch) {
        return steps;
    }

    let busy: HashSet<&ProofId> = active.iter().flat_map(|step| step.proofs()).collect();
    for proof in item.proofs.values() {
        let is_delivered = matches!(proof.phase(), Phase::ProvingRed | Phase::ProvingGreen);
        if is_delivered && !busy.contains(&proof.id) && !blockers.block(proof) {
            steps.push(Step::Judge(proof.id.clone()));
        }
    }
    // A pause or a tripped breaker starts no member. Work that is already paid for is still judged
    // and landed, by the steps above.
    if !admits_members(item, &blockers) {
        return steps;
    }

    let mut assigner = Assigner {
        item,
        blockers: &blockers,
        busy: &busy,
        can_be_built_on: if jobs > 1 {
            queue::can_be_built_on(item, &batch)
        } else {
            HashSet::new()
        },
        members_at_work: active.iter().filter_map(|step| step.member()).collect(),
        jobs,
    };
    steps.extend(assigner.attempts_at_proofs());
    if active.is_empty() && steps.is_empty() && readiness::may_review_start(item, &blockers) {
        steps.extend(assigner.attempt_at_review());
    }
    steps
}

/// If the item has nothing to start: the outages whose end would each give it something.
pub fn outages_holding_work(item: &Item) -> Vec<&Outage> {
    if item.oversight.outages.is_empty() || !steps(item, &[], 1).is_empty() {
        return Vec::new();
    }
    let holds_work = |outage: &&Outage| {
        let mut supposed = item.clone();
        supposed.oversight.outages.retain(|other| other != *outage);
        !steps(&supposed, &[], 1).is_empty()
    };
    item.oversight.outages.iter().filter(holds_work).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::config::CONFIG_PATH;
    use crate::model::event::Fact;
    use crate::model::member::provider::Cause;
    use crate::rules::scenario::{ONE_TASK, Scenario};

    #[test]
    fn an_outage_holds_work_only_if_nothing_else_can_start() {
        let holding = |keys: &str| {
            let mut scenario = Scenario::new(ONE_TASK);
            let agent = format!("agent = 'claude'\n{keys}");
            scenario.edit(CONFIG_PATH, "command = 'member'", &agent);
            scenario.configure(
                "[members.spare]\nrole = 'test-implementer'\nagent = 'codex'\nfrom_attempt = 2",
            );
            scenario.hand_over();
            let outage = Outage { provider: "claude".into(), cause: Cause::Limit, until: None };
            scenario.record(vec![Fact::Outages(vec![outage])]);
            outages_holding_work(scenario.item()).len()
        };
        assert_eq!(holding(""), 1);
        assert_eq!(holding("fallback = 'spare'"), 0);
    }
}
