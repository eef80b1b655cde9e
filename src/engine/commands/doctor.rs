//! `doctor`: says what is missing before an item can run here.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::repair;
use crate::engine::cluster::Cluster;
use crate::engine::exec::{Executor, pool, programs, unconfined};
use crate::engine::results::{SuiteResults, first_run};
use crate::engine::run::prerequisites;
use crate::error::{Error, Place, Result};
use crate::formats;
use crate::formats::humanize::counted;
use crate::git::Git;
use crate::git::program::Call;
use crate::model::config::{CONFIG_PATH, Config};
use crate::model::id::{ItemId, Oid};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::ops::Listener;
use crate::ops::handoff_file::HandoffFile;
use crate::sys::stop::Stop;
use crate::sys::text;

/// The first version whose `git merge-tree` has the options that the queue uses.
const OLDEST_GIT: (u32, u32) = (2, 39);

/// `doctor` names its worktrees and logs as if they belonged to an item of this name.
pub(super) const ITEM_NAME: &str = "=doctor";

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub hints: Vec<String>,
}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    /// Adds a line for `result`, and returns its value if it is no error.
    fn add<T>(
        &mut self,
        name: &str,
        result: Result<T>,
        show: impl FnOnce(&T) -> String,
    ) -> Option<T> {
        let (detail, hints) = match &result {
            Ok(found) => (show(found), Vec::new()),
            Err(fault) => (fault.to_string(), fault.hints.clone()),
        };
        self.0.push(Check { name: name.to_owned(), ok: result.is_ok(), detail, hints });
        result.ok()
    }

    fn fail(&mut self, name: &str, fault: Error) {
        self.add::<()>(name, Err(fault), |()| String::new());
    }

    /// As [`Self::fail`], and takes the place of the line that has called `name` ok.
    fn fail_after_all(&mut self, name: &str, fault: Error) {
        self.fail(name, fault);
        if let Some(at) = self.0.iter().position(|check| check.ok && check.name == name) {
            self.0.swap_remove(at);
        }
    }
}

pub fn examine(git: &Git, listener: &dyn Listener, stop: &Stop) -> Vec<Check> {
    let mut checks = Checks::default();
    checks.add("git", git_version(git), String::clone);
    checks.add("identity", git.identity(), |(name, email)| format!("{name} <{email}>"));
    let head =
        checks.add("commits", git.head(), |(commit, _)| format!("HEAD is {}", commit.short()));
    let mut mended = Vec::new();
    checks.add("state", repair::all(git, &mut mended), |items| counted(*items, "item"));
    for line in mended {
        checks.add("repaired", Ok(line), String::clone);
    }
    let Some(config) = checks.add("configuration", read_config(git), |_| CONFIG_PATH.to_owned())
    else {
        return checks.0;
    };
    if git.uncommitted(&[RepoPath::from_git(CONFIG_PATH)]).is_ok_and(|changed| !changed.is_empty())
    {
        checks.fail(
            "configuration",
            Error::input(format!("{CONFIG_PATH} is not committed as it stands"))
                .hint(format!("git add {CONFIG_PATH} && git commit")),
        );
    }
    checks.add("confinement", Ok(confinement(git, &config)), String::clone);
    for role in Role::ALL {
        let absent = || {
            Error::input(format!("the role {role} has no member"))
                .hint(format!("set `command` under [roles.{role}] in {CONFIG_PATH}"))
        };
        checks.add(role.as_str(), config.members_of(*role).next().ok_or_else(absent), |member| {
            member.program().unwrap_or("by hand").to_owned()
        });
    }
    if config.all_suites().next().is_none() {
        checks.fail(
            "suite",
            Error::input("no test suite is configured")
                .at(Place::new(CONFIG_PATH, 1))
                .hint("add a [test] section with a `runner`"),
        );
    } else if let Some((commit, _)) = head {
        for workspace in workspaces(git) {
            let tried =
                try_commands(git, &config, &workspace, &commit, &mut checks, listener, stop);
            if let Err(fault) = tried {
                checks.fail("worktrees", fault);
            }
        }
    }
    checks.0
}

/// An item can still run on a system without confinement, so this informs and never fails.
fn confinement(git: &Git, config: &Config) -> String {
    match (unconfined::reason(config), unconfined::exposure(config, git)) {
        (Some(reason), _) => {
            format!("OFF: members and suites run unconfined, with all your rights: {reason}")
        }
        (None, Some(exposure)) => format!("on, but {exposure}"),
        (None, None) => "on".to_owned(),
    }
}

fn git_version(git: &Git) -> Result<String> {
    let text = Call::as_user(&git.root, &["version"]).text()?;
    let mut numbers = text.split([' ', '.']).filter_map(|part| part.parse::<u32>().ok());
    if numbers.next().zip(numbers.next()).is_some_and(|version| version < OLDEST_GIT) {
        return Err(Error::environment(format!("{text} is too old"))
            .hint(format!("install git {}.{} or newer", OLDEST_GIT.0, OLDEST_GIT.1)));
    }
    Ok(text)
}

pub(super) fn read_config(git: &Git) -> Result<Config> {
    let path = git.root.join(CONFIG_PATH);
    if !path.exists() {
        return Err(Error::input(format!("there is no {CONFIG_PATH}")).hint("git exec-lead init"));
    }
    formats::config::read(&text::read(&path, CONFIG_PATH, text::MAX_FILE_BYTES)?)
}

/// The workspace paths that the project's handoffs name. With no handoffs, it is the repository's root.
fn workspaces(git: &Git) -> BTreeSet<RepoPath> {
    let files =
        std::fs::read_dir(git.root.join(".exec-lead/handoffs")).into_iter().flatten().flatten();
    let named: BTreeSet<_> = files
        .filter_map(|file| Some(HandoffFile::read(git, &file.path()).ok()?.handoff.workspace))
        .collect();
    if named.is_empty() { [RepoPath::root()].into() } else { named }
}

/// Looks for each configured command and runs the suite, as a run would do at its start.
fn try_commands(
    git: &Git,
    config: &Config,
    workspace: &RepoPath,
    commit: &Oid,
    checks: &mut Checks,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<()> {
    let name: ItemId = ITEM_NAME.parse().map_err(Error::input)?;
    let executor = Arc::new(Executor::new(git, &name, config, workspace));
    let cluster = Cluster::of(&executor, commit, listener);
    let results = SuiteResults::new(executor.clone(), cluster.clone());
    let mut examine = || {
        for fault in prerequisites::missing_programs(
            &executor,
            cluster.as_deref(),
            commit,
            Role::ALL,
            true,
            stop,
        )? {
            match programs::role_of(&fault) {
                Some(role) => checks.fail_after_all(role.as_str(), fault),
                None => checks.fail("commands", fault),
            }
        }
        let evidence = results.baseline(commit, stop)?.evidence;
        let usable = first_run::ensure_usable(&results, &evidence, listener);
        checks.add("suite", usable, |()| format!("{evidence} at HEAD, in {workspace}"));
        Ok(())
    };
    let examined = examine();
    examined.and(pool::remove_unused(&executor))
}
