//! Reads `.exec-lead/config.toml`, and refuses values that cannot work.

use super::commit_subject::subject;
use super::node::toml;
use crate::error::{Error, Place, Result};
use crate::model::config::{CONFIG_PATH, Config};

pub fn read(text: &str) -> Result<Config> {
    let decoded = toml::parse(CONFIG_PATH, text).and_then(|node| node.decode(CONFIG_PATH));
    let config: Config = decoded.map_err(with_hints)?;
    check_appetite(&config, text)?;
    check_confine(&config, text)?;
    check_subject(&config, text)?;
    check_members(&config, text)?;
    check_launcher(&config, text)?;
    Ok(config)
}

fn with_hints(fault: Error) -> Error {
    let is_unknown = fault.message.starts_with("unknown ");
    let fault = fault.hint("then commit the file; `git exec-lead init --print` shows every key");
    if is_unknown {
        return fault
            .hint("if it is meant for a later release, upgrade: install a newer git-exec-lead");
    }
    fault
}

fn check_appetite(config: &Config, text: &str) -> Result<()> {
    if config.appetite.cost.is_some_and(|cost| !cost.is_finite() || cost < 0.0) {
        return Err(Error::input("the appetite's `cost` must be a number that is not negative")
            .at(Place::new(CONFIG_PATH, line_of(text, "cost")))
            .hint("write it like `cost = 40.0`"));
    }
    Ok(())
}

fn check_confine(config: &Config, text: &str) -> Result<()> {
    for (key, entries) in [("write", &config.confine.write), ("read", &config.confine.read)] {
        if let Some(entry) = entries.iter().find(|entry| !is_plain_path(entry)) {
            return Err(Error::input(format!(
                "`{key}` under [confine] has {entry:?}, which names no file or folder"
            ))
            .at(Place::new(CONFIG_PATH, line_of(text, key)))
            .hint(
                "write a path with no wildcard, such as \"~/data\", \"/srv/data\" or \"../data\"",
            ));
        }
    }
    Ok(())
}

fn check_subject(config: &Config, text: &str) -> Result<()> {
    let sample = serde_json::json!({
        "item": "a", "task": "a", "title": "a", "role": "implement-plan", "tests": "new", "repair": false,
    });
    subject(config.commit.subject.as_deref(), &sample).map_err(|fault| {
        Error::input(format!("the template in `subject` cannot be filled: {fault}"))
            .at(Place::new(CONFIG_PATH, line_of(text, "subject")))
            .hint("write \"conventional\", or a template such as \"{{ task }}: {{ title }}\"")
    })?;
    Ok(())
}

fn check_members(config: &Config, text: &str) -> Result<()> {
    let is_fallback = |name: &String| {
        config
            .roles
            .values()
            .chain(config.members.values())
            .any(|it| it.fallback.as_ref() == Some(name))
    };
    let mut named = config.members.iter();
    if let Some((name, _)) = named.find(|(name, it)| it.role.is_none() && !is_fallback(name)) {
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
        if let Some(fallback) = &member.fallback
            && config.members.get(fallback).is_none_or(|it| it.program().is_none())
        {
            let message =
                format!("the `fallback` of {name} is `{fallback}`, which starts no member");
            return Err(Error::input(message)
                .at(Place::new(CONFIG_PATH, line_of(text, "fallback")))
                .hint(format!("add [members.{fallback}], with an `agent` or a `command`")));
        }
    }
    Ok(())
}

fn check_launcher(config: &Config, text: &str) -> Result<()> {
    let Some(launcher) = &config.launcher else { return Ok(()) };
    let copies = config.all_suites().any(|(_, suite)| !suite.copy.is_empty()).then_some((
        "cannot bring `copy` files, since only git reaches a node",
        "have `setup` make or fetch them",
    ));
    if let Some((flaw, remedy)) = launcher.flaw().or(copies) {
        return Err(Error::input(format!("[launcher] {flaw}"))
            .at(Place::new(CONFIG_PATH, line_of(text, "launcher")))
            .hint(remedy));
    }
    Ok(())
}

/// Whether `entry` names one file or folder. An empty entry would grant the whole checkout. A
/// wildcard or another user's `~name` is not expanded, so it would silently grant nothing.
fn is_plain_path(entry: &str) -> bool {
    let names_another_user = entry.starts_with('~') && entry != "~" && !entry.starts_with("~/");
    !entry.trim().is_empty() && !entry.contains('*') && !names_another_user
}

/// The number of the first line that mentions `key` outside a comment, or 1 if none does.
pub fn line_of(text: &str, key: &str) -> usize {
    let mentions = |line: &str| line.split('#').next().is_some_and(|code| code.contains(key));
    text.lines().position(mentions).map_or(1, |index| index + 1)
}
