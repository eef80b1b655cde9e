//! Writes a first configuration for the project that the checkout holds.

use serde::Serialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::formats::template;
use crate::git::Git;
use crate::model::config::{CONFIG_PATH, RunnerKind};
use crate::model::files::Files;
use crate::model::member::Agent;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::suites::{self, Detected};
use crate::sys::{files, text, virtual_environment};

#[derive(Serialize)]
pub struct Draft {
    pub runner: Option<RunnerKind>,
    /// The agent that fills every role.
    pub agent: Option<Agent>,
    /// The agents whose program is on `PATH`.
    pub agents_found: Vec<Agent>,
    pub found: Detected,
    pub text: String,
}

/// The files of the user's checkout that git does not ignore, committed or not.
pub struct Checkout<'a> {
    git: &'a Git,
    paths: Vec<RepoPath>,
}

impl<'a> Checkout<'a> {
    pub fn of(git: &'a Git) -> Result<Self> {
        let listing =
            git.call(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).fields()?;
        let mut paths: Vec<_> = listing.into_iter().map(RepoPath::from_git).collect();
        paths.sort();
        Ok(Self { git, paths })
    }
}

impl Files for Checkout<'_> {
    fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        text::read(&self.git.root.join(path.as_str()), path.as_str(), text::MAX_FILE_BYTES).ok()
    }
}

pub fn installed_agents() -> Vec<Agent> {
    let programs = Agent::ALL.iter().copied().filter(|agent| *agent != Agent::Acp);
    programs.filter(|agent| which::which(agent.as_str()).is_ok()).collect()
}

/// Drafts the configuration for `runner` or, if none is named, for the runner that the project
/// seems to use.
pub fn draft(git: &Git, runner: Option<RunnerKind>, agent: Option<Agent>) -> Result<Draft> {
    if agent == Some(Agent::Acp) {
        return Err(Error::input("an `acp` agent needs the command that starts it").hint(
            "run `git exec-lead init --no-agent`, and give each role `agent = \"acp\"` and a `command`",
        ));
    }
    let found = detect(git, runner)?;
    let values = json!({
        "suite": found.suites.first(),
        "further_suites": found.further_suites(),
        "checks": found.checks,
        "format": found.format_command(),
        "runners": RunnerKind::ALL,
        "agent": agent,
        "agents": Agent::ALL,
    });
    Ok(Draft {
        runner: found.suites.first().map(|suite| suite.runner),
        agent,
        agents_found: installed_agents(),
        text: template::render("config.toml", &values)?,
        found,
    })
}

fn detect(git: &Git, runner: Option<RunnerKind>) -> Result<Detected> {
    let mut checkout = Checkout::of(git)?;
    // An install leaves a lock file in a project that keeps none, and no worktree will have that.
    if let Ok((head, _)) = git.head() {
        let committed = git.tree(&head);
        checkout
            .paths
            .retain(|path| !suites::is_lock_file(path) || committed.entry(path).is_some());
    }
    let environment = virtual_environment::of_checkout(&git.root);
    let is_installed = |program: &str| {
        which::which(program).is_ok()
            || environment.as_ref().is_some_and(|folder| folder.join("bin").join(program).is_file())
    };
    let mut found = suites::detect(&checkout, &is_installed, runner);
    if let Some(folder) = &environment
        && !found.suites.is_empty()
    {
        let name = folder.strip_prefix(&git.root).unwrap_or(folder).display();
        found
            .notes
            .push(format!("Worktrees see the packages in your {name}, and install none there."));
    }
    Ok(found)
}

/// Returns false, and writes nothing, if there is a configuration already.
pub fn write(git: &Git, draft: &Draft) -> Result<bool> {
    files::write_if_absent(&git.root.join(CONFIG_PATH), &draft.text)
}

/// Writes a definition of the lead and of each role for Claude Code, and a section of `AGENTS.md`
/// for other agents. What is there already is left alone. Returns the files that it wrote.
pub fn write_definitions(git: &Git) -> Result<Vec<String>> {
    let mut written = Vec::new();
    for name in ["exec-lead"].into_iter().chain(Role::ALL.iter().map(|role| role.as_str())) {
        let file = format!(".claude/agents/{name}.md");
        let path = git.root.join(&file);
        if !files::is_present(&path) {
            text::write(&path, template::render("agents/definition.md", &json!({"name": name}))?)?;
            written.push(file);
        }
    }
    if append_agents_section(git)? {
        written.push(AGENTS_FILE.to_owned());
    }
    Ok(written)
}

const AGENTS_FILE: &str = "AGENTS.md";

/// Returns false, and writes nothing, if the file has the section's heading already.
fn append_agents_section(git: &Git) -> Result<bool> {
    let path = git.root.join(AGENTS_FILE);
    let section = template::render("agents/section.md", &())?;
    let before = if path.exists() {
        text::read(&path, AGENTS_FILE, text::MAX_FILE_BYTES)?
    } else {
        String::new()
    };
    if before.lines().any(|line| Some(line) == section.lines().next()) {
        return Ok(false);
    }
    let gap = if before.is_empty() {
        ""
    } else if before.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let ending = if before.contains("\r\n") { "\r\n" } else { "\n" };
    text::append(&path, format!("{gap}{section}").replace('\n', ending).as_bytes())?;
    Ok(true)
}
