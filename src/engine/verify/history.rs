//! Goes through an item's events, and runs the red and the green of each landed proof again.
//!
//! Each is judged by the plan and the policy that the item had when it was first proved.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use super::{DISTRUST, is_here, is_repair, package, refuted};
use crate::engine::exec::{Executor, pool};
use crate::engine::proof::breaks::Limits;
use crate::engine::proof::{self, Candidate, Proved, strength};
use crate::engine::results::SuiteResults;
use crate::error::Result;
use crate::git::Git;
use crate::model::breaks::{Bound, Breaks};
use crate::model::event::{Event, Fact};
use crate::model::id::{Oid, ProofId, TaskId};
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Chain, GreenProof, Proof, RedProof};
use crate::model::results::{MovedTest, Proven, TestId};
use crate::model::role::Role;
use crate::model::scope::Scope;
use crate::ops::Listener;
use crate::ops::guard::commits;
use crate::ops::team::trust;
use crate::rules::guard::finding::{Finding, Rule};
use crate::rules::{fold, guard};
use crate::suites::Suites;
use crate::sys::stop::Stop;

/// What running one proof again has shown.
#[derive(Default)]
pub struct Reproved {
    pub red: Option<RedProof>,
    pub proven: Proven,
    pub moved_tests: Vec<MovedTest>,
    pub breaks: Option<Breaks>,
    /// The tests that the state credits to the proof, and that existed before it.
    pub old_tests: BTreeSet<TestId>,
    /// For each role, the commit that was proved, followed by the replays of it that the state names.
    pub lineage: HashMap<Role, Vec<Oid>>,
    pub has_run_red: bool,
    pub has_run_green: bool,
    pub findings: Vec<Finding>,
}

pub struct History<'a> {
    pub git: &'a Git,
    /// The item after its last event.
    pub item: &'a Item,
    pub listener: &'a dyn Listener,
    pub stop: &'a Stop,
    /// Runs the suites by the policy of the event that has been reached.
    pub results: SuiteResults<'a>,
    /// The base of each handoff that was accepted up to that event.
    bases: Vec<Oid>,
}

impl<'a> History<'a> {
    pub fn new(
        git: &'a Git,
        item: &'a Item,
        listener: &'a dyn Listener,
        stop: &'a Stop,
    ) -> Result<Self> {
        Ok(Self {
            git,
            item,
            listener,
            stop,
            results: fresh_results(git, item)?,
            bases: Vec::new(),
        })
    }

    /// Returns what was seen of each landed proof. Findings about no single proof go to `findings`.
    pub fn prove_again(
        &mut self,
        events: &[Event],
        findings: &mut Vec<Finding>,
    ) -> Result<HashMap<ProofId, Reproved>> {
        let item = self.item;
        let mut reproved: HashMap<_, _> =
            item.landed.iter().map(|id| (id.clone(), Reproved::default())).collect();
        let mut planned_kinds = HashMap::new();
        let mut then = None;
        for event in events {
            for fact in &event.facts {
                if let Fact::Intake(round) = fact
                    && round.acknowledgment.accepted()
                {
                    package::confirm(self.git, &round.package)?;
                    self.bases.push(round.package.base.clone());
                    for task in &round.package.plan.tasks {
                        planned_kinds.insert(round.acknowledgment.id_of(&task.id), task.tests);
                    }
                } else {
                    self.follow(fact, then.as_ref(), &mut reproved)?;
                }
            }
            then = fold::apply(then, event);
        }
        self.use_policy_of(item)?;
        findings.extend(package::doubts(self.git, item)?);
        findings.extend(
            item.landed_proofs().filter_map(|it| other_kind_than_planned(it, &planned_kinds)),
        );
        Ok(reproved)
    }

    fn use_policy_of(&mut self, item: &Item) -> Result<()> {
        let executor = &self.results.executor;
        if executor.config != *item.config() || executor.workspace != item.handoff().workspace {
            self.results = fresh_results(self.git, item)?;
        }
        Ok(())
    }

    /// Runs a red or a green again if it is one that its proof landed with, and notes replays. `then`
    /// is the item before the event that holds `fact`.
    fn follow(
        &mut self,
        fact: &Fact,
        then: Option<&Item>,
        reproved: &mut HashMap<ProofId, Reproved>,
    ) -> Result<()> {
        let at_the_end = |id| self.item.proofs.get(id);
        let (id, role, recorded) = match fact {
            Fact::RedProven { proof, red }
                if at_the_end(proof).is_some_and(|it| it.red.as_deref() == Some(red)) =>
            {
                (proof, Role::Test, &red.evidence)
            }
            Fact::GreenProven { proof, green }
                if at_the_end(proof).is_some_and(|it| it.green() == Some(green)) =>
            {
                (proof, Role::Implement, &green.evidence)
            }
            Fact::AttemptStarted(start) => {
                if let Some(id) = &start.proof {
                    note_replay(reproved.get_mut(id), &start.on);
                }
                return Ok(());
            }
            Fact::LandingIntended(landing) => {
                for landed in &landing.proofs {
                    note_replay(reproved.get_mut(&landed.proof), &landed.chain);
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        if let Some(then) = then
            && let Some(proof) = then.proofs.get(id)
            && let Some(chain) = &proof.chain
            && let Some(seen) = reproved.get_mut(id)
        {
            self.use_policy_of(then)?;
            // The state may ask for the whole suite, and has no other say in which tests run.
            self.prove(then, proof, chain, role, recorded.scope.is_whole(), seen)?;
        }
        Ok(())
    }

    fn prove(
        &self,
        then: &Item,
        proof: &Proof,
        chain: &Chain,
        role: Role,
        whole_suite: bool,
        seen: &mut Reproved,
    ) -> Result<()> {
        let id = &proof.id;
        let head = chain.head();
        let commit = if role == Role::Test {
            seen.has_run_red = true;
            &chain.tests
        } else {
            seen.has_run_green = true;
            &chain.code
        };
        seen.lineage.insert(role, commit.iter().cloned().collect());
        if !self.stands_on_the_items_history(chain)? {
            let message =
                format!("{id} was proved on commits that are no part of the item's history");
            seen.findings.push(Finding::error(Rule::Record, message).hint(DISTRUST).of(head));
            return Ok(());
        }
        if let Some(commit) = commit {
            seen.findings.extend(self.breach(then, proof, role, commit)?);
        }

        let colour = proof::colour_of(role);
        self.listener.note(&format!("{id}: running {colour} again, at {}", head.short()));
        let before = OnceCell::new();
        let baseline = |_: &Scope| {
            let results = self.results.baseline(&chain.tip, self.stop)?.results;
            Ok(before.get_or_init(|| results).clone())
        };
        let candidate = Candidate {
            results: &self.results,
            item: then,
            proof,
            chain,
            baseline: &baseline,
            stop: self.stop,
        };
        match proof::prove(&candidate, role, seen.red.as_ref(), whole_suite)? {
            Ok(Proved::Red(red)) => seen.red = Some(red),
            Ok(Proved::Green(green)) => {
                if green.has_breaks {
                    self.break_again(id, chain, &green, seen)?;
                }
                seen.proven = green.proven;
                seen.moved_tests = green.side_effects.moved_tests;
            }
            Err(failure) => {
                seen.findings.push(refuted(&format!("{id} is not {colour}"), failure).of(head))
            }
        }
        if let Some(before) = before.get()
            && let Some(landed) = self.item.proofs.get(id).and_then(Proof::landed)
        {
            let credited = landed.proven.red_to_green.iter().chain(&landed.proven.characterized);
            seen.old_tests.extend(credited.filter(|test| before.outcome(test).is_some()).cloned());
        }
        Ok(())
    }

    /// Tries the same breaks as the lead did. Time is no bound here, so a slow machine tries no fewer.
    fn break_again(
        &self,
        id: &ProofId,
        chain: &Chain,
        green: &GreenProof,
        seen: &mut Reproved,
    ) -> Result<()> {
        self.listener.note(&format!("{id}: trying the breaks again"));
        let recorded = self.item.proofs.get(id).and_then(|proof| proof.breaks.as_deref());
        let mut limits =
            Limits { max_time: Duration::MAX, ..Limits::of(&self.results.executor.config.breaks) };
        if let Some(recorded) = recorded
            && recorded.bound == Some(Bound::Time)
        {
            limits.max_trials = recorded.trials.len();
        }
        let again = strength::of_green(&self.results, chain, green, &limits, None, self.stop)?;
        seen.findings.extend(guard::breaks::of_proof(id, recorded, &again));
        seen.breaks = Some(again);
        Ok(())
    }

    /// A forged red could be a test that fails only because of a broken commit under it. So the
    /// chain's commits must follow one another, and start on a commit that the item's branch has had.
    fn stands_on_the_items_history(&self, chain: &Chain) -> Result<bool> {
        let git = self.git;
        let mut parent = &chain.tip;
        for (_, commit) in chain.commits() {
            if !git.parent_of(commit).is_ok_and(|found| found == *parent) {
                return Ok(false);
            }
            parent = commit;
        }
        if !is_here(git, &chain.tip) {
            return Ok(false);
        }
        for base in &self.bases {
            // The branch no longer holds the tips that it had on an earlier base.
            let is_earlier_base = *base != self.item.package.base;
            if git.contains(&chain.tip, base)?
                && (is_earlier_base || git.contains(&self.item.tip, &chain.tip)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A finding if `commit` changes what `role` may not. The policy of an earlier base is enough only
    /// if today's base descends from it. Anyone could have made up any other base, so today's policy
    /// must then allow the commit too.
    fn breach(
        &self,
        then: &Item,
        proof: &Proof,
        role: Role,
        commit: &Oid,
    ) -> Result<Option<Finding>> {
        let git = self.git;
        let parent = git.parent_of(commit)?;
        let breach_by = |item: &Item| {
            let suites = Suites::new(item.config(), &item.handoff().workspace);
            commits::ruling(git, item, &suites, (Some(proof), role), (&parent, commit))
                .map(|ruling| ruling.breach)
        };
        let mut breach = breach_by(then)?;
        if breach.is_none() && !git.contains(&self.item.package.base, &then.package.base)? {
            breach = breach_by(&Item { landed: Vec::new(), ..self.item.clone() })?;
        }
        Ok(breach.map(|breach| Finding::breach(breach).hint(DISTRUST).of(commit)))
    }
}

/// Runs the suites by `item`'s policy, in new worktrees and with an empty cache.
fn fresh_results<'a>(git: &'a Git, item: &Item) -> Result<SuiteResults<'a>> {
    trust::ensure(git, item)?;
    let executor = Executor::for_verifying(git, item);
    pool::remove_unused(&executor)?;
    Ok(SuiteResults::new(Arc::new(executor), None))
}

fn other_kind_than_planned(proof: &Proof, kinds: &HashMap<&TaskId, TestsKind>) -> Option<Finding> {
    let planned = proof.tasks.iter().filter_map(|task| kinds.get(task)).min()?;
    // A dispute turns `existing` into `auto`, which gives the test author a turn.
    let was_disputed = *planned == TestsKind::Existing && proof.kind == TestsKind::Auto;
    let was_found_done = proof.after_rewording && proof.kind == TestsKind::Auto;
    if proof.kind == *planned
        || was_found_done
        || was_disputed
        || proof.kind == TestsKind::New
        || is_repair(proof)
    {
        return None;
    }
    let message = format!(
        "{} is proved with `tests: {}`, and the plan says `{planned}`",
        proof.id, proof.kind
    );
    Some(Finding::warning(Rule::Record, message))
}

fn note_replay(seen: Option<&mut Reproved>, chain: &Chain) {
    let Some(seen) = seen else { return };
    for (role, commit) in chain.commits() {
        if let Some(lineage) = seen.lineage.get_mut(&role).filter(|it| !it.is_empty()) {
            lineage.push(commit.clone());
        }
    }
}
