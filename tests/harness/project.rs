//! Makes a project in a temporary folder, and edits its files and its members' scripts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{
    CONFIG, HANDOFF, IMPLEMENTER, Outcome, PLAN_FILE, SHELL_SUITE, TEST_AUTHOR, VALIDATOR,
    wait_until,
};

pub struct Project {
    /// Holds everything else, and is deleted with the project.
    pub(super) folder: TempDir,
    /// The user's checkout.
    pub root: PathBuf,
    /// A folder outside the repository, which a story shares with members and tests as `$SIDE`.
    pub side: PathBuf,
    /// The user's home folder, which only `at_home` sets.
    pub home: Option<PathBuf>,
}

impl Project {
    /// A repository with no commits.
    pub fn unborn() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let project = Self { root: top.join("repo"), side: top.join("side"), home: None, folder };
        for made in [&project.root, &project.side, &top.join("tmp")] {
            fs::create_dir(made).unwrap();
        }
        project.write_side("gitconfig", "[user]\nname = Tester\nemail = tester@example.invalid\n");
        project.git(&["init", "--quiet", "--initial-branch=main"]);
        project
    }

    /// The item `slugs`, committed and ready to run, with `tasks` as the entries of its plan.
    ///
    /// Unless `member` says otherwise, the test author writes `tests/TASK.sh`, the implementer
    /// writes `src/TASK`, and the validator passes the review.
    pub fn new(tasks: &str) -> Self {
        let project = Self::with_suite(SHELL_SUITE, tasks);
        project.write("suite.sh", include_str!("suite.sh"));
        project.write("tests/base.sh", "test -f src/base\n");
        project.write("src/base", "base\n").commit();
        project
    }

    /// The project of `new`, after intake has accepted the item.
    pub fn accepted(tasks: &str) -> Self {
        let project = Self::new(tasks);
        project.lead(&["intake", HANDOFF]).exits(0);
        project
    }

    /// The project of `new`, after a run that has completed the item.
    pub fn completed(tasks: &str) -> Self {
        let project = Self::new(tasks);
        project.run().exits(0);
        project
    }

    /// The project of `new`, before anybody has written a handoff.
    pub fn without_handoff() -> Self {
        let project = Self::new("- {id: a, title: A}");
        project.git(&["rm", "--quiet", HANDOFF]);
        project.commit();
        project
    }

    /// Like `new`, but the configuration starts with `suite`, there are no tests and no code, and
    /// nothing is committed yet.
    pub fn with_suite(suite: &str, tasks: &str) -> Self {
        let project = Self::unborn();
        let role = |role| format!("[roles.{role}]\ncommand = 'sh \"$SIDE/member.sh\"'\n");
        let roles = [TEST_AUTHOR, IMPLEMENTER, VALIDATOR].map(role).concat();
        project.write(CONFIG, &format!("{suite}\n{roles}"));
        project.write(HANDOFF, include_str!("handoff.yaml"));
        project.write("docs/spec.md", "# Slugs\n\n## Acceptance\n\nTitles become slugs.\n");
        project.plan(tasks);
        project.write_side("member.sh", include_str!("member.sh"));
        project
    }

    /// A checkout of the repository that `scripts/fixture` bundled in `folder`.
    pub fn from_fixture(folder: &Path) -> Self {
        let project = Self::unborn();
        project.write_side("member.sh", include_str!("member.sh"));
        let bundle = folder.join("repository.bundle").canonicalize().unwrap();
        project.sh(&format!("git fetch -qu {bundle:?} 'refs/*:refs/*'; git reset -q --hard"));
        project
    }

    /// Moves the project into a home folder of its own. Stories about confinement need that,
    /// because a confined command may write anywhere in the temporary folder.
    pub fn at_home(self) -> Self {
        let real_home = std::env::home_dir().unwrap();
        let folder = TempDir::with_prefix_in("exec-lead-test-", real_home).unwrap();
        let top = folder.path().canonicalize().unwrap();
        let home = top.join("home");
        let root = home.join("repo");
        let side = top.join("tmp/side");
        self.sh(&format!(
            "mkdir {home:?} {top:?}/tmp; cp -a {:?} {root:?}; cp -a {:?} {side:?}",
            self.root, self.side
        ));
        Self { folder, root, side, home: Some(home) }
    }

    /// Replaces the plan's entries with `tasks`, one on each line. It does not commit.
    pub fn plan(&self, tasks: &str) -> &Self {
        let entries: String = tasks
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(|line| format!("  {line}\n"))
            .collect();
        self.write(PLAN_FILE, &format!("tasks:\n{entries}"))
    }

    /// Adds sections to the configuration, and commits it.
    pub fn configure(&self, sections: &str) -> &Self {
        self.write(CONFIG, &format!("{}\n{sections}\n", self.read(CONFIG))).commit()
    }

    /// Sets the shell script that `role` runs for `task`.
    ///
    /// `task` is `a` for every attempt at the task `a`, and `a.1` for only the first. The review has
    /// no task, so it is the empty string, or `.1`. `member.sh` defines what a script can call, such
    /// as `usual`, `result YAML`, `signal NAME` and `await NAME`.
    pub fn member(&self, role: &str, task: &str, script: &str) -> &Self {
        self.write_side(&format!("scripts/{role}.{task}"), script)
    }

    pub fn write(&self, path: &str, text: &str) -> &Self {
        write(&self.root.join(path), text);
        self
    }

    pub fn write_side(&self, path: &str, text: &str) -> &Self {
        write(&self.side.join(path), text);
        self
    }

    /// Writes an executable shell script. `path` is absolute, or relative to the checkout.
    pub fn executable(&self, path: impl AsRef<Path>, body: &str) -> &Self {
        let path = self.root.join(path);
        write(&path, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Returns the empty string if there is no such file.
    pub fn read_side(&self, path: &str) -> String {
        fs::read_to_string(self.side.join(path)).unwrap_or_default()
    }

    /// Replaces the first occurrence of `old`, which the file must hold.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not hold {old:?}");
        self.write(path, &text.replacen(old, new, 1))
    }

    /// Commits everything in the checkout, with no trailers.
    pub fn commit(&self) -> &Self {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Prepare"]);
        self
    }

    /// Commits the project with the suite and the checks that `init` finds, and the harness's members.
    pub fn commit_with_own_configuration(&self) -> Outcome {
        let roles = self.read(CONFIG);
        self.sh(&format!("rm {CONFIG}"));
        let said = self.commit().lead(&["init", "--no-agent"]).exits(0);
        let written = self.read(CONFIG);
        let (found, _) = written.split_once("[roles.").unwrap();
        self.write(CONFIG, &format!("{found}{roles}")).commit();
        said
    }

    /// Creates the file `$SIDE/NAME`, which lets a member past `await NAME`.
    pub fn signal(&self, name: &str) {
        self.write_side(name, "");
    }

    /// Waits until a member has done `signal NAME`.
    pub fn wait_for(&self, name: &str) {
        wait_until(name, || self.side.join(name).exists());
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
