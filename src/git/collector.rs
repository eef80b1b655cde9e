//! Writing beside `git gc --prune=now`, which deletes each object that had no ref when it looked,
//! even one that has a ref by the time it is deleted. An automatic gc spares new objects.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::Git;
use crate::error::{Error, Result};
use crate::model::id::Oid;
use crate::sys::ancestry;

/// Each gc rewrites its list of packs in this folder before it prunes.
pub fn last_run(common_dir: &Path) -> Option<SystemTime> {
    fs::metadata(common_dir.join("objects/info")).and_then(|it| it.modified()).ok()
}

impl Git {
    /// Whatever writes objects calls this first.
    pub fn await_collector(&self) {
        let is_collecting = || {
            let said = fs::read_to_string(self.common_dir.join("gc.pid")).ok()?;
            let words = ancestry::upwards_from(said.split(' ').next()?.parse().ok()?).next()?;
            let has = |word| words.iter().any(|it| it == word);
            Some(has("gc") && !has("--auto"))
        };
        while is_collecting() == Some(true) {
            sleep(Duration::from_millis(10));
        }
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
        if walk.output()?.status.success() {
            return Ok(());
        }
        Err(Error::environment(format!("`git gc` deleted what was being written to {name}"))
            .hint("the ref is as it was; run the command again"))
    }
}
