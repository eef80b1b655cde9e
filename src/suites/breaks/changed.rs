//! Which lines and which functions of a source file a change touches.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use tree_sitter::Node;

use super::hunks::{self, Hunk};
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
    pub hunks: Vec<Hunk>,
    /// The lines that are new, counted from 0.
    rows: BTreeSet<usize>,
    /// Where the file holds tests, as a Rust file may.
    pub test_ranges: Vec<Range<usize>>,
}

/// The functions of a source file before and after a change, each with the tokens of its body.
pub struct Functions<'a> {
    pub source: &'a ChangedSource,
    old: Vec<(Function<'a>, String)>,
    new: Vec<(Function<'a>, String)>,
}

/// A function that is new, or whose body has changed in more than its layout.
pub struct ChangedFunction<'a> {
    pub function: &'a Function<'a>,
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
        let rows = hunks.iter().flat_map(|hunk| hunk.rows.clone()).collect();
        let test_ranges = language.test_ranges(&new);
        let text = new.all_text().into();
        Some(Self { path: path.clone(), language, old, new, text, hunks, rows, test_ranges })
    }

    /// Whether any line of `node` is new.
    pub fn touches(&self, node: Node) -> bool {
        self.rows.range(node.start_position().row..=node.end_position().row).next().is_some()
    }

    pub fn is_test(&self, node: Node) -> bool {
        self.test_ranges.iter().any(|range| range.contains(&node.start_byte()))
    }

    pub fn functions(&self) -> Functions<'_> {
        let old = functions_in(self.language, &self.old);
        let new = functions_in(self.language, &self.new);
        Functions { source: self, old, new }
    }
}

impl Functions<'_> {
    /// The tokens of each function's body before the change.
    pub fn old_bodies(&self) -> impl Iterator<Item = &str> {
        self.old.iter().map(|(_, tokens)| tokens.as_str())
    }

    /// The functions that the change touches. A function whose body is among `old_bodies` has only
    /// been moved or renamed, and is left out.
    pub fn changed(&self, old_bodies: &HashSet<&str>) -> Vec<ChangedFunction<'_>> {
        // Short bodies, such as `return 0`, are often alike by chance.
        const SHORTEST_MOVED_BODY: usize = 40;
        let old_keys: HashSet<_> = self.old.iter().map(|(it, tokens)| (&it.name, tokens)).collect();
        let new_keys: HashSet<_> = self.new.iter().map(|(it, tokens)| (&it.name, tokens)).collect();
        // Several functions may have one name, so only the bodies that are gone count.
        let mut gone: HashMap<&str, Vec<Node>> = HashMap::new();
        for (function, tokens) in &self.old {
            if !new_keys.contains(&(&function.name, tokens)) {
                gone.entry(&function.name).or_default().push(function.body);
            }
        }

        let mut changed = Vec::new();
        for (function, tokens) in &self.new {
            let is_moved =
                tokens.len() >= SHORTEST_MOVED_BODY && old_bodies.contains(tokens.as_str());
            let is_as_before = old_keys.contains(&(&function.name, tokens));
            if !is_moved && !is_as_before && !self.source.is_test(function.node) {
                let old_body =
                    gone.get(function.name.as_str()).filter(|all| all.len() == 1).map(|all| all[0]);
                changed.push(ChangedFunction { function, old_body });
            }
        }
        changed
    }

    /// Each function that had its name before the change too, as it was and as it is.
    pub fn with_a_past(&self) -> impl Iterator<Item = (&Function<'_>, &Function<'_>)> {
        let named = self.old.iter().filter(|(it, _)| it.has_name);
        let mut old: HashMap<_, _> = named.map(|(it, _)| (&it.name, it)).collect();
        self.new.iter().filter_map(move |(it, _)| Some((old.remove(&it.name)?, it)))
    }
}

/// Every function that has a name, and each one without a name that lies in no other function.
/// The functions that are of no interest to tests, such as one that only formats a debug message,
/// are left out. Each comes with the tokens of its body.
fn functions_in<'a>(language: &dyn Language, source: &'a Source) -> Vec<(Function<'a>, String)> {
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
            let tokens = source.tokens_except(function.body, is_docstring);
            found.push((function, tokens));
        }
        open_ends.len() <= MAX_NESTING
    });
    found
}
