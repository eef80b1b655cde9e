//! Checks that the commands, `setup` and the suite work, before any of the appetite is spent.

use std::collections::BTreeSet;

use crate::engine::cluster::Cluster;
use crate::engine::exec::{Executor, programs, warm};
use crate::engine::results::{differences, faults, first_run, reruns};
use crate::engine::session::Session;
use crate::error::{Error, Result};
use crate::model::evidence::Evidence;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::results::Outcome;
use crate::model::role::Role;
use crate::model::run_time::Occupation;
use crate::rules::proof::{KnownTests, coverage};
use crate::sys::stop::Stop;

/// Returns the suite's result on the item's tip, or an error if work cannot start there.
pub(super) fn check(session: &Session, starts_members: bool, stop: &Stop) -> Result<Evidence> {
    let executor = &*session.executor;
    let item = session.item()?;
    if executor.git.lacks_lfs_for(&item.tip) {
        session.listener.note(
            "warning: this project uses Git LFS and this clone does not, so worktrees have pointers in place of its large files; to mend that: git lfs install",
        );
    }
    let after_mending = format!(
        "after you have committed a mended configuration: git exec-lead refresh {}",
        item.id()
    );
    // Until a bootstrap task has created the project, the suite is not expected to work.
    let has_suite = !item
        .proofs
        .values()
        .any(|proof| proof.kind == TestsKind::Bootstrap && !proof.phase().is_settled());

    let roles = if starts_members { Role::ALL } else { &[] };
    let cluster = session.cluster.as_deref();
    // Code that a member has written could have changed what a worktree has installed.
    let is_untouched = item.attempts.is_empty();
    if is_untouched {
        warm::start_afresh(executor)?;
    }
    let find_missing = || missing_programs(executor, cluster, &item.tip, roles, has_suite, stop);
    let mut missing = find_missing()?;
    if !missing.is_empty() && warm::discard_if_untried(executor)? {
        missing = find_missing()?;
    }
    if let Some(mut fault) = missing.into_iter().reduce(merge) {
        if has_suite && !session.results.runs_on_nodes() {
            let found = differences::find(executor, &item.tip, false)?;
            fault.hints.extend(found.likely);
            fault.hints.extend(found.possible);
        }
        fault.hints.push(after_mending);
        return Err(fault);
    }

    let (evidence, regression) = test_the_tip(session, &item, stop)?;
    if has_suite
        && let Err(mut fault) =
            first_run::ensure_usable(&session.results, &evidence, session.listener)
    {
        if evidence.total() == 0 {
            fault = fault.hint("if the first task creates the project, give it `tests: bootstrap`");
        }
        return Err(fault.hint(after_mending));
    }
    if let Some(regression) = regression {
        let fault = faults::broken_suite(executor, &evidence, &regression.summary);
        return Err(fault.hint("mend the environment, and run again"));
    }
    if has_suite && starts_members && is_untouched && !session.results.runs_on_nodes() {
        let results = session.results.baseline(&item.tip, stop)?.results;
        let save = || warm::save(executor, &item.tip, &results);
        if let Some(note) = executor.timesheet.count(Occupation::Setup, save)? {
            session.listener.note(&note);
        }
    }
    Ok(evidence)
}

/// Runs the suite on the tip, and gives a failure if tests that the item has proved no longer pass.
/// Otherwise a test that broke between two runs would count as having failed all along.
fn test_the_tip(
    session: &Session,
    item: &Item,
    stop: &Stop,
) -> Result<(Evidence, Option<Failure>)> {
    let standing = coverage::remaining_tests(item);
    let proven =
        || standing.values().flat_map(|it| it.red_to_green.iter().chain(&it.characterized));
    let known =
        KnownTests::default().and(&item.tip, proven().copied()).granting(item.tasks.values());
    let first = session.results.baseline(&item.tip, stop)?;
    let (measured, verdict) =
        reruns::confirm_green(&session.results, first, &known, stop, |now| {
            let failing = proven().filter(|test| now.outcome(test) != Some(Outcome::Passed));
            let failing: BTreeSet<_> = failing.map(ToString::to_string).collect();
            // With no evidence the base is new, and these tests have not been seen to pass on it.
            if failing.is_empty() || item.evidence.is_none() {
                return Ok(());
            }
            let what = "tests that passed on this very commit no longer do";
            Err(Failure::naming(FailureKind::Regression, what, failing.into_iter().collect()))
        })?;
    Ok((measured.evidence, verdict.err()))
}

fn merge(mut first: Error, next: Error) -> Error {
    first.message += &format!("\n{next}");
    for hint in next.hints {
        if !first.hints.contains(&hint) {
            first.hints.push(hint);
        }
    }
    first
}

/// As [`programs::missing`], with each command looked for where it will run: here, or on a node.
pub fn missing_programs(
    executor: &Executor,
    cluster: Option<&Cluster>,
    commit: &Oid,
    roles: &[Role],
    with_suites: bool,
    stop: &Stop,
) -> Result<Vec<Error>> {
    let Some(cluster) = cluster else {
        return programs::missing(executor, commit, roles, with_suites, stop);
    };
    let launcher = &cluster.launcher;
    let roles_there = if launcher.attempts { roles } else { &[] };
    let mut missing = cluster.probe(commit, roles_there, with_suites && launcher.suites, stop)?;
    for fault in &mut missing {
        fault.message.insert_str(0, "on a node, ");
    }
    let roles_here = if launcher.attempts { &[] } else { roles };
    let suites_here = with_suites && !launcher.suites;
    if !roles_here.is_empty() || suites_here {
        missing.extend(programs::missing(executor, commit, roles_here, suites_here, stop)?);
    }
    Ok(missing)
}
