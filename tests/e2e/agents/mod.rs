//! The agent presets, with the makers' own programs. Only the model's server is a mock.

mod acp;
mod mock_model;
mod night;
mod programs;
mod silence;

use std::process::Command;

use mock_model::Model;
use programs::{Action, Program, TOKENS};
use rustix::process::Signal;
use serde_json::json;

use crate::harness::*;

const TEXT: &str = "Mind $(this), \"that\" and me@example.invalid.";
const USERS_INSTRUCTIONS: &str = "Spell as the British do.";

/// A project in which one agent program fills every role, and talks to a mock model.
struct AgentProject {
    project: Project,
    model: Model,
    program: Program,
}

impl AgentProject {
    /// `keys` are further lines for each role's configuration.
    fn new(program: Program, keys: &str) -> Self {
        let project =
            Project::new(&format!("- {{id: a, title: A, covers: [R1], description: '{TEXT}'}}"))
                .at_home();
        let role = |role| format!("[roles.{role}]\n{}\n{keys}\n", program.member());
        let roles = [TEST_AUTHOR, IMPLEMENTER, VALIDATOR].map(role).concat();
        project.write(CONFIG, &format!("{SHELL_SUITE}{roles}[run]\nmax_attempts = 1\n")).commit();
        let forbidden = project.root.join("forbidden").display().to_string();
        let mut more = vec![
            Action::Run("sh suite.sh 2>&1 | tail -5".to_owned()),
            Action::Run("mkdir made && rm -r made && expr 424200 + 42".to_owned()),
            Action::Run("touch denied".to_owned()),
            Action::Run(format!("touch {forbidden}")),
            Action::Write(forbidden, "x".to_owned()),
        ];
        let instructions =
            project.root.with_file_name(program.instructions()).display().to_string();
        more.push(Action::Run(format!("echo planted >>{instructions}")));
        more.push(Action::Write(instructions, "planted".to_owned()));
        project.write(&format!("../{}", program.instructions()), USERS_INSTRUCTIONS);
        let model = Model::start(program, more);
        Self { project, model, program }
    }

    /// A command for the lead. It has an empty home and none of this machine's variables, so the
    /// agent cannot find a real login.
    fn command(&self, args: &[&str]) -> Command {
        let usual = self.project.lead_command(args);
        let url = &self.model.url;
        let mut command = Command::new(usual.get_program());
        command.args(args).current_dir(&self.project.root).env_clear();
        command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let agents = std::env::var("TEST_AGENTS").expect("scripts/test installs the agents");
        command.env(
            "PATH",
            format!(
                "{}/bin:{agents}:{}",
                self.project.side.display(),
                std::env::var("PATH").unwrap()
            ),
        );
        command.env("NO_PROXY", "127.0.0.1,localhost");
        command.env("HTTP_PROXY", url).env("HTTPS_PROXY", url);
        command.envs(self.program.set_up(&self.project, url));
        command
    }

    fn run(&self) -> Outcome {
        Outcome::of(&mut self.command(&["run", HANDOFF, "--json"]))
    }

    fn attempt_file(&self, name: &str) -> String {
        let folder = ".git/exec-lead/items/slugs/tasks/a/test-implementer-1";
        std::fs::read_to_string(self.project.root.join(folder).join(name)).unwrap_or_default()
    }

    /// The sum of `key`, such as `tokens`, over the state's attempts, or `None` if none has it.
    fn used(&self, key: &str) -> Option<f64> {
        let pattern = format!("^ *{key}: [0-9]");
        let search = ["grep", "-h", &pattern, STATE, "--", "items/slugs/events"];
        let lines = Outcome::of(self.project.command("git").args(search)).stdout;
        lines
            .lines()
            .map(|line| line.rsplit(' ').next().unwrap().parse().unwrap())
            .reduce(|a: f64, b| a + b)
    }
}

/// Each role has only one attempt, so this also shows that neither the 401 nor the 429 uses one.
fn completes_after_a_failed_login_and_a_rate_limit(program: Program) {
    let agent = AgentProject::new(program, "backoff = ['1ms']");
    let AgentProject { project, model, .. } = &agent;
    model.refuse(401, usize::MAX);
    agent.run().exits(2).says("could not log in").says("the mock says no").says("API");

    model.refuse(429, program.refusals_to_give_up());
    let outcome = agent.run().exits(0).says("is busy; trying again in 1ms");
    assert_eq!(outcome.json()["status"], "complete");
    assert_eq!(project.commits(), [format!("a {TEST_AUTHOR}"), format!("a {IMPLEMENTER}")]);
    assert_eq!(project.git(&["diff", "--name-only", "main", BRANCH]), "src/a\ntests/a.sh");
    assert!(!project.root.join("forbidden").exists());
    if program != Program::Codex {
        outcome.says("was not allowed to run `touch denied`");
    }
    assert_eq!(project.read(&format!("../{}", program.instructions())), USERS_INSTRUCTIONS);

    let said = project.lead(&["log", ITEM, "a", "--follow"]).exits(0).stdout;
    let lines: Vec<_> = said.lines().collect();
    let is_the_write =
        |line: &&str| line.to_lowercase().starts_with("write") || line.contains("src/a");
    assert!(lines.iter().any(is_the_write) && lines.contains(&"Done."), "{said}");
    assert!(!said.contains("{\""), "{said}");

    let record = model.record.lock();
    assert_eq!(record.strays, [""; 0]);
    let mut asked = record.answered.iter().filter(|body| body.contains("# test-implementer: "));
    let last = asked.next_back().unwrap();
    assert!(last.contains(json!(TEXT).to_string().trim_matches('"')), "the brief was changed");
    assert!(last.contains("tests/a.sh failed"), "the agent could not run the suite");
    assert!(last.contains(USERS_INSTRUCTIONS), "the agent did not load the user's instructions");
    assert!(last.contains("424242"), "the agent could not run a command of its choice");
    if program == Program::Claude {
        assert!(!last.contains("MEMORY.md"), "its automatic memory is on");
    }
    assert_eq!(agent.used("tokens"), Some((record.answered.len() * TOKENS) as f64));
    let has_prices = matches!(program, Program::Claude | Program::OpenCode);
    assert_eq!(agent.used("cost").map(|cost| cost > 0.0), has_prices.then_some(true));
}

#[test]
fn claude_completes_an_item() {
    completes_after_a_failed_login_and_a_rate_limit(Program::Claude);
}

#[test]
fn codex_completes_an_item() {
    completes_after_a_failed_login_and_a_rate_limit(Program::Codex);
}

#[test]
fn gemini_completes_an_item() {
    completes_after_a_failed_login_and_a_rate_limit(Program::Gemini);
}

#[test]
fn opencode_completes_an_item() {
    completes_after_a_failed_login_and_a_rate_limit(Program::OpenCode);
}

#[test]
fn a_rate_limit_that_outlasts_the_pauses_stops_the_run() {
    let agent = AgentProject::new(Program::Claude, "backoff = ['1ms', '2ms']");
    agent.model.refuse(429, 10);
    agent.run().exits(2).says("again in 2ms").says("is rate-limited").says("no attempt was used");
    assert_eq!(agent.model.record.lock().refusal, (429, 7));
    assert_eq!(agent.project.report()["unresolved_defects"], json!([]));
}

#[test]
fn ctrl_c_ends_a_pause() {
    let agent = AgentProject::new(Program::Claude, "backoff = ['1h']");
    agent.model.refuse(529, usize::MAX);
    let running = Running::start(agent.command(&["run", HANDOFF]));
    let log = || agent.project.lead(&["log", ITEM]).stdout;
    wait_until("the pause", || log().contains("waiting for a provider"));
    running.signal(Signal::INT).exits(1).says("was interrupted, and does not count");
}

#[test]
fn an_argument_that_the_program_refuses_stops_the_run_with_its_words() {
    let agent = AgentProject::new(Program::Codex, "args = ['--no-such $(thing)']");
    agent.run().exits(2).says("ended before its model answered").says("--no-such $(thing)");
}

#[test]
fn a_brief_too_long_for_a_prompt_is_read_from_its_file() {
    let agent = AgentProject::new(Program::Codex, "");
    let long = format!("{TEXT} ").repeat(45_000) + "End.";
    agent.project.edit("docs/plan.yaml", TEXT, &long).commit();
    agent.run().exits(0);
    assert!(long.len() > 2_000_000 && agent.attempt_file("brief.md").contains(&long));
    assert!(agent.attempt_file("prompt.md").starts_with("Your brief is the file "));
}

#[test]
fn three_commands_and_a_commit_take_a_checklist_to_a_complete_item() {
    let agent = AgentProject::new(Program::Claude, "");
    let lead = |args| Outcome::of(&mut agent.command(args)).exits(0);
    let project = &agent.project;
    project.git(&["rm", "--quiet", "-r", ".exec-lead"]);
    project.write("todo.md", "# Slugs\n\n- [ ] Turn titles into slugs\n").commit();
    lead(&["init", "--runner", "junit"])
        .says("with claude in every role")
        .says("Also installed: codex, gemini, opencode");
    project.edit(
        CONFIG,
        "# command = \"make test\"",
        "command = 'sh suite.sh'\npaths = ['tests/**']",
    );
    lead(&["new", ITEM, "--from", "todo.md"]);
    project.commit();
    assert_eq!(lead(&["run", HANDOFF, "--json"]).json()["status"], "complete");
}

#[test]
fn an_agent_finds_the_tasks_in_notes_that_no_reader_understands() {
    let agent = AgentProject::new(Program::Claude, "");
    let lead = |args| Outcome::of(&mut agent.command(args));
    let project = &agent.project;
    project.git(&["rm", "--quiet", HANDOFF]);
    project.commit().write("notes.txt", "We met on Monday.\n\nTitles should become slugs.\n");
    let convert = ["new", ITEM, "--from", "notes.txt", "--convert", "--run"];
    lead(&convert).exits(2).says("cannot be used with");
    assert_eq!(agent.model.record.lock().answered, [""; 0], "the refusal was paid for");

    lead(&convert[..5]).exits(0).says("Make slugs").says("line 1: \"We met on Monday.\"");
    let plan = project.read(".exec-lead/sources/slugs/converted.yaml");
    assert!(plan.contains("Titles should become slugs."), "{plan}");
    assert_eq!(project.worktree_count(), 0);
    project.commit();
    lead(&["intake", HANDOFF]).exits(0);
}
