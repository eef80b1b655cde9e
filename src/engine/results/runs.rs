//! Runs the suites on a commit, here or on a node, unless the cache has their results.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::available_parallelism;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::cache::{Cache, Cached, Entry};
use crate::engine::cluster::Cluster;
use crate::engine::exec::suite_run::{self, Extent, Request, SuiteRun};
use crate::engine::exec::{Executor, logs};
use crate::error::Result;
use crate::model::event::Fact;
use crate::model::evidence::Evidence;
use crate::model::id::Oid;
use crate::model::results::Results;
use crate::model::run_time::Occupation;
use crate::model::scope::{Runs, Scope, Selection};
use crate::model::time::Span;
use crate::rules::environment::warm;
use crate::rules::proof::flakiness;
use crate::rules::run_time::meter::Doing;
use crate::store::local;
use crate::sys::files;
use crate::sys::stop::Stop;

/// The time limit of a suite until one run has shown how long it takes.
const FIRST_TIMEOUT: Span = Span::minutes(60);
/// Leaves room for a cold build, and for a machine that the members keep busy.
const SHORTEST_TIMEOUT: Span = Span::minutes(5);

const TRIAL_OUTPUT_BYTES: u64 = 256 << 10;

/// One run on broken code.
pub struct TriedOut {
    pub results: Results,
    pub took: Span,
    /// The end of what it printed.
    pub output: String,
}

/// The results of the suites on one commit, test by test and as the summary that the state keeps.
pub struct Measured {
    pub results: Arc<Results>,
    pub evidence: Evidence,
}

impl Measured {
    pub(super) fn from_cache(commit: &Oid, tree: Oid, scope: &Scope, cached: Cached) -> Self {
        let Cached { results, took, .. } = cached;
        let evidence = Evidence::new(commit.clone(), tree, scope.clone(), &results, took);
        Self { results, evidence }
    }

    pub(super) fn to_cache(&self, is_confirmed: bool) -> Cached {
        Cached { results: self.results.clone(), took: self.evidence.took, is_confirmed }
    }
}

/// Gets the results of one item's suites, and remembers them for as long as this process lives.
///
/// They are never cached on disk, since a landing must not trust a file that a member could write.
/// The policy does not change meanwhile, so it is no part of the cache's key.
pub struct SuiteResults<'a> {
    pub executor: Arc<Executor<'a>>,
    /// `None` if the suites run on this machine.
    cluster: Option<Arc<Cluster<'a>>>,
    whole: Cache,
    /// Runs of selected tests have their own cache, so that many of them cannot push out a tip's results.
    selected: Cache,
    /// The results on the base and the tip that earlier runs have recorded in the state.
    recorded: Mutex<Vec<Evidence>>,
    slowest: Mutex<Option<Duration>>,
    unrecorded_runs: Mutex<Runs>,
    running: Semaphore,
}

impl<'a> SuiteResults<'a> {
    /// `cluster` is used only if its launcher is configured to take suites.
    pub fn new(executor: Arc<Executor<'a>>, cluster: Option<Arc<Cluster<'a>>>) -> Self {
        Self {
            executor,
            cluster: cluster.filter(|cluster| cluster.launcher.suites),
            whole: Cache::default(),
            selected: Cache::default(),
            recorded: Mutex::default(),
            slowest: Mutex::default(),
            unrecorded_runs: Mutex::default(),
            running: Semaphore::default(),
        }
    }

    pub fn runs_on_nodes(&self) -> bool {
        self.cluster.is_some()
    }

    /// Runs the tests in `scope` on `commit`, unless they have given a report on the same tree before.
    pub fn measure(
        &self,
        commit: &Oid,
        scope: &Scope,
        extent: Extent,
        stop: &Stop,
    ) -> Result<Measured> {
        let tree = self.executor.git.tree_of(commit)?;
        let entry = self.cache_entry(&tree, scope);
        let mut entry = entry.lock();
        if let Some(cached) = entry.get()
            && self.covers(&cached, extent)
        {
            return Ok(Measured::from_cache(commit, tree, scope, cached));
        }
        let measured =
            self.run(commit, &scope.clone().into(), extent, &self.log_of(&tree), stop)?;
        entry.set(measured.to_cache(false));
        Ok(measured)
    }

    /// Runs tests without the cache. They get a log of their own, so briefs still quote the first run.
    pub(super) fn run_again(
        &self,
        commit: &Oid,
        wanted: &Selection,
        extent: Extent,
        stop: &Stop,
    ) -> Result<Results> {
        let log = self.log_of(&self.executor.git.tree_of(commit)?).with_extension("again.log");
        Ok(Arc::unwrap_or_clone(self.run(commit, wanted, extent, &log, stop)?.results))
    }

    /// Runs tests once on a commit with broken code, and keeps nothing of the run. `timeout` replaces
    /// any longer limit.
    pub fn try_out(
        &self,
        commit: &Oid,
        wanted: &Selection,
        timeout: Option<Span>,
        stop: &Stop,
    ) -> Result<TriedOut> {
        let wanted = Selection { is_trial: true, ..wanted.clone() };
        let timeout = timeout.unwrap_or_else(|| self.timeout());
        let log = self.log_of(commit).with_extension("trial.log");
        let request = Request { wanted, extent: Extent::Suites, timeout };
        let SuiteRun { results, took } = self.run_once(commit, &request, &log, stop)?;
        let output = logs::plain_tail(&log, TRIAL_OUTPUT_BYTES).unwrap_or_default();
        files::remove(&log)?;
        Ok(TriedOut { results, took, output })
    }

    /// A run that crashes says nothing about its tree, so it is tried again.
    fn run(
        &self,
        commit: &Oid,
        wanted: &Selection,
        extent: Extent,
        log: &Path,
        stop: &Stop,
    ) -> Result<Measured> {
        let request = Request { wanted: wanted.clone(), extent, timeout: self.timeout() };
        let mut run = self.run_once(commit, &request, log, stop)?;
        let mut retries = 0;
        while retries < flakiness::retries(&run.results, self.executor.config.run.flaky_reruns) {
            run = self.run_once(commit, &request, log, stop)?;
            retries += 1;
        }
        let SuiteRun { mut results, took } = run;
        if wanted.scope.is_whole() {
            self.executor.suites.share_cases(&mut results);
        }
        let tree = self.executor.git.tree_of(commit)?;
        let evidence = Evidence::new(commit.clone(), tree, wanted.scope.clone(), &results, took);
        self.note_duration(&evidence);
        Ok(Measured { results: Arc::new(results), evidence })
    }

    fn run_once(
        &self,
        commit: &Oid,
        request: &Request,
        log: &Path,
        stop: &Stop,
    ) -> Result<SuiteRun> {
        files::remove(log)?;
        let timesheet = &self.executor.timesheet;
        let run = match &self.cluster {
            Some(cluster) => timesheet
                .count(request.occupation(), || cluster.suites(commit, request, log, stop))?,
            None => {
                let _permit = self.wait_for_turn();
                suite_run::run(&self.executor, commit, request, log, stop)?
            }
        };
        let mut runs = self.unrecorded_runs.lock();
        if request.wanted.is_trial {
            runs.of_breaks += 1;
        } else if request.wanted.scope.is_whole() {
            runs.whole += 1;
        } else {
            runs.selected += 1;
        }
        Ok(run)
    }

    fn wait_for_turn(&self) -> Permit<'_> {
        let Executor { config, suites, timesheet, .. } = &*self.executor;
        if let Some(limit) = config.run.max_suites {
            return timesheet
                .during(Doing::WaitingForMaxSuites, || self.running.acquire(limit.get()));
        }
        let mut limit = u32::MAX;
        if suites.cargo_target().is_some() {
            limit = warm::most_builds(available_parallelism().map_or(1, NonZeroUsize::get));
        }
        timesheet.count(Occupation::Suites, || self.running.acquire(limit))
    }

    pub fn log_of(&self, tree: &Oid) -> PathBuf {
        local::suite_log(self.executor.git, &self.executor.item, tree)
    }

    /// What confinement denied the latest run of the suites on `tree`, a sentence for each denial.
    pub fn denials_on(&self, tree: &Oid) -> Vec<String> {
        logs::denials_in(&self.log_of(tree))
    }

    pub(super) fn cache_entry(&self, tree: &Oid, scope: &Scope) -> Arc<Entry> {
        let cache = if scope.is_whole() { &self.whole } else { &self.selected };
        cache.entry(tree, scope)
    }

    /// Whether a cached run includes the checks, if `extent` asks for them.
    pub(super) fn covers(&self, cached: &Cached, extent: Extent) -> bool {
        extent == Extent::Suites || cached.results.checks.len() == self.executor.config.checks.len()
    }

    /// Caches what further runs have added to a tree's results. Confirmed results are never replaced
    /// by unconfirmed ones.
    pub(super) fn update_cache(&self, measured: &Measured, is_confirmed: bool) {
        let entry = self.cache_entry(&measured.evidence.tree, &measured.evidence.scope);
        let mut entry = entry.lock();
        let was_confirmed = entry.get().is_some_and(|cached| cached.is_confirmed);
        if is_confirmed || !was_confirmed {
            entry.set(measured.to_cache(is_confirmed));
        }
    }

    /// Takes note of how long a recorded run took, and of what failed in it.
    pub fn learn_from(&self, recorded: &Evidence) {
        self.note_duration(recorded);
        self.recorded.lock().push(recorded.clone());
    }

    /// Whether the state has a run of the same tree with the same failures.
    pub(super) fn repeats_a_recorded_run(&self, evidence: &Evidence) -> bool {
        self.recorded.lock().iter().any(|recorded| flakiness::repeats(recorded, evidence))
    }

    fn note_duration(&self, evidence: &Evidence) {
        if evidence.fault.is_none() && evidence.total() > 0 && evidence.scope.is_whole() {
            let mut slowest = self.slowest.lock();
            *slowest = (*slowest).max(Some(evidence.took.0));
        }
    }

    /// Ten times as long as the slowest whole run so far.
    fn timeout(&self) -> Span {
        match *self.slowest.lock() {
            Some(slowest) => {
                Span(Duration::from_secs(slowest.as_secs() * 10)).max(SHORTEST_TIMEOUT)
            }
            None => FIRST_TIMEOUT,
        }
    }

    /// A fact that counts the runs since the last such fact, to be recorded together with `facts`.
    pub fn take_run_count(&self, facts: &[Fact]) -> Option<Fact> {
        let mut runs = std::mem::take(&mut *self.unrecorded_runs.lock());
        if facts.iter().any(|fact| matches!(fact, Fact::Measured(_))) {
            runs.baseline = std::mem::take(&mut runs.whole);
        }
        if runs == Runs::default() { None } else { Some(Fact::SuitesRan(runs)) }
    }
}

/// Keeps the number of suites that run at once within a limit.
#[derive(Default)]
struct Semaphore {
    taken: Mutex<u32>,
    released: Condvar,
}

struct Permit<'a>(&'a Semaphore);

impl Semaphore {
    fn acquire(&self, limit: u32) -> Permit<'_> {
        let mut taken = self.taken.lock();
        self.released.wait_while(&mut taken, |taken| *taken >= limit);
        *taken += 1;
        Permit(self)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock() -= 1;
        self.0.released.notify_one();
    }
}
