//! Follows a run from another process, for `status --watch` and `log --follow`.

use std::fs::File;
use std::io::Read;

use super::board::{self, TICK};
use super::escape::plain;
use super::output::message;
use super::progress::Progress;
use super::screen::{self, Stream};
use crate::error::{Error, Result};
use crate::formats::agent;
use crate::git::Git;
use crate::model::attempt::AttemptId;
use crate::model::id::{ItemId, TaskId};
use crate::model::item::Item;
use crate::ops::lookup::proof_of;
use crate::ops::{Listener, activity};
use crate::rules::oversight::breaker;
use crate::rules::schedule::member_choice;
use crate::store::{Journal, local};
use crate::sys::clock;
use crate::sys::stop::Stop;

/// Shows the items' runs until they end, until Ctrl-C, or until nobody reads `stream` any more.
/// Where no board can be drawn, `opening` gives a first line to print instead.
pub fn run(
    git: &Git,
    ids: &[ItemId],
    stream: Stream,
    opening: impl Fn(&Item) -> String,
) -> Result<()> {
    let stop = Stop::on_signal()?;
    let mut followed = Vec::new();
    for id in ids {
        let journal = Journal::open(git, id)?;
        let spent = breaker::spent(&*journal.item()?, Some(clock::now()));
        let progress = Progress::on(stream, spent.time.0).among(id, ids);
        if !progress.is_live && local::is_running(git, id) {
            progress.note(&opening(&*journal.item()?));
        }
        followed.push((journal, progress));
    }
    let is_live = followed.iter().any(|(_, progress)| progress.is_live);
    let mut watch = || loop {
        // This is asked before the events are read, so that the run's last events are not missed.
        let is_running = ids.iter().any(|id| local::is_running(git, id));
        let mut items = Vec::new();
        for (journal, progress) in &mut followed {
            let events = journal.read_new_events()?;
            let item = journal.item()?;
            for event in &events {
                progress.recorded(&item, event);
            }
            items.push(item);
        }
        if !is_running || stop.is_set() {
            return Ok(());
        }
        let pause = if is_live { board::redraw(git, &items, stream) } else { TICK };
        if !stream.sleep_while_read(pause) {
            return Ok(());
        }
    };
    let outcome = watch();
    screen::erase();
    outcome
}

/// Copies one attempt's output to `stream`, from its start until it ends. [`choose_attempt`] says which.
pub fn attempt(git: &Git, id: &ItemId, task: Option<&TaskId>, stream: Stream) -> Result<()> {
    let mut journal = Journal::open(git, id)?;
    let Some(attempt) = choose_attempt(git, &mut journal, task, stream)? else { return Ok(()) };
    message(&attempt.to_string());
    let path = activity::output_path(git, id, &attempt);
    let item = journal.item()?;
    let recorded = item.attempts.iter().rfind(|it| it.start.id == attempt);
    let agent = recorded.and_then(|it| member_choice::agent(&item, &it.start));
    let mut file = None;
    let mut pending = Vec::new();
    loop {
        let is_running = local::is_running(git, id);
        journal.catch_up()?;
        let is_open = journal.item()?.open_attempts().any(|open| open.start.id == attempt);
        let is_over = !(is_running && is_open);
        file = file.or_else(|| File::open(&path).ok());
        let read = file.as_mut().and_then(|file| file.read_to_end(&mut pending).ok()).unwrap_or(0);

        // An unfinished line may end within a character or an escape code. So it is held back until
        // a tick brings no more output or, for an agent's JSON events, until it is complete.
        let lines_end =
            pending.iter().rposition(|byte| b"\n\r".contains(byte)).map_or(0, |at| at + 1);
        let end = if is_over || (read == 0 && agent.is_none()) { pending.len() } else { lines_end };
        let text = String::from_utf8_lossy(pending.drain(..end).as_slice()).into_owned();
        let text = plain(&agent.map(|agent| agent::in_words(agent, &text)).unwrap_or(text));
        if is_over && file.is_none() {
            message("its output is not on this machine");
        }
        if stream.write(&text).is_err() || is_over || !stream.sleep_while_read(TICK) {
            return Ok(());
        }
    }
}

/// The attempt to follow, on `task` or else on the whole item. That is the newest one at work. If
/// none is, this waits for the next one while a run has more to do there, and otherwise gives the
/// last one. `None` means that the reader of `stream` went away during the wait.
fn choose_attempt(
    git: &Git,
    journal: &mut Journal,
    task: Option<&TaskId>,
    stream: Stream,
) -> Result<Option<AttemptId>> {
    let count_at_start = journal.item()?.attempts.len();
    let mut has_waited = false;
    loop {
        let is_running = local::is_running(git, journal.item()?.id());
        journal.catch_up()?;
        let item = journal.item()?;
        let proof = task.map(|task| proof_of(&item, task)).transpose()?;
        let mut attempts = item.attempts.iter().enumerate().rev().filter(|(_, attempt)| {
            proof.is_none_or(|proof| attempt.start.id.task.as_ref() == Some(proof.first_task()))
        });
        // Several attempts may have started and ended within one tick.
        let first_new = attempts.clone().rfind(|(index, _)| *index >= count_at_start);
        let current = first_new.or_else(|| attempts.clone().find(|(_, it)| it.end.is_none()));
        let has_more = is_running && proof.is_none_or(|proof| !proof.phase().is_settled());
        if let Some((_, attempt)) = current {
            return Ok(Some(attempt.start.id.clone()));
        }
        if !has_more {
            let Some((_, last)) = attempts.next() else {
                let what = task.map_or(item.id().as_str(), TaskId::as_str);
                return Err(Error::refused(format!("no member has worked on {what} yet"))
                    .hint(format!("git exec-lead status {}", item.id())));
            };
            return Ok(Some(last.start.id.clone()));
        }
        if !has_waited {
            message("waiting for a member to start");
            has_waited = true;
        } else if !stream.sleep_while_read(TICK) {
            return Ok(None);
        }
    }
}
