//! The report as the description of a pull request, for a reviewer who has installed nothing.

use serde_json::json;

use super::report;
use crate::error::Result;
use crate::formats::forge::inert::inert_markdown;
use crate::formats::template;
use crate::model::item::Item;
use crate::rules::team::committed_report;

/// GitHub allows 65,536 characters in a description or a comment. This leaves room for a team's own
/// text.
const MAX_BYTES: usize = 60_000;

/// Renders the report, and shortens its lists until it fits. Their counts and the verdict always
/// stay.
pub fn render(item: &Item) -> Result<String> {
    let report = report::of(item);
    let evidence = report.tasks.iter().map(|task| {
        let proof = item.proof_for(task.id);
        json!({
            "id": task.id,
            "title": task.title,
            "state": task.state,
            "tests": task.tests,
            "red": proof.and_then(|proof| Some(&proof.red.as_ref()?.evidence)),
            "green": proof.and_then(|proof| Some(&proof.green()?.evidence)),
        })
    });
    let removed =
        report.tasks.iter().flat_map(|task| task.removed_tests.iter().map(|test| (task.id, test)));
    let settings = report
        .tasks
        .iter()
        .flat_map(|task| task.changed_settings.iter().map(|file| (task.id, file)));
    let weak = report.breaks.iter().filter(|it| it.shown.needs_a_look());
    let mut values = json!({
        "covered": report.coverage_map.values().filter(|coverage| coverage.covered).count(),
        "evidence": evidence.collect::<Vec<_>>(),
        "removed_tests": removed.collect::<Vec<_>>(),
        "changed_settings": settings.collect::<Vec<_>>(),
        "weak": weak.collect::<Vec<_>>(),
        "overrides": item.oversight.overrides,
        "set_aside": item.team.set_aside.iter().any(|lost| lost.tip.is_some()),
        "report": report,
    });
    let mut most = 256;
    loop {
        values["most"] = json!(most);
        let text = inert_markdown(&template::render("pull-request.md", &values)?);
        if text.len() <= MAX_BYTES || most == 0 {
            return Ok(text);
        }
        most /= 2;
    }
}

/// The report as the file that is committed on the item's branch.
pub fn render_as_file(item: &Item) -> Result<String> {
    Ok(committed_report::first_line(&item.tip) + &render(item)?)
}
