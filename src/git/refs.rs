//! The lead's refs: their names, reading them and swapping them.

use super::{Git, raw, typed};
use crate::error::{Context, Result};
use crate::model::id::{ItemId, Oid};

pub const STATE: &str = "refs/exec-lead/state";
pub const NOTES: &str = "refs/notes/exec-lead";

pub fn branch(name: &str) -> String {
    format!("refs/heads/{name}")
}

/// The namespaces that keep commits alive. An id inside YAML keeps nothing.
#[derive(Clone, Copy)]
pub enum Shelf {
    /// Whatever a member left.
    Attempts,
    /// The original R and G of each proof.
    Proofs,
    /// Bases, and values that the item's branch had or was about to have.
    Tips,
}

impl Git {
    pub fn resolve(&self, name: &str) -> Result<Option<Oid>> {
        match self.objects().refname_to_id(name) {
            Ok(oid) => Ok(Some(typed(oid))),
            Err(fault) if fault.code() == git2::ErrorCode::NotFound => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("read {name}")),
        }
    }

    /// Moves `name` to `new` only if it is at `old`, or is absent where `old` is `None`.
    /// Callers hold the store's lock as well: the swap alone can lose a race with `git pack-refs`.
    pub fn swap(&self, name: &str, old: Option<&Oid>, new: &Oid, why: &str) -> Result<()> {
        let repository = self.objects();
        let swapped = raw(new).and_then(|new| match old {
            Some(old) => repository.reference_matching(name, new, true, raw(old)?, why).map(drop),
            None => repository.reference(name, new, false, why).map(drop),
        });
        swapped.map_err(|fault| fault.message().to_owned()).cannot(format_args!("move {name}"))
    }

    /// Gives `commit` a ref of its own, and returns its name. The name ends in the commit's id,
    /// so no two clones, and no two tasks whose ids differ only in case, can contend for it.
    pub fn keep(&self, shelf: Shelf, item: &ItemId, label: &str, commit: &Oid) -> Result<String> {
        let shelf = match shelf {
            Shelf::Attempts => "attempts",
            Shelf::Proofs => "proofs",
            Shelf::Tips => "tips",
        };
        let name = format!("refs/exec-lead/{shelf}/{item}/{label}-{}", commit.short());
        if self.resolve(&name)?.as_ref() != Some(commit) {
            let repository = self.objects();
            let written = raw(commit)
                .and_then(|oid| repository.reference(&name, oid, true, "keep").map(drop));
            written.cannot(format_args!("write {name}"))?;
        }
        Ok(name)
    }
}
