//! Finds an item's commits again in a history that a rebase or a squash has rewritten.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::id::{Oid, TaskId};
use crate::model::item::Item;
use crate::model::string_enum::string_enum;
use crate::rules::proof::commit_map::{self, Maker, RoleCommit};
use crate::rules::roles::commit_message::{ITEM, ROLE, TASK};

string_enum! {
    Trace {
        /// The commit itself is there.
        Kept = "kept",
        /// Another commit makes the same change.
        Rebased = "rebased",
        /// One commit makes the whole branch's change.
        Squashed = "squashed",
        /// A commit's message says that it holds the work, but it makes a different change.
        Claimed = "claimed",
        Lost = "not-found",
    }
}

#[derive(Serialize)]
pub struct Located<'a> {
    pub role: Maker,
    pub commit: &'a Oid,
    pub trace: Trace,
    /// The commit that holds the work in the searched history.
    pub now: Option<Oid>,
}

/// What git says of the history that is searched.
pub struct Search {
    /// The history's commits since the item's base.
    pub commits: HashSet<Oid>,
    /// Maps each of the item's commits to a commit of the history that makes the same change.
    pub twins: HashMap<Oid, Oid>,
    /// A commit that makes the change of the item's whole branch.
    pub squash: Option<Oid>,
    /// The messages that name the item, oldest first.
    pub messages: Vec<(Oid, String)>,
}

/// Each landed task's commits, with where they are now.
pub type LocatedCommits<'a> = IndexMap<&'a TaskId, Vec<Located<'a>>>;

pub fn of<'a>(item: &'a Item, search: &Search) -> LocatedCommits<'a> {
    // A repair has the same trailers as the proof that it repairs. So a commit that is known to be
    // the twin of one must not be taken for the other by its message.
    let is_taken = |id: &Oid| search.twins.values().any(|twin| twin == id);
    let messages: Vec<_> = search.messages.iter().filter(|(id, _)| !is_taken(id)).collect();
    let locate = |task: &TaskId, role: Maker, commit: &'a Oid| {
        // A squash keeps the trailers only as lines of its text, and may indent them.
        let wanted = [
            format!("{ITEM}: {}", item.id()),
            format!("{TASK}: {task}"),
            format!("{ROLE}: {role}"),
        ];
        let has_trailers = |text: &str| {
            wanted.iter().all(|trailer| text.lines().any(|line| line.trim() == trailer))
        };
        let traces = [
            (Trace::Kept, search.commits.get(commit)),
            (Trace::Rebased, search.twins.get(commit)),
            (Trace::Squashed, search.squash.as_ref()),
            (
                Trace::Claimed,
                messages.iter().rfind(|(_, text)| has_trailers(text)).map(|(id, _)| id),
            ),
        ];
        let (trace, now) =
            traces.into_iter().find(|(_, now)| now.is_some()).unwrap_or((Trace::Lost, None));
        Located { role, commit, trace, now: now.cloned() }
    };
    let entry = |(task, commits): (&'a TaskId, Vec<RoleCommit<'a>>)| {
        (task, commits.iter().map(|it| locate(task, it.role, it.commit)).collect())
    };
    commit_map::of(item).into_iter().map(entry).collect()
}

/// The number of commits that were not found.
pub fn lost(map: &LocatedCommits) -> usize {
    map.values().flatten().filter(|it| it.trace == Trace::Lost).count()
}

/// Finds a commit that says it holds the item's work, but makes a different change from the one
/// that was tested.
///
/// Trailers cannot tell a task's later work, such as a repair, from its first. So this finds
/// nothing in an item that has later work.
pub fn edited_merge(item: &Item, map: &LocatedCommits) -> Option<Oid> {
    let has_later_work = !item.oversight.rollbacks.is_empty()
        || item.landed_proofs().any(|proof| proof.is_repair() || !proof.outdated.is_empty());
    if has_later_work || lost(map) > 0 {
        return None;
    }
    map.values().flatten().find(|it| it.trace == Trace::Claimed)?.now.clone()
}

/// Whether the item has landed work, and every commit of it was found with the change that was
/// tested.
pub fn is_exact(map: &LocatedCommits) -> bool {
    let mut all = map.values().flatten().peekable();
    all.peek().is_some() && all.all(|it| !matches!(it.trace, Trace::Claimed | Trace::Lost))
}
