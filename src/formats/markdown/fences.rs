//! Mends code fences that CommonMark pairs otherwise than their author meant.

use crate::formats::pattern::pattern;

struct Mark<'a> {
    at: usize,
    /// The line up to the end of its backticks or tildes.
    bare: &'a str,
    run: &'a str,
    language: &'a str,
}

impl Mark<'_> {
    fn could_close(&self, open: &Self) -> bool {
        self.run.starts_with(open.run)
    }
}

/// Rewrites fence lines in place, if one of the two usual mistakes explains every fence.
pub fn mend(lines: &mut [&str]) {
    let fence = pattern!(r"^(\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}|~{3,}))\s*([^`]*)$");
    let marks: Vec<Mark> = (0..lines.len())
        .filter(|&at| lines[at].contains("```") || lines[at].contains("~~~"))
        .filter_map(|at| {
            let (_, [bare, run, language]) = fence.captures(lines[at])?.extract();
            Some(Mark { at, bare, run, language: language.trim() })
        })
        .collect();
    for (at, line) in nested(&marks).or_else(|| closed_with_text(&marks)).unwrap_or_default() {
        lines[at] = line;
    }
}

/// A fence quoted inside another of the same length: the inner one is blanked.
fn nested<'a>(marks: &[Mark<'a>]) -> Option<Vec<(usize, &'a str)>> {
    let (mut open, mut edits) = (Vec::<&Mark>::new(), Vec::new());
    for mark in marks {
        let is_inner = match open.last() {
            Some(outer) if !mark.could_close(outer) => continue,
            Some(_) if mark.language.is_empty() => open.pop().is_some() && !open.is_empty(),
            _ => {
                open.push(mark);
                open.len() > 1
            }
        };
        if is_inner {
            edits.push((mark.at, ""));
        }
    }
    open.is_empty().then_some(edits)
}

/// Closing fences to which a formatter has added the language `text`.
fn closed_with_text<'a>(marks: &[Mark<'a>]) -> Option<Vec<(usize, &'a str)>> {
    let (mut open, mut edits) = (None, Vec::new());
    for mark in marks {
        match open {
            None => open = Some(mark),
            Some(outer) if mark.could_close(outer) && matches!(mark.language, "" | "text") => {
                edits.push((mark.at, mark.bare));
                open = None;
            }
            Some(_) => {}
        }
    }
    open.is_none().then_some(edits)
}
