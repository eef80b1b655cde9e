//! Decides whether Cargo will run a build script again, from what the script printed the last time.

use crate::model::path::RepoPath;

/// What Cargo has kept of a build script's last run.
pub struct LastRun<'a> {
    /// What the script printed.
    pub output: &'a str,
    /// The compiler's list of the script's own source files.
    pub sources: &'a str,
}

/// `package` is the folder of the script's package, in the worktree at `root`. `changed` are the files
/// that have changed since the last run.
pub fn is_due(last: &LastRun, root: &str, package: &RepoPath, changed: &[RepoPath]) -> bool {
    // The list has paths such as `api/../shared/gen.rs`, so they are known by their last names.
    let names: Vec<_> = last.sources.split(['/', ' ', ':', '\n']).collect();
    let is_source = |path: &RepoPath| {
        names.contains(&path.file_name())
            && (path.below(package).is_some() || names.contains(&".."))
    };
    if changed.iter().any(is_source) {
        return true;
    }
    let instructions = last.output.lines().filter_map(|line| line.strip_prefix("cargo:"));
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
    watched.extend(package.join("Cargo.toml"));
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
            (protos, "api/src/codegen.rs", true),
            (protos, "cli/build.rs", false),
            (protos, "api/src/lib.rs", false),
            ("cargo:rerun-if-changed=../schema.json", "schema.json", true),
            ("cargo:rerun-if-changed=/work tree/api/data", "api/data/a", true),
            ("cargo:rerun-if-env-changed=CC", "api/src/lib.rs", false),
        ] {
            let package = RepoPath::from_git("api");
            let last = LastRun { output, sources: "a.d: api/build.rs api/src/codegen.rs" };
            let found = is_due(&last, "/work tree", &package, &[RepoPath::from_git(changed)]);
            assert_eq!(found, is_expected, "{output} {changed}");
        }
        let last = LastRun { output: "", sources: "" };
        assert!(is_due(&last, "/", &RepoPath::root(), &[RepoPath::from_git("src/lib.rs")]));
    }
}
