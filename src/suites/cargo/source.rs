//! Finds the tests of a Cargo target by following its modules.

use tree_sitter::Node;

use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::Expect;
use crate::suites::runner::Defined;
use crate::suites::syntax::{Source, children, is_comment};

/// Bounds the nesting of modules, which through `#[path]` may be a circle.
pub const DEEPEST: usize = 12;

/// A node and the attributes before it, which the grammar makes its siblings.
pub struct Item<'a> {
    pub node: Node<'a>,
    pub attributes: Vec<Node<'a>>,
    /// Each attribute's text, without spaces and brackets.
    marks: Vec<String>,
}

pub fn items<'a>(source: &Source, parent: Node<'a>) -> Vec<Item<'a>> {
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
    pub fn is_for_tests(&self, source: &Source) -> bool {
        self.marks.iter().any(|mark| needs_test(mark) || makes_test(mark))
            || self.node.child_by_field_name("body").is_some_and(|body| is_test_body(source, body))
    }

    pub fn tokens(&self, source: &Source) -> String {
        format!("{:?} {}", self.marks, source.tokens(self.node))
    }

    /// The files in which `mod name;` may be, when its parent's modules are in `folder`.
    pub fn module_files(
        &self,
        source: &Source,
        file: &RepoPath,
        folder: &RepoPath,
    ) -> Vec<RepoPath> {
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

    pub fn is_module_file(&self) -> bool {
        self.node.kind() == "mod_item" && self.node.child_by_field_name("body").is_none()
    }
}

/// It starts with `#![cfg(test)]`.
pub fn is_test_body(source: &Source, body: Node) -> bool {
    let inner = children(body).into_iter().filter(|node| node.kind() == "inner_attribute_item");
    inner.into_iter().any(|node| needs_test(&mark(source, node)))
}

pub fn read(path: &RepoPath, files: &dyn Files) -> Option<Source> {
    Source::parse(path, files.text(path)?)
}

/// The folder that holds the files of the modules that `file` declares.
pub fn folder_of(file: &RepoPath, is_root: bool) -> RepoPath {
    if is_root || matches!(file.file_name(), "mod.rs" | "lib.rs" | "main.rs") {
        return file.join("..").unwrap_or_else(|_| RepoPath::root());
    }
    RepoPath::from_git(file.as_str().trim_end_matches(".rs"))
}

/// Every test of the target whose root file is `root`.
pub fn defined(root: &RepoPath, files: &dyn Files) -> Vec<Defined> {
    reached(root, true, files)
}

/// The tests of `file` and of the modules that it declares.
pub fn reached(file: &RepoPath, is_root: bool, files: &dyn Files) -> Vec<Defined> {
    let mut found = Vec::new();
    if let Some(source) = read(file, files) {
        let (folder, path) = (folder_of(file, is_root), String::new());
        let module = Module { files, file, folder, path, expect: Expect::Passes };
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
