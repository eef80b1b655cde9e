//! Checks the handoff, the plan and the policy that the state holds against the files at the base.

use std::collections::BTreeSet;

use serde_json::json;

use super::DISTRUST;
use crate::error::{Error, Kind, Result};
use crate::formats::plan;
use crate::git::Git;
use crate::model::handoff::Package;
use crate::model::item::Item;
use crate::model::plan::{Format, Task, TestsKind};
use crate::ops::guard::commits;
use crate::ops::handoff_file::HandoffFile;
use crate::rules::guard::finding::{Finding, Rule};

/// A difference is an error and not a finding, since no command may run by a policy that the base
/// does not hold.
pub fn confirm(git: &Git, recorded: &Package) -> Result<()> {
    compare(git, recorded, None).or_else(|fault| match as_read_earlier(git, recorded) {
        Some(earlier) => compare(git, recorded, Some(&earlier)),
        None => Err(fault),
    })
}

/// `recorded`, with as much of its plan as the file at the base bears out, if the release that read
/// that plan may have found other tasks in it than this one does.
fn as_read_earlier(git: &Git, recorded: &Package) -> Option<Package> {
    if !recorded.plan.may_be_read_otherwise() {
        return None;
    }
    let path = &recorded.handoff.plan_source()?.path;
    let plan = plan::recorded::confirmed(&git.tree(&recorded.base), path, &recorded.plan)?;
    Some(Package { plan, ..recorded.clone() })
}

/// The tasks are those of `earlier`, if it is given, and the plan's file is not read again.
fn compare(git: &Git, recorded: &Package, earlier: Option<&Package>) -> Result<()> {
    let file = &recorded.handoff.file;
    let base = &recorded.base;
    let examine = |it: HandoffFile| {
        let it = match earlier {
            Some(earlier) => it.continuing(earlier),
            None => it,
        };
        it.examine(git, base.clone(), None, &BTreeSet::new())
    };
    let mut read = HandoffFile::parse(file, &recorded.text).and_then(examine);
    if read.as_ref().is_ok_and(|(read, _)| !agree(read, recorded)) {
        read = HandoffFile::parse(file, &recorded.text)
            .map(|it| linked_by_id(it, recorded))
            .and_then(examine);
    }
    let what = match read {
        Ok((read, _)) if read.config != recorded.config => "policy",
        Ok((read, _)) if !agree(&read, recorded) => "plan or scope",
        Ok(_) => return Ok(()),
        Err(fault) if fault.kind == Kind::Input => "package",
        Err(fault) => return Err(fault),
    };
    let message = format!("the recorded {what} is not the one at the base, {}", base.short());
    Err(Error::refused(message).hint(DISTRUST))
}

/// Reads the handoff as stored format 1 meant it: a derived requirement is covered by the task with the same id.
fn linked_by_id(mut submission: HandoffFile, recorded: &Package) -> HandoffFile {
    for wanted in submission.handoff.requirements.iter_mut().filter(|wanted| wanted.derived) {
        let mut tasks = recorded.plan.tasks.iter();
        if let Some(task) = tasks.find(|task| task.id.as_str() == wanted.id.as_str()) {
            wanted.text.clone_from(&task.title);
        }
    }
    submission
}

/// Whether the two agree in all that verdicts depend on. A later release may read the rest differently.
fn agree(read: &Package, recorded: &Package) -> bool {
    let of_handoff = |Package { handoff, .. }: &Package| {
        let scope = handoff.requirements.iter().map(|it| json!([it.id, it.scope, it.grade]));
        json!([handoff.workspace, handoff.documents(), Vec::from_iter(scope)])
    };
    let of_task = |task: &Task| json!([task.id, task.mark, task.may_change, task.covers]);
    // For an imported plan, the groups and most kinds are only proposed, and each release has its own
    // proposals. No kind but `bootstrap` allows more than `auto` does.
    let is_imported = read.plan.format != Format::Native;
    let is_same = |(read, recorded): (&Task, &Task)| {
        let is_proposed =
            is_imported && read.tests == TestsKind::Auto && recorded.tests != TestsKind::Bootstrap;
        of_task(read) == of_task(recorded)
            && (read.tests == recorded.tests || is_proposed)
            && (read.group == recorded.group || is_imported)
    };
    of_handoff(read) == of_handoff(recorded)
        && read.plan.tasks.len() == recorded.plan.tasks.len()
        && read.plan.tasks.iter().zip(&recorded.plan.tasks).all(is_same)
}

/// Warnings about things that cannot be checked, and that an honest item may well have.
pub fn doubts(git: &Git, item: &Item) -> Result<Vec<Finding>> {
    let Package { base, handoff, target, .. } = &item.package;
    let mut doubts = Vec::new();
    if !item.package.is_handoff_in(&git.tree(base)) {
        let message = "the handoff that was run is not committed at the base, so only the state vouches for it";
        doubts.push(Finding::warning(Rule::Record, message).at(&handoff.file, 1));
    }
    let Some(target) = target else { return Ok(doubts) };
    let mut beyond = Vec::new();
    for tip in git.branch_tips(target) {
        let commits = commits::list(git, &[base.as_str(), "--not", tip.as_str()])?;
        beyond.push(commits.iter().any(|commit| commit.item().is_none()));
    }
    if !beyond.is_empty() && beyond.iter().all(|is_beyond| *is_beyond) {
        let message = format!("the base has commits that {target} lacks, and no proof covers them");
        let hint = format!("git exec-lead check --base {target}");
        doubts.push(Finding::warning(Rule::Branch, message).hint(hint).of(base));
    }
    Ok(doubts)
}
