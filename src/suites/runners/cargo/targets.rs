//! Says which test programs a Rust file is compiled into, going by Cargo's usual layout.

use std::collections::BTreeSet;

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
/// plain call of Cargo that builds all of them, or if the name of a unit's target is not plain either.
pub fn narrowed<'a>(
    command: &str,
    units: impl Iterator<Item = &'a String>,
    files: &dyn Files,
) -> Option<String> {
    let plain = pattern!(
        r"^cargo (test|nextest run)( --(workspace|all|no-fail-fast|all-features|locked|offline|release))*$"
    );
    if !plain.is_match(command) {
        return None;
    }
    let mut flags = BTreeSet::new();
    for unit in units {
        if let Some(found) = pattern!(r"(?:^|/)tests/([\w-]+)(?:\.rs|/main\.rs)?$").captures(unit) {
            flags.insert(format!(" --test={}", &found[1]));
        } else {
            let source =
                pattern!(r"^(?:.*/)?src(?:/|$)").find(unit)?.as_str().trim_end_matches('/');
            let library = RepoPath::from_git(format!("{source}/lib.rs"));
            flags.insert(" --bins".to_owned());
            if files.paths().binary_search(&library).is_ok() {
                flags.insert(" --lib".to_owned());
            }
        }
    }
    Some(format!("{command}{}", String::from_iter(flags)))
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

    #[test]
    fn only_a_plain_command_is_narrowed_to_its_units() {
        let files = MemoryFiles::from_iter([("core/src/lib.rs", "")]);
        let of = |command, units: &str| {
            let units: Vec<_> = units.split(' ').map(str::to_owned).collect();
            narrowed(command, units.iter(), &files)
        };
        let of_tests = of("cargo test --workspace", "tests/a.rs cli/tests/b-c/main.rs");
        assert_eq!(of_tests.unwrap(), "cargo test --workspace --test=a --test=b-c");
        assert_eq!(of("cargo test", "core/src/lib.rs").unwrap(), "cargo test --bins --lib");
        assert_eq!(of("cargo nextest run", "src/main.rs").unwrap(), "cargo nextest run --bins");
        assert_eq!(of("cargo test -- --ignored", "tests/a.rs"), None);
        assert_eq!(of("cargo test", "tests/a;b.rs"), None);
    }
}
