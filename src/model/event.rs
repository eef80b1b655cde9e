//! The stored form of the state: one immutable event for each operation.
//!
//! Whatever a release has written must stay readable. So add facts, and fields that have defaults,
//! but never change or remove a stored name.

use serde::{Deserialize, Serialize};

use super::attempt::{End, Start};
use super::breaks::Breaks;
use super::defect::{Defect, DefectStatus};
use super::evidence::Evidence;
use super::forge::record::ForgeFact;
use super::handoff::{Acknowledgment, Package};
use super::id::{Oid, ProofId, TaskId};
use super::item::Item;
use super::member::provider::{Awaited, Outage};
use super::oversight::Act;
use super::plan::{Task, TestsKind};
use super::proof::{Chain, ChallengeStep, GreenProof, Joined, Landing, Proof, RedProof, Setback};
use super::role::Role;
use super::run_time::TimeSpent;
use super::scope::Runs;
use super::table::Table;
use super::team::{Line, TeamFact};
use super::time::Moment;

/// The newest format that this program reads, and the one that it writes.
pub const FORMAT: u32 = 2;

/// The facts that one operation recorded together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub format: u32,
    pub id: String,
    /// One more than the highest `seq` that its writer had seen. Events are folded in the order of
    /// this, and then of their ids.
    pub seq: u64,
    /// The ids of the newest events that its writer had seen.
    pub after: Vec<String>,
    /// Which work it builds on. `None` if it has only facts that are [`FactKind::Independent`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<Line>,
    pub at: Moment,
    /// The writer's git identity.
    pub by: String,
    pub facts: Vec<Fact>,
}

/// One thing that happened to an item. `rules::fold` says what each does to the state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    /// The item was handed over, for the first time or again.
    Intake(Box<Round>),
    Team(TeamFact),
    Forge(ForgeFact),
    RunStarted,
    RunEnded,
    /// The suite was run on the tip.
    Measured(Evidence),
    /// The suites have run this often since the last such fact.
    SuitesRan(Runs),
    /// What a run has spent its time on since the last such fact, or since it began.
    TimeSpent(TimeSpent),
    /// Members or suites ran with all the rights of the user.
    RanUnconfined {
        reason: String,
    },
    /// From now on, these providers are out, and no others.
    Outages(Vec<Outage>),
    /// The run has nothing under way until its next fact.
    WaitStarted(Awaited),
    AttemptStarted(Start),
    AttemptEnded(Box<End>),
    /// The suite has judged a proof's test commit, and it holds.
    RedProven {
        proof: ProofId,
        red: RedProof,
    },
    /// The suite has judged a proof's code commit, and it holds.
    GreenProven {
        proof: ProofId,
        green: GreenProof,
    },
    /// The proof's tests have been run on breaks of its code.
    BreaksTried {
        proof: ProofId,
        breaks: Box<Breaks>,
    },
    Challenge {
        proof: ProofId,
        step: ChallengeStep,
    },
    /// The suite showed that delivered work does not hold on the tip where it was written. This
    /// counts as a failed attempt.
    Refuted {
        proof: ProofId,
        setback: Setback,
    },
    /// A proof does not go together with work that has landed since, and goes back to `role`. That
    /// is no member's fault, so it does not count as a failed attempt.
    Requeued {
        proof: ProofId,
        role: Role,
        setback: Setback,
    },
    /// A proof was built on commits that did not land. Its own commits have been replayed as
    /// `chain`, and must be judged again.
    Reproved {
        proof: ProofId,
        chain: Chain,
    },
    /// The branch is about to be moved. Recording this first lets the next command finish a landing
    /// that was cut short.
    LandingIntended(Landing),
    /// The branch has been moved as intended.
    LandingDone {
        proofs: Vec<ProofId>,
    },
    /// A proof gets all its attempts again. `None` means the review.
    Retried {
        proof: Option<ProofId>,
    },
    /// A person has left a proof out.
    Skipped {
        proof: ProofId,
        reason: String,
    },
    Regrouped(Grouping),
    Act(Act),
    DefectRaised(Box<Defect>),
    DefectChanged {
        id: String,
        status: DefectStatus,
        note: String,
    },
    /// The item's tip was put on its target.
    Delivered {
        target: String,
        commit: Oid,
        /// The target's commit that holds the work, if a squash or a rebase has made it another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rewritten_as: Option<Oid>,
        /// That commit makes another change than the one that was tested.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_edited: bool,
    },
    Joined(Joined),
    /// The item was thrown away.
    Discarded {
        reason: String,
    },
    /// The item was brought back, before its name was used again.
    Restored,
}

/// A person's change to how tasks are proved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub tasks: Vec<TaskId>,
    /// The group that the tasks join. With `None`, each task gets a proof of its own.
    pub group: Option<String>,
    /// Their new kind of tests. With `None`, each keeps its own.
    pub tests: Option<TestsKind>,
}

impl Grouping {
    pub fn apply(&self, tasks: &mut Table<TaskId, Task>) {
        for id in &self.tasks {
            if let Some(task) = tasks.get_mut(id) {
                task.group = self.group.clone();
                task.tests = self.tests.unwrap_or(task.tests);
                task.steered = true;
            }
        }
    }
}

/// One round of intake: a handoff, and the lead's answer to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub acknowledgment: Acknowledgment,
    pub package: Package,
    /// The landed proofs that the round's base already contains. The others are replayed on it.
    pub contained: Vec<ProofId>,
}

impl Fact {
    /// The proofs that the fact is about.
    pub fn proofs<'a>(&'a self, item: &'a Item) -> Vec<&'a Proof> {
        let by_id = |id: &ProofId| Vec::from_iter(item.proofs.get(id));
        let of_task =
            |task: Option<&TaskId>| Vec::from_iter(task.and_then(|it| item.proof_for(it)));
        match self {
            Self::RedProven { proof, .. }
            | Self::GreenProven { proof, .. }
            | Self::BreaksTried { proof, .. }
            | Self::Challenge { proof, .. }
            | Self::Refuted { proof, .. }
            | Self::Requeued { proof, .. }
            | Self::Reproved { proof, .. }
            | Self::Skipped { proof, .. }
            | Self::Retried { proof: Some(proof) }
            | Self::Act(
                Act::Disputed { proof, .. }
                | Act::Needed { proof, .. }
                | Act::Waived { proof, .. }
                | Act::Attested { proof, .. }
                | Act::Messaged { proof, .. }
                | Act::Staged { proof, .. },
            ) => by_id(proof),
            Self::Team(TeamFact::LeftBehind(left)) => by_id(&left.proof),
            Self::LandingDone { proofs } => {
                proofs.iter().filter_map(|id| item.proofs.get(id)).collect()
            }
            Self::Regrouped(grouping) => {
                grouping.tasks.iter().filter_map(|id| item.proof_for(id)).collect()
            }

            Self::Joined(joined) => {
                joined.commits.iter().filter_map(|it| item.proof_for(&it.task_id())).collect()
            }
            Self::AttemptStarted(start) => of_task(start.id.task.as_ref()),
            Self::AttemptEnded(end) => of_task(end.id.task.as_ref()),
            Self::DefectRaised(defect) => of_task(defect.task.as_ref()),
            Self::DefectChanged { id, .. } => {
                of_task(item.defects.get(id).and_then(|defect| defect.task.as_ref()))
            }
            Self::Act(Act::Added { task, .. }) => of_task(Some(&task.id)),
            Self::Act(Act::Reopened { task, .. } | Act::Mirrored { task, .. }) => {
                of_task(Some(task))
            }
            Self::Act(Act::Reacted(reaction)) => of_task(reaction.attempt.task.as_ref()),

            Self::Intake(_)
            | Self::Team(TeamFact::Held(_) | TeamFact::Reported(_) | TeamFact::SetAside(_))
            | Self::Forge(_)
            | Self::RunStarted
            | Self::RunEnded
            | Self::Measured(_)
            | Self::SuitesRan(_)
            | Self::TimeSpent(_)
            | Self::RanUnconfined { .. }
            | Self::Outages(_)
            | Self::WaitStarted(_)
            | Self::LandingIntended(_)
            | Self::Retried { proof: None }
            | Self::Delivered { .. }
            | Self::Discarded { .. }
            | Self::Restored
            | Self::Act(
                Act::Tripped { .. }
                | Act::Decided(_)
                | Act::Overridden(_)
                | Act::Paused
                | Act::Resumed
                | Act::Archived,
            ) => Vec::new(),
        }
    }

    /// Every fact is listed here, without a catch-all, so that the compiler asks about a new one.
    pub fn kind(&self) -> FactKind {
        match self {
            Self::RunEnded
            | Self::Measured(_)
            | Self::Outages(_)
            | Self::WaitStarted(_)
            | Self::AttemptStarted(_)
            | Self::AttemptEnded(_)
            | Self::RedProven { .. }
            | Self::GreenProven { .. }
            | Self::BreaksTried { .. }
            | Self::Challenge { .. }
            | Self::Refuted { .. }
            | Self::Requeued { .. }
            | Self::Reproved { .. }
            | Self::LandingDone { .. }
            | Self::Act(Act::Tripped { .. } | Act::Reacted(_)) => FactKind::RunProgress,

            Self::Intake(_)
            | Self::RunStarted
            | Self::LandingIntended(_)
            | Self::Delivered { .. }
            | Self::Joined(_)
            | Self::Discarded { .. }
            | Self::Restored
            | Self::Team(TeamFact::Held(_) | TeamFact::Reported(_) | TeamFact::LeftBehind(_)) => {
                FactKind::OtherWork
            }

            Self::SuitesRan(_)
            | Self::TimeSpent(_)
            | Self::RanUnconfined { .. }
            | Self::Retried { .. }
            | Self::Skipped { .. }
            | Self::Regrouped(_)
            | Self::DefectRaised(_)
            | Self::DefectChanged { .. }
            | Self::Team(TeamFact::SetAside(_))
            | Self::Forge(_)
            | Self::Act(
                Act::Decided(_)
                | Act::Overridden(_)
                | Act::Paused
                | Act::Resumed
                | Act::Archived
                | Act::Added { .. }
                | Act::Disputed { .. }
                | Act::Needed { .. }
                | Act::Waived { .. }
                | Act::Attested { .. }
                | Act::Reopened { .. }
                | Act::Messaged { .. }
                | Act::Staged { .. }
                | Act::Mirrored { .. },
            ) => FactKind::Independent,
        }
    }
}

/// What a fact means for the appetite's clock, and for the merge of two clones' states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FactKind {
    /// Work that shows that a run was still alive, so the time up to it is charged.
    RunProgress,
    /// Work that does not move the clock.
    OtherWork,
    /// A fact that holds whichever clone's work counts, such as a defect or a person's decision.
    Independent,
}

impl FactKind {
    /// Whether the fact is true only of the branch and the handoff that its writer had. If two
    /// clones have worked on one item, the merge keeps the work of only one.
    pub fn is_work(self) -> bool {
        self != Self::Independent
    }
}

impl From<Act> for Fact {
    fn from(act: Act) -> Self {
        Self::Act(act)
    }
}
