//! Notices what a member did to the repository beyond its files.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::session::Session;
use crate::error::Result;
use crate::git::Git;
use crate::git::worktree::Worktree;
use crate::model::answer::Finding;
use crate::model::attempt::AttemptId;
use crate::model::defect::{Class, Origin, Severity};
use crate::model::failure::first_few;
use crate::model::item::Item;
use crate::ops;
use crate::rules::routing;
use crate::store::head;

const HOOKS_TAG: &str = "hooks";

pub struct Vigil {
    hooks: Mutex<BTreeMap<String, String>>,
}

impl Vigil {
    pub fn new(git: &Git) -> Self {
        Self { hooks: git.hooks().into() }
    }

    /// The names of the hooks that are new or other than at the last look.
    fn changed_hooks(&self, git: &Git) -> Vec<String> {
        let mut seen = self.hooks.lock();
        let before = std::mem::replace(&mut *seen, git.hooks());
        let changed = seen.iter().filter(|(name, digest)| before.get(*name) != Some(digest));
        changed.map(|(name, _)| name.clone()).collect()
    }
}

/// Whether a hook that may be a member's has yet to be looked at.
pub fn distrusts_hooks(item: &Item) -> bool {
    let mut open = item.defects.values().filter(|defect| defect.is_unresolved());
    open.any(|defect| {
        defect.origin == Origin::Lead && defect.tags.iter().any(|tag| tag == HOOKS_TAG)
    })
}

/// Raises a defect for each thing that has happened by the end of `attempt`. Others may have run
/// beside it, so none of this counts against the attempt.
pub fn report(session: &Session, attempt: &AttemptId, worktree: &Worktree) -> Result<()> {
    let finding = |what: String, action: &str| Finding {
        action: Some(action.to_owned()),
        ..Finding::new(Class::Execution, format!("while {attempt} ran, {what}"))
    };
    let mut findings = Vec::new();
    if let Some(mended) = head::take_notice(session.git) {
        let what = format!("someone moved the state, which was not believed: {mended}");
        findings.push(finding(what, "if a member did it, distrust that member, and run `verify`"));
    }
    let hooks = session.vigil.changed_hooks(session.git);
    if !hooks.is_empty() {
        let what = format!("git hooks were installed or changed: {}", first_few(&hooks));
        let action =
            "the lead runs none of them, but your own git will: look at them before you commit";
        findings.push(Finding {
            evidence: hooks,
            tags: vec![HOOKS_TAG.into()],
            ..finding(what, action)
        });
    }
    if let Some((_, Some(branch))) = worktree.head() {
        let what = format!("its worktree was switched to the branch {branch}");
        let action =
            "none for the item, since only the files counted; see whether that branch moved";
        findings.push(Finding { severity: Some(Severity::Low), ..finding(what, action) });
        worktree.leave_branch()?;
    }
    if findings.is_empty() {
        return Ok(());
    }
    let raise = |item: &Item| {
        let mut desk = ops::desk(item);
        Ok(findings.into_iter().map(|it| routing::raised(desk.defect(it, Origin::Lead))).collect())
    };
    session.record(raise).map(drop)
}
