//! Decides which entries of the user's folder for an agent, such as `~/.claude`, an attempt is shown.

use regex::Regex;

use crate::formats::agent::StandIn;

/// Whether people write the entry `name` by hand, so that it may refer to further entries.
pub fn is_written_by_hand(stand_in: &StandIn, name: &str) -> bool {
    let is_text = [".md", ".toml", ".txt"].iter().any(|extension| name.ends_with(extension));
    // The agent itself writes its hidden JSON files, which list the paths of the user's projects.
    let is_generated = name.starts_with('.') && name.ends_with(".json");
    (is_text || stand_in.loaded.contains(&name)) && !is_generated
}

/// Whether the entry `name` is part of the user's set-up, and not something that earlier sessions have
/// left. `texts` is the content of the files that are written by hand.
pub fn is_set_up(stand_in: &StandIn, name: &str, texts: &str) -> bool {
    stand_in.loaded.contains(&name)
        || is_written_by_hand(stand_in, name)
        || refers_to(texts, stand_in.variable, name)
}

/// Whether `texts` has a path that starts at the agent's folder and leads to `name`: an import such as
/// `@notes/style.md`, a quoted relative path, or one that starts with the folder's `variable`.
fn refers_to(texts: &str, variable: &str, name: &str) -> bool {
    let start = format!(r#"(?:[@"'](?:\./)?|{variable}[}}"\\]*/)"#);
    // A bare word in quotes is no path, so a name with no extension must go on with a slash.
    let end = if name.contains('.') { r"\b" } else { r"/\w" };
    let path = format!("{start}{}{end}", regex::escape(name));
    texts.contains(name) && Regex::new(&path).is_ok_and(|path| path.is_match(texts))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::agent::login;
    use crate::model::member::Agent;

    fn shown(agent: Agent, texts: &str, names: &str) -> String {
        let stand_in = login::home(agent).folder.unwrap().stand_in.unwrap();
        let names = names.split(' ').filter(|name| is_set_up(&stand_in, name, texts));
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_users_set_up_is_shown_and_what_sessions_leave_is_not() {
        let names = "CLAUDE.md style.md settings.json rules projects history.jsonl shell-snapshots";
        let texts = "My \"projects\" are in ~/projects/work.";
        assert_eq!(shown(Agent::Claude, texts, names), "CLAUDE.md style.md settings.json rules");
        let names = "config.toml fast.config.toml AGENTS.md memories sessions state_5.sqlite";
        assert_eq!(shown(Agent::Codex, "", names), "config.toml fast.config.toml AGENTS.md");
    }

    #[test]
    fn what_the_set_up_refers_to_is_shown_too() {
        let texts = r#"See @notes/style.md. {"command": "\"$CLAUDE_CONFIG_DIR\"/bin/guard"}"#;
        assert_eq!(shown(Agent::Claude, texts, "notes bin guard todos"), "notes bin");
        let texts = "model_catalog_json = './models.json'\nconfig_file = \"roles/a.toml\"";
        assert_eq!(shown(Agent::Codex, texts, "models.json roles log"), "models.json roles");
    }
}
