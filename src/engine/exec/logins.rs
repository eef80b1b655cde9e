//! The logins that a member needs in order to reach its model, and the user's settings for an agent.

use std::path::{Path, PathBuf};

use super::executor::Executor;
use super::paths::own_variables;
use super::purpose::Purpose;
use crate::formats::agent::providers::PROVIDER_KEYS;
use crate::formats::agent::{OwnSettings, login, preset};
use crate::model::member::{Agent, Member};
use crate::rules::confinement::{Variables, known_paths, mentions};
use crate::sys::text;

/// This much of a script, or of an agent's settings, is searched.
const SEARCHED_BYTES: u64 = 256 << 10;

/// Only members get any. For every other command this is empty.
#[derive(Default)]
pub struct Logins {
    /// The agents whose login and settings the command gets.
    pub agents: Vec<Agent>,
    /// Names of variables, each of which may end in `*`.
    pub variables: Vec<String>,
    /// The credential stores of the cloud, such as AWS, through which the agent reaches its model.
    pub stores: Vec<PathBuf>,
}

impl Logins {
    pub fn of(purpose: Purpose, dir: &Path, variables: &Variables) -> Self {
        let Purpose::Member(_, member) = purpose else { return Self::default() };
        let mut logins = Self::default();
        if let Some(agent) = member.agent.filter(|agent| *agent != Agent::Acp) {
            logins.agents.push(agent);
        } else {
            logins.agents = called_by(member, dir, variables);
            logins.variables.extend(PROVIDER_KEYS.map(str::to_owned));
        }
        for agent in logins.agents.clone() {
            logins.add(agent, member, variables);
        }
        logins
    }

    /// Adds the credentials that the agent's settings, the variables and the member's arguments call for.
    fn add(&mut self, agent: Agent, member: &Member, variables: &Variables) {
        let home = login::home(agent);
        let files = home.settings.iter().filter_map(|place| known_paths::expand(place, variables));
        let mut settings: Vec<_> =
            files.filter_map(|file| text::tail(&file, SEARCHED_BYTES)).collect();
        settings.extend(variables.iter().map(|(name, value)| format!("{name}={value}")));
        settings.extend(member.model.iter().chain(&member.args).cloned());
        let needed = login::credentials(agent, &settings.join("\n"));
        self.variables.extend(needed.variables);
        self.stores
            .extend(needed.stores.iter().filter_map(|it| known_paths::expand(it, variables)));
    }
}

impl Executor<'_> {
    pub fn own_settings(&self, agent: Agent) -> OwnSettings {
        let checkout = self.git.main_checkout();
        let variables = own_variables();
        let home = login::home(agent);
        let first = |places: &[&str]| known_paths::expand(places.first()?, &variables);
        let read = |file: Option<PathBuf>| text::head(&file?, SEARCHED_BYTES);
        let untracked = preset(agent).untracked_settings().map(|file| checkout.join(file));
        OwnSettings {
            folder: home
                .folder
                .and_then(|it| first(&[it.place]))
                .unwrap_or_default()
                .display()
                .to_string(),
            settings: read(first(home.settings)).unwrap_or_default(),
            untracked: read(untracked).unwrap_or_default(),
            variables,
        }
    }
}

/// The agents that a script member seems to start: those that its command mentions, or that a file
/// which the command names does.
fn called_by(member: &Member, dir: &Path, variables: &Variables) -> Vec<Agent> {
    let mut texts = vec![member.command.clone().unwrap_or_default()];
    for word in shlex::split(&texts[0]).unwrap_or_default() {
        let file = known_paths::granted(&word, dir, variables).filter(|file| file.is_file());
        let file = file.or_else(|| which::which(&word).ok());
        let start = file.and_then(|file| text::head(&file, SEARCHED_BYTES));
        texts.extend(start.filter(|start| !start.contains('\0')));
    }
    // `~/.claude` names the agent's files, and does not start it.
    let starts = |agent: &Agent| {
        let hidden_name = format!(".{agent}");
        texts.iter().any(|text| mentions(&text.replace(&hidden_name, ""), agent.as_str()))
    };
    Agent::ALL.iter().copied().filter(starts).collect()
}
