//! What stays on this machine: locks, logs and briefs, under the common git directory.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use etcetera::BaseStrategy;

use crate::error::{Error, Kind, Result};
use crate::git::Git;
use crate::model::attempt::AttemptId;
use crate::model::id::{ItemId, Oid, digest};
use crate::sys::lock::Lock;

/// Ids that differ only in case get different folders, also where the file system ignores case.
pub fn folder_name(id: &str) -> String {
    if id.chars().any(char::is_uppercase) {
        format!("{id}-{}", &digest([id])[..6])
    } else {
        id.to_owned()
    }
}

pub fn item_dir(git: &Git, item: &ItemId) -> PathBuf {
    git.local_dir().join("items").join(folder_name(item.as_str()))
}

/// An attempt's `brief.md`, `result.yaml` and `output.log`.
pub fn attempt_dir(git: &Git, item: &ItemId, attempt: &AttemptId) -> PathBuf {
    let folder = match &attempt.task {
        Some(task) => item_dir(git, item).join("tasks").join(folder_name(task.as_str())),
        None => item_dir(git, item).join("review"),
    };
    folder.join(format!("{}-{}", attempt.role, attempt.number))
}

/// The folders that hold the item's briefs and its programs' output.
pub fn log_dirs(git: &Git, item: &ItemId) -> [PathBuf; 3] {
    ["tasks", "review", "suites"].map(|name| item_dir(git, item).join(name))
}

/// The output of the latest suite run on `tree`.
pub fn suite_log(git: &Git, item: &ItemId, tree: &Oid) -> PathBuf {
    item_dir(git, item).join("suites").join(format!("{}.log", tree.short()))
}

pub fn lock_dir(git: &Git, item: &ItemId) -> PathBuf {
    git.lock_dir().join("items").join(folder_name(item.as_str()))
}

pub fn run_lock(git: &Git, item: &ItemId) -> PathBuf {
    lock_dir(git, item).join("run")
}

/// Whoever holds this lock is the one process that may run the item or change its base.
pub fn take_run_lock(git: &Git, item: &ItemId) -> Result<Lock> {
    // A `status` that is looking at the lock holds it for an instant.
    for _ in 0..10 {
        if let Some(lock) = Lock::try_take(&run_lock(git, item))? {
            return Ok(lock);
        }
        sleep(Duration::from_millis(10));
    }
    let holder = Lock::holder(&run_lock(git, item)).map(|holder| format!(": {holder}"));
    let message = format!("another process is running {item}{}", holder.unwrap_or_default());
    Err(Error::new(Kind::Busy, message)
        .hint(format!("to see how it is going: git exec-lead status {item}")))
}

pub fn is_running(git: &Git, item: &ItemId) -> bool {
    Lock::is_held(&run_lock(git, item))
}

/// Where the lead's worktrees are. They lie outside the checkout, since a nested one would
/// inherit its parent's test configuration. While there are some, the environment has no say.
pub fn worktrees_dir(git: &Git) -> PathBuf {
    let name = &repository_key(git)[..12];
    let noted = std::fs::read_link(worktrees_link(git)).ok();
    let of_claims = git
        .linked_worktrees()
        .filter(|(path, _)| path.is_dir())
        .filter_map(|(path, _)| path.ancestors().nth(2).map(Path::to_owned));
    let mut in_use = noted.into_iter().chain(of_claims);
    let is_outside =
        |dir: &Path| !dir.starts_with(&git.root) && !dir.starts_with(git.main_checkout());
    in_use
        .find(|folder| folder.ends_with(name) && folder.is_dir())
        .unwrap_or_else(|| cache_dir(is_outside).join(name))
}

/// Notes that worktrees are being made in `folder`, which git knows nothing of.
pub fn note_worktrees_dir(git: &Git, folder: &Path) {
    let link = worktrees_link(git);
    if !std::fs::read_link(&link).is_ok_and(|noted| noted == folder) {
        let _ = std::fs::remove_file(&link);
        let _ = std::os::unix::fs::symlink(folder, link);
    }
}

fn worktrees_link(git: &Git) -> PathBuf {
    git.local_dir().join("worktrees")
}

/// The first of the chosen, the usual and a spare folder that `suits` and can be made.
pub fn cache_dir(suits: impl Fn(&Path) -> bool) -> PathBuf {
    let chosen =
        std::env::var_os("EXEC_LEAD_WORKTREES").and_then(|dir| std::path::absolute(dir).ok());
    let cache =
        etcetera::choose_base_strategy().ok().map(|base| base.cache_dir().join("git-exec-lead"));
    let usable = |dir: PathBuf| {
        dir.ancestors().find_map(|folder| folder.canonicalize().ok()).filter(|it| suits(it))?;
        std::fs::create_dir_all(&dir).ok()?;
        dir.canonicalize().ok()
    };
    let spare =
        std::env::temp_dir().join(format!("git-exec-lead-{}", rustix::process::getuid().as_raw()));
    chosen.into_iter().chain(cache).chain([spare.clone()]).find_map(usable).unwrap_or(spare)
}

/// Tells this clone from any other on the machine.
pub fn repository_key(git: &Git) -> String {
    digest([git.common_dir.as_os_str().as_encoded_bytes()])
}

pub fn bell(git: &Git, item: &ItemId) -> PathBuf {
    lock_dir(git, item).join("lead.pid")
}

/// Tells a lead that is running the item to look at the state.
pub fn ring(git: &Git, item: &ItemId) {
    if is_running(git, item) {
        crate::sys::bell::ring(&bell(git, item));
    }
}
