//! All that decides what `setup` installs. Its work is taken over only while none of it has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::engine::exec::executor::Executor;
use crate::engine::exec::paths::own_variables;
use crate::engine::exec::setup_record::{Record, digest_of_inputs, scripts, words_of_scripts};
use crate::engine::exec::{copies, siblings};
use crate::error::Result;
use crate::model::files::Files;
use crate::model::id::{Oid, digest};
use crate::model::path::RepoPath;
use crate::rules::confinement::known_paths;
use crate::rules::environment::warm;

/// Compiled packages fit only one version of these.
const INTERPRETERS: [&str; 3] = ["node", "python3", "ruby"];
const MAX_SCRIPT_BYTES: usize = 256 << 10;

/// The digest of the manifests and lock files, the commands, and the variables, programs and files
/// outside git that they use. `record` says which tracked files `setup` reads. Source files are left out:
/// if one changes, `setup` runs again on top of its earlier work, as in a worktree that is used again.
pub fn at(executor: &Executor, commit: &Oid, record: Option<&Record>) -> Result<String> {
    let variables = own_variables();
    let files = executor.git.tree(commit);
    let mut parts = vec![digest_of_inputs(executor, commit, &BTreeSet::new())?];
    let decides = |path: &&RepoPath| {
        let is_read = record.is_some_and(|record| record.read.contains(path.as_str()));
        executor.suites.is_dependency_file(path)
            || (is_read && !executor.suites.iter().any(|suite| suite.is_source(path)))
    };
    for path in files.paths().iter().filter(decides) {
        parts.extend(files.entry(path).map(|entry| format!("{path} {}", entry.oid)));
    }
    parts.extend(executor.suites.command_lines().map(|(dir, line)| format!("{dir} {line}")));
    parts.push(format!("{:?}", executor.config.confine));
    parts.extend(warm::deciding_variables(&text_of_setup(executor, commit), &variables));

    let words = words_of_scripts(executor);
    let locate = |word: &str| -> Option<PathBuf> {
        known_paths::expand(word, &variables).or_else(|| which::which(word).ok())
    };
    let named = warm::words_that_are_read(&words).into_iter().chain(INTERPRETERS);
    let named = named.filter(|word| !word.contains('/') || word.starts_with(['/', '~', '$']));
    parts.extend(named.filter_map(locate).chain(copies::sources(executor)).map(|it| version(&it)));

    // Nothing tells when a folder beside the checkout has changed, so its installs last for one process.
    if !siblings::dependencies(executor, commit)?.is_empty() {
        parts.push(std::process::id().to_string());
    }
    files.checked(digest(parts))
}

/// The commands of `setup`, and the tracked scripts that they name.
pub fn text_of_setup(executor: &Executor, commit: &Oid) -> String {
    let files = executor.git.tree(commit);
    let words = words_of_scripts(executor);
    let names: Vec<_> = words.iter().filter_map(|word| word.rsplit('/').next()).collect();
    let named = files.paths().iter().filter(|path| names.contains(&path.file_name()));
    let texts = named.filter_map(|path| files.small_text(path, MAX_SCRIPT_BYTES));
    scripts(executor).cloned().chain(texts).collect::<Vec<_>>().join("\n")
}

fn version(path: &Path) -> String {
    let changed = path.metadata().and_then(|found| found.modified());
    format!("{:?} {:?}", path.canonicalize().ok(), changed.ok())
}
