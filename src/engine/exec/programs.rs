//! Checks that the programs and scripts which the policy names can be started on this machine.

use std::ffi::OsStr;
use std::path::Path;

use super::executor::Executor;
use super::pool::{Lease, Pool};
use super::{environment, logs, setup};
use crate::error::{Context, Error, Place, Result};
use crate::formats::{config, shell};
use crate::model::config::CONFIG_PATH;
use crate::model::evidence::Evidence;
use crate::model::files::Files;
use crate::model::id::Oid;
use crate::model::member::Member;
use crate::model::path::RepoPath;
use crate::model::results::Exit;
use crate::model::role::Role;
use crate::model::run_time::Occupation;
use crate::rules::environment::symptoms;
use crate::store::local;
use crate::sys::stop::Stop;

/// An error for each command that cannot start: those of the members of `roles` and, if
/// `with_suites`, those of the suites. It looks in a worktree after `setup`, which may install them.
pub fn missing(
    executor: &Executor,
    commit: &Oid,
    roles: &[Role],
    with_suites: bool,
    stop: &Stop,
) -> Result<Vec<Error>> {
    let lease = Lease::take(executor, Pool::Suites, &[])?;
    let log = local::suite_log(executor.git, &executor.item, &executor.git.tree_of(commit)?);
    let prepare = if with_suites { setup::prepare_with_retry } else { setup::prepare };
    let failed =
        executor.timesheet.count(Occupation::Setup, || prepare(&lease, commit, &log, stop))?;
    if with_suites && let Some(failed) = failed {
        let fault =
            Error::environment(failed.failure.summary).at(place_of(executor, commit, "setup"));
        return Ok(vec![logs::with_output(fault, &log)]);
    }

    let mut commands = Vec::new();
    for role in roles {
        for command in executor.config.members_of(*role).filter_map(Member::program) {
            commands.push((member_for(*role), executor.workspace.clone(), command.to_owned()));
        }
    }
    if with_suites {
        for (dir, command) in executor.suites.commands() {
            commands.push(("the suite".to_owned(), dir, command));
        }
    }

    let search_path = environment::search_path(executor, &lease.worktree);
    let mut faults = Vec::new();
    for (user, dir, command) in commands {
        let Some(needs) = shell::needs(&command) else { continue };
        if let Some(Missing { name, problem, remedy }) =
            find(&lease.dir(&dir)?, &search_path, &needs)?
        {
            let fault = Error::environment(format!("{user} needs `{name}`, which {problem}"));
            faults.push(fault.at(place_of(executor, commit, name)).hint(remedy));
        }
    }
    Ok(faults)
}

fn member_for(role: Role) -> String {
    format!("the member for {role}")
}

/// The role whose member an error of [`missing`] is about. Only its words tell that, since it may have
/// come from a node.
pub fn role_of(fault: &Error) -> Option<Role> {
    let is_named = |role: &Role| fault.message.contains(&format!("{} needs ", member_for(*role)));
    Role::ALL.iter().copied().find(is_named)
}

/// If the check `name` has failed because a program is missing, a note for the suite's log that says so.
///
/// A check is judged by running it, since it may start its program through npm or make, or use one
/// that the suite has built.
pub(super) fn note_on_check(name: &str, exit: Exit, output: &str) -> Option<String> {
    let said = symptoms::missing_program(exit, &console::strip_ansi_codes(output))?;
    Some(format!("{}{said}", cannot_start(name)))
}

fn cannot_start(check: &str) -> String {
    format!("the check `{check}` cannot start: ")
}

/// Fails if `log` has such a note for a check that failed in `evidence`. That check would otherwise
/// count as an old failure, and never hold anything back.
pub fn ensure_checks_started(executor: &Executor, evidence: &Evidence, log: &Path) -> Result<()> {
    let mut faults = Vec::new();
    for name in &evidence.failed_checks {
        let mut notes = logs::notes_in(log).into_iter();
        if let Some(note) = notes.find(|note| note.starts_with(&cannot_start(name))) {
            faults.push((name, note));
        }
    }
    let Some((first, _)) = faults.first() else { return Ok(()) };
    let command = executor.config.checks.get(*first).unwrap_or(first);
    let notes: Vec<_> = faults.iter().map(|(_, note)| note.as_str()).collect();
    Err(Error::environment(notes.join("\n"))
        .at(place_of(executor, &evidence.commit, command))
        .hint(
            "install what is missing, have `setup` install it, or take the check out of [checks]",
        ))
}

/// The line of the configuration that holds `word`.
fn place_of(executor: &Executor, commit: &Oid, word: &str) -> Place {
    let text = executor.git.tree(commit).text(&RepoPath::from_git(CONFIG_PATH)).unwrap_or_default();
    Place::new(CONFIG_PATH, config::line_of(&text, word))
}

struct Missing<'a> {
    name: &'a str,
    problem: &'static str,
    remedy: String,
}

/// The first of a command's `needs` that is not there, if the command is started in `dir`.
fn find<'a>(
    dir: &Path,
    search_path: &OsStr,
    needs: &'a shell::Needs,
) -> Result<Option<Missing<'a>>> {
    let not_committed = |name: &'a str| Missing {
        name,
        problem: "does not exist in a fresh worktree",
        remedy: format!("commit {name}: commands run in a clean checkout, from workspace_path"),
    };
    let name = needs.program.as_str();
    if name.contains('/') {
        let path = dir.join(name);
        if !path.is_file() {
            return Ok(Some(not_committed(name)));
        }
        if rustix::fs::access(&path, rustix::fs::Access::EXEC_OK).is_err() {
            let commit = if path.starts_with(dir) { ", and commit that" } else { "" };
            let remedy = format!("chmod +x {name}{commit}");
            return Ok(Some(Missing { name, problem: "is not executable", remedy }));
        }
    } else {
        // The shell is asked, since only it knows its own keywords and built-in commands.
        let answer = std::process::Command::new("sh")
            .args(["-c", "command -v \"$1\"", "sh", name])
            .current_dir(dir)
            .env("PATH", search_path)
            .output();
        if !answer.cannot("run `sh`")?.status.success() {
            let remedy = format!("install {name}, or mend the command");
            return Ok(Some(Missing { name, problem: "is not on PATH", remedy }));
        }
    }
    Ok(needs.script.as_deref().filter(|script| !dir.join(script).exists()).map(not_committed))
}
