//! Finds the files that `.worktreeinclude` lists in the user's checkout.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::executor::Executor;
use crate::error::Result;
use crate::git::ignored;
use crate::model::path::RepoPath;
use crate::rules::environment::included_files::{self, LIST};

/// Each file or folder by its path in a worktree, with its place in the user's checkout. They are
/// looked for once, since git has to search every folder of the checkout for them.
pub fn files<'a>(executor: &'a Executor) -> Result<&'a BTreeMap<RepoPath, PathBuf>> {
    executor.included.get_or_init(|| find(executor)).as_ref().map_err(Clone::clone)
}

fn find(executor: &Executor) -> Result<BTreeMap<RepoPath, PathBuf>> {
    let has_setup = executor.config.has_setup();
    let mut found = BTreeMap::new();
    for checkout in executor.users_checkouts() {
        if !checkout.join(LIST).is_file() {
            continue;
        }
        let listed = ignored::matching(checkout, LIST)?;
        for path in included_files::to_bring(&listed, &ignored::all(checkout)?, has_setup) {
            let source = checkout.join(path.as_str());
            found.entry(path).or_insert(source);
        }
    }
    Ok(found)
}
