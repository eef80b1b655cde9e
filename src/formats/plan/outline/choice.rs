//! Chooses the series that is a plan's tasks, or refuses and shows the readings.

use std::cmp::Reverse;

use super::section::Search;
use super::series::{Series, Shape, Sibling};
use super::weighing::Surroundings;
use super::{Outline, candidates, finer};
use crate::error::{Error, Place, Result};
use crate::formats::humanize::counted;
use crate::formats::one_line::{clipped, one_line};
use crate::formats::plan::errors::{UNCLEAR, no_plan};
use crate::formats::suggestion::suggestion;
use crate::model::failure::first_few;

/// A series with fewer points is not even shown in a refusal.
const POSSIBLE: i32 = -9;
/// A series with fewer points is never taken.
const PLAUSIBLE: i32 = -1;
/// What a series needs if it has no checkboxes, steps or files, and its own file is not called a plan.
pub const LIKELY: i32 = 4;
/// A series with this many points plainly calls itself the work.
pub const PLAIN: i32 = 9;
/// A series that is ahead by fewer points than this is not clearly the likelier.
const CLEAR_LEAD: i32 = 2;
/// The same, for two lists of which no heading says what they are.
const WIDE_LEAD: i32 = 9;

/// How many of the likeliest series are compared, and how many a refusal shows.
const COMPARED: usize = 12;
const SHOWN: usize = 4;

/// A series, cut into tasks.
pub struct Reading<'a> {
    pub series: Series<'a>,
    pub points: i32,
}

pub struct Choice<'a> {
    pub taken: Reading<'a>,
    /// The others that were compared, the likeliest first.
    pub others: Vec<Reading<'a>>,
}

/// Every series of `search`, the likeliest first, and the longest first among equals.
fn ranked<'a>(search: &Search<'a>) -> Vec<Reading<'a>> {
    let all = candidates::all(search);
    let surroundings = Surroundings::of(search, &all);
    let points: Vec<i32> = all.iter().map(|series| surroundings.points(series)).collect();
    let mut ranked: Vec<_> =
        all.into_iter().zip(points).map(|(series, points)| Reading { series, points }).collect();
    ranked.sort_by_key(|reading| Reverse((reading.points, reading.series.size)));
    ranked
}

/// The series that is clearly likelier than every other.
pub fn likeliest<'a>(file: &str, outline: &'a Outline<'a>) -> Result<Choice<'a>> {
    let search = Search { outline, chosen: None };
    let mut all = ranked(&search);
    all.truncate(COMPARED);
    all.retain(|reading| reading.points >= POSSIBLE);
    for reading in &mut all {
        reading.series = finer::cut(&search, &reading.series);
    }
    if all.is_empty() {
        return Err(no_plan(file));
    }
    let taken = all.remove(0);
    let rivals: Vec<_> = all.iter().filter(|other| is_a_rival(outline, other, &taken)).collect();
    let is_a_plan = outline.is_called_a_plan
        || taken.series.is_marked_as_work()
        || taken.series.siblings.iter().all(|it| !it.files(outline).is_empty());
    let needed = if is_a_plan { PLAUSIBLE } else { LIKELY };
    if taken.points >= needed && rivals.is_empty() {
        return Ok(Choice { taken, others: all });
    }
    let shown = [&taken].into_iter().chain(rivals).take(SHOWN);
    Err(unclear(file, outline, &Vec::from_iter(shown.map(|reading| &reading.series))))
}

/// Whether the user must choose between `other` and `best`. If both plainly call themselves the
/// work, the plan tells of it twice, and either will do.
fn is_a_rival(outline: &Outline, other: &Reading, best: &Reading) -> bool {
    // Under headings in an unknown language, a list of decisions can look much like one of steps.
    let is_unnamed = |it: &Reading| outline.parts[it.series.holders[0]].topic.is_none();
    let are_alike = [other, best].iter().all(|it| it.series.shape == Shape::List && is_unnamed(it));
    let needed = if are_alike { WIDE_LEAD } else { CLEAR_LEAD };
    best.points - other.points < needed
        && other.points < PLAIN
        && !other.series.overlaps(&best.series)
}

/// The likeliest series in each section that has one of `names`, as one series. A section that
/// holds none is itself a task.
pub fn in_sections<'a>(
    file: &str,
    outline: &'a Outline<'a>,
    names: &[String],
) -> Result<Choice<'a>> {
    let mut chosen = Vec::new();
    for name in names {
        chosen.extend(parts_named(file, outline, name)?);
    }
    chosen.sort_unstable();
    let mut all: Option<Series> = None;
    for at in chosen {
        let part = &outline.parts[at];
        if all.as_ref().is_some_and(|all| all.end() > part.lines.start) {
            continue;
        }
        let search = Search { outline, chosen: Some(at) };
        let mut found = ranked(&search);
        // What stands right under the heading comes before anything deeper.
        let is_direct = |it: &Series| it.holders.contains(&at) || it.shape == Shape::Checkboxes;
        found.sort_by_key(|reading| !is_direct(&reading.series));
        let series = match found.first() {
            Some(reading) => finer::cut(&search, &reading.series),
            None => Series::new(Shape::Headings, vec![at], vec![Sibling::Part(part)]),
        };
        match &mut all {
            Some(all) => all.join(series),
            None => all = Some(series),
        }
    }
    let series = all.ok_or_else(|| no_plan(file))?;
    // The user has called them the tasks.
    Ok(Choice { taken: Reading { series, points: PLAIN }, others: Vec::new() })
}

/// Only the letters and digits of `text`, in lower case.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The parts that are called `name`, with or without their number.
fn parts_named(file: &str, outline: &Outline, name: &str) -> Result<Vec<usize>> {
    let wanted = letters(name);
    let is_named = |at: &usize| {
        let part = &outline.parts[*at];
        let after_number = part.number.as_ref().map(|number| number.title.as_str());
        let before_colon = part.text.split([':', '：']).next();
        let names = [Some(part.text.as_str()), after_number, before_colon];
        names.into_iter().flatten().any(|name| letters(name) == wanted)
    };
    let found: Vec<usize> = (0..outline.parts.len()).filter(is_named).collect();
    if found.is_empty() || wanted.is_empty() {
        let known: Vec<_> = outline.parts.iter().take(40).map(|part| part.text.as_str()).collect();
        return Err(Error::input(format!("there is no section called `{}`", one_line(name)))
            .at(Place::new(file, 1))
            .hint(one_line(&suggestion(name, &known))));
    }
    Ok(found)
}

/// The names of the sections that hold `series`, each once.
fn section_names(outline: &Outline, series: &Series) -> Vec<String> {
    let names = series.holders.iter().map(|&at| one_line(&outline.parts[at].text));
    names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// The flags that pick `series`. `None` if the names of its sections would pick something else.
pub fn flags(outline: &Outline, series: &Series) -> Option<String> {
    let names = section_names(outline, series);
    let picked = in_sections("", outline, &names).ok()?.taken.series;
    let starts = |it: &Series| Vec::from_iter(it.siblings.iter().map(|it| it.lines().start));
    let flag = |name: &String| format!("--section={}", shlex::try_quote(name).unwrap_or_default());
    (starts(&picked) == starts(series))
        .then(|| names.iter().map(flag).collect::<Vec<_>>().join(" "))
}

/// Such as `3 numbered headings under "Changes"`.
pub fn describe(outline: &Outline, series: &Series) -> String {
    let count = series.siblings.len();
    let what = match series.siblings[count / 2] {
        Sibling::Item(item) if item.checkbox.is_some() && count == 1 => "1 checkbox".to_owned(),
        Sibling::Item(item) if item.checkbox.is_some() => format!("{count} checkboxes"),
        Sibling::Item(_) => counted(count, "list item"),
        Sibling::Row(..) => counted(count, "table row"),
        Sibling::Part(_) => counted(count, "section"),
    };
    let names = section_names(outline, series);
    let quoted: Vec<_> = names.iter().map(|name| format!("\"{}\"", clipped(name, 60))).collect();
    format!("{what} under {}", first_few(&quoted))
}

fn unclear(file: &str, outline: &Outline, readings: &[&Series]) -> Error {
    let described: Vec<_> = readings.iter().map(|series| describe(outline, series)).collect();
    let message = format!("{UNCLEAR}: they could be the {}", described.join(", or the "));
    let mut fault = Error::input(message).at(Place::new(file, readings[0].start() + 1));
    for series in readings {
        let titles: Vec<_> =
            series.siblings.iter().map(|it| format!("\"{}\"", clipped(it.text(), 50))).collect();
        let line = series.start() + 1;
        let titles = first_few(&titles);
        fault = fault.hint(match flags(outline, series) {
            Some(flags) => format!("{flags} takes, from line {line}: {titles}"),
            None => format!(
                "to take these, from line {line}, give them a heading of their own: {titles}"
            ),
        });
    }
    fault
        .hint("give --section to `plan` or `new`, once for each section; in a handoff, it is `plan_sections`")
        .hint("or have an agent write the plan: git exec-lead new ITEM --from PATH --convert")
}
