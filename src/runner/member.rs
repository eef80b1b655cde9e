//! Starts a member in its worktree, and waits for it.

use std::ffi::OsString;
use std::path::Path;

use super::pool::Lease;
use super::session::Session;
use crate::error::{Error, Result};
use crate::model::attempt::Start;
use crate::model::item::Item;
use crate::model::member::{Member, Usage};
use crate::model::time::Span;
use crate::sys::process::{Finished, Process};
use crate::sys::stop::Stop;

/// Of a member's output, this much is kept, and then its tail.
const LOG_BYTES: u64 = 8 << 20;

pub struct Launched {
    /// An error is no fault of the member's work, and uses no attempt.
    pub finished: Result<Finished>,
    /// What the member's own program said that it used.
    pub usage: Usage,
}

pub struct Launch<'a, 'git> {
    pub session: &'a Session<'git>,
    pub item: &'a Item,
    pub start: &'a Start,
    pub member: &'a Member,
    pub lease: &'a Lease<'a>,
    /// Holds `brief.md`, and gets `result.yaml` and `output.log`.
    pub folder: &'a Path,
}

impl Launch<'_, '_> {
    pub fn run(&self, stop: &Stop) -> Launched {
        if let Some(agent) = self.member.agent {
            return super::agent::run(self, agent, stop);
        }
        let timeout = self.item.config().run.attempt_timeout;
        let script = self
            .member
            .program()
            .ok_or_else(|| Error::environment(format!("{} has no command", self.start.member)));
        Launched {
            finished: script.and_then(|script| self.execute(script, Vec::new(), timeout, stop)),
            usage: Usage::default(),
        }
    }

    /// `extra` overrides the variables that every member gets.
    pub(super) fn execute(
        &self,
        script: &str,
        extra: Vec<(String, OsString)>,
        timeout: Span,
        stop: &Stop,
    ) -> Result<Finished> {
        let Self { session, item, start, lease, folder, .. } = *self;
        let tasks = start
            .proof
            .as_ref()
            .and_then(|id| item.proofs.get(id))
            .map_or(&[][..], |proof| &proof.tasks);
        let tasks: Vec<_> = tasks.iter().map(|task| task.as_str()).collect();
        let mut env = session.bench.environment(lease);
        let own = [
            ("EXEC_LEAD_TASK", tasks.first().unwrap_or(&"").into()),
            ("EXEC_LEAD_TASKS", tasks.join(" ").into()),
            ("EXEC_LEAD_ROLE", start.id.role.as_str().into()),
            ("EXEC_LEAD_ATTEMPT", start.id.number.to_string().into()),
            ("EXEC_LEAD_BRIEF", folder.join("brief.md").into()),
            ("EXEC_LEAD_RESULT", folder.join("result.yaml").into()),
        ];
        env.extend(own.map(|(name, value)| (name.to_owned(), value)));
        env.extend(extra);
        let (dir, log) = (lease.dir(&session.bench.workspace)?, folder.join("output.log"));
        let owner = &session.bench.owner;
        let finished =
            Process { script, dir: &dir, env, timeout, log: &log, log_limit: LOG_BYTES, owner }
                .run(stop)?;
        if finished.printed > LOG_BYTES {
            session.listener.note(&format!(
                "{} printed {} MiB; {} keeps the first {} MiB and the end. Make it print less.",
                start.id,
                finished.printed >> 20,
                log.display(),
                LOG_BYTES >> 20,
            ));
        }
        Ok(finished)
    }
}
