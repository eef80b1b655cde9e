//! Sees that a proof holds with the old test settings as well as with the new, if the implementer has
//! changed them. It could otherwise make the tests pass by changing how they are run.
//!
//! Red is proved with the old settings and green with the new, as for any proof. This file proves the
//! other two: green with the old settings, and red with the new.

use super::candidate::Candidate;
use crate::engine::exec::suite_run::Extent;
use crate::engine::results::reruns;
use crate::error::Result;
use crate::model::failure::{Failure, FailureKind, first_few};
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::{Red, Results};
use crate::model::scope::Scope;
use crate::rules;
use crate::rules::proof::KnownTests;

/// Returns why the proof does not hold with the files `settings` both as they are at `parent` and as
/// the implementer left them, or `None` if it holds. `known` gives the tests to look for, from the
/// results on the tip.
pub fn refusal(
    candidate: &Candidate,
    parent: &Oid,
    settings: &[RepoPath],
    red: &Red,
    known: impl Fn(&Results) -> KnownTests,
) -> Result<Option<Failure>> {
    let Candidate { results, proof, chain, stop, .. } = *candidate;
    let git = results.executor.git;
    let before = (candidate.baseline)(&Scope::Whole)?.within(&Scope::Whole);
    let is_green = |after: &Results| rules::proof::green(proof.kind, &before, red, after);
    // The checks do not run, since code that suits a linter's new settings may not suit its old ones.
    let measure = |tree: &Oid| {
        results.measure(&git.scratch_commit(tree, parent)?, &Scope::Whole, Extent::Suites, stop)
    };
    let judge = |tree: &Oid| -> Result<Option<Failure>> {
        let after = measure(tree)?;
        Ok(reruns::confirm_green(results, after, &known(&before), stop, is_green)?.1.err())
    };
    let files = first_few(settings);
    let remedy = format!("if the task needs the new settings, it needs `may_change: [{files}]`");

    let with_old_settings = with_settings_from(candidate, chain.head(), parent, settings)?;
    if let Some(failure) = judge(&with_old_settings)? {
        // The old settings may need the old version of the runner.
        let with_old_dependencies = with_old_dependencies(candidate, parent, settings)?;
        if with_old_dependencies == with_old_settings || judge(&with_old_dependencies)?.is_some() {
            let summary = format!(
                "the work holds only with its own test settings; with {files} unchanged, {}; {remedy}",
                failure.summary
            );
            return Ok(Some(Failure { summary, ..failure }));
        }
    }
    if red.is_red() {
        let without_code = with_settings_from(candidate, parent, chain.head(), settings)?;
        if is_green(&measure(&without_code)?.results).is_ok() {
            let summary =
                format!("with the new {files}, the task's tests pass without its code; {remedy}");
            return Ok(Some(Failure::new(FailureKind::TestFailure, summary)));
        }
    }
    Ok(None)
}

/// The tree of `commit`, with the files `settings` as they are in `source`. Of a manifest, only the test
/// settings are taken where that is possible, since the code may need the rest.
fn with_settings_from(
    candidate: &Candidate,
    commit: &Oid,
    source: &Oid,
    settings: &[RepoPath],
) -> Result<Oid> {
    let executor = &candidate.results.executor;
    let git = executor.git;
    let manifests: Vec<_> = git.with_diff(commit, source, |diff| {
        let text_of = |path| executor.suites.with_settings_from(path, diff.before, diff.after);
        settings.iter().filter_map(|path| Some((path, text_of(path)?))).collect()
    })?;
    let mut tree = git.with_paths_from(commit, source, settings)?;
    for (path, text) in manifests {
        tree = git.with_files(&tree, &[(path, &text)])?;
    }
    Ok(tree)
}

/// The implementer's tree, with the files `settings`, the manifests and the lock files as they are at
/// `parent`.
fn with_old_dependencies(
    candidate: &Candidate,
    parent: &Oid,
    settings: &[RepoPath],
) -> Result<Oid> {
    let executor = &candidate.results.executor;
    let head = candidate.chain.head();
    let changed = executor.git.changes(parent, head)?.into_iter().map(|change| change.path);
    let goes_back =
        |path: &RepoPath| settings.contains(path) || executor.suites.is_dependency_file(path);
    executor.git.with_paths_from(head, parent, &Vec::from_iter(changed.filter(goes_back)))
}
