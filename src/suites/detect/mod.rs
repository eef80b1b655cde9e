//! Finds a project's own way to install, test and lint itself, for `init` and for shadow mode.
//!
//! Nothing is run. Each ecosystem reads its manifests through a [`Project`], and returns what it has
//! [`Detected`]. This file chooses between the ecosystems.

mod commands;
mod found;
mod go;
mod javascript;
mod jvm;
mod makefile;
mod project;
mod python;
mod recipes;
mod rust;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use self::found::Detected;
use self::project::Project;
use crate::model::config::RunnerKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;

/// Each function returns `None` if the project has none of its ecosystem's manifests.
const ECOSYSTEMS: [fn(&Project) -> Option<Detected>; 8] = [
    rust::detect,
    go::detect,
    jvm::detect,
    javascript::detect,
    python::detect,
    recipes::rspec,
    recipes::ctest,
    recipes::dotnet,
];

/// Top-level folders whose manifests are not those of the product.
const SIDE_FOLDERS: [&str; 12] = [
    "bench",
    "benchmarks",
    "doc",
    "docs",
    "example",
    "examples",
    "fuzz",
    "scripts",
    "test",
    "tests",
    "third_party",
    "vendor",
];

/// What to configure for the project in `files`. If the user has named a `runner`, only an ecosystem
/// that uses it counts.
pub fn detect(
    files: &dyn Files,
    is_installed: &dyn Fn(&str) -> bool,
    runner: Option<RunnerKind>,
) -> Detected {
    let root = Project::new(files, is_installed, runner);
    let at_root = main_ecosystem(&root);
    if !at_root.suites.is_empty() {
        return at_root;
    }
    let mut detected = Detected::default();
    for folder in top_folders(&root) {
        let inner = main_ecosystem(&root.inside(folder));
        if !inner.suites.is_empty() {
            detected.add_folder(folder, inner);
        }
    }
    if detected.suites.is_empty() {
        detected = python::without_manifest(&root).unwrap_or_default();
    }
    detected.notes.extend(at_root.notes);
    if detected.suites.is_empty()
        && let Some(runner) = runner
    {
        return Detected::of(runner, "--runner");
    }
    detected
}

/// Of the ecosystems that have a suite in `project`, the one with the most source files.
fn main_ecosystem(project: &Project) -> Detected {
    let all = ECOSYSTEMS.iter().filter_map(|detect| detect(project));
    let (mut with_suite, without): (Vec<_>, Vec<_>) = all.partition(|it| !it.suites.is_empty());
    with_suite.retain(|it| it.suites.iter().any(|suite| project.accepts(suite.runner)));
    with_suite.sort_by_cached_key(|it| std::cmp::Reverse(count_sources(project, it)));
    let mut ranked = with_suite.into_iter();
    let Some(mut main) = ranked.next() else {
        let notes = without.into_iter().flat_map(|it| it.notes).collect();
        return Detected { notes, ..Detected::default() };
    };
    for other in ranked.flat_map(|it| it.suites.into_iter().next()) {
        main.notes.push(format!(
            "{} suggests tests for {} too. If there are some, add them under [suites].",
            other.from, other.runner
        ));
    }
    main
}

fn count_sources(project: &Project, detected: &Detected) -> usize {
    let Some(suite) = detected.suites.first() else { return 0 };
    let is_source =
        |path: &&str| path.rsplit_once('.').is_some_and(|(_, it)| suite.sources.contains(&it));
    project.paths().filter(is_source).count()
}

fn top_folders<'a>(root: &Project<'a>) -> BTreeSet<&'a str> {
    let folders = root.paths().filter_map(|path| Some(path.split_once('/')?.0));
    folders.filter(|name| !name.starts_with('.') && !SIDE_FOLDERS.contains(name)).collect()
}

/// Whether `path` is a lock file that decides how a project is installed.
pub fn is_lock_file(path: &RepoPath) -> bool {
    let name = path.file_name();
    name.ends_with(".lock") || ["package-lock.json", "pnpm-lock.yaml", "bun.lockb"].contains(&name)
}
