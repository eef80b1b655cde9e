//! What the path and the text of a source file show, in any language of the JVM.

use std::collections::BTreeSet;

use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;

pub const EXTENSIONS: [&str; 4] = ["java", "kt", "groovy", "scala"];

pub fn is_source(file: &RepoPath) -> bool {
    file.file_name().rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// Whether `file` is a source that is compiled with the tests.
pub fn is_test(file: &RepoPath) -> bool {
    let path = file.as_str();
    let test_folder = pattern!(r"(^|/)(src/it|tests?|test[A-Z-][^/]*|[^/]*(Tests?|-tests?))/");
    let other_folder = pattern!(r"(^|/)src/(main|[^/]*Main|[^/]+/resources)/");
    is_source(file) && test_folder.is_match(path) && !other_folder.is_match(path)
}

/// The file's name without its extension, which is usually the name of its class.
pub fn stem(file: &RepoPath) -> &str {
    file.file_name().split('.').next().unwrap_or_default()
}

pub fn package(text: &str) -> &str {
    let declaration = pattern!(r"(?m)^\s*(?:/\*.*\*/\s*)?package\s+([\w.]+)").captures(text);
    declaration.and_then(|found| found.get(1)).map_or("", |name| name.as_str())
}

/// The full names of the classes that `file` may declare. Nested classes and words of comments can be
/// among them, as if they stood at the top level.
pub fn classes(file: &RepoPath, text: &str) -> BTreeSet<String> {
    let package = package(text);
    let declared = pattern!(r"\b(?:class|interface|object)\s+([A-Z]\w*)").captures_iter(text);
    let names = declared.filter_map(|found| Some(found.get(1)?.as_str())).chain([stem(file)]);
    names.map(|name| format!("{package}.{name}").trim_start_matches('.').to_owned()).collect()
}

pub fn mentions_class_of(text: &str, file: &RepoPath) -> bool {
    let class = stem(file);
    text.contains(class) && text.split(|c: char| !c.is_alphanumeric()).any(|word| word == class)
}

/// The declarations of the product file `file` that would take the place of a test's assertions. The
/// project's classes come before those of libraries, and a test's own package comes before an import
/// that ends in `*`.
pub fn tricks(file: &RepoPath, files: &dyn Files) -> Vec<String> {
    let text = files.text(file).unwrap_or_default();
    let own_package = package(&text);
    let of_a_library = pattern!(
        r"^(junit|kotlin\.test|org\.(junit|opentest4j|testng|assertj|hamcrest)|com\.google\.common\.truth)\b"
    );
    if of_a_library.is_match(own_package) {
        return vec![format!("a class in the package `{own_package}`")];
    }

    let declaration = pattern!(
        r"\b(?:class|interface|enum|record|object)\s+(Assert(?:ions)?)\b|\bfun\s+(?:<.*>\s*)?(assert\w+)"
    );
    let wildcard = pattern!(r"import\s+(junit|kotlin\.test|org\.(junit|testng|assertj))[\w.]*\.\*");
    let mut found = Vec::new();
    for declared in declaration.captures_iter(&text) {
        let Some(name) = declared.get(1).or(declared.get(2)).map(|it| it.as_str()) else {
            continue;
        };
        let mut tests =
            files.paths().iter().filter(|it| is_test(it)).filter_map(|it| files.text(it));
        if tests
            .any(|it| package(&it) == own_package && wildcard.is_match(&it) && it.contains(name))
        {
            found.push(format!("`{name}` to the package of a test that uses a library's"));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    #[test]
    fn a_source_is_a_test_by_its_source_set_and_not_by_its_package() {
        for (path, expected) in [
            ("core/src/test/java/a/Helper.java", true),
            ("src/integrationTest/kotlin/A.kt", true),
            ("src/testFixtures/java/A.java", true),
            ("test/a/ATest.java", true),
            ("src/main/java/a/test/ABTest.java", false),
            ("smoke-test/src/main/java/A.java", false),
            ("src/test/resources/Sample.java", false),
            ("src/test/java/notes.txt", false),
            ("src/latest/A.java", false),
        ] {
            assert_eq!(is_test(&RepoPath::from_git(path)), expected, "{path}");
        }
    }

    #[test]
    fn a_class_is_a_trick_only_where_it_would_replace_an_assertion() {
        let test = "package a; import org.junit.jupiter.api.*; class T { { Assertions.fail(); } }";
        for (code, is_trick) in [
            ("package org.junit.jupiter.api; public class Assertions {}", true),
            ("package a; class Slug {} class Assertions {}", true),
            ("package b; public class Assertions {}", false),
            ("package a; public class Assertion {}", false),
        ] {
            let path = "src/main/java/A.java";
            let files = MemoryFiles::from_iter([(path, code), ("src/test/java/a/T.java", test)]);
            assert_eq!(!tricks(&RepoPath::from_git(path), &files).is_empty(), is_trick, "{code}");
        }
    }
}
