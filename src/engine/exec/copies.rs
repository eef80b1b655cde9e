//! Copies the ignored files that `copy` or `.worktreeinclude` names from the user's checkout into a
//! worktree. Links and paths in them are changed so that none leads back to the code in the user's checkout.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::executor::Executor;
use super::included;
use crate::error::{Context, Error, Result};
use crate::git::ignored::pattern_for;
use crate::git::tree::Tree;
use crate::git::worktree::Worktree;
use crate::model::confinement::holds;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::sys::{files, text};

/// The files are copied again for each use of a worktree, so that a member's edit reaches no later run.
pub fn bring(executor: &Executor, worktree: &Worktree, commit: &Oid) -> Result<()> {
    let entries = configured(executor).collect::<Result<_>>()?;
    bring_with_included(executor, worktree, commit, entries)
}

/// As [`bring`], for the worktree of a person, who can do without a file that the checkout lacks.
pub fn bring_for_claim(executor: &Executor, worktree: &Worktree, commit: &Oid) -> Result<()> {
    bring_with_included(executor, worktree, commit, configured(executor).flatten().collect())
}

fn bring_with_included(
    executor: &Executor,
    worktree: &Worktree,
    commit: &Oid,
    mut entries: Vec<(RepoPath, PathBuf)>,
) -> Result<()> {
    for (path, source) in included::files(executor)? {
        if source.exists() && !entries.iter().any(|(copied, _)| copied.covers(path)) {
            entries.push((path.clone(), source.clone()));
        }
    }
    copy_all(executor, worktree, commit, &entries)
}

/// If `setup` has made one of `paths` a link to a `node_modules` in the user's checkout, this replaces
/// the link by a copy. Tools write their caches into that folder, and its workspace links lead to the user's code.
pub fn replace_links(
    executor: &Executor,
    worktree: &Worktree,
    commit: &Oid,
    paths: &[String],
) -> Result<()> {
    let checkouts = executor.git.checkouts();
    let mut linked = Vec::new();
    for path in paths.iter().map(RepoPath::from_git) {
        let link = worktree.path.join(path.as_str());
        if let Ok(source) = link.canonicalize()
            && link.is_symlink()
            && source.ends_with("node_modules")
            && inside(&checkouts, &source).is_some()
        {
            files::remove(&link)?;
            linked.push((path, source));
        }
    }
    copy_all(executor, worktree, commit, &linked)
}

/// Gitignore patterns of all that is copied.
pub fn patterns(executor: &Executor) -> Vec<String> {
    let mut patterns = Vec::new();
    for entry in executor.config.all_suites().flat_map(|(_, suite)| &suite.copy) {
        if let Ok(in_workspace) = executor.workspace.join(entry.as_str()) {
            patterns.push(pattern_for(in_workspace.as_str()));
        }
        patterns.push(pattern_for(entry.as_str()));
    }
    let included = included::files(executor).into_iter().flat_map(|files| files.keys());
    patterns.extend(included.map(|path| pattern_for(path.as_str())));
    patterns
}

/// The files and folders of the user's checkout that are copied.
pub fn sources(executor: &Executor) -> Vec<PathBuf> {
    let included = included::files(executor).into_iter().flat_map(|files| files.values().cloned());
    configured(executor).flatten().map(|(_, source)| source).chain(included).collect()
}

/// `path` relative to the innermost of `checkouts` that holds it.
pub fn inside<'a>(checkouts: &[PathBuf], path: &'a Path) -> Option<&'a Path> {
    let relative_paths = checkouts.iter().filter_map(|checkout| path.strip_prefix(checkout).ok());
    relative_paths.min_by_key(|relative| relative.as_os_str().len())
}

/// Whether a `node_modules` folder has a link to a package of the project's own.
pub fn links_back(folder: &Path, checkouts: &[PathBuf]) -> bool {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(2).into_iter().flatten();
    let links = entries.filter(|entry| entry.path_is_symlink());
    let mut targets = links.filter_map(|link| link.path().canonicalize().ok());
    targets.any(|target| !target.starts_with(folder) && inside(checkouts, &target).is_some())
}

/// Each `copy` entry's path in a worktree, and where it is in the user's checkout.
fn configured(executor: &Executor) -> impl Iterator<Item = Result<(RepoPath, PathBuf)>> {
    let find = |entry: &RepoPath| {
        let paths = executor.workspace.join(entry.as_str()).into_iter().chain([entry.clone()]);
        let checkouts = [&executor.git.root, executor.git.main_checkout()];
        let mut places =
            paths.flat_map(|path| checkouts.map(|root| (path.clone(), root.join(path.as_str()))));
        places.find(|(path, source)| !path.is_root() && source.exists()).ok_or_else(|| {
            Error::environment(format!("`copy` names {entry}, which your checkout does not have"))
                .hint("create it, or take it out of `copy` in .exec-lead/config.toml")
        })
    };
    executor.config.all_suites().flat_map(|(_, suite)| &suite.copy).map(find)
}

fn copy_all(
    executor: &Executor,
    worktree: &Worktree,
    commit: &Oid,
    entries: &[(RepoPath, PathBuf)],
) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let copier = Copier {
        executor,
        worktree,
        tracked: executor.git.tree(commit),
        checkouts: executor.git.checkouts(),
        sources: entries.iter().map(|(_, source)| source.clone()).collect(),
    };
    for (path, source) in entries {
        copier.copy(path, source)?;
    }
    Ok(())
}

struct Copier<'a> {
    executor: &'a Executor<'a>,
    worktree: &'a Worktree<'a>,
    tracked: Tree<'a>,
    checkouts: Vec<PathBuf>,
    /// Everything that is being copied, by its path in the user's checkout.
    sources: Vec<PathBuf>,
}

impl Copier<'_> {
    fn copy(&self, path: &RepoPath, source: &Path) -> Result<()> {
        // People keep further checkouts inside ignored folders, such as `.claude/worktrees`.
        let is_of_git = |entry: &walkdir::DirEntry| {
            entry.file_name() == ".git" || self.checkouts.iter().any(|it| it == entry.path())
        };
        for entry in WalkDir::new(source).into_iter().filter_entry(|entry| !is_of_git(entry)) {
            let entry = entry.cannot(format_args!("copy {path}"))?;
            let inner = entry.path().strip_prefix(source).unwrap_or(Path::new(""));
            let path = path.join(&inner.to_string_lossy()).map_err(Error::input)?;
            let is_link = entry.depth() > 0 && entry.path_is_symlink();
            if !(is_link || entry.path().is_file()) || self.tracked.entry(&path).is_some() {
                continue;
            }
            let destination = self.make_room_for(&path)?;
            let copied = if is_link {
                std::os::unix::fs::symlink(self.target_of(entry.path())?, &destination)
            } else {
                copy_file(entry.path(), &destination)
            };
            copied.cannot(format_args!("copy {path}"))?;
        }
        Ok(())
    }

    /// Removes whatever is at `path` in the worktree, creates its folder, and returns its full path.
    fn make_room_for(&self, path: &RepoPath) -> Result<PathBuf> {
        let destination = self.worktree.path.join(path.as_str());
        let nearest = destination.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
        if !nearest.is_some_and(|folder| folder.starts_with(&self.worktree.path)) {
            return Err(Error::environment(format!(
                "cannot copy {path}: a link on its way leads out of the worktree"
            )));
        }
        files::remove(&destination)?;
        text::make_parent(&destination)?;
        Ok(destination)
    }

    /// Where the copy of `link` points. If the link points at the project's code, or at something that
    /// is copied too, its copy points at the same place in the worktree. Otherwise the target stays.
    fn target_of(&self, link: &Path) -> Result<PathBuf> {
        let Ok(target) = link.canonicalize() else {
            return link.read_link().cannot(format_args!("copy {}", link.display()));
        };
        let Some(relative) = inside(&self.checkouts, &target) else { return Ok(target) };
        let path = RepoPath::from_git(relative.to_string_lossy());
        let is_in_worktree = holds(&self.sources, &target)
            || relative.as_os_str().is_empty()
            || self.tracked.entry(&path).is_some()
            || !self.executor.git.ignores([&path].into_iter())?;
        Ok(if is_in_worktree { self.worktree.path.join(relative) } else { target })
    }
}

/// The scripts in a virtual environment contain its path. That is rewritten, or the copies would
/// still start the user's Python.
fn copy_file(source: &Path, destination: &Path) -> std::io::Result<()> {
    fs::copy(source, destination)?;
    let environments = source.ancestors().nth(2).zip(destination.ancestors().nth(2));
    if let Some((theirs, own)) = environments
        && source.parent().is_some_and(|folder| folder.ends_with("bin"))
        && theirs.join("pyvenv.cfg").is_file()
        && let Ok(script) = fs::read_to_string(source)
    {
        fs::write(destination, script.replace(&*theirs.to_string_lossy(), &own.to_string_lossy()))?;
    }
    Ok(())
}
