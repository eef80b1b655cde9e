//! The single steps of a run. Each records what the engine records for it.

use std::time::Duration;

use super::{Scenario, Work, parse};
use crate::formats;
use crate::model::attempt::{End, Start};
use crate::model::event::Fact;
use crate::model::evidence::Evidence;
use crate::model::failure::Failure;
use crate::model::id::{Oid, ProofId};
use crate::model::plan::TestsKind;
use crate::model::proof::{
    Chain, GreenProof, Landed, Landing, Phase, Proof, RedProof, Setback, Slot,
};
use crate::model::results::{Exit, Proven, Red, Results, TestId};
use crate::model::role::Role;
use crate::model::scope::Scope;
use crate::model::time::Span;
use crate::rules::oversight::breaker;
use crate::rules::proof::auto;
use crate::rules::roles::outcome::{self, Observed};
use crate::rules::routing;
use crate::rules::schedule::blockers::Blockers;
use crate::rules::schedule::{self, queue};

/// This is below the default of `build_ahead`, so nothing is built ahead unless a test asks for it.
const SUITE_TIME: Span = Span(Duration::from_millis(500));

impl Scenario {
    /// Starts an attempt at a proof or, with none, at the review. It returns `None` if the attempt
    /// is not due, or if the appetite is spent and the breaker trips instead.
    pub fn start_attempt(
        &mut self,
        id: Option<&ProofId>,
        role: Role,
        member: &str,
    ) -> Option<Start> {
        let item = self.item();
        let proof = id.map(|id| &item.proofs[id]);
        let batch = queue::batch(item, &Blockers::of(item));
        let ahead =
            proof.map_or(Vec::new(), |proof| queue::proofs_to_build_on(item, &batch, proof));
        if !schedule::may_start_on(item, id, role, &ahead) {
            return None;
        }
        if let Some(trip) = breaker::trip_if_spent(item, self.now) {
            self.record(vec![trip]);
            return None;
        }
        let mut on = Chain::on(item.tip.clone());
        if let Some(Proof { chain: Some(chain), slot, .. }) = proof {
            on = chain.clone();
            if *slot == Slot::GivenUp {
                on.tip = item.tip.clone();
            }
        }
        let start = Start {
            id: item.next_attempt(proof.map(Proof::first_task), role),
            proof: id.cloned(),
            on,
            ahead,
            member: member.to_owned(),
            claim: None,
            slot: 0,
            worktree: 0,
        };
        self.record(vec![Fact::AttemptStarted(start.clone())]);
        Some(start)
    }

    /// Ends an attempt in which the member did `work`. With `is_stopped`, the lead ended it first.
    pub(super) fn end_attempt(&mut self, start: &Start, work: &Work, is_stopped: bool) {
        let new_commit = self.new_object();
        let tree = if work.repeats_itself { parse(&"e".repeat(40)) } else { self.new_object() };
        let item = self.item();
        let role = start.id.role;
        let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
        let files = work.files(role, proof.map_or(&[], |proof| &proof.tasks));
        let has_changed = !files.is_empty();
        let result = if is_stopped { "" } else { work.result(role) };
        let answer = formats::answer::read("result", result);
        let ending = outcome::ending(Observed {
            role,
            proof,
            kind: proof.map_or(TestsKind::Check, |proof| auto::required_kind(item, proof)),
            exit: if is_stopped { None } else { Some(Exit::Code(work.exit_code)) },
            timeout: item.config().run.attempt_timeout,
            flooded: false,
            answer: &answer,
            breach: work.breach.clone(),
            changed: has_changed,
            denials: &[],
            has_worktree: true,
        });
        let is_challenge = proof.is_some_and(|proof| proof.open_challenge().is_some());
        let with_tests = Chain { tests: Some(new_commit.clone()), ..start.on.clone() };
        let with_tests = if is_challenge && has_changed { Some(with_tests) } else { None };
        let end = End {
            id: start.id.clone(),
            ending,
            commit: has_changed.then_some(new_commit),
            tree: has_changed.then_some(tree),
            breached: work.breach.is_some(),
            files: files.iter().map(|file| parse(file)).collect(),
            answer: answer.ok().flatten(),
            usage: Default::default(),
        };
        self.route(|item, factory| routing::after_attempt(item, end, with_tests, factory));
    }

    /// The suite shows what it should of the delivered work: red for tests, and green for code.
    pub fn prove(&mut self, id: &ProofId) {
        let proof = &self.item().proofs[id];
        let chain = proof.chain.as_ref().unwrap();
        let evidence = passing_run(chain.head());
        let fact = if proof.phase() == Phase::ProvingRed {
            let red = RedProof { base: chain.tip.clone(), set: red_set(proof), evidence };
            Fact::RedProven { proof: id.clone(), red }
        } else {
            let green = GreenProof {
                proven: proven(proof),
                evidence,
                side_effects: Default::default(),
                has_breaks: self.last_work(id, Role::Implement).breaks.is_some(),
            };
            Fact::GreenProven { proof: id.clone(), green }
        };
        self.record(vec![fact]);
    }

    /// The suite shows that the delivered work does not hold.
    pub fn refute(&mut self, id: &ProofId, failure: Failure) {
        self.route(|item, factory| {
            let proof = &item.proofs[id];
            let role = proof.phase().role().unwrap_or(Role::Implement);
            let setback = Setback { failure, commit: proof.resume_from.clone(), tree: None };
            routing::after_refusal(item, proof, role, setback, factory)
        });
    }

    /// The queue finds that the commit of `role` does not fit on the tip.
    pub fn send_back(&mut self, id: &ProofId, role: Role, failure: Failure) {
        let setback = Setback { failure, commit: None, tree: None };
        self.route(|item, factory| {
            routing::after_collision(item, &item.proofs[id], role, setback, factory)
        });
    }

    /// Lands these proofs in one move of the branch. With none, it puts the branch at the tip.
    pub fn land(&mut self, ids: &[ProofId]) {
        let mut tip = self.item().tip.clone();
        let mut proofs = Vec::new();
        for id in ids {
            let proof = self.item().proofs[id].clone();
            let mut chain = Chain::on(tip);
            if let Some(own) = &proof.chain {
                chain.tests = own.tests.as_ref().map(|_| self.new_object());
                chain.code = own.code.as_ref().map(|_| self.new_object());
            }
            tip = chain.head().clone();
            proofs.push(Landed { proof: id.clone(), chain, proven: proven(&proof) });
        }
        let item = self.item();
        let evidence = passing_run(&tip);
        let landing = Landing { old: item.branch.clone(), proofs, rollback: None, evidence };
        let mut facts =
            vec![Fact::LandingIntended(landing), Fact::LandingDone { proofs: ids.to_vec() }];
        facts.extend(ids.iter().flat_map(|id| routing::after_landing(item, &item.proofs[id])));
        self.record(facts);
    }
}

pub fn passing_run(commit: &Oid) -> Evidence {
    let results = Results::default();
    Evidence::new(commit.clone(), commit.clone(), Scope::Whole, &results, SUITE_TIME)
}

/// Each file that the test author changed is one test.
fn red_set(proof: &Proof) -> Red {
    let files = proof.files.get(&Role::Test).into_iter().flatten();
    let tests = files.map(|file| TestId::new("test", file.as_str(), "test")).collect();
    match proof.kind {
        TestsKind::New | TestsKind::Auto => Red { failing: tests, ..Red::default() },
        _ => Red { characterized: tests, ..Red::default() },
    }
}

fn proven(proof: &Proof) -> Proven {
    let red = proof.red.as_ref().map(|red| red.set.clone()).unwrap_or_default();
    Proven { red_to_green: red.failing, characterized: red.characterized, ..Proven::default() }
}
