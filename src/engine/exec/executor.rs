//! What all commands of one item share on this machine: the policy, the suites and a folder for worktrees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use parking_lot::Mutex;

use super::interpreters::Interpreter;
use super::ports::Ports;
use super::timesheet::Timesheet;
use super::unconfined::Unconfined;
use crate::error::Result;
use crate::git::Git;
use crate::model::config::Config;
use crate::model::id::{ItemId, digest};
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::model::scope::Scope;
use crate::rules::environment::warm::Trial;
use crate::store::local;
use crate::suites::Suites;

pub struct Executor<'a> {
    pub git: &'a Git,
    pub item: ItemId,
    pub config: Config,
    /// The handoff's `workspace_path`: the folder of the repository in which commands run.
    pub workspace: RepoPath,
    pub suites: Suites,
    /// Every process gets a mark that starts with this, so that a later run can find any that survive.
    pub owner: String,
    /// The folder that holds the item's worktrees.
    pub folder: PathBuf,
    pub unconfined: Unconfined,
    pub timesheet: Timesheet,
    /// The user's Python environments. They are looked for when a worktree first needs them.
    pub(super) interpreters: OnceLock<Vec<Interpreter>>,
    /// What `.worktreeinclude` lists. It too is looked for when a worktree first needs it.
    pub(super) included: OnceLock<Result<BTreeMap<RepoPath, PathBuf>>>,
    pub(super) ports: Ports,
    /// The tests that last ran in each of the suites' worktrees, by its number.
    pub(super) last_scopes: Mutex<BTreeMap<u32, Scope>>,
    /// Whether new worktrees start from the warm copy. Commands that check the lead's work start cold.
    pub(super) starts_warm: bool,
    pub(super) warm_copy_on_trial: Mutex<Trial>,
}

impl<'a> Executor<'a> {
    pub fn new(git: &'a Git, item: &ItemId, config: &Config, workspace: &RepoPath) -> Self {
        Self {
            git,
            item: item.clone(),
            config: config.clone(),
            workspace: workspace.clone(),
            suites: Suites::new(config, workspace),
            owner: digest([local::repository_key(git).as_str(), item.as_str()]),
            folder: local::worktrees_dir(git).join(local::folder_name(item.as_str())),
            unconfined: Unconfined::default(),
            timesheet: Timesheet::default(),
            interpreters: OnceLock::new(),
            included: OnceLock::new(),
            ports: Ports::default(),
            last_scopes: Mutex::default(),
            starts_warm: false,
            warm_copy_on_trial: Mutex::default(),
        }
    }

    pub fn for_item(git: &'a Git, item: &Item) -> Self {
        let executor = Self::new(git, item.id(), item.config(), &item.handoff().workspace);
        Self { starts_warm: item.config().run.max_warm_gb > 0, ..executor }
    }

    /// The checkouts that a worktree should work like: the current one, unless that is a claim's
    /// worktree, and the main one.
    pub fn users_checkouts(&self) -> Vec<&'a Path> {
        let mut checkouts = vec![self.git.root.as_path(), self.git.main_checkout()];
        checkouts.dedup();
        checkouts.retain(|it| !self.folder.parent().is_some_and(|own| it.starts_with(own)));
        checkouts
    }

    /// `verify` has worktrees of its own, since a member could have written to the caches in the run's.
    pub fn for_verifying(git: &'a Git, item: &Item) -> Self {
        let mut executor = Self { starts_warm: false, ..Self::for_item(git, item) };
        executor.folder.as_mut_os_string().push("~verify");
        executor.owner = digest([&executor.owner, "verify"]);
        executor
    }
}
