//! Chooses the series that is a plan's tasks, or refuses and shows the readings.

use super::section::Search;
use super::series::{Evidence, Series, Shape, Sibling};
use super::topics::Topic;
use super::{Outline, candidates};
use crate::error::{Error, Place, Result};
use crate::formats::humanize::counted;

use crate::formats::one_line::{clipped, one_line};
use crate::formats::plan::errors::{UNCLEAR, no_plan};
use crate::formats::plan::tasks::checkboxes;
use crate::formats::suggestion::suggestion;
use crate::model::failure::first_few;

/// How many of the likeliest series are compared, and how many a refusal shows.
const COMPARED: usize = 12;
const SHOWN: usize = 4;

pub struct Choice<'a> {
    pub series: Series<'a>,
    /// The others that were compared, the likeliest first.
    pub losers: Vec<Series<'a>>,
}

/// The series that is clearly likelier than every other.
pub fn likeliest<'a>(file: &str, outline: &'a Outline<'a>) -> Result<Choice<'a>> {
    let mut all = candidates::all(&Search { outline, chosen: None });
    all.truncate(COMPARED);
    // The only list of a plan has no rival, whatever its heading says.
    if let [only] = &mut all[..]
        && !only.is_of_parts()
        && outline.is_called_a_plan()
    {
        only.evidence = only.evidence.max(Evidence::Weak);
    }
    let rivals_of = |at: usize| -> Vec<usize> {
        let others = (0..all.len()).filter(|&other| other != at);
        others.filter(|&other| !beats(outline, &all[at], &all[other])).collect()
    };
    let wins = |&at: &usize| all[at].evidence > Evidence::Shape && rivals_of(at).is_empty();
    if let Some(winner) = (0..all.len()).find(wins) {
        let series = all.remove(winner);
        return Ok(Choice { series, losers: all });
    }
    if all.is_empty() {
        return Err(no_plan(file));
    }
    let readings: Vec<_> =
        [0].into_iter().chain(rivals_of(0)).take(SHOWN).map(|at| &all[at]).collect();
    Err(unclear(file, outline, &readings))
}

/// Whether `one` is so much likelier than `other` that nobody need be asked.
fn beats(outline: &Outline, one: &Series, other: &Series) -> bool {
    let holder = |series: &Series| &outline.parts[series.holders[0]];
    let is_called_steps = |series: &Series| holder(series).topic == Some(Topic::Steps);
    // Ticks show where the author keeps track of the work, and what must not run again.
    if tracks_work(one) != tracks_work(other) && other.evidence >= Evidence::Fair {
        let is_sure = one.evidence == Evidence::Plain
            || other.evidence == Evidence::Fair
            || one.size >= 2 * other.size;
        return tracks_work(one) && is_sure && one.siblings.len() >= other.siblings.len();
    }
    // Sections that nothing speaks for may as well be the context and the steps, in unknown words.
    if one.evidence == Evidence::Weak && one.shape == Shape::Headings && one.holds(other.start()) {
        return false;
    }
    if one.evidence != other.evidence || one.evidence <= Evidence::Weak {
        let are_steps = one.shape == Shape::Steps && other.shape == Shape::Headings;
        return (one.evidence, are_steps) > (other.evidence, false);
    }
    // Two series under the same heading are about different things, so neither sums the other up.
    if holder(one).text == holder(other).text {
        return false;
    }
    // Both tell of the same work. A list of tasks with boxes to tick is meant to be worked
    // through. Failing that, the one in detail is taken, or the one that calls itself the steps.
    let is_to_tick = |series: &Series| series.shape == Shape::Checkboxes && is_called_steps(series);
    if is_to_tick(one) != is_to_tick(other) {
        let [boxes, rest] = if is_to_tick(one) { [one, other] } else { [other, one] };
        return is_to_tick(one) == (boxes.siblings.len() >= rest.siblings.len());
    }
    match (is_called_steps(one), is_called_steps(other)) {
        (true, true) if one.evidence > Evidence::Fair => one.size > other.size,
        (true, false) => 2 * one.size > other.size,
        _ => one.size >= 2 * other.size,
    }
}

fn tracks_work(series: &Series) -> bool {
    let is_ticked = |it: &Sibling| matches!(it, Sibling::Item(item) if checkboxes::is_ticked(item));
    series.evidence >= Evidence::Likely && series.siblings.iter().any(is_ticked)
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
        let mut found = candidates::all(&Search { outline, chosen: Some(at) });
        // What stands right under the heading comes before anything deeper.
        let is_direct = |it: &Series| it.holders.contains(&at) || it.shape == Shape::Checkboxes;
        found.sort_by_key(|series| !is_direct(series) && part.is_title);
        let itself =
            Series::new(Shape::Headings, vec![at], vec![Sibling::Part(part)], Evidence::Plain);
        let mut series = found.into_iter().next().unwrap_or(itself);
        series.evidence = Evidence::Plain;
        match &mut all {
            Some(all) => all.join(series),
            None => all = Some(series),
        }
    }
    all.map(|series| Choice { series, losers: Vec::new() }).ok_or_else(|| no_plan(file))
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

/// The flags that pick `series`.
pub fn flags(outline: &Outline, series: &Series) -> String {
    let flag = |name: &String| format!("--section={}", shlex::try_quote(name).unwrap_or_default());
    section_names(outline, series).iter().map(flag).collect::<Vec<_>>().join(" ")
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
        fault = fault.hint(format!(
            "{} takes, from line {line}: {}",
            flags(outline, series),
            first_few(&titles)
        ));
    }
    fault
        .hint("give --section to `plan` or `new`, once for each section; in a handoff, it is `plan_sections`")
        .hint("or have an agent write the plan: git exec-lead new ITEM --from PATH --convert")
}
