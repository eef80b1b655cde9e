//! Reads the YAML between the two rules at the top of a Markdown file.

use crate::error::Result;
use crate::formats::markdown::Document;
use crate::formats::node::{Node, Value, yaml};
use crate::formats::pattern::pattern;

/// How many lines the front matter has, with both rules. 0 if there is none.
pub fn length(document: &Document) -> usize {
    let mut lines = document.lines.iter().map(|line| line.trim_end());
    if lines.next() != Some("---") {
        return 0;
    }
    lines.position(|line| line == "---").map_or(0, |last| last + 2)
}

/// Whether the front matter has `key`. This needs no valid YAML.
pub fn has(document: &Document, key: &str) -> bool {
    let mut lines = document.lines[..length(document)].iter();
    lines.any(|line| line.split_once(':').is_some_and(|(name, _)| name == key))
}

pub fn parse(file: &str, document: &Document) -> Result<Node> {
    let text = document.lines[..length(document).saturating_sub(1)].join("\n");
    // A plan that was copied from a web page has spaces that YAML does not take for spaces.
    let text = text.replace('\u{a0}', " ");
    // Backlog.md writes `assignee: @name`, which YAML forbids.
    yaml::parse(
        file,
        &pattern!(r"(?m)^(?:assignee|reporter):.*(?:\n\s*- .*)*").replace_all(&text, blank),
    )
}

/// As many line breaks as `found` has, so that the lines keep their numbers.
fn blank(found: &regex::Captures) -> String {
    found[0].matches('\n').collect()
}

/// The scalar under `key`. Empty for anything else.
pub fn text(node: &Node, key: &str) -> String {
    texts(node, key).into_iter().next().unwrap_or_default()
}

/// The scalars in the list under `key`.
pub fn texts(node: &Node, key: &str) -> Vec<String> {
    let items = match node.get(key) {
        Some(Node { value: Value::List(items), .. }) => items,
        other => other.map_or(&[][..], std::slice::from_ref),
    };
    let scalar = |item: &Node| match &item.value {
        Value::Text(text) => Some(text.trim().to_owned()),
        _ => None,
    };
    items.iter().filter_map(scalar).collect()
}
