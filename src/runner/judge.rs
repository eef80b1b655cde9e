//! Runs the suites on a commit, in a worktree that no member is ever given.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::bench::Bench;
use super::pool::{Lease, Pool};
use crate::error::{Context, Result};
use crate::git::worktree;
use crate::model::evidence::Evidence;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::Results;
use crate::model::time::Span;
use crate::store::local;
use crate::suites::{Ran, Shell};
use crate::sys::process::Process;
use crate::sys::stop::Stop;
use crate::sys::text;

/// Some runners report on their output, so much more of it is kept than of a member's.
const OUTPUT_BYTES: u64 = 32 << 20;
/// Trees whose results are remembered.
const CACHED_TREES: usize = 64;
/// Until a suite has been seen to run.
const FIRST_TIMEOUT: Span = Span::minutes(60);
/// Leaves room for a cold build, and for a machine that the members keep busy.
const LEAST_TIMEOUT: Span = Span::minutes(5);

pub struct Measured {
    pub results: Arc<Results>,
    pub evidence: Evidence,
}

type Remembered = Arc<Mutex<Option<(Arc<Results>, Span)>>>;

/// What this process has seen of the suites. It is kept in memory alone, since a landing may trust
/// no file that a member could write. The policy is fixed for as long, so a tree is the whole key.
#[derive(Default)]
pub struct Judges {
    cache: Mutex<IndexMap<Oid, Remembered>>,
    slowest: Mutex<Option<Duration>>,
}

impl Judges {
    pub fn learn(&self, evidence: &Evidence) {
        if evidence.fault.is_none() && evidence.total() > 0 {
            let mut slowest = self.slowest.lock();
            *slowest = (*slowest).max(Some(evidence.took.0));
        }
    }

    fn timeout(&self) -> Span {
        self.slowest.lock().map_or(FIRST_TIMEOUT, |slowest| {
            Span(Duration::from_secs(slowest.as_secs() * 10)).max(LEAST_TIMEOUT)
        })
    }

    fn entry(&self, tree: &Oid) -> Remembered {
        let mut cache = self.cache.lock();
        let entry = cache.shift_remove(tree).unwrap_or_default();
        cache.insert(tree.clone(), entry.clone());
        if cache.len() > CACHED_TREES {
            cache.shift_remove_index(0);
        }
        entry
    }
}

/// The suites' results on `commit`. A tree is run once, unless it gave no report.
pub fn measure(bench: &Bench, commit: &Oid, stop: &Stop) -> Result<Measured> {
    let entry = bench.judges.entry(&bench.git.tree_of(commit)?);
    let mut remembered = entry.lock();
    if let Some((results, took)) = remembered.clone() {
        let evidence = Evidence::new(commit.clone(), bench.git.tree_of(commit)?, &results, took);
        return Ok(Measured { results, evidence });
    }
    let measured = measure_afresh(bench, commit, stop)?;
    if measured.results.fault().is_none() {
        *remembered = Some((measured.results.clone(), measured.evidence.took));
    }
    Ok(measured)
}

pub fn measure_afresh(bench: &Bench, commit: &Oid, stop: &Stop) -> Result<Measured> {
    let tree = bench.git.tree_of(commit)?;
    let log = local::suite_log(bench.git, &bench.item, &tree);
    worktree::remove(&log)?;
    let lease = Lease::take(bench, Pool::Judges, &[])?;
    let unready = lease.prepare(commit, &log, stop)?;
    let started = Instant::now();
    let results = match unready {
        Some(failure) => Results::failed(failure),
        None => {
            let scratch = tempfile::Builder::new()
                .prefix("exec-lead-")
                .tempdir()
                .cannot("create a temporary folder")?;
            let files = bench.git.tree(commit);
            let results = bench
                .suites
                .run(&files, &Judge { bench, lease: &lease, scratch: scratch.path(), log, stop })?;
            files.checked(results)?
        }
    };
    let evidence = Evidence::new(commit.clone(), tree, &results, Span::measured(started.elapsed()));
    bench.judges.learn(&evidence);
    Ok(Measured { results: Arc::new(results), evidence })
}

struct Judge<'a> {
    bench: &'a Bench<'a>,
    lease: &'a Lease<'a>,
    scratch: &'a Path,
    log: PathBuf,
    stop: &'a Stop,
}

impl Shell for Judge<'_> {
    fn root(&self) -> &Path {
        &self.lease.worktree.path
    }

    fn scratch(&self) -> &Path {
        self.scratch
    }

    fn run(
        &self,
        dir: &RepoPath,
        script: &str,
        env: &[(String, String)],
        timeout: Option<Span>,
    ) -> Result<Ran> {
        // The log has a name that a member could know, so the verdict is not read from it.
        let own = tempfile::NamedTempFile::new().cannot("create a temporary file")?;
        let mut variables = self.bench.environment(self.lease);
        variables.extend(env.iter().map(|(name, value)| (name.clone(), value.into())));
        let process = Process {
            script,
            dir: &self.lease.dir(dir)?,
            env: variables,
            timeout: timeout.unwrap_or_else(|| self.bench.judges.timeout()),
            log: own.path(),
            log_limit: OUTPUT_BYTES,
            owner: &self.bench.owner,
        };
        let finished = process.run(self.stop)?;
        let bytes = std::fs::read(own.path()).cannot("read a suite's output")?;
        text::append(&self.log, &bytes)?;
        Ok(Ran {
            exit: finished.exit,
            output: String::from_utf8_lossy(&bytes).into_owned(),
            truncated: finished.printed > OUTPUT_BYTES,
        })
    }
}
