//! Gets the suites' results on a commit: once for each tree, and again where a test may be flaky.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::{Condvar, Mutex};

use super::bench::Bench;
use super::sitting::{self, Extent, Request, Sitting};
use crate::error::Result;
use crate::git::worktree;
use crate::model::event::Fact;
use crate::model::evidence::Evidence;
use crate::model::failure::Failure;
use crate::model::id::Oid;
use crate::model::results::{Outcome, Results};
use crate::model::scope::{Runs, Scope, Selection};
use crate::model::time::Span;
use crate::rules::proof::{Alias, Known, as_known};
use crate::store::local;
use crate::sys::stop::Stop;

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
type Cache = Mutex<IndexMap<(Oid, Scope), Remembered>>;

/// What this process has seen of the suites. It is kept in memory alone, since a landing may trust
/// no file that a member could write. The policy is fixed for as long, so it is no part of the key.
#[derive(Default)]
pub struct Judges {
    whole: Cache,
    /// Kept apart, so that many cheap runs do not push out the result on a tip.
    selected: Cache,
    slowest: Mutex<Option<Duration>>,
    unrecorded: Mutex<Runs>,
    seated: Mutex<u32>,
    vacated: Condvar,
}

impl Judges {
    pub fn learn(&self, evidence: &Evidence) {
        if evidence.fault.is_none() && evidence.total() > 0 && evidence.scope.is_whole() {
            let mut slowest = self.slowest.lock();
            *slowest = (*slowest).max(Some(evidence.took.0));
        }
    }

    /// The runs that the state has yet to count, as a fact to go with `facts` if there are any.
    pub fn take_count(&self, facts: &[Fact]) -> Option<Fact> {
        facts.first()?;
        let mut runs = std::mem::take(&mut *self.unrecorded.lock());
        if facts.iter().any(|fact| matches!(fact, Fact::Measured(_))) {
            runs.baseline = std::mem::take(&mut runs.whole);
        }
        (runs != Runs::default()).then_some(Fact::SuitesRan(runs))
    }

    fn count(&self, scope: &Scope) {
        let mut runs = self.unrecorded.lock();
        *(if scope.is_whole() { &mut runs.whole } else { &mut runs.selected }) += 1;
    }

    fn seat(&self, seats: Option<NonZeroU32>) -> Seat<'_> {
        let mut seated = self.seated.lock();
        self.vacated.wait_while(&mut seated, |taken| seats.is_some_and(|all| *taken >= all.get()));
        *seated += 1;
        Seat(self)
    }

    fn timeout(&self) -> Span {
        self.slowest.lock().map_or(FIRST_TIMEOUT, |slowest| {
            Span(Duration::from_secs(slowest.as_secs() * 10)).max(LEAST_TIMEOUT)
        })
    }

    fn entry(&self, tree: &Oid, scope: &Scope) -> Remembered {
        let mut cache = if scope.is_whole() { self.whole.lock() } else { self.selected.lock() };
        let key = (tree.clone(), scope.clone());
        let entry = cache.shift_remove(&key).unwrap_or_default();
        cache.insert(key, entry.clone());
        if cache.len() > CACHED_TREES {
            cache.shift_remove_index(0);
        }
        entry
    }
}

/// One of the `max_suites` runs that may go on at once.
struct Seat<'a>(&'a Judges);

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        *self.0.seated.lock() -= 1;
        self.0.vacated.notify_one();
    }
}

/// The whole suite's results on `commit`.
pub fn measure(bench: &Bench, commit: &Oid, stop: &Stop) -> Result<Measured> {
    measure_in(bench, commit, &Scope::Whole, Extent::SuitesAndChecks, stop)
}

/// A scope is run once on a tree, unless it gave no report.
pub fn measure_in(
    bench: &Bench,
    commit: &Oid,
    scope: &Scope,
    extent: Extent,
    stop: &Stop,
) -> Result<Measured> {
    let tree = bench.git.tree_of(commit)?;
    let entry = bench.judges.entry(&tree, scope);
    let mut remembered = entry.lock();
    let suffices = |results: &Results| {
        extent == Extent::Suites || results.checks.len() == bench.config.checks.len()
    };
    if let Some((results, took)) = remembered.clone().filter(|(results, _)| suffices(results)) {
        let evidence = Evidence::new(commit.clone(), tree, scope.clone(), &results, took);
        return Ok(Measured { results, evidence });
    }
    let log = local::suite_log(bench.git, &bench.item, &tree);
    let measured = run(bench, commit, &scope.clone().into(), extent, log, stop)?;
    if measured.results.fault().is_none() {
        *remembered = Some((measured.results.clone(), measured.evidence.took));
    }
    Ok(measured)
}

/// The whole suite's results on a commit that should pass, and `verdict` on them.
pub fn measure_green<T>(
    bench: &Bench,
    commit: &Oid,
    known: &Known,
    stop: &Stop,
    verdict: impl Fn(&Results) -> Result<T, Failure>,
) -> Result<(Measured, Result<T, Failure>)> {
    settle_green(bench, measure(bench, commit, stop)?, known, stop, verdict)
}

/// The results on a test commit, as a verdict should see them. A test that fails by chance would be
/// a red that any code turns green, so new failures must show a second time.
pub fn settle_red(
    bench: &Bench,
    first: Measured,
    base: &Oid,
    at_base: &Results,
    stop: &Stop,
) -> Result<(Evidence, Results)> {
    let aliases = aliases(bench, &first.results, &Known::at(base, at_base), stop)?;
    let failed = first.results.with(Outcome::Failed);
    let new: Vec<_> = failed.filter(|id| at_base.outcome(id) != Some(Outcome::Failed)).collect();
    let wanted = bench.suites.again(&first.results, |id| new.contains(&id));
    let (times, flaky) = (bench.config.run.flaky_reruns.min(1), first.results.flaky.len());
    let settled = rerun(bench, first, &wanted, times, stop, |now| now.flaky.len() > flaky)?;
    Ok((settled.evidence, as_known(&settled.results, &aliases)))
}

/// `verdict` on a run that should pass. Failed tests get further runs if their being flaky would
/// turn it.
pub fn settle_green<T>(
    bench: &Bench,
    first: Measured,
    known: &Known,
    stop: &Stop,
    verdict: impl Fn(&Results) -> Result<T, Failure>,
) -> Result<(Measured, Result<T, Failure>)> {
    if let Ok(passed) = verdict(&first.results) {
        return Ok((first, Ok(passed)));
    }
    let (results, aliases) = (first.results.clone(), aliases(bench, &first.results, known, stop)?);
    let verdict = |now: &Results| verdict(&as_known(now, &aliases));
    let mut settled = first;
    if verdict(&results).is_err() && verdict(&results.with_flaky(|_| true)).is_ok() {
        let wanted =
            bench.suites.again(&results, |id| results.outcome(id) == Some(Outcome::Failed));
        let times = bench.config.run.flaky_reruns;
        settled = rerun(bench, settled, &wanted, times, stop, |now| verdict(now).is_ok())?;
    }
    let verdict = verdict(&settled.results);
    Ok((settled, verdict))
}

fn aliases(bench: &Bench, now: &Results, known: &Known, stop: &Stop) -> Result<Vec<Alias>> {
    known.aliases(now, &bench.workspace, |commit, tests| {
        run_again(bench, commit, &bench.suites.again(now, |id| tests.contains(id)), stop)
    })
}

/// Runs the failed tests `wanted` until enough of them have passed, and remembers those as flaky.
/// One that passes alone may fail each time that it runs after another, so only a pass in the
/// company in which it failed counts.
fn rerun(
    bench: &Bench,
    first: Measured,
    wanted: &Selection,
    times: u32,
    stop: &Stop,
    is_enough: impl Fn(&Results) -> bool,
) -> Result<Measured> {
    let Evidence { commit, tree, scope, took, .. } = first.evidence.clone();
    let try_out = |selection: &Selection| -> Result<Results> {
        let mut results = Results::clone(&first.results);
        for _ in 0..times {
            let again = run_again(bench, &commit, selection, stop)?;
            results = results.with_flaky(|test| again.outcome(test) == Some(Outcome::Passed));
            if is_enough(&results) {
                break;
            }
        }
        Ok(results)
    };
    if wanted.scope.is_nothing() || !(wanted.scope.is_whole() || is_enough(&try_out(wanted)?)) {
        return Ok(first);
    }
    let results = Arc::new(try_out(&scope.clone().into())?);
    if results.fault().is_none() {
        *bench.judges.entry(&tree, &scope).lock() = Some((results.clone(), took));
    }
    Ok(Measured { evidence: Evidence::new(commit, tree, scope, &results, took), results })
}

/// A run that no cache knows of. Briefs go on showing the output of the first.
fn run_again(bench: &Bench, commit: &Oid, wanted: &Selection, stop: &Stop) -> Result<Results> {
    let log = local::suite_log(bench.git, &bench.item, &bench.git.tree_of(commit)?);
    let again = run(bench, commit, wanted, Extent::Suites, log.with_extension("again.log"), stop)?;
    Ok(Arc::unwrap_or_clone(again.results))
}

fn run(
    bench: &Bench,
    commit: &Oid,
    wanted: &Selection,
    extent: Extent,
    log: PathBuf,
    stop: &Stop,
) -> Result<Measured> {
    let tree = bench.git.tree_of(commit)?;
    worktree::remove(&log)?;
    let request = Request { wanted: wanted.clone(), extent, timeout: bench.judges.timeout() };
    let Sitting { results, took } = match bench.for_suites() {
        Some(cluster) => cluster.suites(bench, commit, &request, &log, stop)?,
        None => {
            let _seat = bench.judges.seat(bench.config.run.max_suites);
            sitting::hold(bench, commit, &request, &log, stop)?
        }
    };
    bench.judges.count(&wanted.scope);
    let evidence = Evidence::new(commit.clone(), tree, wanted.scope.clone(), &results, took);
    bench.judges.learn(&evidence);
    Ok(Measured { results: Arc::new(results), evidence })
}
