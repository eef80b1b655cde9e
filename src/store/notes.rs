//! The git note on each landed commit. Notes are derived from the state, and never read back.

use std::collections::BTreeSet;

use serde_json::json;

use super::commit;
use super::yaml::to_yaml;
use crate::error::Result;
use crate::git::{Git, refs, to_git2};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::proof::Landing;
use crate::rules::proof::commit_map::Maker;
use crate::sys::lock::Lock;

/// Adds a note to each commit of `landing`. Call it inside [`super::Journal::record`], under the
/// state's lock, because git loses notes that two processes add at the same time.
pub fn write(git: &Git, item: &Item, landing: &Landing) -> Result<()> {
    for landed in &landing.proofs {
        let Some(proof) = item.proofs.get(&landed.proof) else { continue };
        let requirements: BTreeSet<_> =
            item.tasks_of(proof).flat_map(|task| &task.covers).collect();
        for (role, commit) in landed.chain.commits() {
            let note = to_yaml(&json!({
                "item": item.id(),
                "tasks": proof.tasks,
                "role": Maker::of(proof, role),
                "requirements": requirements,
                "tests": landed.proven,
                "evidence": {
                    "red": proof.red.as_ref().map(|red| &red.evidence),
                    "green": proof.green().map(|green| &green.evidence),
                    "landing": landing.evidence,
                },
            }))?;
            let add = |repository: &git2::Repository| {
                let by = repository.find_commit(to_git2(commit)?)?.committer().to_owned();
                repository.note(&by, &by, Some(refs::NOTES), to_git2(commit)?, &note, true)
            };
            git.retry_after_gc(|| git.write_ref(refs::NOTES, add))?;
        }
    }
    Ok(())
}

/// Whether `commit` has a note.
pub fn is_on(git: &Git, commit: &Oid) -> bool {
    git.with_objects(|repository| {
        repository.find_note(Some(refs::NOTES), to_git2(commit)?).map(drop)
    })
    .is_ok()
}

/// Merges another clone's notes. Where both have a note on a commit, this clone's stays.
pub fn merge(git: &Git, _lock: &Lock, theirs: &Oid) -> Result<()> {
    let ours = git.resolve(refs::NOTES)?;
    if !git.has_commit(theirs)
        || ours.as_ref().is_some_and(|ours| git.is_known_to_contain(ours, theirs))
    {
        return Ok(());
    }
    if ours.as_ref().is_none_or(|ours| git.is_known_to_contain(theirs, ours)) {
        return git.swap_ref(refs::NOTES, ours.as_ref(), theirs, "sync");
    }
    let (name, email) = commit::author(git);
    let mut call = git.call(&[
        "notes",
        "--ref",
        refs::NOTES,
        "merge",
        "--quiet",
        "--strategy=ours",
        theirs.as_str(),
    ]);
    for who in ["AUTHOR", "COMMITTER"] {
        call = call.env(&format!("GIT_{who}_NAME"), &name).env(&format!("GIT_{who}_EMAIL"), &email);
    }
    call.run()
}
