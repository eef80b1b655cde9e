//! Moves and deletes refs on a remote, in a way that is safe to interrupt.

use super::Git;
use super::refs::{self, STATE};
use super::remote::{REFS_PER_CALL, Refs, Remote};
use crate::error::Result;
use crate::model::id::Oid;

/// Git says this, and sends nothing, if the remote or its transport has no atomic pushes.
const NOT_ATOMIC: &str = "does not support --atomic";

/// The refs that one push writes.
#[derive(Default)]
pub struct Push {
    /// Refs that are moved only if the remote still has them where they were last fetched.
    pub moves: Refs,
    /// New refs that only keep commits from `git gc`.
    pub keep_refs: Refs,
}

impl Push {
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.keep_refs.is_empty()
    }
}

/// The arguments of one call of `git push`.
#[derive(Default)]
struct Updates {
    flags: Vec<String>,
    refspecs: Vec<String>,
}

impl Updates {
    /// Sets `refs`, whatever the remote has under their names.
    fn forcing<'a>(mut self, refs: impl IntoIterator<Item = (&'a String, &'a Oid)>) -> Self {
        self.refspecs.extend(refs.into_iter().map(|(name, to)| format!("+{to}:{name}")));
        self
    }

    /// Sets each of `refs` only if the remote has it as in `seen`.
    fn moving(mut self, refs: &Refs, seen: &Refs) -> Self {
        for (name, to) in refs {
            let expected = seen.get(name).map_or("", Oid::as_str);
            self.flags.push(format!("--force-with-lease={name}:{expected}"));
            self.refspecs.push(format!("{to}:{name}"));
        }
        self
    }

    fn atomically(mut self) -> Self {
        self.flags.push("--atomic".to_owned());
        self
    }
}

impl Remote {
    /// Sends the Git LFS objects and makes `push.moves`. It fails if one of those refs is no longer
    /// as in `seen`. A remote with atomic pushes gets all of them or none, and any other gets none
    /// unless it takes the state.
    /// Refs that only keep commits may be pushed even if this fails.
    pub fn push(&self, git: &Git, seen: &Refs, push: &Push) -> Result<()> {
        let branches = push.moves.iter().filter(|(name, _)| name.starts_with(&refs::branch("")));
        self.push_lfs_objects(git, push.keep_refs.iter().chain(branches).map(|(_, it)| it))?;

        let mut keep_refs = Vec::from_iter(&push.keep_refs);
        while keep_refs.len() > REFS_PER_CALL {
            let some = keep_refs.split_off(keep_refs.len() - REFS_PER_CALL);
            self.send(git, &Updates::default().forcing(some))?;
        }
        let all = Updates::default().forcing(keep_refs.clone()).moving(&push.moves, seen);
        // One ref moves atomically on any remote, but a promise of it would stay behind.
        let has_promise = seen.keys().any(|name| refs::item_of_promise(name).is_some());
        if all.refspecs.len() == 1 && !has_promise {
            return self.send(git, &all);
        }
        match self.send(git, &all.atomically()) {
            Err(fault) if fault.message.contains(NOT_ATOMIC) => {
                self.push_in_steps(git, seen, Updates::default().forcing(keep_refs), &push.moves)
            }
            outcome => outcome,
        }
    }

    /// The state decides every race, so it goes after the commits that it names, and before the
    /// refs that only show what it says. If those are left behind, any clone can move them later.
    fn push_in_steps(&self, git: &Git, seen: &Refs, keeping: Updates, moves: &Refs) -> Result<()> {
        let mut rest = moves.clone();
        let state = Refs::from_iter(rest.remove_entry(STATE));
        let new_refs = rest.iter().filter(|(name, _)| !seen.contains_key(*name));
        let promises: Refs = new_refs
            .filter_map(|(name, to)| {
                Some((refs::promise(&refs::item_of_branch(name)?), to.clone()))
            })
            .collect();

        self.send(git, &keeping.forcing(&promises))?;
        self.send(git, &Updates::default().moving(&state, seen))?;
        self.send(git, &Updates::default().moving(&rest, seen))?;
        // A promise that stays beside its branch does no harm, and `sync` deletes it.
        let _ = self.delete(git, &promises);
        Ok(())
    }

    /// Deletes `refs` on the remote, and this clone's copies of them. It fails for any that has moved.
    pub fn delete(&self, git: &Git, refs: &Refs) -> Result<()> {
        // Each ref is named twice on the command line.
        for refs in Vec::from_iter(refs).chunks(REFS_PER_CALL / 2) {
            let mut deletions = Updates::default();
            for (name, at) in refs {
                deletions.flags.push(format!("--force-with-lease={name}:{at}"));
                deletions.refspecs.push(format!(":{name}"));
            }
            self.send(git, &deletions)?;
        }
        let mut copies = self.as_last_fetched(git)?;
        copies.retain(|name, at| refs.get(name) == Some(at));
        git.delete_refs(&copies.into_iter().map(|(name, at)| (self.copy_of(&name), at)).collect())
    }

    fn send(&self, git: &Git, updates: &Updates) -> Result<()> {
        // With no refspec, git would push the user's current branch.
        if updates.refspecs.is_empty() {
            return Ok(());
        }
        let mut flags = vec!["--no-follow-tags"];
        flags.extend(updates.flags.iter().map(String::as_str));
        self.call(git, "push", &flags, &updates.refspecs)
    }
}
