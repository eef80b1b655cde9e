//! The last step of each command that steers an item: record the change, and say what it did.

use std::mem::ManuallyDrop;

use serde_json::json;

use super::ui::output::Reply;
use crate::error::Result;
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::event::Fact;
use crate::model::handoff::Requirement;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::proof::Proof;
use crate::ops::item_status;
use crate::ops::manual_change;
use crate::rules::hint;
use crate::rules::oversight::completion;
use crate::views::narration;

/// Records the facts that `decide` returns, and replies with a line for each and the next command.
pub fn record(
    git: &Git,
    id: &ItemId,
    decide: impl FnOnce(&Item) -> Result<Vec<Fact>>,
) -> Result<Reply> {
    // The process is about to end, and freeing a large plan would take a tenth of its time.
    let change = ManuallyDrop::new(manual_change::record(git, id, decide)?);
    let facts = || change.event.iter().flat_map(|event| &event.facts);
    let recorded: Vec<_> = facts().map(narration::line).collect();
    let raised = facts().find_map(|fact| match fact {
        Fact::DefectRaised(defect) => Some(defect),
        _ => None,
    });
    let status = item_status::status(git, &change.item);
    let next = item_status::next_command(git, &change.item);
    let mut text =
        if recorded.is_empty() { "It is so already.".to_owned() } else { recorded.join("\n") };
    let item = &change.item;
    let mut uncovered = Vec::new();
    for fact in facts().filter(|fact| matches!(fact, Fact::Skipped { .. })) {
        for proof in fact.proofs(item) {
            let left = completion::left_uncovered(item, proof);
            text += &describe_uncovered(item, proof, &left);
            uncovered.extend(left.iter().map(|requirement| &requirement.id));
        }
    }
    let json = json!({
        "item_id": id, "status": status, "recorded": recorded, "defect": raised, "next": next,
        "uncovered": uncovered,
    });
    Ok(Reply::new(&json, format!("{text}\nnext: {next}")))
}

/// Lines on the must-haves that `skipped` leaves uncovered, and on the ways to go on.
fn describe_uncovered(item: &Item, skipped: &Proof, left: &[&Requirement]) -> String {
    let mut text = String::new();
    for Requirement { id, text: words, .. } in left {
        text += &format!("\nmust-have {id} is left uncovered: {}", one_line(words));
    }
    if !left.is_empty() {
        let land = hint::command(item, "land", &["--partial", "--reason", "TEXT"]);
        let retry = hint::command(item, "task retry", &[skipped.first_task().as_str()]);
        text += &format!("\n  to deliver the rest without it: {land}");
        text += &format!("\n  to cover it after all: {retry}");
    }
    text
}
