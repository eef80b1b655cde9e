//! Chooses the series that is a plan's tasks, or refuses and shows the readings.

use super::Outline;
use super::checkbox_series::{self, USUAL};
use super::series::{LIKELY, PLAIN_STEPS, Search, Series, Shape, Sibling};
use super::topics::Topic;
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

/// Every possible series, the likeliest first.
fn all_series<'a>(search: &Search<'a>) -> Vec<Series<'a>> {
    let mut found = search.without_checkboxes();
    checkbox_series::add(search, &mut found);
    let mut found = search.with_halves_joined(found);
    found.sort_by_key(|series| -series.score);
    found
}

/// The series that is clearly likelier than every other.
pub fn likeliest<'a>(file: &str, outline: &'a Outline<'a>) -> Result<Series<'a>> {
    let search = Search { outline, chosen: None };
    let mut all = all_series(&search);
    all.truncate(COMPARED);
    let rivals_of = |at: usize| -> Vec<usize> {
        let others = (0..all.len()).filter(|&other| other != at);
        others.filter(|&other| !beats(&search, &all[at], &all[other])).collect()
    };
    let is_enough = |series: &Series| match series.shape {
        _ if series.score >= LIKELY => true,
        Shape::Checkboxes => all.len() == 1,
        Shape::List | Shape::Bullets => all.len() == 1 && is_the_whole_plan(outline, series),
        _ => false,
    };
    if let Some(winner) = (0..all.len()).find(|&at| is_enough(&all[at]) && rivals_of(at).is_empty())
    {
        return Ok(all.swap_remove(winner));
    }
    if all.is_empty() {
        return Err(no_plan(file));
    }
    let readings: Vec<_> =
        [0].into_iter().chain(rivals_of(0)).take(SHOWN).map(|at| &all[at]).collect();
    Err(unclear(file, outline, &readings))
}

/// Whether `series` is one unbroken list right under the title.
fn is_the_whole_plan(outline: &Outline, series: &Series) -> bool {
    let mut lines = outline.document.prose(series.start()..series.end());
    outline.parts[series.holders[0]].is_title
        && lines.all(|(at, line)| line.trim().is_empty() || series.holds(at))
}

/// Whether `one` is so much likelier than `other` that nobody need be asked.
fn beats(search: &Search, one: &Series, other: &Series) -> bool {
    let outline = search.outline;
    let is_ticked = |it: &Sibling| matches!(it, Sibling::Item(item) if checkboxes::is_ticked(item));
    // Ticks show where the author keeps track of the work, and what must not run again.
    let tracks_work = |it: &Series| it.score >= USUAL && it.siblings.iter().any(is_ticked);
    // "Backend" may hold a fine list, and still be only one of the sections that are the work.
    let is_one_section_of_other = || {
        outline.parts[one.holders[0]].topic.is_none()
            && !matches!(one.shape, Shape::Labelled | Shape::Checkboxes)
            && other.holds(one.start())
            && !other.files(outline).is_subset(&one.files(outline))
    };
    if (tracks_work(other) && !tracks_work(one))
        || search.are_halves(one, other)
        || is_one_section_of_other()
    {
        return false;
    }
    let is_longer = one.size >= 2 * other.size;
    let is_shorter = other.size >= 2 * one.size;
    let may_sum_up = is_shorter && other.score >= PLAIN_STEPS && one.shape != Shape::Checkboxes;
    let [topic, other_topic] = [one, other].map(|it| outline.parts[it.holders[0]].topic);
    // The longer of two likely series is the work, and the other sums it up.
    let is_in_detail = if one.score >= PLAIN_STEPS {
        is_longer && !(other.shape == Shape::Checkboxes && other.score >= one.score + 2)
    } else if topic == Some(Topic::Changes) && other_topic == Some(Topic::Approach) {
        one.size >= other.size && one.score + 1 >= other.score
    } else {
        is_longer && one.score > LIKELY && one.score + 1 >= other.score
    };
    // No flag could choose between two series in one section.
    let wins_a_tie = one.holders == other.holders || (tracks_work(one) && !is_shorter);
    is_in_detail
        || (one.score >= other.score + 2 && !may_sum_up)
        || (wins_a_tie && one.score >= other.score)
}

/// The likeliest series in each section that has one of `names`, as one series. A section that
/// holds none is itself a task.
pub fn in_sections<'a>(
    file: &str,
    outline: &'a Outline<'a>,
    names: &[String],
) -> Result<Series<'a>> {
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
        let mut found = all_series(&Search { outline, chosen: Some(at) });
        // What stands right under the heading comes before anything deeper.
        let is_direct = |it: &Series| it.holders.contains(&at) || it.shape == Shape::Checkboxes;
        found.sort_by_key(|series| !is_direct(series) && part.is_title);
        let itself = Series::new(Shape::Headings, vec![at], vec![Sibling::Part(part)], LIKELY);
        let series = found.into_iter().next().unwrap_or(itself);
        match &mut all {
            Some(all) => all.join(series),
            None => all = Some(series),
        }
    }
    all.ok_or_else(|| no_plan(file))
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

/// Such as `3 numbered headings under "Changes"`.
pub fn describe(outline: &Outline, series: &Series) -> String {
    let count = series.siblings.len();
    let what = match series.siblings[0] {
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
        let flag =
            |name: &String| format!("--section={}", shlex::try_quote(name).unwrap_or_default());
        let flags: Vec<_> = section_names(outline, series).iter().map(flag).collect();
        let titles: Vec<_> =
            series.siblings.iter().map(|it| format!("\"{}\"", clipped(it.text(), 50))).collect();
        let line = series.start() + 1;
        fault = fault.hint(format!(
            "{} takes, from line {line}: {}",
            flags.join(" "),
            first_few(&titles)
        ));
    }
    fault
        .hint("give --section to `plan` or `new`, once for each section; in a handoff, it is `plan_sections`")
        .hint("or have an agent write the plan: git exec-lead new ITEM --from PATH --convert")
}
