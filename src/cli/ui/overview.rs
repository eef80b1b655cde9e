//! Several items at a glance: what waits for a person, and then what has landed and what it took.

use std::sync::Arc;

use serde::Serialize;

use super::board;
use super::status::landed_count;
use super::table::table;
use crate::error::Result;
use crate::formats::humanize::{self, counted, length};
use crate::formats::one_line::clipped;
use crate::git::Git;
use crate::model::defect::Severity;
use crate::model::id::ItemId;
use crate::model::item::{Item, Status};
use crate::model::member::Usage;
use crate::model::time::Span;
use crate::ops::item_status::{self, StatusReport};
use crate::ops::team::owner::{self, Elsewhere};
use crate::ops::{activity, next};
use crate::rules::hint::command;
use crate::rules::oversight::{question, remedy};
use crate::rules::schedule::blockers::Blockers;
use crate::sys::clock;
use crate::views::waiting_time;

/// The text lists this many of one item's questions, each cut to [`MAX_CHARS`].
const MAX_LISTED: usize = 5;
const MAX_CHARS: usize = 200;

/// An item's status, corrected for an item that another clone or orchestrator has.
#[derive(Serialize)]
pub struct ItemStatus<'a> {
    #[serde(skip)]
    item: &'a Item,
    #[serde(flatten)]
    pub report: StatusReport<'a>,
    /// Who has it, if this clone may not work on it.
    pub elsewhere: Option<String>,
}

#[derive(Serialize)]
pub struct Overview<'a> {
    waiting: Vec<Waiting<'a>>,
    items: Vec<ItemStatus<'a>>,
    total: Total,
}

/// Something that waits for a person, and the command that answers it.
#[derive(Serialize)]
struct Waiting<'a> {
    item_id: &'a ItemId,
    what: String,
    command: String,
}

#[derive(Serialize)]
struct Total {
    landed: usize,
    #[serde(flatten)]
    usage: Usage,
    waited_for_providers: Span,
}

impl<'a> ItemStatus<'a> {
    pub fn of(git: &Git, item: &'a Item) -> Result<Self> {
        let mut report = item_status::status_report(git, item);
        let elsewhere = owner::elsewhere(git, item)?;
        let waits_for_holder = matches!(
            report.status,
            Status::Accepted | Status::ByHand | Status::Paused | Status::Complete
        );
        match elsewhere {
            Some(Elsewhere::Orchestrator(_)) => report.next = "git exec-lead shadow".to_owned(),
            // Only the holder's machine knows whether a run that has not ended is alive.
            Some(Elsewhere::Clone(_)) if item.running.is_some() => {
                report.status = Status::Running;
                report.next = "git exec-lead sync".to_owned();
            }
            Some(Elsewhere::Clone(_)) if waits_for_holder => {
                report.next = command(item, "owner show", &[]);
            }
            _ => {}
        }
        Ok(Self { item, report, elsewhere: elsewhere.map(|it| it.to_string()) })
    }

    /// The item's questions for a person, and then whatever else keeps it from going on.
    fn waiting(&self, git: &Git) -> Vec<Waiting<'a>> {
        let Self { item, report, .. } = self;
        let mut all = if report.needs_person.is_empty() { Vec::new() } else { questions(item) };
        let what = match (report.status, activity::last_error(git, item.id())) {
            _ if self.elsewhere.is_some() => None,
            (Status::Accepted | Status::Paused, Some(error)) => {
                Some(format!("its run failed: {error}"))
            }
            (Status::Paused, None) if item.oversight.paused => Some("it was paused".to_owned()),
            (Status::Paused, None) => Some("it has work left, and no run".to_owned()),
            (Status::Rejected, _) => Some("its handoff has gaps".to_owned()),
            (Status::Complete, _) => Some("it is complete, and not on its target".to_owned()),
            (Status::Blocked | Status::NeedsDecision, _) if all.is_empty() => {
                report.incomplete.first().cloned()
            }
            _ => None,
        };
        let command = report.next.clone();
        all.extend(what.map(|what| Waiting { item_id: item.id(), what, command }));
        all
    }

    /// Items that need a person come first, and then the more urgent.
    fn list_order(&self) -> (bool, usize) {
        let report = &self.report;
        let urgency = match report.status {
            Status::NeedsDecision => 0,
            Status::Blocked => 1,
            Status::Rejected => 2,
            Status::Paused => 3,
            Status::Accepted => 4,
            Status::ByHand => 5,
            Status::Running => 6,
            Status::Complete => 7,
            Status::Stopped => 8,
            Status::Delivered => 9,
        };
        let needs_person = !report.needs_person.is_empty()
            || matches!(report.status, Status::NeedsDecision | Status::Blocked | Status::Rejected);
        (!needs_person, urgency)
    }

    fn usage(&self) -> Usage {
        Usage { tokens: self.report.spent.tokens, cost: self.report.spent.cost }
    }

    fn row(&self) -> [String; 4] {
        let Self { report, elsewhere, .. } = self;
        let mut remarks = what_it_took(self.usage(), report.waited_for_providers);
        remarks.extend(board::outages(report).into_iter().chain(elsewhere.clone()));
        let status = report.status.to_string();
        [report.item_id.to_string(), status, landed_count(report), remarks.join(", ")]
    }
}

fn questions(item: &Item) -> Vec<Waiting<'_>> {
    let blockers = Blockers::of(item);
    let mut all = Vec::new();
    let mut add = |what, command| all.push(Waiting { item_id: item.id(), what, command });
    if let Some(reason) = question::pending(item) {
        add(reason, command(item, "decide", &[]));
    }
    // A critical defect is left out, since the pending question is about it.
    for defect in blockers.defects.iter().filter(|it| it.severity != Severity::Critical) {
        add(format!("defect {}: {}", defect.id, defect.summary), remedy::for_defect(item, defect));
    }
    for task in next::of(item).manual {
        let what = format!("{} waits to be attested: {}", task.id, task.title);
        add(what, command(item, "task attest", &[task.id.as_str()]));
    }
    for task in item_status::to_claim(item, &blockers) {
        add(format!("{task} waits to be claimed"), command(item, "claim", &[task.as_str()]));
    }
    all
}

impl<'a> Overview<'a> {
    pub fn of(git: &Git, items: &'a [Arc<Item>]) -> Result<Self> {
        let mut items =
            items.iter().map(|item| ItemStatus::of(git, item)).collect::<Result<Vec<_>>>()?;
        items.sort_by_key(ItemStatus::list_order);
        let waits = items.iter().flat_map(|ItemStatus { item, report, .. }| {
            waiting_time::periods(item, (report.status == Status::Running).then(clock::now))
        });
        let total = Total {
            landed: items.iter().map(|it| it.report.progress.overall.landed).sum(),
            usage: items.iter().fold(Usage::default(), |sum, it| sum + it.usage()),
            waited_for_providers: Span::measured(waiting_time::total(waits.collect())),
        };
        let waiting = items.iter().flat_map(|status| status.waiting(git)).collect();
        Ok(Self { waiting, items, total })
    }

    /// The command to type next. `None` if there are no items.
    pub fn next(&self) -> Option<String> {
        let answer = self.waiting.first().map(|waiting| &waiting.command);
        answer.or(self.items.first().map(|first| &first.report.next)).cloned()
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        if !self.waiting.is_empty() {
            text += "Waiting for you:\n";
            for of_item in self.waiting.chunk_by(|one, other| one.item_id == other.item_id) {
                for Waiting { item_id, what, command } in of_item.iter().take(MAX_LISTED) {
                    text += &format!("  {item_id}: {}\n    {command}\n", clipped(what, MAX_CHARS));
                }
                if let Some(Waiting { item_id, .. }) = of_item.get(MAX_LISTED) {
                    text += &format!("  {item_id}: and {} more\n", of_item.len() - MAX_LISTED);
                }
            }
            text += "Items:\n";
        }
        text += &table(self.items.iter().map(ItemStatus::row));
        if self.items.len() > 1 {
            let Total { landed, usage, waited_for_providers } = self.total;
            let mut parts = vec![format!("{} landed", counted(landed, "task"))];
            parts.extend(what_it_took(usage, waited_for_providers));
            text += &format!("in all: {}\n", parts.join(", "));
        }
        text
    }
}

fn what_it_took(usage: Usage, waited: Span) -> Vec<String> {
    let mut parts = Vec::from_iter(usage.cost.map(|it| format!("cost {}", humanize::cost(it))));
    parts.extend(usage.tokens.map(|it| format!("{} tokens", humanize::roughly(it))));
    if !waited.0.is_zero() {
        parts.push(format!("waited {} for providers", length(waited.0)));
    }
    parts
}
