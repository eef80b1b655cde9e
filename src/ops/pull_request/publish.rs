//! Opens an item's pull request, or brings it up to date.

use super::branch::{self, Pushed, Standing};
use super::link::Link;
use crate::error::{Error, Result};
use crate::model::event::Fact;
use crate::model::files::Files;
use crate::model::forge::record::{ForgeFact, Published};
use crate::model::forge::{NewPull, Pull, PullState};
use crate::model::handoff::Field;
use crate::model::item::Item;
use crate::ops::delivery;
use crate::rules::forge::description::{self, Body};
use crate::rules::forge::requests;
use crate::rules::oversight::completion;
use crate::views::pull_request;

pub struct Publication {
    pub pull: Pull,
    /// `None` if the pull request is no longer open, so that nothing was pushed.
    pub pushed: Option<Pushed>,
}

/// The item's pull request: the open one for its branch, or else the one that it had. `None` if it
/// needs a new one, as it also does for work that has landed after a merge.
pub fn find(link: &Link) -> Result<Option<Pull>> {
    let item = link.item()?;
    let known = item.forge.pull_request.as_ref().filter(|it| link.repository.is_at(&it.repository));
    let last = known.map(|known| link.forge.pull(known.number)).transpose()?;
    if last.as_ref().is_some_and(|pull| pull.state == PullState::Open) {
        return Ok(last);
    }
    if let Some(number) = link.forge.find_pull(&link.source, &item.branch_name())? {
        return link.forge.pull(number).map(Some);
    }
    match last {
        Some(pull) if pull.state == PullState::Merged && has_later_work(link, &item, &pull)? => {
            Ok(None)
        }
        last => Ok(last),
    }
}

/// Whether the item has work that neither the `merged` pull request nor the target has.
fn has_later_work(link: &Link, item: &Item, merged: &Pull) -> Result<bool> {
    let git = link.git;
    link.upstream.fetch_branch(git, &link.target)?;
    let head = merged.head.parse().ok().filter(|commit| git.has_commit(commit));
    let lacks_tip = head.is_some_and(|head| !git.is_known_to_contain(&head, &item.tip));
    Ok(lacks_tip && delivery::search(git, item)?.is_none())
}

/// Pushes the branch, and makes `found` or a new pull request describe it. Each step looks at the
/// forge first, so it can be repeated after a crash at any point.
pub fn publish(link: &Link, found: Option<Pull>) -> Result<Publication> {
    if let Some(pull) = found.as_ref().filter(|pull| pull.state != PullState::Open) {
        // With the target fetched, `status` sees the merge.
        link.upstream.fetch_branch(link.git, &link.target)?;
        record(link, published(link, pull, false))?;
        if pull.state == PullState::Merged {
            link.record(|item| {
                requests::withdraw(item, "the pull request was merged as it was", |_| true)
            })?;
        }
        return Ok(Publication { pull: pull.clone(), pushed: None });
    }
    let pushed = branch::push(link)?;
    let item = link.item()?;
    let is_draft =
        pushed.standing != Standing::Current || !completion::incomplete(&item).is_empty();
    let mut text = pull_request::render(&item)?;
    if let Some(line) = description::issue_line(&item, &link.repository) {
        text = format!("{line}\n\n{text}");
    }
    let pull = match found {
        // It is read again, since a person may have edited it during the push.
        Some(pull) => update(link, &item, link.forge.pull(pull.number)?, &text, is_draft)?,
        None if pushed.standing == Standing::Diverged => return Err(diverged(link, &item)),
        None => open(link, &item, &text, is_draft)?,
    };
    record(link, published(link, &pull, is_draft))?;
    Ok(Publication { pull, pushed: Some(pushed) })
}

/// The refusal for a branch that is [`Standing::Diverged`].
pub fn diverged(link: &Link, item: &Item) -> Error {
    let branch = item.branch_name();
    let remote = &link.push_remote;
    Error::refused(format!(
        "{branch} on {remote} has a merge with changes of its own, or the lead's commits in another form; it was left as it is"
    ))
    .hint(format!("go on by hand there; or, to drop that work: git push --force {remote} {branch}"))
}

fn open(link: &Link, item: &Item, text: &str, is_draft: bool) -> Result<Pull> {
    let shape = item.handoff().sources.iter().find(|source| source.field == Field::Shape);
    let shape = shape.and_then(|source| link.git.tree(&item.package.base).text(&source.path));
    link.forge.open_pull(&NewPull {
        source: &link.source,
        branch: &item.branch_name(),
        target: &link.target,
        title: &description::title(item, &shape.unwrap_or_default()),
        body: &description::section(text),
        is_draft,
    })
}

fn update(link: &Link, item: &Item, mut pull: Pull, text: &str, is_draft: bool) -> Result<Pull> {
    let known = item.forge.pull_request.as_ref().filter(|known| known.url == pull.url);
    match description::body(&pull.body, text, known.is_none()) {
        Body::Current => {}
        Body::Replace(body) => link.forge.set_body(&pull, &body)?,
        Body::Edited => link.tell(
            "warning: someone has edited the report in the pull request, so it is left as it is; empty the description to get it back",
        ),
    }
    if let Some(is_draft) = description::draft_change(&pull, known, is_draft) {
        record(link, Published { is_switching: true, ..published(link, &pull, is_draft) })?;
        link.forge.set_draft(&pull, is_draft)?;
        pull.is_draft = is_draft;
    }
    Ok(pull)
}

fn published(link: &Link, pull: &Pull, is_draft: bool) -> Published {
    Published {
        url: pull.url.clone(),
        number: pull.number,
        repository: link.repository.path.clone(),
        source: link.source.path.clone(),
        state: pull.state,
        is_draft,
        is_switching: false,
    }
}

fn record(link: &Link, published: Published) -> Result<()> {
    link.record(|item| {
        if item.forge.pull_request.as_ref() == Some(&published) {
            return Vec::new();
        }
        vec![Fact::Forge(ForgeFact::Published(published))]
    })?;
    Ok(())
}
