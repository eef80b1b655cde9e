//! The tests' share of `package.json`, and the files that a runner's settings name.

use serde_json::Value;

use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites::manifest::{self, Share};
use crate::suites::runner::Parts;

/// Packages of which the runners are made.
const RUNNER_PACKAGES: [&str; 7] =
    ["jest", "@jest", "vitest", "@vitest", "expect", "chai", "babel-jest"];

pub fn parts(path: &RepoPath, files: &dyn Files) -> Option<Parts> {
    (path.file_name() == "package.json").then_some(())?;
    let parsed: Option<Value> =
        files.text(path).map_or(Some(json_object()), |text| serde_json::from_str(&text).ok());
    let scripts =
        parsed.as_ref().map(|package| test_scripts(&package["scripts"])).unwrap_or_default();
    Some(manifest::split(parsed, |keys, value| match keys {
        ["scripts", name] if scripts.iter().any(|it| it == name) => Share::Settings,
        ["jest" | "vitest" | "babel" | "mocha" | "ava", ..]
        | ["pnpm", "patchedDependencies", ..] => Share::Settings,
        // A command of the project's own with the runner's name would be run in its place.
        ["bin", "jest" | "vitest" | "node"] => Share::Settings,
        ["name"] if value.as_str().is_some_and(is_runner) => Share::Settings,
        ["overrides" | "resolutions" | "pnpm", ..] if is_redirected(value) => Share::Settings,
        [_, name] if is_runner(name) && is_redirected(value) => Share::Settings,
        ["devDependencies", _] if is_redirected(value) => Share::Tests,
        ["devDependencies", _] => Share::Either,
        _ => Share::Code,
    }))
}

fn json_object() -> Value {
    Value::Object(serde_json::Map::new())
}

fn is_runner(package: &str) -> bool {
    package.split('/').next().is_some_and(|name| RUNNER_PACKAGES.contains(&name))
}

/// A version that points at a folder, a repository or another package.
fn is_redirected(version: &Value) -> bool {
    let is_usual = |text: &str| text.starts_with("workspace:") || text.starts_with("catalog:");
    version.as_str().is_some_and(|text| text.contains([':', '/']) && !is_usual(text))
}

/// The scripts that run when the project is installed or tested, and those that they run.
fn test_scripts(scripts: &Value) -> Vec<String> {
    const ON_INSTALL: [&str; 4] = ["preinstall", "install", "postinstall", "prepare"];
    let all: Vec<_> = scripts.as_object().into_iter().flatten().collect();
    let runs_tests = |name: &str, line: &Value| {
        let line = line.as_str().unwrap_or_default();
        name.contains("test")
            || ON_INSTALL.contains(&name)
            || ["jest", "vitest", "--test"].iter().any(|it| line.contains(it))
    };
    let mut found: Vec<_> =
        all.iter().filter(|(name, line)| runs_tests(name, line)).map(|it| it.0.clone()).collect();
    let mut read = 0;
    while let Some(name) = found.get(read).cloned() {
        read += 1;
        let words = scripts[&name].as_str().unwrap_or_default().split([' ', ';', '&', '|']);
        for word in words.chain([name.as_str()]) {
            let reached = [word.to_owned(), format!("pre{word}"), format!("post{word}")];
            let new: Vec<_> = reached
                .into_iter()
                .filter(|it| scripts.get(it).is_some() && !found.contains(it))
                .collect();
            found.extend(new);
        }
    }
    found
}

/// The set-up files and other hooks that the runner's settings name.
pub fn test_paths(home: &RepoPath, files: &dyn Files) -> Vec<String> {
    const HOOKS: [&str; 9] = [
        "setupFiles",
        "globalSetup",
        "globalTeardown",
        "testEnvironment",
        "testRunner",
        "testResultsProcessor",
        "snapshotSerializers",
        "testMatch",
        "resolver",
    ];
    let is_settings = |path: &&RepoPath| {
        let name = path.file_name();
        name == "package.json"
            || (name.contains(".config.") && (name.starts_with("jest") || name.starts_with("vite")))
    };
    let mut found = Vec::new();
    for path in files.paths().iter().filter(|path| path.below(home).is_some()).filter(is_settings) {
        let text = files.text(path).unwrap_or_default();
        for (at, _) in HOOKS.iter().flat_map(|hook| text.match_indices(hook)) {
            let value = text[at..].split_once(':').map_or("", |(_, value)| value.trim_start());
            let end = if value.starts_with('[') { "]" } else { "\n" };
            let value = value.split(end).next().unwrap_or_default();
            let strings = value.split(['"', '\'']).skip(1).step_by(2).take(if end == "]" {
                usize::MAX
            } else {
                1
            });
            for name in strings.filter(|name| name.contains(['.', '/'])) {
                let name = name.trim_start_matches("<rootDir>/");
                let endings = ["", ".js", ".ts", ".cjs", ".mjs"].iter();
                found.extend(
                    endings.filter_map(|it| {
                        Some(path.join(&format!("../{name}{it}")).ok()?.to_string())
                    }),
                );
            }
        }
    }
    found
}
