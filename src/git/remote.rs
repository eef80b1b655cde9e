//! Fetches from and pushes to a remote, through the user's own transport and credentials.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::Git;
use super::refs::{NOTES, Shelf};
use crate::error::{Context, Error, Result};
use crate::model::id::{Oid, digest};
use crate::model::time::Span;
use crate::sys::process::REPOSITORY_VARIABLES;

/// What was fetched lies here, apart from the clone's own refs and from the user's.
const FETCHED: &str = "refs/exec-lead-remotes";

#[derive(Clone)]
pub struct Remote {
    /// A configured remote, or an address.
    pub name: String,
    pub timeout: Span,
    /// Whether git may ask for a password.
    pub prompts: bool,
}

/// The lead's refs on a remote, by their names there.
pub type Refs = BTreeMap<String, Oid>;

impl Git {
    pub fn remotes(&self) -> Vec<String> {
        let Ok(names) = self.objects().remotes() else { return Vec::new() };
        names.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect()
    }

    /// Whether any state here may have come from elsewhere.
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

    pub fn fetch(&self, git: &Git) -> Result<Refs> {
        let here = format!("{FETCHED}/{}/", &digest([&self.name])[..12]);
        // Patterns, because a ref that the remote lacks is no error. The empty refmap keeps the
        // user's own refspecs out of it.
        let wanted = ["refs/exec-lead/*", &format!("{NOTES}*"), "refs/heads/exec-lead/*"]
            .map(|pattern| format!("+{pattern}:{}", pattern.replacen("refs/", &here, 1)));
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
        let fetched = git.refs_below(&here)?.into_iter();
        Ok(fetched.map(|(name, oid)| (name.replacen(&here, "refs/", 1), oid)).collect())
    }

    /// Makes all of `updates` and sends the shelves, or does nothing. It fails if a ref to update
    /// is no longer as `seen` has it.
    pub fn push(&self, git: &Git, seen: &Refs, updates: &Refs) -> Result<()> {
        let expected = |name| seen.get(name).map_or("", Oid::as_str);
        let leases: Vec<_> = updates
            .keys()
            .map(|name| format!("--force-with-lease={name}:{}", expected(name)))
            .collect();
        let mut flags = vec!["--atomic", "--no-follow-tags"];
        flags.extend(leases.iter().map(String::as_str));
        let shelves = Shelf::ALL.map(|shelf| format!("+{0}*:{0}*", shelf.prefix()));
        let refspecs = updates.iter().map(|(name, oid)| format!("{oid}:{name}")).chain(shelves);
        self.call(git, "push", &flags, &refspecs.collect::<Vec<_>>())
    }

    pub(super) fn call(
        &self,
        git: &Git,
        verb: &str,
        flags: &[&str],
        refspecs: &[String],
    ) -> Result<()> {
        let mut command = Command::new("git");
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.current_dir(&git.root).env("GIT_DIR", &git.git_dir);
        command.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsync=committed,reference"]);
        if git.remotes().contains(&self.name) {
            command.args(["-c", &format!("remote.{}.mirror=false", self.name)]);
        }
        command.args([verb, "--quiet", "--no-recurse-submodules"]).args(flags);
        command.args(["--", &self.name]).args(refspecs);
        if !self.prompts {
            command
                .process_group(0)
                .env("GIT_TERMINAL_PROMPT", "0")
                .env("GCM_INTERACTIVE", "never");
            command.env("SSH_ASKPASS_REQUIRE", "force").env("SSH_ASKPASS", "false");
        }
        tracing::debug!(arguments = ?command.get_args(), "git");

        // A file, since a pipe stays open for as long as an ssh that outlives git.
        let mut said = tempfile::tempfile().cannot("make a temporary file")?;
        command.stdin(Stdio::null()).stdout(Stdio::null());
        let mut child =
            said.try_clone().and_then(|said| command.stderr(said).spawn()).cannot("run git")?;
        let (pid, (sender, receiver)) = (Pid::from_child(&child), mpsc::channel());
        thread::spawn(move || sender.send(child.wait()));
        let reason = match receiver.recv_timeout(self.timeout.0) {
            Ok(Ok(status)) if status.success() => return Ok(()),
            Ok(_) => {
                let mut bytes = Vec::new();
                said.rewind()
                    .and_then(|()| said.take(4000).read_to_end(&mut bytes))
                    .cannot("read git's output")?;
                let text = String::from_utf8_lossy(&bytes);
                let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
                lines.map(|line| format!("\n  | {line}")).collect()
            }
            Err(_) => {
                let end = if self.prompts { kill_process } else { kill_process_group };
                let _ = end(pid, Signal::TERM);
                format!(
                    " it gave no answer within {}, which is `timeout` under [sync]",
                    self.timeout
                )
            }
        };
        let what = if verb == "push" { "push refs/exec-lead/* to" } else { "fetch from" };
        Err(Error::environment(format!("cannot {what} {self}:{reason}")))
    }
}

impl std::fmt::Display for Remote {
    /// An address may hold a password.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.name.split_once("://").zip(self.name.rsplit_once('@')) {
            Some(((scheme, _), (_, place))) => write!(f, "{scheme}://{place}"),
            None => f.write_str(&self.name),
        }
    }
}
