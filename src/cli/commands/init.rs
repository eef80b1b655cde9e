//! `init`: writes a configuration for the project's test runner and the installed agents.

use serde_json::json;

use crate::cli::ui::output::Reply;
use crate::error::Result;
use crate::git::Git;
use crate::model::config::{CONFIG_PATH, RunnerKind};
use crate::model::failure::first_few;
use crate::model::member::Agent;
use crate::ops::guard::ci::{self, Forge};
use crate::ops::init::{self, Draft};
use crate::suites::Detected;

/// Set this repository up for your test runner and coding agent
///
/// Detects how the project installs, tests and lints itself, and which agents are installed, and
/// writes a commented .exec-lead/config.toml.
#[derive(clap::Args)]
pub struct Args {
    /// Use this test runner instead of the detected one
    #[arg(long)]
    runner: Option<RunnerKind>,
    /// Fill every role with claude, codex, gemini or opencode [default: the first that is installed]
    #[arg(long)]
    agent: Option<Agent>,
    /// Configure no agent, for a project whose members are your own scripts
    #[arg(long, conflicts_with = "agent")]
    no_agent: bool,
    /// Also write agent definitions for the lead and the roles, to .claude/agents/ and AGENTS.md
    #[arg(long, conflicts_with = "print")]
    definitions: bool,
    /// Print the configuration, and write nothing
    #[arg(long)]
    print: bool,
    /// Also write the CI job that checks pull requests: github or gitlab
    #[arg(long, value_name = "FORGE", conflicts_with = "print")]
    ci: Option<Forge>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let agent = if self.no_agent {
            None
        } else {
            self.agent.or_else(|| init::installed_agents().into_iter().next())
        };
        let draft = init::draft(&git, self.runner, agent)?;
        if self.print {
            return Ok(Reply::new(&draft, &draft.text));
        }
        let created = init::write(&git, &draft)?;
        let ci_job = self.ci.map(|forge| ci::write(&git, forge)).transpose()?;
        let definitions = if self.definitions { init::write_definitions(&git)? } else { vec![] };
        let mut lines = vec![if created {
            describe(&draft)
        } else {
            format!("{CONFIG_PATH} exists already, and was left as it is.")
        }];
        if created {
            lines.extend(findings(&draft.found));
        }
        lines.extend(definitions.iter().map(|file| format!("Wrote {file}.")));
        let is_ready = created && draft.runner.is_some() && draft.agent.is_some();
        let next = if is_ready { "new ITEM --from PLAN" } else { "doctor" };
        let json = json!({
            "path": CONFIG_PATH,
            "created": created,
            "runner": draft.runner,
            "agent": draft.agent,
            "agents_found": draft.agents_found,
            "found": draft.found,
            "definitions": definitions,
        });
        lines.extend(ci_job.iter().map(|job| job.message.clone()));
        Ok(Reply::new(&json, format!("{}\nnext: git exec-lead {next}", lines.join("\n")))
            .with("ci", ci_job))
    }
}

fn describe(Draft { runner, agent, agents_found, .. }: &Draft) -> String {
    let rest = match (runner, agent) {
        (Some(runner), Some(agent)) => format!(" for {runner}, with {agent} in every role."),
        (None, Some(agent)) => {
            format!(", with {agent} in every role. Name your test runner there.")
        }
        (Some(runner), None) => {
            format!(" for {runner}. Name a member for each of its three roles, and commit it.")
        }
        (None, None) => {
            ". Name your test runner and a member for each role there, and commit it.".to_owned()
        }
    };
    let others: Vec<_> = agents_found.iter().filter(|found| Some(**found) != *agent).collect();
    let offer = if others.is_empty() {
        String::new()
    } else {
        format!("\nAlso installed: {}. Set a role's `agent` to use one.", first_few(&others))
    };
    format!("Wrote {CONFIG_PATH}{rest}{offer}")
}

/// A line for each command that was found, with the file that it came from, and then the notes.
fn findings(found: &Detected) -> Vec<String> {
    let mut lines = Vec::new();
    for suite in &found.suites {
        if let Some(setup) = &suite.setup {
            lines.push(format!("  setup: {} (from {})", setup.command, setup.from));
        }
        let place = suite.dir.as_ref().map(|dir| format!(" in {dir}")).unwrap_or_default();
        let command = suite.command_or_default();
        if !command.is_empty() {
            lines.push(format!("  tests{place}: {command} (from {})", suite.from));
        }
    }
    for check in found.checks.values() {
        lines.push(format!("  check: {} (from {})", check.command, check.from));
    }
    for formatter in &found.formatters {
        lines.push(format!("  format: {} (from {})", formatter.command, formatter.from));
    }
    lines.extend(found.notes.iter().cloned());
    lines
}
