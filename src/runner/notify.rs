//! Hands each event that needs a person to the `notify` command.

use serde_json::json;

use super::session::Session;
use crate::error::{Context, Result};
use crate::model::event::{Event, Fact};
use crate::model::item::Item;
use crate::model::oversight::{Act, Symptom};
use crate::model::results::Exit;
use crate::model::time::Span;
use crate::rules::holds::is_blocking;
use crate::rules::{decision, narration};
use crate::store::local;
use crate::sys::process::Process;
use crate::sys::stop::Stop;
use crate::sys::text;

const TIMEOUT: Span = Span::minutes(1);

/// A command that fails is mentioned, and stops nothing.
pub fn about(session: &Session, item: &Item, event: &Event) {
    let Some(command) = &item.config().notify.command else { return };
    for fact in &event.facts {
        let kind = match fact {
            Fact::Act(Act::Tripped { .. }) => "breaker-tripped",
            Fact::Act(Act::Reacted(reaction)) if reaction.symptom == Symptom::Stalled => "stalled",
            Fact::DefectRaised(defect)
                if is_blocking(defect)
                    && defect.status == crate::model::defect::DefectStatus::Open =>
            {
                "defect"
            }
            _ => continue,
        };
        let payload = json!({"event": kind, "item_id": item.id(), "at": event.at, "summary": narration::line(fact), "escalation": decision::packet(item)});
        let log = local::item_dir(session.git, item.id()).join("notify.log");
        if !send(session, command, &format!("{payload}\n"), &log)
            .is_ok_and(|exit| exit == Exit::Code(0))
        {
            session
                .listener
                .note(&format!("warning: the notify command failed; see {}", log.display()));
        }
    }
}

fn send(session: &Session, command: &str, payload: &str, log: &std::path::Path) -> Result<Exit> {
    let file = tempfile::NamedTempFile::new().cannot("create a temporary file")?;
    text::write(file.path(), payload)?;
    let script = format!("exec <\"$EXEC_LEAD_EVENT\"\n{command}");
    let env = vec![("EXEC_LEAD_EVENT".to_owned(), file.path().into())];
    let process = Process {
        script: &script,
        dir: &session.git.root,
        env,
        timeout: TIMEOUT,
        log,
        log_limit: 1 << 20,
        owner: &session.bench.owner,
    };
    Ok(process.run(&Stop::default())?.exit)
}
