//! A series: a run of siblings that could be a plan's tasks, with the evidence that it is.

use super::numbering::Number;
use super::{Outline, Part};
use crate::formats::markdown::{Item, Lines, Row};
use crate::formats::plan::prose::file_paths;
use crate::formats::plan::tasks::table_rows;
use crate::model::path::Pattern;

/// How much speaks for a series, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It has the shape of a list, and that is all. It is shown in a refusal, and never taken.
    Shape,
    /// It is taken if nothing else could be the tasks, and with a warning.
    Weak,
    /// It looks like work, but may be only a part of it.
    Fair,
    /// It looks like the whole work, or like a summary of it.
    Likely,
    /// It calls itself the work.
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Headings or list items with a word for a piece of work and a number, such as "Step 2".
    Steps,
    /// Headings with any other number, or that name files.
    Numbered,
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
    pub evidence: Evidence,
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
    pub fn new(
        shape: Shape,
        holders: Vec<usize>,
        siblings: Vec<Sibling<'a>>,
        evidence: Evidence,
    ) -> Self {
        let size = siblings.iter().map(|sibling| sibling.lines().len()).sum();
        Self { shape, holders, siblings, evidence, size }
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

    /// Adds `other`, which stands after it.
    pub fn join(&mut self, other: Self) {
        self.holders.extend(other.holders);
        self.siblings.extend(other.siblings);
        self.evidence = self.evidence.max(other.evidence);
        self.size += other.size;
    }

    /// Takes `finer` in the place of the siblings that hold them. A sibling that holds none stays, so
    /// that its work is not lost.
    pub fn refine(&mut self, finer: Vec<Sibling<'a>>) {
        let finer = Self::new(self.shape, Vec::new(), finer, self.evidence);
        self.siblings.retain(|sibling| !finer.touches(sibling.lines()));
        self.siblings.extend(finer.siblings);
        self.siblings.sort_by_key(|sibling| sibling.lines().start);
    }
}
