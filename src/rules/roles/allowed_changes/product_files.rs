//! Decides what each role may change inside a product file, which may also hold tests and settings.

use std::cell::OnceCell;

use super::breach::{Breach, forbidden};
use super::changed_file::ChangedFile;
use crate::model::files::Diff;
use crate::model::results::MovedTest;
use crate::model::role::Role;
use crate::rules::roles::moved_tests;
use crate::suites::{Owner, Parts, Suites};

pub struct ProductFiles<'a> {
    suites: &'a Suites,
    diff: Diff<'a>,
    /// All the files of the diff, since code and tests may move between them.
    files: &'a [ChangedFile<'a>],
    /// Worked out only if the implementer has touched tests in a Rust file. `None` if it did more than
    /// move them.
    moved_tests: OnceCell<Option<Vec<MovedTest>>>,
}

impl<'a> ProductFiles<'a> {
    pub fn new(suites: &'a Suites, diff: Diff<'a>, files: &'a [ChangedFile<'a>]) -> Self {
        Self { suites, diff, files, moved_tests: OnceCell::new() }
    }

    /// The first rule that `role` breaks by its change of the product file `file`, if any.
    pub fn breach(&self, file: &ChangedFile, role: Role) -> Option<Breach> {
        if !file.is_granted && self.hides_a_change_in_bytes(file, role) {
            forbidden(
                "change bytes that are not UTF-8 in a file where the other role's part has some",
            )
        } else if role == Role::Test {
            // A grant does not open product code to the test author.
            by_test_author(file)
        } else if file.is_granted {
            None
        } else {
            self.by_implementer(file)
        }
    }

    /// The tests that the files which were judged have moved.
    pub fn into_moved_tests(self) -> Vec<MovedTest> {
        self.moved_tests.into_inner().flatten().unwrap_or_default()
    }

    /// Bytes that are not UTF-8 all look alike in a file's text. So if the other role's part of the file
    /// has any, a change to them could be a change to that part.
    fn hides_a_change_in_bytes(&self, file: &ChangedFile, role: Role) -> bool {
        let mut others_part = Vec::new();
        if let Some((old, _)) = file.documented() {
            if role == Role::Test {
                others_part.push(&old.code);
            } else {
                others_part.extend(old.examples.values().flatten());
            }
        }
        if let Some((old, _)) = file.parts() {
            others_part.extend(&old.settings);
            others_part.extend(if role == Role::Test { &old.code } else { &old.tests });
        }
        let Diff { before, after, .. } = self.diff;
        // The bytes are compared last, so that a large data file is never read.
        others_part.iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER))
            && before.undecodable_bytes(file.path()) != after.undecodable_bytes(file.path())
    }

    /// The implementer may not change the tests that the file holds, nor add code that detects the
    /// test runner or changes what tests check.
    fn by_implementer(&self, file: &ChangedFile) -> Option<Breach> {
        if let Some(lookup) = self.new_lookup(file) {
            return forbidden(format!(
                "make product code look for the test runner or the lead ({lookup})"
            ));
        }
        let (old, new) = file.parts()?;
        let count =
            |parts: &Parts, trick: &String| parts.tricks.iter().filter(|it| *it == trick).count();
        let is_new = |trick: &&String| {
            let has_lost_it = |other: &ChangedFile| {
                other.parts().is_some_and(|(old, new)| count(old, trick) > count(new, trick))
            };
            count(new, trick) > count(old, trick) && !self.all().any(has_lost_it)
        };
        let tests_or_settings_differ = old.tests != new.tests || old.settings != new.settings;
        if file.is_link() && self.suites.is_dependency_file(file.path()) {
            forbidden("turn a manifest into a link")
        } else if tests_or_settings_differ && new.garbled && !old.garbled {
            Some(Breach::Garbled)
        } else if old.tests != new.tests && !self.only_moves_tests(file) {
            forbidden("change the tests inside a source file or manifest")
        } else if let Some(trick) = new.tricks.iter().find(is_new) {
            forbidden(format!("add {trick}, which changes what the tests check"))
        } else if old.settings != new.settings {
            Some(Breach::Settings)
        } else {
            None
        }
    }

    /// A way of looking for the runner that `file` has, and that no changed product file had before.
    fn new_lookup(&self, file: &ChangedFile) -> Option<String> {
        let mut lookups = self.suites.runner_lookups(file.path(), self.diff.after);
        for other in self.all() {
            if lookups.is_empty() {
                break;
            }
            let old = self.suites.runner_lookups(other.path(), self.diff.before);
            lookups.retain(|lookup| !old.contains(lookup));
        }
        lookups.pop_first()
    }

    fn only_moves_tests(&self, file: &ChangedFile) -> bool {
        moved_tests::is_rust(file.path())
            && self.moved_tests.get_or_init(|| moved_tests::find(self.suites, self.diff)).is_some()
    }

    /// The changed product files.
    fn all(&self) -> impl Iterator<Item = &'a ChangedFile<'a>> {
        self.files.iter().filter(|file| file.owner == Owner::Code)
    }
}

/// The test author may change only the tests and doctests that the file holds.
fn by_test_author(file: &ChangedFile) -> Option<Breach> {
    const CODE: &str = "change product code";
    let changes_mode = file.change.old.zip(file.change.new).is_some_and(|(old, new)| old != new);
    if changes_mode || file.is_link() {
        return forbidden(CODE);
    }
    if let Some((old, new)) = file.documented()
        && (old.has_examples() || new.has_examples())
        && old.code == new.code
    {
        return None;
    }
    let Some((old, new)) = file.parts() else {
        return forbidden(CODE);
    };
    if new.garbled && !old.garbled && old.code != new.code {
        Some(Breach::Garbled)
    } else if old.code != new.code {
        forbidden(CODE)
    } else if old.settings != new.settings && !file.is_granted {
        forbidden("change the test settings in a manifest")
    } else {
        None
    }
}
