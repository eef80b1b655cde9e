//! Fetches from a remote and calls git on it, through the user's own transport and credentials.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::refs::{NOTES, STATE};
use super::repacking::{self, LOCK_TIMEOUTS};
use super::{Git, hooks};
use crate::error::{Context, Error, Result};
use crate::model::id::{Oid, digest};
use crate::model::time::Span;
use crate::sys::process::REPOSITORY_VARIABLES;

/// The namespace of fetched refs, which keeps them apart from the lead's own and the user's.
const FETCHED: &str = "refs/exec-lead-remotes";

/// How long a command waits for a remote that the user has not chosen to share through.
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
/// More refs than this would not fit on one command line.
pub(super) const REFS_PER_CALL: usize = 2000;

#[derive(Clone)]
pub struct Remote {
    /// The name of a configured remote, or a URL or path.
    pub name: String,
    pub timeout: Span,
    /// Whether git may ask for a password.
    pub prompts: bool,
}

/// The lead's refs on a remote, by their names there.
pub type Refs = BTreeMap<String, Oid>;

/// How a call of git failed. `reason` is worded to follow a colon.
pub(super) struct FailedCall {
    code: Option<i32>,
    pub reason: String,
}

impl Git {
    /// The fetch URL and the push URL of a configured remote. The second is empty if it is not set.
    pub fn addresses_of(&self, remote: &str) -> Option<[String; 2]> {
        let config = self.objects().config().ok()?;
        let setting = |key| config.get_string(&format!("remote.{remote}.{key}"));
        Some([setting("url").ok()?, setting("pushurl").unwrap_or_default()])
    }

    pub fn remotes(&self) -> Vec<String> {
        let Ok(names) = self.objects().remotes() else { return Vec::new() };
        names.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect()
    }

    /// The commit of `branch` on each remote, as the lead last fetched it.
    pub fn fetched_tips(&self, branch: &str) -> Result<Vec<Oid>> {
        self.fetched_copies(&format!("refs/heads/{branch}"))
    }

    /// The commit of the ref `full_name` on each remote, as the lead last fetched it.
    pub fn fetched_copies(&self, full_name: &str) -> Result<Vec<Oid>> {
        let mut tips = Vec::new();
        for name in self.remotes() {
            let remote = Remote::new(&name, Span::default());
            tips.extend(self.resolve(&remote.copy_of(full_name))?);
        }
        Ok(tips)
    }

    /// Whether state may have come from another clone: there is a remote, or state has been
    /// fetched.
    pub fn is_shared(&self) -> bool {
        !self.remotes().is_empty()
            || self.refs_below(&format!("{FETCHED}/")).is_ok_and(|refs| !refs.is_empty())
    }
}

impl Remote {
    pub fn new(name: &str, timeout: Span) -> Self {
        let prompts = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        Self { name: name.to_owned(), timeout, prompts }
    }

    /// Where this clone keeps its copy of the remote's refs.
    fn fetched_prefix(&self) -> String {
        format!("{FETCHED}/{}/", &digest([&self.name])[..12])
    }

    /// The name of this clone's copy of the remote's ref `name`.
    pub(super) fn copy_of(&self, name: &str) -> String {
        name.replacen("refs/", &self.fetched_prefix(), 1)
    }

    /// Whether the remote had the state when it was last fetched from.
    pub fn had_state_at_last_fetch(&self, git: &Git) -> bool {
        git.resolve(&self.copy_of(STATE)).is_ok_and(|it| it.is_some())
    }

    /// Asks the remote whether it has the state. This sends nothing, asks for no password, and
    /// gives up soon.
    pub fn holds_state(&self, git: &Git) -> Result<bool> {
        const NO_SUCH_REF: i32 = 2;
        let timeout = Span(self.timeout.0.min(PROBE_TIMEOUT));
        let probe = Self { name: self.name.clone(), timeout, prompts: false };
        match probe.run(git, &["ls-remote", "--exit-code", "--", &self.name, STATE])? {
            Ok(()) => Ok(true),
            Err(FailedCall { code: Some(NO_SUCH_REF), .. }) => Ok(false),
            Err(failed) => Err(Error::environment(format!("cannot ask {self}:{}", failed.reason))),
        }
    }

    /// Fetches the lead's refs, notes and branches, and returns them by their names on the remote.
    pub fn fetch(&self, git: &Git) -> Result<Refs> {
        // These are patterns, because a pattern that matches nothing on the remote is no error. The
        // empty `--refmap` keeps the user's own refspecs from applying.
        let wanted = ["refs/exec-lead/*", &format!("{NOTES}*"), "refs/heads/exec-lead/*"]
            .map(|pattern| format!("+{pattern}:{}", self.copy_of(pattern)));
        let flags = [
            "--refmap=",
            "--prune",
            "--no-prune-tags",
            "--no-tags",
            "--no-filter",
            "--no-write-fetch-head",
            "--no-auto-gc",
        ];
        self.call(git, "fetch", &flags, &wanted)?;
        self.as_last_fetched(git)
    }

    /// What [`Remote::fetch`] last returned.
    pub fn as_last_fetched(&self, git: &Git) -> Result<Refs> {
        let here = self.fetched_prefix();
        let fetched = git.refs_below(&here)?.into_iter();
        Ok(fetched.map(|(name, oid)| (name.replacen(&here, "refs/", 1), oid)).collect())
    }

    /// Runs `git fetch` or `git push`, as `verb` says.
    pub(super) fn call(
        &self,
        git: &Git,
        verb: &str,
        flags: &[&str],
        refspecs: &[String],
    ) -> Result<()> {
        let mut args = vec![verb, "--quiet", "--no-recurse-submodules"];
        args.extend(flags);
        args.extend(["--", &self.name]);
        args.extend(refspecs.iter().map(String::as_str));
        let what = if verb == "push" { "push to" } else { "fetch from" };
        self.run(git, &args)?.map_err(|FailedCall { reason, .. }| {
            Error::environment(format!("cannot {what} {self}:{reason}"))
        })
    }

    /// Runs git, and again if a repack made it fail. The outer error means that git could not be
    /// run.
    pub(super) fn run(&self, git: &Git, args: &[&str]) -> Result<Result<(), FailedCall>> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.run_once(git, args)? {
                Err(failed) if repacking::should_repeat(&failed.reason, tries) => {}
                outcome => return Ok(outcome),
            }
        }
    }

    fn command(&self, git: &Git, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.current_dir(&git.root);
        // With this variable, Git LFS takes this clone's settings for those of a remote on the disk.
        if args[0] != "lfs" || !git.root.join(".git").exists() {
            command.env("GIT_DIR", &git.git_dir);
        }
        hooks::turn_off(&mut command, args[0]);
        command.args(["-c", "core.fsync=committed,reference"]).env("LANGUAGE", "en");
        command.args(LOCK_TIMEOUTS.iter().flat_map(|setting| ["-c", setting]));
        // A clone that passes fetched commits on need not have their large files.
        command.args(["-c", "lfs.allowIncompletePush=true"]);
        if git.remotes().contains(&self.name) {
            command.args(["-c", &format!("remote.{}.mirror=false", self.name)]);
        }
        command.args(args);
        if !self.prompts {
            command
                .process_group(0)
                .env("GIT_TERMINAL_PROMPT", "0")
                .env("GCM_INTERACTIVE", "never");
            command.env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false");
        }
        command
    }

    fn run_once(&self, git: &Git, args: &[&str]) -> Result<Result<(), FailedCall>> {
        let mut command = self.command(git, args);
        tracing::debug!(arguments = ?args, "git");

        // Git's messages go to a file, because an ssh that outlives git would keep a pipe open.
        let mut messages = tempfile::tempfile().cannot("make a temporary file")?;
        command.stdin(Stdio::null()).stdout(Stdio::null());
        let mut child = messages
            .try_clone()
            .and_then(|messages| command.stderr(messages).spawn())
            .cannot("run git")?;
        let pid = Pid::from_child(&child);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait()));
        let ended = receiver.recv_timeout(self.timeout.0);
        let reason = match &ended {
            Ok(Ok(status)) if status.success() => return Ok(Ok(())),
            Ok(_) => {
                let mut bytes = Vec::new();
                messages
                    .rewind()
                    .and_then(|()| messages.take(4000).read_to_end(&mut bytes))
                    .cannot("read git's output")?;
                let text = String::from_utf8_lossy(&bytes);
                let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
                lines.map(|line| format!("\n  | {line}")).collect()
            }
            Err(_) => {
                let end = if self.prompts { kill_process } else { kill_process_group };
                // A helper that tried to read from the terminal has been stopped, and handles
                // `SIGTERM` only once it is resumed.
                let _ = end(pid, Signal::TERM).and_then(|()| end(pid, Signal::CONT));
                format!(
                    " it gave no answer within {}, which is `timeout` under [sync]",
                    self.timeout
                )
            }
        };
        let code = ended.ok().and_then(|status| status.ok()?.code());
        Ok(Err(FailedCall { code, reason }))
    }
}

impl std::fmt::Display for Remote {
    /// Leaves out the user and password that a URL may hold.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.name.split_once("://").zip(self.name.rsplit_once('@')) {
            Some(((scheme, _), (_, place))) => write!(f, "{scheme}://{place}"),
            None => f.write_str(&self.name),
        }
    }
}
