//! How breaks are written in JavaScript and TypeScript.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::language::{Function, Language, WRONG};
use super::nodes::{expression_of, is_call, statements, stored_value};
use crate::formats::pattern::compile;
use crate::suites::breaks::edit::Edit;
use crate::suites::source::syntax::{Source, is_comment};

pub struct JavaScript;

/// A condition that one run of the tests sees from only one side.
static OF_THE_ENVIRONMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"process\.(platform|versions?|env\.NODE_ENV)|require\.main|import\.meta\.|typeof (window|document)",
    )
});
static NOT_COVERED: LazyLock<Regex> = LazyLock::new(|| compile(r"(istanbul|c8|v8) ignore"));
static FAILED_CHECK: LazyLock<Regex> =
    LazyLock::new(|| compile(r"AssertionError|ERR_ASSERTION|Error: expect"));
static RAISED_ERROR: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\b(Type|Reference|Range)Error\b"));

impl Language for JavaScript {
    fn function_kinds(&self) -> &'static [&'static str] {
        &[
            "function_declaration",
            "generator_function_declaration",
            "function_expression",
            "generator_function",
            "arrow_function",
            "method_definition",
        ]
    }

    fn given_name<'a>(&self, source: &'a Source, function: Node) -> Option<&'a str> {
        let parent = function.parent()?;
        match parent.kind() {
            "variable_declarator" | "public_field_definition" => Some(source.field(parent, "name")),
            "assignment_expression" => Some(source.field(parent, "left")),
            "pair" => Some(source.field(parent, "key")),
            "export_statement" => Some("default"),
            _ => None,
        }
    }

    fn is_left_alone(&self, source: &Source, node: Node) -> bool {
        let is_marked = || {
            node.prev_sibling()
                .is_some_and(|it| is_comment(it) && NOT_COVERED.is_match(source.text(it)))
        };
        match node.kind() {
            "catch_clause" | "finally_clause" | "throw_statement" | "type_annotation" => true,
            "if_statement" => {
                OF_THE_ENVIRONMENT.is_match(source.field(node, "condition")) || is_marked()
            }
            "function_declaration" | "method_definition" | "return_statement" => is_marked(),
            _ => false,
        }
    }

    fn is_open_loop(&self, _source: &Source, node: Node) -> bool {
        matches!(node.kind(), "while_statement" | "do_statement")
            || node.parent().is_some_and(|it| {
                it.kind() == "for_statement" && it.child_by_field_name("body") != Some(node)
            })
    }

    fn only_raises(&self, _source: &Source, block: Node) -> bool {
        let all = statements(block);
        all.len() <= 2 && all.last().is_some_and(|last| last.kind() == "throw_statement")
    }

    fn implicit_results<'a>(&self, _source: &Source, function: &Function<'a>) -> Vec<Node<'a>> {
        if function.body.kind() == "statement_block" { Vec::new() } else { vec![function.body] }
    }

    fn wrong_result(&self, source: &Source, _function: &Function, value: Node) -> Option<Edit> {
        let text = source.text(value);
        if matches!(text, "this" | "undefined" | "null") || value.kind() == "sequence_expression" {
            return None;
        }
        Some(Edit::new(value.byte_range(), format!("{WRONG}({text})")))
    }

    /// It is one line, so that one comment keeps TypeScript from asking for its types.
    fn helper(&self, source: &Source, _function: &Function) -> Option<Edit> {
        let (_, definition) = include_str!("slightly_wrong.cjs").split_once("\n\n")?;
        let line = definition.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let end = source.all_text().len();
        Some(Edit::new(end..end, format!("\n// @ts-ignore\n{line}\n")))
    }

    fn broken_statement(&self, source: &Source, node: Node) -> Option<Edit> {
        if expression_of(node).is_some_and(is_call) {
            let call = source.text(node).trim_end_matches(';');
            return Some(Edit::new(node.byte_range(), format!("false && {call};")));
        }
        let value = stored_value(node)?;
        let text = source.text(value);
        if matches!(text, "undefined" | "null") || self.function_kinds().contains(&value.kind()) {
            return None;
        }
        Some(Edit::new(value.byte_range(), format!("{WRONG}({text})")))
    }

    fn other_body(&self, source: &Source, function: &Function) -> Option<Edit> {
        let does_nothing = |node: &Node| {
            matches!(
                source.text(*node).trim_end_matches(';'),
                "return" | "return null" | "return undefined" | "null" | "undefined"
            )
        };
        let is_empty = statements(function.body).iter().all(does_nothing);
        let other = if is_empty { "{ return 1; }" } else { "{ throw new TypeError(); }" };
        Some(Edit::new(function.body.byte_range(), other))
    }

    fn shows_a_crash(&self, output: &str) -> bool {
        let only_wants_no_error =
            ["unwanted exception", "unwanted rejection", "not.toThrow", "to not throw"];
        only_wants_no_error.iter().any(|words| output.contains(words))
            || (RAISED_ERROR.is_match(output) && !FAILED_CHECK.is_match(output))
    }
}
