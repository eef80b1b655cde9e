//! The hidden line with which each of the lead's answers starts.
//!
//! The lead posts with the user's login, so only this mark tells its comments from theirs. It also
//! says what was answered, so that the forge itself is the record if the lead dies after posting.

use crate::formats::pattern::pattern;
use crate::model::forge::record::{Outcome, Request};

pub struct Mark<'a> {
    pub outcome: Outcome,
    /// The [`keys`] of the requests that it answers.
    pub keys: Vec<&'a str>,
}

/// The words that stand for `request` in a mark. They are the same in every clone.
pub fn keys(request: &Request) -> &[String] {
    match request.job() {
        Some(_) => std::slice::from_ref(&request.defect),
        None => request.comments(),
    }
}

pub fn line(outcome: Outcome, requests: &[&Request]) -> String {
    let keys: Vec<_> = requests.iter().flat_map(|it| keys(it)).map(String::as_str).collect();
    format!("<!-- exec-lead: {outcome} {} -->", keys.join(" "))
}

/// Only a mark at the very start counts, since a person may quote an answer with its mark.
pub fn read(body: &str) -> Option<Mark<'_>> {
    let found = pattern!(r"^<!-- exec-lead: ([a-z]+) ([A-Za-z0-9 ]+) -->").captures(body)?;
    Some(Mark {
        outcome: found[1].parse().ok()?,
        keys: found.get(2)?.as_str().split(' ').collect(),
    })
}

/// Whether the lead wrote `body`: as an answer, or as the report that its CI job posts.
pub fn is_the_leads(body: &str) -> bool {
    body.starts_with("<!-- exec-lead")
}
