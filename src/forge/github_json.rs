//! Reads the objects of GitHub's API. Gitea's is modelled on it, and shares these readers.

use serde_json::Value;

use super::api::Api;
use super::json::{encoded, number, text};
use crate::error::Result;
use crate::model::forge::{
    Author, Comment, Issue, Job, JobState, Pull, PullState, Repository, ReviewVerdict, Thread,
    ThreadKind,
};

fn author(user: &Value) -> Author {
    // Gitea's own users, such as that of its Actions, have negative ids.
    let is_bot = user["type"] == "Bot" || user["id"].as_i64().is_some_and(|id| id < 0);
    Author { login: text(&user["login"]), id: user["id"].as_u64().unwrap_or(0), is_bot }
}

pub fn issue(issue: &Value) -> Result<Issue> {
    Ok(Issue {
        number: number(issue, "number")?,
        url: text(&issue["html_url"]),
        title: text(&issue["title"]),
        body: text(&issue["body"]),
        author: author(&issue["user"]),
        is_open: issue["state"] == "open",
        is_pull_request: !issue["pull_request"].is_null(),
    })
}

pub fn pull(pull: Value) -> Result<Pull> {
    let state = if pull["merged"] == true {
        PullState::Merged
    } else if pull["state"] == "closed" {
        PullState::Closed
    } else {
        PullState::Open
    };
    Ok(Pull {
        number: number(&pull, "number")?,
        url: text(&pull["html_url"]),
        title: text(&pull["title"]),
        body: text(&pull["body"]),
        author: author(&pull["user"]),
        state,
        is_draft: pull["draft"] == true,
        head: text(&pull["head"]["sha"]),
        details: pull,
    })
}

/// The number of the pull request for `branch` of `source`. A fork may have a branch of that name.
pub fn number_among(pulls: &[Value], source: &Repository, branch: &str) -> Option<u64> {
    let is_it =
        |head: &Value| head["ref"] == branch && source.is_at(&text(&head["repo"]["full_name"]));
    pulls.iter().find(|pull| is_it(&pull["head"]))?["number"].as_u64()
}

/// Each kind of comment is numbered by itself, so a letter for the `kind` starts the id.
pub fn comment(kind: &str, comment: &Value) -> Comment {
    Comment {
        id: format!("{kind}{}", comment["id"]),
        review: comment["pull_request_review_id"].as_u64().map(|id| format!("r{id}")),
        author: author(&comment["user"]),
        body: text(&comment["body"]),
        url: text(&comment["html_url"]),
    }
}

pub fn conversation(comments: &[Value]) -> Thread {
    let comments = comments.iter().map(|it| comment("c", it)).collect();
    Thread { kind: ThreadKind::Conversation, comments }
}

/// `None` for a review that is not submitted, or is only asked for.
pub fn summary(review: &Value) -> Option<Thread> {
    let verdict = match review["state"].as_str()? {
        "APPROVED" => ReviewVerdict::Approved,
        _ if review["dismissed"] == true => ReviewVerdict::Dismissed,
        "DISMISSED" => ReviewVerdict::Dismissed,
        "CHANGES_REQUESTED" | "REQUEST_CHANGES" | "COMMENTED" | "COMMENT" => {
            ReviewVerdict::NotApproved
        }
        _ => return None,
    };
    Some(Thread { kind: ThreadKind::Review(verdict), comments: vec![comment("r", review)] })
}

pub fn allows_writing(permission: &Value) -> bool {
    matches!(permission.as_str(), Some("write" | "admin" | "owner"))
}

/// A commit's status, which some service outside the forge has set to `state`.
pub fn status(status: &Value, state: &Value) -> Job {
    Job {
        name: text(&status["context"]),
        suite: None,
        number: status["id"].as_u64().unwrap_or(0),
        state: job_state(state),
        url: text(&status["target_url"]),
        description: text(&status["description"]),
        log: None,
    }
}

pub fn job_state(word: &Value) -> JobState {
    match word.as_str() {
        Some("success") => JobState::Passed,
        Some("failure" | "error" | "timed_out" | "startup_failure") => JobState::Failed,
        _ => JobState::Undecided,
    }
}

/// The jobs that Actions, whose API is at `path`, have run on `commit`. Forgejo and older Giteas
/// list none.
pub fn jobs_of_actions(api: &Api, path: &str, commit: &str) -> Result<Vec<Value>> {
    let runs = format!("{path}/runs?head_sha={}", encoded(commit));
    let mut jobs = Vec::new();
    for run in api.list_if_shown(&runs, Some("workflow_runs"))?.unwrap_or_default() {
        let path = format!("{path}/runs/{}/jobs", run["id"]);
        jobs.extend(api.list_if_shown(&path, Some("jobs"))?.unwrap_or_default());
    }
    Ok(jobs)
}
