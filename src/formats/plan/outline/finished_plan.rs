//! Finds where a plan says that all of it is done.

use super::numbering::Number;
use super::series::Series;
use super::topics::Topic;
use super::{Outline, Part};
use crate::formats::markdown::Lines;
use crate::formats::pattern::pattern;
use crate::formats::plan::prose::progress;
use crate::formats::plan::tasks::checkboxes;
use crate::formats::plan::words;

/// A report with fewer lines of text, its heading included, may only say that it is yet to be written.
const WRITTEN_REPORT: usize = 4;

/// What a plan says of itself as a whole.
enum Status {
    /// With the line that says so.
    Done(usize),
    Other,
}

/// The line that says so, if the plan whose `tasks` these are is done.
pub fn line(outline: &Outline, tasks: &Series) -> Option<usize> {
    match status(outline) {
        Some(Status::Done(at)) => Some(at),
        Some(Status::Other) => None,
        None => by_report(outline, tasks).or(outline.is_filed_as_done.then_some(0)),
    }
}

/// The passages that may tell how far the whole plan has come: what stands before its first section,
/// and each of its sections that is called "Status".
pub fn status_passages(outline: &Outline) -> Vec<Lines> {
    let is_section = |part: &&Part| !part.is_title && (part.is_heading() || part.number.is_some());
    let first = outline.parts.iter().find(is_section);
    let opening = 0..first.map_or(outline.document.lines.len(), |part| part.lines.start);
    let statuses = chapters(outline).filter(|part| is_called(part, words::STATUS));
    // A label, such as "Progress:", does not end the passage.
    let passage = |part: &Part| {
        let next = outline.children(part).find(|child| child.is_heading());
        part.lines.start..next.map_or(part.lines.end, |child| child.lines.start)
    };
    [opening].into_iter().chain(statuses.map(passage)).collect()
}

/// The sections outside the `tasks` that report on the work, and have been written.
pub fn reports<'a>(outline: &'a Outline, tasks: &Series) -> Vec<&'a Part> {
    let is_a_report = |part: &&Part| {
        let follows = part.lines.start >= tasks.end();
        // A list that is called "Completed" and stands first has earlier work in it.
        let is_about_them = follows || part.topic != Some(Topic::Done);
        let has_text = |(_, line): &(usize, &str)| line.contains(char::is_alphabetic);
        let length = outline.document.prose(part.lines.clone()).filter(has_text).count();
        is_called(part, words::REPORT)
            && is_about_them
            && !tasks.touches(part.lines.clone())
            && length >= WRITTEN_REPORT
    };
    chapters(outline).filter(is_a_report).collect()
}

/// The sections right under the title.
fn chapters<'a>(outline: &'a Outline) -> impl Iterator<Item = &'a Part> {
    let is_top = |at: usize| outline.parts[at].is_title;
    outline.parts.iter().filter(move |part| part.parent.is_some_and(is_top))
}

/// Whether the heading of `part`, without a remark such as a date, is one of `names`.
fn is_called(part: &Part, names: &str) -> bool {
    let name = part.text.split([':', '：', '(', '（', '—']).next().unwrap_or_default();
    words::is_one_of(name, names)
}

/// A sentence such as "All phases are complete" in a report or under "Progress".
fn by_report(outline: &Outline, tasks: &Series) -> Option<usize> {
    let document = outline.document;
    let logs = chapters(outline).filter(|part| is_called(part, words::PROGRESS));
    // What stands under a further heading or is indented is about one piece of the work.
    let own_lines = |part: &Part| outline.own_lines(outline.part_at(part.lines.start));
    let sections = reports(outline, tasks).into_iter().chain(logs);
    let mut lines = sections.flat_map(|part| document.prose(own_lines(part)));
    let says_so = |&(at, line): &(usize, &str)| {
        !line.starts_with([' ', '\t'])
            && checkboxes::on_line(document, at).is_none()
            && progress::says_all_done(line)
    };
    lines.find(says_so).map(|(at, _)| at)
}

/// What its title, a note under that, or its field "Status" says.
fn status(outline: &Outline) -> Option<Status> {
    let document = outline.document;
    // An indented status is that of a list item.
    let lines = status_passages(outline).into_iter().flat_map(|lines| document.prose(lines));
    for (at, line) in lines.filter(|(_, line)| !line.starts_with(' ')) {
        if let Some(status) = progress::status_at(document, at) {
            return Some(if progress::status_is_done(status) {
                Status::Done(at)
            } else {
                Status::Other
            });
        }
        let remark = pattern!(r"^#+ (.*)|^(?:> *)?\*\*([^*]*[^*:：])\*\*").captures(line);
        let remark =
            remark.as_ref().and_then(|it| it.get(1).or(it.get(2))).map_or("", |it| it.as_str());
        let is_in_title = outline.parts[outline.part_at(at)].is_title;
        let is_on_the_plan =
            if line.starts_with('#') { is_in_title } else { Number::of(remark).is_none() };
        // In a note, a tick before other words may be about anything: "✅ Questions answered".
        let says_so = progress::title_says_done(remark)
            && (line.starts_with('#') || words::has_one_of(remark, words::DONE));
        if says_so && is_on_the_plan {
            return Some(Status::Done(at));
        }
    }
    None
}
