//! What a run is doing right now, for `status` and the live view. Nothing here takes the state's
//! lock.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::Error;
use crate::formats::agent;
use crate::git::Git;
use crate::model::attempt::{Attempt, AttemptId};
use crate::model::id::{ItemId, TaskId};
use crate::model::item::Item;
use crate::model::member::Agent;
use crate::model::proof::Phase;
use crate::model::time::{Moment, Span};
use crate::rules::schedule::member_choice;
use crate::store::local;
use crate::sys::{files, text};

/// How much of the end of a member's output is searched for its last line.
const TAIL_BYTES: u64 = 4096;
/// The same for an agent's stream of events, in which one event may hold a whole file.
const AGENT_TAIL_BYTES: u64 = 128 << 10;

#[derive(Default, Serialize)]
pub struct Activity<'a> {
    pub attempts: Vec<Working<'a>>,
    /// Finished attempts whose work the suite is testing.
    pub suites: Vec<Waiting<'a>>,
    pub queue: Vec<Waiting<'a>>,
}

#[derive(Serialize)]
pub struct Working<'a> {
    #[serde(flatten)]
    pub id: &'a AttemptId,
    pub member: &'a str,
    pub slot: u32,
    pub by_hand: bool,
    pub time: Span,
    pub last_output: Option<String>,
}

#[derive(Serialize)]
pub struct Waiting<'a> {
    pub task: &'a TaskId,
    pub phase: Phase,
    pub time: Span,
}

/// If the item is not running, this lists only the attempts that people have claimed.
pub fn activity<'a>(git: &Git, item: &'a Item, is_running: bool, now: Moment) -> Activity<'a> {
    let open = item.open_attempts().filter(|attempt| is_running || attempt.start.claim.is_some());
    let working = |Attempt { start, started, .. }: &'a Attempt| Working {
        id: &start.id,
        member: &start.member,
        slot: start.slot,
        by_hand: start.claim.is_some(),
        time: Span::measured(now.since(*started)),
        last_output: last_line(
            &output_path(git, item.id(), &start.id),
            member_choice::agent(item, start),
        ),
    };
    let mut activity = Activity { attempts: open.map(working).collect(), ..Activity::default() };
    for proof in item.proofs.values().filter(|proof| is_running && proof.chain.is_some()) {
        let list = match proof.phase() {
            Phase::ProvingRed | Phase::ProvingGreen => &mut activity.suites,
            Phase::Queued => &mut activity.queue,
            _ => continue,
        };
        let since = item.history.phase_changes_of(&proof.id).last().map_or(now, |change| change.at);
        let time = Span::measured(now.since(since));
        list.push(Waiting { task: proof.first_task(), phase: proof.phase(), time });
    }
    activity
}

pub fn output_path(git: &Git, item: &ItemId, attempt: &AttemptId) -> PathBuf {
    local::attempt_dir(git, item, attempt).join("output.log")
}

/// The last `bytes` of a member's output. An agent's stream of events is first turned into text.
pub fn last_words(output: &Path, agent: Option<Agent>, bytes: u64) -> Option<String> {
    let Some(agent) = agent else { return text::tail(output, bytes) };
    let mut words = agent::in_words(agent, &text::tail(output, AGENT_TAIL_BYTES)?);
    Some(words.split_off(words.ceil_char_boundary(words.len().saturating_sub(bytes as usize))))
}

/// The last line that is not blank. A carriage return ends a line too, as progress bars use it.
fn last_line(output: &Path, agent: Option<Agent>) -> Option<String> {
    let tail = last_words(output, agent, TAIL_BYTES)?;
    let tail = console::strip_ansi_codes(&tail);
    let mut lines = tail.rsplit(['\n', '\r']).map(crate::formats::one_line::one_line);
    lines.find(|line| !line.is_empty())
}

/// Saves a run's `--jobs` in a local file. It is not part of the state, but the forecast of another
/// process needs it.
pub fn note_jobs(git: &Git, item: &ItemId, jobs: Option<usize>) {
    let _ = text::write(&jobs_path(git, item), jobs.map(|it| it.to_string()).unwrap_or_default());
}

/// Saves the error that a run ended with, or that it had none. Nobody may have seen it.
pub fn note_end(git: &Git, item: &ItemId, error: Option<&Error>) {
    let file = local::run_error(git, item);
    let _ = match error {
        Some(error) => text::write(&file, error.to_string()),
        None => files::remove(&file),
    };
}

/// The error that the item's last run on this machine ended with.
pub fn last_error(git: &Git, item: &ItemId) -> Option<String> {
    text::head(&local::run_error(git, item), TAIL_BYTES)
}

/// The most proofs that may be in flight at once: in the present run, or else in the next.
pub fn jobs(git: &Git, item: &Item, is_running: bool) -> usize {
    let noted = if is_running { text::tail(&jobs_path(git, item.id()), 32) } else { None };
    let usual = item.config().run.max_parallel.get() as usize;
    noted.and_then(|jobs| jobs.parse().ok()).unwrap_or(usual)
}

fn jobs_path(git: &Git, item: &ItemId) -> PathBuf {
    local::item_dir(git, item).join("jobs")
}
