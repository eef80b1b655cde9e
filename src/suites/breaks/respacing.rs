//! Changes the spacing of changed lines, which leaves the code's behaviour as it is.
//!
//! A test that checks the code's text would notice every break, and so seem strong. It notices this
//! change too, and that gives it away.

use super::changed::ChangedSource;
use crate::suites::source::syntax::{is_comment, walk};

/// The file with one more space after each opening parenthesis, and wherever a space is between
/// two tokens, on its changed lines.
pub fn of(source: &ChangedSource) -> String {
    let text = source.new.all_text();
    let mut respaced = String::new();
    let mut copied = 0;
    walk(source.new.root(), |node| {
        if !source.touches(node) || source.is_test(node) {
            return false;
        }
        // Within these, a space is part of the value.
        let is_whole = ["string", "jsx", "regex", "char", "rune", "template"]
            .iter()
            .any(|it| node.kind().contains(it));
        if node.child_count() > 0 && !is_whole && !is_comment(node) {
            return true;
        }
        let end = node.end_byte();
        let ends_a_line = text[..end].ends_with('\n');
        if end > copied && !ends_a_line && (node.kind() == "(" || text[end..].starts_with(' ')) {
            respaced += &text[copied..end];
            respaced.push(' ');
            copied = end;
        }
        false
    });
    respaced + &text[copied..]
}
