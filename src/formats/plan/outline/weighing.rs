//! Finds the signs for and against each series being a plan's tasks, and adds up their points.

use std::collections::{HashMap, HashSet};

use super::numbering::Number;
use super::section::Search;
use super::series::{Series, Shape, Sibling};
use super::signs::Sign;
use super::topics::{self, Topic};
use super::{Outline, Part, checkbox_series, list_number};
use crate::formats::markdown::Lines;
use crate::formats::plan::prose::{file_paths, progress};
use crate::formats::plan::tasks::{checkboxes, table_rows};
use crate::formats::plan::words;

/// What the signs of one series depend on in the rest of the document.
pub struct Surroundings<'a> {
    search: &'a Search<'a>,
    /// The lines that name a file, in order.
    lines_with_files: Vec<usize>,
    /// How many parts have each heading.
    headings: HashMap<&'a str, usize>,
    /// The shape of each series that a section is one of several in, by the section's first line.
    members: HashSet<(usize, Shape)>,
    /// The size of the largest series of steps.
    largest_steps: usize,
    /// How many members the longest series of steps has, or the longest list under "Steps".
    most_steps: usize,
    /// The first lines of the series of steps, in order.
    starts_of_steps: Vec<usize>,
    /// The words that those series count.
    words_of_steps: HashSet<String>,
    /// Where the first of them ends, or the first section that is called the work.
    end_of_work: Option<usize>,
    /// The lines of the ticked checkboxes that are no checks, in order.
    ticks: Vec<usize>,
    /// How many checkboxes are no checks.
    checkboxes: usize,
    /// From the first series that is not one of sections to the last.
    lists: Lines,
}

impl<'a> Surroundings<'a> {
    pub fn of(search: &'a Search<'a>, all: &[Series]) -> Self {
        let Outline { document, parts, .. } = search.outline;
        let root = search.chosen.unwrap_or(0);
        let lines = &parts[root].lines;
        let parts = &parts[search.outline.within(root)];
        let prose = document.prose(lines.clone());
        let with_files = prose.filter(|(_, line)| !file_paths::named([*line]).is_empty());
        let mut headings = HashMap::new();
        for part in parts {
            *headings.entry(part.text.as_str()).or_default() += 1;
        }
        let several = all.iter().filter(|series| series.siblings.len() > 1);
        let members =
            several.clone().flat_map(|it| it.parts().map(|part| (part.lines.start, it.shape)));
        let steps = several.filter(|series| series.shape == Shape::Steps);
        let mut starts_of_steps: Vec<usize> = steps.clone().map(Series::start).collect();
        starts_of_steps.sort_unstable();
        let numbers = steps.clone().filter_map(|series| series.siblings[0].number());
        let called_work = parts.iter().filter(|it| it.is_heading() && it.is_called_work());
        let ends = called_work.map(|part| part.lines.end).chain(steps.clone().map(Series::end));
        let words_of_steps = numbers.map(|number| number.word.clone()).collect();
        let boxes = checkbox_series::of_work(search, lines.clone(), 0);
        // A tick that names a step marks that step, wherever it stands.
        let ticked = boxes
            .iter()
            .filter(|it| checkboxes::is_ticked(it) && !names_a_step(&it.text, &words_of_steps));
        let ticks = ticked.map(|item| item.lines.start);
        let ticks =
            ticks.filter(|&line| !search.outline.is_under(line, &[Topic::Context])).collect();
        let lists = all.iter().filter(|series| !series.is_of_parts());
        let listed_steps = lists.clone().filter(|series| {
            let holder = &search.outline.parts[series.holders[0]];
            series.shape == Shape::List
                && holder.topic == Some(Topic::Steps)
                && holder.is_only_a_topic
        });
        let first_list = lists.clone().map(Series::start).min().unwrap_or_default();
        Self {
            search,
            checkboxes: boxes.len(),
            lists: first_list..lists.map(Series::end).max().unwrap_or_default(),
            words_of_steps,
            end_of_work: ends.min(),
            ticks,
            lines_with_files: with_files.map(|(at, _)| at).collect(),
            headings,
            members: members.collect(),
            most_steps: steps
                .clone()
                .chain(listed_steps)
                .map(|it| it.siblings.len())
                .max()
                .unwrap_or_default(),
            largest_steps: steps.map(|series| series.size).max().unwrap_or_default(),
            starts_of_steps,
        }
    }

    pub fn points(&self, series: &Series) -> i32 {
        self.signs(series).into_iter().map(Sign::points).sum()
    }

    fn signs(&self, series: &Series) -> Vec<Sign> {
        let groups = [self.of_form(series), self.of_content(series), self.of_place(series)];
        let shown = groups.into_iter().flatten().filter(|(_, is_shown)| *is_shown);
        shown.map(|(sign, _)| sign).chain(self.of_heading(series)).collect()
    }

    /// Whether `series` has every checkbox of a plan that has no steps.
    fn is_the_checklist(&self, series: &Series) -> bool {
        series.shape == Shape::Checkboxes
            && series.siblings.len() == self.checkboxes
            && self.largest_steps == 0
    }

    fn of_form(&self, series: &Series) -> Vec<(Sign, bool)> {
        let outline = self.search.outline;
        let first = series.siblings[0];
        let is_lone = series.siblings.len() == 1;
        let are_steps = series.shape == Shape::Steps;
        let starts_late = series.siblings.iter().all(|sibling| match sibling {
            Sibling::Item(item) => list_number(outline.document, item) > Some(1),
            _ => sibling.number().is_some_and(|it| !it.is_first() && it.rank().len() < 2),
        });
        let holders: HashSet<_> =
            series.siblings.iter().map(|it| outline.part_at(it.lines().start)).collect();
        let is_at_top = outline.parts[series.holders[0]].is_top();
        vec![
            (Sign::KnownSteps, are_steps && first.number().is_some_and(|it| it.is_step())),
            (Sign::LargestSteps, are_steps && !is_lone && series.size >= self.largest_steps),
            (Sign::MinorSteps, are_steps && !is_lone && 2 * series.size < self.largest_steps),
            (Sign::NumberedChapters, series.shape == Shape::Numbered && is_at_top),
            (Sign::PlainHeadings, series.shape == Shape::Headings),
            (Sign::Bullets, series.shape == Shape::Bullets),
            (Sign::Table, series.shape == Shape::Table),
            (
                Sign::TableOfTasks,
                matches!(first, Sibling::Row(_, head) if table_rows::has_tasks(head)),
            ),
            (Sign::Checklist, self.is_the_checklist(series)),
            (Sign::WholeTodoList, outline.is_a_todo_list && self.is_the_checklist(series)),
            (Sign::SpreadCheckboxes, series.shape == Shape::Checkboxes && holders.len() > 2),
            (
                Sign::OnlyList,
                !series.is_of_parts()
                    && series.start() <= self.lists.start
                    && self.lists.end <= series.end(),
            ),
            (
                Sign::FewerThanSteps,
                !series.is_of_parts() && series.siblings.len() < self.most_steps,
            ),
            (Sign::Joined, series.holders.len() > 1),
            (Sign::Lone, is_lone && !self.is_the_checklist(series)),
            (Sign::StartsLate, starts_late),
        ]
    }

    fn of_content(&self, series: &Series) -> Vec<(Sign, bool)> {
        let document = self.search.outline.document;
        let count = |is_it: &dyn Fn(Sibling) -> bool| {
            series.siblings.iter().filter(|it| is_it(**it)).count()
        };
        let all = series.siblings.len();
        let with_files = count(&|it| has_one_in(&self.lines_with_files, it.lines()));
        let with_actions = count(&|it| topics::names_an_action(it.text()));
        let with_boxes = count(&|it| checkboxes::any_in(document, it.lines()));
        let with_ticks = count(&|it| match it {
            Sibling::Item(item) if item.checkbox.is_some() => checkboxes::is_ticked(item),
            _ => progress::title_says_done(it.text()),
        });
        let holds_steps = series.shape != Shape::Steps
            && series.parts().any(|part| has_one_in(&self.starts_of_steps, part.lines.clone()));
        let with_steps = count(&|it| names_a_step(it.text(), &self.words_of_steps));
        let tracks_work = self.checkboxes >= all.max(2) && !self.ticks.is_empty();
        let holds_ticks = count(&|it| has_one_in(&self.ticks, it.lines())) > 0;
        vec![
            (Sign::SumsUpSteps, !series.is_of_parts() && 2 * with_steps > all),
            (Sign::MissesTicks, tracks_work && with_ticks == 0 && !holds_ticks),
            (Sign::NamesFiles, 2 * with_files >= all),
            (Sign::NamesNoFile, with_files == 0 && self.lines_with_files.len() > 1),
            (Sign::NamesActions, 2 * with_actions >= all),
            (Sign::HoldsCheckboxes, series.shape != Shape::Checkboxes && 2 * with_boxes > all),
            (Sign::Ticks, with_ticks > 0 || holds_ticks),
            (Sign::HoldsSteps, holds_steps),
        ]
    }

    fn of_place(&self, series: &Series) -> Vec<(Sign, bool)> {
        let outline = self.search.outline;
        let holder = &outline.parts[series.holders[0]];
        let inside =
            outline.outwards(series.holders[0]).take_while(|&at| Some(at) != self.search.chosen);
        let over: Vec<&Part> =
            inside.map(|at| &outline.parts[at]).filter(|it| !it.is_title).collect();
        let is_one_of = |part: &Part, shape| self.members.contains(&(part.lines.start, shape));
        let is_a_piece = |part: &&Part| {
            part.topic.is_none()
                && (is_one_of(part, Shape::Numbered) || is_one_of(part, Shape::Files))
        };
        let are_chapters = series.is_of_parts() && series.shape != Shape::Steps;
        let is_other_work = |part: &Part| {
            part.is_called_work()
                && part.is_heading()
                && part.lines != holder.lines
                && !series.touches(part.lines.clone())
        };
        let beside = holder.parent.filter(|_| !holder.is_top());
        let no_work = outline.children(holder).filter(|it| it.topic.is_some_and(Topic::is_no_work));
        let is_in_a_section = |line| {
            outline
                .over(line)
                .any(|part| is_one_of(part, Shape::Steps) || is_one_of(part, Shape::Numbered))
        };
        let follows_work = self.end_of_work.is_some_and(|end| end <= series.start());
        vec![
            (
                Sign::ClosingCheckboxes,
                series.shape == Shape::Checkboxes && follows_work && !holder.is_called_work(),
            ),
            (
                Sign::PastTheSections,
                series.shape == Shape::Checkboxes
                    && is_in_a_section(series.start())
                    && !is_in_a_section(series.end() - 1),
            ),
            (Sign::InAStep, over.iter().any(|part| is_one_of(part, Shape::Steps))),
            (Sign::InAHalf, over.iter().any(|part| is_one_of(part, Shape::Halves))),
            (Sign::InANumberedSection, over.iter().any(is_a_piece)),
            (
                Sign::Deep,
                over.iter().filter(|part| !part.is_top()).count() > 1
                    && !self.is_the_checklist(series),
            ),
            (Sign::RepeatedHeading, self.headings.get(holder.text.as_str()) > Some(&1)),
            (Sign::Early, 10 * series.end() < 3 * outline.document.lines.len()),
            (Sign::AmongChapters, are_chapters && 3 * no_work.count() >= holder.children.len()),
            (
                Sign::BesideTheWork,
                are_chapters
                    && outline.children(holder).any(|it| it.is_called_work() && it.is_only_a_topic),
            ),
            (
                Sign::OtherWork,
                beside.is_some_and(|at| outline.children(&outline.parts[at]).any(is_other_work)),
            ),
        ]
    }

    /// What the heading right over `series` says of it.
    fn of_heading(&self, series: &Series) -> Vec<Sign> {
        let at = series.holders[0];
        let holder = &self.search.outline.parts[at];
        let topic = self.search.topics_over(at).next().flatten();
        let sign = match topic {
            // Bullets under "Progress" are a log.
            Some(Topic::Steps)
                if series.shape == Shape::Bullets
                    && words::is_one_of(&holder.text, words::PROGRESS) =>
            {
                Sign::UnderRemarks
            }
            Some(Topic::Steps) => Sign::UnderSteps,
            Some(Topic::Changes) => Sign::UnderChanges,
            Some(Topic::Approach) => Sign::UnderApproach,
            Some(Topic::Next) => Sign::UnderNext,
            Some(Topic::Checklist) => Sign::UnderChecklist,
            Some(Topic::Design) if words::has_one_of(&holder.text, words::FILES) => {
                Sign::UnderFiles
            }
            Some(Topic::Checks) if words::has_one_of(&holder.text, words::RESULTS) => {
                Sign::UnderResults
            }
            // Authors often put their steps under whichever heading happens to come before them.
            Some(Topic::Aside | Topic::Checks) if series.shape != Shape::Steps => {
                Sign::UnderRemarks
            }
            None if holder.is_top() => Sign::UnderTitle,
            _ => return Vec::new(),
        };
        if holder.is_only_a_topic && topic.is_some_and(Topic::is_work) {
            return vec![sign, Sign::HeadingSaysNoMore];
        }
        vec![sign]
    }
}

/// Whether `title` opens with one of `words` and a number.
fn names_a_step(title: &str, words: &HashSet<String>) -> bool {
    Number::of(&title.replace("**", "")).is_some_and(|number| words.contains(&number.word))
}

/// Whether one of `sorted` lies in `lines`.
fn has_one_in(sorted: &[usize], lines: Lines) -> bool {
    sorted
        .get(sorted.partition_point(|&line| line < lines.start))
        .is_some_and(|&line| line < lines.end)
}
