//! Finds where a plan says in words or signs that work is finished, or put off.

use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::formats::plan::words;

const TICKS: [char; 4] = ['✅', '✔', '✓', '☑'];

/// Whether the value of a status says that the work is finished, as `✅` and `Done (2 May)` do.
pub fn is_done(value: &str) -> bool {
    let value = value.trim_matches(['*', '`', '_', ' ']);
    let mut clauses = pattern!(r"[,;.(（，。；—–|·・]| - |\d").split(value);
    let first = clauses.next().unwrap_or_default();
    let is_only_a_tick = first.contains(TICKS) && !first.contains(char::is_alphabetic);
    let first = first.trim_end().trim_end_matches(" on").trim_end_matches(" in");
    is_only_a_tick || value.eq_ignore_ascii_case("[x]") || words::is_one_of(first, words::DONE)
}

/// Whether `line` is a status that says so, such as `**Status:** done`.
pub fn line_says_done(line: &str) -> bool {
    status_in(line).is_some_and(status_is_done)
}

/// The value of `line`, if that is a status.
pub fn status_in(line: &str) -> Option<&str> {
    let (name, value) = line.split_once([':', '：', '—'])?;
    words::is_one_of(name, words::STATUS).then_some(value)
}

/// The value of the status on the line `at`. Under a heading such as "Status", it is the next line
/// of text.
pub fn status_at<'a>(document: &Document<'a>, at: usize) -> Option<&'a str> {
    let line = document.lines[at];
    if !words::is_one_of(line, words::STATUS) {
        return status_in(line);
    }
    let mut next = document.lines[at + 1..].iter().copied().take(3);
    next.find(|line| !line.trim().is_empty()).filter(|line| !line.starts_with('#'))
}

/// As [`is_done`], for a value that is known to be a status, and may go on as a sentence.
pub fn status_is_done(value: &str) -> bool {
    // A checkbox that says more than "Done" is about one piece of the work.
    if let Some(found) = pattern!(r"^- \[(.)\] (.*)").captures(value) {
        return found[1].eq_ignore_ascii_case("x") && is_done(&found[2]);
    }
    let first = value.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let sentence = pattern!(r"[.。] |。").split(value).next().unwrap_or_default();
    let opens_so = first.is_some_and(|word| words::is_one_of(word, words::DONE));
    says_all_done(value)
        || ((is_done(value) || opens_so) && !words::has_one_of(sentence, words::PARTLY))
}

/// Whether `text` opens as "All six phases are implemented and tested" does. Only a word that links them
/// may stand between the steps and "done", since any other could be "must" in some language.
pub fn says_all_done(text: &str) -> bool {
    let sentence = pattern!(r"[.。] |[。(（;]").split(text).next().unwrap_or_default();
    let mut rest = sentence.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let names_all_steps = rest.next().is_some_and(|word| words::is_one_of(word, words::ALL))
        && rest
            .by_ref()
            .take(3)
            .any(|word| words::is_one_of(word, words::STEPS) || words::is_one_of(word, "features"));
    let verdict = rest.find(|word| !words::is_one_of(word, words::LINKING_VERBS));
    names_all_steps
        && verdict.is_some_and(|word| words::is_one_of(word, words::DONE))
        && ![words::UNLESS, words::PARTLY].iter().any(|list| words::has_one_of(sentence, list))
}

/// The first picture in `title`, unless that is a usual sign for how far work has come.
pub fn icon(title: &str) -> Option<&str> {
    let picture = pattern!(r"[\p{Extended_Pictographic}--[✅✔☑❌⏳🚧🔄⬜🔲☐⏸🔜🟢🟡🔴⚠]]");
    picture.find(title).map(|found| found.as_str())
}

/// Whether `text` has a tick, or words that are struck out.
pub fn has_mark(text: &str) -> bool {
    text.contains(TICKS) || pattern!(r"~~\S.*~~|\[[xX]\]").is_match(text)
}

/// Whether `text` has a tick or a word for finished work, whatever it says with it.
pub fn hints_at_done(text: &str) -> bool {
    has_mark(text) || words::has_one_of(text, words::DONE)
}

/// As [`hints_at_done`], unless `text` denies it or makes it a condition.
pub fn may_say_done(text: &str) -> bool {
    hints_at_done(text) && !words::has_one_of(text, words::UNLESS)
}

/// Whether a title puts its work off, as in `Sync (deferred)`, or is struck out.
pub fn title_says_later(title: &str) -> bool {
    let mut remarks = pattern!(r"[(（\[][^()（）\[\]]{1,24}[)）\]]").find_iter(title);
    let puts_off = |remark: &str| {
        // In a script without spaces, a remark of this length can be a whole sentence.
        let is_short = remark.chars().filter(|&c| c >= '\u{3000}').count() < 12;
        (is_short && words::has_one_of(remark, words::LATER))
            || words::is_one_of(remark, words::DROPPED)
    };
    pattern!(r"^[# ]*~~.*~~").is_match(title) || remarks.any(|remark| puts_off(remark.as_str()))
}

/// Whether a title says so, as in `✅ Parser`, `Parser (done)` or `Parser — COMPLETE`.
pub fn title_says_done(title: &str) -> bool {
    let title = title.trim_start_matches(['#', '*', '-', ' ']);
    let unnumbered = pattern!(r"^\d[\d.]*\)? +").replace(title, "");
    let is_ticked = unnumbered.starts_with(TICKS) || unnumbered.to_lowercase().starts_with("[x]");
    let after_tick = title.rfind(TICKS).map_or("", |at| &title[at..]);
    let mut remarks = pattern!(r"[(\[（【—–|]| - ").split(title).skip(1);
    let is_remark_done = |remark: &str| {
        let remark = remark.split([')', ']', '）', '】']).next().unwrap_or_default();
        is_done(remark) || line_says_done(remark)
    };
    let shouts = pattern!(r"(\S*) (?:DONE|COMPLETED?)[ *.!]*$").captures(title);
    is_ticked
        || (is_done(after_tick)
            && !words::has_one_of(after_tick, words::PARTLY)
            && !after_tick.contains('❌'))
        || remarks.any(is_remark_done)
        || shouts.is_some_and(|it| !words::has_one_of(&it[1], words::PARTLY))
}
