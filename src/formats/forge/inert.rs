//! Keeps a forge from acting on text that the lead posts or commits.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use regex::Regex;

use crate::formats::pattern::pattern;

/// It has no width, and no forge reads a name, a number or a command across it.
const WORD_JOINER: char = '\u{2060}';

/// `text` as it reads, but unable to notify anybody, to close or name an issue, to run one of
/// GitLab's quick actions, or to pass for one of the lead's marks.
pub fn inert(text: &str) -> String {
    without_commands(&without_names(text))
}

/// As [`inert`]. A forge reads no names in a block of code, so those stay fit to be copied.
pub fn inert_markdown(markdown: &str) -> String {
    let mut text = String::new();
    let mut from = 0;
    for (event, block) in Parser::new(markdown).into_offset_iter() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event {
            text += &without_names(&markdown[from..block.start]);
            from = block.end;
            text += &markdown[block];
        }
    }
    without_commands(&(text + &without_names(&markdown[from..])))
}

fn without_names(text: &str) -> String {
    let mention = pattern!(r"((?:^|[^A-Za-z0-9])@)([A-Za-z0-9_-])");
    let number = pattern!(r"([#!]|\b(?i:g[hl])-)(\d)");
    let closing_an_address = pattern!(
        r"(?i)\b(clo|fi|resol|reop|imple)((?:s|x|v|en|ment)[a-z]*\W+(?:issues?\W+)?https?://)"
    );
    [mention, number, closing_an_address].into_iter().fold(text.to_owned(), joined)
}

fn without_commands(text: &str) -> String {
    let quick_action = pattern!(r"(?m)^([ \t]*/)([A-Za-z])");
    [quick_action, pattern!(r"(<!)(--)")].into_iter().fold(text.to_owned(), joined)
}

/// Puts the joiner between the two groups of each match. One match may hide the next.
fn joined(mut text: String, pattern: &Regex) -> String {
    while pattern.is_match(&text) {
        text = pattern.replace_all(&text, format!("${{1}}{WORD_JOINER}${{2}}")).into_owned();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_forge_acts_on_is_broken_up() {
        for expected in [
            "@|bob, (@|shop/team) and @|-@|all",
            "fixes #|1, closes a/b#|2, GH-|3, GL-|5 and !|4",
            "Fi|xes: https://forge.example/a/b/issues/1",
            "clo|sing issue http://forge.example/a/b/-/issues/1",
            "/|merge\n  /|close\n// and a/b",
            "<!|-- exec-lead: fixed c1 -->",
            "a@b.example, # Heading, C#, fix it, see https://forge.example",
        ] {
            let made = inert(&expected.replace('|', ""));
            assert_eq!(made.replace(WORD_JOINER, "|"), expected);
            assert_eq!(inert(&made), made);
        }
        let markdown = inert_markdown("@a\n```\n+@cache #1\n/merge\n```\n#1");
        assert_eq!(markdown.replace(WORD_JOINER, "|"), "@|a\n```\n+@cache #1\n/|merge\n```\n#|1");
    }
}
