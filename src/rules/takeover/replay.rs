//! Replays the other orchestrator's steps on a copy of the item that is never stored.
//!
//! Before each step it asks the lead's own rules. Where they disagree, it notes a divergence and
//! then follows the other.

use std::collections::{BTreeMap, HashSet};

use super::opinion::Opinion;
use crate::model::answer::{AnswerStatus, Finding};
use crate::model::attempt::{End, Ending, Start};
use crate::model::decisions::{LoggedAttempt, LoggedResult, LoggedRoute};
use crate::model::defect::{Class, Origin};
use crate::model::event::Fact;
use crate::model::evidence::Evidence;
use crate::model::failure::{Failure, FailureKind, first_few};
use crate::model::id::{ProofId, TaskId};
use crate::model::item::{Item, Verdict};
use crate::model::member::Usage;
use crate::model::oversight::Act;
use crate::model::plan::{Task, TestsKind};
use crate::model::proof::{Chain, Phase, ProofState};
use crate::model::role::Role;
use crate::model::takeover::Topic;
use crate::model::time::Moment;
use crate::rules::defects::{self, DefectFactory};
use crate::rules::oversight::{breaker, completion};
use crate::rules::schedule::blockers::Blockers;
use crate::rules::{fold, routing, schedule};

/// The copy has no run, so the moment of a fact adds nothing to the time that it has spent.
const NEVER: Moment = Moment(std::time::UNIX_EPOCH);

pub struct Replay {
    item: Item,
    factory: DefectFactory,
    pub opinion: Opinion,
    /// The breaker is compared only once. After a trip a person sets a new appetite, which the log
    /// does not record.
    has_tripped: bool,
    /// Proofs that were started before their dependencies had landed. Each is reported once.
    early: HashSet<ProofId>,
    /// Proofs whose tests were changed after their code, each with the place where that happened.
    retested: BTreeMap<ProofId, String>,
}

impl Replay {
    pub fn new(item: Item, opinion: Opinion) -> Self {
        let factory = DefectFactory::new(item.id(), String::new());
        Self {
            item,
            factory,
            opinion,
            has_tripped: false,
            early: HashSet::new(),
            retested: BTreeMap::new(),
        }
    }

    fn apply(&mut self, facts: impl IntoIterator<Item = Fact>) {
        for fact in facts {
            fold::suppose(&mut self.item, &fact, NEVER);
        }
    }

    /// An id that stands for all the work on the branch, and that no task of the plan has.
    pub fn unplanned_task(&self) -> TaskId {
        let name = self.item.id().as_str();
        TaskId::like(&if self.item.tasks.contains_key(name) {
            format!("all-of-{name}")
        } else {
            name.to_owned()
        })
    }

    pub fn phase(&self, task: &TaskId) -> Phase {
        self.item.proof_for(task).map_or(Phase::Tests, |proof| proof.phase())
    }

    /// The proof of `task`. A task that the plan lacks is first added, as if a member had
    /// discovered it.
    fn proof(&mut self, task: &TaskId) -> Option<ProofId> {
        if !self.item.tasks.contains_key(task) {
            let task = Box::new(Task::new(task.clone(), task.to_string()));
            self.apply([Act::Added { task, reason: String::new() }.into()]);
        }
        self.item.proof_of.get(task).cloned()
    }

    /// Replays an attempt from the log, after asking whether the breaker or a defect would have
    /// stopped it. `place` says where in the log it is.
    pub fn attempt(&mut self, place: &str, tried: &LoggedAttempt) {
        if !self.has_tripped
            && let Some(reason) = self.reason_to_trip()
        {
            self.has_tripped = true;
            let lead = format!("wait for a decision: {reason}");
            self.opinion.diverge(Topic::Breaker, format!("went on at {place}"), lead);
        }
        let task = task_of(tried);
        let first_task = task.and_then(|task| Some(self.item.proof_for(task)?.first_task()));
        let is_unknown_task = task.is_some() && first_task.is_none();
        let blockers = Blockers::of(&self.item);
        let blocking = blockers.defects.iter().find(|defect| defect.task.as_ref() == first_task);
        if !is_unknown_task && let Some(defect) = blocking {
            let lead = format!("raise a defect for {}: {}", defect.owner, defect.summary);
            self.opinion.diverge(Topic::Routing, format!("tried again at {place}"), lead);
            self.retry_afresh(task);
        }
        self.step(place, tried);
    }

    fn reason_to_trip(&self) -> Option<String> {
        match breaker::trip_if_spent(&self.item, NEVER)
            .or_else(|| breaker::trip_on_mass_failure(&self.item, false))?
        {
            Fact::Act(Act::Tripped { reason }) => Some(reason),
            _ => None,
        }
    }

    /// Gives `task` its attempts afresh, or the review if there is no task.
    fn retry_afresh(&mut self, task: Option<&TaskId>) {
        let proof = task.and_then(|task| self.item.proof_for(task));
        let closed = defects::close(&self.item, "", |defect| match proof {
            Some(proof) => defects::is_about(defect, proof),
            None => defect.task.is_none(),
        });
        let retried = Fact::Retried { proof: proof.map(|proof| proof.id.clone()) };
        self.apply(closed.into_iter().chain([retried]));
    }

    /// Checks that the attempt comes in the right order, and applies its result.
    pub fn step(&mut self, place: &str, tried: &LoggedAttempt) {
        let LoggedAttempt { role, result, .. } = *tried;
        let task = task_of(tried);
        let proof = task.and_then(|task| self.proof(task));
        let is_retest = proof.as_ref().is_some_and(|id| self.check_order(place, id, role));
        let first_task = proof.as_ref().map(|id| self.item.proofs[id].first_task().clone());
        let id = self.item.next_attempt(first_task.as_ref(), role);
        let on = Chain::on(self.item.tip.clone());
        let start = Start {
            id: id.clone(),
            proof: proof.clone(),
            on,
            member: String::new(),
            claim: None,
            slot: 0,
            worktree: 0,
            ahead: Default::default(),
        };
        self.apply([Fact::AttemptStarted(start)]);

        let kind = tried.failure.unwrap_or(FailureKind::TestFailure);
        let failure = Failure::new(kind, format!("it failed at {place}"));
        let end = End {
            id,
            ending: if result == LoggedResult::Pass {
                Ending::Delivered
            } else {
                Ending::Failed(failure)
            },
            commit: None,
            tree: None,
            breached: false,
            files: Vec::new(),
            answer: None,
            usage: Usage { tokens: tried.tokens, cost: tried.cost },
        };
        let facts = routing::after_attempt(&self.item, end, None, &mut self.factory);
        self.apply(facts);
        self.item.time_spent += tried.took.unwrap_or_default().0;

        let Some(id) = proof else { return self.review(result) };
        self.item.review.verdict = None;
        match (result, role) {
            (LoggedResult::Fail, _) => {}
            (LoggedResult::Pass, Role::Test) if is_retest => {
                self.item.proofs[&id].state =
                    ProofState::landed_without_commits(&id, &self.item.tip);
                self.retested.insert(id, place.to_owned());
            }
            (LoggedResult::Pass, Role::Test) => {
                self.item.proofs[&id].state = ProofState::Code(None)
            }
            (LoggedResult::Pass, _) => {
                self.item.proofs[&id].state =
                    ProofState::landed_without_commits(&id, &self.item.tip);
                self.retested.remove(&id);
                self.apply(routing::after_landing(&self.item, &self.item.proofs[&id]));
            }
        }
    }

    /// Notes if the lead would not have let `role` work on the proof yet, and then makes it that
    /// role's turn. Returns whether the proof had already landed.
    fn check_order(&mut self, place: &str, id: &ProofId, role: Role) -> bool {
        let proof = &self.item.proofs[id];
        let task = proof.first_task();
        let phase = proof.phase();
        let needed: Vec<_> =
            schedule::waits_for(&self.item, proof).map(|need| need.first_task()).collect();
        if !needed.is_empty() && self.early.insert(id.clone()) {
            let lead = format!("first finish {}", first_few(&needed));
            self.opinion.diverge(Topic::Order, format!("started {task} at {place}"), lead);
        }
        if role == Role::Implement && phase == Phase::Tests && proof.kind != TestsKind::Auto {
            let other = format!("wrote code for {task} before any test, at {place}");
            self.opinion.diverge(Topic::Order, other, "have the tests written first".to_owned());
        }
        self.item.proofs[id].state = ProofState::waiting_for(role);
        phase == Phase::Landed
    }

    fn review(&mut self, result: LoggedResult) {
        let status =
            if result == LoggedResult::Pass { AnswerStatus::Pass } else { AnswerStatus::Fail };
        let commit = self.item.tip.clone();
        self.item.review.verdict = Some(Verdict { status, summary: None, commit });
    }

    /// Compares where the other sent a problem with where the lead would have sent it.
    pub fn route(&mut self, place: &str, LoggedRoute { class, to, task }: &LoggedRoute) {
        let owner = self.factory.defect(Finding::new(*class, ""), Origin::Member).owner;
        let is_its_role = *class == Class::Execution && to.parse::<Role>().is_ok();
        if !to.eq_ignore_ascii_case(&owner) && !is_its_role {
            let other = format!("sent a {class} problem to {to} at {place}");
            self.opinion.diverge(Topic::Routing, other, format!("send it to {owner}"));
        }
        if task.as_ref().is_none_or(|task| self.item.tasks.contains_key(task)) {
            self.retry_afresh(task.as_ref());
        }
    }

    /// The other's breaker tripped. Notes a divergence if the lead's would not have.
    pub fn breaker(&mut self, place: &str) {
        if !std::mem::replace(&mut self.has_tripped, true) && self.reason_to_trip().is_none() {
            let lead = format!("go on, within its appetite of {}", breaker::appetite(&self.item));
            self.opinion.diverge(Topic::Breaker, format!("stopped at {place}"), lead);
        }
    }

    /// Compares the other's word that the item `is_complete` with the lead's gate. The suite is
    /// assumed to pass, and so is the review unless `knows_reviews`.
    pub fn end(&mut self, is_complete: bool, knows_reviews: bool) {
        if !knows_reviews {
            self.review(LoggedResult::Pass);
        }
        let item = &mut self.item;
        item.evidence = Some(Evidence::untested(item.tip.clone(), item.tip.clone()));
        item.branch = Some(item.tip.clone());
        // Coverage needs the names of tests that ran, so it is left out. Intake has already checked
        // that a task covers each must-have.
        item.oversight.cut = item.handoff().requirements.iter().map(|it| it.id.clone()).collect();
        for proof in item.proofs.values_mut() {
            let needs_no_code = matches!(proof.kind, TestsKind::Check | TestsKind::Manual)
                || (matches!(proof.kind, TestsKind::Auto | TestsKind::Characterize)
                    && proof.phase() == Phase::Code);
            if needs_no_code {
                proof.state = ProofState::landed_without_commits(&proof.id, &item.tip);
            }
        }
        let missing = completion::incomplete(item);
        let (other, lead) = match (is_complete, missing.is_empty()) {
            (true, false) => {
                ("delivered it", format!("not call it complete: {}", missing.join("; ")))
            }
            (false, true) => ("gave it up", "call it complete".to_owned()),
            _ => return,
        };
        self.opinion.diverge(Topic::Completion, other.to_owned(), lead);
    }

    /// Adds the divergences that show only at the end, and returns the opinion.
    pub fn finish(mut self, is_delivered: bool) -> Opinion {
        let is_new = |id: &ProofId| is_delivered && self.item.proofs[id].kind == TestsKind::New;
        for (id, place) in self.retested.iter().filter(|(id, _)| is_new(id)) {
            let other = format!("changed the tests of {id} after its code, at {place}");
            let lead = "see them fail first, and then have code make them pass".to_owned();
            self.opinion.diverge(Topic::Order, other, lead);
        }
        self.opinion
    }
}

/// The task of an attempt. A review has none, whatever the log says.
fn task_of(tried: &LoggedAttempt) -> Option<&TaskId> {
    if tried.role == Role::Validate { None } else { tried.task.as_ref() }
}
