//! Thousands of seeded runs of the real rules and the real fold, with members that do anything.

use std::collections::BTreeMap;
use std::time::SystemTime;

use fastrand::Rng;
use serde_json::{Value, json};

use super::intake::Findings;
use super::oversight::decision::{self, Request};
use super::oversight::{breaker, question};
use super::routing;
use super::scenario::Scenario;
use super::schedule::blockers::Blockers;
use super::schedule::{self, Step};
use crate::formats;
use crate::model::attempt::{End, Ending, Start};
use crate::model::config::Appetite;
use crate::model::event::Fact;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::ProofId;
use crate::model::item::{Item, Status};
use crate::model::oversight::Choice;
use crate::model::proof::{Phase, Proof};
use crate::model::role::Role;
use crate::model::time::Moment;

const RUNS: u64 = 3000;
/// Far more turns than any run here needs, so a run that reaches this number would never end.
const MOST_TURNS: usize = 20_000;
const MOST_TASKS: usize = 7;

const HANDOFF: &str = "item_id: it
must_have_scope: [{id: R1, text: a}]
nice_to_have_scope: [{id: R2, text: b}]";

fn from_json<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// A scenario in which chance decides the plan, what members do and which step ends next.
struct Simulation {
    scenario: Scenario,
    random: Rng,
}

impl Simulation {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let task_count = random.usize(1..=MOST_TASKS);
        let tasks: Vec<_> = (0..task_count).map(|index| random_task(&mut random, index)).collect();
        let mut scenario = Scenario::new("");
        let package = json!({
            "base": scenario.new_object(), "scope_digest": "", "policy_digest": "", "text": "",
            "handoff": formats::handoff::read("it.yaml", HANDOFF).unwrap(),
            "plan": {"format": "native", "tasks": tasks},
            "config": random_config(&mut random),
        });
        scenario.take_in(from_json(package), Findings::default());
        scenario.land(&[]);
        Self { scenario, random }
    }

    fn item(&self) -> &Item {
        self.scenario.item()
    }

    fn run(&mut self) {
        let jobs = self.random.usize(1..=4);
        let mut active: Vec<(Step, Option<Start>)> = Vec::new();
        self.scenario.record(vec![Fact::RunStarted]);
        for _ in 0..MOST_TURNS {
            if let Some(trip) = breaker::trip_on_mass_failure(self.item(), false) {
                self.scenario.record(vec![trip]);
            }
            let steps: Vec<&Step> = active.iter().map(|(step, _)| step).collect();
            for step in schedule::steps(self.item(), &steps, jobs) {
                let start = self.start_step(&step);
                active.push((step, start));
            }
            assert!(self.item().open_attempts().count() <= jobs);
            if active.is_empty() {
                return self.scenario.record(vec![Fact::RunEnded]);
            }
            self.scenario.pass_time(&format!("{}s", self.random.u8(..240)));
            let (step, start) = active.swap_remove(self.random.usize(..active.len()));
            self.end_step(&step, start);
        }
        panic!("the run does not end");
    }

    /// Returns the attempt that the step started, if it started one.
    fn start_step(&mut self, step: &Step) -> Option<Start> {
        match step {
            Step::Attempt { proof, role, member } => {
                let start = self.scenario.start_attempt(proof.as_ref(), *role, member)?;
                self.assert_last_start_was_within_appetite();
                Some(start)
            }
            Step::Land(batch) => {
                assert!(!self.is_waiting(&self.item().proofs[&batch[0]]));
                None
            }
            Step::Judge(_) => None,
        }
    }

    fn end_step(&mut self, step: &Step, start: Option<Start>) {
        match (step, start) {
            (_, Some(start)) => {
                let is_wanted = schedule::is_wanted(self.item(), &Blockers::of(self.item()), step);
                self.end_attempt(&start, is_wanted);
            }
            (Step::Attempt { .. }, None) => {}
            (Step::Judge(id), None) => self.judge(id),
            (Step::Land(batch), None) => {
                for id in batch {
                    self.land_or_send_back(id);
                }
            }
        }
    }

    fn end_attempt(&mut self, start: &Start, is_wanted: bool) {
        let ending = if !is_wanted {
            Ending::Interrupted
        } else if self.random.u8(..6) == 0 {
            Ending::Failed(random_failure(&mut self.random))
        } else {
            Ending::Delivered
        };
        let end = from_json(json!({
            "id": start.id, "ending": ending, "commit": self.scenario.new_object(),
            "breached": false, "files": ["src/x"], "usage": {},
            "answer": random_answer(&mut self.random, start.id.role),
        }));
        self.scenario.route(|item, factory| routing::after_attempt(item, end, None, factory));
    }

    fn judge(&mut self, id: &ProofId) {
        let phase = self.item().proofs.get(id).map(Proof::phase);
        if !matches!(phase, Some(Phase::ProvingRed | Phase::ProvingGreen)) {
            return;
        }
        if self.random.u8(..5) == 0 {
            self.scenario.refute(id, random_failure(&mut self.random));
        } else {
            self.scenario.prove(id);
        }
    }

    fn land_or_send_back(&mut self, id: &ProofId) {
        let collides = self.random.u8(..5) == 0;
        let proof = self.item().proofs.get(id);
        let Some(proof) = proof.filter(|proof| proof.phase() == Phase::Queued) else { return };
        if collides && proof.chain.is_some() {
            self.scenario.send_back(id, Role::Implement, random_failure(&mut self.random));
        } else if !self.is_waiting(proof) {
            self.assert_dependencies_are_settled(proof);
            self.scenario.land(std::slice::from_ref(id));
        }
    }

    fn is_waiting(&self, proof: &Proof) -> bool {
        schedule::waits_for(self.item(), proof).next().is_some()
    }

    /// Adds up what is spent by itself, so that it does not rely on the breaker's sums.
    fn assert_last_start_was_within_appetite(&self) {
        let limits = breaker::appetite(self.item());
        let (_, earlier) = self.item().attempts.split_last().unwrap();
        let is_free = |end: &End| matches!(end.ending, Ending::Parked | Ending::Interrupted);
        let counted = earlier.iter().filter(|attempt| !attempt.end.as_ref().is_some_and(is_free));
        let tokens: u64 = earlier.iter().filter_map(|attempt| attempt.answer()?.tokens).sum();
        assert!((counted.count() as u64) < limits.attempts.unwrap());
        assert!(tokens < limits.tokens.unwrap());
        assert!(self.scenario.now.since(Moment(SystemTime::UNIX_EPOCH)) < limits.time.unwrap().0);
    }

    /// Goes by the plan's own dependencies, not by those that the rules derived for the proofs.
    fn assert_dependencies_are_settled(&self, proof: &Proof) {
        let item = self.item();
        for need in item.tasks_of(proof).flat_map(|task| &task.needs) {
            let mut proofs = item.proofs.values().filter(|other| other.tasks.contains(need));
            assert!(proofs.any(|other| other.phase().is_settled()));
        }
    }

    fn decide(&mut self) {
        let request = Request {
            choice: pick(&mut self.random, &[Choice::Continue, Choice::CutScope, Choice::Stop]),
            by: "a".into(),
            reason: "b".into(),
            appetite: Appetite::default(),
            cut: Vec::new(),
        };
        let now = self.scenario.now;
        self.scenario.command(|item| decision::decide(item, request, now));
    }
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// The first task covers the must-have. Each may need any of those before it.
fn random_task(random: &mut Rng, index: usize) -> Value {
    let mut needs = Vec::new();
    for earlier in 0..index {
        if random.u8(..3) == 0 {
            needs.push(format!("t{earlier}"));
        }
    }
    let kinds = ["new", "new", "new", "existing", "characterize", "check", "bootstrap"];
    let covers = if index == 0 { "R1" } else { pick(random, &["R1", "R2"]) };
    json!({
        "id": format!("t{index}"), "title": "T", "needs": needs, "declared_needs": needs,
        "tests": pick(random, &kinds), "priority": "P2", "mark": "open", "covers": [covers],
        "files": [format!("src/{}", random.u8(..6))], "place": {"file": "plan", "line": 1},
    })
}

fn random_config(random: &mut Rng) -> Value {
    let roles: BTreeMap<_, _> =
        Role::ALL.iter().map(|role| (role.as_str(), json!({"command": "x"}))).collect();
    json!({
        "roles": roles,
        "run": {
            "max_attempts": random.u32(1..=3),
            "max_requeues": random.u32(..3),
            "build_ahead": pick(random, &["0s", "1h"]),
        },
        "appetite": {
            "attempts": random.u64(2..60),
            "tokens": random.u64(100..6000),
            "time": format!("{}m", random.u64(5..400)),
        },
    })
}

fn random_failure(random: &mut Rng) -> Failure {
    Failure::new(pick(random, FailureKind::ALL), "it failed")
}

/// The validator always has something to add to its verdict, and other members seldom do.
fn random_answer(random: &mut Rng, role: Role) -> Value {
    let status = pick(random, &["PASS", "PASS", "PASS", "FAIL"]);
    let mut answer = json!({"status": status, "tokens": random.u64(..200)});
    let mut defect = json!({
        "class": pick(random, &["prep", "execution", "decision"]),
        "severity": pick(random, &["low", "medium", "high", "high", "critical"]),
        "summary": "wrong",
    });
    match random.u8(..if role == Role::Validate { 6 } else { 40 }) {
        0 | 1 => {
            defect["action"] = json!("");
            answer["defects"] = json!([defect]);
        }
        2 => {
            defect["task"] = json!(format!("t{}", random.usize(..MOST_TASKS)));
            answer["defects"] = json!([defect]);
        }
        3 => {
            answer["discovered"] = json!([{
                "id": format!("d{}", random.u32(..)), "title": "D", "covers": ["R1"],
                "priority": pick(random, &["P0", "P2", "P2"]),
            }]);
        }
        4 => answer["dispute"] = json!("no"),
        5 => answer["untestable"] = json!("no"),
        _ => {}
    }
    answer
}

#[test]
fn no_run_overspends_lands_out_of_order_leaves_a_defect_to_nobody_or_goes_on_for_ever() {
    let mut counts = BTreeMap::<Status, u64>::new();
    for seed in 0..RUNS {
        let mut simulation = Simulation::new(seed);
        simulation.run();
        if question::pending(simulation.item()).is_some() && simulation.random.bool() {
            simulation.decide();
            simulation.run();
        }
        let item = simulation.item();
        for defect in item.defects.values() {
            assert!(!defect.owner.is_empty() && !defect.action.is_empty(), "seed {seed}");
        }
        let status = simulation.scenario.status();
        let is_all_settled = item.proofs.values().all(|proof| proof.phase().is_settled());
        if !is_all_settled {
            assert_ne!(status, Status::Complete, "seed {seed}");
            let is_stuck = status == Status::Blocked && Blockers::of(item).is_empty();
            assert!(!is_stuck, "seed {seed} is stuck with no defect");
        }
        *counts.entry(status).or_default() += 1;
    }
    assert_eq!(
        counts.keys().copied().collect::<Vec<_>>(),
        [Status::Blocked, Status::NeedsDecision, Status::Complete, Status::Stopped]
    );
    assert!(counts.values().all(|count| *count > RUNS / 50), "{counts:?}");
}
