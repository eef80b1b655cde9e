//! Makes the fields of a struct wrong, in a language with types.

use std::collections::HashMap;

use tree_sitter::Node;

use crate::suites::breaks::edit::Edit;
use crate::suites::source::syntax::{Source, children, walk};

/// Changes all the fields that it can of the first struct that `value` builds, so that a test of any
/// of them notices. `wrong` gives a wrong value for a type and a value. The types are those of the
/// structs in the same file.
pub fn wrong_fields(
    source: &Source,
    value: Node,
    wrong: impl Fn(Node, &str) -> Option<String>,
) -> Option<Edit> {
    let mut body = None;
    walk(value, |node| {
        if body.is_none() && matches!(node.kind(), "struct_expression" | "composite_literal") {
            body = node.child_by_field_name("body");
        }
        body.is_none()
    });
    let body = body?;
    let mut types = HashMap::new();
    walk(source.root(), |node| {
        if node.kind() == "field_declaration" {
            for name in node.children_by_field_name("name", &mut node.walk()) {
                types
                    .extend(node.child_by_field_name("type").map(|kind| (source.text(name), kind)));
            }
        }
        node.kind() != "block"
    });

    let mut text = source.text(body).to_owned();
    for field in children(body).into_iter().rev() {
        let parts = children(field);
        let Some((name, right)) = parts.first().zip(parts.last()) else { continue };
        let is_named = matches!(
            field.kind(),
            "keyed_element" | "field_initializer" | "shorthand_field_initializer"
        );
        let name = source.text(*name);
        if is_named
            && let Some(other) = types.get(name).and_then(|kind| wrong(*kind, source.text(*right)))
        {
            let start = field.start_byte() - body.start_byte();
            text.replace_range(
                start..start + field.byte_range().len(),
                &format!("{name}: {other}"),
            );
        }
    }
    if text == source.text(body) { None } else { Some(Edit::new(body.byte_range(), text)) }
}
