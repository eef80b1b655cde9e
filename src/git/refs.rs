//! The names of the lead's refs, and how refs are read and written.

use std::collections::BTreeMap;

use super::{Git, from_git2, to_git2};
use crate::error::{Context, Result};
use crate::model::id::{ItemId, Oid};

pub const STATE: &str = "refs/exec-lead/state";
pub const NOTES: &str = "refs/notes/exec-lead";
/// Local refs that keep work which would otherwise be lost, as with a worktree that is removed.
const RESCUED: &str = "refs/exec-lead-rescued";

pub fn branch(name: &str) -> String {
    format!("refs/heads/{name}")
}

/// The ref on the remote that says which clone holds the item.
pub fn lease(item: &ItemId) -> String {
    format!("refs/exec-lead/leases/{item}")
}

/// The item whose branch would be the ref `name`.
pub fn item_of_branch(name: &str) -> Option<ItemId> {
    name.strip_prefix("refs/heads/exec-lead/")?.parse().ok()
}

const PROMISES: &str = "refs/exec-lead/promises/";

/// The ref that stands in for the item's branch on a remote without atomic pushes, until that
/// branch is created. It tells a branch that never arrived from one that a person has deleted.
pub fn promise(item: &ItemId) -> String {
    format!("{PROMISES}{item}")
}

/// The item whose [`promise`] the ref `name` is.
pub fn item_of_promise(name: &str) -> Option<ItemId> {
    name.strip_prefix(PROMISES)?.parse().ok()
}

/// The one local ref that keeps what the attempts at delivered items left, and that never landed.
pub const OLD_ATTEMPTS: &str = "refs/exec-lead-rescued/attempts";

/// The local ref that keeps every commit of an item that was thrown away.
pub fn discarded(item: &ItemId) -> String {
    format!("refs/exec-lead-discarded/{item}")
}

/// The namespaces of refs that only keep commits from `git gc`. The state names commits by their
/// ids inside YAML files, which does not protect them.
#[derive(Clone, Copy)]
pub enum KeepRefs {
    /// Whatever a member left, which may be anything. `rules::team::shared_commits` says which are pushed.
    Attempts,
    /// Each proof's red and green commits as they were first made, before any replay.
    Proofs,
    /// Bases, and commits that the item's branch was at or was about to be moved to.
    Tips,
}

impl KeepRefs {
    pub const ALL: [Self; 3] = [Self::Attempts, Self::Proofs, Self::Tips];

    /// The name of the ref that keeps `commit`.
    pub fn name(self, item: &ItemId, label: &str, commit: &Oid) -> String {
        format!("{}{item}/{label}-{}", self.prefix(), commit.short())
    }

    /// The item that the ref `name` keeps a commit of, if it is such a ref.
    pub fn item_of(name: &str) -> Option<ItemId> {
        let rest = Self::ALL.iter().find_map(|namespace| name.strip_prefix(namespace.prefix()))?;
        rest.split_once('/')?.0.parse().ok()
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
            Some((
                String::from_utf8_lossy(found.name_bytes()).into_owned(),
                from_git2(found.target()?),
            ))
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

    /// Writes many refs in one transaction.
    pub fn create_refs(&self, refs: impl Iterator<Item = (String, Oid)>) -> Result<()> {
        let commands: String = refs.map(|(name, oid)| format!("update {name} {oid}\n")).collect();
        if commands.is_empty() {
            Ok(())
        } else {
            self.call(&["update-ref", "--stdin"]).input(commands).run()
        }
    }

    /// What the ref with the full name `name` points to, or `None` if there is no such ref.
    pub fn resolve(&self, name: &str) -> Result<Option<Oid>> {
        match self.with_objects(|repository| repository.refname_to_id(name)) {
            Ok(oid) => Ok(Some(from_git2(oid))),
            Err(fault) if fault.code() == git2::ErrorCode::NotFound => Ok(None),
            Err(fault) => Err(fault).cannot(format_args!("read {name}")),
        }
    }

    /// Moves `name` to `new`, but only if it is at `old`. An `old` of `None` means that the ref
    /// must not exist. `why` goes in the reflog.
    ///
    /// Callers hold the state's lock as well, because the swap alone can lose a race with `git
    /// pack-refs`.
    pub fn swap_ref(&self, name: &str, old: Option<&Oid>, new: &Oid, why: &str) -> Result<()> {
        self.write_ref(name, |repository| match old {
            Some(old) => repository
                .reference_matching(name, to_git2(new)?, true, to_git2(old)?, why)
                .map(drop),
            None => repository.reference(name, to_git2(new)?, false, why).map(drop),
        })
    }

    /// Moves `name` to `new`, wherever it was. `why` goes in the reflog.
    pub fn force_ref(&self, name: &str, new: &Oid, why: &str) -> Result<()> {
        self.write_ref(name, |repository| {
            repository.reference(name, to_git2(new)?, true, why).map(drop)
        })
    }

    /// Fails if `name` could not be moved to `new` now. Nothing is written.
    pub fn ensure_ref_writable(&self, name: &str, new: &Oid) -> Result<()> {
        let commands = format!("start\nupdate {name} {new}\nprepare\nabort\n");
        self.call(&["update-ref", "--stdin"]).input(commands).run()
    }

    /// Gives `commit` a ref of its own, and returns the ref's name. The name ends in the commit's
    /// id, so neither two clones nor two tasks whose ids differ only in case can want it for
    /// different commits.
    pub fn keep(
        &self,
        namespace: KeepRefs,
        item: &ItemId,
        label: &str,
        commit: &Oid,
    ) -> Result<String> {
        let name = namespace.name(item, label, commit);
        if self.resolve(&name)?.as_ref() != Some(commit) {
            self.force_ref(&name, commit, "keep")?;
        }
        Ok(name)
    }

    /// Gives `commit` a ref that is never pushed, and returns the ref's name.
    pub fn rescue(&self, commit: &Oid) -> Result<String> {
        let name = format!("{RESCUED}/{}", commit.short());
        self.force_ref(&name, commit, "keep")?;
        Ok(name)
    }
}
