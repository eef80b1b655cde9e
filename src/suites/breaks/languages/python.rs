//! How breaks are written in Python.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::language::{Function, Language, WRONG};
use super::nodes::{expression_of, is_call, statements, stored_value};
use crate::formats::pattern::compile;
use crate::suites::breaks::edit::Edit;
use crate::suites::source::syntax::Source;

pub struct Python;

/// A condition that one run of the tests sees from only one side.
static OF_THE_ENVIRONMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"TYPE_CHECKING|__name__ ==|sys\.(version|platform)|os\.name|platform\.|isEnabledFor")
});
static FAILED_CHECK: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(?m)AssertionError|^E\s+assert | - assert |Failed: |Failed example|^Got:|^Expected")
});
static RAISED_ERROR: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\w(Error|Exception)\b|StopIteration"));

impl Language for Python {
    fn function_kinds(&self) -> &'static [&'static str] {
        &["function_definition", "lambda"]
    }

    fn given_name<'a>(&self, source: &'a Source, function: Node) -> Option<&'a str> {
        let assignment = function.parent().filter(|parent| parent.kind() == "assignment")?;
        Some(source.field(assignment, "left"))
    }

    fn is_left_alone(&self, source: &Source, node: Node) -> bool {
        let first_line = || source.text(node).lines().next().unwrap_or_default();
        match node.kind() {
            "except_clause" | "finally_clause" | "raise_statement" | "type" => true,
            "decorated_definition" => {
                ["abstractmethod", "overload"].iter().any(|it| first_line().ends_with(it))
            }
            "class_definition" => source.field(node, "superclasses").contains("Protocol"),
            "function_definition" => {
                matches!(source.field(node, "name"), "__repr__" | "__hash__" | "__del__")
                    || first_line().contains("no cover")
            }
            "if_statement" | "elif_clause" | "else_clause" => {
                OF_THE_ENVIRONMENT.is_match(first_line()) || first_line().contains("no cover")
            }
            _ => false,
        }
    }

    fn is_open_loop(&self, _source: &Source, node: Node) -> bool {
        node.kind() == "while_statement"
    }

    fn only_raises(&self, _source: &Source, block: Node) -> bool {
        // The error's message is often made in a statement of its own.
        let all = statements(block);
        all.len() <= 2 && all.last().is_some_and(|last| last.kind() == "raise_statement")
    }

    fn implicit_results<'a>(&self, _source: &Source, function: &Function<'a>) -> Vec<Node<'a>> {
        if function.node.kind() == "lambda" { vec![function.body] } else { Vec::new() }
    }

    fn wrong_result(&self, source: &Source, _function: &Function, value: Node) -> Option<Edit> {
        let text = source.text(value);
        let is_delegated = value.prev_sibling().is_some_and(|word| word.kind() == "from");
        if is_delegated || matches!(text, "None" | "self" | "NotImplemented") {
            return None;
        }
        let argument =
            if value.kind() == "expression_list" { format!("({text})") } else { text.to_owned() };
        Some(Edit::new(value.byte_range(), format!("{WRONG}({argument})")))
    }

    /// It goes just before the statement of the module that holds `function`, so it is defined even
    /// for a call that is made while the module loads.
    fn helper(&self, source: &Source, function: &Function) -> Option<Edit> {
        let start = source.root().child_with_descendant(function.node)?.start_byte();
        let (_, definition) = include_str!("slightly_wrong.py").split_once("\n\n\n")?;
        Some(Edit::new(start..start, format!("{definition}\n\n")))
    }

    fn broken_statement(&self, source: &Source, node: Node) -> Option<Edit> {
        if expression_of(node).is_some_and(is_call) {
            return Some(Edit::new(node.byte_range(), "pass"));
        }
        let value = stored_value(node)
            .filter(|it| !matches!(it.kind(), "none" | "assignment" | "expression_list"))?;
        Some(Edit::new(value.byte_range(), format!("{WRONG}({})", source.text(value))))
    }

    fn other_body(&self, source: &Source, function: &Function) -> Option<Edit> {
        if function.node.kind() == "lambda" {
            return None;
        }
        let all = statements(function.body);
        let does_nothing =
            |node: &Node| matches!(source.text(*node), "pass" | "..." | "return" | "return None");
        let is_empty = all.iter().all(does_nothing) && function.own_name() != "__init__";
        let other = if is_empty { "return 1" } else { "raise RuntimeError" };
        Some(Edit::new(function.body.byte_range(), other))
    }

    fn negated(&self, condition: &str) -> String {
        format!("not ({condition})")
    }

    fn never(&self, condition: &str) -> String {
        format!("({condition}) and False")
    }

    fn shows_a_crash(&self, output: &str) -> bool {
        RAISED_ERROR.is_match(output) && !FAILED_CHECK.is_match(output)
    }
}
