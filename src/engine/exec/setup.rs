//! Makes a worktree ready for commands, and runs `setup` there whenever its inputs have changed.

use std::path::Path;
use std::time::Instant;

use super::command::Command;
use super::executor::Executor;
use super::pool::Lease;
use super::purpose::Purpose;
use super::setup_record::{Record, digest_of_inputs, is_obvious_input, words_of_scripts};
use super::{copies, logs, python, siblings, stale_builds, warm};
use crate::error::{Error, Result};
use crate::git::ignored;
use crate::git::worktree::Worktree;
use crate::model::failure::{Failure, FailureKind};
use crate::model::files::Files;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::Exit;
use crate::model::time::Span;
use crate::store::local;
use crate::sys::stop::Stop;
use crate::sys::{files, read_tracker};

const TIMEOUT: Span = Span::minutes(60);
const LOG_BYTES: u64 = 1 << 20;

pub struct Failed {
    pub failure: Failure,
    /// `setup` reads source files, so it may have failed only because a new test uses code that is
    /// not written yet.
    pub builds_the_project: bool,
}

/// Checks `commit` out, and runs `setup` if it is due. Returns the failure of `setup`, if it failed.
/// Its output is added to `log`.
pub fn prepare(lease: &Lease, commit: &Oid, log: &Path, stop: &Stop) -> Result<Option<Failed>> {
    let Lease { executor, worktree, .. } = lease;
    let started = Instant::now();
    let is_new = !worktree.is_private() || warm::is_half_filled(worktree);
    if is_new {
        warm::create_worktree(executor, worktree, commit)?;
    }
    let record = Record::of(worktree);
    let is_current = digest_of_inputs(executor, commit, &record.read)? == record.digest;
    let is_stale = !is_current && !record.made.is_empty();
    let made = if is_current { record.made.as_slice() } else { &[] };
    if !is_new || is_stale {
        worktree.reset(commit, &[&executor.suites.caches(), made].concat())?;
    }
    stale_builds::remove(executor, worktree, commit, made)?;
    copies::bring(executor, worktree, commit)?;
    siblings::link(executor, commit)?;
    tracing::debug!(is_new, seconds = started.elapsed().as_secs_f64(), "worktree ready");
    let has_new_python = python::provide(executor, worktree, commit, log, stop)?;
    if is_current && !has_new_python {
        return Ok(None);
    }
    Record::remove(worktree)?;
    if !executor.config.has_setup() {
        return Ok(None);
    }
    run_and_record(lease, commit, record, log, stop)
}

/// As [`prepare`], but a `setup` that fails gets a second try, since downloads fail by chance.
/// `log` then holds the output of the last try alone.
pub fn prepare_with_retry(
    lease: &Lease,
    commit: &Oid,
    log: &Path,
    stop: &Stop,
) -> Result<Option<Failed>> {
    files::remove(log)?;
    let failed = prepare(lease, commit, log, stop)?;
    if failed.is_some() && lease.executor.config.run.flaky_reruns > 0 {
        files::remove(log)?;
        return prepare(lease, commit, log, stop);
    }
    Ok(failed)
}

/// As [`prepare`], but a failure of `setup` is an error of the environment. There are two exceptions:
/// before there is a project `setup` cannot work, and a build that fails is for the member to mend.
pub fn prepare_for_member(
    lease: &Lease,
    commit: &Oid,
    has_project: bool,
    stop: &Stop,
) -> Result<()> {
    let folder = local::item_dir(lease.executor.git, &lease.executor.item);
    let log = folder.join(format!("setup-{}.log", lease.number));
    files::remove(&log)?;
    if !has_project {
        prepare(lease, commit, &log, stop)?;
    } else if let Some(failed) = prepare_with_retry(lease, commit, &log, stop)?
        && !failed.builds_the_project
    {
        return Err(logs::with_output(Error::environment(failed.failure.summary), &log));
    }
    Ok(())
}

/// Gitignore patterns of the untracked files in `worktree` that are not a member's work: what the
/// runners leave behind, what `setup` made, and what was copied from the user's checkout.
pub fn ignored_patterns(executor: &Executor, worktree: &Worktree) -> Vec<String> {
    let suites = &executor.suites;
    [suites.leftovers(), Record::of(worktree).made, copies::patterns(executor)].concat()
}

/// Runs `setup`, and notes which files it read and which it made.
fn run_and_record(
    lease: &Lease,
    commit: &Oid,
    mut record: Record,
    log: &Path,
    stop: &Stop,
) -> Result<Option<Failed>> {
    let Lease { executor, worktree, .. } = lease;
    let suites = &executor.suites;
    let files = executor.git.tree(commit);
    let tracked = files.checked(files.paths())?;
    worktree.postdate_own_index();
    let watch =
        read_tracker::ReadTracker::start(&worktree.path, tracked, &worktree.sibling_path("setup"));
    let target = suites.cargo_target();
    let last_build = || files::last_change(&worktree.path.join(target.as_ref()?.as_str()));
    let build_before = last_build();
    let failure = run_scripts(lease, log, stop)?;
    let read = watch.finish();
    // Whatever `setup` did to tracked files is undone.
    worktree.refresh_index()?;
    worktree.check_out(commit)?;

    let mut litter = suites.leftovers();
    litter.retain(|pattern| !suites.caches().contains(pattern));
    let mut made = worktree.untracked(&litter)?;
    // Cargo's builds may have come from the warm copy, or from an earlier run of the suite.
    if let Some(target) = &target
        && last_build() == build_before
        && !record.made.contains(&ignored::pattern_for(&format!("{target}/")))
    {
        made.retain(|path| *path != format!("{target}/"));
    }
    copies::replace_links(executor, worktree, commit, &made)?;
    record.made = made.iter().map(|path| ignored::pattern_for(path)).collect();

    // Some disks keep no access times. If `setup` made only installed dependencies there, it is taken
    // to have read no source. If it made anything else, that may be built from any file.
    let read = match read {
        Some(read) => read,
        None if worktree.untracked(&suites.leftovers())?.is_empty() => Vec::new(),
        None => tracked.iter().collect(),
    };
    let words = words_of_scripts(executor);
    let further = read.into_iter().filter(|path| !is_obvious_input(executor, &words, path));
    record.read.extend(further.map(RepoPath::to_string));
    record.digest = match failure {
        Some(_) => "failed".to_owned(),
        None => digest_of_inputs(executor, commit, &record.read)?,
    };
    record.save(worktree)?;

    let is_source = |path: &String| suites.iter().any(|it| it.is_source(&RepoPath::from_git(path)));
    Ok(failure
        .map(|failure| Failed { failure, builds_the_project: record.read.iter().any(is_source) }))
}

/// Runs the `setup` of each suite, and stops at the first that fails.
fn run_scripts(lease: &Lease, log: &Path, stop: &Stop) -> Result<Option<Failure>> {
    let executor = lease.executor;
    for (name, suite) in executor.config.all_suites() {
        let Some(script) = &suite.setup else { continue };
        let dir = lease.dir(&executor.workspace.join(suite.dir.as_str()).map_err(Error::input)?)?;
        let command = Command {
            purpose: Purpose::Setup(&lease.worktree),
            script,
            dir: &dir,
            env: lease.variables(),
            timeout: TIMEOUT,
            log,
            log_limit: LOG_BYTES,
        };
        let how = match command.run(executor, stop)?.exit {
            Exit::Code(0) => continue,
            Exit::Code(code) => format!("exited with {code}"),
            Exit::Signal(signal) => format!("was ended by signal {signal}"),
            Exit::TimedOut => format!("timed out after {TIMEOUT}"),
        };
        let summary = format!("the setup of `{name}` ({script}) {how}");
        return Ok(Some(Failure::new(FailureKind::Dependency, summary)));
    }
    Ok(None)
}
