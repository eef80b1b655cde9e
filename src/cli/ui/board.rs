//! The live view's board: who does what, how much has landed, the time left, and what is spent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use console::{Alignment, Style, measure_text_width, pad_str, truncate_str};

use super::screen::{self, Stream, paint};
use crate::formats::humanize::{self, counted, length};
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::failure::first_few;
use crate::model::item::{Item, Status};
use crate::model::member::provider::Outage;
use crate::model::time::Span;
use crate::ops::activity::Working;
use crate::ops::item_status::{self, StatusReport};
use crate::rules::oversight::status::TaskState;
use crate::sys::clock;
use crate::views::progress::Light;

/// Times and members' output change without an event, so whatever shows them polls this often.
pub const TICK: Duration = Duration::from_millis(250);

const LABEL_WIDTH: usize = 9;
const BAR_WIDTH: usize = 20;
const STEP_WIDTH: usize = 17;
/// A longer id is cut, to leave room for the member's output.
const ID_WIDTH: usize = 20;

pub struct Board<'a> {
    pub report: &'a StatusReport<'a>,
    pub colors: bool,
}

/// A member at work, or a suite that runs for a proof.
struct WorkRow<'a> {
    task: &'a str,
    step: String,
    time: Span,
    remark: String,
}

/// Draws each item's board, and returns how long to wait before the next drawing. The wait grows with the
/// time that drawing takes, so that even for a large plan it uses at most a twentieth of a core.
pub fn redraw(git: &Git, items: &[Arc<Item>], stream: Stream) -> Duration {
    let began = Instant::now();
    let (rows, columns) = stream.size();
    let mut lines = Vec::new();
    for (drawn, item) in items.iter().enumerate() {
        let room = rows.saturating_sub(1 + lines.len()) / (items.len() - drawn);
        let board =
            Board { report: &item_status::live_report(git, item), colors: stream.has_colors() };
        lines.extend(board.frame(room, columns.saturating_sub(1)));
    }
    screen::draw(stream, lines);
    TICK.max(began.elapsed() * 20)
}

/// The first of `lines`, with their number if there are several.
fn first_of(lines: &[String]) -> Option<String> {
    let count = if lines.len() > 1 { format!("(1 of {}) ", lines.len()) } else { String::new() };
    lines.first().map(|first| format!("{count}{}", one_line(first)))
}

/// A line for each provider that is out, with the local time until when.
pub fn outages(report: &StatusReport) -> Vec<String> {
    let describe = |Outage { provider, cause, until }: &Outage| match until {
        Some(until) => {
            format!("{provider}: {cause}, until {}", humanize::time_of_day(*until, &clock::local()))
        }
        None => format!("{provider}: {cause}, given up for this run"),
    };
    report.outages.iter().map(describe).collect()
}

impl Board<'_> {
    /// The whole board, in at most `rows` lines of at most `columns` characters.
    fn frame(&self, rows: usize, columns: usize) -> Vec<String> {
        let summary = self.summary();
        let mut work = self.work();
        let room = rows.saturating_sub(summary.len() + 2).max(1);
        if work.len() > room {
            let hidden = work.split_off(room - 1).len();
            work.push(format!("  and {hidden} more at work"));
        }
        let lines = [self.heading(), self.bar()].into_iter().chain(work).chain(summary);
        lines.take(rows).map(|line| truncate_str(&line, columns, "…").into_owned()).collect()
    }

    fn paint(&self, text: &str, style: Style) -> String {
        paint(text, style, self.colors)
    }

    /// It depends on all tasks, not only those at work, so that the columns never move.
    fn first_column_width(&self) -> usize {
        let widths = self.report.tasks.iter().map(|task| measure_text_width(task.id.as_str()));
        widths.max().unwrap_or(0).clamp(LABEL_WIDTH, ID_WIDTH)
    }

    fn heading(&self) -> String {
        let StatusReport { item_id, status, oversight, .. } = self.report;
        let health = self.paint(&format!("health {}", oversight.health), self.health_style());
        format!("{}: {status}, {health}", self.paint(item_id.as_str(), Style::new().bold()))
    }

    fn health_style(&self) -> Style {
        match self.report.oversight.health {
            Light::Green => Style::new().green(),
            Light::Yellow => Style::new().yellow(),
            Light::Red => Style::new().red(),
        }
    }

    fn bar(&self) -> String {
        let counts = &self.report.progress.overall;
        let done = (counts.landed * BAR_WIDTH).checked_div(counts.total).unwrap_or(0);
        let others = [TaskState::Blocked, TaskState::Manual, TaskState::Ready, TaskState::Waiting]
            .into_iter()
            .filter_map(|state| Some(format!(", {} {state}", counts.states.get(&state)?)));
        format!(
            "  {}{}  {} of {} landed{}",
            self.paint(&"█".repeat(done), Style::new().green()),
            self.paint(&"░".repeat(BAR_WIDTH - done), Style::new().dim()),
            counts.landed,
            counts.total,
            others.collect::<String>()
        )
    }

    /// A line for each member at work, and for each proof whose tests are running.
    pub fn work(&self) -> Vec<String> {
        let activity = &self.report.activity;
        let members = activity.attempts.iter().map(|attempt| self.member_row(attempt));
        let suites = activity.suites.iter().map(|suite| WorkRow {
            task: suite.task.as_str(),
            step: format!("proving {}", suite.phase),
            time: suite.time,
            remark: String::new(),
        });
        let mut rows: Vec<_> = members.chain(suites).collect();
        // Sorted, so that a task keeps its place from one step to the next.
        rows.sort_by_key(|row| row.task);
        let width = self.first_column_width();
        let step_width = rows.iter().map(|row| row.step.len()).fold(STEP_WIDTH, usize::max);
        let line = |WorkRow { task, step, time, remark }| {
            let task = truncate_str(task, width, "…");
            let task = pad_str(&task, width, Alignment::Left, None);
            let task = self.paint(&task, Style::new().cyan());
            let time = humanize::stopwatch(time.0);
            let remark = self.paint(&remark, Style::new().dim());
            format!("  {task} {step:step_width$} {time:>5}  {remark}").trim_end().to_owned()
        };
        rows.into_iter().map(line).collect()
    }

    fn member_row<'a>(&self, attempt: &'a Working) -> WorkRow<'a> {
        let id = &attempt.id;
        let mut step = id.role.to_string();
        if id.number > 1 {
            step += &format!(" #{}", id.number);
        }
        let mut remark = String::new();
        if !attempt.by_hand && attempt.member != id.role.as_str() {
            remark += &format!("{}: ", one_line(attempt.member));
        }
        let notes = id.task.as_ref().and_then(|task| self.report.oversight.tasks.get(task));
        if let Some(stage) = notes.and_then(|notes| notes.stage) {
            remark += &format!("[{stage}] ");
        }
        if attempt.by_hand {
            remark += &format!("claimed by {}", one_line(attempt.member));
        } else if let Some(output) = &attempt.last_output {
            remark += output;
        }
        let task = id.task.as_ref().map_or("(review)", |task| task.as_str());
        WorkRow { task, step, time: attempt.time, remark }
    }

    /// The labelled lines below the work. A line with nothing to say is left out.
    pub fn summary(&self) -> Vec<String> {
        let StatusReport { oversight, status, needs_person, .. } = self.report;
        let warnings: Vec<_> = if *status == Status::Rejected {
            Vec::new()
        } else {
            oversight
                .reasons
                .iter()
                .filter(|reason| !needs_person.contains(reason))
                .cloned()
                .collect()
        };
        let uphill: Vec<_> = oversight.uphill.keys().collect();
        let layers = oversight.layers.iter().map(|layer| {
            let risk = if layer.at_risk { " (at risk)" } else { "" };
            format!("{} {}%{risk}", one_line(layer.name), layer.percent)
        });
        let layers: Vec<_> = layers.collect();
        let queue: Vec<_> = self.report.activity.queue.iter().map(|it| it.task).collect();
        let width = self.first_column_width();
        let quiet = || Style::new().dim();
        let lines = [
            ("needs you", Style::new().yellow().bold(), first_of(needs_person)),
            ("warning", Style::new().yellow(), first_of(&warnings)),
            ("provider", Style::new().yellow(), first_of(&outages(self.report))),
            ("uphill", quiet(), (!uphill.is_empty()).then(|| first_few(&uphill))),
            ("queue", quiet(), (!queue.is_empty()).then(|| first_few(&queue))),
            ("phases", quiet(), self.phases()),
            ("layers", quiet(), (!layers.is_empty()).then(|| layers.join(", "))),
            ("time left", quiet(), self.time_left()),
            ("appetite", quiet(), self.appetite()),
        ];
        let line = |(label, style, text): (&str, Style, Option<String>)| {
            Some(format!("  {} {}", self.paint(&format!("{label:width$}"), style), text?))
        };
        lines.into_iter().filter_map(line).collect()
    }

    /// Several finished phases at the start are only counted, so that those under way fit the line.
    fn phases(&self) -> Option<String> {
        let phases = &self.report.progress.phases;
        let done = phases.values().take_while(|counts| counts.landed == counts.total).count();
        let only_counted = if done > 1 && done < phases.len() { done } else { 0 };
        let mut parts = Vec::new();
        if only_counted > 0 {
            parts.push(format!("{only_counted} done"));
        }
        for (name, counts) in phases.iter().skip(only_counted) {
            let name = one_line(name);
            parts.push(format!(
                "{} {}/{}",
                truncate_str(&name, 24, "…"),
                counts.landed,
                counts.total
            ));
        }
        (!parts.is_empty()).then(|| first_few(&parts))
    }

    fn time_left(&self) -> Option<String> {
        let left = self.report.forecast.filter(|left| !left.high.0.is_zero())?;
        let [low, likely, high] = [left.low, left.likely, left.high].map(|span| length(span.0));
        let StatusReport { appetite, spent, .. } = self.report;
        let is_late = appetite.time.is_some_and(|limit| spent.time.0 + left.likely.0 > limit.0);
        let warning = if is_late { ", past the appetite" } else { "" };
        let warning = self.paint(warning, Style::new().yellow());
        Some(format!("about {likely} ({low} to {high}){warning}"))
    }

    /// What is spent, and of how much. `None` for a rejected item, which has spent nothing.
    pub fn appetite(&self) -> Option<String> {
        let StatusReport { appetite, spent, status, oversight, .. } = self.report;
        if *status == Status::Rejected {
            return None;
        }
        let of = |limit: Option<String>| limit.map(|it| format!(" of {it}")).unwrap_or_default();
        let time = length(Duration::from_secs(spent.time.0.as_secs()));
        let mut parts = vec![format!("{time}{}", of(appetite.time.map(|limit| length(limit.0))))];
        parts.push(match appetite.attempts {
            Some(limit) => format!("{} of {limit} attempts", spent.attempts),
            None => counted(spent.attempts as usize, "attempt"),
        });
        if let Some(tokens) = spent.tokens {
            let limit = of(appetite.tokens.map(humanize::roughly));
            parts.push(format!("{}{limit} tokens", humanize::roughly(tokens)));
        }
        if let Some(cost) = spent.cost {
            let limit = of(appetite.cost.map(humanize::cost));
            parts.push(format!("cost {}{limit}", humanize::cost(cost)));
        }
        let waited = self.report.waited_for_providers.0;
        if !waited.is_zero() {
            parts.push(format!("waited {} for providers", length(waited)));
        }
        if !oversight.unenforced.is_empty() {
            parts.push(format!("{} not enforced", oversight.unenforced.join(" and ")));
        }
        Some(parts.join(", "))
    }
}
