//! Decides which requests are due an answer on the pull request, and what it says.

use serde::Serialize;
use serde_json::{Value, json};

use super::comments::Review;
use super::{marks, requests};
use crate::error::Result;
use crate::formats::forge::inert::inert;
use crate::formats::template;
use crate::model::event::Fact;
use crate::model::forge::ThreadKind;
use crate::model::forge::record::{ForgeFact, Outcome, Request};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::proof::Landed;
use crate::rules::defects::is_about;
use crate::rules::oversight::question;
use crate::rules::schedule::blockers::Blockers;

/// What has become of one comment, or of the jobs that shared a repair.
pub struct Answer<'a> {
    requests: Vec<&'a Request>,
    pub outcome: Outcome,
    grounds: Grounds<'a>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Grounds<'a> {
    Landed(&'a Landed),
    Reason(&'a str),
}

/// A comment to post.
pub struct Post<'a> {
    /// The handle of the discussion to reply in. With `None`, it goes in the conversation.
    pub handle: Option<&'a Value>,
    pub text: String,
}

/// The answers that the state does not have as given. A fix is due only once its commit `is_pushed`.
pub fn due(item: &Item, is_pushed: impl Fn(&Oid) -> bool) -> Vec<Answer<'_>> {
    let mut due: Vec<Answer> = Vec::new();
    for request in item.forge.requests.values() {
        let Some((outcome, grounds)) = outcome_of(item, request) else { continue };
        let is_given = |outcome| item.forge.has_answered(request, outcome);
        let is_early = matches!(grounds, Grounds::Landed(it) if !is_pushed(it.chain.head()));
        if is_given(outcome) || is_given(Outcome::Withdrawn) || is_early {
            continue;
        }
        let is_of_same_jobs = |other: &&mut Answer| {
            request.job().is_some() && other.requests[0].job().is_some() && other.grounds == grounds
        };
        match due.iter_mut().find(is_of_same_jobs) {
            Some(shared) => shared.requests.push(request),
            None => due.push(Answer { requests: vec![request], outcome, grounds }),
        }
    }
    due
}

/// `None` while the request is being worked on, or waits for its turn.
fn outcome_of<'a>(item: &'a Item, request: &Request) -> Option<(Outcome, Grounds<'a>)> {
    let defect = item.defects.get(&request.defect)?;
    let repair = requests::repair_of(item, &defect.id);
    if let Some(landed) = repair.and_then(|proof| proof.landed()) {
        return Some((Outcome::Fixed, Grounds::Landed(landed)));
    }
    if !defect.is_live() {
        // After a refresh, a repair that had landed is on its way back to the branch.
        if repair.is_some_and(|proof| proof.was_landed) {
            return None;
        }
        return Some((Outcome::Declined, Grounds::Reason(defect.note.as_deref()?)));
    }
    let mut blockers = Blockers::of(item).defects.into_iter();
    if let Some(blocker) = blockers.find(|it| repair.is_some_and(|proof| is_about(it, proof))) {
        return Some((Outcome::Stuck, Grounds::Reason(&blocker.summary)));
    }
    question::pending(item)?;
    let reason = item.oversight.tripped.as_deref().unwrap_or("the item waits for a decision");
    Some((Outcome::Stuck, Grounds::Reason(reason)))
}

impl Answer<'_> {
    /// What to post. `None` if `review` has this answer already, or no longer has the comment.
    pub fn post<'a>(&self, review: &'a Review) -> Result<Option<Post<'a>>> {
        let first = self.requests[0];
        let is_this = |mark: marks::Mark| {
            mark.outcome == self.outcome
                && marks::keys(first).iter().any(|key| mark.keys.contains(&key.as_str()))
        };
        let thread = review.thread_of(first);
        if review.marks().any(is_this) || (thread.is_none() && first.job().is_none()) {
            return Ok(None);
        }
        let handle = match thread.map(|thread| &thread.kind) {
            Some(ThreadKind::Discussion { handle, .. }) => Some(handle),
            _ => None,
        };
        let jobs: Vec<_> = self.requests.iter().filter_map(|request| request.job()).collect();
        let values = json!({"outcome": self.outcome, "grounds": self.grounds, "jobs": jobs});
        let mut text = marks::line(self.outcome, &self.requests) + "\n";
        let mut comments = thread.iter().flat_map(|thread| &thread.comments);
        if let Some(asking) = comments.find(|it| first.comments().contains(&it.id)) {
            text += &format!("On [this comment](<{}>):\n\n", asking.url);
        }
        text += &inert(&template::render("answer.md", &values)?);
        Ok(Some(Post { handle, text }))
    }

    /// The facts that it has been given.
    pub fn facts(&self) -> Vec<Fact> {
        let answered = |request: &&Request| {
            Fact::Forge(ForgeFact::Answered {
                defect: request.defect.clone(),
                outcome: self.outcome,
            })
        };
        self.requests.iter().map(answered).collect()
    }
}
