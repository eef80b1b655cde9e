//! `verify --base`: breaks the changed lines of any branch, whoever wrote it, and runs its tests on them.

use std::sync::Arc;

use serde::Serialize;

use crate::engine::exec::suite_run::Extent;
use crate::engine::exec::{Executor, pool};
use crate::engine::proof::breaks::{Limits, OtherTests, Subject};
use crate::engine::results::{SuiteResults, faults};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::breaks::Breaks;
use crate::model::config::{CONFIG_PATH, Config};
use crate::model::evidence::Evidence;
use crate::model::failure::first_few;
use crate::model::id::{ItemId, Oid};
use crate::model::path::RepoPath;
use crate::model::results::{Outcome, TestId};
use crate::model::scope::Scope;
use crate::ops::team::config::{config_at, own_config};
use crate::ops::{Listener, lookup};
use crate::rules::guard::finding::{Finding, Rule};
use crate::rules::{self, guard};
use crate::sys::stop::Stop;

/// The worktrees and logs are named as if they belonged to an item of this name.
pub const ITEM_NAME: &str = "=verify";

#[derive(Serialize)]
pub struct Inspected {
    /// The commit at which the branch leaves its base.
    pub base: Oid,
    /// The run of the whole suite on the branch's tip.
    pub evidence: Evidence,
    #[serde(skip)]
    pub breaks: Breaks,
    pub findings: Vec<Finding>,
}

/// Inspects what `commit`, or else `HEAD`, has changed since it left `base`.
pub fn run(
    git: &Git,
    base: &str,
    commit: Option<&str>,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Inspected> {
    let target = lookup::commit_of(git, "--base", base)?;
    let head = lookup::commit_of(git, "--commit", commit.unwrap_or("HEAD"))?;
    let Some(fork) = git.merge_base(&target, &head) else {
        return Err(Error::input(format!("{base} and {} have no commit in common", head.short()))
            .hint("in a shallow clone: git fetch --unshallow"));
    };
    if fork == head {
        return Err(Error::input(format!(
            "{base} holds {} already, so nothing is changed",
            head.short()
        ))
        .hint("name the branch to inspect: --commit REV"));
    }
    let name: ItemId = ITEM_NAME.parse().map_err(Error::input)?;
    let config = policy(git, base, &target, &head)?;
    let results =
        SuiteResults::new(Arc::new(Executor::new(git, &name, &config, &RepoPath::root())), None);
    let inspected = inspect(&results, fork, &head, listener, stop);
    pool::remove_unused(&results.executor)?;
    inspected
}

/// The policy is the base's, since a stranger's branch could bring one that turns confinement off.
fn policy(git: &Git, base: &str, target: &Oid, head: &Oid) -> Result<Config> {
    let config = match config_at(git, target)? {
        Some(config) => config,
        None if git.contains(&git.head()?.0, head)? => Config::default(),
        None => own_config(git)?,
    };
    if config.all_suites().next().is_none() {
        return Err(Error::input(format!("{base} has no {CONFIG_PATH} that names a test suite"))
            .hint(format!("run `git exec-lead init` on {base}, and commit the file there")));
    }
    Ok(config)
}

fn inspect(
    results: &SuiteResults,
    base: Oid,
    head: &Oid,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Inspected> {
    let executor = &results.executor;
    listener.note(&format!("running the suite at {} and at {}", base.short(), head.short()));
    let before = results.baseline_of(&base, &Scope::Whole, Extent::Suites, stop)?;
    let after = results.baseline_of(head, &Scope::Whole, Extent::Suites, stop)?;
    if let Some(fault) = after.results.fault() {
        return Err(faults::broken_suite(executor, &after.evidence, &fault.summary));
    }
    let mut findings = Vec::new();
    let is_new_failure = |test: &&TestId| before.results.outcome(test) != Some(Outcome::Failed);
    let failing: Vec<_> = after.results.with(Outcome::Failed).filter(is_new_failure).collect();
    if !failing.is_empty() {
        findings.push(Finding::error(
            Rule::Proof,
            format!("tests fail on the branch: {}", first_few(&failing)),
        ));
    }

    let (scope, tests) = executor.git.with_diff(&base, head, |diff| {
        rules::proof::branch_tests::of(&executor.suites, diff, &before.results, &after.results)
    })?;
    listener.note("running the tests on breaks of the changed lines");
    let subject = Subject {
        results,
        base: &base,
        head,
        tests,
        claims_red_to_green: true,
        on_head: &after.results,
        scope: &scope,
        stop,
    };
    let others = OtherTests { on_base: &after.results, took: after.evidence.took.0 };
    let breaks = subject.try_breaks(&Limits::of(&executor.config.breaks), Some(others))?;
    findings.extend(guard::breaks::of_branch(&breaks));
    Ok(Inspected { base, evidence: after.evidence, breaks, findings })
}
