//! Where an item stands: its status, its tasks, and what it waits for.

mod outside;

pub use outside::{Outside, revised_plan};
use serde::Serialize;

use crate::git::Git;
use crate::model::config::Appetite;
use crate::model::defect::{Defect, Origin, Severity};
use crate::model::forge::record::Published;
use crate::model::id::{ItemId, TaskId};
use crate::model::item::{Item, Status};
use crate::model::member::provider::Outage;
use crate::model::time::Span;
use crate::ops::activity::{self, Activity};
use crate::ops::delivery;
use crate::rules::forecast::{self, Forecast};
use crate::rules::oversight::breaker::{self, Spent};
use crate::rules::oversight::status::{self, TaskState};
use crate::rules::oversight::{completion, question};
use crate::rules::schedule;
use crate::rules::schedule::blockers::Blockers;
use crate::store::local;
use crate::sys::clock;
use crate::views::counts::{self, CountsByPhase};
use crate::views::{progress, report, waiting_time};

/// All that `status` shows of one item.
#[derive(Serialize)]
pub struct StatusReport<'a> {
    pub item_id: &'a ItemId,
    pub status: Status,
    pub branch: String,
    pub tasks: Vec<TaskLine<'a>>,
    pub unresolved_defects: Vec<&'a Defect>,
    /// What keeps it from being complete.
    pub incomplete: Vec<String>,
    pub progress: CountsByPhase<'a>,
    pub activity: Activity<'a>,
    /// The time left, while there is work to do.
    pub forecast: Option<Forecast>,
    pub appetite: Appetite,
    pub spent: Spent,
    /// The providers that the present run is leaving alone.
    pub outages: &'a [Outage],
    /// How long its runs have had nothing to do but wait for a provider.
    pub waited_for_providers: Span,
    /// What waits for a person, a line for each.
    pub needs_person: Vec<String>,
    pub oversight: progress::Progress<'a>,
    pub is_delivered: bool,
    /// Its pull request, as `pr` last saw it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<&'a Published>,
    #[serde(flatten)]
    pub outside: Outside,
    /// The command to run next.
    pub next: String,
}

#[derive(Serialize)]
pub struct TaskLine<'a> {
    pub id: &'a TaskId,
    pub state: TaskState,
    pub title: &'a str,
    pub waits_for: Vec<&'a TaskId>,
    /// Its unknowns, who did or attested it, and what its tracker says.
    pub remarks: Vec<String>,
}

/// The item's status. The state still says `running` after a lead was killed, so the run lock
/// decides whether it is.
pub fn status(git: &Git, item: &Item) -> Status {
    if !local::is_running(git, item.id()) {
        let is_delivered =
            delivery::find(git, item).is_ok_and(|found| found.is_some_and(|it| !it.is_reverted));
        return if is_delivered { Status::Delivered } else { status::status_at_rest(item) };
    }
    match status::status(item) {
        // A run tests the base before it records its start.
        Status::Accepted => Status::Running,
        status => status,
    }
}

/// The one command that moves the item on.
pub fn next_command(git: &Git, item: &Item) -> String {
    let status = status(git, item);
    Outside::of(git, item, status).next_command(item, status)
}

pub fn status_report<'a>(git: &Git, item: &'a Item) -> StatusReport<'a> {
    let report = live_report(git, item);
    let outside = Outside::of(git, item, report.status);
    StatusReport { next: outside.next_command(item, report.status), outside, ..report }
}

/// As [`status_report`], without what has happened outside the state. That makes it quick enough for
/// a view that is drawn again and again.
pub fn live_report<'a>(git: &Git, item: &'a Item) -> StatusReport<'a> {
    let status = status(git, item);
    let blockers = Blockers::of(item);
    let now = clock::now();
    let oversight = progress::of(item, Some(now));
    let lines = item.tasks.values().filter_map(|task| {
        let proof = item.proof_for(&task.id)?;
        let state = status::task_state(item, &blockers, proof);
        let waits_for = if proof.phase().is_settled() {
            Vec::new()
        } else {
            schedule::waits_for(item, proof).map(|need| need.first_task()).collect()
        };
        Some(TaskLine {
            remarks: report::remarks(item, &oversight, task),
            id: &task.id,
            state,
            title: &task.title,
            waits_for,
        })
    });
    let tasks: Vec<_> = lines.collect();
    let is_running = status == Status::Running;
    let jobs = activity::jobs(git, item, is_running);
    let until = is_running.then_some(now);
    let has_work = !matches!(
        status,
        Status::Rejected | Status::Complete | Status::Delivered | Status::Stopped
    );
    StatusReport {
        needs_person: if has_work { needs_person(item, &blockers) } else { Vec::new() },
        oversight,
        is_delivered: status == Status::Delivered,
        pull_request: item.forge.pull_request.as_ref(),
        outside: Outside::default(),
        progress: counts::of(item),
        activity: activity::activity(git, item, is_running, now),
        forecast: has_work.then(|| forecast::time_left(item, jobs, until)),
        appetite: breaker::appetite(item),
        spent: breaker::spent(item, until),
        outages: if is_running { &item.oversight.outages } else { &[] },
        waited_for_providers: Span::measured(waiting_time::total(waiting_time::periods(
            item, until,
        ))),
        item_id: item.id(),
        status,
        branch: item.branch_name(),
        tasks,
        unresolved_defects: item.defects.values().filter(|defect| defect.is_unresolved()).collect(),
        incomplete: completion::incomplete(item),
        next: status::next_command(item, status),
    }
}

fn needs_person(item: &Item, blockers: &Blockers) -> Vec<String> {
    // A critical defect is left out, since the pending question is about it.
    let held = blockers.defects.iter().filter(|defect| defect.severity != Severity::Critical);
    // The members see to a request on the pull request.
    let held = held.filter(|defect| defect.origin != Origin::Forge);
    let held = held.map(|defect| format!("defect {}: {}", defect.id, defect.summary));
    let checks =
        schedule::attestable(item).map(|it| format!("{} waits to be attested", it.first_task()));
    let free =
        to_claim(item, blockers).into_iter().map(|task| format!("{task} waits to be claimed"));
    question::pending(item).into_iter().chain(held).chain(checks).chain(free).collect()
}

/// The tasks that are ready, and that only a person can do.
pub fn to_claim<'a>(item: &'a Item, blockers: &Blockers) -> Vec<&'a TaskId> {
    let ready = schedule::ready(item, blockers);
    let free = ready.filter(|proof| !proof.is_claimed() && schedule::is_by_hand(item, proof));
    free.map(|proof| proof.first_task()).collect()
}
