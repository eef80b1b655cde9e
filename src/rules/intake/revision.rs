//! Decides which work still counts under a revised package, and says what has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::findings::Findings;
use super::matching::Match;
use crate::formats::plan::normalized_text::{NormalizedText, plain};
use crate::model::defect::Class;
use crate::model::failure::first_few;
use crate::model::handoff::revision::Revision;
use crate::model::handoff::{Handoff, Package};
use crate::model::id::{RequirementId, TaskId, digest};
use crate::model::item::Item;
use crate::model::plan::{Format, Task};
use crate::model::proof::Proof;
use crate::rules::hint;

/// What a task asks of its members. A proof holds only for the demands that it was made for.
struct Demands {
    wording: NormalizedText,
    criteria: BTreeSet<String>,
    /// The texts of the stated requirements that it covers.
    requirements: BTreeSet<String>,
}

type Texts<'a> = HashMap<&'a RequirementId, String>;

fn stated_requirements(handoff: &Handoff) -> Texts<'_> {
    let stated = handoff.requirements.iter().filter(|requirement| !requirement.derived);
    stated.map(|requirement| (&requirement.id, plain(&requirement.text))).collect()
}

impl Demands {
    fn of(task: &Task, requirements: &Texts) -> Self {
        Self {
            wording: NormalizedText::of(task),
            criteria: task.criteria.iter().map(|criterion| plain(criterion)).collect(),
            requirements: task
                .covers
                .iter()
                .filter_map(|id| requirements.get(id))
                .cloned()
                .collect(),
        }
    }

    fn digest(&self) -> String {
        digest([self.wording.digest(), digest(&self.criteria), digest(&self.requirements)])
    }
}

/// Finds the tasks that `package` renumbers, rewords or changes back. A reworded task starts again.
pub fn of(item: &Item, package: &Package, matches: &[Match]) -> Revision {
    let old_texts = stated_requirements(item.handoff());
    let new_texts = stated_requirements(&package.handoff);
    let known_criteria: BTreeSet<_> =
        item.tasks.values().flat_map(|task| &task.criteria).map(|it| plain(it)).collect();
    let mut revision = Revision {
        requirements: renamed_requirements(item.handoff(), &package.handoff),
        ..Revision::default()
    };
    let last_removed = last_removed_landing(item, matches);
    for Match { new, old, id } in matches {
        if *id != new.id {
            revision.ids.insert(new.id.clone(), id.clone());
        }
        let Some(old) = old else { continue };
        let before = Demands::of(old, &old_texts);
        let now = Demands::of(new, &new_texts);
        let has_same_criteria = match package.plan.format {
            // spec-kit puts the criteria of a phase on its last open task, so they move from task
            // to task as tasks are ticked.
            Format::SpecKit => now.criteria.is_subset(&known_criteria),
            _ => now.criteria == before.criteria,
        };
        // A removed task is back, and replaces work that landed after it. That work may have undone
        // it, so its old proof cannot be trusted.
        let may_be_undone = old.retired && landing_order(item, id) < last_removed;
        if now.wording == before.wording
            && has_same_criteria
            && now.requirements.is_subset(&before.requirements)
            && !may_be_undone
        {
            continue;
        }
        revision.reworded.insert(id.clone(), before.digest());
        let is_back = item.earlier_work.get(id).is_some_and(|earlier| {
            earlier.demands == now.digest() && item.proofs.contains_key(&earlier.proof)
        });
        if is_back && !has_landed(item, id) {
            revision.restored.insert(id.clone());
        }
    }
    revision
}

fn has_landed(item: &Item, task: &TaskId) -> bool {
    item.proof_for(task).is_some_and(Proof::outlives_plan)
}

/// The position of the task's work among the landed proofs, or the one that it will have once it is
/// replayed.
fn landing_order(item: &Item, task: &TaskId) -> Option<usize> {
    let proof = item.proof_for(task)?;
    match proof.replay() {
        Some(position) => Some(item.landed.len() + position),
        None => item.landed.iter().position(|id| *id == proof.id),
    }
}

/// The position of the newest landed work whose task this revision removes from the plan.
fn last_removed_landing(item: &Item, matches: &[Match]) -> Option<usize> {
    removed_tasks(item, matches).filter_map(|task| landing_order(item, &task.id)).max()
}

/// The tasks that the last plan had and the revised one lacks.
fn removed_tasks<'a>(item: &'a Item, matches: &[Match]) -> impl Iterator<Item = &'a Task> {
    let staying: HashSet<_> = matches.iter().map(|it| it.id.clone()).collect();
    let planned = item.tasks.values().filter(|task| task.place.is_some() && !task.retired);
    planned.filter(move |task| !staying.contains(&task.id))
}

/// Maps each requirement whose id no longer goes with its text to the id that has that text now, or
/// to `None` if the text is gone.
fn renamed_requirements(
    old: &Handoff,
    new: &Handoff,
) -> BTreeMap<RequirementId, Option<RequirementId>> {
    let mut ids_by_text: HashMap<String, Vec<&RequirementId>> = HashMap::new();
    for requirement in &new.requirements {
        ids_by_text.entry(plain(&requirement.text)).or_default().push(&requirement.id);
    }
    let mut renamed = BTreeMap::new();
    for requirement in &old.requirements {
        let ids = ids_by_text.get(&plain(&requirement.text)).map_or(&[][..], Vec::as_slice);
        if !ids.contains(&&requirement.id) {
            renamed.insert(requirement.id.clone(), ids.first().copied().cloned());
        }
    }
    renamed
}

/// Checks the handoff's `tasks` and `select`, which refer to tasks by the plan's ids. If the plan
/// was renumbered, a grant or a selection would silently pass to another task.
pub fn check_references(item: &Item, package: &Package, matches: &[Match], found: &mut Findings) {
    let old = item.handoff();
    let new = &package.handoff;
    let shifts: Vec<(&Task, &TaskId)> = (matches.iter())
        .filter_map(|it| Some((it.old?, &it.new.id)))
        .filter(|(task, now)| !task.retired && task.place.is_some() && task.id_in_plan() != *now)
        .collect();
    let overrides = new.overrides.iter().filter(|entry| {
        old.overrides.iter().any(|was| was.task == entry.task && was.keys == entry.keys)
    });
    let selected = new.select.iter().filter(|it| old.select.iter().any(|was| was.name == it.name));
    let references = (overrides.map(|entry| ("tasks", entry.task.as_str(), entry.line)))
        .chain(selected.map(|entry| ("select", entry.name.as_str(), entry.line)));
    for (key, name, line) in references {
        let names = |id: &TaskId| {
            let is_parent = key == "select" && id.as_str().starts_with(&format!("{name}."));
            is_parent || id.as_str().eq_ignore_ascii_case(name)
        };
        let lost = shifts.iter().find(|(task, now)| names(task.id_in_plan()) && !names(now));
        let gained = shifts.iter().find(|(task, now)| !names(task.id_in_plan()) && names(now));
        let Some((task, now)) = lost.or(gained) else { continue };
        let summary = format!(
            "`{key}` names {name}, and the plan was renumbered: \"{}\" was {} and is now {now}",
            task.title,
            task.id_in_plan()
        );
        if package.text == item.package.text {
            let action = "use the plan's new id; if the entry is right as it stands, any edit of the handoff confirms that";
            found.gap(Class::Prep, (&new.file, line), summary, action);
        } else {
            found.warn((&new.file, line), summary);
        }
    }
}

/// One line for each difference that the revision makes, for people to read.
pub fn describe(item: &Item, new: &Package, matches: &[Match], revision: &Revision) -> Vec<String> {
    let mut lines = describe_requirements(item.handoff(), &new.handoff);
    let stays = |id| if has_landed(item, id) { "; its landed work stays" } else { "" };
    let mut renumbered = Vec::new();
    for Match { new, old, id } in matches {
        let Some(old) = old else {
            let alias =
                if *id == new.id { String::new() } else { format!(" ({} in the plan)", new.id) };
            lines.push(format!("task {id} is new{alias}: {}", new.title));
            continue;
        };
        if revision.restored.contains(id) {
            lines.push(format!("task {id} is changed back, and its landed work counts again"));
        } else if revision.reworded.contains_key(id) && has_landed(item, id) {
            lines.push(format!("task {id} is changed, and is done again: {}", new.title));
        } else if revision.reworded.contains_key(id) {
            lines.push(format!("task {id} is changed, and starts again: {}", new.title));
        } else if old.retired || has_other_settings(old, new) {
            lines.push(format!("task {id} is changed{}", stays(id)));
        }
        if *old.id_in_plan() != new.id {
            renumbered.push(id);
        }
    }
    for task in removed_tasks(item, matches) {
        let mut line = format!("task {} is gone{}", task.id, stays(&task.id));
        if has_landed(item, &task.id) {
            line += &format!(", unless you take it out: {}", hint::rollback(item, &task.id));
        }
        lines.push(line);
    }
    let is_kept = |id: &&TaskId| has_landed(item, id) && !revision.reworded.contains_key(*id);
    let kept: Vec<_> = matches.iter().map(|it| &it.id).filter(is_kept).collect();
    if !lines.is_empty() && !kept.is_empty() {
        lines.push(format!("the landed work of these tasks is kept: {}", first_few(&kept)));
    }
    if !renumbered.is_empty() {
        lines.push(format!(
            "these tasks have other ids in the plan now, and keep theirs here: {}",
            first_few(&renumbered)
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

fn has_other_settings(old: &Task, new: &Task) -> bool {
    (!old.steered && old.tests != new.tests)
        || old.mark != new.mark
        || old.files != new.files
        || old.may_change != new.may_change
}

fn describe_requirements(old: &Handoff, new: &Handoff) -> Vec<String> {
    let mut left: HashMap<_, _> = old.requirements.iter().map(|it| (&it.id, it)).collect();
    let mut lines = Vec::new();
    for now in &new.requirements {
        match left.remove(&now.id) {
            None => lines.push(format!("requirement {} is new", now.id)),
            Some(was) if (&was.text, was.scope, was.grade) != (&now.text, now.scope, now.grade) => {
                lines.push(format!("requirement {} is changed", now.id));
            }
            Some(_) => {}
        }
    }
    let gone = old.requirements.iter().filter(|was| left.contains_key(&was.id));
    lines.extend(gone.map(|was| format!("requirement {} is gone", was.id)));
    lines
}
