//! Keeps many commits from `git gc` with one ref, and deletes the refs that this makes needless.

use std::collections::{BTreeMap, BTreeSet};

use super::{Git, from_git2, to_git2};
use crate::error::{Context, Result};
use crate::model::id::Oid;

impl Git {
    /// Writes an empty commit whose parents are `commits`. It has the date of the newest of them,
    /// so every clone makes the same commit of the same parents.
    pub fn keeper(&self, commits: &BTreeSet<Oid>, message: &str) -> Result<Oid> {
        let write = |repository: &git2::Repository| {
            let parents = commits.iter().map(|commit| repository.find_commit(to_git2(commit)?));
            let parents = parents.collect::<Result<Vec<_>, _>>()?;
            let tree = repository.find_tree(repository.treebuilder(None)?.write()?)?;
            let newest = parents.iter().map(|parent| parent.time().seconds()).max();
            let date = git2::Time::new(newest.unwrap_or(0), 0);
            let by = git2::Signature::new("git exec-lead", "exec-lead@invalid", &date)?;
            repository.commit(None, &by, &by, message, &tree, &Vec::from_iter(&parents))
        };
        self.with_objects(write).map(from_git2).cannot("write a commit that keeps others")
    }

    /// Those of `commits` that are in the history of none of the `keepers`.
    pub fn not_kept_by<'a>(
        &self,
        keepers: &[Oid],
        commits: impl IntoIterator<Item = &'a Oid>,
    ) -> Result<BTreeSet<Oid>> {
        let mut loose: BTreeSet<Oid> = commits.into_iter().cloned().collect();
        if keepers.is_empty() || loose.is_empty() {
            return Ok(loose);
        }
        let mut input: String = loose.iter().map(|commit| format!("{commit}\n")).collect();
        input.extend(keepers.iter().map(|keeper| format!("^{keeper}\n")));
        let listed = self.call(&["rev-list", "--stdin"]).input(input).text()?;
        let listed: BTreeSet<&str> = listed.lines().collect();
        loose.retain(|commit| listed.contains(commit.as_str()));
        Ok(loose)
    }

    /// Deletes `refs` in one transaction, which fails if one of them has moved.
    pub fn delete_refs(&self, refs: &BTreeMap<String, Oid>) -> Result<()> {
        if refs.is_empty() {
            return Ok(());
        }
        let commands: String =
            refs.iter().map(|(name, at)| format!("delete {name} {at}\n")).collect();
        self.call(&["update-ref", "--stdin"]).input(commands).run()
    }
}
