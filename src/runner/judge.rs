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
use crate::model::failure::Failure;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::{Outcome, Results};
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

/// Whether a run includes the extra checks.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Suites,
    SuitesAndChecks,
}

/// The results on `commit`. A tree is run once, unless it gave no report.
pub fn measure(bench: &Bench, commit: &Oid, stop: &Stop) -> Result<Measured> {
    remembered(bench, commit, Extent::SuitesAndChecks, stop, Ok)
}

/// The results on a test commit. A test that fails by chance would be a red that any code turns
/// green, so new failures must show in a second run.
pub fn measure_red(
    bench: &Bench,
    commit: &Oid,
    at_base: &Results,
    stop: &Stop,
) -> Result<Measured> {
    remembered(bench, commit, Extent::Suites, stop, |measured| {
        let is_new = |test| at_base.outcome(test) != Some(Outcome::Failed);
        let is_due =
            bench.config.run.flaky_reruns > 0 && measured.results.with(Outcome::Failed).any(is_new);
        if is_due { run_again(bench, measured, stop) } else { Ok(measured) }
    })
}

/// The results on a commit that should pass, and `verdict` on them. Failed tests get further runs
/// for as long as their being flaky would turn the verdict.
pub fn measure_green<T>(
    bench: &Bench,
    commit: &Oid,
    stop: &Stop,
    verdict: impl Fn(&Results) -> Result<T, Failure>,
) -> Result<(Measured, Result<T, Failure>)> {
    let measured = remembered(bench, commit, Extent::SuitesAndChecks, stop, |mut measured| {
        for _ in 0..bench.config.run.flaky_reruns {
            let results = &measured.results;
            if verdict(results).is_ok() || verdict(&results.with_flaky(|_| true)).is_err() {
                break;
            }
            measured = run_again(bench, measured, stop)?;
        }
        Ok(measured)
    })?;
    let verdict = verdict(&measured.results);
    Ok((measured, verdict))
}

/// Takes the tree's results from memory or from a run, and remembers what `settle` makes of them.
fn remembered(
    bench: &Bench,
    commit: &Oid,
    extent: Extent,
    stop: &Stop,
    settle: impl FnOnce(Measured) -> Result<Measured>,
) -> Result<Measured> {
    let tree = bench.git.tree_of(commit)?;
    let entry = bench.judges.entry(&tree);
    let mut remembered = entry.lock();
    let suffices = |results: &Results| {
        extent == Extent::Suites || results.checks.len() == bench.config.checks.len()
    };
    let measured = settle(match remembered.clone().filter(|(results, _)| suffices(results)) {
        Some((results, took)) => {
            Measured { evidence: Evidence::new(commit.clone(), tree, &results, took), results }
        }
        None => run(bench, commit, extent, stop)?,
    })?;
    if measured.results.fault().is_none() {
        *remembered = Some((measured.results.clone(), measured.evidence.took));
    }
    Ok(measured)
}

/// Runs the suites once more. A failed test that passes now is flaky.
fn run_again(bench: &Bench, first: Measured, stop: &Stop) -> Result<Measured> {
    let Evidence { commit, tree, took, .. } = first.evidence;
    let again = run(bench, &commit, Extent::Suites, stop)?.results;
    let results = first.results.with_flaky(|test| again.outcome(test) == Some(Outcome::Passed));
    Ok(Measured {
        evidence: Evidence::new(commit, tree, &results, took),
        results: Arc::new(results),
    })
}

fn run(bench: &Bench, commit: &Oid, extent: Extent, stop: &Stop) -> Result<Measured> {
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
            let judge = Judge { bench, lease: &lease, scratch: scratch.path(), log, stop };
            let mut results = bench.suites.run(&files, &judge)?;
            if extent == Extent::SuitesAndChecks {
                results.checks = bench.suites.check(&judge)?;
            }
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
        Ok(Ran { exit: finished.exit, output: String::from_utf8_lossy(&bytes).into_owned() })
    }
}
