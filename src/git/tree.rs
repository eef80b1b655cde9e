//! Reads and compares the files of commits.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use super::{Git, raw, typed};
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
    /// [`Files`] cannot fail, so the first failure waits here for [`Tree::checked`].
    failure: RefCell<Option<Error>>,
}

impl Git {
    pub fn tree(&self, oid: &Oid) -> Tree<'_> {
        Tree { git: self, oid: oid.clone(), paths: OnceCell::new(), failure: RefCell::new(None) }
    }

    pub fn changes(&self, from: &Oid, to: &Oid) -> Result<Vec<Change>> {
        let diff = ["diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];
        let fields = self.call(&diff).args([from.as_str(), to.as_str()]).fields()?;
        let change = |pair: &[String]| {
            let mut modes = pair[0].trim_start_matches(':').split(' ').map(|mode| match mode {
                "000000" => None,
                "100755" => Some(Mode::Executable),
                "120000" => Some(Mode::Symlink),
                "160000" => Some(Mode::Submodule),
                _ => Some(Mode::File),
            });
            Change {
                path: RepoPath::from_git(&pair[1]),
                old: modes.next().flatten(),
                new: modes.next().flatten(),
            }
        };
        Ok(fields.chunks_exact(2).map(change).collect())
    }

    /// Hands the difference between two commits or trees to a rule.
    pub fn with_diff<T>(&self, from: &Oid, to: &Oid, rule: impl FnOnce(Diff) -> T) -> Result<T> {
        let (before, after, changes) = (self.tree(from), self.tree(to), self.changes(from, to)?);
        let verdict = rule(Diff { before: &before, after: &after, changes: &changes });
        after.checked(before.checked(verdict)?)
    }

    /// The tree of `commit` with these files put into it.
    pub fn with_files(&self, commit: &Oid, files: &[(&RepoPath, &str)]) -> Result<Oid> {
        let repository = self.objects();
        let add = || {
            let mut update = git2::build::TreeUpdateBuilder::new();
            for (path, text) in files {
                update.upsert(
                    path.as_str(),
                    repository.blob(text.as_bytes())?,
                    git2::FileMode::Blob,
                )?;
            }
            update.create_updated(&repository, &peel(&repository, commit)?)
        };
        add().map(typed).cannot("add the drafted files")
    }

    /// `tree` with `paths` as they are in `source`.
    pub fn restored(&self, tree: &Oid, source: &Oid, paths: &[RepoPath]) -> Result<Oid> {
        let repository = self.objects();
        let restore = || {
            let source = peel(&repository, source)?;
            let mut update = git2::build::TreeUpdateBuilder::new();
            for path in paths {
                let Ok(entry) = source.get_path(Path::new(path.as_str())) else {
                    update.remove(path.as_str())?;
                    continue;
                };
                let is_executable = entry.filemode() == i32::from(git2::FileMode::BlobExecutable);
                let mode = if is_executable {
                    git2::FileMode::BlobExecutable
                } else {
                    git2::FileMode::Blob
                };
                update.upsert(path.as_str(), entry.id(), mode)?;
            }
            update.create_updated(&repository, &peel(&repository, tree)?)
        };
        restore().map(typed).cannot("undo an edit")
    }
}

fn peel<'r>(repository: &'r git2::Repository, oid: &Oid) -> Result<git2::Tree<'r>, git2::Error> {
    repository.find_object(raw(oid)?, None)?.peel_to_tree()
}

/// What stands at a path.
pub struct Entry {
    pub oid: Oid,
    pub is_folder: bool,
}

impl Tree<'_> {
    pub fn entry(&self, path: &RepoPath) -> Option<Entry> {
        let repository = self.git.objects();
        let tree =
            self.noted(peel(&repository, &self.oid).cannot(format_args!("read {}", self.oid)))?;
        if path.is_root() {
            return Some(Entry { oid: typed(tree.id()), is_folder: true });
        }
        let entry = tree.get_path(Path::new(path.as_str())).ok()?;
        Some(Entry {
            oid: typed(entry.id()),
            is_folder: entry.kind() != Some(git2::ObjectType::Blob),
        })
    }

    /// `value`, unless something that it was made from could not be read.
    pub fn checked<T>(&self, value: T) -> Result<T> {
        self.failure.take().map_or(Ok(value), Err)
    }

    fn noted<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| _ = self.failure.borrow_mut().get_or_insert(fault)).ok()
    }

    fn blob(&self, path: &RepoPath, oid: &Oid) -> Result<Vec<u8>> {
        let header = raw(oid).and_then(|oid| self.git.objects().odb()?.read_header(oid));
        let Ok((size, _)) = header else {
            // A partial clone lacks it, and only the program can fetch it.
            return self.git.call(&["cat-file", "blob", oid.as_str()]).bytes();
        };
        text::within_limit(path.as_str(), size as u64, text::MAX_FILE_BYTES)?;
        let content =
            raw(oid).and_then(|oid| Ok(self.git.objects().find_blob(oid)?.content().to_vec()));
        content.cannot(format_args!("read {path}"))
    }
}

impl Files for Tree<'_> {
    fn paths(&self) -> &[RepoPath] {
        self.paths.get_or_init(|| {
            let listing = self.git.call(&[
                "ls-tree",
                "-r",
                "-z",
                "--name-only",
                "--full-tree",
                self.oid.as_str(),
            ]);
            let mut paths: Vec<_> = self
                .noted(listing.fields())
                .unwrap_or_default()
                .into_iter()
                .map(RepoPath::from_git)
                .collect();
            paths.sort();
            paths
        })
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        let entry = self.entry(path).filter(|entry| !entry.is_folder)?;
        self.noted(self.blob(path, &entry.oid)).map(|bytes| text::decode(&bytes))
    }
}
