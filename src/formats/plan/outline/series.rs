//! Lists the runs of siblings that could be a plan's tasks, each with a score for how likely it is.

use std::collections::{HashMap, HashSet};

use super::numbering::Number;
use super::topics::{self, Topic};
use super::{Outline, Part, list_number};
use crate::formats::markdown::{Item, Lines, Row};
use crate::formats::plan::prose::file_paths;
use crate::formats::plan::tasks::table_rows;
use crate::model::path::Pattern;

/// The score from which a series is taken for the tasks, if it has no rival.
pub const LIKELY: i32 = 4;
/// The score of headings that call themselves steps.
pub const PLAIN_STEPS: i32 = 9;
/// The score from which a series is worth showing as a reading.
pub const POSSIBLE: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Headings with a word and a number, such as "Step 2".
    Labelled,
    /// Headings with a bare number.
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
    pub siblings: Vec<Sibling<'a>>,
    pub score: i32,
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

    fn files(self, outline: &Outline) -> Vec<Pattern> {
        file_paths::named(outline.document.prose(self.lines()).map(|(_, line)| line))
    }
}

impl<'a> Series<'a> {
    pub fn new(shape: Shape, holders: Vec<usize>, siblings: Vec<Sibling<'a>>, score: i32) -> Self {
        let size = siblings.iter().map(|sibling| sibling.lines().len()).sum();
        Self { shape, holders, siblings, score, size }
    }

    pub fn start(&self) -> usize {
        self.siblings[0].lines().start
    }

    pub fn end(&self) -> usize {
        self.siblings[self.siblings.len() - 1].lines().end
    }

    pub fn files(&self, outline: &Outline) -> HashSet<Pattern> {
        self.siblings.iter().flat_map(|sibling| sibling.files(outline)).collect()
    }

    pub fn is_of_parts(&self) -> bool {
        matches!(self.shape, Shape::Labelled | Shape::Numbered | Shape::Headings)
    }

    pub fn is_of_tasks(&self) -> bool {
        self.siblings[0].number().is_some_and(Number::is_task)
    }

    pub fn holds(&self, line: usize) -> bool {
        let next = self.siblings.partition_point(|sibling| sibling.lines().end <= line);
        self.siblings.get(next).is_some_and(|sibling| sibling.lines().contains(&line))
    }

    pub fn join(&mut self, other: Self) {
        self.holders.extend(other.holders);
        self.siblings.extend(other.siblings);
        self.score = self.score.max(other.score);
        self.size += other.size;
    }

    /// Replaces each sibling by those of `finer` that lie in it. One that holds none stays, so that
    /// its work is not lost. `finer` is in the document's order.
    pub fn refine(&mut self, finer: &[Sibling<'a>]) {
        for sibling in std::mem::take(&mut self.siblings) {
            let position = |line| finer.partition_point(|it| it.lines().start < line);
            match &finer[position(sibling.lines().start)..position(sibling.lines().end)] {
                [] => self.siblings.push(sibling),
                inside => self.siblings.extend(inside),
            }
        }
    }
}

/// Looks for series in one part of an outline.
pub struct Search<'a> {
    pub outline: &'a Outline<'a>,
    /// The part that the user says holds the tasks. Otherwise the whole document is searched.
    pub chosen: Option<usize>,
}

impl<'a> Search<'a> {
    /// Every possible series that is not one of checkboxes.
    pub fn without_checkboxes(&self) -> Vec<Series<'a>> {
        let mut found = Vec::new();
        for at in self.outline.within(self.chosen.unwrap_or(0)) {
            found.extend(self.of_parts(at));
            found.extend(self.of_list(at));
            found.extend(self.of_table(at));
        }
        found.retain(|series| series.score >= POSSIBLE);
        outermost(self.continued(found))
    }

    /// The topics of the part `at` and of those around it, from the nearest outwards.
    pub fn topics_over(&self, at: usize) -> impl Iterator<Item = Option<Topic>> {
        let inside = self.outline.outwards(at).take_while(|&over| Some(over) != self.chosen);
        let chosen = self.chosen.map(|_| Some(Topic::Steps));
        inside.map(|over| self.outline.parts[over].topic).chain(chosen)
    }

    /// What the headings over the part `at` add to a series in it. An error gives the topic that
    /// rules the series out.
    pub fn weight(&self, at: usize) -> Result<i32, Topic> {
        use Topic::{Aside, Checklist, Checks, Context, Done, Later, Tests};
        let known: Vec<Topic> = self.topics_over(at).flatten().collect();
        let is_no_work = |topic: &&Topic| matches!(topic, Aside | Checks | Tests | Later | Done);
        let is_about_context = |topic: &&Topic| matches!(topic, Context | Checklist);
        if let Some(topic) =
            known.iter().find(is_no_work).or(known.first().filter(is_about_context))
        {
            return Err(*topic);
        }
        let is_in_work = known.first().is_some_and(|topic| topic.is_work());
        let is_whole_plan = self.outline.parts[at].is_title && self.outline.is_called_a_plan();
        Ok(match self.topics_over(at).next().flatten() {
            Some(topic) => topic.weight(),
            None if is_in_work || is_whole_plan => Topic::Approach.weight(),
            None => 0,
        })
    }

    /// The series among the children of the part `at`.
    fn of_parts(&self, at: usize) -> Option<Series<'a>> {
        let all = self.outline.parts[at].children.iter().map(|&child| &self.outline.parts[child]);
        let children: Vec<&Part> = all.filter(|child| !child.is_title).collect();
        let weight = self.weight(at);
        let is_in_work = weight.is_ok_and(|weight| weight >= Topic::Changes.weight());
        let labelled = labelled(&children);
        let is_bare = |part: &&Part| part.number.as_ref().is_some_and(|it| it.word.is_empty());
        let numbered: Vec<&Part> = children.iter().copied().filter(is_bare).collect();
        // In "4. Build order", with phases under it, the number only counts a chapter.
        let holds_steps = |part: &&Part| {
            let steps = part.children.iter().filter(|&&child| self.outline.parts[child].is_step());
            part.topic.is_some_and(Topic::is_work) && steps.count() > 1
        };
        let is_one_chapter_the_work = numbered.iter().copied().filter(holds_steps).count() == 1
            && numbered
                .iter()
                .any(|part| matches!(part.topic, Some(Topic::Design | Topic::Context)));
        let (shape, mut parts) = if labelled.len() >= numbered.len().clamp(1, 2) {
            (Shape::Labelled, labelled)
        } else if is_one_chapter_the_work {
            return None;
        } else if numbered.len() > 1 && !are_chapters(&numbered, is_in_work) {
            (Shape::Numbered, if is_in_work { numbered } else { without_closing(numbered) })
        } else {
            (Shape::Headings, unnumbered(&children, is_in_work))
        };
        let first = *parts.first()?;
        let names_file = |part: &&Part| !file_paths::named([part.text.as_str()]).is_empty();
        let are_files = parts.iter().copied().filter(names_file).count() * 2 >= parts.len();
        let score = match (shape, weight) {
            (Shape::Labelled, Ok(weight)) if parts.len() == 1 => LIKELY + weight.min(1),
            (Shape::Labelled, Ok(weight)) => weight + if first.is_step() { PLAIN_STEPS } else { 5 },
            // Authors often put their steps under whichever heading happens to come before them.
            (Shape::Labelled, _) if first.number.as_ref().is_some_and(Number::is_task) => 6,
            (Shape::Labelled, Err(Topic::Context)) if first.is_step() => LIKELY,
            (Shape::Labelled, _) if first.is_step() => POSSIBLE,
            (_, Err(_)) => return None,
            _ if parts.len() == 1 && !(is_in_work && are_files) => return None,
            (_, Ok(weight)) if are_files => weight + 4,
            (Shape::Numbered, Ok(weight)) => weight + 3,
            (_, Ok(weight)) => weight,
        };
        if shape != Shape::Headings {
            // Work often follows the numbered steps without a number of its own.
            let taken: HashSet<usize> = parts.iter().map(|part| part.lines.start).collect();
            parts.extend(unnumbered(&children, is_in_work).into_iter().filter(|part| {
                let is_work = is_in_work && !Sibling::Part(part).files(self.outline).is_empty();
                part.lines.start > first.lines.start
                    && part.level == first.level
                    && !taken.contains(&part.lines.start)
                    && is_work
            }));
            parts.sort_by_key(|part| part.lines.start);
        }
        Some(self.series(shape, at, parts.into_iter().map(Sibling::Part).collect(), score))
    }

    /// The series of list items right under the part `at`, if none of them is a checkbox.
    fn of_list(&self, at: usize) -> Option<Series<'a>> {
        let document = self.outline.document;
        let items = document.items_in(self.outline.own_lines(at));
        let outer: Vec<&Item> = items.iter().filter(|item| item.parent.is_none()).collect();
        if outer.is_empty() || outer.iter().any(|item| item.checkbox.is_some()) {
            return None;
        }
        let is_step = |item: &&Item| {
            Number::of(&item.text.replace("**", "")).is_some_and(|it| it.is_step() && it.is_set_off)
        };
        let steps: Vec<&Item> = outer.iter().copied().filter(is_step).collect();
        let is_numbered = |item: &&Item| list_number(document, item).is_some();
        let numbered: Vec<&Item> = outer.iter().copied().filter(is_numbered).collect();
        let (shape, items, score) = if !numbered.is_empty() {
            (Shape::List, numbered, 2)
        } else if steps.len() > 1 {
            (Shape::List, steps, 3)
        } else {
            (Shape::Bullets, outer, 0)
        };
        let part = &self.outline.parts[at];
        let is_work = |&child: &usize| self.outline.parts[child].topic.is_some_and(Topic::is_work);
        let only_informs = matches!(part.topic, Some(Topic::Design | Topic::Files))
            || (part.is_title && part.children.iter().any(is_work));
        let weight = self.weight(at).ok()?;
        let score =
            if only_informs && self.chosen != Some(at) { score - 1 } else { score + weight };
        Some(self.series(shape, at, items.into_iter().map(Sibling::Item).collect(), score))
    }

    /// The rows of the tables right under the part `at`.
    fn of_table(&self, at: usize) -> Option<Series<'a>> {
        let rows = self.outline.document.rows_in(self.outline.own_lines(at));
        let head = rows.first()?;
        let tables = rows.chunk_by(|_, next| !next.is_head);
        let rows = tables.filter(|table| table[0].cells == head.cells).flat_map(|it| &it[1..]);
        let rows = rows.map(|row| Sibling::Row(row, head));
        let siblings: Vec<_> = rows.filter(|row| !row.text().is_empty()).collect();
        let score = match (table_rows::has_tasks(head), self.weight(at)) {
            (true, Ok(weight)) => LIKELY + weight,
            (true, Err(Topic::Context)) => LIKELY,
            (false, Ok(weight)) => weight - 1,
            (_, Err(_)) => return None,
        };
        (!siblings.is_empty()).then(|| self.series(Shape::Table, at, siblings, score))
    }

    /// A series gets one more point if most of its siblings name files.
    fn series(
        &self,
        shape: Shape,
        at: usize,
        siblings: Vec<Sibling<'a>>,
        score: i32,
    ) -> Series<'a> {
        let with_files = siblings.iter().filter(|it| !it.files(self.outline).is_empty()).count();
        let score = score + i32::from(with_files * 2 >= siblings.len());
        Series::new(shape, vec![at], siblings, score)
    }

    /// Joins each series to an earlier one whose numbering it continues under another heading.
    fn continued(&self, all: Vec<Series<'a>>) -> Vec<Series<'a>> {
        let rank = |sibling: &Sibling| match sibling {
            Sibling::Item(item) => Some(vec![list_number(self.outline.document, item)?]),
            _ => sibling.number().map(Number::rank),
        };
        let goes_on = |earlier: &Series, later: &Series| {
            let last = earlier.siblings.iter().rev().find_map(rank);
            match (later.shape, last, rank(&later.siblings[0])) {
                _ if later.start() < earlier.end() || later.score < LIKELY.min(earlier.score) => {
                    false
                }
                (Shape::Table, ..) => true,
                (Shape::Labelled, last, next) => later.is_of_tasks() || next > last,
                (_, Some(last), Some(next)) => matches!(last[..], [last] if next == [last + 1]),
                _ => false,
            }
        };
        let mut joined: Vec<Series> = Vec::new();
        let mut latest: HashMap<String, usize> = HashMap::new();
        for series in all {
            let kind = match series.siblings[0] {
                Sibling::Part(part) => part.number.as_ref().map(|it| format!("#{}", it.word)),
                Sibling::Item(_) => Some(String::new()),
                Sibling::Row(_, head) => table_rows::has_tasks(head).then(|| head.cells.join("|")),
            };
            match kind.as_ref().and_then(|kind| latest.get(kind)) {
                Some(&earlier) if goes_on(&joined[earlier], &series) => {
                    joined[earlier].join(series)
                }
                _ => {
                    latest.extend(kind.map(|kind| (kind, joined.len())));
                    joined.push(series);
                }
            }
        }
        joined
    }

    /// Joins series under sections of one kind, such as "Backend changes" and "Frontend changes",
    /// if they are about different files. Otherwise one may only repeat the other.
    pub fn with_halves_joined(&self, mut all: Vec<Series<'a>>) -> Vec<Series<'a>> {
        all.sort_by_key(Series::start);
        let mut joined: Vec<Series> = Vec::new();
        let mut latest: Option<(usize, HashSet<Pattern>)> = None;
        for series in all {
            if series.score < LIKELY {
                joined.push(series);
                continue;
            }
            let files = series.files(self.outline);
            match &mut latest {
                Some((earlier, known))
                    if self.are_halves(&joined[*earlier], &series)
                        && !(known.is_empty() || files.is_empty())
                        && known.is_disjoint(&files) =>
                {
                    known.extend(files);
                    joined[*earlier].join(series);
                }
                _ => {
                    latest = Some((joined.len(), files));
                    joined.push(series);
                }
            }
        }
        joined
    }

    /// Whether two likely series stand under sibling sections of the same kind.
    pub fn are_halves(&self, one: &Series, other: &Series) -> bool {
        let [a, b] = [one, other].map(|series| &self.outline.parts[series.holders[0]]);
        let is_alike = match a.topic {
            _ if a.topic != b.topic => false,
            // A much shorter series of the same steps only sums the other up.
            _ if one.shape == Shape::Labelled || other.shape == Shape::Labelled => {
                let word = |series: &Series| series.siblings[0].number().map(|it| it.word.clone());
                word(one) == word(other) && one.size.max(other.size) < 4 * one.size.min(other.size)
            }
            Some(Topic::Changes) => true,
            None | Some(Topic::Steps | Topic::Design | Topic::Files) => one.shape == other.shape,
            Some(_) => false,
        };
        is_alike
            && a.parent == b.parent
            && a.lines != b.lines
            && one.score.min(other.score) >= LIKELY
    }
}

/// The children with a word and a number, if that word is known to count work, or counts from 1.
fn labelled<'a>(children: &[&'a Part]) -> Vec<&'a Part> {
    let number = |part: &'a Part| {
        part.number.as_ref().filter(|number| !number.word.is_empty() && !number.is_no_work())
    };
    let mut ranks: HashMap<&str, Vec<Vec<u64>>> = HashMap::new();
    for number in children.iter().filter_map(|part| number(part)) {
        ranks.entry(&number.word).or_default().push(number.rank());
    }
    let is_counted = |ranks: &[Vec<u64>]| ranks.len() > 1 && ranks[0].first() <= Some(&1);
    let counts = |it: &Number| it.is_step() || is_counted(&ranks[it.word.as_str()]);
    let mut found: Vec<&Part> =
        children.iter().copied().filter(|part| number(part).is_some_and(counts)).collect();
    // A bold line before the first heading may only mention one of them.
    if found.iter().any(|part| part.level < super::LABEL_LEVEL) {
        found.retain(|part| part.level < super::LABEL_LEVEL);
    }
    found
}

/// Whether numbered headings are a document's chapters, as in "1. Context" and "2. Steps".
fn are_chapters(parts: &[&Part], is_in_work: bool) -> bool {
    use Topic::{Approach, Aside, Context, Steps};
    let opens_with_context = matches!(parts[0].topic, Some(Aside | Context));
    if is_in_work {
        return opens_with_context && parts.iter().any(|part| part.topic == Some(Steps));
    }
    let is_chapter = |part: &&&Part| matches!(part.topic, Some(Approach | Aside | Context | Steps));
    let chapters = parts.iter().filter(is_chapter).count();
    chapters * 4 > parts.len() || opens_with_context
}

/// Drops the chapters that close a numbered document, such as "8. Risks" and "9. Next steps". A
/// single one must be nothing but such a name, since a task's title may have the same word.
fn without_closing(mut parts: Vec<&Part>) -> Vec<&Part> {
    let is_work = |part: &&Part| {
        matches!(part.topic, None | Some(Topic::Changes | Topic::Tests | Topic::Design))
    };
    let end = parts.iter().rposition(is_work).map_or(parts.len(), |last| last + 1);
    let is_named_so =
        |part: &Part| part.number.as_ref().is_some_and(|it| topics::is_only_a_topic(&it.title));
    let is_long_run = parts.len() - end > 1 && end > parts.len() / 2;
    if is_long_run || parts[end..].iter().all(|part| is_named_so(part)) {
        parts.truncate(end);
    }
    parts
}

/// The children that could be tasks by their headings alone.
fn unnumbered<'a>(children: &[&'a Part], is_in_work: bool) -> Vec<&'a Part> {
    let could_be_work = |part: &&Part| match part.topic {
        None => !part.number.as_ref().is_some_and(Number::is_no_work),
        Some(Topic::Files | Topic::Later | Topic::Done) => false,
        Some(Topic::Changes | Topic::Tests) => is_in_work,
        Some(_) => is_in_work && !topics::is_only_a_topic(&part.text),
    };
    children.iter().copied().filter(could_be_work).collect()
}

/// Drops the series that only detail one sibling of a likely series. Where the outer one merely
/// groups the inner ones, it takes their siblings for its own.
fn outermost(all: Vec<Series<'_>>) -> Vec<Series<'_>> {
    let mut kept: Vec<Series> = Vec::new();
    let mut finer: HashMap<usize, Vec<Sibling>> = HashMap::new();
    let mut outers: Vec<usize> = Vec::new();
    for series in all {
        outers.retain(|&at| kept[at].end() > series.start());
        let Some(&at) = outers.iter().find(|&&at| kept[at].holds(series.start())) else {
            if series.is_of_parts() && series.score >= LIKELY {
                outers.push(kept.len());
            }
            kept.push(series);
            continue;
        };
        let outer = &mut kept[at];
        let is_counted = matches!(series.shape, Shape::Labelled | Shape::Numbered);
        let runs_through = series.holders.len() > 1 || series.shape == Shape::Labelled;
        let only_groups = series.is_of_tasks()
            || (outer.shape == Shape::Headings && runs_through && series.siblings.len() > 1)
            || (outer.siblings.len() == 1 && is_counted);
        let inner = finer.entry(at).or_default();
        let is_free = inner.last().is_none_or(|last| last.lines().end <= series.start());
        if only_groups && is_free && !outer.is_of_tasks() {
            outer.score = outer.score.max(series.score);
            inner.extend(&series.siblings);
            // Its later siblings may lie beyond the outer series.
            let beyond = series.siblings.iter().filter(|it| it.lines().start >= outer.end());
            let beyond: Vec<_> = beyond.copied().collect();
            outer.siblings.extend(beyond);
        }
    }
    for (at, finer) in finer {
        kept[at].refine(&finer);
    }
    kept
}
