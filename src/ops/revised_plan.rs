//! Notices that the handoff or its sources on the target differ from those that an item runs by.

use serde::Serialize;

use super::{drafted_base, intake};
use crate::error::{Kind, Result};
use crate::git::{Git, refs};
use crate::model::config::CONFIG_PATH;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::rules;

/// A revision that is committed on the target, and that the item has not taken in.
#[derive(Serialize)]
pub struct RevisedPlan {
    /// What it changes, a line for each.
    pub changes: Vec<String>,
    /// Why intake would reject it. The item goes on by its present plan until these are mended.
    pub faults: Vec<String>,
    /// It adds or rewords a task that is to be run.
    #[serde(skip)]
    pub brings_work: bool,
}

impl RevisedPlan {
    pub fn is_sound(&self) -> bool {
        self.faults.is_empty()
    }
}

/// The commit of the item's target, if that branch exists.
pub fn target_tip(git: &Git, item: &Item) -> Option<Oid> {
    let own = git.resolve(&refs::branch(item.package.target.as_ref()?)).ok()??;
    Some(intake::newest_of_target(git, item, own))
}

/// Reads the revision on the target, if there is one. Nothing is recorded, and no ref moves.
pub fn find(git: &Git, item: &Item) -> Result<Option<RevisedPlan>> {
    let Some(tip) = target_tip(git, item) else { return Ok(None) };
    if !has_other_documents(git, item, &tip) {
        return Ok(None);
    }
    let base = drafted_base::on_trial(git, &item.package, tip)?;
    let (package, mut found) = match intake::examine_again(git, item, base) {
        Ok(examined) => examined,
        Err(fault) if fault.kind == Kind::Input => {
            let faults = vec![fault.to_string()];
            return Ok(Some(RevisedPlan { changes: Vec::new(), faults, brings_work: false }));
        }
        Err(fault) => return Err(fault),
    };
    rules::intake::examine_against(item, &package, &mut found);
    if item.last_digest == package.digest(&found.gaps) {
        return Ok(None);
    }
    let (changes, brings_work) = rules::intake::preview(item, &package);
    let faults = found.gaps.iter().map(|gap| format!("{}:{}: {}", gap.file, gap.line, gap.summary));
    Ok(Some(RevisedPlan { changes, faults: faults.collect(), brings_work }))
}

/// Whether `tip` holds another version of a document than the item's last round was given.
fn has_other_documents(git: &Git, item: &Item, tip: &Oid) -> bool {
    let given =
        if item.is_accepted() { item.package.pinned() } else { &item.acknowledgment().base };
    // A handoff that was given on a detached `HEAD` is meant to differ from the target's.
    let is_detached_there = git.head().is_ok_and(|(head, on)| head == *given && on.is_none());
    if given == tip || is_detached_there || !git.has_commit(given) {
        return false;
    }
    let handoff = item.handoff();
    let mut paths: Vec<RepoPath> = handoff.sources.iter().map(|it| it.path.clone()).collect();
    paths.extend(handoff.file.parse::<RepoPath>());
    if !item.is_accepted() {
        paths.push(RepoPath::from_git(CONFIG_PATH));
    }
    paths.sort();
    paths.dedup();
    let before = git.tree(given);
    let now = git.tree(tip);
    paths.iter().any(|path| before.entry(path).map(|it| it.oid) != now.entry(path).map(|it| it.oid))
}
