//! What a forge says of issues, pull requests and jobs, in the same words for every forge.

pub mod record;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::string_enum::string_enum;
use super::time::Span;

string_enum! {
    /// Which API a forge speaks. Forgejo speaks Gitea's.
    ForgeKind {
        GitHub = "github",
        GitLab = "gitlab",
        Gitea = "gitea",
    }
}

/// `[forge]`: how `pr` and `new --from` reach the forge, and whom they listen to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ForgePolicy {
    /// The kind of forge that the remotes are on, if neither its name nor your logins tell.
    pub kind: Option<ForgeKind>,
    /// Its web address, if that does not follow from the remote's.
    pub url: Option<String>,
    /// How long `pr --watch` waits between two looks at the pull request.
    pub poll: Span,
    /// Logins whose comments are never acted on, such as bots that the forge does not mark.
    pub ignore: Vec<String>,
    /// Logins that count as able to write, where the forge does not tell you whether they are.
    pub writers: Vec<String>,
}

impl Default for ForgePolicy {
    fn default() -> Self {
        Self {
            kind: None,
            url: None,
            poll: Span::minutes(1),
            ignore: Vec::new(),
            writers: Vec::new(),
        }
    }
}

impl ForgePolicy {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// One installation of a forge.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub kind: ForgeKind,
    /// Its web address, with no login and no slash at the end.
    pub url: String,
    /// Its host, with a port if logins are kept under one.
    pub host: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Repository {
    pub site: Site,
    /// Such as `shop/slugs`. GitLab's may have more parts.
    pub path: String,
}

impl Repository {
    pub fn owner(&self) -> &str {
        self.path.split('/').next().unwrap_or_default()
    }

    /// Forges pay no heed to case in these names.
    pub fn is_at(&self, path: &str) -> bool {
        self.path.eq_ignore_ascii_case(path)
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.site.url, self.path)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Author {
    pub login: String,
    /// The number by which GitLab is asked about them.
    pub id: u64,
    /// The forge says that it is a program.
    pub is_bot: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Issue {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    pub author: Author,
    pub is_open: bool,
    /// GitHub and Gitea also answer with a pull request when they are asked for an issue.
    pub is_pull_request: bool,
}

string_enum! {
    PullState {
        Open = "open",
        Closed = "closed",
        Merged = "merged",
    }
}

/// A pull request, which GitLab calls a merge request.
#[derive(Clone, Debug)]
pub struct Pull {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    pub author: Author,
    pub state: PullState,
    pub is_draft: bool,
    /// The id of its newest commit, as the forge knows it.
    pub head: String,
    /// All that the forge said of it, for the details that only one forge has.
    pub details: Value,
}

/// A pull request that is to be opened.
pub struct NewPull<'a> {
    /// The repository that has `branch`. That is a fork, or the pull request's own.
    pub source: &'a Repository,
    pub branch: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub is_draft: bool,
}

/// Comments that belong together, oldest first.
#[derive(Clone, Debug)]
pub struct Thread {
    pub kind: ThreadKind,
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug)]
pub enum ThreadKind {
    /// All the comments on the pull request as a whole.
    Conversation,
    /// The summary of one review. A forge lists these oldest first.
    Review(ReviewVerdict),
    /// A thread that can be replied to and resolved.
    Discussion {
        /// `FILE` or `FILE:LINE`, if it is about one.
        place: Option<String>,
        is_resolved: bool,
        /// What the forge needs to put a reply in it.
        handle: Value,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReviewVerdict {
    Approved,
    /// It asks for changes, or only comments.
    NotApproved,
    Dismissed,
}

#[derive(Clone, Debug)]
pub struct Comment {
    /// One word, which no other comment of any kind has on this forge.
    pub id: String,
    /// The id of the summary of the review that it is part of.
    pub review: Option<String>,
    pub author: Author,
    pub body: String,
    pub url: String,
}

/// One run of a CI job, or one status, on a pull request's newest commit.
#[derive(Clone, Debug)]
pub struct Job {
    pub name: String,
    /// The workflow's run that it is part of, on a forge where two workflows can use one name.
    pub suite: Option<u64>,
    /// Of two runs with one name in one suite, the later has the higher number.
    pub number: u64,
    pub state: JobState,
    pub url: String,
    /// What the forge says of the result, apart from the log.
    pub description: String,
    /// The path in the forge's API that gives its log, if there is one.
    pub log: Option<String>,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobState {
    Passed,
    /// It waits, runs, was skipped or cancelled, or is allowed to fail.
    Undecided,
    Failed,
}
