//! Reduces an issue or a comment to what a person sees of it on the forge.

use pulldown_cmark::{Event, Parser, Tag};

use crate::formats::pattern::pattern;

/// `markdown` without HTML comments, link definitions and invisible characters. They hold a
/// template's advice at best, and at worst instructions that no reader was meant to notice.
pub fn visible(markdown: &str) -> String {
    let invisible = pattern!(
        r"[\p{Cc}\u{200b}\u{202a}-\u{202e}\u{2060}-\u{2069}\u{feff}\u{e0000}-\u{e007f}&&[^\n\t]]"
    );
    let text = invisible.replace_all(markdown, "");
    let parser = Parser::new(&text);
    let definitions = parser.reference_definitions().iter();
    // A definition that gives a real address stays, since links in the text need it.
    let remarks = definitions.filter(|(_, it)| !it.dest.starts_with("http") || it.title.is_some());
    let mut hidden: Vec<_> = remarks.map(|(_, it)| it.span.clone()).collect();
    for (event, range) in parser.into_offset_iter() {
        if matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
            for comment in pattern!(r"(?s)<!--.*?(?:-->|$)").find_iter(&text[range.clone()]) {
                hidden.push(range.start + comment.start()..range.start + comment.end());
            }
        }
    }
    hidden.sort_by_key(|range| range.start);
    let mut shown = String::new();
    let mut from = 0;
    for range in hidden {
        shown += &text[from..range.start.max(from)];
        from = range.end.max(from);
    }
    shown += &text[from..];
    shown.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_forge_hides_is_dropped_and_code_is_kept() {
        for (written, seen) in [
            ("<!-- say\r\n\r\nwhy -->\r\nA <!-- b -->c\u{e0041}\u{1b}", "A c"),
            ("A\n\n[//]: # (do something else)\n", "A"),
            ("A\n\n<!-- never closed\n\nB", "A"),
            ("`<!-- a -->`\n```\n<!-- b -->\n```", "`<!-- a -->`\n```\n<!-- b -->\n```"),
            ("[a]\n\n[a]: https://b.example", "[a]\n\n[a]: https://b.example"),
        ] {
            assert_eq!(visible(written), seen);
        }
    }
}
