//! The environment variables that a command gets.
//!
//! They are the lead's own, with two changes: credentials are withheld, and variables that point into
//! the user's checkout or at the user's installations point into the worktree instead.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::executor::Executor;
use super::folders::Folder;
use super::logins::Logins;
use super::{copies, interpreters, paths};
use crate::git::Git;
use crate::git::worktree::Worktree;
use crate::model::config::{Config, Confine};
use crate::model::path::RepoPath;
use crate::rules::confinement::secrets::{self, Withheld};
use crate::rules::confinement::{Variables, is_listed, known_paths, mentions};
use crate::sys::text;

/// These tell programs where the project's code is. If one pointed into the user's checkout, the tests
/// would run the code there and not the member's.
const CODE_PATHS: [&str; 16] = [
    "PATH",
    "PYTHONPATH",
    "MYPYPATH",
    "NODE_PATH",
    "GOWORK",
    "CLASSPATH",
    "RUBYLIB",
    "BUNDLE_GEMFILE",
    "PERL5LIB",
    "CPATH",
    "LIBRARY_PATH",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "PKG_CONFIG_PATH",
    "UV_PROJECT",
    "UV_WORKING_DIR",
];

/// These would make an installer write to an environment of the user's.
const INSTALL_TARGETS: [&str; 7] = [
    "PIP_PREFIX",
    "PIP_PYTHON",
    "PIP_TARGET",
    "PIP_USER",
    "UV_PROJECT_ENVIRONMENT",
    "UV_SYSTEM_PYTHON",
    "PYTHONPYCACHEPREFIX",
];

/// Where installers put programs, each with its place in the worktree's [`Folder::Installed`].
const PROGRAM_FOLDERS: [(&str, &str); 6] = [
    ("CARGO_INSTALL_ROOT", "."),
    ("GOBIN", "bin"),
    ("PIPX_BIN_DIR", "bin"),
    ("PIPX_HOME", "pipx"),
    ("UV_TOOL_BIN_DIR", "bin"),
    ("UV_TOOL_DIR", "uv-tools"),
];

/// Libraries that make a folder in the user's home as soon as a test starts them, which confinement
/// denies. Each variable is given a place in the worktree's [`Folder::Installed`].
const STATE_FOLDERS: [(&str, &str); 2] =
    [("IPYTHONDIR", "ipython"), ("JUPYTER_RUNTIME_DIR", "jupyter")];

/// If worktrees shared one of these build folders, Cargo would run one tree's tests for another.
const CARGO_FOLDERS: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

pub(super) struct Environment {
    /// The lead's own variables, unchanged.
    pub original: Variables,
    /// The variables that the command gets.
    pub variables: BTreeMap<OsString, OsString>,
    /// The variables whose credentials are withheld, except those that the policy's `withhold` lists.
    pub withheld: Vec<String>,
}

impl Environment {
    pub fn inherited() -> Self {
        Self {
            original: paths::own_variables(),
            variables: std::env::vars_os().collect(),
            withheld: Vec::new(),
        }
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn unset(&mut self, name: &str) {
        self.variables.remove(OsStr::new(name));
    }

    /// Puts `folder` first in the list of paths `name`.
    fn prepend(&mut self, name: &str, folder: &Path) {
        let mut value = folder.as_os_str().to_owned();
        if let Some(rest) = self.variables.get(OsStr::new(name)).filter(|rest| !rest.is_empty()) {
            value.push(":");
            value.push(rest);
        }
        self.set(name, value);
    }

    /// Removes credentials, except those that the policy passes on and those of the member's `logins`.
    pub fn withhold(&mut self, confine: &Confine, logins: &Logins) {
        let passed = [confine.env.as_slice(), &logins.variables].concat();
        for (name, withheld) in secrets::withheld(&self.original, &passed) {
            match withheld {
                Withheld::Nothing => self.variables.remove(OsStr::new(name)),
                Withheld::Cleaned(value) => self.variables.insert(name.into(), value.into()),
            };
            if !is_listed(&confine.withhold, name) {
                self.withheld.push(name.to_owned());
            }
        }
        for name in self.original.keys().filter(|name| is_listed(&confine.withhold, name)) {
            if !is_listed(&logins.variables, name) {
                self.variables.remove(OsStr::new(name));
            }
        }
    }

    /// Makes the worktree the place where code is found, built and installed.
    pub fn point_at(&mut self, executor: &Executor, worktree: &Worktree) {
        let checkouts = executor.git.checkouts();
        for name in CODE_PATHS {
            let Some(value) = self.variables.get(OsStr::new(name)) else { continue };
            let entries = std::env::split_paths(value);
            let entries = entries
                .flat_map(|entry| in_worktree(name, entry, executor.git, &checkouts, worktree));
            if let Ok(value) = std::env::join_paths(entries) {
                self.set(name, value);
            }
        }
        for name in INSTALL_TARGETS {
            self.unset(name);
        }
        let installed = Folder::Installed.of(worktree);
        for (name, folder) in PROGRAM_FOLDERS.into_iter().chain(STATE_FOLDERS) {
            self.set(name, installed.join(folder));
        }
        self.prepend("PATH", &installed.join("bin"));
        self.activate_python(worktree);
    }

    /// Does what a virtual environment's `activate` script does, if the worktree has one.
    fn activate_python(&mut self, worktree: &Worktree) {
        let hook = interpreters::hook_folder(worktree);
        if hook.is_dir() {
            self.prepend("PYTHONPATH", &hook);
            self.set("EXEC_LEAD_PYTHON_HOOK", hook);
        }
        let folder = interpreters::default_environment(worktree);
        if folder.is_dir() {
            self.prepend("PATH", &folder.join("bin"));
            self.set("VIRTUAL_ENV", folder);
        }
    }

    /// Gives each worktree its own build output, and its own build servers such as sccache. A server
    /// that another worktree has started is confined to that one, and could not build here.
    pub fn keep_builds_apart(&mut self, executor: &Executor, worktree: &Worktree) {
        let installed = Folder::Installed.of(worktree);
        if self.shares_a_cargo_folder() {
            let own = executor.suites.cargo_target().map(|it| worktree.path.join(it.as_str()));
            let own = own.unwrap_or(installed.join("target"));
            for name in CARGO_FOLDERS {
                self.set(name, &own);
            }
        }
        let mut hasher = DefaultHasher::new();
        worktree.path.hash(&mut hasher);
        self.set("SCCACHE_SERVER_PORT", (20_000 + hasher.finish() % 10_000).to_string());
        self.add_option("GRADLE_OPTS", "-Dorg.gradle.daemon=false");

        let installs_by_maven = |line: &String| {
            (mentions(line, "mvn") || mentions(line, "mvnw")) && mentions(line, "install")
        };
        if executor.suites.command_lines().any(|(_, line)| installs_by_maven(line)) {
            let own = format!("-Dmaven.repo.local={}", installed.join("maven").display());
            self.add_option("MAVEN_OPTS", &own);
            // From version 3.9, Maven also reads what the user has downloaded.
            if let Some(users) = known_paths::expand("~/.m2/repository", &self.original) {
                self.add_option(
                    "MAVEN_OPTS",
                    &format!("-Dmaven.repo.local.tail={}", users.display()),
                );
            }
        }
    }

    fn add_option(&mut self, name: &str, option: &str) {
        let options = self.variables.entry(name.into()).or_default();
        options.push(" ");
        options.push(option);
    }

    fn shares_a_cargo_folder(&self) -> bool {
        let files = ["$CARGO_HOME/config.toml", "$CARGO_HOME/config"].into_iter();
        let files = files.filter_map(|place| known_paths::expand(place, &self.original));
        let settings: String = files.filter_map(|file| text::head(&file, 1 << 20)).collect();
        CARGO_FOLDERS.iter().any(|name| self.original.contains_key(*name))
            || ["target-dir", "build-dir"].iter().any(|key| settings.contains(key))
    }
}

/// The entries that replace `entry` in the list of paths `name`. A path in the user's checkout becomes
/// the same path in the worktree. If it holds installed tools or packages, it also stays, behind that.
fn in_worktree(
    name: &str,
    entry: PathBuf,
    git: &Git,
    checkouts: &[PathBuf],
    worktree: &Worktree,
) -> Vec<PathBuf> {
    if !entry.is_absolute() {
        return vec![entry];
    }
    let real = entry.canonicalize().unwrap_or(entry.clone());
    let Some(inside) = copies::inside(checkouts, &real) else { return vec![entry] };
    let own = worktree.path.join(inside).components().collect::<PathBuf>();
    let is_tracked = || {
        let path = RepoPath::from_git(inside.to_string_lossy());
        inside.as_os_str().is_empty()
            || git.head().is_ok_and(|(head, _)| git.tree(&head).entry(&path).is_some())
    };
    let is_installed = match name {
        "PATH" | "LD_LIBRARY_PATH" | "DYLD_LIBRARY_PATH" | "CLASSPATH" => !is_tracked(),
        "NODE_PATH" => real.ends_with("node_modules") && !copies::links_back(&real, checkouts),
        "PYTHONPATH" => real.ends_with("site-packages"),
        _ => false,
    };
    if is_installed { vec![own, entry] } else { vec![own] }
}

/// The names of the variables whose credentials a suite does not get, except those that the policy's
/// `withhold` lists.
pub fn withheld_from_suites(config: &Config) -> Vec<String> {
    let mut environment = Environment::inherited();
    environment.withhold(&config.confine, &Logins::default());
    environment.withheld
}

/// The `PATH` that commands in `worktree` get.
pub(super) fn search_path(executor: &Executor, worktree: &Worktree) -> OsString {
    let mut environment = Environment::inherited();
    environment.point_at(executor, worktree);
    environment.variables.remove(OsStr::new("PATH")).unwrap_or_default()
}
