//! Compares two versions of a file line by line, and takes single hunks back.

use std::ops::Range;
use std::sync::Arc;

use similar::{Algorithm, DiffTag};

use super::edit::{Edit, PlannedBreak};
use crate::model::breaks::BreakKind;
use crate::model::path::RepoPath;

/// The extensions of programming languages that the lead cannot parse.
const OTHER_LANGUAGES: &str = "bash c cc clj cpp cs cxx dart erl ex exs fs groovy h hpp hs java jl \
    kt lua m ml mm nim php pl pm ps1 r rb scala sh sql svelte swift tcl vb vue zig zsh";
const PROSE: [&str; 4] = ["md", "rst", "adoc", "mdx"];
/// How a line starts that is only a comment, in one language or another.
const COMMENT_STARTS: [&str; 7] = ["# ", "#!", "//", "/*", "* ", "*/", "-- "];

/// A run of changed lines.
pub struct Hunk {
    /// The new lines, counted from 0.
    pub rows: Range<usize>,
    /// Where those lines lie in the new text.
    pub bytes: Range<usize>,
    /// Where the lines that they replace lie in the old text.
    pub old_bytes: Range<usize>,
}

pub fn between(old: &str, new: &str) -> Vec<Hunk> {
    let old_lines: Vec<_> = old.split_inclusive('\n').collect();
    let new_lines: Vec<_> = new.split_inclusive('\n').collect();
    let old_starts = starts_of(&old_lines);
    let new_starts = starts_of(&new_lines);
    let mut hunks = Vec::new();
    let mut old_row = 0;
    let mut new_row = 0;
    for operation in similar::capture_diff_slices(Algorithm::Patience, &old_lines, &new_lines) {
        let old_end = old_row + operation.old_range().len();
        let new_end = new_row + operation.new_range().len();
        if operation.tag() != DiffTag::Equal {
            hunks.push(Hunk {
                rows: new_row..new_end,
                bytes: new_starts[new_row]..new_starts[new_end],
                old_bytes: old_starts[old_row]..old_starts[old_end],
            });
        }
        old_row = old_end;
        new_row = new_end;
    }
    hunks
}

/// Where each line starts, and where the last one ends.
fn starts_of(lines: &[&str]) -> Vec<usize> {
    let mut starts = vec![0];
    for line in lines {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    starts
}

/// A break for each hunk of a file that the lead cannot parse, unless it changes only comments.
pub fn taken_back(path: &RepoPath, old: &str, new: String) -> Vec<PlannedBreak> {
    let extension = path.file_name().rsplit_once('.').map_or("", |(_, extension)| extension);
    if new.is_empty() || PROSE.contains(&extension) {
        return Vec::new();
    }
    let is_code = new.starts_with("#!") || OTHER_LANGUAGES.split(' ').any(|it| it == extension);
    let kind = if is_code { BreakKind::Hunk } else { BreakKind::Data };
    let new: Arc<str> = new.into();
    let mut breaks = Vec::new();
    for hunk in between(old, &new) {
        let old_text = &old[hunk.old_bytes];
        if words_of_code(old_text) != words_of_code(&new[hunk.bytes.clone()]) {
            breaks.push(PlannedBreak::new(path, &new, kind, Edit::new(hunk.bytes, old_text)));
        }
    }
    breaks
}

fn words_of_code(text: &str) -> Vec<&str> {
    let is_comment = |line: &str| {
        matches!(line, "#" | "*") || COMMENT_STARTS.iter().any(|start| line.starts_with(start))
    };
    text.lines().filter(|line| !is_comment(line.trim())).flat_map(str::split_whitespace).collect()
}
