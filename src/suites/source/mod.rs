//! Reads source files and manifests, in the ways that several runners share.

pub mod manifest;
pub mod runner_lookups;
pub mod syntax;
pub mod xml_tree;

use self::manifest::Share;
use crate::model::results::Expect;

/// The runs of letters, digits and underscores in `text`, wherever they stand.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// A test as its source shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct DefinedTest {
    /// Its name within the unit. A name that ends in `*` is known only up to there.
    pub name: String,
    /// Its tokens, so that a change of layout or of a comment does not count as a change.
    pub source: String,
    pub expect: Expect,
}

/// A file's content, split by who may change it. What either role may change is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parts {
    /// The test author's share.
    pub tests: Vec<String>,
    /// In a Rust file, the tokens of each item that is compiled only for tests, without its place.
    pub test_items: Vec<String>,
    /// In a Rust file, the tokens of each test function in it and in the modules that it declares.
    pub test_functions: Vec<String>,
    /// The settings that say how the tests are run.
    pub settings: Vec<String>,
    /// The implementer's share.
    pub code: Vec<String>,
    /// Descriptions of code that changes what the tests check, such as a macro named `assert`. The
    /// implementer may remove such code, but not add any.
    pub tricks: Vec<String>,
    /// The name of each documented item, repeated once for each of its examples that is run.
    pub examples: Vec<String>,
    /// The names of the items that the code defines.
    pub items: Vec<String>,
    /// Whether the file has a syntax error, which makes the split a guess.
    pub garbled: bool,
}

impl Parts {
    /// Adds an entry of a manifest to the list that `share` names.
    pub(super) fn add(&mut self, share: Share, entry: String) {
        match share {
            Share::Tests => self.tests.push(entry),
            Share::Settings => self.settings.push(entry),
            Share::Code => self.code.push(entry),
            Share::Either => {}
        }
    }
}
