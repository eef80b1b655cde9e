//! Finds the doctests that an implementer has not kept. A doctest may move to another file, so these
//! rules look at all changed files together.

use std::collections::BTreeMap;

use super::breach::Breach;
use super::changed_file::ChangedFile;
use crate::model::path::RepoPath;
use crate::suites::{Documented, Owner};

/// Doctests that a Python runner runs belong to the test author. The implementer may append to them,
/// and may move them to another file together with their function or class.
pub fn changed_in_python<'a>(files: &[ChangedFile<'a>]) -> Vec<(&'a RepoPath, Breach)> {
    let files: Vec<_> = files.iter().filter_map(|file| Some((file, file.documented()?))).collect();
    let is_kept = |item: &String, examples: &Vec<String>, own_file: &Documented| {
        let keeps = |file: &Documented| file.examples.get(item).map(|it| it.starts_with(examples));
        // If the item has left its own file, its examples must be in another.
        keeps(own_file)
            .unwrap_or_else(|| files.iter().any(|(_, (_, new))| keeps(new) == Some(true)))
    };
    let mut breaches = Vec::new();
    for (file, (old, new)) in &files {
        let is_judged = file.owner == Owner::Code && !file.is_granted;
        let mut before = old.examples.iter().filter(|(_, examples)| !examples.is_empty());
        if is_judged && !before.all(|(item, examples)| is_kept(item, examples, new)) {
            breaches.push((file.path(), Breach::Rule("change or drop a doctest".into())));
        }
    }
    breaches
}

/// A Rust doctest may move, or be deleted, together with the item that it documents. While the item
/// stays, only the test author may delete it.
pub fn dropped_in_rust<'a>(files: &[ChangedFile<'a>]) -> Vec<(&'a RepoPath, Breach)> {
    let files: Vec<_> = files.iter().filter_map(|file| Some((file, file.parts()?))).collect();
    // By an item's name: how many examples, and how many such items, the whole diff adds.
    let mut examples_added: BTreeMap<&String, isize> = BTreeMap::new();
    let mut items_added: BTreeMap<&String, isize> = BTreeMap::new();
    for (parts, step) in files.iter().flat_map(|(_, (old, new))| [(old, -1), (new, 1)]) {
        for name in &parts.examples {
            *examples_added.entry(name).or_default() += step;
        }
        for name in &parts.items {
            *items_added.entry(name).or_default() += step;
        }
    }
    let lost_example = |name: &String| {
        examples_added[name] < 0 && items_added.get(name).is_none_or(|added| *added >= 0)
    };
    let mut breaches = Vec::new();
    for (file, (old, new)) in &files {
        if !new.garbled && !file.is_granted && old.examples.iter().any(lost_example) {
            let rule = "drop or switch off the doctest of an item that stays";
            breaches.push((file.path(), Breach::Rule(rule.into())));
        }
    }
    breaches
}
