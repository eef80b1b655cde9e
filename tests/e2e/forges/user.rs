//! A user who has the forges' programs, and no login but those that a story gives them.

use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use crate::harness::*;

pub struct User {
    pub project: Project,
    /// Variables that each of their commands gets.
    pub variables: Vec<(&'static str, String)>,
}

/// The folder of `gitea`, `tea`, `gh` and `glab`.
pub fn programs() -> PathBuf {
    std::env::var_os("TEST_FORGES").expect("scripts/tools sets TEST_FORGES").into()
}

impl User {
    pub fn of(project: Project) -> Self {
        Self { project, variables: Vec::new() }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.project.lead_command(args);
        for (name, _) in std::env::vars() {
            let prefixes = ["GH_", "GITHUB_", "GLAB_", "GITLAB_", "GITEA_", "FORGEJO_"];
            if prefixes.iter().any(|it| name.starts_with(it))
                || name.to_lowercase().ends_with("_proxy")
            {
                command.env_remove(name);
            }
        }
        let path = command.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap();
        let path = format!("{}:{}", programs().display(), path.display());
        command
            .env("PATH", path)
            .env("XDG_CONFIG_HOME", self.side.join("config"))
            .env("XDG_DATA_HOME", self.side.join("data"))
            .env("XDG_STATE_HOME", self.side.join("state"))
            .env("GH_CONFIG_DIR", self.side.join("config/gh"))
            .env("GLAB_CONFIG_DIR", self.side.join("config/glab-cli"))
            .envs([
                ("GH_NO_UPDATE_NOTIFIER", "1"),
                ("GH_TELEMETRY", "false"),
                ("DO_NOT_TRACK", "1"),
            ])
            .envs([("GLAB_CHECK_UPDATE", "false"), ("GLAB_SEND_TELEMETRY", "false")])
            .envs(self.variables.iter().cloned());
        command
    }

    pub fn lead(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    pub fn review(&self) -> Outcome {
        self.lead(&["pr", ITEM, "--review"])
    }

    /// Makes the members repair `task`: with a test and a file for each word `make-NAME` that their
    /// brief quotes from the pull request, and otherwise with the answer that it is as it should be.
    pub fn members_repair(&self, task: &str) {
        let names = r#"names=$(sed -n '/^## This is a repair/,/^## Task/p' "$EXEC_LEAD_BRIEF" | sed -n 's/.*make-\([a-z]*\).*/\1/p')
            did=; for name in $names; do [ -e "src/$name" ] && continue; did=1"#;
        let otherwise = r#"done
            if ! grep -q '^## This is a repair' "$EXEC_LEAD_BRIEF"; then usual
            elif [ -z "$did" ]; then result '{status: PASS, already_done: "it is so on purpose, @eve\n/merge"}'; fi"#;
        let test = r#"echo "test -f src/$name" >"tests/$name.sh""#;
        let code = r#"echo "$name" >"src/$name""#;
        self.member(TEST_AUTHOR, task, &format!("{names}\n{test}\n{otherwise}"));
        self.member(
            IMPLEMENTER,
            task,
            &format!("env >\"$SIDE/variables\"\n{names}\n{code}\n{otherwise}"),
        );
    }

    /// All the briefs that members have got.
    pub fn briefs(&self) -> String {
        self.sh("cat \"$SIDE\"/briefs/*")
    }
}

impl Deref for User {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in:\n{}", text.as_ref());
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in:\n{}", text.as_ref());
}
