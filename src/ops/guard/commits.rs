//! Judges a range of commits: those of each role, those of the lead, and those without trailers.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::committed_item;
use crate::error::Result;
use crate::git::Git;
use crate::model::config::CONFIG_PATH;
use crate::model::failure::first_few;
use crate::model::files::{Change, Diff};
use crate::model::id::{ItemId, Oid, ProofId};
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::model::proof::{Proof, ProofState};
use crate::model::role::Role;
use crate::ops::query;
use crate::rules::guard::commit_order::{CommitOrder, RESTORE_HINT};
use crate::rules::guard::finding::{Finding, Rule};
use crate::rules::guard::stray_commits::{self, Position};
use crate::rules::guard::task_lookup::TaskLookup;
use crate::rules::guard::trailers::{Commit, CommitKind};
use crate::rules::guard::{item_documents, policy};
use crate::rules::roles::allowed_changes::Ruling;
use crate::rules::roles::{allowed_changes, commit_message};
use crate::suites::Suites;

/// The commits that `git rev-list` gives for `selection`, parents first, with their trailers
/// parsed.
pub fn list(git: &Git, selection: &[&str]) -> Result<Vec<Commit>> {
    let listed = git.list_commits(selection)?.into_iter();
    Ok(listed.map(|it| Commit::new(it.id, it.parents, &it.trailers)).collect())
}

/// All the commits of one item that `tip` holds.
pub fn of_history(git: &Git, item: &str, tip: &str) -> Result<Vec<Commit>> {
    let mention = format!("--grep={}: {item}", commit_message::ITEM);
    let mut commits = list(git, &["--fixed-strings", &mention, tip])?;
    commits.retain(|commit| commit.item().is_some_and(|id| id.as_str() == item));
    Ok(commits)
}

pub struct Range<'a> {
    pub git: &'a Git,
    /// Parents first.
    pub commits: &'a [Commit],
    /// The commit whose policy and plans apply. With `None`, each item is judged by those in the
    /// commit under its work.
    pub base: Option<&'a Oid>,
    /// Whether the range may also hold work that belongs to no item, as a target does.
    pub is_mixed: bool,
    /// Handoffs that lie outside their usual folder.
    pub handoffs: &'a [RepoPath],
}

impl Range<'_> {
    /// `known` supplies an item from the state. Where it returns `None`, the item is read from the
    /// commits.
    pub fn judge(&self, known: impl Fn(&ItemId) -> Option<Item>) -> Result<Vec<Finding>> {
        let mut by_item: IndexMap<&ItemId, Vec<&Commit>> = IndexMap::new();
        for (id, commit) in self.commits.iter().filter_map(|it| Some((it.item()?, it))) {
            by_item.entry(id).or_default().push(commit);
        }
        let mut findings = Vec::new();
        let mut sources = Vec::new();
        for (id, commits) in by_item {
            let mut item = known(id);
            if item.is_none()
                && let Some(first) = commits.iter().find(|it| it.work().is_some())
            {
                let start = &first.parents[0];
                let (read, remarks) = committed_item::read(
                    self.git,
                    id,
                    self.base.unwrap_or(start),
                    start,
                    self.handoffs,
                )?;
                item = Some(read);
                findings.extend(remarks);
            }
            sources.extend(item.iter().flat_map(|item| item.handoff().documents()));
            findings.extend(of_item(self.git, id, &commits, item)?);
        }
        for (commit, position) in self.commits.iter().zip(stray_commits::positions(self.commits)) {
            match &commit.kind {
                CommitKind::Faulty(why) => {
                    let hint = "restore the lead's message or, if the commit is no item's, take its Exec-Lead trailers out";
                    findings.push(Finding::error(Rule::Trailers, why).hint(hint).of(&commit.id));
                }
                CommitKind::Plain if !self.is_mixed => {
                    findings.extend(self.plain(commit, position, &sources)?)
                }
                _ => {}
            }
        }
        Ok(findings)
    }

    /// Judges a commit that has no trailers.
    pub fn plain(
        &self,
        commit: &Commit,
        position: Position,
        sources: &[RepoPath],
    ) -> Result<Vec<Finding>> {
        let git = self.git;
        // A merge is judged only by how it differs from the merge that git would have made.
        let before = match &commit.parents[..] {
            [] => git.empty_tree()?,
            [ours, theirs] if position != Position::Unrelated => {
                git.merged_tree(ours, theirs)?.unwrap_or(ours.clone())
            }
            [_, _, ..] if position == Position::Unrelated => return Ok(Vec::new()),
            [first, ..] => first.clone(),
        };
        let mut findings = Vec::from_iter(self.weakening(&before, &commit.id));
        if position == Position::Unrelated {
            return Ok(findings
                .into_iter()
                .map(|it| it.softened().hint("review that change"))
                .collect());
        }
        let mut changes = git.changes(&before, &commit.id)?;
        if position != Position::Stray {
            changes.retain(|change| !item_documents::is_preparation(change, sources));
        }
        let files = paths(&changes);
        let names = first_few(&files);
        if files.is_empty() {
            return Ok(findings);
        }
        let finding = match position {
            Position::Preparation => Finding::warning(
                Rule::Stray,
                format!("it comes before the item's work, so no proof covers its change to {names}"),
            ),
            _ if commit.parents.len() > 1 => Finding::error(
                Rule::Stray,
                format!("this merge has changes of its own, which no proof covers: {names}"),
            )
            .hint("drop the merge; `git exec-lead refresh ITEM` catches up with the target"),
            _ if self.is_persons(&commit.id) => Finding::warning(
                Rule::Stray,
                format!("it is a person's commit, which the queue has tested; no proof covers its change to {names}"),
            ),
            _ => Finding::error(
                Rule::Stray,
                format!("it has no Exec-Lead trailers, stands in an item's series, and changes {names}"),
            )
            .hint("move it to a branch of its own; to check a branch that gathers other work too, such as a release, use `check --mixed`"),
        };
        findings.push(finding.about(files).of(&commit.id));
        Ok(findings)
    }

    fn is_persons(&self, commit: &Oid) -> bool {
        let items: HashSet<_> = self.commits.iter().filter_map(Commit::item).collect();
        let has_landed = |item: Arc<Item>| {
            item.oversight.persons_commits.contains(commit)
                && self.git.is_known_to_contain(&item.tip, commit)
        };
        items.into_iter().any(|id| query::item(self.git, id).is_ok_and(has_landed))
    }

    /// A finding if the change from `before` to `after` may weaken the policy.
    fn weakening(&self, before: &Oid, after: &Oid) -> Option<Finding> {
        // A base with no policy has none to weaken.
        committed_item::policy(self.git, self.base?)?;
        let new = committed_item::policy(self.git, after).unwrap_or_default();
        let sections = policy::weakened(&committed_item::policy(self.git, before)?, &new);
        let message = format!("it may weaken the policy: it changes {}", first_few(&sections));
        let hint = "the base's policy judges an item, so merge this change in a pull request of its own first";
        if sections.is_empty() {
            return None;
        }
        Some(Finding::error(Rule::Policy, message).at(CONFIG_PATH, 1).hint(hint).of(after))
    }
}

/// Judges one item's commits by the plan and the policy of `item`. Without an `item`, it judges
/// only the lead's own commits.
pub fn of_item(
    git: &Git,
    id: &ItemId,
    commits: &[&Commit],
    mut item: Option<Item>,
) -> Result<Vec<Finding>> {
    let Some(start) = commits.first().and_then(|first| first.parents.first()) else {
        return Ok(Vec::new());
    };
    // A repair or a rollback may refer to a proof that was merged long ago.
    let earlier = of_history(git, id.as_str(), start.as_str())?;
    let mut order = order_after(&earlier);
    let mut findings = Vec::new();
    let plan = item.as_ref().map(|item| TaskLookup::new(item.tasks.clone())).unwrap_or_default();
    let suites = item.as_mut().map(|item| {
        item.landed.clear();
        Suites::new(item.config(), &item.handoff().workspace)
    });
    for commit in commits {
        let Some(work) = commit.work() else {
            let reverts_persons = matches!(commit.reverts(), [undone]
                if query::item(git, id).is_ok_and(|it| it.oversight.persons_commits.contains(undone)));
            let refusal = if reverts_persons { None } else { order.revert(commit) };
            findings.extend(match refusal {
                None => of_lead(git, commit)?,
                refusal => refusal,
            });
            continue;
        };
        let planned = plan.find(work);
        let (kind, faults) = order.enter(commit, work, &planned);
        let Some((item, suites)) = item.as_mut().zip(suites.as_ref()) else { continue };
        findings.extend(faults);
        let name = ProofId::of(&work.tasks[0], item.landed.len() + 1);
        // Grants come from the plan, so the proof takes the ids that its tasks have there.
        let ids = work.tasks.iter().zip(&planned.tasks);
        let ids = ids.map(|(id, task)| task.map_or(id, |task| &task.id).clone()).collect();
        let mut proof = Proof::new(name.clone(), ids, kind, ProofState::first_for(kind));
        let ruling =
            ruling(git, item, suites, (Some(&proof), work.role), (&commit.parents[0], &commit.id))?;
        let hint = "leave that change to the role that owns it, or grant the file with `may_change` in the base's plan";
        let breach = if work.declares_settings {
            findings.extend(
                Finding::changed_settings(&ruling.side_effects.settings)
                    .map(|it| it.of(&commit.id)),
            );
            ruling.breach.clone()
        } else {
            ruling.breach_without_a_run()
        };
        findings.extend(breach.map(|it| Finding::breach(it).hint(hint).of(&commit.id)));
        // What later commits may change depends on the files of the proofs before them.
        proof.files.insert(work.role, ruling.files);
        item.proofs.insert(name.clone(), proof);
        item.landed.push(name);
    }
    if item.is_some() {
        let is_here = |it: &Finding| commits.iter().any(|own| it.commit.as_ref() == Some(&own.id));
        findings.extend(order.owed().filter(is_here));
    }
    findings.extend(commits.iter().filter_map(|commit| order.undoes_half(commit)));
    Ok(findings)
}

/// The order that the `earlier` commits leave behind. Faults in those commits are not reported.
fn order_after(earlier: &[Commit]) -> CommitOrder<'_> {
    let mut order = CommitOrder::default();
    let no_plan = TaskLookup::default();
    for commit in earlier {
        match commit.work() {
            Some(work) => drop(order.enter(commit, work, &no_plan.find(work))),
            None => drop(order.revert(commit)),
        }
    }
    order
}

/// Judges a commit of the lead's own, which must be drafted files, a report or an exact rollback.
fn of_lead(git: &Git, commit: &Commit) -> Result<Option<Finding>> {
    let parent = &commit.parents[0];
    let reverts = commit.reverts();
    let (what, changes) = if reverts.is_empty() {
        let mut changes = git.changes(parent, &commit.id)?;
        changes.retain(|change| !item_documents::is_the_leads(change));
        (
            "the lead commits only drafted handoffs, their sources and reports, and this changes",
            changes,
        )
    } else {
        let inverse = git.tree_without(reverts, parent)?;
        let what = "this rollback is not the exact inverse of what it reverts; it differs in";
        match inverse {
            Some(inverse) => (what, git.changes(&inverse, &commit.id)?),
            None => {
                let what =
                    "what this rollback reverts has changed since, so it has no exact inverse";
                return Ok(Some(
                    Finding::error(Rule::Lead, what).hint(RESTORE_HINT).of(&commit.id),
                ));
            }
        }
    };
    let files = paths(&changes);
    let finding = Finding::error(Rule::Lead, format!("{what} {}", first_few(&files)));
    Ok((!files.is_empty()).then(|| finding.about(files).hint(RESTORE_HINT).of(&commit.id)))
}

/// The files that a role changed between two trees, and the breach if it changed what it may not.
/// Checkboxes ticked in the plan are left out, since the lead drops those edits.
pub fn ruling(
    git: &Git,
    item: &Item,
    suites: &Suites,
    (proof, role): (Option<&Proof>, Role),
    (from, to): (&Oid, &Oid),
) -> Result<Ruling> {
    git.with_diff(from, to, |diff| {
        let mut ruling = allowed_changes::judge_for_item(item, suites, proof, role, diff);
        if !ruling.ticked.is_empty() {
            let kept = diff.changes.iter().filter(|it| !ruling.ticked.contains(&it.path));
            let changes = &kept.cloned().collect::<Vec<_>>();
            ruling = allowed_changes::judge_for_item(
                item,
                suites,
                proof,
                role,
                Diff { changes, ..diff },
            );
        }
        ruling
    })
}

fn paths(changes: &[Change]) -> Vec<String> {
    changes.iter().map(|change| change.path.to_string()).collect()
}
