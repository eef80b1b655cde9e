//! The kinds of node that the grammars have in common, under one name or several.

use tree_sitter::Node;

use crate::suites::source::syntax::{children, is_comment, is_docstring};

/// The statements of a block, without its comments. Any other node is its own only statement.
pub fn statements(block: Node) -> Vec<Node> {
    if !matches!(block.kind(), "block" | "statement_block") {
        return vec![block];
    }
    let mut found = Vec::new();
    for child in children(block) {
        if child.kind() == "statement_list" {
            found.extend(children(child));
        } else {
            found.push(child);
        }
    }
    found.retain(|node| !is_comment(*node) && !is_docstring(*node));
    found
}

/// The condition of an `if`, or of an expression that chooses between two values.
pub fn condition_of(node: Node) -> Option<Node> {
    let condition = match node.kind() {
        "if_statement" | "if_expression" | "elif_clause" | "ternary_expression" => {
            node.child_by_field_name("condition")?
        }
        "conditional_expression" => node.named_child(1)?,
        "if_clause" => node.named_child(0)?,
        _ => return None,
    };
    match condition.kind() {
        "let_condition" | "let_chain" | "comment" => None,
        "parenthesized_expression" if condition.named_child_count() == 1 => {
            condition.named_child(0)
        }
        _ => Some(condition),
    }
}

pub fn is_call(node: Node) -> bool {
    match node.kind() {
        "call" | "call_expression" => true,
        "await" | "await_expression" | "try_expression" | "expression_list" => {
            node.named_child(0).is_some_and(|inner| inner.kind().starts_with("call"))
        }
        _ => false,
    }
}

/// The value that `node` stores in a field or an element, if it is such an assignment.
pub fn stored_value(node: Node) -> Option<Node> {
    const PLACES: [&str; 7] = [
        "attribute",
        "subscript",
        "member_expression",
        "subscript_expression",
        "field_expression",
        "selector_expression",
        "index_expression",
    ];
    if !matches!(node.kind(), "assignment" | "assignment_expression" | "assignment_statement") {
        return None;
    }
    let mut target = node.child_by_field_name("left")?;
    if target.kind() == "expression_list" {
        target = target.named_child(0)?;
    }
    if PLACES.contains(&target.kind()) { node.child_by_field_name("right") } else { None }
}

/// The one expression that the statement `node` consists of.
pub fn expression_of(node: Node) -> Option<Node> {
    if node.kind() == "expression_statement" { node.named_child(0) } else { None }
}
