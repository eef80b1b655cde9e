//! Parses a Markdown document into what readers look for, by line: headings, list items, tables and
//! code.

mod fences;

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::node::MAX_DEPTH;
use super::pattern::pattern;

/// A range of lines, counted from 0.
pub type Lines = Range<usize>;

/// `text` without the colour codes of a document that was saved from a terminal, which would hide its
/// headings. Every line stays where it is.
///
/// `console::strip_ansi_codes` will not do: after an unfinished `ESC ]`, it drops the rest of the text.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    pattern!(r"\x1b\[[0-9;:]*m").replace_all(text, "")
}

pub struct Heading {
    /// From the heading up to the next heading of the same or a higher level.
    pub lines: Lines,
    pub level: usize,
    pub text: String,
    parent: Option<usize>,
}

/// An item of a list.
pub struct Item {
    pub lines: Lines,
    /// The index of the item that holds it.
    pub parent: Option<usize>,
    /// The character in its checkbox, which is a space if the box is empty. `None` if it has no
    /// box.
    pub checkbox: Option<char>,
    /// Its first line after the checkbox, joined with the lines that only continue that one.
    pub text: String,
    /// The lines after `text`.
    pub rest: Lines,
}

/// A fenced code block.
pub struct Fence {
    pub lines: Lines,
    pub language: String,
}

/// A row of a table.
pub struct Row {
    pub line: usize,
    pub is_head: bool,
    pub cells: Vec<String>,
}

#[derive(Default)]
pub struct Document<'a> {
    pub lines: Vec<&'a str>,
    pub headings: Vec<Heading>,
    pub items: Vec<Item>,
    pub fences: Vec<Fence>,
    /// The rows of all tables.
    pub rows: Vec<Row>,
    /// The line at which parsing stopped because lists nest too deeply, if it did.
    pub too_deep: Option<usize>,
    /// For each line, whether it is in a code block or in HTML, such as a comment.
    quoted: Vec<bool>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Self {
        let lines: Vec<&str> =
            text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).collect();
        let source = repaired_source(&lines);
        let starts: Vec<usize> = source.match_indices('\n').map(|(at, _)| at + 1).collect();
        let line_of = |byte: usize| starts.partition_point(|&start| start <= byte);
        let mut document = Self { quoted: vec![false; lines.len()], lines, ..Self::default() };
        let mut open_items = Vec::new();
        for (event, bytes) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            let tag = match event {
                Event::Start(tag) => tag,
                Event::End(TagEnd::Item) => {
                    open_items.pop();
                    continue;
                }
                _ => continue,
            };
            // A block's bytes may start or end in the white space of a neighbouring line.
            let block = &source[bytes.clone()];
            let start = bytes.end - block.trim_start().len();
            let block = block.trim();
            let last = document.lines.len().saturating_sub(1);
            let lines = line_of(start).min(last)..line_of(start + block.len()).min(last) + 1;
            match tag {
                Tag::Heading { level, .. } => document.add_heading(lines, level as usize, block),
                Tag::Item if open_items.len() == MAX_DEPTH => {
                    document.too_deep = Some(lines.start);
                    break;
                }
                Tag::Item => {
                    document.items.push(parse_item(lines, open_items.last().copied(), block));
                    open_items.push(document.items.len() - 1);
                }
                Tag::CodeBlock(kind) => {
                    document.quoted[lines.clone()].fill(true);
                    if let CodeBlockKind::Fenced(language) = kind {
                        document.fences.push(Fence { lines, language: language.to_lowercase() });
                    }
                }
                Tag::HtmlBlock => document.quoted[lines].fill(true),
                Tag::TableHead | Tag::TableRow => {
                    let is_head = tag == Tag::TableHead;
                    document.rows.push(Row { line: lines.start, is_head, cells: Vec::new() });
                }
                Tag::TableCell => {
                    if let Some(row) = document.rows.last_mut() {
                        row.cells.push(block.to_owned());
                    }
                }
                _ => {}
            }
        }
        document.close_headings();
        document
    }

    fn add_heading(&mut self, lines: Lines, level: usize, block: &str) {
        // CommonMark takes a bold note with a rule right under it for a heading, but its author did
        // not.
        if block.starts_with('#') || (lines.len() == 2 && !block.starts_with("**")) {
            let text = heading_text(block.lines().next().unwrap_or_default());
            let last = self.headings.len().checked_sub(1);
            let mut above = std::iter::successors(last, |&at| self.headings[at].parent);
            let parent = above.find(|&at| self.headings[at].level < level);
            self.headings.push(Heading { lines, level, text, parent });
        }
    }

    /// Sets where each heading's section ends.
    fn close_headings(&mut self) {
        let mut next_at_level = [self.lines.len(); 7];
        for heading in self.headings.iter_mut().rev() {
            heading.lines.end = next_at_level[heading.level];
            next_at_level[heading.level..].fill(heading.lines.start);
        }
    }

    pub fn title(&self) -> &str {
        self.headings.first().map_or("", |heading| &heading.text)
    }

    pub fn all_lines(&self) -> Lines {
        0..self.lines.len()
    }

    pub fn is_quoted(&self, line: usize) -> bool {
        self.quoted[line]
    }

    /// These lines as written, without their common indent or the blank lines and rules around them.
    pub fn text(&self, lines: Lines) -> String {
        let is_filler = |line: &&str| matches!(line.trim(), "" | "---");
        let lines = &self.lines[lines];
        let start = lines.iter().position(|line| !is_filler(line)).unwrap_or_default();
        let end = lines.iter().rposition(|line| !is_filler(line)).map_or(0, |last| last + 1);
        let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let kept = lines[start..end].iter();
        let common = kept.clone().filter(|line| !line.trim().is_empty()).map(indent).min();
        let dedented = kept.map(|line| line.get(common.unwrap_or(0)..).unwrap_or("").trim_end());
        dedented.collect::<Vec<_>>().join("\n")
    }

    /// Those of `lines` that are neither code nor HTML, each with its number.
    pub fn prose(&self, lines: Lines) -> impl Iterator<Item = (usize, &'a str)> {
        lines.filter(|&at| !self.quoted[at]).map(|at| (at, self.lines[at]))
    }

    pub fn headings_in(&self, lines: Lines) -> &[Heading] {
        starting_in(&self.headings, lines, |heading| heading.lines.start)
    }

    pub fn items_in(&self, lines: Lines) -> &[Item] {
        starting_in(&self.items, lines, |item| item.lines.start)
    }

    pub fn fences_in(&self, lines: Lines) -> &[Fence] {
        starting_in(&self.fences, lines, |fence| fence.lines.start)
    }

    pub fn rows_in(&self, lines: Lines) -> &[Row] {
        starting_in(&self.rows, lines, |row| row.line)
    }

    pub fn has_heading(&self, text: &Regex) -> bool {
        self.headings.iter().any(|heading| text.is_match(&heading.text))
    }

    /// The headings that `line` lies under, from the nearest outwards.
    pub fn headings_over(&self, line: usize) -> impl Iterator<Item = &Heading> {
        let nearest = self.headings_in(0..line).last();
        std::iter::successors(nearest, |heading| self.headings.get(heading.parent?))
            .filter(move |heading| heading.lines.contains(&line))
    }

    /// The sections within `lines` that are opened by a heading or a bold label that matches
    /// `name`. Each includes its opening line. A section inside another is not listed again.
    pub fn sections_named(&self, lines: Lines, name: &Regex) -> Vec<Lines> {
        let mut parts: Vec<Lines> = Vec::new();
        for (at, line) in self.prose(lines.clone()) {
            if parts.last().is_some_and(|part| part.contains(&at)) {
                continue;
            }
            let end = match self.headings_in(at..at + 1).first() {
                Some(heading) => name.is_match(&heading.text).then_some(heading.lines.end),
                None => {
                    label(line).filter(|(text, _)| name.is_match(text)).map(|_| self.label_end(at))
                }
            };
            parts.extend(end.map(|end| at..end.min(lines.end)));
        }
        parts
    }

    /// Where the section of the label at line `at` ends. A label in a list item covers that item.
    /// One with a value on the same line covers its paragraph. Any other covers the lines up to the
    /// next label, heading or rule.
    fn label_end(&self, at: usize) -> usize {
        if let Some(item) = self.items_in(at..at + 1).first() {
            return item.lines.end;
        }
        let value = label(self.lines[at]).map_or("", |(_, value)| value.trim());
        let is_paragraph = !value.is_empty() && !value.ends_with(':');
        let opens_another = |&(at, line): &(usize, &str)| {
            pattern!(r"^(?:(?:- \[.\] )?\*\*|---)").is_match(line)
                || (is_paragraph && line.trim().is_empty())
                || !self.headings_in(at..at + 1).is_empty()
        };
        let mut rest = self.prose(at + 1..self.lines.len());
        rest.find(opens_another).map_or(self.lines.len(), |(end, _)| end)
    }
}

/// Those of `all`, which is sorted by `start`, that start within `lines`.
fn starting_in<T>(all: &[T], lines: Lines, start: impl Fn(&T) -> usize) -> &[T] {
    let from = &all[all.partition_point(|one| start(one) < lines.start)..];
    &from[..from.partition_point(|one| start(one) < lines.end)]
}

/// The text to give to the parser. It has the same line numbers, but not the front matter, HTML
/// tags and broken fences that would hide the structure that the author meant.
fn repaired_source(lines: &[&str]) -> String {
    let mut lines = lines.to_vec();
    if matches!(lines[..], ["---", second, ..] if pattern!("^[A-Za-z_-]+:").is_match(second)) {
        let end = lines[1..].iter().position(|line| *line == "---").map_or(0, |end| end + 2);
        lines[..end].fill("");
    }
    for line in &mut lines {
        // `<details>` and its like would swallow every line up to the next blank one.
        if pattern!(r"^\s*</?[A-Za-z]").is_match(line) && !line.contains("-->") {
            *line = "";
        }
    }
    fences::repair(&mut lines);
    lines.join("\n").replace('\u{a0}', " ")
}

/// A heading's words, without its hashes and bold marks.
pub fn heading_text(line: &str) -> String {
    let text = line.trim().trim_start_matches('#');
    let unclosed = text.trim_end_matches('#');
    let text = if unclosed.ends_with(' ') { unclosed } else { text };
    text.replace("**", "").trim().to_owned()
}

/// The name and the value of a line like `**Goal:** text` or `- **Goal**: text`.
pub fn label(line: &str) -> Option<(&str, &str)> {
    let (name, value) =
        line.trim_start_matches([' ', '-', '>']).strip_prefix("**")?.split_once("**")?;
    Some((name.trim_end_matches([':', '：']), value.trim_start_matches([':', '：', ' '])))
}

fn parse_item(lines: Lines, parent: Option<usize>, block: &str) -> Item {
    let opening = pattern!(
        r"^(?:[-*+]|\d+[.)])\s*(?:\\?\[( *| ?[xX+✓✔✅] ?|[-~/!>?])\\?\](?:$|\s|([^(\[:])))?"
    );
    let mut block = block.lines();
    let first = block.next().unwrap_or_default();
    let found = opening.captures(first);
    let part = |group| found.as_ref().and_then(|found| found.get(group));
    let checkbox = part(1).map(|held| held.as_str().trim().chars().next().unwrap_or(' '));
    let start = part(2).map(|next| next.start()).or(part(0).map(|all| all.end())).unwrap_or(0);
    let is_wrapped = |line: &&str| {
        !pattern!(r"^\s*(?:$|[-*+_#>|]|```|~~~|\d+[.)]\s|[A-Z][A-Za-z ]{1,20}:)").is_match(line)
    };
    let text: Vec<&str> =
        [&first[start..]].into_iter().chain(block.take_while(is_wrapped)).map(str::trim).collect();
    let rest = (lines.start + text.len()).min(lines.end)..lines.end;
    Item { lines, parent, checkbox, text: text.join(" "), rest }
}
