//! Tells the builds of dependencies from the project's own in Cargo's target folder.
//!
//! Cargo takes a build for fresh if it is newer than its sources, even in another folder, where its
//! tests would read the first folder's files. So nothing of the project's own packages is handed on.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;

use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;

/// Cargo writes this file at the top of a target folder.
pub const MARK: &str = ".rustc_info.json";

/// The folders of a profile, such as `debug`, that have an entry for each thing that was compiled.
const OF_UNITS: [&str; 3] = ["deps", "build", ".fingerprint"];

pub fn holds_units(folder: &OsStr) -> bool {
    OF_UNITS.iter().any(|name| folder == *name)
}

/// These give their users the path of their `OUT_DIR`, which is compiled in.
const KNOW_THEIR_PATH: [&str; 2] = ["scratch", "protobuf-src"];

/// The packages that each worktree builds for itself: those whose manifests are among `files`, and those
/// that `lock`, the text of `Cargo.lock`, has by their paths.
pub fn own_packages(files: &dyn Files, lock: &str) -> BTreeSet<String> {
    let lock: toml::Table = lock.parse().unwrap_or_default();
    let locked = lock.get("package").and_then(toml::Value::as_array).into_iter().flatten();
    let by_path = locked.filter(|package| package.get("source").is_none());
    let by_path = by_path.filter_map(|package| Some(package.get("name")?.as_str()?.to_owned()));
    let own = packages(files).into_iter().map(|(name, _)| name);
    own.chain(by_path).chain(KNOW_THEIR_PATH.map(str::to_owned)).collect()
}

/// The name and the folder of each package whose manifest is among `files`.
pub fn packages(files: &dyn Files) -> Vec<(String, RepoPath)> {
    let package_of = |path: &RepoPath| {
        let manifest: toml::Table = files.text(path)?.parse().ok()?;
        let name = manifest.get("package")?.get("name")?.as_str()?;
        Some((name.to_owned(), path.join("..").ok()?))
    };
    let manifests = files.paths().iter().filter(|path| path.file_name() == "Cargo.toml");
    manifests.filter_map(package_of).collect()
}

/// Those of `paths`, which count from the target folder, that belong to dependencies.
pub fn of_dependencies<'a>(paths: &[&'a Path], own: &BTreeSet<String>) -> BTreeSet<&'a Path> {
    // Only a fingerprint is named for its package. The files that go with it share its hash.
    let mut own_hashes = BTreeSet::new();
    for (folder, unit) in paths.iter().filter_map(|path| unit_of(path)) {
        if let Some((package, hash)) = unit.rsplit_once('-')
            && folder == ".fingerprint"
            && own.contains(package)
        {
            own_hashes.insert(hash);
        }
    }
    let is_of_dependency = |path: &&Path| {
        unit_of(path).is_some_and(|(_, unit)| {
            !own.contains(unit) && !unit.split(['-', '.']).any(|part| own_hashes.contains(part))
        })
    };
    let is_note = |path: &&Path| [MARK, "CACHEDIR.TAG"].iter().any(|it| *path == Path::new(it));
    paths.iter().copied().filter(|path| is_note(path) || is_of_dependency(path)).collect()
}

/// The one of [`OF_UNITS`] that `path` lies in, and its entry there. A platform's name may come first.
fn unit_of(path: &Path) -> Option<(&str, &str)> {
    let parts: Vec<_> = path.iter().take(4).map(|part| part.to_str().unwrap_or_default()).collect();
    let at = parts.iter().position(|part| OF_UNITS.contains(part))?;
    if at == 0 || parts[0] == "tmp" {
        return None;
    }
    Some((parts[at], parts.get(at + 1)?))
}

/// Whether `path`, which is part of a dependency's build, was written by its build script.
pub fn is_generated(path: &Path) -> bool {
    path.iter().skip_while(|part| *part != "build").any(|part| part == "out")
}

/// Whether `path` is something that Cargo puts in place for people and tests to use: a program, a
/// library, an example, or something in the tests' scratch folder.
pub fn is_product(path: &Path, is_folder: bool) -> bool {
    let parts: Vec<_> = path.iter().map(|part| part.to_str().unwrap_or_default()).collect();
    // A platform's name may come before the profile's.
    match parts[..] {
        ["tmp", _] => true,
        [.., "debug" | "release", name] => !is_folder && !name.starts_with('.'),
        // Cargo keeps each example's own build in the same folder, under a name with a hash.
        [.., "debug" | "release", "examples", name] => !pattern!("-[0-9a-f]{16}").is_match(name),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_of_the_projects_own_packages_is_handed_on() {
        let handed_on = "CACHEDIR.TAG debug/.fingerprint/my-app-macros-cc/lib debug/build/libc-dd/out/a.rs \
            debug/deps/libserde-bb.rlib x86_64-unknown-linux-musl/release/deps/libserde-ee.rlib";
        let own = "debug/.fingerprint/my-app-aa/test-cli debug/deps/cli-aa debug/deps/cli-aa.1.rcgu.o \
            debug/.fingerprint/my-app-ff/run debug/build/my-app-ff/out/old.rs debug/build/my-app/ab/out/a \
            debug/my-app debug/examples/a debug/incremental/cli-1/s tmp/deps/a doc/index.html";
        let paths: Vec<_> = handed_on.split(' ').chain(own.split(' ')).map(Path::new).collect();
        let found = of_dependencies(&paths, &["my-app".to_owned()].into());
        assert_eq!(found, handed_on.split(' ').map(Path::new).collect());
    }

    #[test]
    fn programs_and_the_tests_scratch_files_are_products() {
        let is = |path, is_folder| is_product(Path::new(path), is_folder);
        assert!(is("debug/app", false) && is("release/libapp.so", false) && is("tmp/run", true));
        assert!(is("debug/examples/a", false) && !is("debug/examples/a-0123456789abcdef", false));
        assert!(is("x86_64-unknown-linux-musl/debug/app", false));
        assert!(!is("debug/deps", true) && !is("debug/.cargo-lock", false) && !is("tmp", true));
    }
}
