//! Finds the contract files in a tree, and checks that they can be read.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::formats;
use crate::git::Git;
use crate::git::tree::Tree;
use crate::model::config::CONFIG_PATH;
use crate::model::files::Files;
use crate::model::handoff::Field;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::takeover::MATRIX_PATH;
use crate::rules::guard::finding::{Finding, Rule};
use crate::rules::guard::item_documents::{HANDOFFS, is_handoff};

pub fn handoffs(git: &Git, tree: &Oid) -> Result<Vec<RepoPath>> {
    let mut paths = git.files_below(tree, HANDOFFS)?;
    paths.retain(is_handoff);
    Ok(paths)
}

/// The plans that the readable handoffs of `tree` name, each with the sections that hold its tasks.
fn plans(git: &Git, tree: &Oid) -> Result<BTreeSet<(RepoPath, Vec<String>)>> {
    let files = git.tree(tree);
    let plan = |path: &RepoPath| {
        let handoff = formats::handoff::read(path.as_str(), &files.text(path)?).ok()?;
        Some((handoff.plan_source()?.path.clone(), handoff.plan_sections))
    };
    Ok(handoffs(git, tree)?.iter().filter_map(plan).collect())
}

/// Whether the path alone makes it a contract file. A plan is one only because a handoff names it.
fn has_contract_path(path: &RepoPath) -> bool {
    is_handoff(path) || [CONFIG_PATH, MATRIX_PATH].contains(&path.as_str())
}

/// Whether any of `changed` is a contract file, counting the plans that the handoffs of `tree`
/// name.
pub fn any_among(git: &Git, tree: &Oid, changed: &[RepoPath]) -> Result<bool> {
    Ok(changed.iter().any(has_contract_path)
        || plans(git, tree)?.iter().any(|(plan, _)| changed.iter().any(|path| plan.covers(path))))
}

/// Checks that the contract files among `changed` parse and have their required keys. Their values
/// may still have gaps, so that a draft can be committed.
pub fn check_form(git: &Git, tree: &Oid, changed: &[RepoPath]) -> Result<Vec<Finding>> {
    let files = git.tree(tree);
    let changed: BTreeSet<_> = changed.iter().collect();
    let mut findings = Vec::new();
    for path in &changed {
        let name = path.as_str();
        let text = if has_contract_path(path) { files.text(path) } else { None };
        let read = |text: Option<String>| match text {
            None => Ok(Vec::new()),
            Some(text) if name == CONFIG_PATH => formats::config::read(&text).map(|_| Vec::new()),
            Some(text) if name == MATRIX_PATH => {
                formats::parity::read(name, &text).map(|_| Vec::new())
            }
            Some(text) => missing_keys(name, &text),
        };
        let found = files.checked(text).and_then(read);
        findings.extend(found.unwrap_or_else(|fault| vec![Finding::unreadable(name, fault)]));
    }
    for (plan, sections) in plans(git, tree)? {
        if changed.iter().any(|path| plan.covers(path)) {
            // Only a fault in a changed file counts. A plan's folder holds other documents too, and
            // the plan itself may not be written yet.
            let is_changed =
                |it: &Finding| changed.iter().any(|path| it.file.as_deref() == Some(path.as_str()));
            findings.extend(unreadable_plan(&files, &plan, &sections).filter(is_changed));
        }
    }
    Ok(findings)
}

fn missing_keys(file: &str, text: &str) -> Result<Vec<Finding>> {
    let handoff = formats::handoff::read(file, text)?;
    let is_missing = |field: &&Field| handoff.fields.iter().all(|used| used.field != **field);
    let finding = |field: &Field| {
        Finding::error(Rule::Contract, format!("the required key {field} is missing"))
            .at(file, 1)
            .hint(format!("add `{field}:`; its value may stay `TODO` until intake"))
    };
    Ok(Field::ALL.iter().filter(is_missing).map(finding).collect())
}

fn unreadable_plan(files: &Tree, plan: &RepoPath, sections: &[String]) -> Option<Finding> {
    files.entry(plan)?;
    let fault =
        files.checked(formats::plan::read_sections(files, plan, sections)).flatten().err()?;
    Some(Finding::unreadable(plan.as_str(), fault))
}
