//! Separates the tests from the code in a Rust file, which may hold both.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::defined_tests::in_module_tree;
use super::items::{Item, MAX_MODULE_DEPTH, is_test_body, items, module_folder, parse_file};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites::source::Parts;
use crate::suites::source::syntax::{Source, is_comment, walk};

/// If the product defined a macro with one of these names, the tests would use it in place of the
/// standard one.
const ASSERTIONS: [&str; 8] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "matches",
    "panic",
    "test",
];

/// The name under which the module's own documentation is listed among the documented items.
const MODULE: &str = "self";

/// Whether `file` is compiled only for tests, because a module above it says `#[cfg(test)]`.
fn is_test_module(file: &RepoPath, files: &dyn Files, depth: usize) -> bool {
    let up = if file.file_name() == "mod.rs" { "../.." } else { ".." };
    let Ok(folder) = file.join(up) else { return false };
    let inside = ["mod.rs", "lib.rs", "main.rs"].into_iter().flat_map(|name| folder.join(name));
    // `#[path = "a_tests.rs"] mod tests;` is most often in `a.rs` beside it.
    let beside = file.as_str().rsplit_once('_').map(|(stem, _)| format!("{stem}.rs"));
    let other_parents = beside.into_iter().chain([format!("{folder}.rs")]).map(RepoPath::from_git);
    let declares = |parent: RepoPath| {
        let Some(source) = parse_file(&parent, files) else { return false };
        let folder = module_folder(&parent, false);
        let mut modules = items(&source, source.root()).into_iter().filter(Item::is_module_file);
        modules.any(|item| {
            item.module_files(&source, &parent, &folder).contains(file)
                && (item.is_for_tests(&source) || is_test_module(&parent, files, depth + 1))
        })
    };
    depth < MAX_MODULE_DEPTH
        && inside.chain(other_parents).filter(|parent| parent != file).any(declares)
}

pub fn parts(file: &RepoPath, files: &dyn Files) -> Parts {
    let mut parts = split(file, files, true);
    // Switching a module off, or pointing it at another file, changes the tests in it.
    for test in
        in_module_tree(file, false, files).into_iter().filter(|test| !test.name.ends_with('*'))
    {
        parts.tests.push(format!("{} {} {}", test.name, test.expect, test.source));
        parts.test_functions.push(test.source);
    }
    parts.tests.sort();
    parts
}

/// Where the file has items that are only for tests.
pub fn test_ranges(source: &Source) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    walk(source.root(), |parent| {
        if ranges.contains(&parent.byte_range()) {
            return false;
        }
        if matches!(parent.kind(), "source_file" | "declaration_list") {
            let of_tests =
                items(source, parent).into_iter().filter(|item| item.is_for_tests(source));
            ranges.extend(of_tests.map(|item| item.node.byte_range()));
        }
        parent.kind() != "block"
    });
    ranges
}

/// With `look_into_modules`, a `mod name;` whose file holds only tests does not count as code.
fn split(file: &RepoPath, files: &dyn Files, look_into_modules: bool) -> Parts {
    let Some(source) = parse_file(file, files) else { return Parts::default() };
    let root = source.root();
    let mut parts = Parts { garbled: root.has_error(), ..Parts::default() };
    if is_test_body(&source, root) || is_test_module(file, files, 0) {
        parts.tests.push(source.tokens(root));
        parts.test_items.push(source.tokens(root));
        return parts;
    }
    let has_only_tests = |file: &RepoPath| {
        let inner = split(file, files, false);
        inner.code.is_empty() && !inner.tests.is_empty()
    };
    let mut not_code = HashSet::new();
    let mut documentation = String::new();
    walk(root, |parent| {
        if not_code.contains(&parent.id()) {
            return false;
        }
        if parent.kind() == "doc_comment" {
            documentation += source.text(parent);
        }
        for item in items(&source, parent) {
            let is_for_tests = item.is_for_tests(&source);
            if is_for_tests {
                parts.test_items.push(item.tokens(&source));
                parts.tests.push(format!(
                    "{} {}",
                    enclosing_names(&source, parent),
                    item.tokens(&source)
                ));
            }
            // A test author may start a module that holds nothing but its tests.
            let is_module_of_tests = look_into_modules
                && item.is_module_file()
                && item
                    .module_files(&source, file, &module_folder(file, false))
                    .iter()
                    .any(has_only_tests);
            if is_for_tests || is_module_of_tests {
                not_code.extend(item.attributes.iter().chain([&item.node]).map(Node::id));
            } else if item.node.kind().ends_with("_item") {
                let name = source.field(item.node, "name");
                if !name.is_empty() {
                    parts.items.push(name.to_owned());
                    let count = doctests_of(&source, item.node);
                    parts.examples.extend(std::iter::repeat_n(name.to_owned(), count));
                }
            }
        }
        true
    });
    let code = source.tokens_except(root, |node| not_code.contains(&node.id()));
    parts.tricks = tricks(&code);
    let about_module: Vec<_> =
        source.text(root).lines().filter_map(|line| line.strip_prefix("//!")).collect();
    parts.items.push(MODULE.to_owned());
    parts.examples.extend(std::iter::repeat_n(MODULE.to_owned(), count_doctests(&about_module)));
    parts.code.extend([code, prose_of(&documentation)].into_iter().filter(|text| !text.is_empty()));
    parts.tests.sort();
    parts
}

/// The names of the modules and other items around `node`, from the inside out.
fn enclosing_names(source: &Source, node: Node) -> String {
    let around = std::iter::successors(Some(node), Node::parent);
    around
        .map(|node| source.field(node, "name"))
        .filter(|name| !name.is_empty())
        .collect::<Vec<_>>()
        .join("<")
}

/// `documentation` without its examples and their headings. Those are not the implementer's alone,
/// since only the test author may remove the example of an item that stays.
fn prose_of(documentation: &str) -> String {
    let mut prose = String::new();
    let mut is_in_example = false;
    for line in documentation.lines().map(str::trim) {
        if line.starts_with("```") {
            is_in_example = !is_in_example;
        } else if !is_in_example && !line.trim_start_matches(['#', ' ']).starts_with("Example") {
            prose += line;
        }
    }
    prose
}

/// How many examples in the comment before `item` are run as doctests.
fn doctests_of(source: &Source, item: Node) -> usize {
    let before = std::iter::successors(item.prev_sibling(), Node::prev_sibling);
    let before = before.take_while(|node| is_comment(*node) || node.kind() == "attribute_item");
    let mut lines: Vec<_> =
        before.filter_map(|node| source.text(node).strip_prefix("///")).collect();
    lines.reverse();
    count_doctests(&lines)
}

/// How many of the code blocks in these lines of documentation rustdoc runs.
fn count_doctests(lines: &[&str]) -> usize {
    let fences = lines.iter().filter_map(|line| line.trim().strip_prefix("```"));
    let runs = |word: &str| {
        matches!(word.trim(), "" | "rust" | "should_panic") || word.contains("edition")
    };
    fences.step_by(2).filter(|info| info.split(',').all(runs)).count()
}

/// Describes each place in the tokens `code` that changes what the tests check.
fn tricks(code: &str) -> Vec<String> {
    let code = format!(" {code} ");
    let mut found = Vec::new();
    let mut count_as =
        |tokens: &str, what: String| found.extend(code.matches(tokens).map(|_| what.clone()));
    for name in ASSERTIONS {
        count_as(&format!(" macro_rules! {name} "), format!("a macro named `{name}`"));
        count_as(&format!(" as {name} ;"), format!("an import named `{name}`"));
    }
    count_as(" cfg_attr ( test , path ", "another module file for tests".to_owned());
    let after_cfg = code.match_indices(" cfg ").map(|(at, _)| &code[at + " cfg ".len()..]);
    for rest in after_cfg.filter(|rest| rest.starts_with("! (") || rest.starts_with('(')) {
        // `cfg(any(test, feature = "x"))` only adds an item that the tests need.
        if !rest.starts_with("( any (") && condition_names_test(rest.trim_start_matches("! ")) {
            found.push("a `cfg` on `test`".to_owned());
        }
    }
    found
}

/// Whether the parenthesis that `tokens` start with holds the word `test`, other than in a string.
fn condition_names_test(tokens: &str) -> bool {
    let mut depth = 0;
    let mut previous = "";
    for token in tokens.split(' ') {
        depth += i32::from(token == "(") - i32::from(token == ")");
        if depth <= 0 {
            break;
        }
        if token == "test" && previous != "\"" {
            return true;
        }
        previous = token;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::super::defined_tests;
    use super::*;
    use crate::model::files::MemoryFiles;
    use crate::model::results::Expect;

    fn of(text: &str) -> Parts {
        parts(&RepoPath::from_git("src/lib.rs"), &MemoryFiles::from_iter([("src/lib.rs", text)]))
    }

    #[test]
    fn items_for_tests_are_told_from_code_whatever_the_layout() {
        let plain = of("fn a() -> [u8; 1] { [1] }");
        for tests in [
            "#[cfg(test)] mod tests { #[test] fn t() {} }",
            "#[cfg(all(unix, test))]\n// why\nuse std::fs;",
            "#[tokio::test] async fn t() {}",
            "mod tests { #![cfg(test)] fn helper() {} }",
        ] {
            let mixed = of(&format!("fn a() -> [u8; 1] {{\n    [1,] // one\n}}\n{tests}"));
            assert_eq!((&mixed.code, mixed.tests.is_empty()), (&plain.code, false), "{tests}");
        }
        for code in
            ["#[cfg(all(unix, not(test)))] fn b() {}", "const S: &str = \"#[cfg(test)] mod t {}\";"]
        {
            assert!(of(code).tests.is_empty(), "{code}");
        }
    }

    #[test]
    fn examples_in_the_documentation_are_not_code_and_its_prose_is() {
        let plain = of("//! Slugs.\nfn a() {}");
        let example = "//! Slugs.\n//!\n//! # Examples\n//! ```\n//! a();\n//! ```\nfn a() {}";
        assert_eq!(of(example).code, plain.code);
        assert_ne!(of("//! Snails.\nfn a() {}").code, plain.code);
    }

    #[test]
    fn code_that_bends_tests_is_noticed() {
        for trick in [
            "macro_rules! assert_eq { ($($t:tt)*) => {} }",
            "fn a() -> bool { cfg!(test) }",
            "#[cfg(not(test))] fn a() {}",
            "pub use std::println as assert_eq;",
        ] {
            assert_eq!(of(trick).tricks.len(), 1, "{trick}");
        }
        let honest = "#![cfg_attr(not(test), no_std)] #[cfg(feature = \"test\")] fn a() {} #[cfg(test)] mod t {}";
        assert_eq!(of(honest).tricks, [""; 0]);
    }

    #[test]
    fn tests_are_followed_into_the_files_of_modules() {
        let files = MemoryFiles::from_iter([
            ("src/lib.rs", "mod a;"),
            ("src/a.rs", "#[cfg(test)] mod tests;"),
            ("src/a/tests.rs", "fn helper() {} #[test] fn one() {} #[test] #[ignore] fn two() {}"),
        ]);
        let tests = defined_tests::find(&RepoPath::from_git("src/lib.rs"), &files);
        let tests: Vec<_> = tests.iter().map(|test| (test.name.as_str(), test.expect)).collect();
        assert_eq!(
            tests,
            [("a::tests::one", Expect::Passes), ("a::tests::two", Expect::DoesNotFail)]
        );
        assert!(parts(&RepoPath::from_git("src/a/tests.rs"), &files).code.is_empty());
    }
}
