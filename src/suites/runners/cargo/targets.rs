//! Says which test programs a Rust file is compiled into, going by Cargo's usual layout.

use std::collections::BTreeSet;

use super::manifest;
use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;

/// The root file of the target that `file` is part of, or a folder that holds the root files of all
/// the targets that it may be part of. `None` if any target may use it.
pub fn unit_to_select(file: &RepoPath, files: &dyn Files) -> Option<RepoPath> {
    let has = |folder: &RepoPath, name| {
        folder.join(name).is_ok_and(|path| files.paths().binary_search(&path).is_ok())
    };
    file.as_str().strip_suffix(".rs")?;
    let mut above = std::iter::successors(file.join("..").ok(), |folder| folder.join("..").ok());
    let package = above.find(|folder| has(folder, "Cargo.toml"))?;
    match file.below(&package)?.split('/').collect::<Vec<_>>()[..] {
        ["src", ..] => package.join("src").ok(),
        ["tests", _] => Some(file.clone()),
        ["tests", name, ..] => {
            package.join(&format!("tests/{name}")).ok().filter(|folder| has(folder, "main.rs"))
        }
        _ => None,
    }
}

/// `command`, changed so that it builds only the test programs of `units`. `None` if the command is not a
/// plain call of Cargo that builds all of them, or if the targets do not follow the usual layout.
pub fn narrowed<'a>(
    command: &str,
    units: impl Iterator<Item = &'a String>,
    files: &dyn Files,
) -> Option<String> {
    let plain = pattern!(
        r"^cargo (test|nextest run)( --(workspace|all|no-fail-fast|all-features|locked|offline|release))*$"
    );
    if !plain.is_match(command) || manifest::has_loadable_library(files) {
        return None;
    }
    let mut flags = BTreeSet::new();
    for unit in units {
        let test = pattern!(r"^(.*/)?tests/([\w-]+)(?:\.rs|/main\.rs)?$").captures(unit);
        let found = test.or_else(|| pattern!(r"^(.*/)?src(?:/|$)").captures(unit))?;
        let in_package = |path: &str| {
            let package = found.get(1).map_or("", |folder| folder.as_str());
            RepoPath::from_git(format!("{package}{path}"))
        };
        if !manifest::has_usual_targets(&files.text(&in_package("Cargo.toml"))?) {
            return None;
        }
        if let Some(name) = found.get(2) {
            flags.insert(format!(" --test={}", name.as_str()));
        } else if manifest::switches_inline_tests_off(files) {
            return None;
        } else {
            flags.insert(" --bins".to_owned());
            if files.paths().binary_search(&in_package("src/lib.rs")).is_ok() {
                flags.insert(" --lib".to_owned());
            }
        }
    }
    Some(format!("{command}{}", String::from_iter(flags)))
}

/// The command that builds the programs and examples as the plain `command` would. A test may start any
/// of them by its path, and a narrowed command leaves most of them out.
/// `None` if no command does.
pub fn build_of_products(command: &str, files: &dyn Files) -> Option<String> {
    let flags = command.split(' ').filter(|it| it.starts_with("--") && *it != "--no-fail-fast");
    let mut words = Vec::from_iter(["cargo", "build", "--bins", "--examples"]);
    words.extend(flags);
    let mut profiles = vec!["release"];
    if !words.contains(&"--release") {
        words.push("--profile=test");
        profiles = vec!["dev", "test"];
    }
    if manifest::sets_panic(files, &profiles) { None } else { Some(words.join(" ")) }
}

/// Whether `importer` includes `file`: by its path, or by `mod` if both lie directly in `tests/`,
/// where each is also a test program of its own.
pub fn loads(importer: &RepoPath, text: &str, file: &RepoPath) -> bool {
    let folder = importer.join("..");
    let is_beside = folder == file.join("..") && folder.is_ok_and(|it| it.file_name() == "tests");
    let module = format!("mod {};", file.file_name().trim_end_matches(".rs"));
    (is_beside && text.contains(&module))
        || text.split('"').any(|it| {
            it.ends_with(".rs") && importer.join(&format!("../{it}")).is_ok_and(|it| it == *file)
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    /// `manifest` is that of the package `core`.
    fn narrowed_with(manifest: &str, command: &str, units: &str) -> Option<String> {
        let files = MemoryFiles::from_iter([
            ("Cargo.toml", ""),
            ("core/Cargo.toml", manifest),
            ("core/src/lib.rs", ""),
        ]);
        let units: Vec<_> = units.split(' ').map(str::to_owned).collect();
        narrowed(command, units.iter(), &files)
    }

    #[test]
    fn only_a_plain_command_is_narrowed_to_its_units() {
        let of = |command, units| narrowed_with("", command, units);
        let of_tests = of("cargo test --workspace", "tests/a.rs core/tests/b-c/main.rs");
        assert_eq!(of_tests.unwrap(), "cargo test --workspace --test=a --test=b-c");
        assert_eq!(of("cargo test", "core/src/lib.rs").unwrap(), "cargo test --bins --lib");
        assert_eq!(of("cargo nextest run", "src/main.rs").unwrap(), "cargo nextest run --bins");
        assert_eq!(of("cargo test -- --ignored", "tests/a.rs"), None);
        assert_eq!(of("cargo test", "tests/a;b.rs"), None);
    }

    #[test]
    fn a_command_is_not_narrowed_if_other_tests_would_run_or_a_library_could_be_stale() {
        for (manifest, unit, is_narrowed) in [
            ("[[test]]\nname = 'a'\ntest = false", "core/tests/a.rs", false),
            ("[[test]]\nname = 'a'\ntest = false", "tests/a.rs", true),
            ("[[test]]\nname = 'a'\npath = 'src/tests.rs'", "core/src", false),
            ("[[test]]\nname = 'a'\npath = 'tests/a.rs'", "core/tests/a.rs", true),
            ("[[bin]]\nname = 'firmware'\ntest = false", "src", false),
            ("[lib]\npath = 'src/core.rs'", "core/src", false),
            ("[lib]\ncrate-type = ['cdylib', 'rlib']", "tests/a.rs", false),
        ] {
            let found = narrowed_with(manifest, "cargo test", unit);
            assert_eq!(found.is_some(), is_narrowed, "{manifest} {unit}");
        }
    }

    #[test]
    fn programs_and_examples_are_built_with_the_tests_options() {
        let of = |command, file, text| {
            build_of_products(command, &MemoryFiles::from_iter([(file, text)]))
        };
        let aborts = "[profile.release]\npanic = 'abort'";
        assert_eq!(
            of("cargo test --workspace --no-fail-fast", "Cargo.toml", aborts).unwrap(),
            "cargo build --bins --examples --workspace --profile=test"
        );
        assert_eq!(
            of("cargo nextest run --release", "Cargo.toml", "").unwrap(),
            "cargo build --bins --examples --release"
        );
        assert_eq!(of("cargo test --release", "Cargo.toml", aborts), None);
        assert_eq!(of("cargo test", ".cargo/config.toml", "profile.dev.panic = 'abort'"), None);
    }
}
