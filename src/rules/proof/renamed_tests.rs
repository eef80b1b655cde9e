//! Finds tests that seem to be gone, and only run under another name.
//!
//! There are three such cases: a name differs on every run, the task's `may_change` allows a
//! rename, or a doctest or an inline test has moved with its code.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::id::Oid;
use crate::model::path::{PathSet, RepoPath};
use crate::model::plan::Task;
use crate::model::proof::RedProof;
use crate::model::results::{Case, MovedTest, Outcome, Results, TestId, WHOLE_SUITE};

/// The tests that a verdict will look for, under the names that they had in earlier runs.
#[derive(Default)]
pub struct KnownTests {
    /// Lists of tests, best outcome first, each with the commit that it was seen on. The
    /// implementer did not write those commits, so it cannot make a name look unstable.
    seen: Vec<(Oid, Vec<TestId>)>,
    /// The test files whose cases may be renamed, as paths from the root or from the workspace.
    grants: Vec<PathSet>,
    /// The names of those files, without folder or extension.
    granted_stems: BTreeSet<String>,
    /// The moves that lie between the known names and the run that is judged, oldest first.
    moves: Vec<MovedTest>,
}

/// The name that a test is known by, and the name under which it runs now.
pub type Alias = (TestId, TestId);

impl KnownTests {
    /// Starts with every test in the `results` of `commit`.
    pub fn at(commit: &Oid, results: &Results) -> Self {
        let outcomes = [Outcome::Passed, Outcome::Skipped, Outcome::Failed];
        Self::default().and(commit, outcomes.into_iter().flat_map(|it| results.with(it)))
    }

    /// Adds `tests`, which were seen on `commit`.
    pub fn and<'a>(mut self, commit: &Oid, tests: impl IntoIterator<Item = &'a TestId>) -> Self {
        self.seen.push((commit.clone(), tests.into_iter().cloned().collect()));
        self
    }

    /// Adds the tests that each test commit wrote, and forgets those that it removed.
    pub fn and_reds<'a>(mut self, reds: impl IntoIterator<Item = &'a RedProof>) -> Self {
        for RedProof { evidence, set, .. } in reds {
            for (_, tests) in &mut self.seen {
                tests.retain(|id| !set.removed.contains(id));
            }
            self = self.and(&evidence.commit, set.failing.iter().chain(&set.characterized));
        }
        self
    }

    /// Adds the moves of a code commit. They must be added in the order of the commits.
    pub fn and_moves(mut self, moves: impl IntoIterator<Item = MovedTest>) -> Self {
        self.moves.extend(moves);
        self
    }

    /// Pairs each moved test of `now` with the name that it had before the moves, and with each later
    /// name by which a test commit knew it.
    fn aliases_of_moves(&self, now: &Results, known: &BTreeSet<&TestId>) -> Vec<Alias> {
        let mut aliases = Vec::new();
        if self.moves.is_empty() {
            return aliases;
        }
        for (current, _) in now.cases().filter(|(_, case)| !case.example) {
            let mut names = vec![current.clone()];
            for moved in self.moves.iter().rev() {
                names.extend(moved.id_before(&names[names.len() - 1]));
            }
            if names.len() > 1 {
                let oldest = names.pop();
                let still_known = names.into_iter().filter(|name| known.contains(name));
                aliases.extend(
                    oldest.into_iter().chain(still_known).map(|name| (name, current.clone())),
                );
            }
        }
        aliases
    }

    /// Allows renames in the files that `tasks` list under `may_change`.
    pub fn granting<'a>(mut self, tasks: impl IntoIterator<Item = &'a Task>) -> Self {
        let patterns: Vec<_> = tasks.into_iter().flat_map(|task| &task.may_change).collect();
        for pattern in &patterns {
            let file = pattern.as_str().rsplit('/').next().unwrap_or_default();
            self.granted_stems.extend(file.split_once('.').map(|(stem, _)| stem.to_owned()));
        }
        self.grants.push(PathSet::of(patterns));
        self
    }

    /// Whether `case` lies in a granted file. A JUnit report names no files, but there a test's
    /// class is named after its file.
    fn is_granted(&self, case: &Case, workspace: &RepoPath) -> bool {
        if case.unit == WHOLE_SUITE {
            let class = case.name.split_once("::").map_or("", |(class, _)| class);
            let mut parts = class.split(['.', '/', '$', '\\']).filter(|part| !part.is_empty());
            return parts.any(|part| self.granted_stems.contains(part));
        }
        self.grants.iter().any(|it| it.matches_in(&RepoPath::from_git(&case.unit), workspace))
    }

    /// Pairs each known test that is missing from `now` with the new test that it has become, if any.
    ///
    /// `run_again` runs some of the tests of `now` on an earlier commit. A name is unstable if the
    /// very commit that it was seen on does not give it a second time.
    pub fn aliases<E>(
        &self,
        now: &Results,
        workspace: &RepoPath,
        mut run_again: impl FnMut(&Oid, &BTreeSet<&TestId>) -> Result<Results, E>,
    ) -> Result<Vec<Alias>, E> {
        let known: BTreeSet<_> = self.seen.iter().flat_map(|(_, tests)| tests).collect();
        let mut new_tests: Vec<_> =
            now.cases().filter(|(id, case)| !case.example && !known.contains(id)).collect();
        new_tests.sort_by_key(|(_, case)| case.outcome);
        let mut by_shape: BTreeMap<String, Vec<&TestId>> = BTreeMap::new();
        let mut doctests = Vec::new();
        let mut granted = Vec::new();
        for (id, case) in new_tests {
            by_shape.entry(id.shape()).or_default().push(id);
            if let Some(item) = id.documented_item() {
                doctests.push((id, item));
            }
            if self.is_granted(case, workspace) {
                granted.push(id);
            }
        }
        let alike = |id: &TestId| by_shape.get(&id.shape()).map_or(&[][..], Vec::as_slice);

        let mut aliases = self.aliases_of_moves(now, &known);
        let moved: BTreeSet<_> = aliases.iter().map(|(name, _)| name.clone()).collect();
        for (commit, tests) in &self.seen {
            let is_missing = |id: &&TestId| now.outcome(id).is_none() && !moved.contains(id);
            let missing: Vec<_> = tests.iter().filter(is_missing).collect();
            let suspects: BTreeSet<_> = missing.iter().flat_map(|id| alike(id)).copied().collect();
            let rerun = if suspects.is_empty() {
                Results::default()
            } else {
                run_again(commit, &suspects)?
            };
            let shapes: BTreeSet<_> = rerun.cases().map(|(id, _)| id.shape()).collect();
            let mut taken = BTreeSet::new();
            for id in missing {
                let is_unstable = rerun.outcome(id).is_none() && shapes.contains(&id.shape());
                let regenerated = if is_unstable { alike(id) } else { &[] };
                let renamed = granted.iter().filter(|new| new.is_in_unit_of(id));
                let moved = doctests.iter().filter(|(_, item)| id.documented_item() == Some(item));
                let mut candidates =
                    regenerated.iter().chain(renamed).chain(moved.map(|(new, _)| new)).copied();
                if let Some(new) = candidates.find(|new| taken.insert(*new)) {
                    aliases.push((id.clone(), new.clone()));
                }
            }
        }
        Ok(aliases)
    }
}

/// `now`, with each test of `aliases` under the name that it is known by.
pub fn under_known_names(now: &Results, aliases: &[Alias]) -> Results {
    let mut renamed = now.clone();
    for (report, original) in renamed.reports.iter_mut().zip(&now.reports) {
        for (_, current) in aliases {
            report.cases.remove(current);
        }
        for (known, current) in aliases {
            if let Some(case) = original.cases.get(current) {
                report.cases.insert(known.clone(), case.clone());
            }
        }
    }
    renamed
}
