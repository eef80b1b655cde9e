//! Gathers the refs that keep a delivered item's commits into one, since each ref slows every fetch.
//!
//! That ref is pushed, so it keeps only what may be shared. What else members left goes under one
//! local ref that all items share.

use std::collections::{BTreeSet, HashSet};

use crate::error::Result;
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::git::remote::Refs;
use crate::model::id::{ItemId, Oid};
use crate::rules::team::shared_commits;
use crate::store::{Journal, state_ref};

/// The label of the one ref.
pub const EVIDENCE: &str = "evidence";

fn evidence_prefix(id: &ItemId) -> String {
    format!("{}{id}/{EVIDENCE}-", KeepRefs::Tips.prefix())
}

/// Whether `name` is the gathered ref of some item.
pub fn is_evidence(name: &str) -> bool {
    KeepRefs::item_of(name).is_some_and(|id| name.starts_with(&evidence_prefix(&id)))
}

/// The item's gathered ref. There are several only if two clones have gathered different commits.
pub fn evidence(git: &Git, id: &ItemId) -> Result<Refs> {
    git.refs_below(&evidence_prefix(id))
}

/// Every ref that keeps a commit of the item.
pub fn of(git: &Git, id: &ItemId) -> Result<Refs> {
    let mut refs = Refs::new();
    for namespace in KeepRefs::ALL {
        refs.extend(git.refs_below(&format!("{}{id}/", namespace.prefix()))?);
    }
    Ok(refs)
}

/// The items that have refs besides a gathered one.
pub fn items_with_loose_refs(git: &Git) -> Result<HashSet<ItemId>> {
    let all = git.refs_below("refs/exec-lead/")?;
    Ok(all
        .keys()
        .filter(|name| !is_evidence(name))
        .filter_map(|it| KeepRefs::item_of(it))
        .collect())
}

/// Replaces the item's refs with one. The caller holds the run lock. Returns whether there were more.
pub fn gather(git: &Git, journal: &Journal) -> Result<bool> {
    let item = journal.item()?;
    let id = item.id();
    let mut refs = of(git, id)?;
    if refs.len() <= 1 && refs.keys().all(|name| is_evidence(name)) {
        return Ok(false);
    }
    let history = journal.history()?;
    // A remote's ref goes only once the gathered ref keeps its commit. Until then, each fetch
    // brings it back.
    let mut on_remotes = Vec::new();
    for name in refs.keys() {
        on_remotes.extend(git.fetched_copies(name)?);
    }
    let mut shared = shared_commits::landed(&item, &history);
    shared.extend(&on_remotes);
    shared.retain(|commit| git.has_commit(commit));

    git.make_durable()?;
    let _lock = state_ref::lock(git)?;
    let earlier: Vec<Oid> = evidence(git, id)?.into_values().collect();
    let mut parents = git.not_kept_by(&earlier, shared)?;
    let keeper = match &earlier[..] {
        [only] if parents.is_empty() => only.clone(),
        _ => {
            parents.extend(earlier);
            git.keeper(&parents, &format!("Keep the evidence of {id}\n"))?
        }
    };
    refs.remove(&git.keep(KeepRefs::Tips, id, EVIDENCE, &keeper)?);
    keep_locally(git, id, git.not_kept_by(&[keeper], refs.values())?)?;
    git.delete_refs(&refs)?;
    Ok(true)
}

/// Adds `commits` to those that the one local ref keeps. The caller holds the state's lock.
pub(super) fn keep_locally(git: &Git, id: &ItemId, mut commits: BTreeSet<Oid>) -> Result<()> {
    if commits.is_empty() {
        return Ok(());
    }
    let before = git.resolve(refs::OLD_ATTEMPTS)?;
    commits.extend(before.clone());
    let keeper = git.keeper(&commits, &format!("Keep what the attempts at {id} left\n"))?;
    git.swap_ref(refs::OLD_ATTEMPTS, before.as_ref(), &keeper, "keep")
}
