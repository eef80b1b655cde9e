//! Hands a login that an agent has renewed back to the user.
//!
//! Some agents renew it by renaming a new file onto the old one, which replaces the link to the user's
//! file. The user's login is then void, so their file must get the new one at once.

use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};

use crate::error::{Context, Result};
use crate::sys::text;

const TICK: Duration = Duration::from_millis(500);
const MAX_BYTES: u64 = 1 << 20;

pub struct LinkedLogin {
    pub users: PathBuf,
    pub link: PathBuf,
}

/// Keeps `logins` in step before, during and after `work`.
pub fn while_running<T>(logins: &[LinkedLogin], work: impl FnOnce() -> Result<T>) -> Result<T> {
    if logins.is_empty() {
        return work();
    }
    let keep_in_step = || logins.iter().try_for_each(LinkedLogin::keep_in_step);
    keep_in_step()?;
    let outcome = thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                // A fault that lasts is reported by the call after the work.
                let _ = keep_in_step();
            }
        });
        work()
    });
    keep_in_step()?;
    outcome
}

impl LinkedLogin {
    /// If a file has taken the link's place, the newer of the two logins wins.
    fn keep_in_step(&self) -> Result<()> {
        // The lead is not confined, so it must not follow a link that the agent has made.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let Ok(file) = rustix::fs::open(&self.link, flags, Mode::empty()).map(fs::File::from)
        else {
            return Ok(());
        };
        // A user who has no login gets none.
        let Ok(users) = self.users.canonicalize() else { return Ok(()) };
        let changed = |metadata: std::io::Result<fs::Metadata>| metadata.ok()?.modified().ok();
        if changed(file.metadata()) <= changed(users.metadata()) {
            return self.restore_link();
        }
        let mut renewed = Vec::new();
        let is_read = file.take(MAX_BYTES).read_to_end(&mut renewed).is_ok();
        if is_read && serde_json::from_slice::<serde_json::Map<_, _>>(&renewed).is_ok() {
            text::replace(&users, renewed)?;
        }
        Ok(())
    }

    /// The link is renamed into place, since an agent that found nothing there would be logged out.
    fn restore_link(&self) -> Result<()> {
        let folder = self.link.parent().unwrap_or(Path::new("/"));
        let new = tempfile::Builder::new().make_in(folder, |path| symlink(&self.users, path));
        new.and_then(|new| Ok(new.persist(&self.link)?))
            .cannot(format_args!("create {}", self.link.display()))
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    /// What the user's file and the link give after the lead has looked twice, if the agent has left
    /// `content` this many seconds after the user's file was written.
    fn after_renewal(content: &str, seconds: i64) -> [String; 2] {
        let folder = tempfile::tempdir().unwrap();
        let login = LinkedLogin { users: folder.path().join("a"), link: folder.path().join("b") };
        for (path, content, age) in [(&login.users, "{}", 60), (&login.link, content, 60 - seconds)]
        {
            fs::write(path, content).unwrap();
            let time = SystemTime::now() - Duration::from_secs(age.unsigned_abs());
            fs::File::open(path).unwrap().set_modified(time).unwrap();
        }
        while_running(std::slice::from_ref(&login), || Ok(())).unwrap();
        [login.users, login.link].map(|path| fs::read_to_string(path).unwrap())
    }

    #[test]
    fn the_newer_login_wins_if_it_is_whole() {
        assert_eq!(after_renewal(r#"{"a":1}"#, 5), [r#"{"a":1}"#; 2]);
        assert_eq!(after_renewal(r#"{"a":1}"#, -5), ["{}"; 2]);
        assert_eq!(after_renewal(r#"{"a"#, 5)[0], "{}");
    }
}
