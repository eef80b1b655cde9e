//! A plan on disk and the files around it. The plan need not be committed, or in a repository.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::text;
use crate::error::{Error, Result};
use crate::model::files::Files;
use crate::model::path::RepoPath;

/// Where planning tools keep tasks and specifications, relative to the plan's own folder.
const NEARBY: [&str; 12] = [
    "specs",
    "contracts",
    "../docs",
    "../specs",
    ".taskmaster",
    "../state.json",
    ".kiro",
    "openspec",
    ".beads",
    "backlog",
    "../config.yml",
    "../completed",
];
/// How many levels of each of those folders are listed.
const NEARBY_DEPTH: usize = 4;

pub struct PlanFolder {
    /// What paths are relative to. It is the checkout that holds the plan, so that paths read as
    /// they do at intake. For a plan outside any checkout it is `/`.
    pub root: PathBuf,
    paths: Vec<RepoPath>,
    /// The methods of [`Files`] cannot fail, so the first failure is kept for [`PlanFolder::checked`].
    failure: RefCell<Option<Error>>,
}

impl PlanFolder {
    /// Lists the files around the plan at `path`. Also returns the plan's own path from the root.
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
        let (plan_folder, depth) = match real.parent() {
            Some(parent) if !real.is_dir() => (parent, 1),
            _ => (real.as_path(), 2),
        };
        let nearby = NEARBY
            .iter()
            .filter_map(|near| Some((plan_folder.join(near).canonicalize().ok()?, NEARBY_DEPTH)));
        let walks = nearby.chain([(plan_folder.to_owned(), depth)]).flat_map(|(folder, depth)| {
            WalkDir::new(folder)
                .max_depth(depth)
                .into_iter()
                .filter_entry(|it| it.file_name() != ".git")
        });
        let found = walks.flatten().filter(|entry| entry.path().is_file());
        let mut paths: Vec<_> = found.filter_map(|entry| name(entry.path())).collect();
        paths.sort();
        paths.dedup();
        let plan = name(&real).unwrap_or_else(RepoPath::root);
        Ok((Self { root, paths, failure: RefCell::new(None) }, plan))
    }

    /// The path of `file` for a message: relative to the checkout, or absolute if there is none.
    pub fn shown(&self, file: &str) -> String {
        if self.root.parent().is_none() { format!("/{file}") } else { file.to_owned() }
    }

    /// Returns `result`, or the failure to read a file if there was one. Paths in the error,
    /// including that of the `plan`, are rewritten by [`PlanFolder::shown`].
    pub fn checked<T>(&self, plan: &RepoPath, result: Result<T>) -> Result<T> {
        self.failure.take().map_or(result, Err).map_err(|mut fault| {
            let shown = self.shown(plan.as_str());
            for text in std::iter::once(&mut fault.message).chain(&mut fault.hints) {
                *text = text.replace(plan.as_str(), &shown);
            }
            if let Some(place) = &mut fault.place {
                place.file = self.shown(&place.file);
            }
            fault
        })
    }
}

impl Files for PlanFolder {
    fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        self.paths.binary_search(path).ok()?;
        match text::read(&self.root.join(path.as_str()), path.as_str(), text::MAX_FILE_BYTES) {
            Ok(text) => Some(text),
            Err(fault) => {
                self.failure.borrow_mut().get_or_insert(fault);
                None
            }
        }
    }
}
