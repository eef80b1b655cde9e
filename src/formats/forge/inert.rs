//! Keeps a forge from acting on text that the lead posts or commits.

use regex::Captures;

use crate::formats::pattern::pattern;

/// It has no width, and no forge reads a name, a number or a command across it.
const WORD_JOINER: char = '\u{2060}';

/// `text` as it reads, but unable to notify anybody, to close or name an issue, to run one of
/// GitLab's quick actions, or to pass for one of the lead's marks.
///
/// The first group of each pattern is where the joiner goes.
pub fn inert(text: &str) -> String {
    let active = [
        pattern!(r"(?m)((?:^|[^A-Za-z0-9])@)([A-Za-z0-9_-])"),
        pattern!(r"([#!]|\b(?i:gh)-)(\d)"),
        pattern!(
            r"(?i)\b(clo|fi|resol|reop|imple)((?:s|x|v|en|ment)[a-z]*\W+(?:issues?\W+)?https?://)"
        ),
        pattern!(r"(?m)^([ \t]*/)([A-Za-z])"),
        pattern!(r"(<!)(--)"),
    ];
    let join = |found: &Captures| format!("{}{WORD_JOINER}{}", &found[1], &found[2]);
    let mut text = text.to_owned();
    for pattern in active {
        text = pattern.replace_all(&text, join).into_owned();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_forge_acts_on_is_broken_up() {
        for expected in [
            "@|bob, (@|shop/team) and @|all",
            "fixes #|1, closes a/b#|2, GH-|3 and !|4",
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
    }
}
