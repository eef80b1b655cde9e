//! Finds the tests of a Go package.

use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::Expect;
use crate::suites::runner::Defined;
use crate::suites::syntax::{Source, children};

/// Ends of file names that make a file count on one platform only.
const PLATFORMS: [&str; 9] =
    ["linux", "darwin", "windows", "freebsd", "js", "wasm", "amd64", "arm64", "386"];

/// The unit of the package in `folder`. The folder itself would also stand for the packages below.
pub fn unit_in(folder: &RepoPath) -> RepoPath {
    folder.join("*_test.go").unwrap_or_else(|_| folder.clone())
}

pub fn unit_of(file: &RepoPath) -> Option<RepoPath> {
    let is_built = !file.as_str().split('/').any(|part| part == "testdata" || part == "vendor");
    let folder =
        file.join("..").ok().filter(|_| is_built && file.as_str().ends_with("_test.go"))?;
    Some(unit_in(&folder))
}

fn is_conditional(file: &RepoPath, text: &str) -> bool {
    let suffix = file.file_name().trim_end_matches("_test.go").rsplit_once('_');
    text.lines().any(|line| line.starts_with("//go:build"))
        || suffix.is_some_and(|(_, it)| PLATFORMS.contains(&it))
}

/// The package of a test file that every build includes.
pub fn unconditional_package(file: &RepoPath, files: &dyn Files) -> Option<String> {
    let text = file.as_str().ends_with("_test.go").then(|| files.text(file))??;
    let name =
        text.lines().find_map(|line| line.strip_prefix("package ")?.split_whitespace().next())?;
    (!is_conditional(file, &text)).then(|| name.to_owned())
}

pub fn defined(unit: &RepoPath, files: &dyn Files) -> Vec<Defined> {
    let mut found = Vec::new();
    for file in files
        .paths()
        .iter()
        .filter(|file| file.as_str().ends_with("_test.go") && unit_of(file).as_ref() == Some(unit))
    {
        let Some(source) = files.text(file).and_then(|text| Source::parse(file, text)) else {
            continue;
        };
        let is_conditional = is_conditional(file, source.text(source.root()));
        for function in
            children(source.root()).into_iter().filter(|it| it.kind() == "function_declaration")
        {
            let (name, text) = (source.field(function, "name"), source.text(function));
            let starts = |prefix| {
                name.strip_prefix(prefix)
                    .is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase))
            };
            let is_example = starts("Example") && text.to_lowercase().contains("output:");
            if is_example || starts("Fuzz") || (starts("Test") && name != "TestMain") {
                let expect = match (text.contains(".Skip"), is_conditional) {
                    (true, _) => Expect::DoesNotFail,
                    (false, true) => Expect::PassesIfRun,
                    (false, false) => Expect::Passes,
                };
                // An example's expected output is in a comment.
                let source = if is_example { text.to_owned() } else { source.tokens(function) };
                found.push(Defined { name: name.to_owned(), source, expect });
            }
        }
    }
    found
}
