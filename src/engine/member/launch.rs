//! What it takes to start a member, and the variables that every member gets.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::engine::exec::pool::Lease;
use crate::engine::exec::{Command, Executor, Folder, Purpose, ports};
use crate::error::Result;
use crate::model::attempt::AttemptId;
use crate::model::id::TaskId;
use crate::model::member::{Member, Usage};
use crate::model::path::Pattern;
use crate::model::time::Span;
use crate::ops::Listener;
use crate::sys::process::Finished;
use crate::sys::stop::Stop;

/// The log keeps this much of the start of a member's output, and then only its end.
const LOG_BYTES: u64 = 8 << 20;

/// The part of the item's state that is needed to start a member. A node gets this and no more.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    pub id: AttemptId,
    pub member: Member,
    /// Empty for the review.
    pub tasks: Vec<TaskId>,
    /// The files that the tasks name.
    pub named_files: Vec<Pattern>,
    /// False until a bootstrap task has created the project. Until then `setup` may fail.
    pub has_project: bool,
    pub session: Option<EarlierSession>,
}

/// The session of an agent that was interrupted.
#[derive(Clone, Serialize, Deserialize)]
pub struct EarlierSession {
    pub id: String,
    /// What the session's earlier attempts have been charged.
    pub usage: Usage,
}

pub struct Launch<'a> {
    pub executor: &'a Executor<'a>,
    pub listener: &'a dyn Listener,
    pub assignment: &'a Assignment,
    pub lease: &'a Lease<'a>,
    /// The attempt's folder. It holds `brief.md`, and gets `result.yaml` and `output.log`.
    pub folder: &'a Path,
}

pub struct Launched {
    /// An error is a fault of the environment and not of the member's work, so it uses no attempt.
    pub finished: Result<Finished>,
    /// The tokens and the cost that the agent reported.
    pub usage: Usage,
}

impl Launch<'_> {
    /// The folder in which the member finds its brief and writes its result.
    pub(super) fn exchange(&self) -> PathBuf {
        Folder::Exchange.of(&self.lease.worktree)
    }

    /// Runs `script` as the member. `extra` adds to the usual variables, or overrides them.
    pub(super) fn execute(
        &self,
        script: &str,
        extra: Vec<(String, OsString)>,
        timeout: Span,
        stop: &Stop,
    ) -> Result<Finished> {
        let Assignment { id, member, .. } = self.assignment;
        let log = self.folder.join("output.log");
        let command = Command {
            purpose: Purpose::Member(&self.lease.worktree, member),
            script,
            dir: &self.lease.dir(&self.executor.workspace)?,
            env: [self.lease.variables(), self.variables(), extra].concat(),
            timeout,
            log: &log,
            log_limit: LOG_BYTES,
        };
        let _shared = ports::share_as_member(self.executor.git, stop)?;
        let finished = command.run(self.executor, stop)?;
        // An agent that fails says why in its own events, so only a script needs the lead's guess.
        if member.agent.is_none()
            && let Some(hint) = &finished.hint
        {
            self.listener.note(&format!("{id}: {hint}"));
        }
        if finished.printed > LOG_BYTES {
            self.listener.note(&format!(
                "{id} printed {} MiB; {} keeps the first {} MiB and the end. Make it print less.",
                finished.printed >> 20,
                log.display(),
                LOG_BYTES >> 20,
            ));
        }
        Ok(finished)
    }

    fn variables(&self) -> Vec<(String, OsString)> {
        let Assignment { id, tasks, .. } = self.assignment;
        let tasks: Vec<_> = tasks.iter().map(|task| task.as_str()).collect();
        let variables = [
            ("EXEC_LEAD_TASK", tasks.first().unwrap_or(&"").into()),
            ("EXEC_LEAD_TASKS", tasks.join(" ").into()),
            ("EXEC_LEAD_ROLE", id.role.as_str().into()),
            ("EXEC_LEAD_ATTEMPT", id.number.to_string().into()),
            ("EXEC_LEAD_BRIEF", self.exchange().join("brief.md").into()),
            ("EXEC_LEAD_RESULT", self.exchange().join("result.yaml").into()),
            // Claude Code keeps its memory by repository, so one role's notes would reach the next.
            // A script, or an adapter for the Agent Client Protocol, may start it too.
            ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1".into()),
        ];
        variables.map(|(name, value)| (name.to_owned(), value)).into()
    }
}
