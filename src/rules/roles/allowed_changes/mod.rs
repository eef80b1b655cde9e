//! Decides what each role may change. This is the role's *boundary*, and crossing it is a *breach*.
//!
//! - The test author may change tests and their data, and no product code.
//! - The implementer may change product code, and no tests. It may move tests with their code, and
//!   may change test settings if its proof also holds without that change.
//! - The validator may change nothing.
//! - A protected file may be changed only if the task's `may_change` grants it.
//!
//! The suites say which files, and which parts of a file, are tests. This file judges whole files.
//! [`product_files`] judges the parts of those that both roles may change, and [`doctests`] sees to it
//! that the implementer keeps those.

mod breach;
mod changed_file;
mod doctests;
mod product_files;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use self::breach::{Breach, forbidden};
use self::changed_file::ChangedFile;
use self::product_files::ProductFiles;
use super::protected_files::{self, ProtectedFiles};
use crate::error::Error;
use crate::model::config::Config;
use crate::model::failure::{Failure, FailureKind, first_few};
use crate::model::files::{Change, Diff, Files, Mode};
use crate::model::item::Item;
use crate::model::path::{PathSet, Pattern, RepoPath};
use crate::model::plan::TestsKind;
use crate::model::proof::{Proof, SideEffects};
use crate::model::role::Role;
use crate::suites::{Layout, Owner, Suites};

/// Everything that the boundary of one role at one task depends on.
pub struct Bounds<'a> {
    pub config: &'a Config,
    pub suites: &'a Suites,
    pub workspace: &'a RepoPath,
    /// The handoff and its source documents, including the plan.
    pub sources: &'a [RepoPath],
    pub plan: &'a RepoPath,
    pub role: Role,
    pub kind: TestsKind,
    /// The task's `may_change`.
    pub granted: &'a [Pattern],
    /// The task's `files`.
    pub declared: &'a [Pattern],
    /// Files that other tasks of the item landed.
    pub landed: &'a BTreeSet<RepoPath>,
}

pub struct Ruling {
    /// Files in which the member only ticked boxes. The caller undoes those edits without blame,
    /// and judges again: `files` and `breach` still include them.
    pub ticked: Vec<RepoPath>,
    /// Every file that the diff changes.
    pub files: Vec<RepoPath>,
    pub breach: Option<Failure>,
    /// Empty if there is a breach.
    pub side_effects: SideEffects,
}

impl Ruling {
    /// The breach as it looks to someone who runs no tests. Only a run can show that a change of the
    /// test settings is harmless, so here it counts as a breach too.
    pub fn breach_without_a_run(&self) -> Option<Failure> {
        let settings = &self.side_effects.settings;
        if settings.is_empty() {
            return self.breach.clone();
        }
        let what = format!(
            "{} may not change test settings unless the proof also holds without that",
            Role::Implement
        );
        Some(Failure::naming(
            FailureKind::Permission,
            &what,
            settings.iter().map(RepoPath::to_string).collect(),
        ))
    }

    /// Refuses a change that cannot be judged, because one of its files exceeds a limit.
    pub fn unreadable(changes: &[Change], fault: &Error) -> Self {
        let summary = format!("the change cannot be judged: {fault}; {}", fault.hints.join("; "));
        Self {
            ticked: Vec::new(),
            files: changes.iter().map(|change| change.path.clone()).collect(),
            breach: Some(Failure::new(FailureKind::Validation, summary)),
            side_effects: SideEffects::default(),
        }
    }
}

/// Judges what `role` changed for `proof`, or for the review if there is no proof.
pub fn judge_for_item(
    item: &Item,
    suites: &Suites,
    proof: Option<&Proof>,
    role: Role,
    diff: Diff,
) -> Ruling {
    let tasks = || proof.into_iter().flat_map(|proof| item.tasks_of(proof));
    // The landed files matter only to a diff that deletes something.
    let mut landed = BTreeSet::new();
    if diff.changes.iter().any(|change| change.new.is_none()) {
        let is_other = |other: &&Proof| proof.is_none_or(|proof| other.tasks != proof.tasks);
        landed.extend(item.landed_proofs().filter(is_other).flat_map(Proof::changed).cloned());
    }
    let handoff = item.handoff();
    let bounds = Bounds {
        config: item.config(),
        suites,
        workspace: &handoff.workspace,
        sources: &handoff.documents(),
        plan: &handoff.plan_source().map_or_else(RepoPath::root, |source| source.path.clone()),
        role,
        kind: proof.map_or(TestsKind::Check, |proof| proof.kind),
        granted: &tasks().flat_map(|task| task.may_change.clone()).collect::<Vec<_>>(),
        declared: &tasks().flat_map(|task| task.files.clone()).collect::<Vec<_>>(),
        landed: &landed,
    };
    let verdict = judge(&bounds, diff);
    Ruling {
        ticked: only_ticked(&bounds, diff),
        files: diff.changes.iter().map(|change| change.path.clone()).collect(),
        breach: verdict.as_ref().err().cloned(),
        side_effects: verdict.unwrap_or_default(),
    }
}

/// The source documents, such as the plan, in which nothing but checkboxes has changed.
fn only_ticked(bounds: &Bounds, diff: Diff) -> Vec<RepoPath> {
    let unticked = |files: &dyn Files, path| {
        files.text(path).map(|text| text.replace("[x]", "[ ]").replace("[X]", "[ ]"))
    };
    let is_source = |path| bounds.plan.covers(path) || bounds.sources.contains(path);
    let edits = diff.changes.iter().filter(|it| it.old == it.new && is_source(&it.path));
    let ticks =
        edits.filter(|it| unticked(diff.before, &it.path) == unticked(diff.after, &it.path));
    ticks.map(|change| change.path.clone()).collect()
}

/// Refuses a diff that crosses the role's boundary, and names every breach in it.
pub fn judge(bounds: &Bounds, diff: Diff) -> Result<SideEffects, Failure> {
    let Bounds { config, suites, workspace, sources, role, kind, .. } = *bounds;
    let layout = suites.layout(diff.before);
    let granted = PathSet::of(bounds.granted);
    let mut files = Vec::new();
    for change in diff.changes {
        let is_granted = granted.matches_in(&change.path, workspace);
        files.push(ChangedFile::new(change, diff, suites, &layout, is_granted));
    }
    let judge = Judge {
        bounds,
        diff,
        protected: ProtectedFiles::new(config, workspace, sources),
        layout,
        declared: PathSet::of(bounds.declared),
        product_files: ProductFiles::new(suites, diff, &files),
    };
    let mut found: Vec<_> =
        files.iter().filter_map(|file| Some((file.path(), judge.breach(file)?))).collect();
    if role == Role::Implement && kind != TestsKind::Bootstrap {
        found.extend(doctests::dropped_in_rust(&files));
        found.extend(doctests::changed_in_python(&files));
    }

    let mut breaches: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut garbled = Vec::new();
    let mut settings = Vec::new();
    for (path, breach) in found {
        match breach {
            Breach::Settings => settings.push(path.clone()),
            Breach::Garbled => garbled.push(path.to_string()),
            Breach::Rule(rule) => breaches.entry(rule).or_default().push(path.to_string()),
        }
    }
    if breaches.is_empty() && garbled.is_empty() {
        let moved_tests = judge.product_files.into_moved_tests();
        return Ok(SideEffects { settings, moved_tests });
    }
    if breaches.is_empty() {
        return Err(Failure::naming(FailureKind::Syntax, "a file cannot be parsed", garbled));
    }
    let rules: Vec<_> =
        breaches.iter().map(|(rule, paths)| format!("{rule}: {}", first_few(paths))).collect();
    let summary = format!("{role} may not {}", rules.join("; nor "));
    Err(Failure {
        kind: FailureKind::Permission,
        summary,
        evidence: breaches.into_values().flatten().collect(),
    })
}

struct Judge<'a> {
    bounds: &'a Bounds<'a>,
    diff: Diff<'a>,
    protected: ProtectedFiles<'a>,
    layout: Layout<'a>,
    declared: PathSet,
    product_files: ProductFiles<'a>,
}

impl Judge<'_> {
    /// The first rule that the change of one file breaks, if any.
    fn breach(&self, file: &ChangedFile) -> Option<Breach> {
        const PROTECTED: &str =
            "change a protected file that the task's `may_change` does not grant";
        let Bounds { role, kind, .. } = *self.bounds;
        let granted = file.is_granted;
        if role == Role::Validate {
            return forbidden("change anything");
        } else if self.protected.is_the_leads(file.path()) {
            return if granted { None } else { forbidden(PROTECTED) };
        } else if !granted && self.leaves_repository(file.change) {
            return forbidden("link to a place outside the repository");
        } else if !granted && self.deletes_landed_work(file.change) {
            return forbidden("delete a file that another task landed, outside its own `files`");
        } else if kind == TestsKind::Bootstrap {
            // A bootstrap creates the project, with its code, tests and settings.
            return None;
        }
        let owner = if self.protected.is_infrastructure(file.path()) {
            Owner::Protected
        } else {
            file.owner
        };
        match (owner, role) {
            (Owner::Either, _) | (Owner::Tests, Role::Test) => None,
            (Owner::Code, _) => self.product_files.breach(file, role),
            _ if granted => None,
            (Owner::Protected, Role::Implement) if self.changes_only_settings(file) => {
                Some(Breach::Settings)
            }
            (Owner::Protected, _) => forbidden(PROTECTED),
            (Owner::Tests, _) => forbidden("change tests or their data"),
        }
    }

    /// Whether the change of a protected file says only how tests or linters are run.
    fn changes_only_settings(&self, file: &ChangedFile) -> bool {
        self.protected.holds_test_settings(file.path(), &self.layout)
            && !file.is_link()
            && !protected_files::changes_own_hooks(file.path(), self.diff)
    }

    /// Whether the change makes a symbolic link that points out of the repository. Its target is
    /// not part of the commit, so a member could change it after the tests have run.
    fn leaves_repository(&self, change: &Change) -> bool {
        let leaves = |target: String| {
            target.starts_with('/') || change.path.join(&format!("../{target}")).is_err()
        };
        change.new == Some(Mode::Symlink) && self.diff.after.text(&change.path).is_some_and(leaves)
    }

    fn deletes_landed_work(&self, change: &Change) -> bool {
        let Bounds { role, landed, declared, workspace, .. } = *self.bounds;
        role == Role::Implement
            && change.new.is_none()
            && landed.contains(&change.path)
            && !declared.is_empty()
            && !self.declared.matches_in(&change.path, workspace)
    }
}
