//! A proof: the work on one task, or on a group of tasks, and the evidence that it holds.
//!
//! A proof is what the lead schedules and lands. It has at most two commits: the test author's,
//! on which the new tests must fail (red), and the implementer's, on which they must pass (green).

mod chain;
mod challenge;
mod landing;
mod outcome;
mod persons_commit;
mod state;

use std::collections::{BTreeMap, BTreeSet};

pub use chain::Chain;
pub use challenge::{Challenge, ChallengeStep, OpenChallenge};
pub use landing::{Landed, Landing, Rollback};
pub use outcome::{Attestation, GreenProof, RedProof, Setback, SideEffects};
pub use persons_commit::{Joined, PersonsCommit};
use serde::{Deserialize, Serialize};
pub use state::{OpenAttempt, Phase, ProofState, Slot};

use super::answer::Stage;
use super::breaks::Breaks;
use super::id::{Oid, ProofId, TaskId};
use super::path::RepoPath;
use super::plan::{Task, TestsKind};
use super::results::MovedTest;
use super::role::Role;

/// Every command loads all of an item's proofs. So large fields that are often unset are boxed, and
/// unset fields are left out of the snapshot on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub id: ProofId,
    /// The tasks that it proves, in the plan's order. There is at least one.
    pub tasks: Vec<TaskId>,
    pub kind: TestsKind,
    /// The proofs that come before this one.
    pub needs: Vec<ProofId>,
    /// Those of `needs` that it only follows in the plan's list, sorted.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub follows: Vec<ProofId>,
    /// What it waits for in place of `needs`, while a proof that it only follows is stuck.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub detour: Option<Vec<ProofId>>,
    /// The tasks that its members have said that it needs, since the last round.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub found_needs: Vec<TaskId>,
    pub state: ProofState,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub slot: Slot,
    /// Its work was built on commits that were still in the queue, and that may never land.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub ahead: bool,
    /// Its commits so far. `None` until its first attempt starts.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub chain: Option<Chain>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub red: Option<Box<RedProof>>,
    /// What the breaks of its code have shown, once they have been tried on its latest green.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub breaks: Option<Box<Breaks>>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub challenge: Challenge,
    /// It has been on the branch, on this base or an earlier one.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub was_landed: bool,
    /// The commit of an earlier attempt, whose changes the next attempt finds in its worktree.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub resume_from: Option<Oid>,
    /// Why the work last went back to a role. It is cleared when red or green is shown.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub setback: Option<Box<Setback>>,
    /// How many attempts of each role have failed, since the last retry or new round.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub failures: BTreeMap<Role, u32>,
    /// How often the tip has moved against the proof, since the last retry or new round.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub requeues: u32,
    /// The ids of the defects that it is to mend. Its landing resolves them.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub repairs: Vec<String>,
    /// Those of its tasks that were reworded after it had landed, in their old wording. It proves
    /// nothing about their new wording.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub outdated: Vec<Task>,
    /// It is the first proof of a reworded task. Its id has a suffix, as a repair's has, but it must
    /// meet the same demands as any first proof, unless its first member finds nothing to do.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub after_rewording: bool,
    /// Set if its one commit is a person's, which no member has worked on.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub by_person: Option<Box<PersonsCommit>>,
    /// Messages from people and from the lead, which go into each of its briefs.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub messages: Vec<String>,
    /// Where its member last said that the work stands.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub stage: Option<Stage>,
    /// The open questions in its last member's answer. `None` until a member has answered.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub unknowns: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub attestation: Option<Box<Attestation>>,
    /// The files that each role's latest work really changes, whatever the tasks declare.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub files: BTreeMap<Role, Vec<RepoPath>>,
}

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Proof {
    pub fn new(id: ProofId, tasks: Vec<TaskId>, kind: TestsKind, state: ProofState) -> Self {
        Self {
            id,
            tasks,
            kind,
            needs: Vec::new(),
            follows: Vec::new(),
            detour: None,
            found_needs: Vec::new(),
            state,
            slot: Slot::None,
            ahead: false,
            chain: None,
            red: None,
            breaks: None,
            challenge: Challenge::NotHeld,
            was_landed: false,
            resume_from: None,
            setback: None,
            failures: BTreeMap::new(),
            requeues: 0,
            repairs: Vec::new(),
            outdated: Vec::new(),
            after_rewording: false,
            by_person: None,
            messages: Vec::new(),
            stage: None,
            unknowns: None,
            attestation: None,
            files: BTreeMap::new(),
        }
    }

    pub fn phase(&self) -> Phase {
        self.state.phase()
    }

    /// The proofs that it cannot do without.
    pub fn dependencies(&self) -> impl Iterator<Item = &ProofId> {
        self.needs.iter().filter(|need| self.follows.binary_search(need).is_err())
    }

    /// The proofs that must be settled before this one lands.
    pub fn awaited(&self) -> &[ProofId] {
        self.detour.as_deref().unwrap_or(&self.needs)
    }

    pub fn open_attempt(&self) -> Option<OpenAttempt> {
        match self.state {
            ProofState::Tests(open) | ProofState::Code(open) => open,
            _ => None,
        }
    }

    /// Whether a person is working on it, after `claim`.
    pub fn is_claimed(&self) -> bool {
        self.open_attempt().is_some_and(|open| open.by_hand)
    }

    /// The person's commit that it stands for, if that waits to land for the first time.
    pub fn waiting_commit(&self) -> Option<&PersonsCommit> {
        if self.phase() == Phase::Queued && !self.was_landed {
            self.by_person.as_deref()
        } else {
            None
        }
    }

    pub fn green(&self) -> Option<&GreenProof> {
        match &self.state {
            ProofState::Queued { green, .. }
            | ProofState::Landed { green, .. }
            | ProofState::Skipped { green, .. } => green.as_deref(),
            _ => None,
        }
    }

    /// Whether it is queued, and may not land until its breaks have been tried.
    pub fn awaits_breaks(&self) -> bool {
        self.phase() == Phase::Queued
            && self.breaks.is_none()
            && self.green().is_some_and(|green| green.has_breaks)
    }

    /// Whether its tests have been seen to check nothing that its code does.
    pub fn is_hollow(&self) -> bool {
        self.green().is_some() && self.breaks.as_ref().is_some_and(|breaks| breaks.is_hollow)
    }

    pub fn open_challenge(&self) -> Option<&OpenChallenge> {
        match &self.challenge {
            Challenge::Open(open) => Some(open),
            _ => None,
        }
    }

    /// The tests that its code commit has moved, once that is green.
    pub fn moved_tests(&self) -> &[MovedTest] {
        self.green().map_or(&[], |green| &green.side_effects.moved_tests)
    }

    pub fn landed(&self) -> Option<&Landed> {
        match &self.state {
            ProofState::Landed { landed, .. } => Some(landed),
            _ => None,
        }
    }

    /// Its position among the proofs that had landed on an earlier base, and wait to be replayed.
    pub fn replay(&self) -> Option<usize> {
        match self.state {
            ProofState::Queued { replay, .. } => replay,
            _ => None,
        }
    }

    /// Why a person left it out, if one did.
    pub fn skip_reason(&self) -> Option<&str> {
        match &self.state {
            ProofState::Skipped { reason, .. } => reason.as_deref(),
            _ => None,
        }
    }

    /// Whether nothing has happened to the proof since a step read it as `seen`.
    pub fn is_still(&self, seen: &Proof) -> bool {
        self.phase() == seen.phase() && self.chain == seen.chain
    }

    /// The task whose id names the proof in attempts and refs.
    pub fn first_task(&self) -> &TaskId {
        &self.tasks[0]
    }

    /// Whether it is a repair: a further proof for tasks that were settled in their present wording.
    pub fn is_repair(&self) -> bool {
        self.id.as_str() != self.first_task().as_str() && !self.after_rewording
    }

    /// Whether it stays whatever becomes of the plan. That holds for work that has landed, on this
    /// base or an earlier one, and for repairs of such work.
    pub fn outlives_plan(&self) -> bool {
        self.phase() == Phase::Landed
            || self.replay().is_some()
            || self.is_repair()
            || !self.outdated.is_empty()
    }

    /// `task` in the wording that this proof was made for, if it has been reworded since.
    pub fn outdated_task(&self, task: &TaskId) -> Option<&Task> {
        self.outdated.iter().find(|old| old.id == *task)
    }

    /// Whether it is a proof of `task` in that task's present wording.
    pub fn is_current_for(&self, task: &TaskId) -> bool {
        self.tasks.contains(task) && self.outdated_task(task).is_none()
    }

    /// The files that its work changes.
    pub fn changed(&self) -> BTreeSet<&RepoPath> {
        self.files.values().flatten().collect()
    }
}
