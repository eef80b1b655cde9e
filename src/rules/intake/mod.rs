//! Decides whether a handoff is accepted. Anything that it lacks is a *gap*, and rejects it.
//!
//! A *package* is the handoff together with its plan and its policy, as they were read at the base.
//!
//! - [`handoff`], [`sources`], [`plan`] and [`config`] each find the gaps in one part of a package.
//! - [`matching`] and [`revision`] decide which work still counts when an item is handed over
//!   again.
//! - [`answer`](mod@answer) makes the facts that record the acceptance or the rejection.

mod answer;
mod config;
mod findings;
mod handoff;
mod matching;
mod plan;
mod revision;
mod sources;
#[cfg(test)]
mod tests;

pub use answer::{answer, is_repeat};
pub use findings::{AtBase, Findings};
pub use plan::faults_of_order;

use crate::model::files::Files;
use crate::model::handoff::Package;
use crate::model::item::Item;

/// Finds every gap in `package`. The gaps in the handoff's own file come first.
pub fn examine(package: &Package, base: &AtBase) -> Findings {
    let mut found = Findings { warnings: package.plan.warnings.clone(), ..Findings::default() };
    handoff::check_fields(&package.handoff, &mut found);
    sources::check(package, base, &mut found);
    handoff::check_requirements(&package.handoff, &mut found);
    handoff::check_decisions(&package.handoff, &mut found);
    if base.has_plan {
        plan::check(package, base, &mut found);
    }
    handoff::check_todos(&package.handoff, &mut found);
    config::check(package, base, &mut found);
    found.gaps.sort_by_key(|gap| (gap.file != package.handoff.file, gap.file.clone(), gap.line));
    found
}

/// Adds the gaps that show only when `package` is compared with the one that `item` runs by now.
pub fn examine_against(item: &Item, package: &Package, found: &mut Findings) {
    let has_references =
        !package.handoff.overrides.is_empty() || !package.handoff.select.is_empty();
    if has_references && answer::was_ever_accepted(item) {
        revision::check_references(item, package, &matching::of(item, &package.plan), found);
    }
}

/// What handing `package` over would change, a line for each, and whether it adds or rewords a task
/// that is to be run.
pub fn preview(item: &Item, package: &Package) -> (Vec<String>, bool) {
    let matches = matching::of(item, &package.plan);
    let revised = revision::of(item, package, &matches);
    let is_work = |it: &matching::Match| {
        it.new.is_open() && (it.old.is_none() || revised.reworded.contains_key(&it.id))
    };
    (revision::describe(item, package, &matches, &revised), matches.iter().any(is_work))
}

/// Warns if `base` does not hold the handoff. That is no gap, since a handoff may lie anywhere.
pub fn note_uncommitted(package: &Package, base: &dyn Files, found: &mut Findings) {
    if package.is_handoff_in(base) {
        return;
    }
    found.handoff_uncommitted = true;
    let message = format!(
        "this handoff is not committed as it stands, so `check` and reviewers cannot see what the item runs by; commit it, then: git exec-lead refresh {}",
        package.handoff.item_id
    );
    found.warn((&package.handoff.file, 1), message);
}
