//! One red commit and one green commit, for a task or a group, and how far they have come.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::attempt::Start;
use super::evidence::Evidence;
use super::failure::Failure;
use super::id::{Oid, ProofId, TaskId};
use super::oversight::{Attestation, Rollback, Stage};
use super::path::RepoPath;
use super::plan::{Task, TestsKind};
use super::results::{Proven, Red};
use super::role::Role;
use super::words::words;

words! {
    Phase {
        /// Waits for the test author, or is with it.
        Tests = "tests",
        /// `chain.tests` is there, and has not been run.
        Red = "red",
        /// Waits for the implementer, or is with it. Red is proved, if the kind has one.
        Code = "code",
        /// The implementer has delivered, and its work has not been run.
        Green = "green",
        /// Green on its own tip, and waits for the queue.
        Queued = "queued",
        /// Waits for a person's attestation.
        Manual = "manual",
        /// On the item's branch.
        Landed = "landed",
        /// Ticked in the plan at the base, and not run.
        Claimed = "claimed",
        /// Left out, by the plan or by a person.
        Skipped = "skipped",
    }
}

impl Phase {
    pub fn waiting_for(role: Role) -> Self {
        if role == Role::Test { Self::Tests } else { Self::Code }
    }

    /// Nothing is left to do, and dependents may start.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Landed | Self::Claimed | Self::Skipped)
    }

    /// The role whose turn it is, or whose work is being judged.
    pub fn role(self) -> Option<Role> {
        match self {
            Self::Tests | Self::Red => Some(Role::Test),
            Self::Code | Self::Green => Some(Role::Implement),
            _ => None,
        }
    }
}

/// A tip, and a proof's commits in a line on top of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub tip: Oid,
    pub tests: Option<Oid>,
    pub code: Option<Oid>,
}

impl Chain {
    pub fn on(tip: Oid) -> Self {
        Self { tip, tests: None, code: None }
    }

    pub fn head(&self) -> &Oid {
        self.code.as_ref().or(self.tests.as_ref()).unwrap_or(&self.tip)
    }

    pub fn commits(&self) -> impl Iterator<Item = (Role, &Oid)> {
        let tests = self.tests.iter().map(|commit| (Role::Test, commit));
        tests.chain(self.code.iter().map(|commit| (Role::Implement, commit)))
    }
}

/// Red is proved once, on the tip where the tests were written. R is `evidence.commit`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RedProof {
    pub base: Oid,
    pub set: Red,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GreenProof {
    pub proven: Proven,
    pub evidence: Evidence,
}

/// A proof as the queue replayed it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landed {
    pub proof: ProofId,
    pub chain: Chain,
    pub proven: Proven,
}

/// One move of the item's branch, to a tree that passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    /// `None` creates the branch.
    pub old: Option<Oid>,
    pub proofs: Vec<Landed>,
    /// For a landing of reverts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rollback: Option<Rollback>,
    /// The new tip is `evidence.commit`.
    pub evidence: Evidence,
}

/// Why a role has the work again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setback {
    pub failure: Failure,
    /// The work that was not taken.
    pub commit: Option<Oid>,
    /// The tree whose suite run showed it. Its output is in the local logs.
    pub tree: Option<Oid>,
}

/// What only some proofs have is boxed, since every command loads all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub id: ProofId,
    /// Never empty, and in the plan's order.
    pub tasks: Vec<TaskId>,
    pub kind: TestsKind,
    pub needs: Vec<ProofId>,
    pub phase: Phase,
    /// It has a slot and its files, from an attempt's start until it lands or is sent back.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub engaged: bool,
    /// An attempt at it is open.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub at_work: bool,
    /// That attempt is a claim by hand.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub claimed: bool,
    /// The next attempt moves to the item's tip first.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub stale: bool,
    /// It was built on commits that had not landed, and that may never.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub ahead: bool,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub chain: Option<Chain>,
    /// The whole chain, which waits while its tests are shown to be red again.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub kept: Option<Box<Chain>>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub red: Option<Box<RedProof>>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub green: Option<Box<GreenProof>>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub landed: Option<Box<Landed>>,
    /// It had landed on an earlier base, in this position, and waits to be replayed.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub replay: Option<usize>,
    /// It has been on the branch, on this base or an earlier one.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub was_landed: bool,
    /// The commit whose files the next attempt starts from.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub carry: Option<Oid>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub setback: Option<Box<Setback>>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub failures: BTreeMap<Role, u32>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub requeues: u32,
    /// Why a person left it out.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub skipped: Option<String>,
    /// The defects that it answers, if it repairs landed work.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub repairs: Vec<String>,
    /// Those of its tasks that were reworded after it had landed, as they were. It proves nothing
    /// of their new words.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub outdated: Vec<Task>,
    /// It is the first proof of a task's new words, so it is held to all that a first proof is.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub after_rewording: bool,
    /// For its briefs, from people and from the lead.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub messages: Vec<String>,
    /// A person's message has come since its last attempt started.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub unread: bool,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub stage: Option<Stage>,
    /// What its last member said that it does not know.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub unknowns: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub attestation: Option<Box<Attestation>>,
    /// What each role's latest work really changes.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub files: BTreeMap<Role, Vec<RepoPath>>,
}

/// Every command reads each proof from a snapshot, and most of a proof is unset most of the time.
fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Proof {
    pub fn new(id: ProofId, tasks: Vec<TaskId>, kind: TestsKind, phase: Phase) -> Self {
        Self {
            id,
            tasks,
            kind,
            needs: Vec::new(),
            phase,
            engaged: false,
            at_work: false,
            claimed: false,
            stale: false,
            ahead: false,
            chain: None,
            kept: None,
            red: None,
            green: None,
            landed: None,
            replay: None,
            was_landed: false,
            carry: None,
            setback: None,
            failures: BTreeMap::new(),
            requeues: 0,
            skipped: None,
            repairs: Vec::new(),
            outdated: Vec::new(),
            after_rewording: false,
            messages: Vec::new(),
            unread: false,
            stage: None,
            unknowns: None,
            attestation: None,
            files: BTreeMap::new(),
        }
    }

    /// The task that names it in attempts and refs.
    pub fn lead(&self) -> &TaskId {
        &self.tasks[0]
    }

    /// Whether its tasks had another proof before it, for the same words.
    pub fn is_later(&self) -> bool {
        self.id.as_str() != self.lead().as_str() && !self.after_rewording
    }

    /// The words that it was made for, if `task` has been reworded since.
    pub fn outdated_task(&self, task: &TaskId) -> Option<&Task> {
        self.outdated.iter().find(|old| old.id == *task)
    }

    /// Whether it is a proof of `task` as that is worded now.
    pub fn stands_for(&self, task: &TaskId) -> bool {
        self.tasks.contains(task) && self.outdated_task(task).is_none()
    }

    /// Whether it still stands where `start` took it up. An attempt whose task was skipped,
    /// revised or sent back meanwhile changes nothing more.
    pub fn is_at(&self, start: &Start) -> bool {
        self.phase == Phase::waiting_for(start.id.role) && self.chain.as_ref() == Some(&start.on)
    }

    pub fn changed(&self) -> BTreeSet<&RepoPath> {
        self.files.values().flatten().collect()
    }
}
