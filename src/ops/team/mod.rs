//! Sharing items with other clones, through a git remote.

mod branches;
pub mod changes;
pub mod choice;
pub mod consent;
pub mod locate;
mod outgoing;
pub mod owner;
pub mod report;
pub mod sync;

use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Kind, Result};
use crate::formats;
use crate::git::Git;
use crate::git::remote::Remote;
use crate::model::config::{CONFIG_PATH, Config};
use crate::model::files::Files;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::store::head;

/// The configuration in a commit, if it has one.
fn config_at(git: &Git, commit: &Oid) -> Result<Option<Config>> {
    let text = git.tree(commit).text(&RepoPath::from_git(CONFIG_PATH));
    text.as_deref().map(formats::config::read).transpose()
}

/// The configuration at `HEAD`. Where the state goes is never taken from the state.
pub fn own_config(git: &Git) -> Result<Config> {
    let Ok((head, _)) = git.head() else { return Ok(Config::default()) };
    Ok(config_at(git, &head)?.unwrap_or_default())
}

static OFFLINE: AtomicBool = AtomicBool::new(false);

/// `--offline`, which holds for all that this process does.
pub fn set_offline(offline: bool) {
    OFFLINE.store(offline, Ordering::Relaxed);
}

pub fn is_offline() -> bool {
    OFFLINE.load(Ordering::Relaxed)
}

/// How a command that works on an item deals with other clones.
pub enum Link {
    /// There is no remote, or nobody has chosen one.
    Alone,
    /// There is one, and the user chose not to ask it.
    Offline,
    Online(Remote),
}

impl Link {
    pub fn of(git: &Git) -> Result<Self> {
        if git.remotes().is_empty() {
            Ok(Self::Alone)
        } else if is_offline() || own_config(git)?.sync.offline {
            Ok(Self::Offline)
        } else {
            Ok(choice::chosen(git)?.map_or(Self::Alone, Self::Online))
        }
    }

    pub fn remote(&self) -> Option<&Remote> {
        match self {
            Self::Online(remote) => Some(remote),
            _ => None,
        }
    }
}

/// Takes in what other clones have shared, and pushes nothing.
pub fn catch_up(git: &Git) -> Result<()> {
    let Link::Online(remote) = Link::of(git)? else { return Ok(()) };
    sync::pull(git, &remote).map(drop).map_err(or_offline)
}

/// For a command that found no items. In a clone they may just not have been fetched.
pub fn hint_at_sync(git: &Git) -> Result<Option<&'static str>> {
    let may_lack = !git.remotes().is_empty() && head::current(git)?.is_none();
    Ok(may_lack.then_some(
        "`git clone` and `git fetch` bring no state; to get it: git exec-lead sync --fetch-only",
    ))
}

/// Names the way round a remote that does not work.
pub fn or_offline(fault: Error) -> Error {
    if fault.kind != Kind::Environment || fault.needs_upgrade {
        return fault;
    }
    fault.hint("to work without the remote, at the risk that another clone works on the item too: --offline")
}
