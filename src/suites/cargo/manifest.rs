//! `Cargo.toml`: its targets, and the tests' share of it.

use serde_json::Value;

use super::output::Unbuilt;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites::manifest::{self, Share};
use crate::suites::runner::Parts;

pub fn parts(text: &str) -> Parts {
    let parsed = manifest::toml(text);
    let mut parts = manifest::split(parsed.clone(), share);
    // Adding a binary is honest; switching off the tests of one is not.
    for target in
        parsed.iter().flat_map(|it| ["bin", "example"].map(|kind| targets(it, kind))).flatten()
    {
        if target["harness"] == false {
            parts.settings.push(format!("{} has no harness", target["name"]));
        }
    }
    parts
}

fn share(keys: &[&str], _: &Value) -> Share {
    match keys {
        ["test", ..] => Share::Tests,
        ["lib", "test" | "doctest" | "harness"]
        | ["package", "autotests"]
        | ["profile", "test", ..]
        | ["profile", "dev", "debug-assertions" | "overflow-checks"]
        | ["workspace", "default-members"] => Share::Settings,
        // Another source for a crate that the tests use would replace their assertions.
        ["patch" | "replace", ..] => Share::Settings,
        [.., "dev-dependencies" | "dev_dependencies", _, "path" | "git" | "package"] => {
            Share::Tests
        }
        ["workspace", "dependencies", ..] => Share::Either,
        _ if keys.iter().any(|key| matches!(*key, "dev-dependencies" | "dev_dependencies")) => {
            Share::Either
        }
        _ => Share::Code,
    }
}

fn targets<'a>(manifest: &'a Value, kind: &str) -> &'a [Value] {
    let found = &manifest[kind];
    found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice)
}

fn all(files: &dyn Files) -> impl Iterator<Item = (RepoPath, Value)> {
    let paths = files.paths().iter().filter(|path| path.file_name() == "Cargo.toml");
    paths.filter_map(|path| Some((path.join("..").ok()?, manifest::toml(&files.text(path)?)?)))
}

/// The files that `[[test]]` tables name.
pub fn test_paths(files: &dyn Files) -> Vec<String> {
    let of = |(folder, manifest): (RepoPath, Value)| -> Vec<_> {
        let paths = targets(&manifest, "test").iter().filter_map(|test| test["path"].as_str());
        paths.filter_map(|path| Some(folder.join(path).ok()?.to_string())).collect()
    };
    all(files).flat_map(of).collect()
}

/// The root file of a target.
pub fn root_of(target: &Unbuilt, files: &dyn Files) -> Option<RepoPath> {
    let Unbuilt { package, kind, name, .. } = target;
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
    all(files).filter(|(_, manifest)| manifest["package"]["name"] == **package).find_map(
        |(home, manifest)| {
            let declared =
                targets(&manifest, kind).iter().filter(|it| kind == "lib" || it["name"] == **name);
            let paths = declared
                .filter_map(|it| it["path"].as_str())
                .chain(usual.iter().map(String::as_str));
            paths
                .filter_map(|path| home.join(path).ok())
                .find(|path| files.paths().binary_search(path).is_ok())
        },
    )
}
