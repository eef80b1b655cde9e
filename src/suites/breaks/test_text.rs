//! What the tests of a change say: their literals, their words, and whether they assert anything.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::changed::ChangedSource;
use super::languages::Literal;
use crate::formats::pattern::pattern;
use crate::model::breaks::{Sign, SignKind};
use crate::model::path::RepoPath;
use crate::suites::source::syntax::{Source, is_comment, walk};

#[derive(Default)]
pub struct TestText {
    /// The literals on the tests' new lines, in their order.
    literals: Vec<Literal>,
    positions: HashMap<Literal, Vec<usize>>,
    words: HashSet<String>,
    /// Where the first new test starts. A new case in an old table is no new test.
    first_test: Option<(RepoPath, usize)>,
    /// A new line has an assertion, or the change has tests or data that the lead cannot read.
    may_assert: bool,
}

impl TestText {
    pub fn add_file(&mut self, path: &RepoPath, old: &str, new: &str) {
        match ChangedSource::read(path, old, new) {
            Some(source) => self.add(&source, |_| true),
            None => self.may_assert = true,
        }
    }

    pub fn add_inline_tests(&mut self, source: &ChangedSource) {
        self.add(source, |node| source.is_test(node));
    }

    fn add(&mut self, source: &ChangedSource, is_test: impl Fn(Node) -> bool) {
        let code = &source.new;
        let mut previous = "";
        walk(code.root(), |node| {
            if !source.touches(node) || is_comment(node) || is_import(code, node) {
                return false;
            }
            let literal = Literal::at(code, node);
            if literal.is_none() && node.child_count() > 0 {
                return true;
            }
            if !is_test(node) {
                return false;
            }
            let word = code.text(node);
            if let Some(literal) = literal {
                self.positions.entry(literal.clone()).or_default().push(self.literals.len());
                self.literals.push(literal);
            } else if matches!(previous, "def" | "fn" | "func") || matches!(word, "it" | "test") {
                let line = node.start_position().row + 1;
                self.first_test.get_or_insert_with(|| (source.path.clone(), line));
            } else if self.words.insert(word.to_owned()) {
                self.may_assert |= is_assertion(word);
            }
            previous = word;
            false
        });
    }

    /// Whether the tests mention the function, by the last part of its name.
    pub fn names(&self, function: &str) -> bool {
        function.rsplit('.').next().is_some_and(|name| self.words.contains(name))
    }

    pub fn lack_of_assertions(&self) -> Option<Sign> {
        let (file, line) = self.first_test.clone()?;
        if self.may_assert { None } else { Some(Sign { kind: SignKind::NoAssertion, file, line }) }
    }

    pub fn has(&self, literal: &Literal) -> bool {
        self.positions.contains_key(literal)
    }

    /// Whether all of `literals` stand close together in the tests, as the inputs and the expected
    /// result of one example do.
    pub fn has_together(&self, literals: &[Literal]) -> bool {
        let Some(positions) = literals.first().and_then(|first| self.positions.get(first)) else {
            return false;
        };
        let reach = literals.len() + 1;
        positions.iter().any(|position| {
            let end = (position + reach + 1).min(self.literals.len());
            let near = &self.literals[position.saturating_sub(reach)..end];
            literals.iter().all(|literal| near.contains(literal))
        })
    }
}

fn is_import(code: &Source, node: Node) -> bool {
    node.kind().starts_with("import")
        || node.kind() == "use_declaration"
        || (node.kind() == "variable_declarator"
            && code.field(node, "value").starts_with("require("))
}

/// Whether tests check something with this word, in any of the known runners and their libraries.
fn is_assertion(word: &str) -> bool {
    pattern!(r"(?i)assert|expect|should|raise|throw|rejects|warns|fail|fatal|error|equal|verify|check|snapshot|match|panic|unwrap")
        .is_match(word)
}
