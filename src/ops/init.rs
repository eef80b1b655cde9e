//! Writes a first configuration for the project that the checkout holds.

use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::formats::template;
use crate::git::Git;
use crate::model::config::{CONFIG_PATH, RunnerKind};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites;
use crate::sys::text;

#[derive(Serialize)]
pub struct Draft {
    pub runner: Option<RunnerKind>,
    pub text: String,
}

/// The files of the user's checkout that git does not ignore, committed or not.
pub struct Checkout<'a> {
    git: &'a Git,
    paths: Vec<RepoPath>,
}

impl<'a> Checkout<'a> {
    pub fn of(git: &'a Git) -> Result<Self> {
        let listing =
            git.call(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).fields()?;
        let mut paths: Vec<_> = listing.into_iter().map(RepoPath::from_git).collect();
        paths.sort();
        Ok(Self { git, paths })
    }
}

impl Files for Checkout<'_> {
    fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        text::read(&self.git.root.join(path.as_str()), path.as_str(), text::MAX_FILE_BYTES).ok()
    }
}

/// For `runner` or, if none is named, for the one that the project seems to use.
pub fn draft(git: &Git, runner: Option<RunnerKind>) -> Result<Draft> {
    let detected = suites::detect(&Checkout::of(git)?)
        .filter(|found| runner.is_none_or(|named| named == found.runner));
    let runner = runner.or(detected.as_ref().map(|found| found.runner));
    let (command, setup) = detected.map(|found| (found.command, found.setup)).unwrap_or_default();
    let values =
        json!({"runner": runner, "command": command, "setup": setup, "runners": RunnerKind::ALL});
    Ok(Draft { runner, text: template::render("config.toml", &values)? })
}

/// Returns false, and writes nothing, if there is a configuration already.
pub fn write(git: &Git, draft: &Draft) -> Result<bool> {
    let path = git.root.join(CONFIG_PATH);
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    text::write(&path, &draft.text).map(|()| true)
}
