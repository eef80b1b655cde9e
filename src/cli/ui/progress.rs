//! Prints what a run does, as it happens.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use console::Style;
use parking_lot::Mutex;
use textwrap::WordSplitter::NoHyphenation;
use textwrap::{Options, wrap};

use super::escape::printable;
use super::screen::{self, Stream, paint};
use super::{board, events, output};
use crate::formats::humanize::stopwatch;
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::attempt::Ending;
use crate::model::defect::Origin;
use crate::model::event::{Event, Fact};
use crate::model::id::{ItemId, TaskId};
use crate::model::item::Item;
use crate::model::oversight::{Act, Symptom};
use crate::ops::{Listener, activity};
use crate::rules::oversight::status;
use crate::rules::schedule::blockers::is_blocking;
use crate::store::Journal;
use crate::sys::clock;
use crate::views::narration;

pub struct Progress {
    started: Instant,
    /// What the stopwatch showed at the start, for a run that is joined late.
    earlier: Duration,
    stream: Stream,
    /// Starts each line. It names the item if several are shown.
    label: String,
    /// Whether a board is drawn. It shows the steps under way, so only their results get a line.
    pub is_live: bool,
    /// Whether the command ends by telling people why the run stopped.
    ends_with_reason: bool,
    /// What each task's last failed attempt failed with. The key is `None` for the review.
    last_failures: Mutex<HashMap<Option<TaskId>, String>>,
}

impl Progress {
    /// Plain lines on standard error.
    pub fn start() -> Self {
        Self { is_live: false, ..Self::on(Stream::Err, Duration::ZERO) }
    }

    /// With a board if the stream can show one. `--events` rules a board out, because the program
    /// that reads the events may print to the same terminal.
    pub fn on(stream: Stream, earlier: Duration) -> Self {
        let is_live = stream.can_redraw() && events::stream().is_none();
        Self {
            started: Instant::now(),
            earlier,
            stream,
            label: String::new(),
            is_live,
            ends_with_reason: false,
            last_failures: Mutex::default(),
        }
    }

    /// For the item `id`, which is shown together with the rest of `all`.
    pub fn among(self, id: &ItemId, all: &[ItemId]) -> Self {
        let width = all.iter().map(|other| other.as_str().len()).max().unwrap_or(0);
        let label = if all.len() > 1 { format!("{:width$}  ", id.as_str()) } else { String::new() };
        Self { label, ..self }
    }

    fn print(&self, text: &str, style: Style) {
        // A stream of events must hold nothing but JSON, and already says the same.
        if events::stream() == Some(self.stream) {
            return;
        }
        let time = stopwatch(self.earlier + clock::elapsed(self.started));
        let time = format!("{time:>6}  {}", self.label);
        let mut text = printable(text);
        if self.is_live {
            let width = self.stream.size().1.saturating_sub(time.len() + 1).max(1);
            let rules = Options::new(width).break_words(false).word_splitter(NoHyphenation);
            let indent = format!("\n{}", " ".repeat(time.len()));
            text = paint(&wrap(&text, rules).join(&indent), style, self.stream.has_colors());
        }
        let _ = screen::print(self.stream, &format!("{time}{text}"));
    }

    /// Prints the fact above the board, unless the board shows it.
    fn print_above_board(&self, item: &Item, fact: &Fact) {
        let plain = Style::new();
        let style = match fact {
            Fact::AttemptStarted(_) | Fact::RedProven { .. } | Fact::GreenProven { .. } => return,
            Fact::LandingDone { proofs } if !proofs.is_empty() => {
                for task in fact.proofs(item).into_iter().flat_map(|proof| item.tasks_of(proof)) {
                    let text = format!("{}: landed: {}", task.id, one_line(&task.title));
                    self.print(&text, Style::new().green());
                }
                return;
            }
            Fact::AttemptEnded(end) if matches!(end.ending, Ending::Failed(_)) => plain.red(),
            Fact::Refuted { .. } | Fact::Act(Act::Tripped { .. }) => plain.red(),
            Fact::Requeued { .. } | Fact::DefectRaised(_) | Fact::Act(Act::Reacted(_)) => {
                plain.yellow()
            }
            _ => plain,
        };
        self.print(&self.line(item, fact), style);
    }

    /// The fact in words. A task that fails as it did the last time does not repeat the reason.
    fn line(&self, item: &Item, fact: &Fact) -> String {
        let line = narration::line_in(item, fact);
        let Some((task, reason)) = failure_in(item, fact) else { return line };
        let previous = self.last_failures.lock().insert(task, reason.to_owned());
        match line.strip_suffix(&format!(": {}", one_line(reason))) {
            Some(start) if previous.as_deref() == Some(reason) => {
                format!("{start} in the same way")
            }
            _ => line,
        }
    }

    /// Whether another line, before or after this one, says what the fact would.
    fn is_told_elsewhere(&self, item: &Item, fact: &Fact) -> bool {
        let is_breach = |id| item.defects.get(id).is_some_and(|it| it.origin == Origin::Breach);
        // While other work goes on, the end may be far off, and people want to know at once.
        let is_told_at_the_end = || {
            self.ends_with_reason
                && item.open_attempts().next().is_none()
                && !status::has_work(item)
        };
        match fact {
            // The line about the failed attempt has said the same.
            Fact::DefectRaised(defect) if is_breach(&defect.id) => true,
            Fact::DefectChanged { id, .. } => is_breach(id),
            Fact::DefectRaised(defect) => is_blocking(defect) && is_told_at_the_end(),
            Fact::Act(Act::Reacted(reaction)) => {
                reaction.symptom == Symptom::P0 && is_told_at_the_end()
            }
            Fact::Act(Act::Tripped { .. }) => is_told_at_the_end(),
            _ => false,
        }
    }
}

/// If the fact is the failure of an attempt: its task, and the reason.
fn failure_in<'a>(item: &Item, fact: &'a Fact) -> Option<(Option<TaskId>, &'a str)> {
    match fact {
        Fact::AttemptEnded(end) => match &end.ending {
            Ending::Failed(failure) => Some((end.id.task.clone(), &failure.summary)),
            _ => None,
        },
        Fact::Refuted { proof, setback } => {
            let task = item.proofs.get(proof)?.first_task().clone();
            Some((Some(task), &setback.failure.summary))
        }
        _ => None,
    }
}

impl Listener for Progress {
    fn recorded(&self, item: &Item, event: &Event) {
        events::recorded(item, event);
        for fact in &event.facts {
            if !narration::is_news(fact) || self.is_told_elsewhere(item, fact) {
                continue;
            }
            if self.is_live {
                self.print_above_board(item, fact);
            } else {
                self.print(&self.line(item, fact), Style::new());
            }
        }
    }

    fn note(&self, text: &str) {
        events::note(&format!("{}{text}", self.label));
        self.print(text, Style::new());
    }
}

/// Calls `run` with a listener for each item, and shows the progress: with a board on a terminal,
/// and otherwise in plain lines.
pub fn show<T>(
    git: &Git,
    ids: &[ItemId],
    jobs: Option<usize>,
    run: impl FnOnce(&[Progress]) -> T,
) -> T {
    let ends_with_reason = ids.len() == 1 && !output::has_json_flag() && events::stream().is_none();
    let mut shown = Vec::new();
    for id in ids {
        activity::note_jobs(git, id, jobs);
        let progress = Progress::on(Stream::Err, Duration::ZERO).among(id, ids);
        shown.push(Progress { ends_with_reason, ..progress });
    }
    if !shown.iter().any(|progress| progress.is_live) {
        return run(&shown);
    }
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        // The thread reads the state for itself, so that drawing never holds up a write. It ends
        // when `_running` is dropped.
        scope.spawn(move || {
            let mut journals: Vec<_> = ids.iter().flat_map(|id| Journal::open(git, id)).collect();
            loop {
                let read =
                    journals.iter_mut().flat_map(|it| it.catch_up().and_then(|()| it.item()));
                let pause = board::redraw(git, &read.collect::<Vec<_>>(), Stream::Err);
                if ended.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            screen::erase();
        });
        run(&shown)
    })
}
