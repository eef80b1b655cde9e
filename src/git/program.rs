//! Calls the `git` program.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::thread;

use super::housekeeping::{self, PATIENT_SETTINGS};
use super::{Git, hooks};
use crate::error::{Error, Result};
use crate::model::id::Oid;
use crate::sys::process::REPOSITORY_VARIABLES;

const SETTINGS: [&str; 4] = [
    "core.fsync=committed,reference",
    "core.fsyncMethod=batch",
    "gc.auto=0",
    "maintenance.auto=false",
];

pub struct Call {
    /// It gets `args` last, since the options before them depend on its environment.
    command: Command,
    args: Vec<OsString>,
    input: Option<Vec<u8>>,
    verb: String,
    is_plumbing: bool,
}

impl Git {
    /// Git in the user's worktree, for the lead's own work.
    pub fn call(&self, args: &[&str]) -> Call {
        Call::plumbing(&self.root, &[], args).env("GIT_DIR", &self.git_dir)
    }
}

impl Call {
    /// Git as the user would run it in `dir`, hooks and all.
    pub fn as_user(dir: &Path, args: &[&str]) -> Self {
        Self::new(dir, &[], args)
    }

    /// No hook or monitor runs for it. It gets a process group of its own, so that Ctrl-C cannot end it halfway.
    pub fn plumbing(dir: &Path, settings: &[&str], args: &[&str]) -> Self {
        let mut call = Self::new(dir, &[&SETTINGS[..], &PATIENT_SETTINGS, settings].concat(), args);
        call.is_plumbing = true;
        // Its messages are read, to tell a passing fault and a full disk from others.
        call.command.env("LANGUAGE", "en");
        call.command.env("GIT_NO_REPLACE_OBJECTS", "1").env("GIT_LITERAL_PATHSPECS", "1");
        call.command.env("GIT_OPTIONAL_LOCKS", "0").process_group(0);
        call
    }

    fn new(dir: &Path, settings: &[&str], args: &[&str]) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir).args(settings.iter().flat_map(|setting| ["-c", setting]));
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        let verb = args.first().copied().unwrap_or_default().to_owned();
        Self { command, args: Vec::new(), input: None, verb, is_plumbing: false }.args(args)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    /// Whatever its exit code.
    pub fn output(&mut self) -> Result<Output> {
        tracing::debug!(verb = self.verb, arguments = ?self.args, "git");
        if !self.args.is_empty() {
            if self.is_plumbing {
                hooks::turn_off(&mut self.command, &self.verb);
            }
            self.command.args(self.args.drain(..));
        }
        let mut tries = 0;
        loop {
            tries += 1;
            let output = self.output_once()?;
            let stderr = String::from_utf8_lossy(&output.stderr);
            if output.status.success()
                || !self.is_plumbing
                || !housekeeping::should_repeat(&stderr, tries)
            {
                return Ok(output);
            }
        }
    }

    fn output_once(&mut self) -> Result<Output> {
        let unusable = |cause| {
            Error::environment(format!("cannot run git: {cause}"))
                .hint("install git 2.39 or newer, on PATH")
        };
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let command = self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(unusable)?;
        thread::scope(|scope| {
            if let Some((mut pipe, input)) = child.stdin.take().zip(self.input.as_ref()) {
                scope.spawn(move || pipe.write_all(input));
            }
            child.wait_with_output().map_err(unusable)
        })
    }

    pub fn failure(&self, output: &Output) -> Error {
        Error::environment(format!(
            "git {} failed: {}",
            self.verb,
            String::from_utf8_lossy(&output.stderr).trim()
        ))
    }

    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    /// The fields of output that `-z` separates.
    pub fn fields(self) -> Result<Vec<String>> {
        Ok(self.text()?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn oid(self) -> Result<Oid> {
        self.text()?.parse().map_err(Error::environment)
    }
}
