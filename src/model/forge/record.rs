//! What the state keeps of an item's pull request, and of the changes that were asked for there.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::PullState;
use crate::model::id::Oid;
use crate::model::string_enum::string_enum;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ForgeFact {
    /// The pull request was opened or found, or has changed its state.
    Published(Published),
    /// A reviewer or a job asks for a change. The defect is raised in the same event.
    Requested(Request),
    /// The request with this defect needs no further answer of this kind.
    Answered {
        defect: String,
        outcome: Outcome,
    },
    /// A job that had failed has passed.
    Passed {
        job: String,
    },
    Followed(Followed),
}

/// The item is to be refreshed on the forge's target, which the clone's own target may be behind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Followed {
    pub commit: Oid,
    /// Where the remote's branch was. A person's merge or rebase there gives way to the refresh.
    pub over: Oid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub url: String,
    pub number: u64,
    /// The path of the repository that it is in.
    pub repository: String,
    /// The path of the repository that has its branch.
    pub source: String,
    pub state: PullState,
    /// Whether the lead last wanted it to be a draft. A person may have decided otherwise since.
    pub is_draft: bool,
    /// The lead is about to switch it between draft and ready, and may die before it records that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_switching: bool,
}

/// A change that is asked for on the pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The id of the defect that stands for it.
    pub defect: String,
    pub source: Source,
    /// The comments, or what the forge says of the job. This is text from outside, so members get it
    /// only as a quotation. A job's log is not in the state, which more people may read.
    pub quoted: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// The ids of the comments that ask for it, which are in one thread.
    Comments(Vec<String>),
    /// The name of the job that failed.
    Job(String),
}

impl Request {
    pub fn comments(&self) -> &[String] {
        match &self.source {
            Source::Comments(ids) => ids,
            Source::Job(_) => &[],
        }
    }

    pub fn job(&self) -> Option<&str> {
        match &self.source {
            Source::Comments(_) => None,
            Source::Job(name) => Some(name),
        }
    }
}

string_enum! {
    /// What became of a request.
    Outcome {
        Fixed = "fixed",
        /// The members or a person saw nothing to change.
        Declined = "declined",
        /// Its repair waits for a person. Another outcome may follow.
        Stuck = "stuck",
        /// Nobody asks for it any more, so nothing is posted.
        Withdrawn = "withdrawn",
    }
}

/// The part of an item's state that is about its pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OnForge {
    pub pull_request: Option<Published>,
    /// Every request by its defect's id, oldest first.
    pub requests: IndexMap<String, Request>,
    /// The answers that have been given, by the defect's id.
    pub answers: BTreeMap<String, BTreeSet<Outcome>>,
    /// For each job, how many defects it has raised since it last passed.
    pub failures: BTreeMap<String, u32>,
    /// The last refresh that `pr` has started.
    pub followed: Option<Followed>,
}

impl OnForge {
    pub fn is_open(&self) -> bool {
        self.pull_request.as_ref().is_some_and(|pull| pull.state == PullState::Open)
    }

    pub fn has_followed(&self, branch: &Oid) -> bool {
        self.followed.as_ref().is_some_and(|followed| followed.over == *branch)
    }

    pub fn has_answered(&self, request: &Request, outcome: Outcome) -> bool {
        self.answers.get(&request.defect).is_some_and(|given| given.contains(&outcome))
    }
}

impl fmt::Display for ForgeFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Published(it) if it.state == PullState::Open && it.is_draft => {
                write!(f, "the pull request {} is open, with work to come", it.url)
            }
            Self::Published(it) => write!(f, "the pull request {} is {}", it.url, it.state),
            Self::Requested(request) => {
                write!(f, "defect {} comes from the pull request", request.defect)
            }
            Self::Answered { defect, outcome: Outcome::Withdrawn } => {
                write!(f, "defect {defect} needs no answer on the pull request")
            }
            Self::Answered { defect, outcome } => {
                write!(f, "defect {defect} is answered on the pull request: {outcome}")
            }
            Self::Passed { job } => write!(f, "the job {job} passes"),
            Self::Followed(Followed { commit, .. }) => {
                write!(f, "the target has moved to {} on the forge", commit.short())
            }
        }
    }
}
