//! Runs a coding agent for one attempt: gives it its prompt, and reads what its events say.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use serde_json::json;

use super::agent_output::{Hang, Output};
use super::launch::{EarlierSession, Launch, Launched};
use crate::engine::exec::{Folder, logs, unconfined};
use crate::error::{Context, Error, Result};
use crate::formats::agent::{self, Call, Permit, Transcript, Trouble};
use crate::formats::one_line::one_line;
use crate::formats::template;
use crate::model::config::CONFIG_PATH;
use crate::model::failure::first_few;
use crate::model::member::provider::{Cause, ProviderFault};
use crate::model::member::{Agent, Usage};
use crate::model::results::Exit;
use crate::model::time::Span;
use crate::rules::roles::allowed_commands::AllowedCommands;
use crate::sys::process::Finished;
use crate::sys::stop::Stop;
use crate::sys::{clock, supervisor, text};

pub(super) fn run(launch: &Launch, agent: Agent, stop: &Stop) -> Launched {
    let mut run = AgentRun { launch, agent, usage: Usage::default() };
    let finished = run.resume_or_start(stop);
    Launched { finished, usage: run.usage }
}

struct AgentRun<'a> {
    launch: &'a Launch<'a>,
    agent: Agent,
    /// The sum over all the times that the agent was started.
    usage: Usage,
}

struct AgentCommand {
    script: String,
    env: Vec<(String, OsString)>,
}

impl AgentRun<'_> {
    fn resume_or_start(&mut self, stop: &Stop) -> Result<Finished> {
        let earlier = self.launch.assignment.session.as_ref();
        let (mut finished, mut transcript) = self.run_once(earlier, stop)?;
        if earlier.is_some() && matches!(transcript.trouble(), Some((Trouble::Unstarted, _))) {
            // The program no longer has the session.
            (finished, transcript) = self.run_once(None, stop)?;
        }
        let Some((trouble, message)) = transcript.trouble() else { return Ok(finished) };
        let reset = transcript.reset.or_else(|| agent::stated_reset(message, &clock::local()));
        let cause = match trouble {
            Trouble::Unstarted => return Err(self.unstarted(message)),
            Trouble::Login => Cause::Login,
            Trouble::Busy if reset.is_some() => Cause::Limit,
            Trouble::Busy => Cause::Outage,
        };
        let message = format!("{:.600}", one_line(message));
        finished.provider_fault = Some(ProviderFault { cause, message, reset });
        Ok(finished)
    }

    /// Writes the prompt and the agent's own settings, and returns the command that starts it.
    fn prepare(&self, session: Option<&str>) -> Result<AgentCommand> {
        let Launch { executor, assignment, lease, folder, .. } = *self.launch;
        let member = &assignment.member;
        let exchange = self.launch.exchange();
        let is_confined = unconfined::reason(&executor.config).is_none();
        let mut commands = None;
        let mut writable = Vec::new();
        if !is_confined {
            commands = AllowedCommands::of(&executor.config, &executor.suites, member).commands();
            writable = executor.open_caches();
            writable.push(Folder::Installed.of(&lease.worktree));
        }
        let lead = std::env::current_exe().cannot("find the lead's own program")?;
        let Call { args, env, defaults, files, ends_itself } =
            agent::preset(self.agent).call(&Permit {
                member,
                worktree: &lease.worktree.path.to_string_lossy(),
                exchange: &exchange.to_string_lossy(),
                commands: commands.as_deref(),
                is_confined,
                writable: &Vec::from_iter(writable.iter().map(|it| it.display().to_string())),
                session,
                own: &executor.own_settings(self.agent),
                // Linux says this of a program that an upgrade has replaced.
                lead: lead.to_string_lossy().trim_end_matches(" (deleted)"),
            });

        let brief = fs::read_to_string(folder.join("brief.md")).cannot("read the brief")?;
        for (path, content) in &files {
            text::write(Path::new(path), content)?;
        }
        let prompt = folder.join("prompt.md");
        text::write(&prompt, self.prompt(&brief, commands.as_deref(), session.is_some())?)?;

        let mut variables = Vec::new();
        for (name, value) in env {
            variables.push((name.to_owned(), value.into()));
        }
        for (name, value) in defaults {
            if std::env::var_os(name).is_none() {
                variables.push((name.to_owned(), value.into()));
            }
        }
        if ends_itself {
            variables.push((supervisor::ENDS_ITSELF.to_owned(), "1".into()));
        }
        // The agent may run the tests, and the command of a `junit` suite needs this variable.
        variables.push(("EXEC_LEAD_JUNIT".to_owned(), exchange.join("junit.xml").into()));

        let args = shlex::try_join(args.iter().map(String::as_str)).cannot("start an agent")?;
        let prompt = prompt.to_string_lossy();
        let input = shlex::try_quote(&prompt).cannot("start an agent")?;
        Ok(AgentCommand { script: format!("exec {args} <{input}"), env: variables })
    }

    /// The prompt holds the brief itself. If this agent would alter that text on its way to the
    /// model, the prompt only says which file to read.
    fn prompt(&self, brief: &str, commands: Option<&[String]>, resumes: bool) -> Result<String> {
        // Codex is given no list of allowed commands, so its prompt names none.
        let commands = if self.agent == Agent::Codex { None } else { commands };
        let exchange = self.launch.exchange();
        let render = |brief: Option<&str>| {
            let values = json!({
                "brief": brief, "exchange": exchange.to_string_lossy(), "commands": commands, "resumes": resumes,
            });
            template::render("agents/prompt.md", &values)
        };
        let whole = render(Some(brief))?;
        if agent::carries(self.agent, &whole) { Ok(whole) } else { render(None) }
    }

    fn run_once(
        &mut self,
        earlier: Option<&EarlierSession>,
        stop: &Stop,
    ) -> Result<(Finished, Transcript)> {
        let AgentCommand { script, env } = self.prepare(earlier.map(|it| it.id.as_str()))?;
        let log = self.launch.folder.join("output.log");
        let output = Output::from_now(self.agent, &log);
        let config = &self.launch.executor.config;
        let timeout = config.run.attempt_timeout;
        // A provider that hangs must be noticed before either of these blames the member.
        let patience = timeout.min(config.health.end_after).0 / 2;
        let own_stop = stop.child();
        let (finished, hang) = thread::scope(|scope| {
            let (running, ended) = mpsc::channel();
            let output = &output;
            let own_stop = &own_stop;
            let watcher = scope
                .spawn(move || output.wait_for_hang(&ended, patience).inspect(|_| own_stop.stop()));
            let finished = self.launch.execute(&script, env, timeout, own_stop);
            drop(running);
            (finished, watcher.join().ok().flatten())
        });

        // The output is read even if the lead stopped the agent, since its tokens still count.
        let exit = finished.as_ref().map_or(Exit::TimedOut, |finished| finished.exit);
        let mut transcript = output.read(exit);
        let is_same_session = |it: &&EarlierSession| transcript.session.as_ref() == Some(&it.id);
        let charged = earlier.filter(is_same_session).map(|it| it.usage).unwrap_or_default();
        self.usage = self.usage + transcript.usage(charged);
        self.tell_refusals(&transcript);
        if hang == Some(Hang::OfTheProvider) {
            transcript.fail_request(format!("its model has not answered for {}", Span(patience)));
            return Ok((Finished::with(Exit::TimedOut), transcript));
        }
        if exit == Exit::TimedOut && transcript.has_ended && !stop.is_set() {
            logs::add_note(&log, "the program had finished and did not exit, so it was ended")?;
            let exit = Exit::Code(transcript.has_failed().into());
            return Ok((Finished::with(exit), transcript));
        }
        Ok((finished?, transcript))
    }

    fn tell_refusals(&self, transcript: &Transcript) {
        if transcript.refused.is_empty() {
            return;
        }
        let why = match unconfined::reason(&self.launch.executor.config) {
            Some(_) => format!("`allow` in {CONFIG_PATH} grants a command"),
            None => "the agent's own settings forbid it".to_owned(),
        };
        let shown = |line: &String| format!("`{:.80}`", one_line(line));
        self.launch.listener.note(&format!(
            "{}: {} was not allowed to run {}; {why}",
            self.launch.assignment.id,
            self.agent,
            first_few(&transcript.refused.iter().map(shown).collect::<Vec<_>>())
        ));
    }

    fn unstarted(&self, message: &str) -> Error {
        let login = agent::preset(self.agent).login();
        let remedy = format!("check its `model` and `args` in {CONFIG_PATH}; to log in, {login}");
        fault(self.launch, "ended before its model answered", message, remedy)
    }
}

/// The error for an agent that could not reach its model. `message` is what it said of that.
pub(super) fn fault(launch: &Launch, what: &str, message: &str, remedy: String) -> Error {
    let Launch { executor, assignment, folder, .. } = launch;
    let program = assignment.member.program().unwrap_or_default();
    let mut fault =
        Error::environment(format!("{program}, the member for {}, {what}", assignment.id.role));
    let message = one_line(message);
    if !message.is_empty() {
        fault.message += &format!(": {message:.600}");
    }
    let log = folder.join("output.log");
    fault.hints = logs::denials_in(&log);
    fault
        .hint(remedy)
        .hint(format!("its whole output is in {}", log.display()))
        .hint(format!("no attempt was used; to go on: git exec-lead run {}", executor.item))
}
