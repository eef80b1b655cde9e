//! Decides which failing jobs ask for a change, and what members read of their logs.

use std::collections::BTreeMap;

use super::requests::{self, Asked};
use crate::formats::one_line::{clipped, one_line};
use crate::formats::pattern::pattern;
use crate::model::event::Fact;
use crate::model::forge::record::{ForgeFact, Source};
use crate::model::forge::{Job, JobState};
use crate::model::item::Item;
use crate::rules::roles::brief_output;

/// A failure is looked for in this many lines at the end of a job's own output.
const LAST_LINES: usize = 400;

/// One run for each name. A retry replaces the run before it. Of jobs that share a name in several
/// workflows, the worst counts.
pub fn latest(mut jobs: Vec<Job>) -> Vec<Job> {
    jobs.sort_by_key(|job| job.number);
    let by_suite: BTreeMap<_, _> =
        jobs.into_iter().map(|job| ((job.name.clone(), job.suite), job)).collect();
    let mut jobs: Vec<_> = by_suite.into_values().collect();
    jobs.sort_by_key(|job| job.state);
    let by_name: BTreeMap<_, _> = jobs.into_iter().map(|job| (job.name.clone(), job)).collect();
    by_name.into_values().collect()
}

#[derive(Debug, PartialEq)]
pub enum Response {
    Repair,
    /// It has not failed, or its failure has a defect already.
    Nothing,
    /// Its repairs have not helped, so another would not either.
    GiveUp,
}

/// What to do about the latest run of a job on `commit`.
pub fn response(item: &Item, job: &Job, commit: &str) -> Response {
    let same_job = item.forge.requests.values().filter(|it| it.job() == Some(&job.name));
    let mut defects = same_job.clone().filter_map(|request| item.defects.get(&request.defect));
    // A deferred defect counts too: the members have said that no change to the code would help.
    let is_known = defects.any(|defect| defect.is_unresolved())
        || item.defects.contains_key(&defect_id(item, job, commit));
    if job.state != JobState::Failed || is_known {
        return Response::Nothing;
    }
    let allowed = item.config().run.max_attempts.get();
    let in_a_row = item.forge.failures.get(&job.name).copied().unwrap_or(0);
    // Two jobs whose fixes undo each other pass in turn, so there is a limit in all too.
    if in_a_row >= allowed || same_job.count() >= 2 * allowed as usize {
        return Response::GiveUp;
    }
    Response::Repair
}

fn seed(job: &Job, commit: &str) -> String {
    format!("{commit} {}", job.name)
}

/// The id of the defect for a failure of `job` on `commit`.
pub fn defect_id(item: &Item, job: &Job, commit: &str) -> String {
    requests::defect_id(item, &seed(job, commit))
}

/// `log` is the [`relevant_end`] of the job's. The places that it cites choose the task to reopen.
pub fn request(job: &Job, commit: &str, log: &str) -> Asked {
    let cited = pattern!(r"[\w./-]+\.[A-Za-z]\w*:\d+").find_iter(log);
    let mut evidence: Vec<_> =
        cited.map(|it| it.as_str().trim_start_matches("./").into()).collect();
    evidence.dedup();
    evidence.truncate(5);
    Asked {
        seed: seed(job, commit),
        source: Source::Job(job.name.clone()),
        summary: format!("the job {} failed on {commit:.10}", clipped(&job.name, 100)),
        evidence,
        url: one_line(&job.url),
        quoted: clipped(&job.description, 2000),
    }
}

/// Withdraws the requests of the jobs that pass now, and forgets how often those have failed.
pub fn after_passing(item: &Item, jobs: &[Job]) -> Vec<Fact> {
    let passes = |name: &str| jobs.iter().any(|it| it.name == name && it.state == JobState::Passed);
    let mut facts =
        requests::withdraw(item, "the job passes now", |it| it.job().is_some_and(passes));
    let passed = item.forge.failures.keys().filter(|name| passes(name));
    facts.extend(passed.map(|job| Fact::Forge(ForgeFact::Passed { job: job.clone() })));
    facts
}

/// The part of a job's log that says why it failed. That lies before the runner's own last steps.
pub fn relevant_end(log: &str) -> String {
    let decoration =
        pattern!(r"\x1b\[[0-9;?]*[A-Za-z]|section_(?:start|end):\d+:\S+|[\p{Cc}&&[^\t\r]]");
    let time = pattern!(r"^\u{feff}?\d{4}-\d\d-\d\dT[0-9:.]+Z ?(?:\d\d[OE][ +])?");
    let tidying_up = pattern!(
        r"^(?:Post job cleanup|Cleaning up (?:orphan processes|project directory)|Running after_script|Uploading artifacts for failed job)"
    );
    let mut lines = Vec::new();
    for line in log.lines() {
        let line = time.replace(line, "");
        let line = decoration.replace_all(&line, "");
        // Of a line that was redrawn, only its last state was ever seen.
        let line = line.trim_end().rsplit('\r').next().unwrap_or_default();
        if tidying_up.is_match(line) {
            break;
        }
        lines.push(line.to_owned());
    }
    brief_output::failures(&lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"))
}
