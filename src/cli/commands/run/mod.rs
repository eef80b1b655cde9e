//! `run`: takes an item as far as it can go, after the intake of its handoff if a file is named.

mod detach;
mod several;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use crate::cli::ui::output::{self, Reply, message};
use crate::cli::ui::progress::Progress;
use crate::cli::ui::{self, events, intake, progress};
use crate::engine::{self, run::Reach};
use crate::error::{Error, Kind, Result};
use crate::git::Git;
use crate::model::id::ItemId;
use crate::model::item::{Item, Status};
use crate::ops::handoff_file::HandoffFile;
use crate::ops::intake::{Answered, hand_over};
use crate::ops::item_status;
use crate::ops::{activity, query};
use crate::rules::oversight::question;
use crate::rules::oversight::status::status;
use crate::store::{self, local};
use crate::sys::background::{self, Awake};
use crate::sys::lock::Lock;
use crate::sys::stop::Stop;
use crate::views::{escalation, report};

/// Run an item's tasks; run it again to resume
///
/// Starts the members, tests their work, and puts what passes on the item's branch. You can press
/// Ctrl-C at any time.
#[derive(clap::Args)]
pub struct Args {
    /// An item's id, or a handoff file, which goes through intake first; several share the slots
    #[arg(value_name = "ITEM|FILE", required = true)]
    items_or_files: Vec<String>,
    /// Go on in the background, and keep the machine awake; `status --watch` looks in
    #[arg(long, conflicts_with = "events")]
    detach: bool,
    /// This is the process that --detach has started
    #[arg(long, hide = true)]
    detached: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    stream: events::Flags,
}

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Limits {
    /// Work on at most this many tasks at once [default: max_parallel]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Trip the breaker as soon as one task is out of attempts
    #[arg(long)]
    pub fail_fast: bool,
}

impl Limits {
    fn jobs(self) -> Option<usize> {
        self.jobs.map(NonZeroUsize::get)
    }
}

/// What one argument names.
enum Target {
    Item(ItemId),
    File(Box<HandoffFile>),
}

impl Target {
    fn of(git: &Git, argument: &str) -> Result<Self> {
        let path = Path::new(argument);
        let is_known = store::items(git)?.iter().any(|id| id.as_str() == argument);
        let looks_like_file = argument.contains('/')
            || path.extension().is_some_and(|end| end == "yaml" || end == "yml");
        if !is_known && (looks_like_file || path.is_file()) {
            return Ok(Self::File(Box::new(HandoffFile::read(git, path)?)));
        }
        let id: ItemId = argument.parse().map_err(Error::input)?;
        // An unknown item is refused before a lock is made for it.
        query::item(git, &id)?;
        Ok(Self::Item(id))
    }

    fn id(&self) -> &ItemId {
        match self {
            Self::Item(id) => id,
            Self::File(submission) => submission.item_id(),
        }
    }

    fn run(self, git: &Git, limits: Limits) -> Result<Reply> {
        let running = local::take_run_lock(git, self.id())?;
        match self {
            Self::Item(id) => resume(git, &id, limits, &running),
            Self::File(submission) => {
                let answered = hand_over(git, *submission, Some(&running))?;
                after_intake(git, &answered, limits, &running, None)
            }
        }
    }
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        self.stream.start();
        let mut _awake = None;
        if self.detached {
            background::leave_terminal()?;
            _awake = Awake::keep();
        }
        match self.start_or_resume() {
            Err(error) if error.kind == Kind::Environment => {
                let arguments = shlex::try_join(self.items_or_files.iter().map(String::as_str));
                let arguments = arguments.unwrap_or_default();
                let next = format!("next: mend that, then: git exec-lead run {arguments}");
                Ok(output::report_error(&error).text(next))
            }
            result => result,
        }
    }

    fn start_or_resume(&self) -> Result<Reply> {
        let git = Git::discover()?;
        output::warn(&crate::ops::team::catch_up(&git)?);
        let mut targets: Vec<Target> = Vec::new();
        for argument in &self.items_or_files {
            let target = Target::of(&git, argument)?;
            if targets.iter().any(|other| other.id() == target.id()) {
                return Err(Error::input(format!("the item {} is named twice", target.id()))
                    .hint(format!("leave out {argument}")));
            }
            targets.push(target);
        }
        if self.detach && !self.detached {
            detach::start(&git, &targets)
        } else if targets.len() == 1 {
            targets.remove(0).run(&git, self.limits)
        } else {
            several::run(&git, targets, self.limits)
        }
    }
}

/// Takes the handoff in `file` through intake, and runs its item.
pub fn from_file(git: &Git, file: &Path, limits: Limits) -> Result<Reply> {
    Target::File(Box::new(HandoffFile::read(git, file)?)).run(git, limits)
}

/// Prints intake's answer, and runs the item if it was accepted. If it was rejected,
/// `next_if_rejected` replaces the usual next step.
pub fn after_intake(
    git: &Git,
    answered: &Answered,
    limits: Limits,
    running: &Lock,
    next_if_rejected: Option<&str>,
) -> Result<Reply> {
    message(intake::describe(answered).trim_end());
    if !answered.item.is_accepted() {
        let report = report::of(&answered.item);
        let next = next_if_rejected.unwrap_or(&report.next);
        let reply = Reply::new(&report, format!("next: {next}")).with("next", next);
        return Ok(reply
            .with("blocking_gaps", &answered.item.acknowledgment().blocking_gaps)
            .exit(false));
    }
    resume(git, answered.item.id(), limits, running)
}

fn resume(git: &Git, id: &ItemId, limits: Limits, running: &Lock) -> Result<Reply> {
    let stop = Stop::on_signal()?;
    let item = progress::show(git, std::slice::from_ref(id), limits.jobs(), |shown| {
        work_on(git, id, limits, running, &shown[0], &stop)
    })?;
    reply_for(git, &item)
}

fn work_on(
    git: &Git,
    id: &ItemId,
    limits: Limits,
    running: &Lock,
    progress: &Progress,
    stop: &Stop,
) -> Result<Arc<Item>> {
    let reach = Reach::Everything { jobs: limits.jobs(), fail_fast: limits.fail_fast };
    activity::note_end(git, id, None);
    let outcome = engine::run::run(git, id, reach, running, progress, stop);
    activity::note_end(git, id, outcome.as_ref().err());
    outcome
}

fn reply_for(git: &Git, item: &Item) -> Result<Reply> {
    let report = report::of(item);
    let reply = if question::pending(item).is_some() {
        Reply::new(&report, ui::decision::describe(item)?)
            .with("escalation", escalation::packet(item))
    } else {
        let overview = item_status::status_report(git, item);
        let text = match overview.status {
            Status::Complete | Status::Delivered | Status::Rejected => {
                ui::status::describe(&overview)
            }
            _ => ui::stop::describe(item, &overview),
        };
        Reply::new(&report, text)
    };
    Ok(reply.exit(status(item)))
}
