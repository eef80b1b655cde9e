//! The one place that starts a configured command.

use std::ffi::OsString;
use std::path::Path;

use super::environment::Environment;
use super::executor::Executor;
use super::logins::Logins;
use super::logs::{self, SEARCHED_BYTES};
use super::purpose::Purpose;
use super::renewed_login::{self, LinkedLogin};
use super::{access, interpreters, unconfined};
use crate::error::Result;
use crate::model::confinement::Access;
use crate::model::results::Exit;
use crate::model::time::Span;
use crate::rules::confinement::denials;
use crate::rules::environment::task_runners;
use crate::sys::process::{Finished, Process};
use crate::sys::stop::Stop;
use crate::sys::text;

pub struct Command<'a> {
    pub purpose: Purpose<'a>,
    /// It is run by `sh -c`.
    pub script: &'a str,
    pub dir: &'a Path,
    /// Variables in addition to those that follow from the purpose.
    pub env: Vec<(String, OsString)>,
    pub timeout: Span,
    /// The output is added to this file: its first `log_limit` bytes, and then only its end.
    pub log: &'a Path,
    pub log_limit: u64,
}

/// A command as its purpose has shaped it.
struct Prepared {
    script: String,
    environment: Environment,
    /// `None` if the command is not confined.
    access: Option<Access>,
    linked_logins: Vec<LinkedLogin>,
}

impl Command<'_> {
    /// When this returns, none of the command's processes is left, and its log ends with a line for
    /// each thing that it was denied.
    pub fn run(self, executor: &Executor, stop: &Stop) -> Result<Finished> {
        let prepared = self.prepare(executor)?;
        let log_length = || self.log.metadata().map_or(0, |log| log.len());
        let length_before = log_length();
        let process = Process {
            script: &prepared.script,
            dir: self.dir,
            env: &prepared.environment.variables,
            access: prepared.access.as_ref(),
            timeout: self.timeout,
            log: self.log,
            log_limit: self.log_limit,
            owner: &executor.owner,
        };
        let mut finished =
            renewed_login::while_running(&prepared.linked_logins, || process.run(stop))?;

        let printed = log_length().saturating_sub(length_before);
        let output = text::tail(self.log, printed.min(SEARCHED_BYTES)).unwrap_or_default();
        self.explain_denials(executor, &prepared, output, &mut finished)?;
        Ok(finished)
    }

    fn prepare(&self, executor: &Executor) -> Result<Prepared> {
        let mut script = self.script.to_owned();
        let mut environment = Environment::inherited();
        let mut access = None;
        let mut linked_logins = Vec::new();
        if let Some(worktree) = self.purpose.worktree() {
            let logins = Logins::of(self.purpose, self.dir, &environment.original);
            environment.withhold(&executor.config.confine, &logins);
            environment.point_at(executor, worktree);
            environment.keep_builds_apart(executor, worktree);
            let found = executor.interpreters.get().map_or(&[][..], Vec::as_slice);
            script = interpreters::rewrite_script(found, worktree, &script);
            match unconfined::reason(&executor.config) {
                Some(reason) => executor.unconfined.note(reason),
                None => {
                    let (reach, linked) =
                        access::of(executor, self.purpose, worktree, &logins, &mut environment)?;
                    access = Some(reach);
                    linked_logins = linked;
                }
            }
        }
        if let Purpose::Suite(worktree) = self.purpose {
            let has =
                |file: &str| [self.dir, &worktree.path].iter().any(|it| it.join(file).exists());
            for (name, value) in task_runners::variables(self.script, has) {
                environment.set(name, value);
            }
        }
        for (name, value) in &self.env {
            environment.set(name, value);
        }
        Ok(Prepared { script, environment, access, linked_logins })
    }

    /// Searches the command's `output` for what it was denied, and adds that to `finished` and to
    /// the log. If it failed and shows no denial, it gets a hint at what it may have missed.
    fn explain_denials(
        &self,
        executor: &Executor,
        Prepared { script, environment, access, .. }: &Prepared,
        mut output: String,
        finished: &mut Finished,
    ) -> Result<()> {
        let has_failed = finished.exit != Exit::Code(0);
        // A script can fail silently for want of a variable that only its own text names.
        if has_failed {
            output += script;
        }
        finished.denials = match access {
            Some(access) => denials::of_files(&output, access, &environment.original, |path| {
                access::on_disk(executor.git, &self.dir.join(path))
            }),
            None => Vec::new(),
        };
        finished.denials.extend(denials::of_variables(&output, &environment.withheld));
        if !finished.denials.is_empty() {
            let lines = format!("\n{}", denials::log_lines(&finished.denials));
            return text::append(self.log, lines.as_bytes());
        }
        // Suites fail all the time for reasons of their own, so they get no hint.
        if has_failed && !matches!(self.purpose, Purpose::Suite(_)) {
            finished.hint =
                denials::possible_causes(&output, access.is_some(), &environment.withheld);
            if let Some(hint) = &finished.hint {
                logs::add_note(self.log, hint)?;
            }
        }
        Ok(())
    }
}
