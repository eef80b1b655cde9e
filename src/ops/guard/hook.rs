//! The git hooks, which judge the commit being made and the commits being pushed.
//!
//! They never wait for a lock and use no network. They read the state only for a branch or a commit
//! that belongs to an item.

use std::sync::Arc;

use super::commits::{self, Range};
use super::contracts;
use crate::error::Result;
use crate::git::{Git, refs};
use crate::model::failure::FailureKind;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::ops::query;
use crate::rules::guard::finding::{self, Finding, Rule};
use crate::rules::guard::stray_commits::Position;
use crate::rules::guard::trailers::CommitKind;
use crate::suites::Suites;
use crate::sys::command_line;

const ITEM_BRANCHES: &str = "exec-lead/";
const TASK_BRANCHES: &str = "exec-lead-task/";

pub fn pre_commit(git: &Git) -> Result<Vec<Finding>> {
    let branch = git.branch_name().unwrap_or_default();
    let head = git.head().ok().map(|(commit, _)| commit);
    let parent = match head {
        Some(head) if is_amending() => git.parent_of(&head).ok(),
        head => head,
    };
    let parent = parent.map_or_else(|| git.empty_tree(), Ok)?;
    let staged = git.staged_paths(&parent)?;
    let mut findings = Vec::new();
    if contracts::any_among(git, &parent, &staged)? {
        findings = contracts::check_form(git, &git.staged_tree()?, &staged)?;
    }
    if branch.starts_with(TASK_BRANCHES) {
        findings.extend(check_claim(git, &branch, &git.staged_tree()?)?);
    } else if item_of(git, &branch, ITEM_BRANCHES).is_some() {
        let message = format!(
            "{branch} is the lead's branch: the next run tests this commit, and reports it as yours"
        );
        let hint = "to do a task yourself: git exec-lead claim ITEM TASK --role ROLE";
        findings.push(Finding::warning(Rule::Stray, message).hint(hint));
    }
    Ok(findings)
}

/// Whether the commit is an amendment, which also holds what `HEAD` changed. Git does not tell its
/// hooks, so this reads git's command line.
fn is_amending() -> bool {
    let mut lines = command_line::of_ancestors();
    let commit = lines.find(|line| line.iter().skip(1).any(|word| word == "commit"));
    commit.is_some_and(|line| line.iter().any(|word| word == "--amend"))
}

/// The item that a branch under `prefix` is named after.
fn item_of(git: &Git, branch: &str, prefix: &str) -> Option<Arc<Item>> {
    let id: ItemId = branch.strip_prefix(prefix)?.split('/').next()?.parse().ok()?;
    query::item(git, &id).ok()
}

/// If `branch` is that of a claim, checks that `tree` stays within what the claimed role may
/// change. All the claim's work is judged together, as `submit` will judge it, since a later commit
/// can undo a breach.
fn check_claim(git: &Git, branch: &str, tree: &Oid) -> Result<Option<Finding>> {
    let Some(item) = item_of(git, branch, TASK_BRANCHES) else { return Ok(None) };
    let mut starts = item.open_attempts().map(|attempt| &attempt.start);
    let Some(start) = starts.find(|start| start.claim.as_deref() == Some(branch)) else {
        return Ok(None);
    };
    let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
    let suites = Suites::new(item.config(), &item.handoff().workspace);
    let from = start.on.head();
    let breach = commits::ruling(git, &item, &suites, (proof, start.id.role), (from, tree))?.breach;
    // Work that is half done need not parse yet.
    Ok(breach.filter(|breach| breach.kind != FailureKind::Syntax).map(|breach| {
        let files = breach.evidence.iter().filter_map(|path| shlex::try_quote(path).ok());
        let hint = format!(
            "take it out with `git restore --staged --source={} -- {}`; if it is needed, raise a defect or ask for a `may_change` grant",
            from.short(),
            files.take(20).collect::<Vec<_>>().join(" ")
        );
        Finding::breach(breach).hint(hint)
    }))
}

/// One ref that is being pushed.
pub struct Update {
    pub local_ref: String,
    pub commit: String,
    pub remote_ref: String,
    /// What the remote has there now.
    pub remote_commit: String,
}

impl Update {
    /// Parses a line of what git gives a pre-push hook on its standard input.
    pub fn parse(line: &str) -> Option<Self> {
        let mut words = line.rsplitn(4, ' ').map(str::to_owned);
        let remote_commit = words.next()?;
        let remote_ref = words.next()?;
        let commit = words.next()?;
        Some(Self { local_ref: words.next()?, commit, remote_ref, remote_commit })
    }
}

/// Judges only branches, because the lead's other refs keep failed attempts on purpose.
pub fn pre_push(git: &Git, updates: &[Update]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for update in updates {
        let Some(branch) = update.remote_ref.strip_prefix("refs/heads/") else { continue };
        let Some(tip) = git.commit_named(&update.commit)? else { continue };
        let local = match update.local_ref.as_str() {
            "HEAD" => git.branch_name().unwrap_or_default(),
            name => name.trim_start_matches(&refs::branch("")).to_owned(),
        };
        let remote_tip = git.commit_named(&update.remote_commit)?;
        let mut selection = vec![tip.as_str(), "--not", "--remotes"];
        selection.extend(remote_tip.as_ref().map(Oid::as_str));
        if git.tree(&tip).entry(&RepoPath::from_git(".exec-lead")).is_some() {
            findings.extend(contracts::check_form(git, &tip, &git.paths_changed_by(&selection)?)?);
        }
        findings.extend(check_claim(git, &local, &tip)?);
        if local.starts_with(TASK_BRANCHES) && !branch.starts_with(ITEM_BRANCHES) {
            continue;
        }
        findings.extend(check_pushed_commits(git, selection, [&local, branch])?);
    }
    Ok(finding::distinct(findings))
}

/// Judges the commits of `selection`, which starts with the pushed tip. `names` are the branch's
/// local and remote names.
fn check_pushed_commits(git: &Git, selection: Vec<&str>, names: [&str; 2]) -> Result<Vec<Finding>> {
    let commits = commits::list(git, &selection)?;
    let range = Range { git, commits: &commits, base: None, is_mixed: true, handoffs: &[] };
    let mut findings = range.judge(|id| {
        query::item(git, id).ok().filter(|item| !item.tasks.is_empty()).map(Arc::unwrap_or_clone)
    })?;

    // On a target, people's commits may follow an item's. On the item's own branch they may not.
    let Some(branch) = names.into_iter().find(|name| name.starts_with(ITEM_BRANCHES)) else {
        return Ok(findings);
    };
    let start = match item_of(git, branch, ITEM_BRANCHES) {
        Some(item) => Some(item.package.base.clone()),
        None => {
            let own = commits::of_history(git, &branch[ITEM_BRANCHES.len()..], selection[0])?;
            own.into_iter().find(|commit| commit.work().is_some()).map(|first| first.id)
        }
    };
    if let Some(start) = start {
        let series = commits::list(git, &[&selection[..], &[start.as_str()]].concat())?;
        for commit in series.iter().filter(|commit| matches!(commit.kind, CommitKind::Plain)) {
            findings.extend(range.plain(commit, Position::Stray, &[])?);
        }
    }
    Ok(findings)
}
