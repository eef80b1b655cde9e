//! Whether two proofs may change the same file.

use crate::model::item::Item;
use crate::model::path::{PathSet, Pattern, RepoPath};
use crate::model::proof::Proof;

/// The files that a proof's tasks declare, and those that its work has really changed so far.
pub struct Footprint {
    patterns: Vec<Pattern>,
}

impl Footprint {
    pub fn of(item: &Item, proof: &Proof) -> Self {
        let mut patterns: Vec<_> =
            item.tasks_of(proof).flat_map(|task| &task.files).cloned().collect();
        patterns.extend(proof.changed().into_iter().filter_map(|path| path.as_str().parse().ok()));
        // A path may be written from the root or from the workspace, so all are compared from the
        // workspace.
        let workspace = item.handoff().workspace.as_str();
        for pattern in &mut patterns {
            let inside =
                pattern.as_str().strip_prefix(workspace).and_then(|it| it.strip_prefix('/'));
            if let Some(Ok(inside)) = inside.map(str::parse) {
                *pattern = inside;
            }
        }
        Self { patterns }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.patterns.iter().any(|ours| other.patterns.iter().any(|theirs| overlap(ours, theirs)))
    }
}

/// Whether one file could match both patterns. In doubt the answer is yes, which costs only time.
pub fn overlap(a: &Pattern, b: &Pattern) -> bool {
    let a_head = a.fixed_start();
    let b_head = b.fixed_start();
    if !a_head.starts_with(b_head) && !b_head.starts_with(a_head) {
        return false;
    }
    if !a.is_literal() && !b.is_literal() {
        return a.fixed_end().ends_with(b.fixed_end()) || b.fixed_end().ends_with(a.fixed_end());
    }
    let covers = |wide: &Pattern, narrow: &Pattern| {
        // A name without an extension may be a folder, in which `**` finds files.
        let reaches_into =
            wide.as_str().contains("**") && narrow.is_literal() && !narrow.as_str().contains('.');
        reaches_into || PathSet::of([wide]).matches(narrow.as_str())
    };
    covers(a, b) || covers(b, a)
}

/// The files that `proof` changed although none of its tasks declares them. The list is empty if
/// its tasks declare no files at all.
pub fn undeclared(item: &Item, proof: &Proof) -> Vec<RepoPath> {
    let tasks = item.tasks_of(proof);
    if tasks.clone().all(|task| task.files.is_empty()) {
        return Vec::new();
    }
    let declared = PathSet::of(tasks.flat_map(|task| task.files.iter().chain(&task.may_change)));
    let is_undeclared = |path: &&RepoPath| !declared.matches_in(path, &item.handoff().workspace);
    proof.changed().into_iter().filter(is_undeclared).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_overlap_where_one_file_could_match_both() {
        let overlaps = |a: &str, b: &str| {
            let a = a.parse().unwrap();
            let b = b.parse().unwrap();
            assert_eq!(overlap(&a, &b), overlap(&b, &a));
            overlap(&a, &b)
        };
        for (a, b) in [
            ("a.py", "./a.py"),
            ("src", "src/a.py"),
            ("src/*.py", "src/a.py"),
            ("src/**", "src/x/*.rs"),
            ("src", "src/*.py"),
            ("**/*.py", "src"),
        ] {
            assert!(overlaps(a, b), "{a} {b}");
        }
        for (a, b) in [
            ("a.py", "b.py"),
            ("src/a", "src/ab"),
            ("src/*.py", "src/a.rs"),
            ("src/*.py", "src/*.rs"),
            ("a/**", "b/**"),
        ] {
            assert!(!overlaps(a, b), "{a} {b}");
        }
    }
}
