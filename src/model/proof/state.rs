//! The states that a proof goes through.
//!
//! A proof with new tests takes the whole way, and one without tests starts at `Code`:
//!
//! ```text
//! Tests -> ProvingRed -> Code -> ProvingGreen -> Queued -> Landed
//! ```
//!
//! A setback leads back to `Tests` or `Code`, and a challenge from `Queued` to `Tests`.
//! `rules::fold` makes every transition.

use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::landing::Landed;
use super::outcome::GreenProof;
use crate::model::id::{Oid, ProofId};
use crate::model::plan::TestsKind;
use crate::model::results::Proven;
use crate::model::role::Role;
use crate::model::string_enum::string_enum;

/// Where a proof stands, with the data that exists only in that state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProofState {
    /// It is the test author's turn. The proof has no commits and no red, unless this is its
    /// challenge.
    Tests(Option<OpenAttempt>),
    /// The test author has delivered, and the suite has yet to judge the test commit.
    ProvingRed {
        /// Set when a finished proof is proved again on other commits. The whole chain, with its
        /// code commit, then waits here until red has been shown.
        with_code: Option<Box<Chain>>,
    },
    /// It is the implementer's turn. If the proof has a test commit, its red has been shown.
    Code(Option<OpenAttempt>),
    /// The implementer has delivered, and the suite has yet to judge the code commit.
    ProvingGreen,
    /// The proof waits for the queue to land it.
    Queued {
        /// `None` for a proof without work of its own, such as one of the kind `check`.
        green: Option<Box<GreenProof>>,
        /// If the proof had landed on an earlier base, its position among those to be replayed.
        replay: Option<usize>,
    },
    /// The proof waits for a person to attest that its task is done.
    Manual,
    /// The proof is on the item's branch, and listed in `Item::landed`.
    Landed { green: Option<Box<GreenProof>>, landed: Box<Landed> },
    /// The plan at the base already marks the task as done, so it is not run.
    Ticked,
    /// The task is left out, and its dependents do not wait for it.
    Skipped {
        /// Why a person left the task out. It is `None` if the plan itself did.
        reason: Option<String>,
        /// The report still shows the green of a proof that was skipped while it was queued.
        green: Option<Box<GreenProof>>,
    },
}

/// An attempt at a proof that has started and has not ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenAttempt {
    /// A person has claimed the work, so no member runs.
    pub by_hand: bool,
    /// A person has sent a message since the brief was written.
    pub has_unread_message: bool,
}

impl ProofState {
    /// The state in which it is `role`'s turn, and no attempt is open.
    pub fn waiting_for(role: Role) -> Self {
        if role == Role::Test { Self::Tests(None) } else { Self::Code(None) }
    }

    /// The state in which a proof of this kind starts.
    pub fn first_for(kind: TestsKind) -> Self {
        match kind {
            TestsKind::New | TestsKind::Auto | TestsKind::Characterize => Self::Tests(None),
            TestsKind::Existing | TestsKind::Bootstrap => Self::Code(None),
            TestsKind::Check => Self::Queued { green: None, replay: None },
            TestsKind::Manual => Self::Manual,
        }
    }

    /// The state of a proof that counts as landed at `tip`, and has no commits of its own.
    pub fn landed_without_commits(proof: &ProofId, tip: &Oid) -> Self {
        let chain = Chain::on(tip.clone());
        let landed = Landed { proof: proof.clone(), chain, proven: Proven::default() };
        Self::Landed { green: None, landed: Box::new(landed) }
    }

    pub fn phase(&self) -> Phase {
        match self {
            Self::Tests(_) => Phase::Tests,
            Self::ProvingRed { .. } => Phase::ProvingRed,
            Self::Code(_) => Phase::Code,
            Self::ProvingGreen => Phase::ProvingGreen,
            Self::Queued { .. } => Phase::Queued,
            Self::Manual => Phase::Manual,
            Self::Landed { .. } => Phase::Landed,
            Self::Ticked => Phase::Ticked,
            Self::Skipped { .. } => Phase::Skipped,
        }
    }

    /// Moves the green out, for the state that follows this one.
    pub fn take_green(&mut self) -> Option<Box<GreenProof>> {
        match self {
            Self::Queued { green, .. }
            | Self::Landed { green, .. }
            | Self::Skipped { green, .. } => green.take(),
            _ => None,
        }
    }
}

string_enum! {
    /// A [`ProofState`] without its data, which can be compared, copied and shown.
    Phase {
        Tests = "tests",
        ProvingRed = "red",
        Code = "code",
        ProvingGreen = "green",
        Queued = "queued",
        Manual = "manual",
        Landed = "landed",
        Ticked = "claimed",
        Skipped = "skipped",
    }
}

impl Phase {
    pub fn waiting_for(role: Role) -> Self {
        ProofState::waiting_for(role).phase()
    }

    /// Whether nothing is left to do, so that dependents may start.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Landed | Self::Ticked | Self::Skipped)
    }

    /// The role whose turn it is, whether or not its attempt has started.
    pub fn awaited_role(self) -> Option<Role> {
        match self {
            Self::Tests => Some(Role::Test),
            Self::Code => Some(Role::Implement),
            _ => None,
        }
    }

    /// The role whose turn it is, or whose work is being judged.
    pub fn role(self) -> Option<Role> {
        match self {
            Self::Tests | Self::ProvingRed => Some(Role::Test),
            Self::Code | Self::ProvingGreen => Some(Role::Implement),
            _ => None,
        }
    }
}

/// Whether a proof takes up one of the `max_parallel` slots, and keeps other proofs from its files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Slot {
    /// Work on the proof has not begun, or is over.
    #[default]
    None,
    /// The proof has a slot, from the start of an attempt until it lands or is sent back.
    Held,
    /// The proof was sent back, parked or retried, or a new round was accepted. Other work may have
    /// landed since, so its next attempt first moves to the item's tip.
    GivenUp,
}
