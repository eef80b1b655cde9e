//! What `verify` makes of a commit that the state calls a person's. No proof covers it, so it is
//! named, and only the run on the tip speaks for it.

use super::history::Reproved;
use crate::error::Result;
use crate::git::Git;
use crate::model::evidence::Evidence;
use crate::model::failure::first_few;
use crate::model::proof::{Proof, RedProof};
use crate::model::results::Red;
use crate::rules::guard::finding::{Finding, Rule};

/// `None` if `proof` is not a person's commit, or has left none on the branch.
pub fn accept(git: &Git, proof: &Proof) -> Result<Option<Reproved>> {
    let (Some(landed), Some(_)) = (proof.landed(), &proof.by_person) else { return Ok(None) };
    let Some(commit) = &landed.chain.code else { return Ok(None) };
    let removed = landed.proven.removed.clone();
    let (author, _) = git.author_of(commit)?;
    let mut message = format!("it is a person's commit, by {author}, so no proof covers it");
    if !removed.is_empty() {
        message += &format!("; it removes tests: {}", first_few(&removed));
    }
    let red = RedProof {
        base: landed.chain.tip.clone(),
        set: Red { removed, ..Red::default() },
        evidence: Evidence::untested(commit.clone(), git.tree_of(commit)?),
    };
    let finding = Finding::warning(Rule::Branch, message).hint("review that change").of(commit);
    Ok(Some(Reproved { red: Some(red), findings: vec![finding], ..Reproved::default() }))
}
