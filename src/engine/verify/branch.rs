//! Checks that an item's branch holds the commits of each landed proof, and nothing else.

use std::collections::HashSet;

use super::history::Reproved;
use super::{DISTRUST, FETCH, is_here, is_repair};
use crate::error::{Error, Result};
use crate::formats::plan::normalized_text::NormalizedText;
use crate::git::Git;
use crate::model::failure::first_few;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Chain, Proof, ProofState};
use crate::model::role::Role;
use crate::ops::guard::commits;
use crate::ops::lookup;
use crate::rules::guard::finding::{Finding, Rule};
use crate::rules::guard::trailers::{Commit, CommitKind};

/// The commit to verify: the one that is `given`, or else the tip of the item's branch.
pub fn tip(git: &Git, item: &Item, given: Option<&str>) -> Result<Oid> {
    let id = item.id();
    let name = item.branch_name();
    let run = format!("git exec-lead run {id}");
    if item.pending_landing.is_some()
        || (item.branch.is_some() && item.branch.as_ref() != Some(&item.tip))
    {
        return Err(Error::refused(format!("the queue is still moving {name}")).hint(run));
    }
    if item.landed.is_empty() {
        return Err(
            Error::refused(format!("nothing of {id} has landed, so nothing is proved")).hint(run)
        );
    }
    if let Some(given) = given {
        return lookup::commit_of(git, "--commit", given);
    }
    if let Some(tip) = git.branch_tips(&name).into_iter().next() {
        return Ok(tip);
    }
    // Once it is merged, people delete the branch.
    let mut targets = item.package.target.iter().flat_map(|target| git.branch_tips(target));
    if targets.any(|target| git.contains(&target, &item.tip).unwrap_or(false)) {
        return Ok(item.tip.clone());
    }
    Err(Error::refused(format!("there is no branch {name}, and its target does not hold it"))
        .hint(FETCH)
        .hint(format!("or name its tip: git exec-lead verify {id} --commit REV")))
}

/// A commit that the landed proofs need, and that this repository lacks.
pub fn lost_commit<'a>(git: &Git, item: &'a Item) -> Option<&'a Oid> {
    let of_proof = |proof: &'a Proof| {
        let chain = proof.landed().into_iter().map(|landed| &landed.chain);
        let landed = chain.flat_map(|it| it.commits().map(|(_, commit)| commit).chain([&it.tip]));
        let red = proof.red.iter().map(|red| &red.evidence.commit);
        landed.chain(red).chain(proof.green().into_iter().map(|green| &green.evidence.commit))
    };
    let bases = item.rounds.iter().filter(|round| round.accepted()).map(|round| &round.base);
    let mut named = item.landed_proofs().flat_map(of_proof).chain(bases).chain([&item.tip]);
    named.find(|commit| !is_here(git, commit))
}

/// A merge of the target into the item's branch.
pub struct TargetMerge {
    merge: Oid,
    ours: Oid,
    pub target: Oid,
}

/// The merges of the target that lie between the item's tip and `tip`, oldest first.
pub fn merges_of_target(git: &Git, item: &Item, tip: &Oid) -> Result<Vec<TargetMerge>> {
    let targets: Vec<_> = item.package.target.iter().flat_map(|it| git.branch_tips(it)).collect();
    let mut found = Vec::new();
    for merge in commits::list(git, &["--merges", tip.as_str(), "--not", item.tip.as_str()])? {
        let [first, second] = &merge.parents[..] else { continue };
        // In the merge that GitHub makes to test a pull request, the target is the first parent.
        for (ours, target) in [(first, second), (second, first)] {
            if git.contains(ours, &item.tip)?
                && !git.contains(target, &item.tip)?
                && targets.iter().any(|it| git.contains(it, target).unwrap_or(false))
            {
                found.push(TargetMerge {
                    merge: merge.id.clone(),
                    ours: ours.clone(),
                    target: target.clone(),
                });
            }
        }
    }
    Ok(found)
}

/// A merge is an error only if it differs from the one that git would have made by itself. The command
/// `check` has the same rule.
fn check_merge(git: &Git, item: &Item, target_merge: &TargetMerge) -> Result<Finding> {
    let TargetMerge { merge, ours, target } = target_merge;
    let own = git.changes(&git.merged_tree(ours, target)?.unwrap_or(ours.clone()), merge)?;
    let own = first_few(&Vec::from_iter(own.iter().map(|change| &change.path)));
    let finding = if own.is_empty() {
        Finding::warning(
            Rule::Branch,
            "it merges the target into the branch, which the lead keeps linear",
        )
    } else {
        Finding::error(
            Rule::Branch,
            format!("this merge has changes of its own, which no proof covers: {own}"),
        )
    };
    let hint = format!(
        "`git exec-lead refresh {}` replays the proofs on the target, with no merge",
        item.id()
    );
    Ok(finding.hint(hint).of(merge))
}

/// Findings about the branch as a whole: history that was rewritten, and commits that no proof covers.
pub fn check(
    git: &Git,
    item: &Item,
    tip: &Oid,
    target_merges: &[TargetMerge],
) -> Result<Vec<Finding>> {
    let id = item.id();
    let base = &item.package.base;
    let mut range = vec![tip.as_str(), "--not", base.as_str()];
    range.extend(target_merges.iter().map(|it| it.target.as_str()));
    let mut commits = commits::list(git, &range)?;
    commits.retain(|commit| !target_merges.iter().any(|it| it.merge == commit.id));
    let hint = format!(
        "`git exec-lead run {id}` puts the branch back, or says how to keep what was added"
    );
    let tampered = |message: String| Finding::error(Rule::Branch, message).hint(&hint);
    let merges = target_merges.iter().map(|it| check_merge(git, item, it));
    let mut findings = merges.collect::<Result<Vec<_>>>()?;
    if !git.contains(tip, &item.tip)? || !git.contains(tip, base)? {
        let message = format!(
            "the branch was rewritten: it lacks {}, where the lead left it",
            item.tip.short()
        );
        findings.push(tampered(message).of(tip));
    }

    let own: Vec<_> = commits.iter().filter(|commit| commit.item() == Some(id)).collect();
    findings.extend(commits::of_item(git, id, &own, None)?);
    let reverted: HashSet<_> = own.iter().flat_map(|commit| commit.reverts()).collect();
    let mut landed = HashSet::new();
    for proof in item.landed_proofs() {
        for (_, commit) in proof.landed().into_iter().flat_map(|landed| landed.chain.commits()) {
            landed.insert(commit);
            if reverted.contains(commit) || !git.contains(tip, commit)? {
                let message = format!(
                    "the record has {} as landed, and the branch does not keep it",
                    proof.id
                );
                findings.push(tampered(message).of(commit));
            }
        }
    }
    let is_accounted = |commit: &&Commit| match &commit.kind {
        CommitKind::Lead { item, .. } => item == id,
        _ => landed.contains(&commit.id) || reverted.contains(&commit.id),
    };
    for commit in commits.iter().filter(|commit| !is_accounted(commit)) {
        findings.push(
            tampered("it is on the branch, and no proof covers it".to_owned()).of(&commit.id),
        );
    }
    Ok(findings)
}

/// Findings if the commits that landed for `proof` are not replays of those that were proved.
pub fn check_proof(git: &Git, item: &Item, proof: &Proof, seen: &Reproved) -> Result<Vec<Finding>> {
    let Some(Chain { tip, tests, code }) = proof.landed().map(|landed| &landed.chain) else {
        return Ok(Vec::new());
    };
    let id = &proof.id;
    let forged = |message: String| Finding::error(Rule::Record, message).hint(DISTRUST);
    let mut findings = Vec::new();
    let first = ProofState::first_for(proof.kind).phase().role();
    // The test author of an `auto` proof may have written no tests.
    let is_without_tests = proof.kind == TestsKind::Auto && tests.is_none();
    let needs_red = first == Some(Role::Test) && !is_repair(proof) && !is_without_tests;
    if (needs_red && !seen.has_run_red) || (first.is_some() && !seen.has_run_green) {
        findings.push(forged(format!("{id} has landed, and the record has no proof of it")));
    }
    let after_tests = tests.as_ref().unwrap_or(tip);
    for (role, onto, commit) in [(Role::Test, tip, tests), (Role::Implement, after_tests, code)] {
        let lineage = seen.lineage.get(&role).map_or(&[][..], Vec::as_slice);
        if !is_replay(git, lineage, onto, commit.as_ref())? {
            let message =
                format!("what landed for {role} of {id} is not the replay of what was proved");
            findings.push(forged(message).of(commit.as_ref().unwrap_or(onto)));
        }
        let Some(commit) = commit else { continue };
        let listed = commits::list(git, &["--max-count=1", commit.as_str()])?;
        let work = listed.first().and_then(Commit::work);
        let is_named = work.is_some_and(|work| {
            (&work.item, &work.tasks, work.role) == (item.id(), &proof.tasks, role)
        });
        if !is_named {
            findings.push(forged(format!("its trailers do not name {role} of {id}")).of(commit));
        }
        let digests = work.iter().flat_map(|work| &work.wordings);
        if item
            .tasks_of(proof)
            .zip(digests)
            .any(|(task, it)| NormalizedText::of(task).digest() != *it)
        {
            let message = format!("it was made for other words than the record has for {id}");
            findings.push(forged(message).of(commit));
        }
    }
    Ok(findings)
}

/// Whether `landed` makes the same change on `onto` as the first commit of `lineage`. If no commit
/// landed, `onto` must have had that change already.
///
/// The original may no longer apply where a replay of it does. So each later commit of `lineage` is
/// tried too, once it is shown to be a true replay of the one before.
fn is_replay(git: &Git, lineage: &[Oid], onto: &Oid, landed: Option<&Oid>) -> Result<bool> {
    let Some((mut source, replays)) = lineage.split_first() else { return Ok(landed.is_none()) };
    if landed.is_some_and(|landed| git.parent_of(landed).ok().as_ref() != Some(onto)) {
        return Ok(false);
    }
    let gives = |source: &Oid, onto: &Oid, result: &Oid| -> Result<bool> {
        Ok(source == result || git.replayed_tree(source, onto)? == Ok(git.tree_of(result)?))
    };
    let mut replays = replays.iter().filter_map(|it| Some((it, git.parent_of(it).ok()?)));
    while is_here(git, source) && !gives(source, onto, landed.unwrap_or(onto))? {
        source = loop {
            match replays.next() {
                Some((replay, parent)) if gives(source, &parent, replay)? => break replay,
                Some(_) => {}
                None => return Ok(false),
            }
        };
    }
    Ok(is_here(git, source))
}
