//! `new`: drafts a handoff, and with `--run` starts it at once.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::run;
use crate::cli::ui::output::{Reply, message, report_error, warn};
use crate::cli::ui::plan;
use crate::cli::ui::progress::Progress;
use crate::cli::ui::table::table;
use crate::engine::commands::convert;
use crate::error::{Error, Result};
use crate::formats::forge::address::IssueName;
use crate::formats::humanize::counted;
use crate::git::Git;
use crate::model::failure::first_few;
use crate::model::id::{ItemId, TaskId};
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Plan, Task, TestsKind};
use crate::ops::handoff_file::HandoffFile;
use crate::ops::intake::hand_over_drafted;
use crate::ops::issue;
use crate::ops::new::{self, Document, Drafted};
use crate::rules::drafting::{Wishes, conversion};
use crate::rules::hint;
use crate::store::{Journal, local};
use crate::sys::stop::Stop;

/// Draft a handoff from a plan, an issue or a paragraph of text
///
/// A handoff is the file that defines an item: one piece of work, such as a feature. With neither
/// --from nor --text, the draft has a TODO for each field that you must fill in.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["from", "text"]))]
pub struct Args {
    /// The item's id, which also names its branch
    item: ItemId,
    /// A plan in any format that `plan` reads, a spec folder, or an issue's number or address
    #[arg(long, value_name = "PATH|ISSUE")]
    from: Option<PathBuf>,
    /// What to do, in a paragraph; it becomes the one task and the one must-have
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Run only these tasks, by id, parent, phase, tag or requirement
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        requires = "from",
        conflicts_with = "text"
    )]
    only: Vec<String>,
    /// Take the tasks from the section with this heading; may be repeated
    #[arg(long, value_name = "HEADING", requires = "from", conflicts_with = "text")]
    section: Vec<String>,
    /// Let tasks with different files run side by side, where the plan gives no order
    #[arg(long, requires = "from", conflicts_with = "text")]
    side_by_side: bool,
    /// Have the implementer's agent write the plan, from a document in any form
    #[arg(long, requires = "from", conflicts_with_all = ["text", "section", "only", "side_by_side", "run"])]
    convert: bool,
    /// The kind of tests that prove the task of --text [default: auto]
    #[arg(long, value_name = "KIND", requires = "text", conflicts_with = "from")]
    tests: Option<TestsKind>,
    /// Run it at once; the drafted files are committed on the item's branch, not in your checkout
    #[arg(long, requires = "source")]
    run: bool,
    /// Work on at most this many tasks at once [default: max_parallel]
    #[arg(short, long, value_name = "N", requires = "run")]
    jobs: Option<NonZeroUsize>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let wishes = Wishes {
            select: self.only.clone(),
            plan_sections: self.section.clone(),
            side_by_side: self.side_by_side,
        };
        let drafted = match (&self.from, &self.text) {
            (Some(path), _) if let Some(name) = issue_named(path)? => {
                self.drafted_from_issue(&git, &name, &wishes)?
            }
            (Some(path), _) if self.convert => {
                converted(&git, &self.item, Document::read(&git, &self.item, path)?)?
            }
            (Some(path), _) => new::from_source(&git, &self.item, path, &wishes)?,
            (_, Some(text)) => {
                new::from_text(&self.item, text, self.tests.unwrap_or(TestsKind::Auto))?
            }
            _ => new::blank(&self.item)?,
        };
        if let Some(item) = Journal::open(&git, &self.item)?.state().filter(|it| it.is_accepted()) {
            message(&format!("there is an item {} already; {}", self.item, hint::start_over(item)));
        }
        if self.run {
            let uncommitted = drafted.uncommitted_sources(&git)?;
            if !uncommitted.is_empty() {
                return Ok(commit_first(&git, &self.item, &uncommitted));
            }
            if !drafted.draft.plan.reading.is_empty() {
                message(reading(&drafted.draft.plan).trim_end());
                plan::print_warnings(&drafted.draft.plan);
            }
            let running = local::take_run_lock(&git, &self.item)?;
            let answered = hand_over_drafted(&git, &drafted, &running)?;
            let next_if_rejected = "mend the gaps, and give the same command again";
            return run::after_intake(
                &git,
                &answered,
                run::Limits { jobs: self.jobs, ..run::Limits::default() },
                &running,
                Some(next_if_rejected),
            );
        }
        let gaps = HandoffFile::parse(drafted.handoff.as_str(), &drafted.text)?.handoff.marked;
        drafted.write(&git)?;
        plan::print_warnings(&drafted.draft.plan);
        let files: Vec<_> = drafted.files().map(|(path, _)| path).collect();
        let next = next_step(&drafted, gaps.is_empty());
        let json = json!({
            "item_id": self.item, "handoff": drafted.handoff, "files": files, "marked_gaps": gaps,
            "warnings": drafted.draft.plan.warnings, "next": next,
            "found": drafted.draft.plan.reading.found, "left_out": drafted.draft.plan.reading.left_out,
        });
        let written: String = files.iter().map(|file| format!("wrote {file}\n")).collect();
        let gaps: String = gaps
            .iter()
            .map(|gap| format!("{}:{}: {} is TODO\n", drafted.handoff, gap.line, gap.key))
            .collect();
        Ok(Reply::new(&json, format!("{written}{}{gaps}next: {next}", summary(&drafted))))
    }

    fn drafted_from_issue(&self, git: &Git, name: &IssueName, wishes: &Wishes) -> Result<Drafted> {
        if !self.section.is_empty() {
            return Err(Error::input("--section does not apply to an issue")
                .hint("choose tasks with --only"));
        }
        let fetched = issue::fetch(git, name)?;
        warn(&fetched.warnings);
        if self.convert {
            return converted(git, &self.item, Document::of_issue(&self.item, fetched));
        }
        for line in &fetched.tasks.left_out {
            message(&format!("left out: {line}"));
        }
        new::from_issue(&self.item, fetched, wishes)
    }
}

/// The issue that `--from` names, unless there is a file of that name.
fn issue_named(path: &Path) -> Result<Option<IssueName>> {
    let text = path.to_string_lossy();
    if path.exists() {
        return Ok(None);
    }
    let name = IssueName::parse(&text);
    if name.is_none() && (text.starts_with("https://") || text.starts_with("http://")) {
        return Err(Error::input("--from has an address that is no issue's")
            .hint("an issue's ends in /issues/NUMBER"));
    }
    Ok(name)
}

fn converted(git: &Git, item: &ItemId, document: Document) -> Result<Drafted> {
    // The agent's work costs money, so a name that is taken is refused first.
    new::ensure_unused(git, item)?;
    let made = convert::run(git, item, &document, &Progress::start(), &Stop::on_signal()?)?;
    new::from_conversion(item, document, made)
}

/// How the plan was read. An agent's tasks are listed, since no file of the user's shows them.
fn reading(read: &Plan) -> String {
    let mut text = plan::headline(read) + "\n";
    if read.format == Format::Native && !read.reading.is_empty() {
        let head = ["task", "state", "waits for", "lines", "title"].map(str::to_owned);
        let row = |task: &Task| {
            let state = if task.is_open() { task.tests.as_str() } else { task.mark.as_str() };
            let needs: Vec<_> = task.needs.iter().map(TaskId::as_str).collect();
            let lines = conversion::pointer(task).to_owned();
            [task.id.to_string(), state.to_owned(), needs.join(" "), lines, task.title.clone()]
        };
        text += &table([head].into_iter().chain(read.tasks.iter().map(row)));
    }
    if !read.reading.left_out.is_empty() {
        text += &format!("left out:\n{}", plan::left_out(&read.reading.left_out));
    }
    text
}

/// The refusal to run from `files` that are not committed, with the command that commits them and
/// then repeats this one.
fn commit_first(git: &Git, item: &ItemId, files: &[RepoPath]) -> Reply {
    let is_at_root = std::env::current_dir().is_ok_and(|here| here == git.root);
    let from_root = if is_at_root { "" } else { ":/" };
    let paths: Vec<_> = files.iter().map(|it| hint::quoted(&format!("{from_root}{it}"))).collect();
    let paths = paths.join(" ");
    let subject = hint::quoted(&format!("Prepare {item}"));
    let words = std::env::args_os().skip(1).map(|word| hint::quoted(&word.to_string_lossy()));
    let again = words.collect::<Vec<_>>().join(" ");
    let next = format!(
        "git add -- {paths} && git commit -m {subject} -- {paths} && git exec-lead {again}"
    );
    let message =
        format!("an item starts from a commit, and this is not committed: {}", first_few(files));
    report_error(&Error::refused(message)).text(format!("next: {next}")).with("next", next)
}

/// What the plan became in the draft. Empty for a blank handoff.
fn summary(Drafted { draft, .. }: &Drafted) -> String {
    if draft.plan.tasks.is_empty() {
        return String::new();
    }
    let is_derived = draft.must_have.iter().any(|requirement| requirement.derived);
    let mut lines = vec![
        reading(&draft.plan).trim_end().to_owned(),
        counted(draft.must_have.len(), "must-have")
            + if is_derived { ", derived from the tasks' titles" } else { "" },
    ];
    if !draft.checklist.is_empty() {
        lines.push(format!(
            "{} that no task links, for the validator",
            counted(draft.checklist.len(), "requirement")
        ));
    }
    for (task, files) in &draft.grants {
        let files: Vec<_> = files.iter().map(ToString::to_string).collect();
        lines.push(format!(
            "task {task} names protected files, and is granted them: {}",
            files.join(", ")
        ));
    }
    if !draft.plan.tasks.iter().any(|task| task.is_open()) {
        lines.push(
            "no task is open, so a run only reviews what is there; --only ID opens a skipped one"
                .to_owned(),
        );
    }
    lines.join("\n") + "\n"
}

fn next_step(drafted: &Drafted, is_filled_in: bool) -> String {
    let handoff = shlex::try_quote(drafted.handoff.as_str()).unwrap_or_default();
    let fill = if is_filled_in { "" } else { "fill in each TODO, " };
    format!("{fill}commit .exec-lead and the sources, then: git exec-lead run {handoff}")
}
