//! Runs a scenario as the engine's dispatcher would. Steps end in the order of their start.

use std::collections::BTreeSet;

use super::{Scenario, Work, steps};
use crate::model::attempt::{AttemptId, Start};
use crate::model::event::Fact;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::ProofId;
use crate::model::item::{Item, Status};
use crate::model::proof::{Phase, Proof};
use crate::model::role::Role;
use crate::rules::oversight::{breaker, health, status};
use crate::rules::routing::challenge;
use crate::rules::schedule::blockers::Blockers;
use crate::rules::schedule::{self, Step, queue};

/// Far more steps than any test needs, so a run that reaches this number would never end.
const MOST_STEPS: usize = 1000;

impl Scenario {
    /// Sets what `role` does for `task`. Any other attempt does [`Work::usual`].
    ///
    /// `task` is `a` for every attempt at the task `a`, and `a.1` for only the first. The review
    /// has no task, so it is the empty string, or `.1`.
    pub fn member(&mut self, role: Role, task: &str, work: Work) -> &mut Self {
        self.scripts.insert((role, task.to_owned()), work);
        self
    }

    /// Keeps a step from ending until it is released or the lead stops it. The names of steps are
    /// `a: tests`, `a: code`, `a: suite`, `a: breaks`, `queue` and `review`.
    pub fn hold(&mut self, step: &str) -> &mut Self {
        self.held.insert(step.to_owned());
        self
    }

    pub fn release(&mut self, step: &str) -> &mut Self {
        assert!(self.held.remove(step), "{step} is not held");
        self
    }

    /// Hands the item over and takes it as far as it can go. If a held step is still active, the
    /// status is `Running`, and the next call goes on with the same run.
    pub fn run(&mut self) -> Status {
        if self.active.is_empty() {
            self.hand_over();
            if !status::has_work(self.item()) {
                return self.status();
            }
            let evidence = steps::passing_run(&self.item().tip);
            self.record(vec![Fact::RunStarted, Fact::Measured(evidence)]);
            if status::must_place_branch(self.item()) {
                self.land(&[]);
            }
        }
        for _ in 0..MOST_STEPS {
            self.react_to_silence();
            if let Some(trip) = breaker::trip_on_mass_failure(self.item(), self.fail_fast) {
                self.record(vec![trip]);
            }
            self.start_due_steps();
            if self.active.is_empty() {
                self.record(vec![Fact::RunEnded]);
                return self.status();
            }
            if !self.end_next_step() {
                return self.status();
            }
        }
        panic!("the run does not end");
    }

    /// A scripted member shows no sign of life between its start and its end.
    fn react_to_silence(&mut self) {
        let item = self.item();
        let reactions = item
            .open_attempts()
            .flat_map(|attempt| {
                health::after_silence(item, attempt, self.now.since(attempt.started))
            })
            .collect();
        self.record(reactions);
    }

    fn start_due_steps(&mut self) {
        let active: Vec<&Step> = self.active.iter().map(|(step, _)| step).collect();
        let jobs = self.item().config().run.max_parallel.get() as usize;
        for step in schedule::steps(self.item(), &active, jobs) {
            let start = match &step {
                Step::Attempt { proof, role, member } => {
                    self.start_attempt(proof.as_ref(), *role, member)
                }
                Step::Judge(_) | Step::Land(_) => None,
            };
            self.active.push((step, start));
        }
    }

    /// Ends a step that the lead no longer wants, or else the oldest that is not held. Returns
    /// whether there was one.
    fn end_next_step(&mut self) -> bool {
        let item = self.item();
        let blockers = Blockers::of(item);
        let steps = || self.active.iter().map(|(step, _)| step);
        let unwanted = steps().position(|step| !schedule::is_wanted(item, &blockers, step));
        let free = steps().position(|step| !self.held.contains(&name(item, step)));
        let Some(index) = unwanted.or(free) else { return false };
        match self.active.remove(index) {
            (_, Some(start)) => {
                self.end_attempt(&start, &self.work_in(&start.id), unwanted.is_some());
            }
            (Step::Attempt { .. }, None) => {}
            (Step::Judge(id), None) => self.judge(&id),
            (Step::Land(ids), None) => self.run_queue(&ids),
        }
        true
    }

    fn work_in(&self, attempt: &AttemptId) -> Work {
        let task = attempt.task.as_ref().map(ToString::to_string).unwrap_or_default();
        let keys = [format!("{task}.{}", attempt.number), task];
        let script = keys.into_iter().find_map(|key| self.scripts.get(&(attempt.role, key)));
        script.cloned().unwrap_or_else(Work::usual)
    }

    fn last_start(&self, id: &ProofId) -> Option<&Start> {
        let mut starts = self.item().attempts.iter().map(|attempt| &attempt.start);
        starts.rfind(|start| start.proof.as_ref() == Some(id))
    }

    /// What `role` did in its last attempt at the proof.
    pub(super) fn last_work(&self, id: &ProofId, role: Role) -> Work {
        let task = self.item().proofs[id].first_task();
        let last = self.item().last_attempt(Some(task), role);
        last.map_or_else(Work::usual, |attempt| self.work_in(&attempt.start.id))
    }

    fn judge(&mut self, id: &ProofId) {
        let Some(proof) = self.item().proofs.get(id) else { return };
        if proof.awaits_breaks() {
            let tried = self.last_work(id, Role::Implement).breaks.unwrap();
            self.route(|item, factory| {
                challenge::after_breaks(item, &item.proofs[id], tried, factory)
            });
        } else if matches!(proof.phase(), Phase::ProvingRed | Phase::ProvingGreen) {
            match self.last_work(id, proof.phase().role().unwrap()).suite_failure {
                Some(failure) => self.refute(id, failure),
                None => self.prove(id),
            }
        }
    }

    /// Lands the batch, one proof at a time. A proof that is in conflict goes back.
    fn run_queue(&mut self, batch: &[ProofId]) {
        for id in batch {
            let item = self.item();
            let waiting = queue::batch(item, &Blockers::of(item));
            let Some(proof) = waiting.into_iter().find(|proof| proof.id == *id) else { return };
            match self.conflict(proof) {
                Some((role, failure)) => self.send_back(id, role, failure),
                None => self.land(std::slice::from_ref(id)),
            }
        }
    }

    /// A proof is in conflict if it changes a file that was also changed by work that has landed
    /// since its last attempt began, and that it was not built on.
    fn conflict(&self, proof: &Proof) -> Option<(Role, Failure)> {
        let item = self.item();
        let start = self.last_start(&proof.id)?;
        let checkpoints = &item.oversight.checkpoints;
        let seen = checkpoints.iter().position(|(commit, _)| *commit == start.on.tip)?;
        let theirs: BTreeSet<_> = checkpoints[seen + 1..]
            .iter()
            .flat_map(|(_, landed)| landed)
            .filter(|id| !start.ahead.contains(id))
            .flat_map(|id| item.proofs[id].changed())
            .collect();
        proof.files.iter().find_map(|(role, files)| {
            let shared = files.iter().find(|file| theirs.contains(file))?;
            let files = vec![shared.to_string()];
            Some((*role, Failure::naming(FailureKind::Conflict, "it is in conflict in", files)))
        })
    }
}

fn name(item: &Item, step: &Step) -> String {
    match step {
        Step::Attempt { proof: None, .. } => "review".to_owned(),
        Step::Attempt { proof: Some(id), role: Role::Test, .. } => format!("{id}: tests"),
        Step::Attempt { proof: Some(id), .. } => format!("{id}: code"),
        Step::Judge(id) if item.proofs.get(id).is_some_and(Proof::awaits_breaks) => {
            format!("{id}: breaks")
        }
        Step::Judge(id) => format!("{id}: suite"),
        Step::Land(_) => "queue".to_owned(),
    }
}
