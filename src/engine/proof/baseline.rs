//! The results that a run compares a proof's with: those on the commit under the proof.

use std::sync::Arc;

use crate::engine::exec::suite_run::Extent;
use crate::engine::results::{Measured, SuiteResults, faults};
use crate::error::Result;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::model::proof::{Chain, Proof};
use crate::model::results::Results;
use crate::model::scope::Scope;
use crate::sys::stop::Stop;

/// The results on `chain.tip`, of at least the tests in `scope`.
pub fn under(
    results: &SuiteResults,
    item: &Item,
    proof: &Proof,
    chain: &Chain,
    scope: &Scope,
    stop: &Stop,
) -> Result<Arc<Results>> {
    let measured = if !proof.ahead || chain.tip == item.tip {
        on_tip(results, item, &chain.tip, stop)?
    } else if is_all_new(results, scope, [&item.tip, &chain.tip]) {
        on_tip(results, item, &item.tip, stop)?
    } else if scope.is_whole() {
        results.baseline(&chain.tip, stop)?
    } else {
        // The proof was built on work that is still in the queue. The queue may never run the whole
        // suite on that very commit, so only the tests that are needed run there.
        results.baseline_of(&chain.tip, scope, Extent::Suites, stop)?
    };
    Ok(measured.results)
}

/// Whether none of `commits` has any of the units in `scope`. Running those would show nothing.
fn is_all_new(results: &SuiteResults, scope: &Scope, commits: [&Oid; 2]) -> bool {
    let trees = commits.map(|commit| results.executor.git.tree(commit));
    let is_new = |(suite, unit): (&str, &str)| {
        let path = RepoPath::from_git(unit);
        scope.part_of(suite).is_some() && trees.iter().all(|tree| tree.entry(&path).is_none())
    };
    !scope.is_whole() && scope.units().all(is_new)
}

/// The whole suite's results on a commit that is, or was, the item's tip.
///
/// If the suite gave a report there before and gives none now, the environment is broken. That is
/// an error, because an empty baseline would let any regression through.
pub fn on_tip(results: &SuiteResults, item: &Item, tip: &Oid, stop: &Stop) -> Result<Measured> {
    let measured = results.baseline(tip, stop)?;
    let recorded = if *tip == item.tip { &item.evidence } else { &item.baseline };
    let never_had_report = recorded.as_ref().is_some_and(|evidence| evidence.fault.is_some());
    if let Some(fault) = measured.results.fault()
        && !never_had_report
    {
        return Err(faults::broken_suite(&results.executor, &measured.evidence, &fault.summary));
    }
    Ok(measured)
}
