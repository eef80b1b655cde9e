//! The git note on each landed commit. Notes are derived from the state, and never read back.

use std::collections::BTreeSet;

use serde_json::json;

use super::commit;
use super::new_objects::NewObjects;
use super::yaml::to_yaml;
use crate::error::{Context, Result};
use crate::git::{Git, refs, to_git2};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::model::proof::Landing;
use crate::rules::proof::commit_map::Maker;
use crate::sys::lock::Lock;

/// Adds a note to each commit of `landing`. Call it inside [`super::Journal::record`], under the
/// state's lock, because git loses notes that two processes add at the same time.
pub fn write(git: &Git, item: &Item, landing: &Landing) -> Result<()> {
    let mut notes = Vec::new();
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
            notes.push((commit, note));
        }
    }
    git.retry_after_gc(|| add(git, &notes))
}

/// Adds `notes`, which are commits and their texts, as one commit by the last one's committer.
fn add(git: &Git, notes: &[(&Oid, String)]) -> Result<()> {
    let Some((last, _)) = notes.last() else { return Ok(()) };
    let by = git.with_objects(|it| Ok(it.find_commit(to_git2(last)?)?.committer().to_owned()));
    let by = by.cannot(format_args!("read commit {last}"))?;
    let old = git.resolve(refs::NOTES)?;
    let paths: Vec<_> = notes.iter().map(|(on, _)| path_of_note(git, old.as_ref(), on)).collect();
    let mut objects = NewObjects::new(git);
    let mut files = Vec::new();
    for (path, (_, text)) in paths.iter().zip(notes) {
        files.push((path.as_str(), objects.blob(text)?));
    }
    let new = objects.commit(old.as_ref(), &files, &by, "Notes added by 'git exec-lead'\n")?;
    git.swap_ref(refs::NOTES, old.as_ref(), &new, "notes")
}

/// A note is named after its commit. Once there are many, git moves them into folders that are named
/// after the first pairs of digits, and a new note goes where git has put its neighbours.
fn path_of_note(git: &Git, notes: Option<&Oid>, commit: &Oid) -> String {
    let is_folder = |path: &str| {
        let entry = notes.and_then(|notes| git.tree(notes).entry(&RepoPath::from_git(path)));
        entry.is_some_and(|entry| entry.is_folder)
    };
    let mut folder = String::new();
    let mut name = commit.as_str();
    while name.len() > 2 && is_folder(&format!("{folder}{}", &name[..2])) {
        folder += &format!("{}/", &name[..2]);
        name = &name[2..];
    }
    folder + name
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::program::Call;

    #[test]
    fn a_note_replaces_one_that_git_has_moved_into_a_folder() {
        let folder = tempfile::tempdir().unwrap();
        Call::as_user(folder.path(), &["init", "--quiet"]).run().unwrap();
        let git = Git::open(folder.path()).unwrap();
        let by = git2::Signature::now("Ann", "ann@example.invalid").unwrap();
        let commit = NewObjects::new(&git).commit(None, &[], &by, "It\n").unwrap();

        let mut objects = NewObjects::new(&git);
        let path = format!("{}/{}", &commit.as_str()[..2], &commit.as_str()[2..]);
        let files = [(path.as_str(), objects.blob("old\n").unwrap())];
        let notes = objects.commit(None, &files, &by, "Notes\n").unwrap();
        git.force_ref(refs::NOTES, &notes, "test").unwrap();

        add(&git, &[(&commit, "new\n".to_owned()), (&notes, "other\n".to_owned())]).unwrap();
        let show =
            |on: &Oid| git.call(&["notes", "--ref", refs::NOTES, "show", on.as_str()]).text();
        assert_eq!([show(&commit).unwrap(), show(&notes).unwrap()], ["new", "other"]);
    }
}
