//! Plays the rest of an item through, to see when its last proof would land.
//!
//! It follows the scheduler's rules on rank, dependencies, slots, overlapping files and bootstraps.
//! Calling `schedule::steps` at every landing would take time in the square of the plan's size, so
//! this keeps a list of ready proofs of its own. A test checks that the two agree.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Phase, Slot};
use crate::model::role::Role;
use crate::rules::schedule::overlap::Footprint;
use crate::rules::schedule::{dependencies, member_choice};

/// Limits how many ready proofs are looked at, over the whole dry run, in the search for one whose
/// files are free. A plan of up to about 450 proofs is searched in full. A larger one may come out
/// too long.
const SEARCH_BUDGET: usize = 200_000;

/// The seconds until every proof has landed. `left` has the seconds that each of `item.proofs`
/// still needs.
pub fn length(item: &Item, left: &[f64], jobs: usize) -> f64 {
    let is_open = |index: usize| !item.proofs[index].phase().is_settled();
    let mut open_needs = vec![0_usize; left.len()];
    let mut dependents = vec![Vec::new(); left.len()];
    for (index, needs) in dependencies::of_item(item).needs.iter().enumerate() {
        for &need in needs {
            if is_open(need) && is_open(index) {
                open_needs[index] += 1;
                dependents[need].push(index);
            }
        }
    }

    let mut run = DryRun {
        item,
        left,
        jobs,
        footprints: left.iter().map(|_| OnceCell::new()).collect(),
        ready: BTreeSet::new(),
        running: Vec::new(),
        now: 0.0,
    };
    for (index, count) in open_needs.iter().enumerate() {
        if is_open(index) && *count == 0 {
            run.release(index);
        }
    }
    loop {
        run.fill_slots();
        let landings = run.running.iter().map(|running| running.lands_at);
        let Some(next) = landings.min_by(f64::total_cmp) else { return run.now };
        run.now = next;
        let landed: Vec<_> = run.running.extract_if(.., |it| it.lands_at <= next).collect();
        for &dependent in landed.iter().flat_map(|it| &dependents[it.index]) {
            open_needs[dependent] -= 1;
            if open_needs[dependent] == 0 {
                run.release(dependent);
            }
        }
    }
}

/// The seconds of work that are left for the busiest member with a territory. Such a member works
/// on one task at a time, so the item cannot end sooner than that.
pub fn busiest_member(item: &Item, left: &[f64]) -> f64 {
    let mut members = item.config().roles.values().chain(item.config().members.values());
    if members.all(|member| member.territory.is_empty()) {
        return 0.0;
    }
    let mut loads: HashMap<&str, f64> = HashMap::new();
    for (proof, left) in item.proofs.values().zip(left) {
        let roles: &[Role] = match proof.phase() {
            Phase::Tests => &[Role::Test, Role::Implement],
            Phase::ProvingRed | Phase::Code => &[Role::Implement],
            _ => &[],
        };
        for role in roles {
            if let Some(chosen) = member_choice::choose(item, Some(proof), *role)
                && !chosen.member.territory.is_empty()
            {
                *loads.entry(chosen.name).or_default() += left / roles.len() as f64;
            }
        }
    }
    loads.into_values().fold(0.0, f64::max)
}

/// A proof is known here by its index in `item.proofs`, which is also its rank.
struct DryRun<'a> {
    item: &'a Item,
    left: &'a [f64],
    jobs: usize,
    /// Each proof's files, worked out when they are first needed.
    footprints: Vec<OnceCell<Footprint>>,
    /// The proofs that wait only for a slot, or for their files to be free.
    ready: BTreeSet<usize>,
    running: Vec<Running>,
    now: f64,
}

struct Running {
    index: usize,
    lands_at: f64,
}

impl DryRun<'_> {
    /// Takes up a proof whose dependencies have all landed. It waits for a slot only if it needs a
    /// member and has no slot yet.
    fn release(&mut self, index: usize) {
        let proof = &self.item.proofs[index];
        if proof.phase().awaited_role().is_some() && proof.slot != Slot::Held {
            self.ready.insert(index);
        } else {
            self.running.push(Running { index, lands_at: self.now + self.left[index] });
        }
    }

    fn fill_slots(&mut self) {
        let is_bootstrap = |index: usize| self.item.proofs[index].kind == TestsKind::Bootstrap;
        let footprint = |index: usize| {
            self.footprints[index]
                .get_or_init(|| Footprint::of(self.item, &self.item.proofs[index]))
        };
        let first_new = self.running.len();
        let search_depth = (SEARCH_BUDGET / self.left.len().max(1)).max(self.jobs);
        for index in self.ready.iter().copied().take(search_depth) {
            let bootstrap_runs = self.running.iter().any(|other| is_bootstrap(other.index));
            let bootstrap_waits = is_bootstrap(index) && !self.running.is_empty();
            if self.running.len() >= self.jobs || bootstrap_runs || bootstrap_waits {
                break;
            }
            if !self.running.iter().any(|other| footprint(other.index).overlaps(footprint(index))) {
                self.running.push(Running { index, lands_at: self.now + self.left[index] });
            }
        }
        for started in &self.running[first_new..] {
            self.ready.remove(&started.index);
        }
    }
}
