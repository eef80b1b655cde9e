//! Runs the lead, git and other programs in a project.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{HANDOFF, ITEM, Outcome, Project, Running};

const LEAD: &str = env!("CARGO_BIN_EXE_git-exec-lead");

impl Project {
    /// A command that runs in the checkout, with the lead on its `PATH`. It sees none of this
    /// machine's settings for git, the lead or the test runners.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        remove_variables(&mut command, |name| {
            let prefixes = ["GIT_", "EXEC_LEAD_", "PYTEST_", "NEXTEST", "RUST_LOG"];
            prefixes.iter().any(|prefix| name.starts_with(prefix))
        });
        // Under these, Node reads certificates at each start and a failing Rust test looks up
        // symbols. Either takes longer than a story's whole suite.
        command.env_remove("NODE_EXTRA_CA_CERTS").env_remove("RUST_BACKTRACE");
        let mut path = vec![Path::new(LEAD).parent().unwrap().to_owned()];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        command
            .current_dir(&self.root)
            .env("PATH", env::join_paths(path).unwrap())
            .env("SIDE", &self.side)
            .env("GIT_CONFIG_GLOBAL", self.side.join("gitconfig"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("PRE_COMMIT_HOME", self.side.join("pre-commit"))
            .env("EXEC_LEAD_WORKTREES", self.worktrees())
            .env("TMPDIR", self.folder.path().join("tmp"))
            .env("EXEC_LEAD_TEST_CLOCK", self.side.join("clock"));
        if let Some(home) = &self.home {
            use_home(&mut command, home);
        }
        command
    }

    /// The folder in which the lead makes its worktrees.
    pub fn worktrees(&self) -> PathBuf {
        match &self.home {
            Some(home) => home.join(".cache/git-exec-lead"),
            None => self.side.with_file_name("worktrees"),
        }
    }

    /// Runs a shell script, which must succeed, and returns its output.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Outcome::of(self.command("sh").args(["-ec", script])).exits(0).stdout.trim_end().to_owned()
    }

    /// Runs a shell script that may fail.
    pub fn try_sh(&self, script: &str) -> Outcome {
        Outcome::of(self.command("sh").args(["-c", script]))
    }

    /// Runs git, which must succeed, and returns its output.
    pub fn git(&self, args: &[&str]) -> String {
        Outcome::of(self.command("git").args(args)).exits(0).stdout.trim_end().to_owned()
    }

    pub fn lead_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(LEAD);
        command.args(args);
        command
    }

    pub fn lead(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.lead_command(args))
    }

    /// Runs the item from its handoff, with `--json`.
    pub fn run(&self) -> Outcome {
        self.lead(&["run", HANDOFF, "--json"])
    }

    /// Like `run`, but in the background.
    pub fn start(&self) -> Running {
        Running::start(self.lead_command(&["run", HANDOFF, "--json"]))
    }

    /// Verifies the item, with `--json`.
    pub fn verify(&self) -> Outcome {
        self.lead(&["verify", ITEM, "--json"])
    }

    /// Puts the lead's clock this far ahead of the real one, and wakes `lead` so that it notices.
    pub fn set_clock(&self, ahead: &str, lead: Option<&Running>) {
        self.write_side("clock.new", ahead);
        fs::rename(self.side.join("clock.new"), self.side.join("clock")).unwrap();
        if let Some(lead) = lead {
            lead.wake();
        }
    }
}

/// Gives `command` an empty home folder. Only the toolchains stay where they are.
fn use_home(command: &mut Command, home: &Path) {
    let real_home = env::home_dir().unwrap();
    for (name, default) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")] {
        command.env(name, env::var_os(name).unwrap_or(real_home.join(default).into()));
    }
    remove_variables(command, |name| name.starts_with("XDG_") || name.ends_with("_CONFIG_DIR"));
    command.env("HOME", home).env_remove("CARGO_HOME");
}

fn remove_variables(command: &mut Command, is_unwanted: impl Fn(&str) -> bool) {
    for (name, _) in env::vars_os() {
        if is_unwanted(&name.to_string_lossy()) {
            command.env_remove(name);
        }
    }
}
