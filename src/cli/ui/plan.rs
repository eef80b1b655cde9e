//! The lines about a plan that several commands print: its headline, what was left out, and its
//! warnings.

use super::output::message;
use crate::formats::humanize::counted;
use crate::formats::one_line::one_line;
use crate::model::plan::{Mark, Plan, Warning};
use crate::model::reading::LeftOut;

/// Such as `checklist plan, 3 tasks: 2 open, 1 skipped`, and a line on where they were found.
pub fn headline(plan: &Plan) -> String {
    let mut counts = Vec::new();
    for (mark, words) in [
        (Mark::Open, "open"),
        (Mark::Done, "ticked (claimed, not proven)"),
        (Mark::Skipped, "skipped"),
    ] {
        let count = plan.tasks.iter().filter(|task| task.mark == mark).count();
        if count > 0 {
            counts.push(format!("{count} {words}"));
        }
    }
    let mut text = format!(
        "{} plan, {}: {}",
        plan.format,
        counted(plan.tasks.len(), "task"),
        counts.join(", ")
    );
    if !plan.reading.is_empty() {
        text += &format!("\ntasks: {}", one_line(&plan.reading.found));
    }
    text
}

/// A line for each part of the document that is in no task.
pub fn left_out(parts: &[LeftOut]) -> String {
    const SHOWN: usize = 30;
    let line = |LeftOut { line, what, items }: &LeftOut| match items {
        0 => format!("  line {line}: {what}\n"),
        _ => format!("  line {line}: {what}, with {}\n", counted(*items, "list item")),
    };
    let mut text: String = parts.iter().take(SHOWN).map(line).collect();
    if parts.len() > SHOWN {
        text += &format!("  and {} more, which --json lists\n", parts.len() - SHOWN);
    }
    text
}

pub fn warning_line(warning: &Warning) -> String {
    format!("{}:{}: warning: {}\n", warning.file, warning.line, one_line(&warning.message))
}

/// Prints the plan's warnings on standard error.
pub fn print_warnings(plan: &Plan) {
    for warning in &plan.warnings {
        message(warning_line(warning).trim_end());
    }
}
