//! How breaks are written in Rust. They leave nothing unused, since a project may deny warnings.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::language::{Function, Language};
use super::nodes::{expression_of, is_call, statements, stored_value};
use super::records::wrong_fields;
use crate::formats::pattern::compile;
use crate::suites::breaks::edit::Edit;
use crate::suites::runners::rust_test_ranges;
use crate::suites::source::syntax::{Source, children, is_comment};

pub struct Rust;

const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

/// An expression that gives up, and has no value of the function's own type.
static GIVES_UP: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"^(return\s+)?(Err\(|(\w+::)?(panic|todo|unimplemented|unreachable|bail)!)")
});
static RAISED_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?m)^(attempt to |index out of bounds|called `|not (yet )?implemented|internal error: |(byte|range \w+) index |broken$)|overflowed its stack",
    )
});

impl Language for Rust {
    fn function_kinds(&self) -> &'static [&'static str] {
        &["function_item", "closure_expression"]
    }

    fn is_left_alone(&self, source: &Source, node: Node) -> bool {
        if node.kind() == "impl_item" {
            let name = source.field(node, "trait").rsplit("::").next();
            if matches!(name, Some("Debug" | "Hash" | "Drop")) {
                return true;
            }
        }
        // The tests may be built without what lies under a `cfg`.
        let is_item = matches!(
            node.kind(),
            "function_item" | "impl_item" | "mod_item" | "expression_statement"
        );
        is_item && attributes(node).any(|it| source.text(it).starts_with("#[cfg("))
    }

    fn is_open_loop(&self, _source: &Source, node: Node) -> bool {
        matches!(node.kind(), "while_expression" | "loop_expression")
    }

    fn only_raises(&self, source: &Source, block: Node) -> bool {
        matches!(statements(block)[..], [only] if GIVES_UP.is_match(source.text(only)))
    }

    /// The last expression of the body or, if that is an `if` or a `match`, of each of its branches.
    fn implicit_results<'a>(&self, source: &Source, function: &Function<'a>) -> Vec<Node<'a>> {
        let mut results = Vec::new();
        let mut pending = vec![function.body];
        while let Some(node) = pending.pop() {
            let field = |name| node.child_by_field_name(name);
            match node.kind() {
                "block" => pending
                    .extend(statements(node).pop().filter(|it| !source.text(*it).ends_with(';'))),
                "expression_statement" | "else_clause" | "unsafe_block" => {
                    pending.extend(node.named_child(0))
                }
                "if_expression" => pending
                    .extend([field("alternative"), field("consequence")].into_iter().flatten()),
                "match_expression" => {
                    let arms = field("body").map(children).unwrap_or_default();
                    pending.extend(
                        arms.iter().rev().filter_map(|arm| arm.child_by_field_name("value")),
                    );
                }
                "return_expression" | "loop_expression" => {}
                _ => results.push(node),
            }
        }
        results
    }

    fn wrong_result(&self, source: &Source, function: &Function, value: Node) -> Option<Edit> {
        let text = source.text(value);
        if text == "None" || GIVES_UP.is_match(text) {
            return None;
        }
        let kind = function.node.child_by_field_name("return_type")?;
        match wrong_value(source, kind, text, 0) {
            Some(wrong) => Some(Edit::new(value.byte_range(), wrong)),
            None => wrong_fields(source, value, |kind, right| wrong_value(source, kind, right, 0)),
        }
    }

    fn broken_statement(&self, source: &Source, node: Node) -> Option<Edit> {
        let expression = expression_of(node)?;
        let text = source.text(node);
        if text.ends_with(';') && (is_call(expression) || stored_value(expression).is_some()) {
            return Some(Edit::new(node.byte_range(), format!("if false {{ {text} }}")));
        }
        None
    }

    fn other_body(&self, _source: &Source, function: &Function) -> Option<Edit> {
        if function.body.kind() != "block" {
            return None;
        }
        let inside = function.body.start_byte() + 1;
        Some(Edit::new(inside..inside, " if true { panic!(\"broken\") }"))
    }

    fn test_ranges(&self, source: &Source) -> Vec<Range<usize>> {
        rust_test_ranges(source)
    }

    fn shows_a_crash(&self, output: &str) -> bool {
        RAISED_ERROR.is_match(output) && !output.lines().any(|line| line.starts_with("assertion "))
    }
}

fn attributes(item: Node) -> impl Iterator<Item = Node> {
    let before = std::iter::successors(item.prev_sibling(), Node::prev_sibling);
    before.take_while(|node| node.kind() == "attribute_item" || is_comment(*node))
}

/// An expression of the type `kind` that differs from `value`, if the lead knows one.
fn wrong_value(source: &Source, kind: Node, value: &str, depth: usize) -> Option<String> {
    const MAX_DEPTH: usize = 3;
    let name = source.text(kind);
    if name == "bool" {
        return Some(format!("!({value})"));
    }
    if INTEGERS.split(' ').any(|integer| integer == name) {
        return Some(format!("{name}::wrapping_add({value}, 1)"));
    }
    if matches!(name, "f32" | "f64") {
        return Some(format!("1.0 + ({value})"));
    }
    if name == "String" {
        return Some(format!("{{ let right: String = {value}; right + \"x\" }}"));
    }
    if kind.kind() == "reference_type" && source.field(kind, "type") == "str" {
        return Some(format!("if true {{ \"x\" }} else {{ {value} }}"));
    }
    if kind.kind() != "generic_type" || depth >= MAX_DEPTH {
        return None;
    }
    let inner = kind.child_by_field_name("type_arguments")?.named_child(0)?;
    match source.field(kind, "type").rsplit("::").next()? {
        "Vec" if !matches!(value, "vec![]" | "Vec::new()") => {
            Some(format!("{{ let mut all: {name} = {value}; all.pop(); all }}"))
        }
        "Option" | "Result" => {
            let wrong = wrong_value(source, inner, "it", depth + 1)?;
            Some(format!("{{ let right: {name} = {value}; right.map(|it| {wrong}) }}"))
        }
        _ => None,
    }
}
