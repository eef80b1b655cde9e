//! What clones that share an item must agree on: who holds it, and whose work counts.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::id::{Oid, ProofId};
use super::role::Role;
use super::time::Span;

/// `[sync]` in the configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sharing {
    /// The remote that grants leases, if it is not `origin`.
    pub remote: Option<String>,
    /// As if every command had `--offline`.
    pub offline: bool,
    /// For one fetch or push.
    pub timeout: Span,
    /// How long a run that has ended waits for a remote that has gone away.
    pub wait: Span,
}

impl Default for Sharing {
    fn default() -> Self {
        Self { remote: None, offline: false, timeout: Span::minutes(2), wait: Span::minutes(1) }
    }
}

/// `[report]` in the configuration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reporting {
    /// Keep the report on the item's branch, and have `check` demand it.
    pub commit: bool,
}

/// Where an event that does work stands among the others. An event without one is a remark, such
/// as a person's defect, and holds whatever other clones did meanwhile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// The work that it builds on. A first intake has none.
    pub on: Option<String>,
    /// The lease that its writer held, or 0.
    pub epoch: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TeamFact {
    /// With a remote, it enters a clone's state only once the remote has taken it.
    Held(Hold),
    Reported(Reported),
    LeftBehind(LeftBehind),
    /// Never stored: it stands in for the facts of an event that lost to another clone's.
    #[serde(skip_deserializing)]
    SetAside(SetAside),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// 1, 2, … with each change of holder.
    pub epoch: u32,
    pub holder: Holder,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holder {
    Clone {
        id: String,
        /// Its user and machine, unless it was given the item by its id alone.
        name: Option<String>,
    },
    Nobody,
}

impl Holder {
    pub fn is(&self, clone: &str) -> bool {
        matches!(self, Self::Clone { id, .. } if id == clone)
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clone { id, name: Some(name) } => write!(f, "{name} (clone {id})"),
            Self::Clone { id, name: None } => write!(f, "clone {id}"),
            Self::Nobody => f.write_str("nobody"),
        }
    }
}

/// A commit of the report, which tops the branch for as long as the work ends at `on`. No work
/// builds on it, so the tip stays a tree that was tested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reported {
    pub on: Oid,
    pub commit: Oid,
}

/// A proof's commits had not landed, so they stayed in the clone that made them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftBehind {
    pub proof: ProofId,
    /// The role that does its work again. With none, only a failed attempt's files are missing.
    pub redo: Option<Role>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub event: String,
    pub by: String,
    pub what: String,
    /// Where it put its own clone's branch. `refs/exec-lead/tips/` keeps that commit.
    pub tip: Option<Oid>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Team {
    /// Oldest first.
    pub holds: Vec<Hold>,
    pub set_aside: Vec<SetAside>,
    /// Oldest first.
    pub reports: Vec<Reported>,
}

impl Team {
    pub fn holder(&self) -> &Holder {
        self.holds.last().map_or(&Holder::Nobody, |hold| &hold.holder)
    }

    pub fn epoch(&self) -> u32 {
        self.holds.last().map_or(0, |hold| hold.epoch)
    }

    /// Where a branch belongs whose work ends at `tip`.
    pub fn head<'a>(&'a self, tip: &'a Oid) -> &'a Oid {
        self.reports.last().filter(|last| last.on == *tip).map_or(tip, |last| &last.commit)
    }

    pub fn is_report(&self, commit: &Oid) -> bool {
        self.reports.iter().any(|report| report.commit == *commit)
    }
}

impl fmt::Display for TeamFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Held(Hold { epoch, holder, reason }) => {
                write!(f, "held by {holder}, epoch {epoch}")?;
                reason.iter().try_for_each(|reason| write!(f, ": {reason}"))
            }
            Self::Reported(report) => {
                write!(f, "the report is committed as {}", report.commit.short())
            }
            Self::LeftBehind(LeftBehind { proof, redo: Some(role) }) => {
                write!(f, "{proof}: its commits are not in this clone, so {role} starts again")
            }
            Self::LeftBehind(LeftBehind { proof, redo: None }) => {
                write!(f, "{proof}: the last attempt's files are not in this clone")
            }
            Self::SetAside(lost) => write!(f, "set aside, by {}: {}", lost.by, lost.what),
        }
    }
}
