//! Finds the remotes and the forge that an item's pull request belongs to.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::forge::{self, Forge, site};
use crate::git::Git;
use crate::git::remote::Remote;
use crate::model::event::Fact;
use crate::model::forge::{ForgePolicy, Repository};
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::ops::team::own_config;
use crate::ops::{Listener, intake, manual_change, query};
use crate::sys::stop::Stop;

/// The remotes that the command line names.
#[derive(Default)]
pub struct RemoteChoice {
    pub push_to: Option<String>,
    pub into: Option<String>,
}

/// All that the steps of `pr` share.
pub struct Link<'a> {
    pub git: &'a Git,
    pub id: &'a ItemId,
    pub listener: &'a dyn Listener,
    pub policy: ForgePolicy,
    /// The name of the item's target.
    pub target: String,
    /// The remote that has the target and the pull request. It is `repository` on the forge.
    pub upstream: Remote,
    pub repository: Repository,
    /// The remote that gets the item's branch. It is `source` on the forge.
    pub push_remote: Remote,
    pub source: Repository,
    pub forge: Box<dyn Forge + 'a>,
    told: Mutex<HashSet<String>>,
}

impl<'a> Link<'a> {
    pub fn new(
        git: &'a Git,
        id: &'a ItemId,
        choice: &RemoteChoice,
        listener: &'a dyn Listener,
        stop: &Stop,
    ) -> Result<Self> {
        let item = query::item(git, id)?;
        let (target, _) = intake::target_of(git, &item)?;
        let known = item.forge.pull_request.as_ref();
        let upstream = match named(git, &choice.into)?.or_else(|| at_path(git, &known?.repository))
        {
            Some(name) => name,
            None => remote_of_target(git, Some(&target))?,
        };
        let push_remote = named(git, &choice.push_to)?
            .or_else(|| at_path(git, &known?.source))
            .or_else(|| git.push_remote(&item.branch_name()))
            .or_else(|| fork_of(git, &upstream))
            .unwrap_or_else(|| upstream.clone());

        let config = own_config(git)?;
        let repository = site::of_remote(git, &upstream, &config.forge)?;
        let mut source = repository.clone();
        if push_remote != upstream {
            source = site::of_remote(git, &push_remote, &config.forge)?;
        }
        if source.site.host != repository.site.host {
            return Err(Error::input(format!(
                "{push_remote} and {upstream} are on different forges"
            ))
            .hint(
                "name the remote for the branch with --push-to, or that of the target with --into",
            ));
        }
        Ok(Self {
            forge: forge::connect(git, &repository, stop),
            upstream: Remote::new(&upstream, config.sync.timeout),
            push_remote: Remote::new(&push_remote, config.sync.timeout),
            policy: config.forge,
            told: Mutex::default(),
            git,
            id,
            listener,
            target,
            repository,
            source,
        })
    }

    pub fn item(&self) -> Result<Arc<Item>> {
        query::item(self.git, self.id)
    }

    /// Records the facts that `decide` returns. Returns whether there were any.
    pub fn record(&self, decide: impl FnOnce(&Item) -> Vec<Fact>) -> Result<bool> {
        let change = manual_change::record(self.git, self.id, |item| Ok(decide(item)))?;
        if let Some(event) = &change.event {
            self.listener.recorded(&change.item, event);
        }
        Ok(change.event.is_some())
    }

    /// Tells the user something once, however long the pull request is watched.
    pub fn tell(&self, note: &str) {
        if self.told.lock().insert(note.to_owned()) {
            self.listener.note(note);
        }
    }
}

/// The remote that the branch `target` tracks. Failing that it is `origin`, or the only remote.
pub fn remote_of_target(git: &Git, target: Option<&str>) -> Result<String> {
    if let Some(tracked) = target.and_then(|target| git.tracked_remote(target)) {
        return Ok(tracked);
    }
    match &git.remotes()[..] {
        [only] => Ok(only.clone()),
        all if all.iter().any(|name| name == "origin") => Ok("origin".to_owned()),
        _ => Err(Error::input("there is no remote called origin, so the forge is unknown")
            .hint("add it: git remote add origin ADDRESS")),
    }
}

fn named(git: &Git, name: &Option<String>) -> Result<Option<String>> {
    match name {
        Some(name) if !git.remotes().contains(name) => {
            Err(Error::input(format!("there is no remote called {name}"))
                .hint("`git remote` lists them"))
        }
        _ => Ok(name.clone()),
    }
}

/// The remote for the repository at `path`. Another clone may have it under another name.
fn at_path(git: &Git, path: &str) -> Option<String> {
    let end = format!("/{path}").to_lowercase();
    let mut names = git.remotes();
    // A mirror on another forge may have the same path.
    names.sort_by_key(|name| name != "origin" && name != "upstream");
    names.into_iter().find(|name| {
        site::address_of(git, name).is_some_and(|it| it.url().to_lowercase().ends_with(&end))
    })
}

/// `origin`, if it is on the same host as `upstream`. It is then that remote, or the user's fork.
fn fork_of(git: &Git, upstream: &str) -> Option<String> {
    let is_beside = site::address_of(git, "origin")?.has_host_of(&site::address_of(git, upstream)?);
    is_beside.then(|| "origin".to_owned())
}
