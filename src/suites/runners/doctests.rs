//! Finds the doctests that pytest or unittest runs from docstrings and text files. They are tests that lie
//! among the code.

use std::collections::BTreeMap;

use tree_sitter::Node;

use crate::model::files::Files;
use crate::model::path::{PathSet, RepoPath};
use crate::suites::source::identifiers;
use crate::suites::source::syntax::{Source, is_docstring, walk};

const ALL_MODULES: &str = "**/*.py";

/// Where a suite's settings make its runner look for examples.
pub struct Doctests {
    /// The Python files in whose docstrings it looks.
    in_modules: PathSet,
    /// The names of the text files that it looks in.
    in_texts: PathSet,
}

/// A file, split into its doctests and its code.
#[derive(Default)]
pub struct Documented {
    /// The examples of each function and class, by its dotted name, in order and with the output
    /// that they expect. Those of the file itself are under the empty name.
    pub examples: BTreeMap<String, Vec<String>>,
    /// The file's tokens without the docstrings.
    pub code: String,
}

impl Doctests {
    /// `commands` are the texts that may hold pytest's options.
    pub fn of_pytest(commands: &[String]) -> Self {
        let words = commands.iter().flat_map(|it| it.split_whitespace());
        let words: Vec<_> =
            words.flat_map(|it| it.split('=')).map(|it| it.trim_matches(['"', '\''])).collect();
        let given = words.windows(2).filter(|it| it[0] == "--doctest-glob").map(|it| it[1]);
        let in_modules = words.iter().any(|it| ["--doctest-modules", "--xdoctest"].contains(it));
        Self {
            in_modules: PathSet::new(in_modules.then_some(ALL_MODULES)),
            in_texts: PathSet::new(given.chain(["test*.txt"])),
        }
    }

    /// unittest runs only the doctests that a test file loads. A module counts as loaded if a file
    /// that calls `DocTestSuite` mentions its name, and a text if one that calls `DocFileSuite` does.
    pub fn of_unittest(home: &RepoPath, files: &dyn Files) -> Self {
        const FINDS_MODULES: [&str; 4] = ["walk_packages", "iter_modules", "glob", "walk"];
        let may_load = |path: &&RepoPath| {
            path.below(home).is_some_and(|it| it.ends_with(".py") && it.contains("test"))
        };
        let mut modules = Vec::new();
        let mut texts = Vec::new();
        for text in files.paths().iter().filter(may_load).filter_map(|path| files.text(path)) {
            if text.contains("DocTestSuite") {
                for word in identifiers(&text) {
                    if FINDS_MODULES.contains(&word) {
                        modules.push(ALL_MODULES.to_owned());
                    } else {
                        modules.push(format!("**/{word}.py"));
                        modules.push(format!("**/{word}/__init__.py"));
                    }
                }
            }
            if text.contains("DocFileSuite") {
                let names = text.split(['"', '\'', '/']);
                let is_text = |name: &&str| {
                    [".txt", ".rst", ".md", ".doctest"].iter().any(|it| name.ends_with(it))
                };
                texts.extend(names.filter(is_text).map(str::to_owned));
            }
        }
        Self {
            in_modules: PathSet::new(modules.iter().map(String::as_str)),
            in_texts: PathSet::new(texts.iter().map(String::as_str)),
        }
    }

    /// Whether the runner would run the examples in `path`. `is_named` says that the command gives the
    /// file to the runner, in which case a text file need not match a glob.
    pub fn are_run_in(&self, path: &RepoPath, is_named: bool) -> bool {
        let name = path.file_name();
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("py") => self.in_modules.matches(path.as_str()),
            Some("txt" | "rst") if is_named => true,
            _ => self.in_texts.matches(name) || self.in_texts.matches(path.as_str()),
        }
    }
}

impl Documented {
    pub fn read(path: &RepoPath, files: &dyn Files) -> Self {
        let Some(text) = files.text(path) else { return Self::default() };
        let is_module = path.as_str().ends_with(".py");
        let source = if is_module { Source::parse(path, text.clone()) } else { None };
        let Some(source) = source else {
            return Self { examples: [(String::new(), examples(&text))].into(), ..Self::default() };
        };
        let code = source.tokens_except(source.root(), is_docstring);
        let mut found = Self { code, ..Self::default() };
        let mut add = |node: Node, examples: Vec<String>| {
            let around = std::iter::successors(Some(node), Node::parent);
            let around = around.filter(|it| it.kind().ends_with("_definition"));
            let mut names: Vec<_> = around.map(|it| source.field(it, "name")).collect();
            names.retain(|name| !name.is_empty());
            names.reverse();
            found.examples.entry(names.join(".")).or_default().extend(examples);
        };
        walk(source.root(), |node| {
            match node.kind() {
                "module" | "function_definition" | "class_definition" => add(node, Vec::new()),
                // Every string counts, not only a docstring, because `__test__` may name any of
                // them.
                "string_content" => add(node, examples(source.text(node))),
                _ => {}
            }
            true
        });
        found
    }

    pub fn has_examples(&self) -> bool {
        self.examples.values().any(|examples| !examples.is_empty())
    }
}

/// The examples in `text`. Each runs from its prompt to the next prompt or blank line.
fn examples(text: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in text.lines().map(str::trim) {
        is_open = line.starts_with(">>>") || (is_open && !line.is_empty());
        if line.starts_with(">>>") {
            found.push(line.to_owned());
        } else if is_open && let Some(example) = found.last_mut() {
            *example += &format!("\n{line}");
        }
    }
    found
}
