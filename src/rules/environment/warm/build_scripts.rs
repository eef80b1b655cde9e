//! Decides whether Cargo will run a build script again, from what the script printed the last time.

use crate::model::path::RepoPath;

/// `output` is what the script of the package in the folder `package` printed, in the worktree at `root`.
/// `changed` are the files that have changed since.
pub fn is_due(output: &str, root: &str, package: &RepoPath, changed: &[RepoPath]) -> bool {
    let instructions = output.lines().filter_map(|line| line.strip_prefix("cargo:"));
    let conditions: Vec<_> = instructions
        .filter_map(|line| line.trim_start_matches(':').strip_prefix("rerun-if-"))
        .collect();
    let mut watched = Vec::new();
    for path in conditions.iter().filter_map(|condition| condition.strip_prefix("changed=")) {
        watched.extend(match path.strip_prefix(root) {
            Some(inside) => RepoPath::root().join(inside.trim_start_matches('/')),
            None => package.join(path),
        });
    }
    watched.extend(["build.rs", "build"].into_iter().flat_map(|script| package.join(script)));
    // A script that names no condition runs after any change to its package.
    if conditions.is_empty() {
        watched.push(package.clone());
    }
    let is_at = |path: &RepoPath, place| path == place || path.below(place).is_some();
    changed.iter().any(|path| watched.iter().any(|place| is_at(path, place)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_due_when_it_or_something_that_it_watches_has_changed() {
        let protos = "cargo::rerun-if-changed=proto";
        for (output, changed, is_expected) in [
            ("", "api/src/lib.rs", true),
            ("", "cli/src/main.rs", false),
            (protos, "api/proto/old.proto", true),
            (protos, "api/build.rs", true),
            (protos, "api/src/lib.rs", false),
            ("cargo:rerun-if-changed=../schema.json", "schema.json", true),
            ("cargo:rerun-if-changed=/work tree/api/data", "api/data/a", true),
            ("cargo:rerun-if-env-changed=CC", "api/src/lib.rs", false),
        ] {
            let package = RepoPath::from_git("api");
            let found = is_due(output, "/work tree", &package, &[RepoPath::from_git(changed)]);
            assert_eq!(found, is_expected, "{output} {changed}");
        }
        assert!(is_due("", "/", &RepoPath::root(), &[RepoPath::from_git("src/lib.rs")]));
    }
}
