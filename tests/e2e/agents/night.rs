//! A whole night with Claude Code and Codex, in which everything goes wrong that is not the tasks' fault.

use std::time::{SystemTime, UNIX_EPOCH};

use rustix::process::Signal;

use super::AgentProject;
use super::mock_model::Model;
use super::programs::Program;
use crate::harness::*;

const ITEMS: [&str; 3] = [ITEM, "second", "third"];

/// Each role has one attempt, so an item is complete only if it has lost none.
#[test]
fn three_items_land_despite_a_limit_an_outage_a_hang_and_a_killed_lead() {
    let agent = AgentProject::new(Program::Claude, "");
    let AgentProject { project, model: anthropic, .. } = &agent;
    let openai = Model::start(Program::Codex, Vec::new());
    project.edit(CONFIG, Program::Claude.member(), Program::Codex.member());
    project.edit(
        CONFIG,
        &format!("[roles.{VALIDATOR}]\n{}", Program::Claude.member()),
        &format!("[roles.{VALIDATOR}]\ncommand = 'sh \"$SIDE/member.sh\"'"),
    );
    let handoffs = ITEMS.map(|id| format!(".exec-lead/handoffs/{id}.yaml"));
    for (id, file) in ITEMS.iter().zip(&handoffs) {
        let handoff = project.read(HANDOFF).replace("item_id: slugs", &format!("item_id: {id}"));
        project.write(file, &handoff);
    }
    project.commit();
    // The first start of Claude Code that succeeds does not exit.
    let hangs =
        "\"$REAL_CLAUDE\" \"$@\" || exit\nif mkdir \"$SIDE/hung\" 2>/dev/null; then sleep 600; fi";
    project.executable(project.side.join("bin/claude"), hangs);
    let start = || {
        let mut command = agent.command(&["run", "--jobs", "2"]);
        command.args(&handoffs).envs(Program::Codex.set_up(project, &openai.url));
        command.env("REAL_CLAUDE", format!("{}/claude", std::env::var("TEST_AGENTS").unwrap()));
        // Only a subscription has limits that end at a stated time.
        command.env_remove("ANTHROPIC_API_KEY").env("CLAUDE_CODE_OAUTH_TOKEN", "made-up");
        Running::start(command)
    };

    openai.refuse(500, 1);
    anthropic.refuse(429, 100);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    anthropic.record.lock().reset = Some(now + 3600);
    let lead = start();
    for id in ITEMS {
        wait_until("the wait for the reset", || {
            let log = project.lead(&["log", id]).stdout;
            log.contains("a: red") && log.trim_end().ends_with("waiting for a provider")
        });
    }
    let tries = 100 - anthropic.record.lock().refusal.1;
    assert!(tries <= 2, "{tries} agents tried, in two slots");

    anthropic.refuse(429, 0);
    anthropic.record.lock().stalls_after_a_tool = true;
    project.set_clock("61m", None);
    // The mock takes any result of a tool for a success, so no tool may be cut short by the kill.
    wait_until("both slots' agents in the middle of their work", || {
        let saved =
            project.try_sh("find ../.claude -name '*.jsonl' -exec grep -l tool_use_id {} +");
        anthropic.record.lock().stalled == 2 && saved.stdout.lines().count() == 2
    });
    let night = lead.signal(Signal::KILL);
    night.says("is busy; trying again in 2s").says("is at its usage limit; waiting until");

    anthropic.record.lock().stalls_after_a_tool = false;
    start().finish().exits(0).says("in all: 3 tasks landed").says("for providers");
    assert!(project.side.join("hung").exists());
    for id in ITEMS {
        let range = format!("main..exec-lead/{id}");
        let landed = project.git(&["log", "--format=", "--name-only", &range]);
        assert_eq!(landed.split_whitespace().collect::<Vec<_>>(), ["src/a", "tests/a.sh"]);
    }
    let record = anthropic.record.lock();
    let resumes = |body: &String| {
        let interruption = body.rfind("You were interrupted");
        body.find("\"tool_use_id\"").is_some_and(|earlier_work| Some(earlier_work) < interruption)
    };
    assert!(record.answered.iter().any(resumes), "no agent went on in its own session");
    assert_eq!(record.strays, [""; 0]);
}
