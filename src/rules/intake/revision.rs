//! How a revised package differs from the one that an item runs by.

use std::collections::HashMap;
use std::hash::Hash;

use crate::model::handoff::Package;
use crate::model::item::Item;
use crate::model::plan::Task;
use crate::model::proof::Phase;

pub fn changes(item: &Item, new: &Package) -> Vec<String> {
    if !item.rounds.iter().any(|round| round.accepted()) {
        return Vec::new();
    }
    let requirements = |package: &Package| {
        let entries = package.handoff.requirements.iter();
        entries.map(|it| (it.id.clone(), (it.text.clone(), it.scope, it.grade))).collect()
    };
    let bare = |task: &Task| (task.id.clone(), Task { place: None, ..task.clone() });
    let planned = item.tasks.values().filter(|task| task.place.is_some());
    let tasks = difference(planned.map(bare).collect(), new.plan.tasks.iter().map(bare).collect());

    let requirements = difference(requirements(&item.package), requirements(new));
    let mut lines: Vec<_> =
        requirements.into_iter().map(|(id, how)| format!("requirement {id} is {how}")).collect();
    for (id, how) in tasks {
        let has_landed = item.proof_for(&id).is_some_and(|proof| proof.phase == Phase::Landed);
        lines.push(format!(
            "task {id} is {how}{}",
            if has_landed { "; its landed work stays" } else { "" }
        ));
    }
    if lines.is_empty() && item.package.scope_digest != new.scope_digest {
        lines.push("the handoff or its sources are revised".to_owned());
    }
    if item.package.policy_digest != new.policy_digest {
        lines.push("the configuration is revised".to_owned());
    }
    lines
}

fn difference<K: Clone + Eq + Hash, V: PartialEq>(
    old: Vec<(K, V)>,
    new: Vec<(K, V)>,
) -> Vec<(K, &'static str)> {
    let mut left: HashMap<&K, &V> = old.iter().map(|(key, value)| (key, value)).collect();
    let mut found = Vec::new();
    for (key, value) in &new {
        match left.remove(key) {
            None => found.push((key.clone(), "new")),
            Some(before) if before != value => found.push((key.clone(), "changed")),
            Some(_) => {}
        }
    }
    found.extend(
        old.iter().filter(|(key, _)| left.contains_key(key)).map(|(key, _)| (key.clone(), "gone")),
    );
    found
}
