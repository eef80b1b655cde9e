//! `run`: takes an item as far as it can go, after the intake of its handoff if a file is named.

use std::num::NonZeroUsize;
use std::path::Path;

use crate::cli::ui::output::{self, Reply, message};
use crate::cli::ui::{self, events, intake, progress};
use crate::engine::{self, run::Reach};
use crate::error::{Error, Kind, Result};
use crate::git::Git;
use crate::model::id::ItemId;
use crate::model::item::Status;
use crate::ops::handoff_file::HandoffFile;
use crate::ops::intake::{Answered, hand_over};
use crate::ops::query;
use crate::rules::oversight::question;
use crate::rules::oversight::status::status;
use crate::store::{self, local};
use crate::sys::lock::Lock;
use crate::sys::stop::Stop;
use crate::views::{escalation, report};

/// Run an item's tasks; run it again to resume
///
/// Starts the members, tests their work, and puts what passes on the item's branch. You can press
/// Ctrl-C at any time.
#[derive(clap::Args)]
pub struct Args {
    /// An item's id, or a handoff file, which goes through intake first
    #[arg(value_name = "ITEM|FILE")]
    item_or_file: String,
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

impl Args {
    pub fn run(self) -> Result<Reply> {
        self.stream.start();
        match self.start_or_resume() {
            Err(error) if error.kind == Kind::Environment => {
                let argument = shlex::try_quote(&self.item_or_file).unwrap_or_default();
                let next = format!("next: mend that, then: git exec-lead run {argument}");
                Ok(output::report_error(&error).text(next))
            }
            result => result,
        }
    }

    fn start_or_resume(&self) -> Result<Reply> {
        let git = Git::discover()?;
        let limits = self.limits;
        let path = Path::new(&self.item_or_file);
        crate::ops::team::catch_up(&git)?;
        let is_known = store::items(&git)?.iter().any(|id| id.as_str() == self.item_or_file);
        let looks_like_file = self.item_or_file.contains('/')
            || path.extension().is_some_and(|end| end == "yaml" || end == "yml");
        if !is_known && (looks_like_file || path.is_file()) {
            return from_file(&git, path, limits);
        }
        let id: ItemId = self.item_or_file.parse().map_err(Error::input)?;
        // An unknown item is refused before a lock is made for it.
        query::item(&git, &id)?;
        resume(&git, &id, limits, &local::take_run_lock(&git, &id)?)
    }
}

/// Takes the handoff in `file` through intake, and runs its item.
pub fn from_file(git: &Git, file: &Path, limits: Limits) -> Result<Reply> {
    let submission = HandoffFile::read(git, file)?;
    let id = submission.item_id().clone();
    let running = local::take_run_lock(git, &id)?;
    after_intake(git, &hand_over(git, submission, Some(&running))?, limits, &running, None)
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
    let jobs = limits.jobs.map(NonZeroUsize::get);
    let item = progress::show(git, id, jobs, |progress| {
        engine::run::run(
            git,
            id,
            Reach::Everything { jobs, fail_fast: limits.fail_fast },
            running,
            progress,
            &stop,
        )
    })?;
    let report = report::of(&item);
    let reply = if question::pending(&item).is_some() {
        Reply::new(&report, ui::decision::describe(&item)?)
            .with("escalation", escalation::packet(&item))
    } else {
        let overview = query::status_report(git, &item);
        let text = match overview.status {
            Status::Complete | Status::Delivered | Status::Rejected => {
                ui::status::describe(&overview)
            }
            _ => ui::stop::describe(&item, &overview),
        };
        Reply::new(&report, text)
    };
    Ok(reply.exit(status(&item)))
}
