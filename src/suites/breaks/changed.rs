//! Which lines and which functions of a source file a change touches.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use tree_sitter::Node;

use super::hunks;
use super::languages::{self, Function, Language};
use crate::model::path::RepoPath;
use crate::suites::source::syntax::{Source, is_docstring, walk};

/// A source file before and after a change.
pub struct ChangedSource {
    pub path: RepoPath,
    pub language: &'static dyn Language,
    pub old: Source,
    pub new: Source,
    /// The text of `new`, for the breaks to share.
    pub text: Arc<str>,
    /// The lines that are new, counted from 0.
    rows: BTreeSet<usize>,
    /// Where the file holds tests, as a Rust file may.
    pub test_ranges: Vec<Range<usize>>,
}

/// A function that is new, or whose body has changed in more than its layout.
pub struct ChangedFunction<'a> {
    pub function: Function<'a>,
    /// The body that it had before the change.
    pub old_body: Option<Node<'a>>,
}

impl ChangedSource {
    /// `None` if the lead cannot parse the file.
    pub fn read(path: &RepoPath, old: &str, new: &str) -> Option<Self> {
        let language = languages::of(path)?;
        let old = Source::parse(path, old.to_owned())?;
        let new = Source::parse(path, new.to_owned())?;
        let hunks = hunks::between(old.all_text(), new.all_text());
        let rows = hunks.into_iter().flat_map(|hunk| hunk.rows).collect();
        let test_ranges = language.test_ranges(&new);
        let text = new.all_text().into();
        Some(Self { path: path.clone(), language, old, new, text, rows, test_ranges })
    }

    /// Whether any line of `node` is new.
    pub fn touches(&self, node: Node) -> bool {
        self.rows.range(node.start_position().row..=node.end_position().row).next().is_some()
    }

    pub fn is_test(&self, node: Node) -> bool {
        self.test_ranges.iter().any(|range| range.contains(&node.start_byte()))
    }

    /// The tokens of each function's body before the change.
    pub fn old_bodies(&self) -> Vec<String> {
        let functions = functions_in(self.language, &self.old);
        functions.iter().map(|function| tokens_of(&self.old, function.body)).collect()
    }

    /// The functions that the change touches. A function whose body is among `old_bodies` has only
    /// been moved or renamed, and is left out.
    pub fn changed_functions(&self, old_bodies: &HashSet<String>) -> Vec<ChangedFunction<'_>> {
        // Short bodies, such as `return 0`, are often alike by chance.
        const SHORTEST_MOVED_BODY: usize = 40;
        let mut old_by_name: HashMap<String, Vec<Node>> = HashMap::new();
        for function in functions_in(self.language, &self.old) {
            old_by_name.entry(function.name).or_default().push(function.body);
        }
        let mut changed = Vec::new();
        for function in functions_in(self.language, &self.new) {
            if self.is_test(function.node) {
                continue;
            }
            let namesakes = old_by_name.get(&function.name).map_or(&[][..], Vec::as_slice);
            let tokens = tokens_of(&self.new, function.body);
            let is_moved = tokens.len() >= SHORTEST_MOVED_BODY && old_bodies.contains(&tokens);
            if !is_moved && !namesakes.iter().any(|old| tokens_of(&self.old, *old) == tokens) {
                changed.push(ChangedFunction { function, old_body: namesakes.last().copied() });
            }
        }
        changed
    }
}

fn tokens_of(source: &Source, body: Node) -> String {
    source.tokens_except(body, is_docstring)
}

/// Every function that has a name, and each one without a name that lies in no other function.
/// The functions that are of no interest to tests, such as one that only formats a debug message,
/// are left out.
fn functions_in<'a>(language: &dyn Language, source: &'a Source) -> Vec<Function<'a>> {
    // Each function's body is read once for every function around it, so the depth is limited.
    const MAX_NESTING: usize = 8;
    let mut found = Vec::new();
    let mut open_ends: Vec<usize> = Vec::new();
    walk(source.root(), |node| {
        if language.is_left_alone(source, node) {
            return false;
        }
        open_ends.retain(|end| *end > node.start_byte());
        if let Some(function) = Function::at(language, source, node)
            && (function.has_name || open_ends.is_empty())
        {
            open_ends.push(node.end_byte());
            found.push(function);
        }
        open_ends.len() <= MAX_NESTING
    });
    found
}
