//! `pr`: keeps an item's pull request up to date, and has the members do what is asked for there.

use std::time::Duration;

use super::refresh;
use crate::engine::run::{self, Reach};
use crate::error::{Error, Kind, Result};
use crate::formats::humanize::length;
use crate::model::event::Fact;
use crate::model::forge::Pull;
use crate::model::forge::record::{Followed, ForgeFact};
use crate::model::item::{Item, Status};
use crate::ops::pull_request::branch::{self, Pushed, Standing};
use crate::ops::pull_request::publish::{self, Publication};
use crate::ops::pull_request::{Link, review};
use crate::ops::team::{Sharing, owner, sync, trust};
use crate::ops::{item_status, persons_commits};
use crate::rules::forge::requests;
use crate::rules::oversight::status;
use crate::store::local;
use crate::sys::lock::Lock;
use crate::sys::stop::{self, Stop};

/// After a fault, the watch waits twice as long each time, up to this.
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);
const SHORTEST_WAIT: Duration = Duration::from_secs(1);

/// Pushes the branch, and opens or updates the pull request. It starts no member, so it also works
/// while the item runs.
pub fn publish(link: &Link) -> Result<Publication> {
    as_holder(link, || publish::publish(link, publish::find(link)?))
}

/// As [`publish`], and deals with the review once.
pub fn review(link: &Link, stop: &Stop) -> Result<Publication> {
    review_of(link, || publish::find(link), stop)
}

fn review_of(
    link: &Link,
    find: impl FnOnce() -> Result<Option<Pull>>,
    stop: &Stop,
) -> Result<Publication> {
    as_holder(link, || {
        let mut publication = publish::publish(link, find()?)?;
        if let Some(pushed) = &publication.pushed {
            if pushed.standing == Standing::Diverged {
                return Err(publish::diverged(link, &*link.item()?));
            }
            let before = link.item()?;
            review::take_in(link, &publication.pull, pushed)?;
            let number = publication.pull.number;
            let publish_again = || publish::publish(link, Some(link.forge.pull(number)?));
            work(link, pushed, &publish_again, stop)?;
            if link.item()? != before {
                publication = publish_again()?;
            }
        }
        if let Some(pushed) = &publication.pushed {
            review::answer(link, &publication.pull, pushed)?;
        }
        Ok(publication)
    })
}

/// Deals with the review again and again, until the pull request is merged or closed. A fault that
/// may pass, such as a forge that is down, ends the watch only if it comes at the first look.
pub fn watch(link: &Link, stop: &Stop) -> Result<Publication> {
    let poll = link.policy.poll.0.max(SHORTEST_WAIT);
    let mut last = review(link, stop)?;
    let mut wait = poll;
    while last.pushed.is_some() {
        let url = &last.pull.url;
        link.tell(&format!("watching {url} every {}; Ctrl-C ends that", length(poll)));
        let item = link.item()?;
        if status::status_at_rest(&item) != Status::Complete {
            let next = item_status::next_command(link.git, &item);
            link.tell(&format!("{} waits for a person: {next}", link.id));
        }
        stop.sleep(wait)?;
        match review_of(link, || link.forge.pull(last.pull.number).map(Some), stop) {
            Ok(now) => {
                last = now;
                wait = poll;
            }
            Err(fault) if may_pass(&fault) && !stop.is_set() => {
                link.tell(&format!("warning: {fault}; the watch goes on"));
                wait = (wait * 2).min(LONGEST_WAIT.max(poll));
            }
            Err(fault) => return Err(fault),
        }
    }
    Ok(last)
}

fn may_pass(fault: &Error) -> bool {
    matches!(fault.kind, Kind::Environment | Kind::Busy) && !fault.needs_upgrade
}

/// Does `steps` as the one process, in the one clone, that may post for the item.
fn as_holder<T>(link: &Link, steps: impl FnOnce() -> Result<T>) -> Result<T> {
    let git = link.git;
    let lock = local::lock_dir(git, link.id).join("pull-request");
    let _posting = Lock::wait_for("the lock on the pull request", &lock)?;
    let sharing = Sharing::of(git)?;
    for warning in owner::hold(git, &sharing, link.id)? {
        link.tell(&format!("warning: {warning}"));
    }
    let before = link.item()?;
    let value = steps()?;
    if let Some(remote) = sharing.remote()
        && link.item()? != before
    {
        for warning in sync::exchange(git, remote, None)?.warnings {
            link.tell(&format!("warning: {warning}"));
        }
    }
    Ok(value)
}

/// Refreshes the item if it needs that, and runs it until no request can be repaired any more.
/// `publish` makes the pull request a draft meanwhile.
fn work(
    link: &Link,
    pushed: &Pushed,
    publish: &dyn Fn() -> Result<Publication>,
    stop: &Stop,
) -> Result<()> {
    let Link { git, id, listener, .. } = *link;
    let item = link.item()?;
    let has_work = has_work(link, &item)?;
    let to_follow = branch::commit_to_follow(link, pushed, has_work)?;
    // `run` would resume an item that a person has paused.
    if item.oversight.paused || item.oversight.is_stopped() || (!has_work && to_follow.is_none()) {
        return Ok(());
    }
    trust::ensure(git, &item)?;
    let running = local::take_run_lock(git, id)?;
    publish()?;
    if let Some(commit) = to_follow {
        let followed = Followed { commit, over: pushed.commit.clone() };
        if item.forge.followed.as_ref() != Some(&followed) {
            link.record(|_| vec![Fact::Forge(ForgeFact::Followed(followed))])?;
        }
        refresh::run(git, id, &running, listener, stop)?;
    }
    loop {
        link.record(requests::start_repairs)?;
        let reach = Reach::Everything { jobs: None, fail_fast: false };
        let item = run::run(git, id, reach, &running, listener, stop)?;
        if stop.is_set() {
            return Err(stop::interrupted());
        }
        if item.oversight.paused || requests::start_repairs(&item).is_empty() {
            return Ok(());
        }
    }
}

fn has_work(link: &Link, item: &Item) -> Result<bool> {
    Ok(status::has_work(item)
        || !requests::start_repairs(item).is_empty()
        || !persons_commits::news(link.git, item)?.is_empty())
}
