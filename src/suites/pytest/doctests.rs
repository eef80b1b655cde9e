//! The examples that pytest runs from docstrings and text files, which are tests among the code.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::settings;
use crate::model::files::Files;
use crate::model::path::{PathSet, RepoPath};
use crate::suites::syntax::{Source, is_docstring, walk};

/// Where a suite's settings make pytest look for examples.
pub struct Doctests {
    in_modules: bool,
    /// Globs of file names.
    in_texts: PathSet,
}

/// A file that may hold doctests.
#[derive(Default)]
pub struct Documented {
    /// By the dotted name of each function and class, and by nothing for the file itself: its
    /// examples in order, each with the output that it expects.
    pub examples: BTreeMap<String, Vec<String>>,
    /// The rest, without the docstrings.
    pub code: String,
}

impl Doctests {
    /// `commands` are the suite's command and the scripts that it runs.
    pub fn of(home: &RepoPath, commands: &[String], files: &dyn Files) -> Self {
        let options = settings::words(home, "addopts", files);
        let words = commands.iter().chain(&options).flat_map(|it| it.split_whitespace());
        let words: Vec<_> =
            words.flat_map(|it| it.split('=')).map(|it| it.trim_matches(['"', '\''])).collect();
        let given = words.windows(2).filter(|it| it[0] == "--doctest-glob").map(|it| it[1]);
        Self {
            in_modules: words.iter().any(|it| ["--doctest-modules", "--xdoctest"].contains(it)),
            in_texts: PathSet::new(given.chain(["test*.txt"])),
        }
    }

    /// `is_named` says that the command hands the file to pytest, which then needs no glob.
    pub fn holds(&self, path: &RepoPath, is_named: bool) -> bool {
        let name = path.file_name();
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            Some("py") => self.in_modules,
            Some("txt" | "rst") if is_named => true,
            _ => self.in_texts.matches(name) || self.in_texts.matches(path.as_str()),
        }
    }
}

impl Documented {
    pub fn read(path: &RepoPath, files: &dyn Files) -> Self {
        let Some(text) = files.text(path) else { return Self::default() };
        let is_module = path.as_str().ends_with(".py");
        let Some(source) = is_module.then(|| Source::parse(path, text.clone())).flatten() else {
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
                // Not only docstrings: `__test__` may name any string.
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

/// An example runs from its prompt to the next prompt or blank line.
fn examples(text: &str) -> Vec<String> {
    let (mut found, mut is_open) = (Vec::<String>::new(), false);
    for line in text.lines().map(str::trim) {
        is_open = line.starts_with(">>>") || (is_open && !line.is_empty());
        if line.starts_with(">>>") {
            found.push(line.to_owned());
        } else if let Some(example) = found.last_mut().filter(|_| is_open) {
            *example += &format!("\n{line}");
        }
    }
    found
}
