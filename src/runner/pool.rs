//! Lends worktrees, and makes them ready: the commit's files, the copied ones, and `setup`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::prerequisites::with_output;
use crate::error::{Context, Error, Result};
use crate::git::Git;
use crate::git::worktree::{self, Worktree};
use crate::model::attempt::Start;
use crate::model::failure::{Failure, FailureKind};
use crate::model::files::Files;
use crate::model::id::{ItemId, Oid, digest};
use crate::model::path::RepoPath;
use crate::model::results::Exit;
use crate::model::time::Span;
use crate::store::local;
use crate::sys::lock::Lock;
use crate::sys::process::Process;
use crate::sys::stop::Stop;
use crate::sys::text;
use std::time::Instant;

const SETUP_TIMEOUT: Span = Span::minutes(60);
const SETUP_LOG_BYTES: u64 = 1 << 20;

/// Members work in one pool. Suites run only in the other, which no member is ever given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pool {
    Members,
    Judges,
    /// One for each claim by hand, which is never used again.
    Claims,
}

impl Pool {
    pub fn of(start: &Start) -> Self {
        if start.claim.is_some() { Self::Claims } else { Self::Members }
    }

    pub fn path(self, git: &Git, item: &ItemId, number: u32) -> PathBuf {
        local::worktrees_dir(git)
            .join(local::folder_name(item.as_str()))
            .join(format!("{}-{number}", self.name()))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Members => "member",
            Self::Judges => "judge",
            Self::Claims => "claim",
        }
    }

    fn locks(self, bench: &Bench) -> PathBuf {
        local::item_dir(bench.git, &bench.item).join(format!("{}s", self.name()))
    }

    pub fn worktree<'a>(self, bench: &Bench<'a>, number: u32) -> Worktree<'a> {
        Worktree::at(bench.git, bench.folder.join(format!("{}-{number}", self.name())))
    }
}

/// A worktree and a slot, which nobody else has until this is dropped.
pub struct Lease<'a> {
    bench: &'a Bench<'a>,
    pub worktree: Worktree<'a>,
    pub number: u32,
    pub slot: u32,
    _locks: [Lock; 2],
}

/// What `setup` last did in a worktree.
#[derive(Default, Serialize, Deserialize)]
struct SetUp {
    /// Of the commands, the manifests and the lock files.
    digest: String,
    /// Gitignore patterns of what it made, which stays between runs and is never committed.
    made: Vec<String>,
}

impl SetUp {
    fn of(worktree: &Worktree) -> Self {
        fs::read(worktree.beside("setup"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }
}

impl<'a> Lease<'a> {
    /// `reserved` are the worktrees of attempts whose work has not been saved.
    pub fn take(bench: &'a Bench<'a>, pool: Pool, reserved: &[u32]) -> Result<Self> {
        let (number, held) = Lock::first_free(&pool.locks(bench), reserved)?;
        let (slot, slot_held) = Lock::first_free(&bench.git.local_dir().join("slots"), &[])?;
        Ok(Self {
            bench,
            worktree: pool.worktree(bench, number),
            number,
            slot,
            _locks: [held, slot_held],
        })
    }

    /// The folder for a path of the repository. A bootstrap task may find it missing.
    pub fn dir(&self, path: &RepoPath) -> Result<PathBuf> {
        let dir = if path.is_root() {
            self.worktree.path.clone()
        } else {
            self.worktree.path.join(path.as_str())
        };
        fs::create_dir_all(&dir).cannot(format_args!("create {}", dir.display())).map(|()| dir)
    }

    /// Puts the worktree at `commit`. Gives the failure of `setup`, whose output is added to `log`.
    pub fn prepare(&self, commit: &Oid, log: &Path, stop: &Stop) -> Result<Option<Failure>> {
        let (bench, done) = (self.bench, SetUp::of(&self.worktree));
        let digest = setup_digest(bench, commit)?;
        let is_current = digest == done.digest;
        let mut keep = bench.suites.caches();
        keep.extend(done.made.into_iter().filter(|_| is_current));
        let started = Instant::now();
        let is_new = self.worktree.reset(commit, &keep)?;
        self.copy_in(commit)?;
        tracing::debug!(is_new, seconds = started.elapsed().as_secs_f64(), "worktree ready");
        if is_current && !is_new {
            return Ok(None);
        }
        worktree::remove(&self.worktree.beside("setup"))?;
        if digest.is_empty() {
            return Ok(None);
        }
        let failure = self.set_up(log, stop)?;
        // Tracked files are the commit's, whatever `setup` did to them.
        self.worktree.lay(commit)?;
        let litter: Vec<_> =
            bench.suites.scratch().into_iter().filter(|pattern| !keep.contains(pattern)).collect();
        let made = self.worktree.untracked(&litter)?.iter().map(|path| exactly(path)).collect();
        let digest = if failure.is_none() { digest } else { "failed".to_owned() };
        text::write(
            &self.worktree.beside("setup"),
            serde_json::json!(SetUp { digest, made }).to_string(),
        )?;
        Ok(failure)
    }

    /// As [`Lease::prepare`], where a failure of `setup` is one of the environment.
    pub fn prepare_for_member(&self, commit: &Oid, has_project: bool, stop: &Stop) -> Result<()> {
        let log = local::item_dir(self.bench.git, &self.bench.item);
        let log = log.join(format!("setup-{}.log", self.number));
        worktree::remove(&log)?;
        match self.prepare(commit, &log, stop)?.filter(|_| has_project) {
            Some(failure) => Err(with_output(Error::environment(failure.summary), &log)),
            None => Ok(()),
        }
    }

    fn set_up(&self, log: &Path, stop: &Stop) -> Result<Option<Failure>> {
        for (name, suite) in self.bench.config.all_suites() {
            let Some(script) = &suite.setup else { continue };
            let dir =
                self.dir(&self.bench.workspace.join(suite.dir.as_str()).map_err(Error::input)?)?;
            let (env, owner) = (self.bench.environment(self), &self.bench.owner);
            let process = Process {
                script,
                dir: &dir,
                env,
                timeout: SETUP_TIMEOUT,
                log,
                log_limit: SETUP_LOG_BYTES,
                owner,
            };
            let how = match process.run(stop)?.exit {
                Exit::Code(0) => continue,
                Exit::Code(code) => format!("exited with {code}"),
                Exit::Signal(signal) => format!("was ended by signal {signal}"),
                Exit::TimedOut => format!("timed out after {SETUP_TIMEOUT}"),
            };
            return Ok(Some(Failure::new(
                FailureKind::Dependency,
                format!("the setup of `{name}` ({script}) {how}"),
            )));
        }
        Ok(None)
    }

    /// Brings the `copy` files afresh, so that no member's edit to one reaches a later run.
    fn copy_in(&self, commit: &Oid) -> Result<()> {
        let tree = self.bench.git.tree(commit);
        for (path, source) in copied(self.bench)? {
            for entry in walkdir::WalkDir::new(&source).follow_links(true) {
                let entry = entry.cannot(format_args!("copy {path}"))?;
                let inner = entry.path().strip_prefix(&source).unwrap_or(Path::new(""));
                let path = path.join(&inner.to_string_lossy()).map_err(Error::input)?;
                if entry.file_type().is_file() && tree.entry(&path).is_none() {
                    self.copy_file(entry.path(), &path)?;
                }
            }
        }
        Ok(())
    }

    fn copy_file(&self, source: &Path, path: &RepoPath) -> Result<()> {
        let destination = self.worktree.path.join(path.as_str());
        let nearest = destination.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
        if !nearest.is_some_and(|folder| folder.starts_with(&self.worktree.path)) {
            return Err(Error::environment(format!(
                "cannot copy {path}: a link on its way leads out of the worktree"
            )));
        }
        worktree::remove(&destination)?;
        text::make_parent(&destination)?;
        fs::copy(source, &destination).map(drop).cannot(format_args!("copy {path}"))
    }
}

/// Each `copy` entry's path in a worktree, and where it is in the user's checkout.
fn copied(bench: &Bench) -> Result<Vec<(RepoPath, PathBuf)>> {
    let find = |entry: &RepoPath| {
        let paths = bench.workspace.join(entry.as_str()).into_iter().chain([entry.clone()]);
        let checkouts = [&bench.git.root, bench.git.main_checkout()];
        let mut places =
            paths.flat_map(|path| checkouts.map(|root| (path.clone(), root.join(path.as_str()))));
        places.find(|(path, source)| !path.is_root() && source.exists()).ok_or_else(|| {
            Error::environment(format!("`copy` names {entry}, which your checkout does not have"))
                .hint("create it, or take it out of `copy` in .exec-lead/config.toml")
        })
    };
    bench.config.all_suites().flat_map(|(_, suite)| &suite.copy).map(find).collect()
}

/// Notes whose files the worktree holds from now on.
pub fn assign(worktree: &Worktree, start: &Start) -> Result<()> {
    text::write(&worktree.beside("attempt"), tenant(start))
}

/// An attempt that another clone started names a worktree that holds other work here.
pub fn is_anothers(worktree: &Worktree, start: &Start) -> bool {
    fs::read_to_string(worktree.beside("attempt")).is_ok_and(|noted| noted != tenant(start))
}

fn tenant(start: &Start) -> String {
    start.claim.clone().unwrap_or_else(|| format!("{} on {}", start.id, start.on.head()))
}

/// Gitignore patterns of the new files in `worktree` that are not a member's work.
pub fn not_work(bench: &Bench, worktree: &Worktree) -> Vec<String> {
    let entries = bench.config.all_suites().flat_map(|(_, suite)| &suite.copy);
    let copies = entries
        .flat_map(|entry| bench.workspace.join(entry.as_str()).into_iter().chain([entry.clone()]));
    let mut patterns =
        [bench.suites.scratch(), bench.suites.caches(), SetUp::of(worktree).made].concat();
    patterns.extend(copies.map(|path| exactly(path.as_str())));
    patterns
}

/// The gitignore pattern that matches just `path`.
fn exactly(path: &str) -> String {
    let escaped =
        path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]));
    ['/'].into_iter().chain(escaped).collect()
}

/// Empty if there is no `setup`.
fn setup_digest(bench: &Bench, commit: &Oid) -> Result<String> {
    let mut parts: Vec<String> =
        bench.config.all_suites().filter_map(|(_, suite)| suite.setup.clone()).collect();
    if parts.is_empty() {
        return Ok(String::new());
    }
    let tree = bench.git.tree(commit);
    let words: Vec<String> =
        parts.iter().filter_map(|script| shlex::split(script)).flatten().collect();
    let is_named = |path: &RepoPath| {
        words.iter().any(|word| word.rsplit('/').next() == Some(path.file_name()))
    };
    let inputs =
        tree.paths().iter().filter(|path| bench.suites.is_dependency_file(path) || is_named(path));
    parts.extend(inputs.filter_map(|path| Some(format!("{path} {}", tree.entry(path)?.oid))));
    tree.checked(digest(parts))
}

/// The worktrees in `folder`, also those that only git or only the lead still knows of.
pub fn all_in(git: &Git, folder: &Path) -> BTreeSet<(Pool, u32)> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let known =
        git.linked_worktrees().map(|(path, _)| path).filter(|it| it.parent() == Some(folder));
    let place = |path: PathBuf| {
        let (name, number) = path.file_stem()?.to_str()?.split_once('-')?;
        let pools = [Pool::Members, Pool::Judges, Pool::Claims];
        Some((pools.into_iter().find(|pool| pool.name() == name)?, number.parse().ok()?))
    };
    found.chain(known).filter_map(place).collect()
}

/// Removes a worktree, unless somebody is using it. The caller has saved what is in it.
pub fn remove(bench: &Bench, pool: Pool, number: u32) -> Result<()> {
    if let Some(_held) = Lock::try_take(&pool.locks(bench).join(format!("{number}.lock")))? {
        let worktree = pool.worktree(bench, number);
        worktree.remove()?;
        ["setup", "index.lock"].iter().try_for_each(|it| worktree::remove(&worktree.beside(it)))?;
    }
    Ok(())
}
