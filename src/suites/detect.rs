//! Guesses a project's runner from its files.

use crate::formats::pattern::pattern;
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
        return Some(plain(if has(".config/nextest.toml") {
            RunnerKind::Nextest
        } else {
            RunnerKind::Cargo
        }));
    }
    if has("go.mod") {
        return Some(plain(RunnerKind::Go));
    }
    if let Some(package) = text("package.json") {
        let runners = [
            ("vitest", RunnerKind::Vitest),
            ("jest", RunnerKind::Jest),
            ("--test", RunnerKind::Node),
        ];
        let named =
            runners.iter().find(|(word, _)| package.contains(word)).map(|(_, runner)| *runner);
        let installs = [
            ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
            ("yarn.lock", "yarn install"),
            ("package-lock.json", "npm ci"),
        ];
        let locked = installs.iter().find(|(lock, _)| has(lock)).map(|(_, command)| *command);
        let setup =
            locked.or(package.contains("ependencies").then_some("npm install --no-package-lock"));
        let is_alone = !files.paths().iter().any(|path| path.as_str().ends_with(".py"));
        let is_foreign =
            pattern!(r#""(mocha|ava|tape?|jasmine|uvu|karma|qunit)"\s*:"#).is_match(&package);
        if let Some(runner) = named.or((is_alone && !is_foreign).then_some(RunnerKind::Node)) {
            return Some(Detected { setup: setup.map(Into::into), ..plain(runner) });
        }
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
