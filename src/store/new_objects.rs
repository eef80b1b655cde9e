//! Builds the objects of a commit in memory, and makes them durable together.
//!
//! `git2` writes one object at a time, and waits for the disk twice for each. A commit of the state
//! has eight or more. Here the disk is waited for twice in all: for the files, and for their names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use git2::{FileMode, ObjectFormat, ObjectType, Repository, Signature};
use tempfile::NamedTempFile;

use crate::error::{Context, Error, Result};
use crate::git::{Git, from_git2, to_git2};
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::sys::disk;

/// A repack deletes the folders that it has emptied, so a file's folder can vanish at any time.
const TRIES: usize = 10;

pub struct NewObjects<'a> {
    git: &'a Git,
    format: ObjectFormat,
    unsaved: BTreeMap<git2::Oid, (ObjectType, Vec<u8>)>,
}

impl<'a> NewObjects<'a> {
    pub fn new(git: &'a Git) -> Self {
        Self { git, format: git.objects().object_format(), unsaved: BTreeMap::new() }
    }

    pub fn blob(&mut self, text: &str) -> Result<git2::Oid> {
        self.add(ObjectType::Blob, text.into()).cannot("hash a file")
    }

    /// Saves a commit that puts `files`, which are paths and their blobs, into the tree of `parent`.
    /// It is on the disk when this returns. No ref moves.
    pub fn commit(
        mut self,
        parent: Option<&Oid>,
        files: &[(&str, git2::Oid)],
        by: &Signature,
        message: &str,
    ) -> Result<Oid> {
        let is_plain = |path: &str| path.parse() == Ok(RepoPath::from_git(path));
        if let Some((path, _)) = files.iter().find(|(path, _)| !is_plain(path)) {
            return Err(Error::input(format!("git cannot store a file as {path:?}")));
        }
        let git = self.git;
        let commit = git.with_objects(|repository| {
            let tree_of = |commit| repository.find_commit(to_git2(commit)?).map(|it| it.tree_id());
            let tree = self.tree(repository, parent.map(tree_of).transpose()?, files)?;
            let parent = parent.map_or(String::new(), |parent| format!("parent {parent}\n"));
            let by = identity_line(by);
            let text = format!("tree {tree}\n{parent}author {by}\ncommitter {by}\n\n{message}");
            self.add(ObjectType::Commit, text.into())
        });
        let commit = commit.cannot("make a commit")?;

        let folder = std::env::var_os("GIT_OBJECT_DIRECTORY")
            .map_or_else(|| git.common_dir.join("objects"), PathBuf::from);
        let mut saved = self.save(&folder);
        for _ in 1..TRIES {
            if saved.as_ref().is_err_and(|fault| fault.kind() == io::ErrorKind::NotFound) {
                saved = self.save(&folder);
            }
        }
        saved.cannot(format_args!("write to {}", folder.display()))?;
        Ok(from_git2(commit))
    }

    fn add(&mut self, kind: ObjectType, content: Vec<u8>) -> Result<git2::Oid, git2::Error> {
        let id = git2::Oid::hash_object_ext(kind, &content, self.format)?;
        self.unsaved.insert(id, (kind, content));
        Ok(id)
    }

    /// The tree `old` with `files` put into it. An `old` of `None` is the empty tree.
    fn tree(
        &mut self,
        repository: &Repository,
        old: Option<git2::Oid>,
        files: &[(&str, git2::Oid)],
    ) -> Result<git2::Oid, git2::Error> {
        let old = old.map(|id| repository.find_tree(id)).transpose()?;
        let old_entry = |name: &str, mode: FileMode| {
            let entry = old.as_ref()?.get_name(name)?;
            (entry.filemode() == i32::from(mode)).then(|| entry.id())
        };
        let mut changed = BTreeMap::new();
        let mut folders: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for &(path, blob) in files {
            if let Some((folder, rest)) = path.split_once('/') {
                folders.entry(folder).or_default().push((rest, blob));
            } else if old_entry(path, FileMode::Blob) == Some(blob) {
                self.unsaved.remove(&blob);
            } else {
                changed.insert(path.as_bytes(), (FileMode::Blob, blob));
            }
        }
        for (name, files) in folders {
            let before = old_entry(name, FileMode::Tree);
            let after = self.tree(repository, before, &files)?;
            if before != Some(after) {
                changed.insert(name.as_bytes(), (FileMode::Tree, after));
            }
        }
        match &old {
            Some(old) if changed.is_empty() => Ok(old.id()),
            _ => self.add(ObjectType::Tree, tree_content(old.as_ref(), &changed)),
        }
    }

    /// A file gets its name only once its content is on the disk. Otherwise a power cut could leave
    /// an empty object, which git takes for damage.
    fn save(&self, objects: &Path) -> io::Result<()> {
        let mut files = Vec::new();
        for (kind, content) in self.unsaved.values() {
            files.push(loose_file(objects, *kind, content)?);
        }
        disk::sync_together(&Vec::from_iter(files.iter().map(NamedTempFile::as_file)))?;

        // Git may have made a folder in `objects` without syncing that.
        let mut changed_folders = BTreeSet::from([objects.to_owned()]);
        for (id, file) in self.unsaved.keys().zip(files) {
            let id = id.to_string();
            let folder = objects.join(&id[..2]);
            fs::create_dir_all(&folder)?;
            let path = folder.join(&id[2..]);
            // Some file systems refuse to replace a read-only file. It has this content already.
            if let Err(fault) = file.persist(&path)
                && !freshen(&path)
            {
                return Err(fault.error);
            }
            changed_folders.insert(folder);
        }
        let folders: Vec<_> = changed_folders.iter().map(File::open).collect::<io::Result<_>>()?;
        disk::sync_together(&Vec::from_iter(&folders))
    }
}

/// Gives an object the present time, so that `git gc` spares it. False if it is missing, or was left empty.
fn freshen(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    file.metadata().is_ok_and(|found| found.len() > 0)
        && file.set_modified(SystemTime::now()).is_ok()
}

/// The entries of `old`, with those of `changed` added or put in their place, as git stores a tree.
fn tree_content(
    old: Option<&git2::Tree>,
    changed: &BTreeMap<&[u8], (FileMode, git2::Oid)>,
) -> Vec<u8> {
    let kept: Vec<_> = old.into_iter().flatten().collect();
    let kept = kept.iter().map(|entry| (entry.name_bytes(), entry.filemode_raw(), entry.id()));
    let mut entries: Vec<_> = kept.filter(|(name, ..)| !changed.contains_key(name)).collect();
    entries.extend(changed.iter().map(|(name, (mode, id))| (*name, i32::from(*mode), *id)));
    // Git sorts a folder as if its name ended in a slash.
    let end = |mode: i32| if mode == i32::from(FileMode::Tree) { &b"/"[..] } else { b"" };
    entries.sort_by(|a, b| a.0.iter().chain(end(a.1)).cmp(b.0.iter().chain(end(b.1))));

    let mut content = Vec::new();
    for (name, mode, id) in entries {
        let _ = write!(content, "{mode:o} ");
        content.extend_from_slice(name);
        content.push(0);
        content.extend_from_slice(id.as_bytes());
    }
    content
}

/// Such as `Ann <ann@example.com> 1767225600 +0100`.
fn identity_line(by: &Signature) -> String {
    let when = by.when();
    let minutes = when.offset_minutes().abs();
    format!("{by} {} {}{:02}{:02}", when.seconds(), when.sign(), minutes / 60, minutes % 60)
}

/// Writes an object as git stores a loose one. `git prune` knows the name, and clears such a file
/// away if this process is killed.
fn loose_file(objects: &Path, kind: ObjectType, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
    write!(packed, "{} {}\0", kind.str(), content.len())?;
    packed.write_all(content)?;
    let mut file = tempfile::Builder::new()
        .prefix("tmp_obj_")
        .permissions(Permissions::from_mode(0o444))
        .tempfile_in(objects)?;
    file.write_all(&packed.finish()?)?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use git2::build::TreeUpdateBuilder;

    use super::*;
    use crate::git::program::Call;

    /// Some of these sort differently as a folder and as a file.
    const FOLDERS: [&str; 4] = ["", "a/", "a-b/", "a/größe/"];
    const FILES: [&str; 4] = ["a.yaml", "a0", "a-", "b c"];

    #[test]
    fn commits_are_those_that_git2_makes_and_git_finds_them_sound() {
        for format in ["sha1", "sha256"] {
            let folder = tempfile::tempdir().unwrap();
            let init = ["init", "--quiet", "--object-format", format];
            Call::as_user(folder.path(), &init).run().unwrap();
            let git = Git::open(folder.path()).unwrap();
            let when = git2::Time::new(1_767_225_600, -210);
            let by = Signature::new("Zoë", "zoe@example.invalid", &when).unwrap();
            let mut random = fastrand::Rng::with_seed(1);
            let mut parent: Option<Oid> = None;
            for _ in 0..20 {
                let mut objects = NewObjects::new(&git);
                let mut files = BTreeMap::new();
                for _ in 0..3 {
                    let path = [FOLDERS[random.usize(..4)], FILES[random.usize(..4)]].concat();
                    files.insert(path, objects.blob(&random.u8(..3).to_string()).unwrap());
                }
                let files: Vec<_> = files.iter().map(|(path, id)| (path.as_str(), *id)).collect();
                let commit = objects.commit(parent.as_ref(), &files, &by, "It\n").unwrap();
                git.call(&["fsck", "--strict", commit.as_str()]).run().unwrap();
                assert_eq!(commit, by_git2(&git.objects(), parent.as_ref(), &files, &by));
                parent = Some(commit);
            }
        }
    }

    fn by_git2(
        repository: &Repository,
        parent: Option<&Oid>,
        files: &[(&str, git2::Oid)],
        by: &Signature,
    ) -> Oid {
        let parent = parent.map(|it| repository.find_commit(to_git2(it).unwrap()).unwrap());
        let empty = || repository.treebuilder(None).unwrap().write().unwrap();
        let old = parent.as_ref().map_or_else(empty, git2::Commit::tree_id);
        let mut update = TreeUpdateBuilder::new();
        for (path, blob) in files {
            update.upsert(*path, *blob, FileMode::Blob).unwrap();
        }
        let tree = update.create_updated(repository, &repository.find_tree(old).unwrap()).unwrap();
        let tree = repository.find_tree(tree).unwrap();
        from_git2(repository.commit(None, by, by, "It\n", &tree, &Vec::from_iter(&parent)).unwrap())
    }

    #[test]
    fn a_path_that_git_would_call_damage_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        Call::as_user(folder.path(), &["init", "--quiet"]).run().unwrap();
        let git = Git::open(folder.path()).unwrap();
        let by = Signature::now("Ann", "ann@example.invalid").unwrap();
        for path in ["a/../b", "a//b", ".git/a", "a/"] {
            let mut objects = NewObjects::new(&git);
            let blob = objects.blob("").unwrap();
            assert!(objects.commit(None, &[(path, blob)], &by, "It\n").is_err(), "{path}");
        }
    }
}
