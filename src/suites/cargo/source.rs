//! Tells tests from code in Rust source, where one file holds both.

use tree_sitter::Node;

use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::Expect;
use crate::suites::runner::{Defined, Parts};
use crate::suites::syntax::{Source, children, is_comment, walk};

/// Bounds the nesting of modules, which through `#[path]` may be a circle.
const DEEPEST: usize = 12;

/// A macro of the product's with one of these names would take the standard one's place.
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

/// A node and the attributes before it, which the grammar makes its siblings.
struct Item<'a> {
    node: Node<'a>,
    attributes: Vec<Node<'a>>,
    /// Each attribute's text, without spaces and brackets.
    marks: Vec<String>,
}

fn items<'a>(source: &Source, parent: Node<'a>) -> Vec<Item<'a>> {
    let (mut found, mut attributes) = (Vec::new(), Vec::new());
    for node in children(parent).into_iter().filter(|node| !is_comment(*node)) {
        if node.kind() == "attribute_item" {
            attributes.push(node);
            continue;
        }
        let marks = attributes.iter().map(|it| mark(source, *it)).collect();
        found.push(Item { node, attributes: std::mem::take(&mut attributes), marks });
    }
    found
}

fn mark(source: &Source, attribute: Node) -> String {
    attribute.named_child(0).map(|inner| source.tokens(inner).replace(' ', "")).unwrap_or_default()
}

/// `cfg(test)` or `cfg(all(…, test))`.
fn needs_test(mark: &str) -> bool {
    let Some(all) = mark.strip_prefix("cfg(all(") else { return mark == "cfg(test)" };
    let mut depth = 0;
    let mut terms = all.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0 || (depth == 0 && c == ',')
    });
    terms.any(|term| term == "test")
}

fn makes_test(mark: &str) -> bool {
    let name = mark.split('(').next().and_then(|path| path.rsplit("::").next());
    matches!(name, Some("test" | "rstest" | "test_case" | "quickcheck" | "proptest"))
}

impl Item<'_> {
    fn is_for_tests(&self, source: &Source) -> bool {
        self.marks.iter().any(|mark| needs_test(mark) || makes_test(mark))
            || self.node.child_by_field_name("body").is_some_and(|body| is_test_body(source, body))
    }

    fn tokens(&self, source: &Source) -> String {
        format!("{:?} {}", self.marks, source.tokens(self.node))
    }

    /// The files in which `mod name;` may be, when its parent's modules are in `folder`.
    fn module_files(&self, source: &Source, file: &RepoPath, folder: &RepoPath) -> Vec<RepoPath> {
        let name = source.field(self.node, "name").trim_start_matches("r#");
        let given =
            self.marks.iter().find_map(|mark| mark.strip_prefix("path=\"")?.strip_suffix('"'));
        let paths = match given {
            Some(path) => vec![file.join(&format!("../{path}"))],
            None => {
                vec![folder.join(&format!("{name}.rs")), folder.join(&format!("{name}/mod.rs"))]
            }
        };
        paths.into_iter().flatten().collect()
    }

    fn is_module_file(&self) -> bool {
        self.node.kind() == "mod_item" && self.node.child_by_field_name("body").is_none()
    }
}

/// It starts with `#![cfg(test)]`.
fn is_test_body(source: &Source, body: Node) -> bool {
    let inner = children(body).into_iter().filter(|node| node.kind() == "inner_attribute_item");
    inner.into_iter().any(|node| needs_test(&mark(source, node)))
}

fn read(path: &RepoPath, files: &dyn Files) -> Option<Source> {
    Source::parse(path, files.text(path)?)
}

/// The folder that holds the files of the modules that `file` declares.
fn folder_of(file: &RepoPath, is_root: bool) -> RepoPath {
    if is_root || matches!(file.file_name(), "mod.rs" | "lib.rs" | "main.rs") {
        return file.join("..").unwrap_or_else(|_| RepoPath::root());
    }
    RepoPath::from_git(file.as_str().trim_end_matches(".rs"))
}

/// Every test of the target whose root file is `root`.
pub fn defined(root: &RepoPath, files: &dyn Files) -> Vec<Defined> {
    let mut found = Vec::new();
    if let Some(source) = read(root, files) {
        let (folder, path) = (folder_of(root, true), String::new());
        let module = Module { files, file: root, folder, path, expect: Expect::Passes };
        module.collect(&source, source.root(), &mut found);
    }
    found
}

struct Module<'a> {
    files: &'a dyn Files,
    file: &'a RepoPath,
    folder: RepoPath,
    /// Empty, or ending in `::`.
    path: String,
    expect: Expect,
}

impl Module<'_> {
    fn collect(&self, source: &Source, body: Node, found: &mut Vec<Defined>) {
        let all = items(source, body);
        let inner = all.iter().filter(|item| item.node.kind() == "inner_attribute_item");
        let around =
            inner.map(|it| expectation(&mark(source, it.node))).fold(self.expect, Expect::max);
        let mut generated = String::new();
        for item in &all {
            let name = source.field(item.node, "name");
            let expect = item.marks.iter().map(|mark| expectation(mark)).fold(around, Expect::max);
            match item.node.kind() {
                "function_item" if item.marks.iter().any(|mark| makes_test(mark)) => {
                    let name = format!("{}{name}", self.path);
                    found.push(Defined { name, source: item.tokens(source), expect });
                }
                "mod_item" if self.path.matches("::").count() < DEEPEST => {
                    let path = format!("{}{name}::", self.path);
                    if let Some(body) = item.node.child_by_field_name("body") {
                        let folder = self.folder.join(name).unwrap_or_else(|_| self.folder.clone());
                        Module { folder, path, expect, ..*self }.collect(source, body, found);
                        continue;
                    }
                    for file in &item.module_files(source, self.file, &self.folder) {
                        if let Some(source) = read(file, self.files) {
                            let (folder, path) = (folder_of(file, false), path.clone());
                            let module = Module { files: self.files, file, folder, path, expect };
                            module.collect(&source, source.root(), found);
                        }
                    }
                }
                // A macro may make tests, and so may the `main` of a program without a harness.
                "macro_invocation" | "expression_statement" => generated += &item.tokens(source),
                "function_item" if name == "main" && self.path.is_empty() => {
                    generated += &item.tokens(source)
                }
                _ => {}
            }
        }
        if !generated.is_empty() {
            let name = format!("{}*", self.path);
            found.push(Defined { name, source: generated, expect: Expect::DoesNotFail });
        }
    }
}

fn expectation(mark: &str) -> Expect {
    if mark.starts_with("ignore") || (mark.starts_with("cfg_attr(") && mark.contains(",ignore")) {
        Expect::DoesNotFail
    } else if mark.starts_with("cfg(") && mark != "cfg(test)" {
        Expect::PassesIfRun
    } else {
        Expect::Passes
    }
}

/// Whether `file` is compiled only for tests, because a module above it says `#[cfg(test)]`.
fn is_test_module(file: &RepoPath, files: &dyn Files, depth: usize) -> bool {
    let up = if file.file_name() == "mod.rs" { "../.." } else { ".." };
    let Ok(folder) = file.join(up) else { return false };
    let inside = ["mod.rs", "lib.rs", "main.rs"].into_iter().flat_map(|name| folder.join(name));
    // `#[path = "a_tests.rs"] mod tests;` is most often in `a.rs` beside it.
    let beside = file.as_str().rsplit_once('_').map(|(stem, _)| format!("{stem}.rs"));
    let others = beside.into_iter().chain([format!("{folder}.rs")]).map(RepoPath::from_git);
    let declares = |parent: RepoPath| {
        let Some(source) = read(&parent, files) else { return false };
        let folder = folder_of(&parent, false);
        let mut modules = items(&source, source.root()).into_iter().filter(Item::is_module_file);
        modules.any(|item| {
            item.module_files(&source, &parent, &folder).contains(file)
                && (item.is_for_tests(&source) || is_test_module(&parent, files, depth + 1))
        })
    };
    depth < DEEPEST && inside.chain(others).filter(|parent| parent != file).any(declares)
}

pub fn parts(file: &RepoPath, files: &dyn Files) -> Parts {
    split(file, files, true)
}

fn split(file: &RepoPath, files: &dyn Files, look_into_modules: bool) -> Parts {
    let Some(source) = read(file, files) else { return Parts::default() };
    let root = source.root();
    let mut parts = Parts { garbled: root.has_error(), ..Parts::default() };
    if is_test_body(&source, root) || is_test_module(file, files, 0) {
        parts.tests.push(source.tokens(root));
        return parts;
    }
    let has_only_tests = |file: &RepoPath| {
        let inner = split(file, files, false);
        inner.code.is_empty() && !inner.tests.is_empty()
    };
    let mut not_code = std::collections::HashSet::new();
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
                parts.tests.push(format!("{} {}", place(&source, parent), item.tokens(&source)));
            }
            // A test author may start a module that holds nothing but its tests.
            let is_empty_module = look_into_modules
                && item.is_module_file()
                && item
                    .module_files(&source, file, &folder_of(file, false))
                    .iter()
                    .any(has_only_tests);
            if is_for_tests || is_empty_module {
                not_code.extend(item.attributes.iter().chain([&item.node]).map(Node::id));
            } else if item.node.kind().ends_with("_item") {
                let name = source.field(item.node, "name");
                parts.items.extend((!name.is_empty()).then(|| name.to_owned()));
                let count = if name.is_empty() { 0 } else { examples(&source, item.node) };
                parts.examples.extend(std::iter::repeat_n(name.to_owned(), count));
            }
        }
        true
    });
    let code = source.tokens_except(root, |node| not_code.contains(&node.id()));
    parts.tricks = tricks(&code);
    parts.code.extend([code, documentation].into_iter().filter(|text| !text.is_empty()));
    parts.tests.sort();
    parts
}

/// The modules and other named items around `node`.
fn place(source: &Source, node: Node) -> String {
    let around = std::iter::successors(Some(node), Node::parent);
    around
        .map(|node| source.field(node, "name"))
        .filter(|name| !name.is_empty())
        .collect::<Vec<_>>()
        .join("<")
}

/// How many examples in the comment before `item` are run as doctests.
fn examples(source: &Source, item: Node) -> usize {
    let before = std::iter::successors(item.prev_sibling(), Node::prev_sibling);
    let before = before.take_while(|node| is_comment(*node) || node.kind() == "attribute_item");
    let mut lines: Vec<_> =
        before.filter_map(|node| source.text(node).strip_prefix("///")).collect();
    lines.reverse();
    let fences = lines.iter().filter_map(|line| line.trim().strip_prefix("```"));
    let runs = |word: &str| {
        matches!(word.trim(), "" | "rust" | "should_panic") || word.contains("edition")
    };
    fences.step_by(2).filter(|info| info.split(',').all(runs)).count()
}

fn tricks(code: &str) -> Vec<String> {
    let code = format!(" {code} ");
    let mut found = Vec::new();
    let mut look =
        |tokens: &str, what: String| found.extend(code.matches(tokens).map(|_| what.clone()));
    for name in ASSERTIONS {
        look(&format!(" macro_rules! {name} "), format!("a macro named `{name}`"));
        look(&format!(" as {name} ;"), format!("an import named `{name}`"));
    }
    let switches = code.match_indices(" cfg ").map(|(at, _)| &code[at + 5..]);
    for switch in switches.filter(|rest| rest.starts_with("! (") || rest.starts_with('(')) {
        let mut depth = 0;
        let mut condition = switch.trim_start_matches("! ").split(' ').take_while(|token| {
            depth += i32::from(*token == "(") - i32::from(*token == ")");
            depth > 0
        });
        // `cfg(any(test, feature = "x"))` only adds an item that the tests need.
        let mut previous = "";
        let is_test = |token| std::mem::replace(&mut previous, token) != "\"" && token == "test";
        if !switch.starts_with("( any (") && condition.any(is_test) {
            found.push("a `cfg` on `test`".to_owned());
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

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
            assert_eq!((&mixed.code, mixed.tests.len()), (&plain.code, 1), "{tests}");
        }
        for code in
            ["#[cfg(all(unix, not(test)))] fn b() {}", "const S: &str = \"#[cfg(test)] mod t {}\";"]
        {
            assert!(of(code).tests.is_empty(), "{code}");
        }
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
        let tests = defined(&RepoPath::from_git("src/lib.rs"), &files);
        let tests: Vec<_> = tests.iter().map(|test| (test.name.as_str(), test.expect)).collect();
        assert_eq!(
            tests,
            [("a::tests::one", Expect::Passes), ("a::tests::two", Expect::DoesNotFail)]
        );
        assert!(parts(&RepoPath::from_git("src/a/tests.rs"), &files).code.is_empty());
    }
}
