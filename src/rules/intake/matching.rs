//! Matches each task of a revised plan with the task of the item that it continues, if any.
//!
//! A task's text counts for more than its id, because most plans number their tasks by position.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use crate::formats::plan::normalized_text::{self, NormalizedText};
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::plan::{Plan, Task};
use crate::model::proof::Proof;

/// A task of the revised plan.
pub struct Match<'a> {
    pub new: &'a Task,
    /// The same task as the item has it now. `None` if the task is new.
    pub old: Option<&'a Task>,
    /// Its id in the item.
    pub id: TaskId,
}

struct Entry<'a> {
    task: &'a Task,
    wording: NormalizedText,
    phase: String,
    /// The title of the task before it, which tells tasks with the same text apart.
    follows: String,
}

fn entries<'a>(tasks: impl Iterator<Item = &'a Task>) -> Vec<Entry<'a>> {
    let mut previous = String::new();
    let entry = |task| {
        let wording = NormalizedText::of(task);
        let follows = std::mem::replace(&mut previous, wording.title.clone());
        Entry { task, wording, phase: normalized_text::phase(task), follows }
    };
    tasks.map(entry).collect()
}

/// The old and the new tasks, and the pairs that have been found so far.
struct Pairing<'a, 'b> {
    old: &'b [Entry<'a>],
    new: &'b [Entry<'a>],
    /// For each new task, the index of the old one.
    partner: Vec<Option<usize>>,
    /// For each old task, whether it has a partner.
    is_taken: Vec<bool>,
}

impl<'a, 'b> Pairing<'a, 'b> {
    /// Pairs the unpaired tasks that have equal keys, in their order. Only old tasks for which
    /// `is_eligible` holds take part.
    fn pair_by<K: Eq + Hash>(
        &mut self,
        key: impl Fn(&'b Entry<'a>) -> K,
        is_eligible: impl Fn(&Entry) -> bool,
    ) {
        let mut free: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (at, old) in self.old.iter().enumerate() {
            if !self.is_taken[at] && is_eligible(old) {
                free.entry(key(old)).or_default().push_back(at);
            }
        }
        for (new, partner) in self.new.iter().zip(&mut self.partner) {
            if partner.is_none()
                && let Some(at) = free.get_mut(&key(new)).and_then(VecDeque::pop_front)
            {
                *partner = Some(at);
                self.is_taken[at] = true;
            }
        }
    }
}

/// Comparing each old title with each new one is given up above this many pairs.
const MOST_COMPARISONS: usize = 250_000;

impl Pairing<'_, '_> {
    /// Pairs the unpaired tasks whose titles have more than half of their words in common, the most
    /// alike first.
    fn pair_by_likeness(&mut self, is_eligible: impl Fn(&Entry) -> bool) {
        let old =
            (0..self.old.len()).filter(|at| !self.is_taken[*at] && is_eligible(&self.old[*at]));
        let old: Vec<_> = old.map(|at| (at, words(&self.old[at]))).collect();
        let new = (0..self.new.len()).filter(|at| self.partner[*at].is_none());
        let new: Vec<_> = new.map(|at| (at, words(&self.new[at]))).collect();
        if old.len() * new.len() > MOST_COMPARISONS {
            return;
        }
        let mut pairs = Vec::new();
        for (old_at, old_words) in &old {
            for (new_at, new_words) in &new {
                let percent = likeness(old_words, new_words);
                // The same title under another heading is another task.
                let is_namesake = self.old[*old_at].wording.title
                    == self.new[*new_at].wording.title
                    && self.old[*old_at].phase != self.new[*new_at].phase;
                if percent > 50 && !is_namesake {
                    pairs.push((Reverse(percent), old_at.abs_diff(*new_at), *old_at, *new_at));
                }
            }
        }
        pairs.sort();
        for (_, _, old_at, new_at) in pairs {
            if !self.is_taken[old_at] && self.partner[new_at].is_none() {
                self.partner[new_at] = Some(old_at);
                self.is_taken[old_at] = true;
            }
        }
    }
}

fn words(entry: &Entry) -> HashSet<String> {
    let words = entry.wording.title.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// How much of two titles is shared, in percent. A word counts by its length, so "a" counts little.
fn likeness(one: &HashSet<String>, other: &HashSet<String>) -> usize {
    let shared: usize = one.intersection(other).map(String::len).sum();
    let all: usize = one.iter().chain(other).map(String::len).sum();
    200 * shared / all.max(1)
}

/// One match for each task of `plan`, in its order.
pub fn of<'a>(item: &'a Item, plan: &'a Plan) -> Vec<Match<'a>> {
    let old = entries(item.tasks.values());
    let new = entries(plan.tasks.iter());
    let ids_are_names = plan.format.names_its_tasks() && item.package.plan.format.names_its_tasks();
    let with_history = tasks_with_history(item);
    // Where ids are names and not numbers, a task without any history just takes its new id.
    let may_move = |old: &Entry| !ids_are_names || with_history.contains(&old.task.id);
    let repeated: HashSet<_> = repeated_titles(&old).chain(repeated_titles(&new)).collect();
    let is_unique = |old: &Entry| may_move(old) && !repeated.contains(old.wording.title.as_str());

    let partner = vec![None; new.len()];
    let is_taken = vec![false; old.len()];
    let mut pairing = Pairing { old: &old, new: &new, partner, is_taken };
    // First the tasks whose text is unchanged, from the strictest key to the loosest.
    if ids_are_names {
        pairing.pair_by(|it| (it.task.id_in_plan(), &it.wording), |_| true);
    }
    pairing.pair_by(|it| (&it.wording, &it.phase, &it.follows), may_move);
    pairing.pair_by(|it| (&it.wording, &it.phase), may_move);
    // "Write the tests" under another heading is another task, unless there is only one.
    pairing.pair_by(|it| &it.wording, is_unique);

    // The rest are reworded, new or gone.
    if ids_are_names {
        pairing.pair_by(|it| it.task.id_in_plan(), |_| true);
    }
    pairing.pair_by(|it| &it.wording.title, is_unique);
    if !ids_are_names {
        pairing.pair_by_likeness(|old| old.task.place.is_some() && !old.task.retired);
    }
    // The same number does not make two texts the same task, so landed work is never paired by it.
    let is_replaceable = |old: &Entry| {
        old.task.place.is_some() && !item.proof_for(&old.task.id).is_some_and(Proof::outlives_plan)
    };
    pairing.pair_by(|it| it.task.id_in_plan(), is_replaceable);

    let mut used: HashSet<TaskId> = item.tasks.keys().cloned().collect();
    if !ids_are_names {
        used.extend(with_history.iter().map(|id| (*id).clone()));
    }
    let planned: HashSet<_> = plan.tasks.iter().map(|task| &task.id).collect();
    let matched = |(new, partner): (&'a Task, Option<usize>)| {
        let old = partner.map(|at| old[at].task);
        let id = match old {
            Some(old) => old.id.clone(),
            None => unused_id(&new.id, &planned, &mut used),
        };
        Match { new, old, id }
    };
    plan.tasks.iter().zip(pairing.partner).map(matched).collect()
}

fn repeated_titles<'b>(entries: &'b [Entry]) -> impl Iterator<Item = &'b str> {
    let mut seen = HashSet::new();
    entries.iter().map(|it| it.wording.title.as_str()).filter(move |title| !seen.insert(*title))
}

/// The ids that an attempt, a defect or a person's decision refers to, even if the task is gone.
fn tasks_with_history(item: &Item) -> HashSet<&TaskId> {
    let started = item.proofs.values().filter(|proof| {
        proof.outlives_plan()
            || proof.chain.is_some()
            || proof.skip_reason().is_some()
            || !proof.messages.is_empty()
    });
    let attempted = item.attempts.iter().flat_map(|attempt| &attempt.start.id.task);
    let in_defects = item.defects.values().flat_map(|defect| &defect.task);
    let mirrored = item.oversight.mirrors.keys();
    started
        .flat_map(|proof| &proof.tasks)
        .chain(attempted)
        .chain(in_defects)
        .chain(mirrored)
        .collect()
}

/// The plan's own id if the item has not used it, and otherwise that id with `-2`, `-3`, ….
fn unused_id(wanted: &TaskId, planned: &HashSet<&TaskId>, used: &mut HashSet<TaskId>) -> TaskId {
    let mut id = wanted.clone();
    let mut nth = 1;
    while used.contains(&id) || (nth > 1 && planned.contains(&id)) {
        nth += 1;
        id = TaskId::like(&format!("{wanted:.40}-{nth}"));
    }
    used.insert(id.clone());
    id
}
