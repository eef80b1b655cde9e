//! Reads a task's `Run:` and `Expected:` lines, as Superpowers writes them.

use super::numbered_sections::Section;
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::prose::commands;
use crate::model::plan::Task;

/// Gives `task` the commands of its `Run:` lines, each with the result on the next `Expected:` line.
pub fn read(builder: &mut PlanBuilder, document: &Document, section: &Section, task: &mut Task) {
    // The commands since the last `Expected:` line, which is at `since`.
    let mut pending: Vec<(usize, String)> = Vec::new();
    let mut since = section.lines.start;
    let label = pattern!(r"^[\s*-]*(Run|Expected)[^:`]{0,30}:\**\s*(.*)");
    let labelled = document
        .prose(section.body())
        .filter_map(|(at, line)| label.captures(line).map(|found| (at, found.extract().1)));
    // An empty label at the end takes the commands that no `Expected:` follows.
    for (at, [name, value]) in labelled.chain([(section.lines.end, ["", ""])]) {
        if name == "Run" {
            pending.extend(commands::spans(value).take(1).map(|text| (at, text.to_owned())));
            continue;
        }
        if pending.is_empty() && name == "Expected" {
            let fence = document.fences_in(since..at).last().filter(|f| f.lines.end + 2 > at);
            pending = fence.map_or(Vec::new(), |f| commands::fenced(document, f.lines.clone()));
        }
        for (at, command) in pending.drain(..) {
            let verification = builder.verification(at, &command, value, task.mark);
            if verification.doubt.is_none() && !value.is_empty() {
                task.criteria.push(format!("`{command}`: {}", value.trim_end()));
            }
            if !task.verify.iter().take(100).any(|known| *known == verification) {
                task.verify.push(verification);
            }
        }
        since = at;
    }
}
