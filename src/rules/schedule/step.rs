//! One piece of work that the dispatcher can start.

use crate::model::id::ProofId;
use crate::model::role::Role;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Start a member. An attempt without a proof is the review of the whole branch.
    Attempt { proof: Option<ProofId>, role: Role, member: String },
    /// Run the suite on what a member has delivered, to prove red or green, or to try the breaks.
    Judge(ProofId),
    /// Replay these proofs on the tip in this order, and land those that pass.
    Land(Vec<ProofId>),
}

impl Step {
    /// The name of the member that the step starts, if it starts one.
    pub fn member(&self) -> Option<&str> {
        match self {
            Self::Attempt { member, .. } => Some(member),
            Self::Judge(_) | Self::Land(_) => None,
        }
    }

    pub fn proofs(&self) -> &[ProofId] {
        match self {
            Self::Attempt { proof, .. } => proof.as_slice(),
            Self::Judge(id) => std::slice::from_ref(id),
            Self::Land(ids) => ids,
        }
    }
}
