//! Reads a sentence that says which steps are finished, such as "Phases 1–3 and 5 are implemented".

use super::progress;
use crate::formats::pattern::pattern;
use crate::formats::plan::words;

/// The longest range that is believed. A longer one is a date or the like.
const LONGEST_RANGE: u32 = 30;

/// What "Phase 2" names: the word, in lower case, and the id.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StepName {
    pub word: String,
    pub id: String,
}

/// The steps that `line` calls finished.
pub fn finished(line: &str) -> Vec<StepName> {
    let line = line.replace(['*', '`'], "").replace('\u{a0}', " ");
    // After a comma, a number may go on with a list. Anything else starts another statement.
    let line = pattern!(r", (\p{L}{3}|[^\x00-\x7F])").replace_all(&line, ";$1");
    pattern!(r"[;；。，|→:：·]|\. |->| [—–-] ").split(&line).flat_map(finished_in).collect()
}

/// Only a statement that opens with steps and goes straight on to call them done is believed. Any
/// other may as well state a goal, or what a step waits for.
fn finished_in(statement: &str) -> Vec<StepName> {
    let mention = pattern!(
        r"^[\W_]*(?:and )?(\p{L}+?) ?((?:\d{1,2}|\b[A-H])\b(?:(?: ?[-–~〜/,、&+] ?| and )(?:\d{1,2}|[A-H])\b)*)( |$|[^\x00-\x7F])"
    );
    let mut found = Vec::new();
    let mut rest = statement;
    while let Some(named) = mention.captures(rest) {
        let after = &rest[named.get(2).map_or(0, |ids| ids.end())..];
        let Some(after) = after_done(after) else { break };
        // A key such as `M1` is the id as a whole.
        let is_key = named[1].chars().all(|c| c.is_ascii_uppercase())
            && !rest.contains(&format!("{} {}", &named[1], &named[2]));
        let prefix = if is_key { &named[1] } else { "" };
        let word = named[1].to_lowercase();
        let word =
            word.strip_suffix('s').filter(|it| words::is_one_of(it, words::STEP)).unwrap_or(&word);
        let name = |id| StepName { word: word.to_owned(), id: format!("{prefix}{id}") };
        found.extend(ids(&named[2]).into_iter().map(name));
        rest = after;
    }
    found.retain(|_| !words::has_one_of(statement, words::PARTLY));
    found
}

/// What follows if `text` opens with "done", "are complete" or the like.
fn after_done(text: &str) -> Option<&str> {
    let mut rest = text;
    loop {
        let word = pattern!(r"^\s*([\p{L}\p{M}]+|\S)").captures(rest)?;
        rest = &rest[word[0].len()..];
        if progress::is_done(&word[1]) {
            return Some(rest);
        }
        if !words::is_one_of(&word[1], words::LINKING_VERBS) {
            return None;
        }
    }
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
