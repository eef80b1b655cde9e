//! The questions that each language answers, and a function as they all see it.

use std::ops::Range;

use tree_sitter::Node;

use crate::suites::breaks::edit::Edit;
use crate::suites::source::syntax::{Source, walk};

/// The function that makes a value slightly wrong, in a language without types. The break that calls
/// it adds it to the file.
pub const WRONG: &str = "_slightly_wrong";

pub trait Language: Sync {
    /// The kinds of node that are functions, with a name or without.
    fn function_kinds(&self) -> &'static [&'static str];

    /// The name that is written beside a function that has none of its own, as in `f = lambda: 1`.
    fn given_name<'a>(&self, _source: &'a Source, _function: Node) -> Option<&'a str> {
        None
    }

    /// Whether no break should be made within `node`, since good tests often leave it out.
    fn is_left_alone(&self, source: &Source, node: Node) -> bool;

    /// Whether `node` is a loop that is not over a collection.
    fn is_open_loop(&self, source: &Source, node: Node) -> bool;

    /// Whether `block` does nothing but raise or return an error.
    fn only_raises(&self, source: &Source, block: Node) -> bool;

    /// The value that `node` returns, if it is a statement that returns one.
    fn returned<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        if matches!(node.kind(), "return_statement" | "return_expression" | "yield")
            && node.is_named()
        {
            return node.named_child(0).filter(|value| !value.is_extra());
        }
        None
    }

    /// The values that `function` returns without saying `return`.
    fn implicit_results<'a>(&self, _source: &Source, _function: &Function<'a>) -> Vec<Node<'a>> {
        Vec::new()
    }

    /// Makes the `value` that `function` returns slightly wrong, and keeps its type.
    fn wrong_result(&self, source: &Source, function: &Function, value: Node) -> Option<Edit>;

    /// Adds the function [`WRONG`] to the file, so that `function` can call it.
    fn helper(&self, _source: &Source, _function: &Function) -> Option<Edit> {
        None
    }

    /// Breaks `node` if it is a statement with an effect: a call, or an assignment to a field.
    fn broken_statement(&self, source: &Source, node: Node) -> Option<Edit>;

    /// Gives a function in which nothing can be broken a body that behaves differently.
    fn other_body(&self, source: &Source, function: &Function) -> Option<Edit>;

    fn negated(&self, condition: &str) -> String {
        format!("!({condition})")
    }

    /// A condition that is never true. It still names what `condition` does, so that no variable
    /// becomes unused.
    fn never(&self, condition: &str) -> String {
        format!("false && ({condition})")
    }

    /// Where a file of the product holds tests.
    fn test_ranges(&self, _source: &Source) -> Vec<Range<usize>> {
        Vec::new()
    }

    /// Whether `output` shows an error that the code raised, and no check that failed.
    fn shows_a_crash(&self, output: &str) -> bool;
}

pub struct Function<'a> {
    pub node: Node<'a>,
    pub body: Node<'a>,
    /// Its name, after those of the classes, types and functions around it, as in `Cart.total`.
    pub name: String,
    pub has_name: bool,
}

impl<'a> Function<'a> {
    /// The function that `node` is, if it is one and has a body.
    pub fn at(language: &dyn Language, source: &Source, node: Node<'a>) -> Option<Self> {
        const MAX_ANCESTORS: usize = 12;
        if !node.is_named() || !language.function_kinds().contains(&node.kind()) {
            return None;
        }
        let body = node.child_by_field_name("body")?;
        let own = match source.field(node, "name") {
            "" => language.given_name(source, node),
            name => Some(name),
        };
        let mut names = vec![own.unwrap_or("(anonymous)")];
        // A method of Go names its type in its receiver.
        names.extend(
            source.field(node, "receiver").trim_end_matches(')').split([' ', '*', '(']).next_back(),
        );
        for outer in std::iter::successors(node.parent(), Node::parent).take(MAX_ANCESTORS) {
            if outer.kind() == "impl_item" {
                names.extend([source.field(outer, "trait"), source.field(outer, "type")]);
            } else if outer.child_by_field_name("body").is_some() {
                names.push(source.field(outer, "name"));
            }
        }
        names.retain(|name| !name.is_empty());
        names.reverse();
        Some(Self { node, body, name: names.join("."), has_name: own.is_some() })
    }

    /// The names of its parameters, without the one for the object that it is a method of.
    pub fn parameter_names<'s>(&self, source: &'s Source) -> Vec<&'s str> {
        let mut names = Vec::new();
        let list = self
            .node
            .child_by_field_name("parameters")
            .or(self.node.child_by_field_name("parameter"));
        let Some(list) = list else { return names };
        walk(list, |node| {
            if matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern") {
                names.push(source.text(node));
            }
            !node.kind().contains("type") || node.kind().starts_with("typed_")
        });
        names.retain(|name| !matches!(*name, "self" | "cls"));
        names
    }

    /// The last part of its name.
    pub fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}
