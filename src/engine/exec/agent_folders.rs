//! Gives a confined agent a folder for its attempt, in place of the user's `~/.claude` or the like.
//!
//! An agent must write its sessions and its login, which lie beside the user's instructions and hooks.
//! If it could write those too, it could steer later roles and the user's own sessions. So the attempt's
//! folder has links to them, and confinement refuses to write through a link.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::environment::Environment;
use super::paths::{created, own_variables};
use super::renewed_login::LinkedLogin;
use crate::error::{Context, Result};
use crate::formats::agent::{OwnFolder, StandIn, login};
use crate::git::worktree::Worktree;
use crate::model::confinement::holds;
use crate::model::id::digest;
use crate::model::member::Agent;
use crate::rules::confinement::{Variables, agent_files, known_paths};
use crate::sys::{files, text};

/// The attempts' folders are in this entry of the user's folder, so that they are hidden with it.
const LEADS_ENTRY: &str = "exec-lead";
/// This much of each of the user's files is searched for paths.
const SEARCHED_BYTES: u64 = 256 << 10;

/// What a command needs for its agents.
#[derive(Default)]
pub(super) struct Provided {
    pub writable: Vec<PathBuf>,
    /// The user's folders that are used in place. They may be written, except for what is `guarded`.
    pub in_place: Vec<PathBuf>,
    pub guarded: Vec<PathBuf>,
    pub logins: Vec<LinkedLogin>,
}

/// Makes the folders of `agents`, and points `environment` at them. A folder that the policy has
/// `granted` for writing is used as it is.
pub(super) fn provide(
    agents: &[Agent],
    worktree: &Worktree,
    granted: &[PathBuf],
    environment: &mut Environment,
) -> Result<Provided> {
    let variables = environment.original.clone();
    let mut provided = Provided::default();
    for home in agents.iter().map(|agent| login::home(*agent)) {
        provided.writable.extend(home.state.iter().filter_map(|it| created(it, &variables)));
        let Some(OwnFolder { place, stand_in }) = home.folder else { continue };
        let users = created(place, &variables).and_then(|folder| folder.canonicalize().ok());
        let (Some(users), Some(stand_in)) = (users, stand_in) else { continue };
        if holds(granted, &users) {
            continue;
        }
        let folder = UsersFolder { path: users, place, stand_in };
        if cfg!(target_os = "macos") && folder.stand_in.is_named_in_keychain {
            provided.guarded.extend(folder.loaded_later());
            provided.in_place.push(folder.path);
        } else {
            folder.stand_in_for(worktree, environment, &mut provided)?;
        }
    }
    Ok(provided)
}

/// Removes what the agents that worked in `worktree` have kept for themselves.
pub fn forget(worktree: &Worktree) -> Result<()> {
    let variables = own_variables();
    for folder in Agent::ALL.iter().filter_map(|agent| login::home(*agent).folder) {
        if let Some(users) = known_paths::expand(folder.place, &variables).filter(|it| it.is_dir())
        {
            files::remove(&folder_of_attempt(&users, worktree))?;
        }
    }
    Ok(())
}

fn folder_of_attempt(users: &Path, worktree: &Worktree) -> PathBuf {
    // It is short, because agents put sockets below it, whose paths have a low limit.
    let name = digest([worktree.path.as_os_str().as_encoded_bytes()]);
    users.join(LEADS_ENTRY).join(format!("{name:.12}"))
}

struct UsersFolder {
    path: PathBuf,
    place: &'static str,
    stand_in: StandIn,
}

impl UsersFolder {
    fn stand_in_for(
        &self,
        worktree: &Worktree,
        environment: &mut Environment,
        provided: &mut Provided,
    ) -> Result<()> {
        let top = folder_of_attempt(&self.path, worktree);
        let (_, below_variable) = self.place.split_once('/').unwrap_or_default();
        let own = top.join(below_variable);
        // A folder that is there belongs to an interrupted session, and the agent may have changed it.
        if !top.exists() {
            self.link_set_up(&top, &own, &environment.original)?;
            self.link_logins(&own)?;
        }
        environment.set(self.stand_in.variable, &top);
        provided.logins.extend(self.logins_in(&own));
        // Not `top`: the agent could then put a link in the folder's place, which the lead would follow.
        provided.writable.push(own);
        provided.writable.extend(self.stand_in.renewed.iter().map(|name| self.path.join(name)));

        // A login can be renewed only once, so all attempts take their turns in one folder.
        if let Some(variable) = self.stand_in.login_variable
            && !environment.original.contains_key(variable)
        {
            let shared = self.path.join(LEADS_ENTRY).join("login");
            self.link_logins(&shared)?;
            environment.set(variable, &shared);
            provided.logins.extend(self.logins_in(&shared));
            provided.writable.push(shared);
        }
        Ok(())
    }

    fn link_set_up(&self, top: &Path, own: &Path, variables: &Variables) -> Result<()> {
        fs::create_dir_all(own).cannot(format_args!("create {}", own.display()))?;
        for name in self.set_up() {
            link(&self.path.join(&name), &own.join(&name))?;
        }
        for (place, name) in self.stand_in.beside {
            if let Some(users) = known_paths::expand(place, variables) {
                link(&users, &top.join(name))?;
            }
        }
        Ok(())
    }

    fn link_logins(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).cannot(format_args!("create {}", folder.display()))?;
        self.logins_in(folder).try_for_each(|login| link(&login.users, &login.link))
    }

    fn logins_in(&self, folder: &Path) -> impl Iterator<Item = LinkedLogin> {
        let login = |name| LinkedLogin { users: self.path.join(name), link: folder.join(name) };
        self.stand_in.renewed.iter().map(login)
    }

    /// The names of the entries that make up the user's set-up.
    fn set_up(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|it| it.file_name().into_string().ok()).collect();
        let by_hand = names.iter().filter(|it| agent_files::is_written_by_hand(&self.stand_in, it));
        let texts: String =
            by_hand.filter_map(|name| text::head(&self.path.join(name), SEARCHED_BYTES)).collect();
        names.retain(|it| it != LEADS_ENTRY && agent_files::is_set_up(&self.stand_in, it, &texts));
        names
    }

    /// What later sessions would load: the set-up, whether or not it exists, and each project's memory.
    fn loaded_later(&self) -> Vec<PathBuf> {
        let mut places: Vec<_> = self.stand_in.loaded.iter().map(|it| self.path.join(it)).collect();
        places.extend(self.set_up().iter().map(|name| self.path.join(name)));
        let projects = fs::read_dir(self.path.join("projects")).into_iter().flatten().flatten();
        places.extend(projects.map(|project| project.path().join("memory")));
        places
    }
}

/// Does nothing if `target` is missing, or something is at `path` already.
fn link(target: &Path, path: &Path) -> Result<()> {
    if !target.exists() {
        return Ok(());
    }
    match symlink(target, path) {
        Err(fault) if fault.kind() == std::io::ErrorKind::AlreadyExists => Ok(()),
        made => made.cannot(format_args!("create {}", path.display())),
    }
}
