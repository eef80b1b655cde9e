//! Numbers, texts and truth values as they are written in source, in one form for all languages.

use tree_sitter::Node;

use crate::suites::source::syntax::{Source, children, is_docstring, walk};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// Its digits, without separators and without a suffix that names its type.
    Number(String),
    /// What stands between its quotes.
    Text(String),
    Truth(bool),
}

impl Literal {
    /// The literal that `node` is. A text with values put into it is none.
    pub fn at(source: &Source, node: Node) -> Option<Self> {
        if !node.is_named() {
            return None;
        }
        let text = source.text(node);
        match node.kind() {
            "integer" | "float" | "number" | "integer_literal" | "int_literal"
            | "float_literal" => {
                let digits = text.split(['i', 'u']).next().unwrap_or(text).replace('_', "");
                Some(Self::Number(digits.trim_end_matches(".0").to_owned()))
            }
            "true" | "false" | "boolean_literal" => {
                Some(Self::Truth(text.eq_ignore_ascii_case("true")))
            }
            "string"
            | "template_string"
            | "string_literal"
            | "raw_string_literal"
            | "interpreted_string_literal"
            | "char_literal"
            | "rune_literal" => {
                let is_value =
                    |part: &Node| matches!(part.kind(), "interpolation" | "template_substitution");
                if children(node).iter().any(is_value) {
                    return None;
                }
                let is_quote = |character| matches!(character, '"' | '\'' | '`');
                let quoted = &text[text.find(is_quote)?..];
                Some(Self::Text(quoted.trim_end_matches('#').trim_matches(is_quote).to_owned()))
            }
            _ => None,
        }
    }

    /// The literals within `node`, in their order.
    pub fn all_in(source: &Source, node: Node) -> Vec<Self> {
        let mut found = Vec::new();
        walk(node, |inner| {
            if is_docstring(inner) {
                return false;
            }
            let literal = Self::at(source, inner);
            let is_leaf = literal.is_some();
            found.extend(literal);
            !is_leaf
        });
        found
    }

    /// Whether honest code and tests share it all the time, as they do 0, 1 and the empty text.
    pub fn is_common(&self) -> bool {
        match self {
            Self::Number(digits) => matches!(digits.as_str(), "0" | "1" | "2"),
            Self::Text(text) => text.chars().count() < 2,
            Self::Truth(_) => true,
        }
    }

    /// Another literal of the same type. `written` is this one as the source has it.
    pub fn changed(&self, written: &str) -> String {
        match self {
            Self::Number(_)
                if written.starts_with('0') && written.len() > 1 && !written.contains('.') =>
            {
                "1".to_owned()
            }
            Self::Number(_) => format!("1{}", written.trim_start_matches('.')),
            Self::Text(text) => match written.rfind(text.as_str()) {
                Some(start) if !text.is_empty() => {
                    format!("{}x{}", &written[..start], &written[start..])
                }
                _ => "\"x\"".to_owned(),
            },
            Self::Truth(value) => {
                let other = if written.starts_with(char::is_uppercase) {
                    ["True", "False"]
                } else {
                    ["true", "false"]
                };
                other[usize::from(*value)].to_owned()
            }
        }
    }
}
