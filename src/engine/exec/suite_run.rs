//! One run of the suites on this machine, in a worktree that no member is ever given.

use std::cell::{Cell, RefCell};
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::command::Command;
use super::executor::Executor;
use super::folders::Folder;
use super::pool::Lease;
use super::ports::Observed;
use super::purpose::Purpose;
use super::{logs, programs, setup, warm};
use crate::error::{Context, Result};
use crate::model::config::Config;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::{Report, Results};
use crate::model::run_time::Occupation;
use crate::model::scope::Selection;
use crate::model::time::Span;
use crate::rules::environment::symptoms;
use crate::rules::proof::flakiness;
use crate::suites::junit_failures::{self, Failed};
use crate::suites::{CommandOutput, Shell};
use crate::sys::stop::Stop;
use crate::sys::{clock, disk, files, text};

/// Some runners give their results in their output, so much more of it is kept than of a member's.
const OUTPUT_BYTES: u64 = 32 << 20;
/// This much of each report is searched for failures, and for a clash of ports.
const SEARCHED_REPORT_BYTES: u64 = 16 << 20;

/// Whether the configured checks run too. They run only after the whole suite, since a check may
/// read what the suite left behind, such as its coverage.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Extent {
    Suites,
    SuitesAndChecks,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub wanted: Selection,
    pub extent: Extent,
    /// The time limit of each command that has none of its own.
    pub timeout: Span,
}

impl Request {
    /// The time limit of a command whose `own` limit this is. Broken code is never waited for longer
    /// than the request says.
    fn limit(&self, own: Option<Span>) -> Span {
        match own {
            Some(own) if self.wanted.is_trial => own.min(self.timeout),
            own => own.unwrap_or(self.timeout),
        }
    }

    /// What the time of this run counts for.
    pub fn occupation(&self) -> Occupation {
        if self.wanted.is_trial { Occupation::Breaks } else { Occupation::Suites }
    }

    /// How long the run takes if every command takes all of its time.
    pub fn longest(&self, config: &Config) -> Span {
        let suites = config.all_suites().map(|(_, suite)| self.limit(suite.timeout));
        let checks = config.checks.keys().map(|_| self.timeout);
        Span(suites.chain(checks).map(|limit| limit.0).sum())
    }
}

#[derive(Serialize, Deserialize)]
pub struct SuiteRun {
    pub results: Results,
    pub took: Span,
}

/// Runs the suites on `commit`, and writes their output to `log`.
pub fn run(
    executor: &Executor,
    commit: &Oid,
    request: &Request,
    log: &Path,
    stop: &Stop,
) -> Result<SuiteRun> {
    let is_whole = request.wanted.scope.is_whole();
    executor
        .ports
        .run_suites(executor.git, is_whole, stop, || run_once(executor, commit, request, log, stop))
}

fn run_once(
    executor: &Executor,
    commit: &Oid,
    request: &Request,
    log: &Path,
    stop: &Stop,
) -> Result<Observed<SuiteRun>> {
    files::remove(log)?;
    let lease = Lease::take_for_tests(executor, &request.wanted.scope)?;
    let reports = Folder::Reports.of(&lease.worktree);
    let shell = WorktreeShell {
        lease: &lease,
        request,
        reports: &reports,
        log,
        stop,
        clashes: Cell::default(),
        notes: RefCell::default(),
    };
    let mut run = shell.run_suites(commit);
    if let Ok(SuiteRun { results, .. }) = &run
        && request.wanted.scope.is_whole()
        && !request.wanted.is_trial
        && warm::discard_if_in_doubt(executor, results)?
    {
        lease.worktree.remove()?;
        files::remove(log)?;
        run = shell.run_suites(commit);
    }
    if !lease.worktree.exists() {
        // Someone deleted the worktree meanwhile. If that happens again, it is the tests that do it.
        run = shell.run_suites(commit);
    }
    disk::ensure_room(&executor.folder)?;
    let run = run?;
    let has_failed = run.results.fault().is_some() || flakiness::excuses_anything(&run.results);
    let mut clashes = shell.clashes.get();
    if has_failed && clashes == 0 {
        clashes =
            reports_in(&reports).flat_map(text::pieces).map(|it| symptoms::port_clashes(&it)).sum();
    }
    Ok(Observed { run, has_failed, clashes })
}

/// Some runners print nothing of a failure, and describe it only in their report. A report may be large,
/// and several suites run at once, so none is read into memory whole.
fn reports_in(folder: &Path) -> impl Iterator<Item = impl BufRead> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let reports = entries.filter(|entry| entry.file_type().is_file());
    let files = reports.flat_map(|entry| fs::File::open(entry.path()));
    files.map(|file| BufReader::new(file.take(SEARCHED_REPORT_BYTES)))
}

/// Runs the commands that the test runners ask for.
struct WorktreeShell<'a> {
    lease: &'a Lease<'a>,
    request: &'a Request,
    reports: &'a Path,
    log: &'a Path,
    stop: &'a Stop,
    /// How often the commands have said that a port was taken.
    clashes: Cell<usize>,
    /// The lines that are to end the log, where no long output can push them out of sight.
    notes: RefCell<Vec<String>>,
}

impl WorktreeShell<'_> {
    fn run_suites(&self, commit: &Oid) -> Result<SuiteRun> {
        let Executor { git, suites, timesheet, .. } = self.lease.executor;
        let mut build_failure = None;
        let prepare = || setup::prepare(self.lease, commit, self.log, self.stop);
        if let Some(failed) = timesheet.count(Occupation::Setup, prepare)? {
            if !failed.builds_the_project {
                return Ok(SuiteRun {
                    results: Results::failed(failed.failure),
                    took: Span::default(),
                });
            }
            build_failure = Some(failed.failure);
        }
        let started = Instant::now();
        let files = git.tree(commit);
        files::remove(self.reports)?;
        fs::create_dir_all(self.reports)
            .cannot(format_args!("create {}", self.reports.display()))?;
        let run = || suites.run(&self.request.wanted, &files, self);
        let mut results = timesheet.count(self.request.occupation(), run)?;
        results.unbuilt = build_failure;
        if results.reports.iter().any(Report::any_failed) {
            self.log_reported_failures()?;
        }
        if self.request.extent == Extent::SuitesAndChecks {
            results.checks = timesheet.count(Occupation::Suites, || suites.check(self))?;
            for note in self.notes.take() {
                logs::add_note(self.log, &note)?;
            }
        }
        files.checked(SuiteRun { results, took: Span::measured(clock::elapsed(started)) })
    }

    /// Adds to the log those failures of JUnit reports that the runner has not printed.
    fn log_reported_failures(&self) -> Result<()> {
        let printed = logs::end_of(self.log);
        for Failed { test, text } in reports_in(self.reports).flat_map(junit_failures::read) {
            if !printed.contains(text.lines().next().unwrap_or_default()) {
                text::append(self.log, format!("\nFAIL {test}\n{text}\n").as_bytes())?;
            }
        }
        Ok(())
    }
}

impl Shell for WorktreeShell<'_> {
    fn root(&self) -> &Path {
        &self.lease.worktree.path
    }

    fn scratch(&self) -> &Path {
        self.reports
    }

    fn run(
        &self,
        dir: &RepoPath,
        script: &str,
        env: &[(String, String)],
        timeout: Option<Span>,
    ) -> Result<CommandOutput> {
        // Other runs on the same tree add to the shared log too, so results are read from this file.
        let own_log = Folder::Provided.of(&self.lease.worktree).join("output.log");
        files::remove(&own_log)?;
        let mut variables = self.lease.variables();
        variables.extend(env.iter().map(|(name, value)| (name.clone(), value.into())));
        let command = Command {
            purpose: Purpose::Suite(&self.lease.worktree),
            script,
            dir: &self.lease.dir(dir)?,
            env: variables,
            timeout: self.request.limit(timeout),
            log: &own_log,
            log_limit: OUTPUT_BYTES,
        };
        let finished = command.run(self.lease.executor, self.stop)?;
        let bytes = fs::read(&own_log).cannot("read a suite's output")?;
        text::append(self.log, &bytes)?;
        let output = String::from_utf8_lossy(&bytes).into_owned();
        self.clashes.update(|count| count + symptoms::port_clashes(&output));
        for (name, line) in &self.lease.executor.config.checks {
            if line == script {
                self.notes.borrow_mut().extend(programs::note_on_check(
                    name,
                    finished.exit,
                    &output,
                ));
            }
        }
        Ok(CommandOutput { exit: finished.exit, output })
    }
}
