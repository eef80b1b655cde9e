//! How people and the lead steer an item, apart from the proofs themselves.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::answer::Stage;
use super::attempt::AttemptId;
use super::config::Appetite;
use super::id::{Oid, ProofId, RequirementId, TaskId};
use super::member::provider::{Awaited, Outage};
use super::plan::{Task, TestsKind};
use super::proof::{Attestation, Rollback, Setback};
use super::string_enum::string_enum;
use super::time::Moment;

/// One act of steering. It is stored as a fact of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    /// The breaker has tripped. No member starts until a person decides.
    Tripped {
        reason: String,
    },
    Decided(Decision),
    Overridden(Override),
    Paused,
    /// The item is no longer paused or archived.
    Resumed,
    Archived,
    /// A task that no plan has was added.
    Added {
        task: Box<Task>,
        reason: String,
    },
    /// The implementer thinks that a test is wrong, so the proof goes back to the test author.
    Disputed {
        proof: ProofId,
        setback: Setback,
        /// It does not count as a failed attempt of the test author.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        free: bool,
    },
    /// A member has said that its proof needs these tasks, which it only followed in the plan's list.
    Needed {
        proof: ProofId,
        tasks: Vec<TaskId>,
    },
    /// A person has approved a member's proposal that the proof be of a weaker kind.
    Waived {
        proof: ProofId,
        kind: TestsKind,
        by: String,
    },
    Attested {
        proof: ProofId,
        attestation: Attestation,
    },
    /// A landed task gets a further proof, which is to mend these defects.
    Reopened {
        task: TaskId,
        defects: Vec<String>,
    },
    /// A message for the task's next brief. A member that is at work is started again with it, and
    /// keeps its files.
    Messaged {
        proof: ProofId,
        text: String,
    },
    Reacted(Reaction),
    /// Someone has said where the work on a proof stands.
    Staged {
        proof: ProofId,
        stage: Stage,
    },
    /// An outside tracker's view of a task was recorded.
    Mirrored {
        task: TaskId,
        mirror: Mirror,
    },
}

string_enum! {
    /// The answers that a person can give with `decide`.
    Choice {
        /// Go on, with each limit that is used up granted once more.
        Continue = "continue",
        /// As `continue`, but without some or all of the nice-to-haves.
        CutScope = "cut-scope",
        /// Go on with a new appetite. This may also cut a must-have.
        ReBet = "re-bet",
        Stop = "stop",
    }
}

/// A person's answer with `decide`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub decision: Choice,
    pub by: String,
    pub reason: String,
    pub at: Moment,
    /// Why the item was waiting, if it was.
    pub about: Option<String>,
    /// The limits that the decision changes. Each is a total, counted from the item's start.
    pub appetite: Appetite,
    /// The requirements that the item no longer has to deliver.
    pub cut: Vec<RequirementId>,
}

string_enum! {
    /// A question about an item that is answered with yes or no.
    Gate {
        CanContinue = "can-continue",
        IsComplete = "is-complete",
        ReadyForReview = "ready-for-review",
        /// The same question as `is-complete`, with overrides of its own. `land --partial` records
        /// one.
        Land = "land",
    }
}

/// A person's decision that an item passes a gate although it fails it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub gate: Gate,
    pub by: String,
    pub reason: String,
    /// The reasons for failing that it sets aside. A reason that comes up later still counts.
    pub checks: Vec<String>,
}

string_enum! {
    /// A sign that an attempt is not going well.
    Symptom {
        /// There has been no output, no change to a file and no working child process for a while.
        Quiet = "quiet",
        /// The silence has gone on, and a person is alerted.
        Stalled = "stalled",
        /// The silence has gone on longer still, and the attempt is ended.
        Abandoned = "abandoned",
        /// Two attempts in a row left the same change, and failed in the same way.
        Looping = "looping",
        /// The member changed files outside its territory.
        OutsideTerritory = "outside-territory",
        /// The queue has sent the proof back more than once.
        RepeatedConflicts = "repeated-conflicts",
        /// The work failed on a test or did not compile.
        FailedCheck = "failed-check",
        /// The member's program crashed.
        Crash = "crash",
        /// The member reported a critical defect or an urgent task.
        P0 = "p0",
    }
}

/// What the lead made of a symptom, and what it did about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reaction {
    pub symptom: Symptom,
    pub attempt: AttemptId,
    pub diagnosis: String,
    pub action: String,
    /// What the task's next member is told. It may be empty.
    pub message: String,
}

string_enum! {
    /// A task's status in an outside tracker.
    TrackerStatus {
        Queued = "queued",
        Active = "active",
        Blocked = "blocked",
        Completed = "completed",
        Failed = "failed",
        Cancelled = "cancelled",
    }
}

/// What an outside tracker says of a task. It is shown, and is never evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mirror {
    /// The task's id in the tracker.
    pub id: String,
    pub status: TrackerStatus,
    pub blocker: Option<String>,
    /// When the tracker said so.
    pub synced: Moment,
}

/// The part of an item's state that steering has made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Oversight {
    /// Why the breaker has tripped. It is `None` again once a person has decided.
    pub tripped: Option<String>,
    pub decisions: Vec<Decision>,
    /// The limits that decisions have set, in place of those of the handoff and the policy.
    pub decided_appetite: Appetite,
    /// The requirements that decisions have cut.
    pub cut: BTreeSet<RequirementId>,
    /// The ids of the defects that existed at the last decision. They do not trip the breaker
    /// again.
    pub defects_at_last_decision: BTreeSet<String>,
    pub overrides: Vec<Override>,
    pub paused: bool,
    /// The providers that the present run is leaving alone.
    pub outages: Vec<Outage>,
    /// What the present run waits for, if it has nothing under way.
    pub awaited: Option<Awaited>,
    pub archived: bool,
    /// The item was thrown away. Its name is free, and the next intake starts from nothing.
    pub discarded: bool,
    /// The item was delivered, whole or in part, and nobody has asked for more work since.
    pub closed: bool,
    /// The target's commit that holds the delivered work. After a squash, that is not the tip.
    pub delivered_as: Option<Oid>,
    /// That commit makes another change than the one that was tested.
    #[serde(default)]
    pub delivered_with_edits: bool,
    /// Every commit of a person's that the lead has taken in, and each copy of one that has landed.
    pub persons_commits: BTreeSet<Oid>,
    /// For each task that no plan has, why it was added.
    pub unplanned: IndexMap<TaskId, String>,
    /// Each proof that was waived, with its new kind and who approved that.
    pub waivers: Vec<(ProofId, TestsKind, String)>,
    /// How often landed work was reopened after a review, since the review was last retried.
    pub repair_rounds: u32,
    pub reactions: Vec<Reaction>,
    pub mirrors: IndexMap<TaskId, Mirror>,
    /// Every tip that the branch has had on this base, oldest first, with the proofs that each one
    /// added.
    pub checkpoints: Vec<(Oid, Vec<ProofId>)>,
    pub rollbacks: Vec<Rollback>,
    /// When the last event was recorded.
    pub updated: Option<Moment>,
}

impl Oversight {
    pub fn is_stopped(&self) -> bool {
        self.decisions.last().is_some_and(|last| last.decision == Choice::Stop)
    }

    /// Whether a person has overridden `reason`, as a reason why the item does not pass `gate`.
    pub fn is_overridden(&self, gate: Gate, reason: &String) -> bool {
        self.overrides.iter().any(|given| given.gate == gate && given.checks.contains(reason))
    }

    /// Whether the lead has already reacted to `symptom` in this attempt.
    pub fn has_shown(&self, attempt: &AttemptId, symptom: Symptom) -> bool {
        self.reactions.iter().any(|seen| seen.symptom == symptom && seen.attempt == *attempt)
    }
}
