//! Guesses a project's runner from its files.

use crate::model::config::RunnerKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;

#[derive(Clone, Debug, PartialEq)]
pub struct Detected {
    pub runner: RunnerKind,
    pub command: Option<String>,
    pub setup: Option<String>,
}

pub fn detect(files: &dyn Files) -> Option<Detected> {
    let text = |name: &str| files.text(&RepoPath::from_git(name));
    let has = |name: &str| text(name).is_some();
    let plain = |runner| Detected { runner, command: None, setup: None };
    if has("Cargo.toml") {
        return Some(plain(RunnerKind::Cargo));
    }
    let is_python = |path: &RepoPath| path.as_str().ends_with(".py");
    if has("pyproject.toml") || has("pytest.ini") || files.paths().iter().any(is_python) {
        let in_src = |path: &RepoPath| path.as_str().starts_with("src/") && is_python(path);
        let command = if has("uv.lock") {
            Some("uv run pytest")
        } else if files.paths().iter().any(in_src) && !has("src/__init__.py") {
            Some("PYTHONPATH=src python3 -m pytest")
        } else {
            None
        };
        return Some(Detected { command: command.map(Into::into), ..plain(RunnerKind::Pytest) });
    }
    None
}
