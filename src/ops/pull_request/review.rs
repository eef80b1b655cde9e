//! Reads the comments and the jobs of a pull request, and answers them.

use std::collections::BTreeMap;

use super::branch::{Pushed, Standing};
use super::link::Link;
use crate::error::Result;
use crate::formats::one_line::one_line;
use crate::model::forge::Pull;
use crate::rules::forge::comments::{self, Review};
use crate::rules::forge::jobs::{self, Response};
use crate::rules::forge::{answers, marks, requests};
use crate::store::local;
use crate::sys::text;

fn read<'a>(link: &'a Link, pull: &Pull) -> Result<Review<'a>> {
    let threads = link.forge.threads(pull)?;
    let mut can_write = BTreeMap::new();
    for comment in threads.iter().flat_map(|thread| &thread.comments) {
        let author = &comment.author;
        // An earlier holder of the item may have posted as a bot.
        let matters =
            !comments::is_bot(author, &link.policy) || marks::read(&comment.body).is_some();
        if matters && !author.login.is_empty() && !can_write.contains_key(&author.login) {
            can_write.insert(author.login.clone(), link.forge.can_write(author, Some(pull))?);
        }
    }
    let own_login = link.forge.own_login()?.unwrap_or_else(|| pull.author.login.clone());
    Ok(Review { threads, can_write, own_login, policy: &link.policy })
}

/// Raises a defect for each new request, and resolves those that nobody makes any more.
pub fn take_in(link: &Link, pull: &Pull, pushed: &Pushed) -> Result<()> {
    let review = read(link, pull)?;
    for line in review.passed_over() {
        link.tell(&line);
    }
    let note = "its comment is resolved, dismissed or deleted";
    link.record(|item| requests::withdraw(item, note, |request| review.has_withdrawn(request)))?;
    link.record(|item| requests::raise(item, review.new_requests(&item.forge)))?;
    // The jobs of any other commit say nothing of the item as it is.
    if pushed.standing == Standing::Current && pull.head == pushed.commit.as_str() {
        take_in_jobs(link, pull)?;
    }
    Ok(())
}

fn take_in_jobs(link: &Link, pull: &Pull) -> Result<()> {
    let latest = jobs::latest(link.forge.jobs(pull)?);
    link.record(|item| jobs::after_passing(item, &latest))?;
    let item = link.item()?;
    let mut asked = Vec::new();
    for job in &latest {
        match jobs::response(&item, job, &pull.head) {
            Response::Nothing => {}
            Response::Repair => {
                let log = jobs::relevant_end(&link.forge.log(job)?);
                let defect = jobs::defect_id(&item, job, &pull.head);
                text::write(&local::job_log(link.git, link.id, &defect), &log)?;
                asked.push(jobs::request(job, &pull.head, &log));
            }
            Response::GiveUp => link.tell(&format!(
                "warning: the job {} fails again after its repairs, and is left to you",
                one_line(&job.name)
            )),
        }
    }
    link.record(|item| requests::raise(item, asked))?;
    Ok(())
}

/// Posts the answers that are due. The comments are read anew, so that an answer is not posted
/// again if the lead died before it could record it.
pub fn answer(link: &Link, pull: &Pull, pushed: &Pushed) -> Result<()> {
    let item = link.item()?;
    let due = answers::due(&item, |commit| link.git.is_known_to_contain(&pushed.commit, commit));
    if due.is_empty() {
        return Ok(());
    }
    let review = read(link, pull)?;
    for answer in due {
        if let Some(post) = answer.post(&review)? {
            link.forge.post(pull, post.handle, &post.text)?;
        }
        link.record(|_| answer.facts())?;
    }
    Ok(())
}
