//! Where the things lie that stay on this machine: locks, logs, briefs and worktrees.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use etcetera::BaseStrategy;

use crate::error::{Error, Kind, Result};
use crate::git::Git;
use crate::model::attempt::AttemptId;
use crate::model::id::{ItemId, Oid, digest};
use crate::rules::environment::symptoms;
use crate::sys::lock::Lock;

/// The folder of all worktrees, if it lies directly in the home folder.
const IN_HOME: &str = "exec-lead-worktrees";

/// The name of the folder for `id`. Ids that differ only in case get different folders, even on a
/// file system that ignores case.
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

/// The folder of an attempt's `brief.md`, `result.yaml` and `output.log`.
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

/// The end of the log of the CI job for which `defect` was raised.
pub fn job_log(git: &Git, item: &ItemId, defect: &str) -> PathBuf {
    item_dir(git, item).join("suites").join(format!("job-{}.log", folder_name(defect)))
}

/// The output of the latest suite run on `tree`.
pub fn suite_log(git: &Git, item: &ItemId, tree: &Oid) -> PathBuf {
    item_dir(git, item).join("suites").join(format!("{}.log", tree.short()))
}

/// The output of the latest detached run that was given this item first.
pub fn run_log(git: &Git, item: &ItemId) -> PathBuf {
    item_dir(git, item).join("run.log")
}

/// The error that ended the item's last run, if one did.
pub fn run_error(git: &Git, item: &ItemId) -> PathBuf {
    item_dir(git, item).join("run-error")
}

pub fn lock_dir(git: &Git, item: &ItemId) -> PathBuf {
    git.lock_dir().join("items").join(folder_name(item.as_str()))
}

pub fn run_lock(git: &Git, item: &ItemId) -> PathBuf {
    lock_dir(git, item).join("run")
}

/// Takes the lock of the one process that may run the item or change its base. It refuses, and does
/// not wait, if another process holds it.
pub fn take_run_lock(git: &Git, item: &ItemId) -> Result<Lock> {
    // Try a few times, because `status` holds the lock for an instant when it looks at it.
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

/// The folder of the lead's worktrees for this clone.
///
/// It lies outside the checkout, since a nested worktree would inherit the checkout's test
/// configuration. A folder that is in use stays in use, even if the environment now names another.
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
        .unwrap_or_else(|| top_dir(is_outside).join(name))
}

/// Remembers that worktrees are being made in `folder`. Git does not know of them, since they are
/// not linked worktrees.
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

/// The folder that holds the worktrees of all repositories. It need not exist yet.
///
/// Unless the user has chosen one, it is a place with no dot folder in its path, because Express and
/// others refuse to serve files from there. That usually rules out the cache folder. The temporary
/// folder comes last, because confinement cannot protect it.
pub fn top_dir(is_suitable: impl Fn(&Path) -> bool) -> PathBuf {
    let usable = |dir: PathBuf| creatable(&dir).filter(|real| is_suitable(real));
    let mut defaults = default_top_dirs().into_iter().filter_map(usable);
    let without_dot = defaults.clone().find(|dir| symptoms::dot_folder(dir).is_none());
    let temporary =
        std::env::temp_dir().join(format!("git-exec-lead-{}", rustix::process::getuid().as_raw()));
    chosen_top_dir()
        .and_then(usable)
        .or(without_dot)
        .or_else(|| defaults.next())
        .or_else(|| creatable(&temporary))
        .unwrap_or(temporary)
}

fn chosen_top_dir() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("EXEC_LEAD_WORKTREES")?).ok()
}

/// The places that [`top_dir`] chooses between, if the user has not chosen one.
pub fn default_top_dirs() -> Vec<PathBuf> {
    let Ok(base) = etcetera::choose_base_strategy() else { return Vec::new() };
    vec![base.cache_dir().join("git-exec-lead"), base.home_dir().join(IN_HOME)]
}

/// Removes the default folders if they are empty, so that the lead leaves nothing in the home folder.
pub fn remove_empty_top_dirs() {
    for dir in default_top_dirs() {
        if chosen_top_dir().as_ref() != Some(&dir) {
            let _ = std::fs::remove_dir(dir);
        }
    }
}

/// The path of `dir` with its links resolved, if it is a writable folder or could be created.
fn creatable(dir: &Path) -> Option<PathBuf> {
    let (nearest, real) = dir.ancestors().find_map(|it| Some((it, it.canonicalize().ok()?)))?;
    if !real.is_dir() || rustix::fs::access(&real, rustix::fs::Access::WRITE_OK).is_err() {
        return None;
    }
    let rest = dir.strip_prefix(nearest).ok()?;
    if rest.components().any(|part| part == std::path::Component::ParentDir) {
        // Only the disk can say where `..` leads.
        std::fs::create_dir_all(dir).ok()?;
        return dir.canonicalize().ok();
    }
    Some(real.join(rest).components().collect())
}

/// A digest of the clone's path, which tells it from any other clone on this machine.
pub fn repository_key(git: &Git) -> String {
    digest([git.common_dir.as_os_str().as_encoded_bytes()])
}

/// The file that holds the process id of the lead that is running the item.
pub fn pid_file(git: &Git, item: &ItemId) -> PathBuf {
    lock_dir(git, item).join("lead.pid")
}

/// Wakes the lead that is running the item, if there is one, so that it reads the state again.
pub fn wake_run(git: &Git, item: &ItemId) {
    if is_running(git, item) {
        crate::sys::wakeup::wake(&pid_file(git, item));
    }
}
