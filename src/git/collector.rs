//! Writing beside `git gc --prune=now`, which deletes each object that had no ref when it looked,
//! even one that has a ref by the time it is deleted. An automatic gc spares new objects.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::Git;
use crate::error::{Error, Kind, Result};
use crate::model::id::Oid;
use crate::sys::ancestry;
use crate::sys::wait::{self, Wait};

/// How often work is begun before a failure that a gc may have caused is reported.
const TRIES: usize = 20;

/// Each gc rewrites its list of packs in this folder before it prunes.
pub fn last_run(common_dir: &Path) -> Option<SystemTime> {
    fs::metadata(common_dir.join("objects/info")).and_then(|it| it.modified()).ok()
}

impl Git {
    /// The process of a gc that is running, and that may delete new objects.
    fn collector(&self) -> Option<u32> {
        let said = fs::read_to_string(self.common_dir.join("gc.pid")).ok()?;
        let process = said.split(' ').next()?.parse().ok()?;
        let words = ancestry::upwards_from(process).next()?;
        let has = |word| words.iter().any(|it| it == word);
        let expiry = self.objects().config().and_then(|config| config.get_string("gc.pruneExpire"));
        let spares_new_objects = has("--auto") && !matches!(expiry.as_deref(), Ok("now" | "all"));
        (has("gc") && !spares_new_objects).then_some(process)
    }

    /// Whatever writes objects calls this first.
    pub fn await_collector(&self) {
        let mut wait = Wait::start();
        while let Some(process) = self.collector() {
            wait.goes_on(|| Some(format!("waiting for git's gc, {}", wait::describe(process)?)));
            sleep(Duration::from_millis(10));
        }
    }

    /// Does `work` again if it fails while a gc runs, which may have deleted what it had written.
    pub fn outlasting_gc<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        for _ in 1..TRIES {
            let before = last_run(&self.common_dir);
            let outcome = work();
            let Err(fault) = &outcome else { return outcome };
            let has_collected = self.collector().is_some() || last_run(&self.common_dir) != before;
            if fault.kind != Kind::Environment || fault.needs_upgrade || !has_collected {
                return outcome;
            }
            tracing::debug!(%fault, "trying again after a gc");
            self.await_collector();
            self.forget_objects();
        }
        work()
    }

    /// Fails if a gc that began during a write has deleted some of what `name` has gained since
    /// it was at `old`.
    pub(super) fn ensure_uncollected(&self, name: &str, old: Option<&Oid>) -> Result<()> {
        self.await_collector();
        if last_run(&self.common_dir) == self.collected {
            return Ok(());
        }
        let walk = self.call(&["rev-list", "--quiet", "--objects", "--single-worktree", name]);
        let mut walk = walk
            .args(["--not", &format!("--exclude={name}"), "--all"])
            .args(old.map(Oid::as_str))
            .args(["--"]);
        // The walk also fails if a pack that it had listed is replaced meanwhile.
        for _ in 0..3 {
            if walk.output()?.status.success() {
                return Ok(());
            }
        }
        Err(Error::environment(format!("`git gc` deleted what was being written to {name}"))
            .hint("the ref is as it was; run the command again"))
    }
}
