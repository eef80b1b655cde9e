//! Turns a source's order into dependencies that never contradict the ones it declares.

use std::collections::{HashMap, HashSet};

use super::draft::Entry;
use crate::model::id::TaskId;

/// Two wide steps in a row make as many dependencies as their product.
const MAX_NEEDS: usize = 1_000_000;

/// Makes each entry that `follows` wait for the step before it. Fails with the limit that it passed.
pub fn imply(entries: &mut [Entry]) -> Result<(), usize> {
    let mut total = 0;
    let (mut before, mut current) = (Vec::<TaskId>::new(), Vec::new());
    let mut step = None;
    for at in work_order(entries) {
        let Entry { task, follows, step: own_step, .. } = &mut entries[at];
        // An independent task joins the step that is under way, so that the next one waits for both.
        if *follows && step.replace(*own_step) != Some(*own_step) {
            before = std::mem::take(&mut current);
        }
        if *follows {
            let named: HashSet<TaskId> = task.needs.iter().cloned().collect();
            task.needs.extend(before.iter().filter(|id| !named.contains(*id)).cloned());
        }
        current.push(task.id.clone());
        total += task.needs.len();
        if total > MAX_NEEDS {
            return Err(MAX_NEEDS);
        }
    }
    Ok(())
}

/// By step, except that a task comes after those it names. Every implied dependency then points
/// backwards, so only declared ones can make a cycle.
fn work_order(entries: &[Entry]) -> Vec<usize> {
    let index: HashMap<&TaskId, usize> =
        entries.iter().enumerate().map(|(at, entry)| (&entry.task.id, at)).collect();
    let mut by_step: Vec<usize> = (0..entries.len()).collect();
    by_step.sort_by_key(|&at| entries[at].step);
    let (mut order, mut seen) = (Vec::new(), vec![false; entries.len()]);
    let mut stack: Vec<(usize, bool)> = by_step.into_iter().rev().map(|at| (at, false)).collect();
    while let Some((at, is_ready)) = stack.pop() {
        if is_ready {
            order.push(at);
        } else if !std::mem::replace(&mut seen[at], true) {
            stack.push((at, true));
            stack.extend(entries[at].task.needs.iter().rev().map(|id| (index[id], false)));
        }
    }
    order
}
