//! Plays the work that has landed through again, with the times that it really took.

use std::collections::HashMap;
use std::time::Duration;

use super::{dry_run, time_worked, unstarted_item};
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::plan::Task;

pub struct Replay {
    /// The same tasks, before any work on them.
    item: Item,
    /// The seconds that each of its proofs takes.
    lengths: Vec<f64>,
}

impl Replay {
    /// The tasks of `item` that are over, in the plan's order.
    pub fn tasks_of(item: &Item) -> Vec<Task> {
        let is_over =
            |task: &&Task| item.proof_for(&task.id).is_some_and(|it| it.phase().is_settled());
        item.tasks.values().filter(is_over).cloned().collect()
    }

    /// `tasks` are those of [`Replay::tasks_of`], whose dependencies may have been changed.
    pub fn new(real: &Item, tasks: Vec<Task>) -> Self {
        let mut worked: HashMap<&TaskId, Duration> = HashMap::new();
        for (id, time) in time_worked(real, None) {
            if let Some(proof) = real.proofs.get(id) {
                *worked.entry(proof.first_task()).or_default() += time;
            }
        }
        let mut item = unstarted_item::with_tasks(tasks);
        item.package.config = real.config().clone();
        let mut lengths = Vec::with_capacity(item.proofs.len());
        for proof in item.proofs.values() {
            let times = proof.tasks.iter().filter_map(|task| worked.get(task));
            lengths.push(times.sum::<Duration>().as_secs_f64());
        }
        Self { item, lengths }
    }

    /// How long the work takes with `jobs` proofs in flight at once.
    pub fn length(&self, jobs: usize) -> Duration {
        let seconds = dry_run::length(&self.item, &self.lengths, jobs)
            .max(dry_run::busiest_member(&self.item, &self.lengths));
        Duration::try_from_secs_f64(seconds).unwrap_or_default()
    }
}
