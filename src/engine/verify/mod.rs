//! `verify`: believes nothing that the state says, and checks each of its claims against git and the suites.
//!
//! `history` proves each landed proof again, `branch` checks that the branch holds those proofs and
//! nothing else, `package` checks the recorded handoff against the base, and `credits` checks the
//! names of the tests that the state lists for each proof. Last, the whole suite runs on the tip.
//!
//! `any_branch` is for a branch that is no item's, and has no state to check.

pub mod any_branch;
mod branch;
mod credits;
mod history;
mod package;
mod persons_commits;

use std::collections::HashMap;

use history::{History, Reproved};
use serde::Serialize;

use super::exec::pool;
use super::results::{Measured, SuiteResults, faults};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::breaks::Breaks;
use crate::model::event::Event;
use crate::model::evidence::Evidence;
use crate::model::failure::Failure;
use crate::model::id::{ItemId, Oid, ProofId, TaskId};
use crate::model::item::{Item, Status};
use crate::model::plan::TestsKind;
use crate::model::proof::{Proof, RedProof};
use crate::model::results::{Proven, Red, Results};
use crate::ops::Listener;
use crate::ops::item_status;
use crate::rules;
use crate::rules::guard::finding::{self, Finding, Rule};
use crate::rules::proof::KnownTests;
use crate::store::Journal;
use crate::sys::stop::Stop;

const FETCH: &str = "in a clone, fetch the lead's refs first: git exec-lead sync --fetch-only";
const DISTRUST: &str = "do not merge it: this is not what the lead would have recorded";

#[derive(Serialize)]
pub struct Verified {
    pub item_id: ItemId,
    /// The status as the state has it. Whatever it is, only the work that has landed is verified.
    pub status: Status,
    pub proofs: Vec<ProofLine>,
    /// The run of the whole suite on the tip.
    pub evidence: Evidence,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct ProofLine {
    pub id: ProofId,
    pub tasks: Vec<TaskId>,
    pub tests: TestsKind,
    pub ok: bool,
    /// What the runs showed this time.
    pub proven: Proven,
    /// What its breaks showed this time. `None` if it has none.
    pub breaks: Option<Breaks>,
}

/// Verifies the item's branch, or `commit` in its place. This writes nothing to the state, and can
/// be done while a lead is running the item.
pub fn run(
    git: &Git,
    id: &ItemId,
    commit: Option<&str>,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Verified> {
    let journal = Journal::open_afresh(git, id)?;
    let item = journal.item()?;
    let tip = branch::tip(git, &item, commit)?;
    let events = journal.history()?;
    if let Some(lost) = branch::lost_commit(git, &item) {
        let message = format!("the record of {id} names the commit {lost}, which is not here");
        return Err(Error::refused(message).hint(FETCH));
    }
    let mut history = History::new(git, &item, listener, stop)?;
    let verified = verify(&mut history, &events, &tip);
    pool::remove_unused(&history.results.executor)?;
    verified
}

fn verify(history: &mut History, events: &[Event], tip: &Oid) -> Result<Verified> {
    let History { git, item, listener, stop, .. } = *history;
    let merges = branch::merges_of_target(git, item, tip)?;
    let mut findings = branch::check(git, item, tip, &merges)?;
    let mut reproved = history.prove_again(events, &mut findings)?;

    for proof in item.landed_proofs() {
        if let Some(accepted) = persons_commits::accept(git, proof)? {
            reproved.insert(proof.id.clone(), accepted);
        }
    }
    listener.note(&format!("the tip {}: running the whole suite", tip.short()));
    // If the target was merged in, its own changes to the tests are not the item's doing.
    let base = merges.last().map_or(&item.package.base, |merge| &merge.target);
    let on_tip = test_the_tip(&history.results, item, base, tip, &reproved, stop)?;
    findings.extend(on_tip.failure.map(|it| refuted("the tip does not pass", it).of(tip)));
    findings.extend(misrecorded_tip(git, item, &on_tip.measured.evidence)?);

    let mut proofs = Vec::new();
    for proof in item.landed_proofs() {
        let mut seen = reproved.remove(&proof.id).unwrap_or_default();
        let mut faults = std::mem::take(&mut seen.findings);
        if proof.by_person.is_none() {
            faults.extend(branch::check_proof(git, item, proof, &seen)?);
        }
        if finding::passes(&faults) {
            let proven = on_tip.proven.get(&proof.id);
            faults.extend(credits::check(proof, &seen, proven, &on_tip.measured.results));
        }
        proofs.push(ProofLine {
            id: proof.id.clone(),
            tasks: proof.tasks.clone(),
            tests: proof.kind,
            ok: finding::passes(&faults),
            proven: seen.proven,
            breaks: seen.breaks,
        });
        findings.extend(faults);
    }
    Ok(Verified {
        item_id: item.id().clone(),
        status: item_status::status(git, item),
        proofs,
        evidence: on_tip.measured.evidence,
        findings: finding::distinct(findings),
    })
}

struct OnTip {
    measured: Measured,
    /// What the run on the tip shows for each proof. It is empty if there is a `failure`.
    proven: HashMap<ProofId, Proven>,
    failure: Option<Failure>,
}

/// Runs the whole suite on `tip`. Every red test must pass there, and nothing be worse than at `base`.
fn test_the_tip(
    results: &SuiteResults,
    item: &Item,
    base: &Oid,
    tip: &Oid,
    reproved: &HashMap<ProofId, Reproved>,
    stop: &Stop,
) -> Result<OnTip> {
    let before = results.baseline(base, stop)?;
    let had_report = item.baseline.as_ref().is_some_and(|it| it.fault.is_none());
    if had_report && let Some(fault) = before.results.fault() {
        return Err(faults::broken_suite(&results.executor, &before.evidence, &fault.summary));
    }
    // A proof that the base already holds belongs to the target, which may have changed its tests since.
    let mut proofs: Vec<(&ProofId, Option<&RedProof>)> = Vec::new();
    for proof in item.landed_proofs() {
        let head = proof.landed().map_or(base, |landed| landed.chain.head());
        if !results.executor.git.contains(base, head)? {
            proofs.push((&proof.id, reproved.get(&proof.id).and_then(|it| it.red.as_ref())));
        }
    }
    let moves =
        proofs.iter().filter_map(|(id, _)| reproved.get(*id)).flat_map(|it| &it.moved_tests);
    let known = KnownTests::at(base, &before.results)
        .and_reds(proofs.iter().filter_map(|(_, red)| *red))
        .and_moves(moves.cloned())
        .granting(item.landed_proofs().flat_map(|proof| item.tasks_of(proof)));
    let no_red = Red::default();
    let reds: Vec<_> = proofs.iter().map(|(_, red)| red.map_or(&no_red, |red| &red.set)).collect();
    let passes = |after: &Results| rules::proof::passes(&before.results, &reds, after);

    let (measured, verdict) = results.expect_green(tip, &known, stop, passes)?;
    Ok(match verdict {
        Ok(proven) => {
            let ids = proofs.iter().map(|(id, _)| (*id).clone());
            OnTip { measured, proven: ids.zip(proven).collect(), failure: None }
        }
        Err(failure) => OnTip { measured, proven: HashMap::new(), failure: Some(failure) },
    })
}

fn misrecorded_tip(git: &Git, item: &Item, now: &Evidence) -> Result<Option<Finding>> {
    let Some(recorded) = &item.evidence else { return Ok(None) };
    if recorded.tree != git.tree_of(&recorded.commit)? {
        let message = "the evidence on the tip names a tree that is not the tip's";
        return Ok(Some(Finding::error(Rule::Record, message).hint(DISTRUST)));
    }
    // Another machine may honestly run other tests, so different counts are only a warning.
    let counts = |evidence: &Evidence| (evidence.passed, evidence.failed.len());
    if recorded.tree != now.tree || counts(recorded) == counts(now) {
        return Ok(None);
    }
    let message = format!("the record has {recorded} on the tip, and here it is {now}");
    Ok(Some(Finding::warning(Rule::Record, message)))
}

fn refuted(what: &str, failure: Failure) -> Finding {
    let finding = Finding::error(Rule::Proof, format!("{what}: {}", failure.summary));
    Finding { evidence: failure.evidence, ..finding }
        .hint("if this machine lacks nothing that the tests need, the proof does not hold: do not merge it")
}

fn is_here(git: &Git, commit: &Oid) -> bool {
    git.tree_of(commit).is_ok()
}

/// Whether the proof repairs work that had landed. A repair need not have any tests.
fn is_repair(proof: &Proof) -> bool {
    proof.is_repair() && proof.kind != TestsKind::New
}
