//! A policy that came with fetched state names commands. They run only with this clone's consent.

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::git::{Git, refs};
use crate::model::item::Item;
use crate::store::clone;

/// Whether the policy is one that this clone took in itself, has committed, or was told to trust.
fn is_trusted(git: &Git, item: &Item) -> bool {
    if clone::trusts(git, item.config()) || !git.is_shared() {
        return true;
    }
    let head = git.head().ok().map(|(head, _)| head);
    let target = item.package.target.as_ref().filter(|target| !target.starts_with("exec-lead/"));
    let target = target.and_then(|target| git.resolve(&refs::branch(target)).ok()?);
    let base = &item.package.base;
    let has_it = |commit| {
        super::config_at(git, commit).is_ok_and(|found| found.as_ref() == Some(item.config()))
    };
    head.iter().chain(&target).any(|own| has_it(own) || (git.descends(own, base) && has_it(base)))
}

/// Call it before anything that the item's policy names is run.
pub fn ensure(git: &Git, item: &Item) -> Result<()> {
    if is_trusted(git, item) {
        return Ok(());
    }
    Err(Error::input(format!(
        "the policy of {} came from another clone, and differs from the one committed here:\n  {}",
        item.id(),
        differences(git, item).join("\n  ")
    ))
    .hint(format!("if those may run on this machine: git exec-lead owner trust {}", item.id())))
}

/// Gives consent. Returns what it was given to, which is nothing if it was not needed.
pub fn give(git: &Git, item: &Item) -> Result<Vec<String>> {
    let shown = if is_trusted(git, item) { Vec::new() } else { differences(git, item) };
    clone::trust(git, item.config()).map(|()| shown)
}

/// Every setting is compared, so that no key that names a command can be overlooked.
fn differences(git: &Git, item: &Item) -> Vec<String> {
    let mut lines = Vec::new();
    compare(
        "",
        &json!(item.config()),
        &json!(super::own_config(git).unwrap_or_default()),
        &mut lines,
    );
    lines
}

fn compare(key: &str, theirs: &Value, own: &Value, lines: &mut Vec<String>) {
    match theirs {
        _ if theirs == own => {}
        Value::Object(entries) => {
            let dropped = own.as_object().into_iter().flat_map(|own| own.keys());
            for name in entries.keys().chain(dropped.filter(|name| !entries.contains_key(*name))) {
                compare(
                    format!("{key}.{name}").trim_start_matches('.'),
                    &theirs[name],
                    &own[name],
                    lines,
                );
            }
        }
        Value::Null => lines.push(format!("{key} is not set")),
        _ if own.is_null() && [json!(false), json!([])].contains(theirs) => {}
        _ => lines.push(format!("{key} = {theirs}")),
    }
}
