//! The preset for the Agent Client Protocol, with two programs that speak it.

use rustix::process::Signal;

use super::AgentProject;
use super::programs::Program;
use crate::harness::*;

/// A project whose one task needs no tests, and whose implementer is `program` as `keys` start it.
fn implementing(program: Program, keys: &str) -> AgentProject {
    let agent = AgentProject::new(program, "");
    let script = "command = 'sh \"$SIDE/member.sh\"'";
    let roles = format!(
        "[roles.{TEST_AUTHOR}]\n{script}\n[roles.{VALIDATOR}]\n{script}\n[roles.{IMPLEMENTER}]\nagent = 'acp'\n{keys}"
    );
    agent.project.write(CONFIG, &format!("{SHELL_SUITE}{roles}\n[run]\nmax_attempts = 1\n"));
    agent.project.plan("- {id: a, title: A, covers: [R1], tests: existing}").commit();
    agent
}

/// The agent's work has landed, its progress was shown, and its tokens were counted.
fn assert_worked(agent: &AgentProject) {
    assert_eq!(agent.project.landed("src/a").as_deref(), Some("a\n"));
    agent.project.lead(&["log", ITEM, "a", "--follow"]).exits(0).says("Done.");
    assert!(agent.used("tokens") > Some(0.0));
    assert_eq!(agent.model.record.lock().strays, [""; 0]);
}

/// In its default mode, Gemini CLI asks for permission to write a file.
#[test]
fn gemini_gets_its_permissions_and_rides_out_an_outage() {
    let keys = "command = 'gemini --acp --skip-trust'\nmodel = 'gemini-2.5-pro'\nbackoff = ['1ms']";
    let agent = implementing(Program::Gemini, keys);
    agent.model.refuse(429, 1);
    agent.run().exits(0).says("is busy; trying again in 1ms");
    assert_worked(&agent);
}

#[test]
fn opencode_is_cancelled_and_goes_on_in_its_session() {
    let keys = "command = 'opencode acp --pure'\nmodel = 'anthropic/mock'";
    let agent = implementing(Program::OpenCode, keys);
    agent.model.record.lock().stalls_after_a_tool = true;
    let running = Running::start(agent.command(&["run", HANDOFF]));
    wait_until("the middle of the work", || agent.model.record.lock().stalled > 0);
    running.signal(Signal::INT).exits(1).says("was interrupted, and does not count");
    let log = ".git/exec-lead/items/slugs/tasks/a/implement-plan-1/output.log";
    assert!(agent.project.read(log).contains(r#"{"type":"end""#), "the turn was not cancelled");

    agent.model.record.lock().stalls_after_a_tool = false;
    agent.run().exits(0);
    assert_worked(&agent);
    assert!(agent.used("cost") > Some(0.0));
    let record = agent.model.record.lock();
    let last = record.answered.last().unwrap();
    assert!(last.find("\"tool_use_id\"").unwrap() < last.find("You were interrupted").unwrap());
}
