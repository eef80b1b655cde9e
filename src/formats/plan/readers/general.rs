//! Reads a Markdown plan in no particular format, once `outline` has chosen where its tasks are.

use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::formats::markdown::{Document, Item};
use crate::formats::pattern::{self, pattern};
use crate::formats::plan::builder::{Entry, PlanBuilder};
use crate::formats::plan::errors::no_plan;
use crate::formats::plan::markers;
use crate::formats::plan::outline::numbering::Number;
use crate::formats::plan::outline::series::{Series, Shape, Sibling};
use crate::formats::plan::outline::{Outline, Part, choice, doubts, stated_marks, topics};
use crate::formats::plan::prose::{dependencies, progress};
use crate::formats::plan::tasks::numbered_sections::{self, Section};
use crate::formats::plan::tasks::{checkboxes, run_lines, table_rows};
use crate::model::plan::{Format, Mark};

/// `wanted` names the sections that hold the tasks, if the user has said.
pub fn read(file: &str, outline: &Outline, wanted: &[String]) -> Result<PlanBuilder> {
    let document = outline.document;
    let own_section = markers::section_of_tasks(document);
    let chosen = match &own_section {
        _ if !wanted.is_empty() => choice::in_sections(file, outline, wanted)?,
        Some((_, name)) => choice::in_sections(file, outline, std::slice::from_ref(name))?,
        None if is_manual(outline) && checkboxes::all(document).next().is_none() => {
            return Err(no_plan(file));
        }
        None => choice::likeliest(file, outline)?,
    };
    let series = &chosen.taken.series;
    let format = own_section.map_or_else(|| format_of(file, document, series), |(it, _)| it);
    let mut builder = tasks_of(PlanBuilder::new(format, file), document, series);
    builder.plan.reading.found = choice::describe(outline, series);
    stated_marks::apply(&mut builder, outline, series);
    doubts::warn(&mut builder, outline, &chosen);
    Ok(builder)
}

/// Whether the file is one whose steps are instructions for its reader, such as a README.
fn is_manual(outline: &Outline) -> bool {
    let name =
        pattern!(r"(?i)^(?:readme|contributing|install|changelog|quickstart|agents|claude)\.");
    name.is_match(&outline.parts[0].text) && !topics::names_a_plan(outline.document.title())
}

/// The name under which the plan is shown. Three tools write plans that need no reader of their own.
fn format_of(file: &str, document: &Document, series: &Series) -> Format {
    match series.siblings[0].number().map(|number| number.word.as_str()) {
        None => Format::Checklist,
        Some("task") => Format::Superpowers,
        Some(_) if markers::is_prp(file, document) => Format::Prp,
        Some(word) if word == "phase" || markers::has_humanlayer_sections(document) => {
            Format::HumanLayer
        }
        Some(_) => Format::Checklist,
    }
}

fn tasks_of(builder: PlanBuilder, document: &Document, series: &Series) -> PlanBuilder {
    let mut boxes = Vec::new();
    let mut parts = Vec::new();
    let mut others = Vec::new();
    for (at, sibling) in series.siblings.iter().enumerate() {
        match *sibling {
            Sibling::Item(item) if item.checkbox.is_some() => boxes.push(item),
            Sibling::Part(part) => parts.push((at + 1, part)),
            other => others.push((at + 1, other)),
        }
    }
    let mut builder = checkboxes::read(builder, document, &boxes);
    let is_mixed = parts.len() < series.siblings.len();
    for section in sections(&mut builder, document, &parts, is_mixed) {
        let mut entry = numbered_sections::entry(&builder, document, &section);
        numbered_sections::read_criteria(&mut builder, document, &mut entry);
        run_lines::read(&mut builder, document, &section, &mut entry.task);
        numbered_sections::add(&mut builder, document, &section, entry);
    }
    for (position, sibling) in others {
        let id = format!("{}{position}", if boxes.is_empty() { "" } else { "step-" });
        let entry = match sibling {
            Sibling::Item(item) => item_entry(&builder, document, item, &id),
            Sibling::Row(row, head) => table_rows::entry(&builder, row, head, &id),
            Sibling::Part(_) => continue,
        };
        builder.add(entry);
    }
    builder.entries.sort_by_key(|entry| entry.lines.start);
    for (step, entry) in builder.entries.iter_mut().enumerate() {
        entry.step = step;
    }
    if boxes.is_empty() && series.shape != Shape::Headings {
        builder.check_numbering();
    }
    builder
}

/// The sections of `parts`, each of which comes with its position among the tasks. A section has its
/// own number for an id, unless another kind of task could have the same number.
fn sections(
    builder: &mut PlanBuilder,
    document: &Document,
    parts: &[(usize, &Part)],
    is_mixed: bool,
) -> Vec<Section> {
    let numbers: Vec<&Number> = parts.iter().filter_map(|(_, part)| part.number.as_ref()).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for number in &numbers {
        *uses.entry(&number.word).or_default() += 1;
    }
    let usual = numbers.iter().rev().max_by_key(|it| (it.is_task(), uses[it.word.as_str()]));
    let usual = usual.filter(|it| it.is_step() || uses[it.word.as_str()] > 1);
    let others = || numbers.iter().filter(|it| !it.is_step()).map(|it| &it.id);
    let starts_again = others().collect::<HashSet<_>>().len() < others().count();
    let section = |&(position, part): &(usize, &Part)| {
        let is_usual = |number: &Number| usual.is_some_and(|usual| usual.word == number.word);
        let (id, title) = match &part.number {
            Some(number) if starts_again => (position.to_string(), &number.title),
            Some(number) if is_usual(number) && !is_mixed => (number.id.clone(), &number.title),
            Some(number) if number.is_step() => {
                (format!("{}-{}", number.word, number.id), &number.title)
            }
            Some(number) if is_mixed && number.is_bare() => {
                (format!("item-{position}"), &number.title)
            }
            _ if usual.is_none() && !is_mixed => (position.to_string(), &part.text),
            _ => (format!("item-{position}"), &part.text),
        };
        let title = if title.is_empty() { &part.text } else { title };
        Section {
            id,
            title: pattern!(r"^\[[ xX]\] +").replace(title, "").into_owned(),
            lines: part.lines.clone(),
            is_called_done: part.is_called_done,
        }
    };
    let mut found: Vec<Section> = parts.iter().map(section).collect();
    if let (Some(usual), [(_, first), ..]) = (usual.filter(|it| it.is_step()), parts) {
        let opening = pattern::compile(&format!(r"(?i)^{}\s*(\d+)\b", regex::escape(&usual.word)));
        numbered_sections::add_hidden(builder, document, &opening, first.level, &mut found);
    }
    found
}

/// The number that an item is written with is not its `id`: authors write `1.` throughout, or start
/// again in each list.
fn item_entry(builder: &PlanBuilder, document: &Document, item: &Item, id: &str) -> Entry {
    let title = pattern!(r"\*\*([^*]+)\*\*").replace_all(&item.text, "$1");
    let mut entry = checkboxes::entry(builder, document, item, id, &title);
    let text = format!("{title}\n{}", entry.task.description);
    entry.declared =
        dependencies::after_depends_on(&text).flat_map(dependencies::task_numbers).collect();
    let over = document.headings_over(item.lines.start).next();
    let phase = over.filter(|over| over.level > 2 && topics::of(&over.text).is_none());
    entry.task.phase = phase.map(|over| over.text.clone());
    if progress::title_says_done(&title) || text.lines().any(progress::line_says_done) {
        entry.task.mark = Mark::Done;
    }
    entry
}
