//! Starts a member in its worktree, and waits for it.

use std::ffi::OsString;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::pool::Lease;
use crate::error::{Error, Result};
use crate::model::attempt::AttemptId;
use crate::model::id::TaskId;
use crate::model::member::{Member, Usage};
use crate::model::plan::TestsKind;
use crate::model::time::Span;
use crate::ops::Listener;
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

/// All that starting a member takes of the item's state.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub id: AttemptId,
    pub member: Member,
    /// The review has no tasks, and no kind.
    pub tasks: Vec<TaskId>,
    pub kind: Option<TestsKind>,
    /// Until a bootstrap has made one, `setup` may fail.
    pub has_project: bool,
}

pub struct Launch<'a> {
    pub bench: &'a Bench<'a>,
    pub listener: &'a dyn Listener,
    pub assignment: &'a Assignment,
    pub lease: &'a Lease<'a>,
    /// Holds `brief.md`, and gets `result.yaml` and `output.log`.
    pub folder: &'a Path,
}

impl Launch<'_> {
    pub fn run(&self, stop: &Stop) -> Launched {
        let Assignment { id, member, .. } = self.assignment;
        if let Some(agent) = member.agent {
            return super::agent::run(self, agent, stop);
        }
        let timeout = self.bench.config.run.attempt_timeout;
        let script =
            member.program().ok_or_else(|| Error::environment(format!("{id} has no command")));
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
        let Self { bench, listener, assignment: Assignment { id, tasks, .. }, lease, folder } =
            *self;
        let tasks: Vec<_> = tasks.iter().map(|task| task.as_str()).collect();
        let mut env = bench.environment(lease);
        let own = [
            ("EXEC_LEAD_TASK", tasks.first().unwrap_or(&"").into()),
            ("EXEC_LEAD_TASKS", tasks.join(" ").into()),
            ("EXEC_LEAD_ROLE", id.role.as_str().into()),
            ("EXEC_LEAD_ATTEMPT", id.number.to_string().into()),
            ("EXEC_LEAD_BRIEF", folder.join("brief.md").into()),
            ("EXEC_LEAD_RESULT", folder.join("result.yaml").into()),
        ];
        env.extend(own.map(|(name, value)| (name.to_owned(), value)));
        env.extend(extra);
        let (dir, log) = (lease.dir(&bench.workspace)?, folder.join("output.log"));
        let owner = &bench.owner;
        let finished =
            Process { script, dir: &dir, env, timeout, log: &log, log_limit: LOG_BYTES, owner }
                .run(stop)?;
        if finished.printed > LOG_BYTES {
            listener.note(&format!(
                "{} printed {} MiB; {} keeps the first {} MiB and the end. Make it print less.",
                id,
                finished.printed >> 20,
                log.display(),
                LOG_BYTES >> 20,
            ));
        }
        Ok(finished)
    }
}
