//! Works out the files that a command may reach, on this machine and at this moment.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use super::environment::Environment;
use super::executor::Executor;
use super::folders::Folder;
use super::logins::Logins;
use super::paths::{create, created, existing, expanded, own_variables};
use super::purpose::Purpose;
use super::renewed_login::LinkedLogin;
use super::{agent_folders, settings};
use crate::error::{Context, Result};
use crate::formats::agent::login;
use crate::git::Git;
use crate::git::worktree::Worktree;
use crate::model::confinement::{Access, holds};
use crate::model::member::Agent;
use crate::rules::confinement::denials::OnDisk;
use crate::rules::confinement::{Variables, known_paths, mentions};
use crate::rules::roles::excluded_files;
use crate::store::local;

/// What a command in `worktree` may read and write, and the logins that it may renew. This also changes
/// `environment`, so that programs use stand-ins for the settings that they may not read or write.
pub fn of(
    executor: &Executor,
    purpose: Purpose,
    worktree: &Worktree,
    logins: &Logins,
    environment: &mut Environment,
) -> Result<(Access, Vec<LinkedLogin>)> {
    let variables = environment.original.clone();
    let confine = &executor.config.confine;
    let granted =
        |entry: &String| known_paths::granted(entry, executor.git.main_checkout(), &variables);

    let mut writable = own_folders(purpose, worktree)?;
    writable.extend(expanded(&known_paths::SYSTEM, &variables));
    let mut hidden = existing(credential_stores(logins, &variables));
    hidden.extend(env_files(executor));
    hidden.extend(existing(executor.git.credential_files().iter().filter_map(granted).collect()));

    // A granted folder that has a credential store inside is treated as the caches are: everything in
    // it may be written, except what is hidden or guarded.
    let grants = confine.write.iter().filter_map(|entry| {
        granted(entry).inspect(|path| create(path, known_paths::names_a_folder(entry)))
    });
    let holds_a_store =
        |grant: &PathBuf| hidden.iter().any(|store| store != grant && store.starts_with(grant));
    let (around_stores, plain): (Vec<_>, Vec<_>) =
        existing(grants.collect()).into_iter().partition(holds_a_store);
    let all_grants = [plain.as_slice(), &around_stores].concat();
    let of_agents = agent_folders::provide(&logins.agents, worktree, &all_grants, environment)?;
    writable.extend(plain);
    writable.extend(of_agents.writable);

    let caches =
        [existing(caches(executor, &variables)), around_stores.clone(), of_agents.in_place]
            .concat();
    let mut guarded = existing(never_written(executor.git, &variables));
    guarded.retain(|place| holds(&caches, place) && !around_stores.contains(place));
    guarded.extend(of_agents.guarded);

    let readable = confine.read.iter().filter_map(granted).chain(logins.stores.iter().cloned());
    let mut access = Access {
        writable: existing(writable),
        caches,
        guarded,
        hidden,
        readable: existing(readable.collect()),
    };
    settings::hide(executor.git, worktree, &mut access, environment)?;
    Ok((access, of_agents.logins))
}

/// The worktree, and those folders beside it that the command may write to. They are created.
fn own_folders(purpose: Purpose, worktree: &Worktree) -> Result<Vec<PathBuf>> {
    let mut folders = vec![worktree.path.clone(), Folder::Installed.of(worktree)];
    match purpose {
        Purpose::Member(..) => folders.push(Folder::Exchange.of(worktree)),
        Purpose::Suite(_) => folders.push(Folder::Reports.of(worktree)),
        Purpose::Setup(_) | Purpose::Formatter(_) | Purpose::UsersOwn => {}
    }
    for folder in &folders[1..] {
        fs::create_dir_all(folder).cannot(format_args!("create {}", folder.display()))?;
    }
    Ok(folders)
}

/// The caches of package managers and compilers. Only what exists can be allowed, so they are created
/// once for the programs that are installed, or that a command names and may fetch.
fn caches(executor: &Executor, variables: &Variables) -> Vec<PathBuf> {
    static CREATED: Once = Once::new();
    CREATED.call_once(|| {
        created("~/.cache/", variables);
        let is_used = |program: &str| {
            which::which(program).is_ok()
                || executor.suites.command_lines().any(|(_, line)| mentions(line, program))
        };
        for (_, places) in known_paths::CACHES.iter().filter(|(name, _)| is_used(name)) {
            for place in places.iter() {
                created(place, variables);
            }
        }
    });
    let mut caches = expanded(&known_paths::CACHE_FOLDERS, variables);
    let of_programs =
        known_paths::CACHES.iter().flat_map(|(_, places)| expanded(places, variables));
    // Most lie inside the general cache folders, and need an entry of their own only if they are links.
    let further: Vec<_> = of_programs.filter(|it| !holds(&caches, it) || it.is_symlink()).collect();
    caches.extend(further);
    caches
}

impl Executor<'_> {
    /// For an agent's own sandbox, which knows no exceptions: the caches that hold nothing guarded.
    pub fn open_caches(&self) -> Vec<PathBuf> {
        let variables = own_variables();
        let guarded = existing(never_written(self.git, &variables));
        let mut all = caches(self, &variables);
        all.extend(known_paths::CACHES.iter().flat_map(|(_, places)| expanded(places, &variables)));
        let mut open = existing(all);
        open.retain(|cache| {
            cache.is_dir() && !guarded.iter().any(|place| place.starts_with(cache))
        });
        open
    }
}

/// What a command may never write to, even if it lies inside a cache folder.
fn never_written(git: &Git, variables: &Variables) -> Vec<PathBuf> {
    let mut places = expanded(&known_paths::ENVIRONMENTS, variables);
    places.extend(local::default_top_dirs());
    places.extend(local::worktrees_dir(git).parent().map(Path::to_owned));
    places.push(git.common_dir.clone());
    places.extend(git.checkouts());
    let search_path = variables.get("PATH").map(std::env::split_paths);
    places.extend(search_path.into_iter().flatten().filter(|folder| folder.is_absolute()));
    places
}

/// The places that hold credentials, except the logins of the agents that this command needs.
fn credential_stores(logins: &Logins, variables: &Variables) -> Vec<PathBuf> {
    let mut stores = expanded(&known_paths::CREDENTIALS, variables);
    for other in Agent::ALL.iter().filter(|agent| !logins.agents.contains(agent)) {
        stores.extend(expanded(login::home(*other).logins, variables));
    }
    // People who keep their settings in a repository have links here, whose targets must be hidden too.
    let entries = stores.iter().flat_map(fs::read_dir).flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    let links: Vec<_> = links.map(|entry| entry.path()).collect();
    stores.extend(links);
    // Devices stay readable: people set `NETRC=/dev/null` to say that they have no such file.
    stores.retain(|store| store.is_dir() || store.is_file());
    stores
}

/// The `.env` files of the user's checkout. A worktree that needs one gets a copy.
fn env_files(executor: &Executor) -> Vec<PathBuf> {
    let checkouts = [&executor.git.root, executor.git.main_checkout()];
    let folders =
        checkouts.iter().flat_map(|it| [it.to_path_buf(), it.join(executor.workspace.as_str())]);
    let entries =
        existing(folders.collect()).into_iter().flat_map(fs::read_dir).flatten().flatten();
    let named = entries.filter(|it| excluded_files::is_env_file(&it.file_name().to_string_lossy()));
    existing(named.map(|entry| entry.path()).filter(|path| path.is_file()).collect())
}

/// What the disk says about a path that a command complained of. The path need not exist.
pub fn on_disk(git: &Git, path: &Path) -> Option<OnDisk> {
    let (nearest, real) = path.ancestors().find_map(|it| Some((it, it.canonicalize().ok()?)))?;
    let is_own = rustix::fs::access(&real, rustix::fs::Access::WRITE_OK).is_ok();
    let path: PathBuf = real.join(path.strip_prefix(nearest).ok()?).components().collect();
    let is_in_checkout = holds(&git.checkouts(), &path);
    Some(OnDisk { is_folder: path.is_dir(), path, existing: real, is_in_checkout, is_own })
}
