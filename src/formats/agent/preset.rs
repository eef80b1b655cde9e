//! What the lead needs to know about a coding agent.

use std::collections::BTreeMap;

use serde_json::Value;

use super::providers::Clouds;
use super::transcript::Transcript;
use crate::model::member::Member;
use crate::model::results::Exit;

/// What has become of the call of a tool that has this id.
pub enum ToolCall {
    Started(String),
    Ended(String),
}

pub trait Preset {
    /// How to start the agent so that it stays within `permit`.
    fn call(&self, permit: &Permit) -> Call;

    /// Reads one run. `events` are the lines of its output that are JSON objects.
    fn read(&self, events: &[Value], exit: Exit) -> Transcript;

    /// What `event` tells a person who is watching. `None` if it tells nothing.
    fn describe(&self, event: &Value) -> Option<String>;

    /// The calls of tools whose start or end `event` reports.
    fn tool_calls(&self, event: &Value) -> Vec<ToolCall>;

    /// The hint that tells a person how to log in.
    fn login(&self) -> &'static str;

    fn home(&self) -> Home;

    /// The variables that may hold the agent's key. `settings` is all the text that configures it.
    fn key_variables(&self, settings: &str) -> Vec<String>;

    fn clouds(&self, settings: &str) -> Clouds;

    /// A file in the user's checkout that git does not track, and that may hold rules for the agent.
    fn untracked_settings(&self) -> Option<&'static str> {
        None
    }

    /// Whether the agent would change `prompt` on its way to the model.
    fn rewrites(&self, _prompt: &str) -> bool {
        false
    }
}

/// Which agent is to start, and what it may touch. Paths are absolute.
pub struct Permit<'a> {
    pub member: &'a Member,
    pub worktree: &'a str,
    /// The folder that holds its brief and its result.
    pub exchange: &'a str,
    /// The prefixes of the shell commands that it may run. `None` allows any command.
    pub commands: Option<&'a [String]>,
    /// Whether the lead confines it. If so its own sandbox must be off, because sandboxes do not
    /// nest.
    pub is_confined: bool,
    /// If it is not confined: the further folders that its own sandbox must let it write to.
    pub writable: &'a [String],
    /// The session to resume.
    pub session: Option<&'a str>,
    pub own: &'a OwnSettings,
    /// The lead's own program.
    pub lead: &'a str,
}

impl Permit<'_> {
    /// The arguments that the member's configuration adds.
    pub(super) fn users_args(&self) -> impl Iterator<Item = String> {
        let model = self.member.model.iter().flat_map(|model| ["--model", model.as_str()]);
        model.chain(self.member.args.iter().map(String::as_str)).map(str::to_owned)
    }
}

/// How the user has set the agent up. The lead's own rules must not displace theirs.
pub struct OwnSettings {
    /// The path of [`Home::folder`].
    pub folder: String,
    /// The text of the first of [`Home::settings`].
    pub settings: String,
    /// The text of [`Preset::untracked_settings`].
    pub untracked: String,
    pub variables: BTreeMap<String, String>,
}

/// How to start an agent's program. The prompt goes to its standard input.
#[derive(Default)]
pub struct Call {
    /// The program, and its arguments.
    pub args: Vec<String>,
    /// When it is to stop, the program is told first, and gets time to stop its own children.
    pub ends_itself: bool,
    pub env: Vec<(&'static str, String)>,
    /// Variables that are set only if the user has not set them.
    pub defaults: Vec<(&'static str, &'static str)>,
    /// The path and the content of each file to write before the program starts.
    pub files: Vec<(String, String)>,
}

impl Call {
    pub(super) fn new(args: &[&str]) -> Self {
        Self { args: args.iter().map(ToString::to_string).collect(), ..Self::default() }
    }

    pub(super) fn add(&mut self, args: &[&str]) {
        self.args.extend(args.iter().map(ToString::to_string));
    }
}

/// An agent's own files, as paths that start with `~` or a variable.
pub struct Home {
    pub folder: Option<OwnFolder>,
    /// The further folders that the agent writes. It loads no instructions or settings from them.
    pub state: &'static [&'static str],
    /// The files that hold its login. They are hidden from every other command.
    pub logins: &'static [&'static str],
    /// The files that may say which provider it uses.
    pub settings: &'static [&'static str],
}

/// The folder, such as `~/.codex`, in which an agent has the user's instructions and settings.
pub struct OwnFolder {
    pub place: &'static str,
    /// `None` if the agent only reads the folder.
    pub stand_in: Option<StandIn>,
}

/// How to give an agent a folder for one attempt, in place of the user's.
pub struct StandIn {
    /// The variable that moves the folder. The folder's place starts with it.
    pub variable: &'static str,
    /// The entries from which the agent loads instructions, settings, rules and hooks.
    pub loaded: &'static [&'static str],
    /// The files that the agent writes when it renews its login.
    pub renewed: &'static [&'static str],
    /// What else moves with the variable: each place, and its name in the variable's folder.
    pub beside: &'static [(&'static str, &'static str)],
    /// A variable for the login's folder, if the agent's processes take turns there to renew it.
    pub login_variable: Option<&'static str>,
    /// Whether macOS keeps the login in the keychain, under a name that is made of the folder's path.
    pub is_named_in_keychain: bool,
}
