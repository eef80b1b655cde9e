//! Gathers what a member is told, and fills its role's template.

use serde_json::{Value, json};

use super::bench::Bench;
use crate::error::Result;
use crate::formats::template;
use crate::model::attempt::Start;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::proof::Setback;
use crate::model::role::Role;
use crate::rules::coverage;
use crate::store::local;
use crate::sys::text;

/// Of a suite's or a member's output, and of a diff, a brief holds this much.
const EXCERPT_BYTES: usize = 24 << 10;

/// `is_carried` says that the worktree holds the last attempt's files.
pub fn write(bench: &Bench, item: &Item, start: &Start, is_carried: bool) -> Result<String> {
    let (handoff, role) = (item.handoff(), start.id.role);
    let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
    let tasks: Vec<_> = proof.into_iter().flat_map(|proof| item.tasks_of(proof)).collect();
    let is_served = |id| proof.is_none() || tasks.iter().any(|task| task.covers.contains(id));
    let requirements: Vec<_> =
        handoff.requirements.iter().filter(|wanted| is_served(&wanted.id)).collect();
    let sources =
        handoff.sources.iter().filter(|source| source.requirement.as_ref().is_none_or(is_served));
    let sources: Vec<_> = sources.map(|source| json!({"field": source.field, "requirement": source.requirement, "name": source.to_string()})).collect();
    let setback = proof.map_or(item.review.setback.as_ref(), |proof| proof.setback.as_ref());
    let red = proof.and_then(|proof| proof.red.as_ref()).filter(|_| role == Role::Implement);

    let values = json!({
        "item": item.id(),
        "role": role,
        "attempt": start.id.number,
        "kind": proof.map(|proof| proof.kind),
        "workspace": handoff.workspace,
        "tasks": tasks,
        "requirements": requirements,
        "sources": sources,
        "convictions": handoff.convictions,
        "checklist": handoff.checklist,
        "decisions": handoff.decisions,
        "test_paths": bench.suites.test_paths(),
        "test_commands": bench.suites.commands(),
        "red": red.map(|red| json!({"tests": red.set.names(), "output": suite_output(bench, &red.evidence.tree)})),
        "carried": is_carried,
        "setback": setback.map(|setback| last_time(bench, item, start, setback)).transpose()?,
        "review": proof.is_none().then(|| json!({"base": item.package.base, "tip": item.tip, "evidence": item.evidence, "coverage": coverage::of(item)})),
    });
    template::render(&format!("briefs/{role}.md"), &values)
}

fn suite_output(bench: &Bench, tree: &Oid) -> Option<String> {
    text::tail(&local::suite_log(bench.git, &bench.item, tree), EXCERPT_BYTES as u64)
}

fn last_time(bench: &Bench, item: &Item, start: &Start, setback: &Setback) -> Result<Value> {
    let git = bench.git;
    let last = item.last_attempt(start.id.task.as_ref(), start.id.role);
    let own_output = || {
        text::tail(&local::attempt_dir(git, item.id(), &last?.start.id).join("output.log"), 4 << 10)
    };
    let mut diff = setback
        .commit
        .as_ref()
        .map(|commit| git.patch(&git.parent_of(commit)?, commit))
        .transpose()?;
    if let Some(diff) = diff.as_mut().filter(|diff| diff.len() > EXCERPT_BYTES) {
        diff.truncate(diff.floor_char_boundary(EXCERPT_BYTES));
        *diff += "\n[cut here]";
    }
    let output = setback.tree.as_ref().map_or_else(own_output, |tree| suite_output(bench, tree));
    Ok(
        json!({"failure": setback.failure, "commit": setback.commit, "diff": diff, "output": output}),
    )
}
