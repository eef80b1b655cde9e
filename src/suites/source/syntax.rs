//! Parses source files into syntax trees, and walks them.

use tree_sitter::{Language, Node, Parser, Tree};

use crate::model::path::RepoPath;

/// A file's text and its syntax tree.
pub struct Source {
    text: String,
    tree: Tree,
}

impl Source {
    /// Picks the grammar by the extension of `path`. `None` for a language that the lead cannot
    /// parse.
    pub fn parse(path: &RepoPath, text: String) -> Option<Self> {
        let language: Language = match path.file_name().rsplit_once('.')?.1 {
            "py" => tree_sitter_python::LANGUAGE.into(),
            "rs" => tree_sitter_rust::LANGUAGE.into(),
            "go" => tree_sitter_go::LANGUAGE.into(),
            "java" => tree_sitter_java::LANGUAGE.into(),
            "ts" | "cts" | "mts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            "js" | "cjs" | "mjs" | "jsx" | "tsx" => tree_sitter_typescript::LANGUAGE_TSX.into(),
            _ => return None,
        };
        let mut parser = Parser::new();
        parser.set_language(&language).ok()?;
        let text = text.replace("\r\n", "\n");
        Some(Self { tree: parser.parse(&text, None)?, text })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    /// The whole file, with plain line feeds.
    pub fn all_text(&self) -> &str {
        &self.text
    }

    pub fn text(&self, node: Node) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of the child of `node` in `field`. Empty if there is no such child.
    pub fn field(&self, node: Node, field: &str) -> &str {
        node.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    /// The tokens of `node`, joined by single spaces. Comments and trailing commas are left out and
    /// single quotes become double quotes, so that running a formatter changes nothing.
    pub fn tokens(&self, node: Node) -> String {
        self.tokens_except(node, |_| false)
    }

    /// As [`Self::tokens`], without the nodes for which `left_out` is true.
    pub fn tokens_except(&self, node: Node, mut left_out: impl FnMut(Node) -> bool) -> String {
        let mut tokens = Vec::new();
        walk(node, |node| {
            if is_comment(node) || left_out(node) {
                return false;
            }
            // Text inside a string is not always a node of its own.
            let is_token = node.child_count() == 0 || node.kind() == "string_content";
            if is_token {
                let token = self.text(node);
                if matches!(token, ")" | "]" | "}") && tokens.last() == Some(&",") {
                    tokens.pop();
                }
                tokens.push(if token == "'" { "\"" } else { token });
            }
            !is_token
        });
        tokens.join(" ")
    }
}

pub fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}

/// The named children of `node`, which leaves out punctuation and keywords.
pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// Visits `top` and the nodes below it in the order of the text. It skips the children of a node
/// for which `enter` returns false. It does not recurse, because a member could nest a file deeply
/// enough to overflow the stack.
pub fn walk<'a>(top: Node<'a>, mut enter: impl FnMut(Node<'a>) -> bool) {
    let mut cursor = top.walk();
    loop {
        if enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// Whether the file is in a language that the lead can parse, and has a syntax error.
pub fn is_garbled(path: &RepoPath, text: String) -> bool {
    Source::parse(path, text).is_some_and(|source| source.root().has_error())
}

/// Whether `node` is a statement that is nothing but a string.
pub fn is_docstring(node: Node) -> bool {
    node.kind() == "expression_statement"
        && node.child_count() == 1
        && node.child(0).is_some_and(|it| it.kind() == "string")
}
