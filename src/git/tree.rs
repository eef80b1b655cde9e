//! Reads, compares and edits the trees of commits.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;

use super::{Git, from_git2, to_git2};
use crate::error::{Context, Error, Result};
use crate::model::files::{Change, Diff, Files, Mode};
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::sys::text;

/// The files of one commit or tree, read when they are asked for.
pub struct Tree<'a> {
    git: &'a Git,
    oid: Oid,
    paths: OnceCell<Vec<RepoPath>>,
    /// The methods of [`Files`] cannot fail, so the first failure is kept for [`Tree::checked`].
    failure: RefCell<Option<Error>>,
}

impl Git {
    pub fn tree(&self, oid: &Oid) -> Tree<'_> {
        Tree { git: self, oid: oid.clone(), paths: OnceCell::new(), failure: RefCell::new(None) }
    }

    /// The files that differ between two commits or trees, sorted by path. A rename shows as one
    /// deleted and one added file.
    pub fn changes(&self, from: &Oid, to: &Oid) -> Result<Vec<Change>> {
        self.compare(Some(from), to)
    }

    /// As [`Git::changes`]. A `from` of `None` is the empty tree.
    fn compare(&self, from: Option<&Oid>, to: &Oid) -> Result<Vec<Change>> {
        let from = from.map(|from| self.root_tree(from)).transpose()?;
        let to = self.root_tree(to)?;
        let changes = self.with_objects(|repository| {
            let mut changes = Vec::new();
            walk(repository, "", [from, Some(to)], &mut changes)?;
            Ok(changes)
        });
        let mut changes = changes.cannot("compare two trees")?;
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// The tree of a commit, or a tree itself.
    fn root_tree(&self, oid: &Oid) -> Result<git2::Oid> {
        let find = || self.with_objects(|repository| peel(repository, oid).map(|tree| tree.id()));
        find().or_else(|_| {
            // A partial clone may lack it, and only the `git` program can fetch it.
            self.call(&["cat-file", "-e", &format!("{oid}^{{tree}}")]).run()?;
            find().cannot(format_args!("read {oid}"))
        })
    }

    /// Calls `rule` with the difference between two commits or trees. Fails if a file that the rule
    /// asked for could not be read.
    pub fn with_diff<T>(&self, from: &Oid, to: &Oid, rule: impl FnOnce(Diff) -> T) -> Result<T> {
        let before = self.tree(from);
        let after = self.tree(to);
        let changes = self.changes(from, to)?;
        let verdict = rule(Diff { before: &before, after: &after, changes: &changes });
        after.checked(before.checked(verdict)?)
    }

    /// The tree of `commit` with these files put into it. A file that is executable there stays so.
    pub fn with_files(&self, commit: &Oid, files: &[(&RepoPath, &str)]) -> Result<Oid> {
        let add = |repository: &git2::Repository| {
            let tree = peel(repository, commit)?;
            let mut update = git2::build::TreeUpdateBuilder::new();
            for (path, text) in files {
                let old = tree.get_path(Path::new(path.as_str()));
                let is_executable =
                    old.is_ok_and(|it| mode(it.filemode()) == Some(Mode::Executable));
                let kind = if is_executable {
                    git2::FileMode::BlobExecutable
                } else {
                    git2::FileMode::Blob
                };
                update.upsert(path.as_str(), repository.blob(text.as_bytes())?, kind)?;
            }
            update.create_updated(repository, &tree)
        };
        self.with_objects(add).map(from_git2).cannot("put files into a tree")
    }

    /// `tree` with `paths` as they are in `source`. A path that `source` lacks is removed.
    pub fn with_paths_from(&self, tree: &Oid, source: &Oid, paths: &[RepoPath]) -> Result<Oid> {
        let restore = |repository: &git2::Repository| {
            let source = peel(repository, source)?;
            let mut update = git2::build::TreeUpdateBuilder::new();
            for path in paths {
                let Ok(entry) = source.get_path(Path::new(path.as_str())) else {
                    update.remove(path.as_str())?;
                    continue;
                };
                let mode = match mode(entry.filemode()) {
                    Some(Mode::File) => git2::FileMode::Blob,
                    Some(Mode::Executable) => git2::FileMode::BlobExecutable,
                    Some(Mode::Symlink) => git2::FileMode::Link,
                    Some(Mode::Submodule) => git2::FileMode::Commit,
                    None => git2::FileMode::Tree,
                };
                update.upsert(path.as_str(), entry.id(), mode)?;
            }
            update.create_updated(repository, &peel(repository, tree)?)
        };
        self.with_objects(restore).map(from_git2).cannot("undo an edit")
    }

    /// The text files of `commit` that contain one of `words` as a whole word.
    pub fn files_with(&self, commit: &Oid, words: &[String]) -> Result<Vec<RepoPath>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let grep = ["grep", "-lzIwF", "--no-color", "--full-name", "--no-recurse-submodules"];
        let patterns = words.iter().flat_map(|word| ["-e", word]);
        let mut call = self.call(&grep).args(patterns).args([commit.as_str(), "--"]);
        let output = call.output()?;
        // `git grep` exits with 1 if it finds nothing.
        if !matches!(output.status.code(), Some(0 | 1)) {
            return Err(call.failure(&output));
        }
        let found = String::from_utf8_lossy(&output.stdout);
        let paths = found.split_terminator('\0').filter_map(|entry| entry.split_once(':'));
        Ok(paths.map(|(_, path)| RepoPath::from_git(path)).collect())
    }

    pub fn empty_tree(&self) -> Result<Oid> {
        self.with_objects(|repository| repository.treebuilder(None)?.write())
            .map(from_git2)
            .cannot("write a tree")
    }

    /// The files below one folder of a commit or tree. No other folder is listed.
    pub fn files_below(&self, tree: &Oid, folder: &str) -> Result<Vec<RepoPath>> {
        let at = RepoPath::from_git(folder.trim_end_matches('/'));
        let Some(entry) = self.tree(tree).entry(&at).filter(|entry| entry.is_folder) else {
            return Ok(Vec::new());
        };
        let below = self.tree(&entry.oid);
        let paths = below.paths().iter().map(|path| RepoPath::from_git(format!("{at}/{path}")));
        below.checked(paths.collect())
    }
}

fn peel<'r>(repository: &'r git2::Repository, oid: &Oid) -> Result<git2::Tree<'r>, git2::Error> {
    repository.find_object(to_git2(oid)?, None)?.peel_to_tree()
}

/// Adds to `changes` the files that differ between the old and the new tree in `sides`. `folder` is
/// their path. Subfolders that are the same on both sides are not opened.
fn walk(
    repository: &git2::Repository,
    folder: &str,
    sides: [Option<git2::Oid>; 2],
    changes: &mut Vec<Change>,
) -> Result<(), git2::Error> {
    let [old, new] = sides.map(|side| side.map(|oid| repository.find_tree(oid)).transpose());
    let trees = [old?, new?];
    let mut names: BTreeMap<Vec<u8>, [Option<(git2::Oid, i32)>; 2]> = BTreeMap::new();
    for (side, tree) in trees.iter().enumerate() {
        for entry in tree.iter().flatten() {
            names.entry(entry.name_bytes().into()).or_default()[side] =
                Some((entry.id(), entry.filemode()));
        }
    }
    for (name, entries) in names.into_iter().filter(|(_, [old, new])| old != new) {
        let path = format!("{folder}{}", String::from_utf8_lossy(&name));
        let folders = entries
            .map(|entry| entry.filter(|(_, bits)| mode(*bits).is_none()).map(|(oid, _)| oid));
        if folders != [None, None] {
            walk(repository, &format!("{path}/"), folders, changes)?;
        }
        let [old, new] = entries.map(|entry| mode(entry?.1));
        if old.or(new).is_some() {
            changes.push(Change { path: RepoPath::from_git(path), old, new });
        }
    }
    Ok(())
}

/// The kind of file that git's mode `bits` stand for, or `None` for a folder.
fn mode(bits: i32) -> Option<Mode> {
    match bits {
        0o040000 => None,
        0o100755 => Some(Mode::Executable),
        0o120000 => Some(Mode::Symlink),
        0o160000 => Some(Mode::Submodule),
        _ => Some(Mode::File),
    }
}

/// A file or a folder in a tree.
pub struct Entry {
    pub oid: Oid,
    pub is_folder: bool,
}

impl Tree<'_> {
    pub fn entry(&self, path: &RepoPath) -> Option<Entry> {
        let root = self.defer_error(self.git.root_tree(&self.oid))?;
        if path.is_root() {
            return Some(Entry { oid: from_git2(root), is_folder: true });
        }
        let found = self.git.with_objects(|repository| {
            let entry = repository.find_tree(root)?.get_path(Path::new(path.as_str()))?;
            let is_folder = entry.kind() != Some(git2::ObjectType::Blob);
            Ok(Entry { oid: from_git2(entry.id()), is_folder })
        });
        found.ok()
    }

    /// Fails if the file has bytes that cannot be decoded, which [`Files::text`] would silently
    /// replace. A missing file passes.
    pub fn ensure_text(&self, path: &RepoPath) -> Result<()> {
        let Some(entry) = self.entry(path).filter(|entry| !entry.is_folder) else { return Ok(()) };
        text::decode_exactly(path.as_str(), &self.blob(path, &entry.oid)?)?;
        Ok(())
    }

    /// Returns `value`, or the first failure to read from this tree if there was one.
    pub fn checked<T>(&self, value: T) -> Result<T> {
        self.failure.take().map_or(Ok(value), Err)
    }

    /// Turns `result` into an option, and keeps its error for [`Tree::checked`].
    fn defer_error<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(fault) => {
                self.failure.borrow_mut().get_or_insert(fault);
                None
            }
        }
    }

    fn blob(&self, path: &RepoPath, oid: &Oid) -> Result<Vec<u8>> {
        let header =
            self.git.with_objects(|repository| repository.odb()?.read_header(to_git2(oid)?));
        let Ok((size, _)) = header else {
            // A partial clone lacks it, and only the `git` program can fetch it.
            return self.git.call(&["cat-file", "blob", oid.as_str()]).bytes();
        };
        text::within_limit(path.as_str(), size as u64, text::MAX_FILE_BYTES)?;
        self.git.blob(oid).cannot(format_args!("read {path}"))
    }
}

impl Files for Tree<'_> {
    fn paths(&self) -> &[RepoPath] {
        self.paths.get_or_init(|| {
            let all = self.defer_error(self.git.compare(None, &self.oid)).unwrap_or_default();
            all.into_iter().map(|change| change.path).collect()
        })
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        let entry = self.entry(path).filter(|entry| !entry.is_folder)?;
        self.defer_error(self.blob(path, &entry.oid)).map(|bytes| text::decode(&bytes))
    }

    fn small_text(&self, path: &RepoPath, max_bytes: usize) -> Option<String> {
        let entry = self.entry(path).filter(|entry| !entry.is_folder)?;
        let header = self.git.with_objects(|it| it.odb()?.read_header(to_git2(&entry.oid)?));
        if header.is_ok_and(|(size, _)| size > max_bytes) {
            return None;
        }
        String::from_utf8(self.defer_error(self.blob(path, &entry.oid))?).ok()
    }

    fn undecodable_bytes(&self, path: &RepoPath) -> Vec<u8> {
        let Some(entry) = self.entry(path).filter(|entry| !entry.is_folder) else {
            return Vec::new();
        };
        let bytes = self.defer_error(self.blob(path, &entry.oid)).unwrap_or_default();
        bytes.utf8_chunks().flat_map(|chunk| chunk.invalid()).copied().collect()
    }
}
