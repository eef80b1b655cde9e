//! Reads a sentence that says which steps are finished, such as "Phases 1–3 and 5 are implemented".

use super::progress;
use crate::formats::pattern::pattern;
use crate::formats::plan::words;

/// The longest range that is believed. A longer one is a date or the like.
const LONGEST_RANGE: u32 = 30;

/// The word, in lower case, and the id of each step that `line` calls finished.
pub fn finished(line: &str) -> Vec<(String, String)> {
    let line = line.replace(['*', '`'], "");
    let mut found = Vec::new();
    // After a comma, a number may go on with a list. Anything else starts another statement.
    let line = pattern!(r", (\p{L}{3}|[^\x00-\x7F])").replace_all(&line, ";$1");
    for statement in pattern!(r"[;；。，|→]|\. |->| [—–-] ").split(&line) {
        let is_denied = words::has_one_of(statement, words::PARTLY)
            || words::has_one_of(statement, words::UNDER_WAY);
        if progress::may_say_done(statement) && !is_denied {
            found.extend(steps_in(statement));
        }
    }
    found
}

fn steps_in(statement: &str) -> Vec<(String, String)> {
    let mention = pattern!(
        r"(\p{Latin}+|\p{Cyrillic}+|阶段|階段|步骤|フェーズ|ステップ) ?((?:\d{1,2}|\b[A-H])\b(?:(?: ?[-–~〜/,、&+] ?| and )(?:\d{1,2}|[A-H])\b)*)(\.\d)?"
    );
    let mut found = Vec::new();
    for mention in mention.captures_iter(statement).filter(|it| it.get(3).is_none()) {
        let word = mention[1].to_lowercase();
        let singular = word.strip_suffix('s').filter(|it| words::is_one_of(it, words::STEP));
        let word = singular.unwrap_or(&word);
        // A key such as `M1` is the id as a whole.
        let is_key =
            mention[1].chars().all(|c| c.is_ascii_uppercase()) && !mention[0].contains(' ');
        let prefix = if is_key { &mention[1] } else { "" };
        found.extend(
            ids(&mention[2]).into_iter().map(|id| (word.to_owned(), format!("{prefix}{id}"))),
        );
    }
    found
}

/// The ids in a list such as `1–3, 5`.
fn ids(list: &str) -> Vec<String> {
    let mut found = Vec::new();
    for piece in pattern!(r"[/,、&+]| and ").split(list) {
        let ends: Vec<&str> = piece.split(['-', '–', '~', '〜']).map(str::trim).collect();
        match ends[..] {
            [one] => found.push(one.to_owned()),
            [first, last] => match (first.parse::<u32>(), last.parse::<u32>()) {
                (Ok(first), Ok(last)) if last <= first + LONGEST_RANGE => {
                    found.extend((first..=last).map(|id| id.to_string()));
                }
                _ => found.extend(
                    ('A'..='H')
                        .map(String::from)
                        .filter(|id| (first..=last).contains(&id.as_str())),
                ),
            },
            _ => {}
        }
    }
    found
}
