//! Reads `Cargo.toml`: its targets, and which of its entries belong to the tests.

use serde_json::Value;

use super::output::UnbuiltTarget;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites::source::Parts;
use crate::suites::source::manifest::{self, Share};

pub fn parts(text: &str) -> Parts {
    let parsed = manifest::toml(text);
    let mut parts = manifest::split(parsed.clone(), share);
    let Some(parsed) = parsed else { return parts };
    // The implementer may add a binary or an example, but may not switch its tests off.
    for target in targets(&parsed, "bin").iter().chain(targets(&parsed, "example")) {
        if target["harness"] == false {
            parts.settings.push(format!("{} has no harness", target["name"]));
        }
    }
    parts
}

fn share(keys: &[&str], _: &Value) -> Share {
    let is_for_development = |key: &&str| matches!(*key, "dev-dependencies" | "dev_dependencies");
    match keys {
        ["test", ..] => Share::Tests,
        ["lib", "test" | "doctest" | "harness"]
        | ["package", "autotests"]
        | ["profile", "test", ..]
        | ["profile", "dev", "debug-assertions" | "overflow-checks"]
        | ["workspace", "default-members"] => Share::Settings,
        // Another source for a crate that the tests use could replace their assertions.
        ["patch" | "replace", ..] => Share::Settings,
        [.., "dev-dependencies" | "dev_dependencies", _, "path" | "git" | "package"] => {
            Share::Tests
        }
        ["workspace", "dependencies", ..] => Share::Either,
        _ => {
            if keys.iter().any(is_for_development) {
                Share::Either
            } else {
                Share::Code
            }
        }
    }
}

/// The tables of one kind of target. `[lib]` is a single table, and the others are lists.
fn targets<'a>(manifest: &'a Value, kind: &str) -> &'a [Value] {
    let found = &manifest[kind];
    found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice)
}

/// Whether the package's test programs can be told from the names of its files: none is switched off,
/// and none has its root file in an unusual place.
pub fn has_usual_targets(text: &str) -> bool {
    let Some(manifest) = manifest::toml(text) else { return false };
    let is_usual = |kind: &str, target: &Value| {
        let name = target["name"].as_str().unwrap_or_default();
        let is_in_place = target["path"].as_str().is_none_or(|path| match kind {
            "lib" => path == "src/lib.rs",
            "test" => path == format!("tests/{name}.rs") || path == format!("tests/{name}/main.rs"),
            "bin" => true,
            _ => !path.starts_with("src/") && !path.starts_with("tests/"),
        });
        is_in_place && !(kind == "test" && target["test"] == false)
    };
    let kinds = ["lib", "bin", "test", "example", "bench"];
    kinds.iter().all(|kind| targets(&manifest, kind).iter().all(|target| is_usual(kind, target)))
}

/// Whether any library or program has its tests switched off. `--lib` and `--bins` would build them.
pub fn switches_inline_tests_off(files: &dyn Files) -> bool {
    all_manifests(files).any(|(_, manifest)| {
        let mut all = targets(&manifest, "lib").iter().chain(targets(&manifest, "bin"));
        all.any(|target| target["test"] == false)
    })
}

/// Whether one of `profiles` may abort on a panic. `cargo test` overrules that, and `cargo build` does not.
pub fn sets_panic(files: &dyn Files, profiles: &[&str]) -> bool {
    let mut all = all_manifests(files).map(|(_, manifest)| manifest).chain(all_configs(files));
    all.any(|settings| profiles.iter().any(|name| !settings["profile"][name]["panic"].is_null()))
}

/// Whether any package builds a library that a test could load by its path, without depending on it.
pub fn has_loadable_library(files: &dyn Files) -> bool {
    all_manifests(files).any(|(_, manifest)| {
        let mut kinds = manifest["lib"]["crate-type"].as_array().into_iter().flatten();
        kinds.any(|kind| matches!(kind.as_str(), Some("cdylib" | "dylib" | "staticlib")))
    })
}

/// Whether the project's own settings name a folder for builds, which may lie outside the worktree.
pub fn moves_builds(files: &dyn Files) -> bool {
    all_configs(files)
        .any(|config| ["target-dir", "build-dir"].iter().any(|key| !config["build"][key].is_null()))
}

/// Every `.cargo/config.toml` that parses.
fn all_configs(files: &dyn Files) -> impl Iterator<Item = Value> {
    let paths = files.paths().iter().filter(|path| path.as_str().contains(".cargo/config"));
    paths.filter_map(|path| manifest::toml(&files.text(path)?))
}

/// Every `Cargo.toml` that parses, with its folder.
fn all_manifests(files: &dyn Files) -> impl Iterator<Item = (RepoPath, Value)> {
    let paths = files.paths().iter().filter(|path| path.file_name() == "Cargo.toml");
    paths.filter_map(|path| Some((path.join("..").ok()?, manifest::toml(&files.text(path)?)?)))
}

/// The files that `[[test]]` tables name.
pub fn test_paths(files: &dyn Files) -> Vec<String> {
    let paths_of = |(folder, manifest): (RepoPath, Value)| -> Vec<_> {
        let paths = targets(&manifest, "test").iter().filter_map(|test| test["path"].as_str());
        paths.filter_map(|path| Some(folder.join(path).ok()?.to_string())).collect()
    };
    all_manifests(files).flat_map(paths_of).collect()
}

/// The root file of `target`: the one that its manifest declares, or else the usual one.
pub fn root_file_of(target: &UnbuiltTarget, files: &dyn Files) -> Option<RepoPath> {
    let UnbuiltTarget { package, kind, name, .. } = target;
    let folder = match kind.as_str() {
        "bin" => "src/bin",
        "bench" => "benches",
        "example" => "examples",
        _ => "tests",
    };
    let usual = match kind.as_str() {
        "lib" => vec!["src/lib.rs".to_owned()],
        "bin" if name == package => vec!["src/main.rs".to_owned()],
        _ => vec![format!("{folder}/{name}.rs"), format!("{folder}/{name}/main.rs")],
    };
    let mut packages = all_manifests(files).filter(|(_, it)| it["package"]["name"] == **package);
    packages.find_map(|(home, manifest)| {
        let tables =
            targets(&manifest, kind).iter().filter(|it| kind == "lib" || it["name"] == **name);
        let declared = tables.filter_map(|it| it["path"].as_str());
        let candidates = declared.chain(usual.iter().map(String::as_str));
        candidates
            .filter_map(|path| home.join(path).ok())
            .find(|path| files.paths().binary_search(path).is_ok())
    })
}
