//! The files on disk around a plan, wherever it lies.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::text;
use crate::error::{Error, Result};
use crate::model::files::Files;
use crate::model::path::RepoPath;

/// The folders, from a plan's own, in which planning tools keep tasks and specifications.
const NEARBY: [&str; 8] =
    ["specs", "contracts", "../docs", "../specs", ".taskmaster", ".kiro", "openspec", ".beads"];

pub struct Folder {
    /// The checkout that holds the plan, so that paths are those that intake sees, or else `/`.
    pub root: PathBuf,
    paths: Vec<RepoPath>,
    /// [`Files`] cannot fail, so the first failure waits here for [`Folder::checked`].
    failure: RefCell<Option<Error>>,
}

impl Folder {
    /// The files around `path`, and its own name among them.
    pub fn around(path: &Path) -> Result<(Self, RepoPath)> {
        let real = path.canonicalize().map_err(|cause| {
            Error::input(format!("cannot read {}: {cause}", path.display()))
                .hint("name the plan's file, or the folder that holds it")
        })?;
        let checkout = real.ancestors().find(|folder| folder.join(".git").exists());
        let root = checkout.unwrap_or(Path::new("/")).to_owned();
        let name = |file: &Path| {
            let inside = file.strip_prefix(&root).ok()?.to_string_lossy();
            Some(if inside.is_empty() { RepoPath::root() } else { RepoPath::from_git(inside) })
        };
        let (own, depth) = match real.parent() {
            Some(parent) if !real.is_dir() => (parent, 1),
            _ => (real.as_path(), 2),
        };
        let nearby =
            NEARBY.iter().filter_map(|near| Some((own.join(near).canonicalize().ok()?, 4)));
        let walks = nearby.chain([(own.to_owned(), depth)]).flat_map(|(folder, depth)| {
            WalkDir::new(folder)
                .max_depth(depth)
                .into_iter()
                .filter_entry(|it| it.file_name() != ".git")
        });
        let found = walks.flatten().filter(|entry| entry.path().is_file());
        let mut paths: Vec<_> = found.filter_map(|entry| name(entry.path())).collect();
        paths.sort();
        paths.dedup();
        let own = name(&real).unwrap_or_else(RepoPath::root);
        Ok((Self { root, paths, failure: RefCell::new(None) }, own))
    }

    /// One of these files as a person would name it.
    pub fn shown(&self, file: &str) -> String {
        if self.root.parent().is_none() { format!("/{file}") } else { file.to_owned() }
    }

    /// `result`, unless a file that it was made from could not be read.
    pub fn checked<T>(&self, own: &RepoPath, result: Result<T>) -> Result<T> {
        self.failure.take().map_or(result, Err).map_err(|mut fault| {
            let shown = |text: &String| text.replace(own.as_str(), &self.shown(own.as_str()));
            (fault.message, fault.hints) =
                (shown(&fault.message), fault.hints.iter().map(shown).collect());
            fault.place.iter_mut().for_each(|place| place.file = self.shown(&place.file));
            fault
        })
    }
}

impl Files for Folder {
    fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        self.paths.binary_search(path).ok()?;
        let read = text::read(&self.root.join(path.as_str()), path.as_str(), text::MAX_FILE_BYTES);
        read.map_err(|fault| _ = self.failure.borrow_mut().get_or_insert(fault)).ok()
    }
}
