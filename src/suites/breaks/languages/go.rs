//! How breaks are written in Go.

use tree_sitter::Node;

use super::language::{Function, Language};
use super::nodes::{expression_of, is_call, statements, stored_value};
use super::records::wrong_fields;
use crate::suites::breaks::edit::Edit;
use crate::suites::source::syntax::{Source, children};

pub struct Go;

const NUMBERS: &str = "byte rune int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64 time.Duration";

impl Language for Go {
    fn function_kinds(&self) -> &'static [&'static str] {
        &["function_declaration", "method_declaration", "func_literal"]
    }

    fn given_name<'a>(&self, source: &'a Source, function: Node) -> Option<&'a str> {
        let declaration = function.parent()?.parent().filter(|it| it.kind() == "var_spec")?;
        Some(source.field(declaration, "name"))
    }

    fn is_left_alone(&self, source: &Source, node: Node) -> bool {
        if node.kind() != "if_statement" {
            return false;
        }
        let condition = source.field(node, "condition");
        let passes_an_error_on = condition.to_lowercase().ends_with("err != nil")
            && node.child_by_field_name("alternative").is_none();
        passes_an_error_on || condition.contains("runtime.GO")
    }

    fn is_open_loop(&self, _source: &Source, node: Node) -> bool {
        let has_clause = || children(node).iter().any(|it| it.kind().ends_with("_clause"));
        node.kind() == "for_clause" || (node.kind() == "for_statement" && !has_clause())
    }

    fn only_raises(&self, source: &Source, block: Node) -> bool {
        let [only] = statements(block)[..] else { return false };
        let text = source.text(only);
        let last_value = text.rsplit([' ', ',']).next().unwrap_or_default();
        let returns_an_error = text.contains("errors.New(")
            || text.contains("Errorf(")
            || last_value.starts_with("Err")
            || last_value.starts_with("err");
        text.starts_with("panic(") || (only.kind() == "return_statement" && returns_an_error)
    }

    fn wrong_result(&self, source: &Source, function: &Function, value: Node) -> Option<Edit> {
        let types = result_types(source, function.node);
        let values = children(value);
        let is_failure = types.last() == Some(&"error")
            && values.last().is_some_and(|last| source.text(*last) != "nil");
        if is_failure || types.len() != values.len() {
            return None;
        }
        // With `return 0, false`, callers look only at the second value.
        let says_not_found = values.len() > 1 && source.text(values[values.len() - 1]) == "false";
        let skipped = if says_not_found { values.len() - 1 } else { 0 };
        types.iter().zip(values).skip(skipped).find_map(|(kind, value)| {
            match wrong_value(kind, source.text(value)) {
                Some(wrong) => Some(Edit::new(value.byte_range(), wrong)),
                None => {
                    wrong_fields(source, value, |kind, right| wrong_value(source.text(kind), right))
                }
            }
        })
    }

    fn broken_statement(&self, source: &Source, node: Node) -> Option<Edit> {
        let text = source.text(node);
        let is_effect = expression_of(node).is_some_and(is_call) && !text.starts_with("panic(");
        let is_in_a_block =
            || node.parent().is_some_and(|it| matches!(it.kind(), "block" | "statement_list"));
        if (is_effect || stored_value(node).is_some()) && is_in_a_block() {
            return Some(Edit::new(node.byte_range(), format!("if false {{ {text} }}")));
        }
        None
    }

    fn other_body(&self, _source: &Source, function: &Function) -> Option<Edit> {
        let inside = function.body.start_byte() + 1;
        Some(Edit::new(inside..inside, " if true { panic(\"broken\") };"))
    }

    fn shows_a_crash(&self, output: &str) -> bool {
        output.lines().any(|line| line.starts_with("panic: ") || line.starts_with("fatal error: "))
    }
}

/// The type of each value that `function` returns.
fn result_types<'a>(source: &'a Source, function: Node) -> Vec<&'a str> {
    let Some(result) = function.child_by_field_name("result") else { return Vec::new() };
    if result.kind() != "parameter_list" {
        return vec![source.text(result)];
    }
    let mut types = Vec::new();
    for declaration in children(result) {
        let names = declaration.children_by_field_name("name", &mut declaration.walk()).count();
        types.extend(std::iter::repeat_n(source.field(declaration, "type"), names.max(1)));
    }
    types
}

/// An expression of the type `kind` that differs from `value`, if the lead knows one.
fn wrong_value(kind: &str, value: &str) -> Option<String> {
    if kind == "bool" {
        Some(format!("!({value})"))
    } else if kind == "string" {
        Some(format!("({value}) + \"x\""))
    } else if NUMBERS.split(' ').any(|number| number == kind) {
        Some(format!("({value}) + 1"))
    } else {
        let element = kind.strip_prefix("[]")?;
        Some(format!("append({kind}({value}), *new({element}))"))
    }
}
