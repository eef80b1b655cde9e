//! A break as an edit of one file's text.

use std::ops::Range;
use std::sync::Arc;

use crate::model::breaks::{Break, BreakKind};
use crate::model::path::RepoPath;

/// A break is shown with at most this many lines on each side, and this many characters in a line.
const SHOWN_LINES: usize = 5;
const SHOWN_WIDTH: usize = 160;

/// Puts `text` in the place of the bytes in `range`.
#[derive(Clone)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

/// A break that can be tried.
pub struct PlannedBreak {
    pub change: Break,
    /// All breaks of a file share its text.
    file_text: Arc<str>,
    edit: Edit,
    /// Adds the function that `edit` calls, if it calls one.
    pub(super) helper: Option<Edit>,
}

impl PlannedBreak {
    pub(super) fn new(file: &RepoPath, text: &Arc<str>, kind: BreakKind, edit: Edit) -> Self {
        let Range { start, end } = edit.range;
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let is_whole_lines = start == line_start && (start == end || text[..end].ends_with('\n'));
        let rest_of_line =
            if is_whole_lines { "" } else { text[end..].lines().next().unwrap_or("") };
        let start_of_line = &text[line_start..start];
        let before = format!("{start_of_line}{}{rest_of_line}", &text[start..end]);
        let after = format!("{start_of_line}{}{rest_of_line}", edit.text);
        let same_lines =
            before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count();
        let change = Break {
            file: file.clone(),
            line: text[..start].matches('\n').count() + 1 + same_lines,
            function: None,
            kind,
            before: shortened(&before, same_lines),
            after: shortened(&after, same_lines),
            is_reserve: kind.is_reserve(),
        };
        Self { change, file_text: text.clone(), edit, helper: None }
    }

    /// The whole file, with the break in it.
    pub fn broken_text(&self) -> String {
        let mut edits: Vec<&Edit> = self.helper.iter().chain([&self.edit]).collect();
        edits.sort_by_key(|edit| edit.range.start);
        let mut text = self.file_text.to_string();
        for edit in edits.into_iter().rev() {
            text.replace_range(edit.range.clone(), &edit.text);
        }
        text
    }
}

/// A few lines of `text`, after the first `skipped`.
fn shortened(text: &str, skipped: usize) -> String {
    let cut = |line: &str| {
        let start: String = line.chars().take(SHOWN_WIDTH).collect();
        if start.len() < line.len() { start + "…" } else { start }
    };
    let mut lines: Vec<_> = text.lines().skip(skipped).take(SHOWN_LINES).map(cut).collect();
    if text.lines().nth(skipped + SHOWN_LINES).is_some() {
        lines.push("…".to_owned());
    }
    lines.join("\n")
}
