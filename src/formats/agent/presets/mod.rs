//! One preset for each coding agent, and the list of them.
//!
//! An agent that speaks the Agent Client Protocol needs none of its own. To add one:
//!
//! 1. Add a variant to [`Agent`], and run `git exec-lead schema --into schemas`. The variant's word
//!    is what users write as `agent`, and the name of the agent's program.
//! 2. Add a file here with a type that implements [`Preset`]. `codex.rs` is the shortest example.
//! 3. Add its arm to [`preset`].
//! 4. If it brings a new provider, add that provider's key to `PROVIDER_KEYS` in `../providers.rs`.
//! 5. Add the files from which it takes instructions to those that
//!    `rules/roles/protected_files.rs` protects, so that one role cannot instruct the next.

mod acp;
mod claude;
mod codex;
mod event_fields;
mod gemini;
mod opencode;

use super::preset::Preset;
use crate::model::member::Agent;

pub fn preset(agent: Agent) -> &'static dyn Preset {
    match agent {
        Agent::Claude => &claude::Claude,
        Agent::Codex => &codex::Codex,
        Agent::Gemini => &gemini::Gemini,
        Agent::OpenCode => &opencode::OpenCode,
        Agent::Acp => &acp::Acp,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::agent::{OwnSettings, Permit};
    use crate::model::member::Member;

    /// The arguments and the variables with which `agent` is started.
    fn call(agent: Agent, is_confined: bool) -> String {
        let own = OwnSettings {
            folder: "/home/own".to_owned(),
            settings: r#"{"policyPaths": ["~/mine",]} // A comment"#.to_owned(),
            untracked: r#"{"permissions": {"deny": ["Bash(git push:*)"]}}"#.to_owned(),
            variables: [("OPENCODE_PERMISSION".to_owned(), r#"{"lsp": "deny"}"#.to_owned())].into(),
        };
        let call = preset(agent).call(&Permit {
            member: &Member::default(),
            worktree: "/worktree",
            exchange: "/exchange",
            commands: None,
            is_confined,
            writable: &["/cache".to_owned()],
            session: None,
            own: &own,
            lead: "lead",
        });
        let values = call.env.into_iter().map(|(_, value)| value);
        call.args.into_iter().chain(values).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_users_rules_are_kept_wherever_the_leads_would_displace_them() {
        assert!(call(Agent::Claude, true).contains(r#""deny":["Bash(git push:*)""#));
        assert!(call(Agent::Gemini, true).contains("--policy ~/mine --policy /home/own/policies"));
        assert!(call(Agent::OpenCode, true).contains(r#"{"lsp":"deny","task":"deny""#));
    }

    #[test]
    fn codex_can_install_packages_inside_its_own_sandbox() {
        let call = call(Agent::Codex, false);
        assert!(
            call.contains("network_access=true") && call.contains("--add-dir /cache"),
            "{call}"
        );
    }
}
