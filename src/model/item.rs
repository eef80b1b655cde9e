//! An item's state, which `rules::fold` computes from its events.

use std::time::Duration;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::answer::AnswerStatus;
use super::attempt::{Attempt, AttemptId};
use super::config::Config;
use super::defect::Defect;
use super::evidence::Evidence;
use super::forge::record::OnForge;
use super::handoff::revision::EarlierWork;
use super::handoff::{Acknowledgment, Handoff, Package};
use super::history::History;
use super::id::{ItemId, Oid, ProofId, TaskId};
use super::oversight::Oversight;
use super::plan::Task;
use super::proof::{Landing, Proof, Setback};
use super::role::Role;
use super::string_enum::string_enum;
use super::table::Table;
use super::team::Team;
use super::time::Moment;

string_enum! {
    /// Where an item stands as a whole. `rules::oversight::status` works it out.
    Status {
        /// The last handoff has gaps.
        Rejected = "rejected",
        /// The handoff is accepted, and no run has started on it.
        Accepted = "accepted",
        Running = "running",
        /// No lead is running, and a person is doing the work with `claim` and `submit`.
        ByHand = "by-hand",
        /// A person has paused the item, or it has work left and no lead is running.
        Paused = "paused",
        /// No task can start until a defect is mended.
        Blocked = "blocked",
        /// The item waits for a person to decide, approve or do something.
        NeedsDecision = "needs-decision",
        /// All the evidence is there, and no objection stands.
        Complete = "complete",
        /// The work is on the target: all of it, or the part that `land --partial` put there. Only
        /// git can tell, so `ops::item_status` gives this, and the rules do not.
        Delivered = "delivered",
        /// A person has decided to stop.
        Stopped = "stopped",
    }
}

/// One piece of work that was handed over, with all that has happened to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The lead's answer to each round of intake, oldest first. There is at least one.
    pub rounds: Vec<Acknowledgment>,
    /// The last package that was accepted or, until there is one, the last that was handed over.
    /// Its plan has no tasks, since those are in `tasks`.
    pub package: Package,
    /// The digest of the last round, by which intake sees that the same is handed over again.
    pub last_digest: String,
    pub team: Team,
    pub forge: OnForge,
    /// The plan's tasks in its order, and those that were added or that outlived the plan.
    pub tasks: Table<TaskId, Task>,
    /// The proofs, in the order in which the scheduler prefers them.
    pub proofs: Table<ProofId, Proof>,
    /// Each task's latest proof.
    pub proof_of: IndexMap<TaskId, ProofId, RandomState>,
    /// What had landed for each task that has been reworded since.
    pub earlier_work: IndexMap<TaskId, EarlierWork>,
    /// The proofs on the branch, oldest first.
    pub landed: Vec<ProofId>,
    /// The commit that new work starts from: the base, with the landed proofs on top.
    pub tip: Oid,
    /// Where the lead last left the item's branch, or `None` before it has created the branch. This
    /// differs from `tip` only while the item moves to a new base.
    pub branch: Option<Oid>,
    /// The suite's result on `tip`, once it has been run there.
    pub evidence: Option<Evidence>,
    /// The suite's first result on the base.
    pub baseline: Option<Evidence>,
    /// A landing that was announced, and is not yet recorded as done.
    pub pending_landing: Option<Landing>,
    pub review: Review,
    pub oversight: Oversight,
    /// Every attempt, in the order in which they started.
    pub attempts: Vec<Attempt>,
    /// Every defect by its id, including those that are resolved.
    pub defects: IndexMap<String, Defect>,
    /// Set while a run is on. It is the moment up to which the run's time has been charged.
    pub running: Option<Moment>,
    /// The time that has been charged to the appetite.
    pub time_spent: Duration,
    pub history: History,
    /// The item's tip when it last reached its target.
    pub delivered: Option<Oid>,
}

/// The validator's review of the whole branch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// How many attempts at the review have failed.
    pub failures: u32,
    /// Why the last of those attempts failed.
    pub setback: Option<Setback>,
    /// The verdict stands until there is new work or a new scope. A clean replay on a new base
    /// keeps it.
    pub verdict: Option<Verdict>,
}

/// The outcome of a review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub status: AnswerStatus,
    pub summary: Option<String>,
    /// The tip that was reviewed.
    pub commit: Oid,
}

impl Item {
    pub fn id(&self) -> &ItemId {
        &self.package.handoff.item_id
    }

    pub fn handoff(&self) -> &Handoff {
        &self.package.handoff
    }

    pub fn config(&self) -> &Config {
        &self.package.config
    }

    /// The answer to the last round.
    pub fn acknowledgment(&self) -> &Acknowledgment {
        &self.rounds[self.rounds.len() - 1]
    }

    pub fn is_accepted(&self) -> bool {
        self.acknowledgment().accepted()
    }

    pub fn branch_name(&self) -> String {
        format!("exec-lead/{}", self.id())
    }

    /// Whether the item's branch exists, and is where new work starts from.
    pub fn is_branch_at_tip(&self) -> bool {
        self.branch.as_ref() == Some(&self.tip)
    }

    /// The latest proof of `task`.
    pub fn proof_for(&self, task: &TaskId) -> Option<&Proof> {
        self.proofs.get(self.proof_of.get(task)?)
    }

    /// The tasks of `proof`, in the wording that it was made for.
    pub fn tasks_of<'a>(&'a self, proof: &'a Proof) -> impl Iterator<Item = &'a Task> + Clone {
        proof.tasks.iter().filter_map(|id| proof.outdated_task(id).or_else(|| self.tasks.get(id)))
    }

    /// The open questions about `proof`'s work: those in its last member's answer or, until there
    /// is one, those in the plan. A settled proof has none.
    pub fn unknowns_of<'a>(&'a self, proof: &'a Proof) -> Vec<&'a str> {
        if proof.phase().is_settled() {
            return Vec::new();
        }
        match &proof.unknowns {
            Some(answered) => answered.iter().map(String::as_str).collect(),
            None => {
                self.tasks_of(proof).flat_map(|task| &task.unknowns).map(String::as_str).collect()
            }
        }
    }

    pub fn landed_proofs(&self) -> impl Iterator<Item = &Proof> {
        self.landed.iter().filter_map(|id| self.proofs.get(id))
    }

    pub fn open_attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.end.is_none())
    }

    /// The latest attempt of `role` at the proof whose first task is `task`. `None` as the task
    /// means the review.
    pub fn last_attempt(&self, task: Option<&TaskId>, role: Role) -> Option<&Attempt> {
        let is_it = |id: &AttemptId| id.role == role && id.task.as_ref() == task;
        self.attempts.iter().rev().find(|attempt| is_it(&attempt.start.id))
    }

    /// The id that the attempt after [`Self::last_attempt`] gets.
    pub fn next_attempt(&self, task: Option<&TaskId>, role: Role) -> AttemptId {
        let number = self.last_attempt(task, role).map_or(0, |last| last.start.id.number) + 1;
        AttemptId { task: task.cloned(), role, number }
    }
}
