//! Finds the refs of a remote that nobody needs any more, because their item is delivered or was
//! thrown away.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::git::remote::Refs;
use crate::model::id::{ItemId, Oid};
use crate::ops::{discarded, keep_refs};
use crate::rules::oversight::completion;
use crate::store::{self, state_ref};

/// Those of `theirs` whose commits this clone keeps under an item's gathered ref, or on the way
/// back to an item that was thrown away. The leases of such items are among them, and so is
/// any promise of a branch that is there.
pub fn among(git: &Git, theirs: &Refs) -> Result<Refs> {
    let mut by_item: BTreeMap<ItemId, Refs> = BTreeMap::new();
    for (name, commit) in theirs {
        let last_part = || name.rsplit('/').next()?.parse().ok();
        if let Some(id) = KeepRefs::item_of(name).or_else(last_part) {
            by_item.entry(id).or_default().insert(name.clone(), commit.clone());
        }
    }
    let own = git.refs_below("refs/exec-lead/")?;
    let mut gathered: BTreeMap<ItemId, Vec<Oid>> = BTreeMap::new();
    for (name, commit) in own.iter().filter(|(name, _)| keep_refs::is_evidence(name)) {
        if let Some(id) = KeepRefs::item_of(name) {
            gathered.entry(id).or_default().push(commit.clone());
        }
    }

    let state = state_ref::current(git)?;
    let mut needless = Refs::new();
    for (id, mut refs) in by_item {
        if refs.keys().any(|name| refs::item_of_branch(name).is_some()) {
            needless.extend(refs.remove_entry(&refs::promise(&id)));
        }
        let way_back = git.resolve(&refs::discarded(&id))?;
        let mut keepers = gathered.remove(&id).unwrap_or_default();
        if way_back.is_none() && keepers.is_empty() {
            continue;
        }
        let Some(item) = store::item_at(git, state.as_ref(), &id)? else { continue };
        let lease = refs.remove_entry(&refs::lease(&id));
        if item.oversight.discarded {
            keepers.extend(way_back);
            refs.retain(|name, _| discarded::is_ref_of(&item, name));
        } else {
            let is_gathered =
                |name: &String| keep_refs::is_evidence(name) && own.contains_key(name);
            refs.retain(|name, _| KeepRefs::item_of(name).is_some() && !is_gathered(name));
        }
        if item.oversight.discarded || completion::is_delivered(&item) {
            needless.extend(lease);
        }
        let loose = git.not_kept_by(&keepers, refs.values())?;
        needless.extend(refs.into_iter().filter(|(_, commit)| !loose.contains(commit)));
    }
    Ok(needless)
}
