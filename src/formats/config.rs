//! Reads `.exec-lead/config.toml`.

use crate::error::{Error, Place, Result};
use crate::model::config::{CONFIG_PATH, Config};

pub fn read(text: &str) -> Result<Config> {
    let decoded = super::toml::parse(CONFIG_PATH, text).and_then(|it| it.decode(CONFIG_PATH));
    let config: Config = decoded.map_err(|fault| {
        let is_unknown = fault.message.starts_with("unknown ");
        let fault =
            fault.hint("then commit the file; `git exec-lead init --print` shows every key");
        if is_unknown {
            return fault.hint(
                "if it is meant for a later release, upgrade: install a newer git-exec-lead",
            );
        }
        fault
    })?;
    if config.appetite.cost.is_some_and(|cost| !cost.is_finite() || cost < 0.0) {
        return Err(Error::input("the appetite's `cost` must be a number that is not negative")
            .at(Place::new(CONFIG_PATH, line_of(text, "cost")))
            .hint("write it like `cost = 40.0`"));
    }
    for (key, entries) in [("write", &config.confine.write), ("read", &config.confine.read)] {
        if let Some(entry) = entries.iter().find(|entry| !is_a_place(entry)) {
            return Err(Error::input(format!(
                "`{key}` under [confine] has {entry:?}, which names no file or folder"
            ))
            .at(Place::new(CONFIG_PATH, line_of(text, key)))
            .hint(
                "write a path with no wildcard, such as \"~/data\", \"/srv/data\" or \"../data\"",
            ));
        }
    }
    let sample = serde_json::json!({"item": "a", "task": "a", "title": "a", "role": "implement-plan", "tests": "new", "repair": false});
    super::subject::subject(config.commit.subject.as_deref(), &sample).map_err(|fault| {
        Error::input(format!("the template in `subject` cannot be filled: {fault}"))
            .at(Place::new(CONFIG_PATH, line_of(text, "subject")))
            .hint("write \"conventional\", or a template such as \"{{ task }}: {{ title }}\"")
    })?;
    if let Some(name) =
        config.members.iter().find(|(_, member)| member.role.is_none()).map(|(name, _)| name)
    {
        return Err(Error::input(format!("the member `{name}` has no `role`"))
            .at(Place::new(CONFIG_PATH, line_of(text, &format!("members.{name}"))))
            .hint("add one, such as role = \"implement-plan\""));
    }
    let roles = config.roles.iter().map(|(role, member)| (role.as_str(), member));
    for (name, member) in roles.chain(config.members.iter().map(|(name, it)| (name.as_str(), it))) {
        if let Some((key, why)) = member.contradiction() {
            return Err(Error::input(format!("the `{key}` of {name} {why}"))
                .at(Place::new(CONFIG_PATH, line_of(text, &format!(".{name}"))))
                .hint("give it either a `command`, or an `agent` with its `model` and `args`"));
        }
    }
    if let Some(launcher) = &config.launcher {
        let copies = config.all_suites().any(|(_, suite)| !suite.copy.is_empty()).then_some((
            "cannot bring `copy` files, since only git reaches a node",
            "have `setup` make or fetch them",
        ));
        if let Some((flaw, remedy)) = launcher.flaw().or(copies) {
            return Err(Error::input(format!("[launcher] {flaw}"))
                .at(Place::new(CONFIG_PATH, line_of(text, "launcher")))
                .hint(remedy));
        }
    }
    Ok(config)
}

/// An empty entry would grant the whole checkout, and the others would silently grant nothing.
fn is_a_place(entry: &str) -> bool {
    let names_another_user = entry.starts_with('~') && entry != "~" && !entry.starts_with("~/");
    !entry.trim().is_empty() && !entry.contains('*') && !names_another_user
}

/// The first line that mentions `key` outside a comment, or the first line.
pub fn line_of(text: &str, key: &str) -> usize {
    let mentions = |line: &str| line.split('#').next().is_some_and(|code| code.contains(key));
    text.lines().position(mentions).map_or(1, |index| index + 1)
}
