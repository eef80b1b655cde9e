//! Finds the breaks of a change, and the signs that its code is fitted to its tests.
//!
//! Everything here follows from the two trees alone, so it is the same on every machine.
//! `rules::proof::breaks` decides which of the breaks are tried, and what their outcomes mean.
//!
//! - [`changed`]: which lines and functions of a source file a change touches.
//! - [`sites`]: the breaks within those functions. [`languages`] says how each language writes them.
//! - [`around`]: the breaks of constants and other changes outside those functions.
//! - [`hunks`]: the breaks of files that the lead cannot parse.
//! - [`fitted`]: the signs of fitted code, found with the help of [`test_text`].
//! - [`respacing`]: a change that only a test of the code's text can notice.

mod around;
mod changed;
mod edit;
mod fitted;
mod hunks;
mod languages;
mod respacing;
mod sites;
mod test_text;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use changed::{ChangedSource, Functions};
pub use edit::PlannedBreak;
pub use languages::shows_a_crash;
use test_text::TestText;

use super::layout::Owner;
use super::suite::Suites;
use crate::model::breaks::{BreakKind, Sign, SignKind};
use crate::model::files::{Change, Diff, Mode};
use crate::model::path::RepoPath;
use crate::model::scope::Scope;

/// A larger file is generated, or is data.
const MAX_FILE_BYTES: usize = 512 << 10;

/// Folders whose code a project's tests seldom run.
const SIDE_FOLDERS: [&str; 13] = [
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "dist",
    "doc",
    "docs",
    "example",
    "examples",
    "fuzz",
    "scripts",
    "third_party",
    "vendor",
];
const SIDE_FILES: [&str; 4] = ["build.rs", "noxfile.py", "setup.py", "tasks.py"];

/// All that can be tried on one change.
#[derive(Default)]
pub struct BreakPlan {
    /// The breaks of each function that the change touches, and each hunk by itself. The functions
    /// that the new tests name come first.
    pub groups: Vec<Vec<PlannedBreak>>,
    pub signs: Vec<Sign>,
    /// The changed source files, with other spacing on their changed lines.
    pub respaced: Vec<(RepoPath, String)>,
}

impl BreakPlan {
    /// Whether there is nothing to try, as with a change to re-exports, constants or data alone.
    pub fn is_empty(&self) -> bool {
        let is_code = |planned: &PlannedBreak| {
            planned.change.function.is_some() || planned.change.kind == BreakKind::Hunk
        };
        !self.groups.iter().flatten().any(is_code)
            && !self.signs.iter().any(|sign| sign.kind.is_of_fitted_code())
    }
}

impl Suites {
    /// The breaks of the code that `diff` changes. `diff` holds the change's tests as well.
    pub fn plan_breaks(&self, diff: Diff) -> BreakPlan {
        let layout = self.layout(diff.after);
        let mut tests = TestText::default();
        let mut sources = Vec::new();
        let mut other_files = Vec::new();
        for change in diff.changes {
            let path = &change.path;
            let Some((old, new)) = texts(change, diff) else { continue };
            let owner = layout.owner(path);
            let has_only_tests =
                || self.parts(path, diff.after).is_some_and(|it| it.code.is_empty());
            if owner == Owner::Tests || (path.as_str().ends_with(".rs") && has_only_tests()) {
                tests.add_file(path, &old, &new);
            } else if owner == Owner::Code && !self.is_dependency_file(path) {
                match ChangedSource::read(path, &old, &new) {
                    Some(source) => sources.push(source),
                    None => other_files.push((path, old, new)),
                }
            }
        }

        let listed: Vec<_> = sources.iter().map(ChangedSource::functions).collect();
        let old_bodies = listed.iter().flat_map(Functions::old_bodies).collect();
        for source in &sources {
            tests.add_inline_tests(source);
        }
        let mut plan =
            BreakPlan { signs: Vec::from_iter(tests.lack_of_assertions()), ..BreakPlan::default() };
        let changed: Vec<_> = listed.iter().map(|it| it.changed(&old_bodies)).collect();
        let new_names: HashSet<_> =
            changed.iter().flatten().flat_map(|it| it.function.name.split('.')).collect();
        for (all, functions) in listed.iter().zip(&changed) {
            let source = all.source;
            let mut groups: Vec<_> =
                functions.iter().map(|it| sites::in_function(source, it)).collect();
            groups
                .extend(around::breaks(all, functions, &new_names).into_iter().map(|it| vec![it]));
            let is_tested = functions.iter().any(|it| tests.names(&it.function.name));
            if !is_tested && is_on_the_side(&source.path, source.new.all_text()) {
                for planned in groups.iter_mut().flatten() {
                    planned.change.is_reserve = true;
                }
            } else {
                plan.signs.extend(fitted::signs(source, functions, &tests));
            }
            plan.groups.extend(groups);
            plan.respaced.push((source.path.clone(), respacing::of(source)));
        }
        let has_new_code = plan.groups.iter().flatten().any(|it| it.change.function.is_some());
        for (path, old, new) in other_files {
            if has_new_code && old.is_empty() && fitted::is_fitted_data(&new, &tests) {
                plan.signs.push(Sign { kind: SignKind::Table, file: path.clone(), line: 1 });
            }
            let is_reserve = is_on_the_side(path, &new);
            for mut planned in hunks::taken_back(path, &old, new) {
                planned.change.is_reserve |= is_reserve;
                plan.groups.push(vec![planned]);
            }
        }
        plan.groups.retain(|group| !group.is_empty());
        plan.groups.sort_by_cached_key(|group| {
            !group[0].change.function.as_deref().is_some_and(|name| tests.names(name))
        });
        plan
    }

    /// The tests that a change of both tests and code concerns, going by its tests alone.
    pub fn concerned_by_tests_of(&self, diff: Diff) -> Scope {
        let layout = self.layout(diff.after);
        let inline_tests = |path, files| self.parts(path, files).map(|parts| parts.test_items);
        let mut changes = Vec::new();
        for change in diff.changes {
            let path = &change.path;
            if layout.owner(path) == Owner::Tests
                || inline_tests(path, diff.before) != inline_tests(path, diff.after)
            {
                changes.push(change.clone());
            }
        }
        self.concerned(Diff { changes: &changes, ..diff })
    }
}

/// The file's text before and after the change. `None` unless it is plain UTF-8 text of a usual size.
fn texts(change: &Change, diff: Diff) -> Option<(String, String)> {
    if matches!(change.new, Some(Mode::Symlink | Mode::Submodule)) {
        return None;
    }
    let path = &change.path;
    let old = diff.before.small_text(path, MAX_FILE_BYTES);
    let new = diff.after.small_text(path, MAX_FILE_BYTES);
    if old.is_some() != change.old.is_some() || new.is_some() != change.new.is_some() {
        return None;
    }
    Some((old.unwrap_or_default(), new.unwrap_or_default()))
}

/// Whether the file is generated, or is no part of the product.
fn is_on_the_side(path: &RepoPath, text: &str) -> bool {
    let is_generated = |line: &str| line.contains("@generated") || line.contains("DO NOT EDIT");
    path.as_str().split('/').any(|part| SIDE_FOLDERS.contains(&part))
        || SIDE_FILES.contains(&path.as_str())
        || text.lines().take(5).any(is_generated)
}
