//! The lead's refs: their names, reading them and swapping them.

use std::collections::BTreeMap;

use super::{Git, raw, typed};
use crate::error::{Context, Result};
use crate::model::id::{ItemId, Oid};

pub const STATE: &str = "refs/exec-lead/state";
pub const NOTES: &str = "refs/notes/exec-lead";

pub fn branch(name: &str) -> String {
    format!("refs/heads/{name}")
}

/// On the remote, it says who holds the item.
pub fn lease(item: &ItemId) -> String {
    format!("refs/exec-lead/leases/{item}")
}

/// The namespaces that keep commits alive. An id inside YAML keeps nothing.
#[derive(Clone, Copy)]
pub enum Shelf {
    /// Whatever a member left, which may be anything. See `rules::team::shared` for what is pushed.
    Attempts,
    /// The original R and G of each proof.
    Proofs,
    /// Bases, and values that the item's branch had or was about to have.
    Tips,
}

impl Shelf {
    pub const ALL: [Self; 3] = [Self::Attempts, Self::Proofs, Self::Tips];

    pub fn name(self, item: &ItemId, label: &str, commit: &Oid) -> String {
        format!("{}{item}/{label}-{}", self.prefix(), commit.short())
    }

    pub fn prefix(self) -> &'static str {
        match self {
            Self::Attempts => "refs/exec-lead/attempts/",
            Self::Proofs => "refs/exec-lead/proofs/",
            Self::Tips => "refs/exec-lead/tips/",
        }
    }
}

impl Git {
    /// The refs whose names start with `prefix`.
    pub fn refs_below(&self, prefix: &str) -> Result<BTreeMap<String, Oid>> {
        let named = |found: git2::Reference| {
            Some((String::from_utf8_lossy(found.name_bytes()).into_owned(), typed(found.target()?)))
        };
        let mut refs = BTreeMap::new();
        // One listing can miss a ref that `git pack-refs` moves meanwhile. The second finds it packed.
        for _ in 0..2 {
            self.with_objects(|repository| {
                let found = repository.references_glob(&format!("{prefix}*"))?;
                refs.extend(found.flatten().filter_map(named));
                Ok(())
            })
            .cannot("list refs")?;
        }
        Ok(refs)
    }

    /// Writes many refs in one go.
    pub fn create_all(&self, refs: impl Iterator<Item = (String, Oid)>) -> Result<()> {
        let orders: String = refs.map(|(name, oid)| format!("update {name} {oid}\n")).collect();
        if orders.is_empty() {
            Ok(())
        } else {
            self.call(&["update-ref", "--stdin"]).input(orders).run()
        }
    }

    pub fn has_commit(&self, commit: &Oid) -> bool {
        self.with_objects(|repository| repository.find_commit(raw(commit)?).map(drop)).is_ok()
    }

    /// Whether `commit` is known to be `ancestor` or to come after it. Either may be missing.
    pub fn descends(&self, commit: &Oid, ancestor: &Oid) -> bool {
        let walk = |repository: &git2::Repository| {
            repository.graph_descendant_of(raw(commit)?, raw(ancestor)?)
        };
        commit == ancestor || self.with_objects(walk).unwrap_or(false)
    }

    pub fn resolve(&self, name: &str) -> Result<Option<Oid>> {
        match self.with_objects(|repository| repository.refname_to_id(name)) {
            Ok(oid) => Ok(Some(typed(oid))),
            Err(fault) if fault.code() == git2::ErrorCode::NotFound => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("read {name}")),
        }
    }

    /// Moves `name` to `new` only if it is at `old`, or is absent where `old` is `None`.
    /// Callers hold the store's lock as well: the swap alone can lose a race with `git pack-refs`.
    pub fn swap(&self, name: &str, old: Option<&Oid>, new: &Oid, why: &str) -> Result<()> {
        self.write_ref(name, |repository| match old {
            Some(old) => {
                repository.reference_matching(name, raw(new)?, true, raw(old)?, why).map(drop)
            }
            None => repository.reference(name, raw(new)?, false, why).map(drop),
        })
    }

    /// Puts `name` at `new`, wherever it is.
    pub fn force(&self, name: &str, new: &Oid, why: &str) -> Result<()> {
        self.write_ref(name, |repository| {
            repository.reference(name, raw(new)?, true, why).map(drop)
        })
    }

    /// Fails if `name` could not be written now.
    pub fn rehearse(&self, name: &str, new: &Oid) -> Result<()> {
        let orders = format!("start\nupdate {name} {new}\nprepare\nabort\n");
        self.call(&["update-ref", "--stdin"]).input(orders).run()
    }

    /// Gives `commit` a ref of its own, and returns its name. The name ends in the commit's id,
    /// so no two clones, and no two tasks whose ids differ only in case, can contend for it.
    pub fn keep(&self, shelf: Shelf, item: &ItemId, label: &str, commit: &Oid) -> Result<String> {
        let name = shelf.name(item, label, commit);
        if self.resolve(&name)?.as_ref() != Some(commit) {
            self.force(&name, commit, "keep")?;
        }
        Ok(name)
    }
}
