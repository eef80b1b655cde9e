//! A series: a run of siblings that could be a plan's tasks.

use super::numbering::Number;
use super::{Outline, Part};
use crate::formats::markdown::{Item, Lines, Row};
use crate::formats::plan::prose::file_paths;
use crate::formats::plan::tasks::table_rows;
use crate::model::path::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Headings with a word and a number, such as "Step 2".
    Steps,
    /// Headings with a number alone.
    Numbered,
    /// Headings that name files.
    Files,
    /// Headings such as "Backend changes" and "Frontend changes".
    Halves,
    Headings,
    Checkboxes,
    List,
    Bullets,
    Table,
}

/// What may be one task.
#[derive(Clone, Copy)]
pub enum Sibling<'a> {
    Part(&'a Part),
    Item(&'a Item),
    /// A row, with the head of its table.
    Row(&'a Row, &'a Row),
}

#[derive(Clone)]
pub struct Series<'a> {
    pub shape: Shape,
    /// The parts that hold it, by their index. There is at least one, and at least one sibling.
    pub holders: Vec<usize>,
    /// In the document's order.
    pub siblings: Vec<Sibling<'a>>,
    /// How many lines of the document it takes up.
    pub size: usize,
}

impl<'a> Sibling<'a> {
    pub fn lines(self) -> Lines {
        match self {
            Self::Part(part) => part.lines.clone(),
            Self::Item(item) => item.lines.clone(),
            Self::Row(row, _) => row.line..row.line + 1,
        }
    }

    pub fn text(self) -> &'a str {
        match self {
            Self::Part(part) => &part.text,
            Self::Item(item) => &item.text,
            Self::Row(row, head) => table_rows::title(row, head),
        }
    }

    pub fn number(self) -> Option<&'a Number> {
        match self {
            Self::Part(part) => part.number.as_ref(),
            _ => None,
        }
    }

    /// Whether a word stands with its number, as in "Phase 2".
    pub fn is_counted(self) -> bool {
        self.number().is_some_and(|number| !number.is_bare())
    }

    pub fn files(self, outline: &Outline) -> Vec<Pattern> {
        file_paths::named(outline.document.prose(self.lines()).map(|(_, line)| line))
    }
}

impl<'a> Series<'a> {
    pub fn new(shape: Shape, holders: Vec<usize>, siblings: Vec<Sibling<'a>>) -> Self {
        let size = siblings.iter().map(|sibling| sibling.lines().len()).sum();
        Self { shape, holders, siblings, size }
    }

    /// Those of its siblings that are sections.
    pub fn parts(&self) -> impl Iterator<Item = &'a Part> {
        self.siblings.iter().filter_map(|sibling| match sibling {
            Sibling::Part(part) => Some(*part),
            _ => None,
        })
    }

    pub fn start(&self) -> usize {
        self.siblings[0].lines().start
    }

    pub fn end(&self) -> usize {
        self.siblings[self.siblings.len() - 1].lines().end
    }

    /// Whether its own form says that it is work: it has boxes to tick, or a word counts it.
    pub fn is_marked_as_work(&self) -> bool {
        matches!(self.shape, Shape::Steps | Shape::Checkboxes) || self.siblings[0].is_counted()
    }

    pub fn is_of_parts(&self) -> bool {
        matches!(self.siblings[0], Sibling::Part(_))
    }

    pub fn is_of_tasks(&self) -> bool {
        self.siblings[0].number().is_some_and(Number::is_task)
    }

    pub fn holds(&self, line: usize) -> bool {
        self.touches(line..line + 1)
    }

    /// Whether one of its siblings shares a line with `lines`.
    pub fn touches(&self, lines: Lines) -> bool {
        let next = self.siblings.partition_point(|sibling| sibling.lines().end <= lines.start);
        self.siblings.get(next).is_some_and(|sibling| sibling.lines().start < lines.end)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        other.siblings.iter().any(|sibling| self.touches(sibling.lines()))
    }

    /// Adds `other`, which stands after it.
    pub fn join(&mut self, other: Self) {
        self.holders.extend(other.holders);
        self.siblings.extend(other.siblings);
        self.size += other.size;
    }
}
