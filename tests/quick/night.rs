//! A run that nobody watches: providers' limits, members that hang, several items, and `--detach`.

use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::*;

const SCRIPT: &str = "command = 'sh \"$SIDE/member.sh\"'";

/// A project with one attempt for each role, whose implementer is a stand-in for Claude Code. `keys`
/// are further lines for that member.
fn with_agent(tasks: &str, keys: &str, sections: &str) -> Project {
    let project = Project::new(tasks);
    let role = format!("[roles.{IMPLEMENTER}]\n");
    project.edit(CONFIG, &format!("{role}{SCRIPT}"), &format!("{role}agent = 'claude'\n{keys}"));
    project.configure(&format!("{sections}\n[run]\nmax_attempts = 1"));
    project.executable(project.side.join("bin/claude"), include_str!("claude.sh"));
    project
}

/// A command for the lead, which finds the story's stand-ins first.
fn lead(project: &Project, args: &[&str]) -> Command {
    let mut command = project.lead_command(args);
    let bin = project.side.join("bin");
    command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    command.env("CLAUDE_CONFIG_DIR", project.side.join("claude"));
    command
}

/// Puts the agent at a usage limit that ends in five hours.
fn hit_the_limit(project: &Project) {
    let reset = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + 5 * 3600;
    let limit = json!({"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": reset}});
    let result = json!({"type": "result", "is_error": true, "result": "Out for now"});
    project.write_side("refusal", &format!("{limit}\n{result}\n"));
}

fn wait_until_idle(project: &Project, item: &str) {
    wait_until("the wait", || {
        project.lead(&["log", item]).stdout.contains("waiting for a provider")
    });
}

/// Adds an item with its own plan, and returns its handoff.
fn add_item(project: &Project, id: &str, tasks: &str) -> String {
    let handoff = project.read(HANDOFF).replace("item_id: slugs", &format!("item_id: {id}"));
    let file = format!(".exec-lead/handoffs/{id}.yaml");
    project.write(&format!("docs/{id}.yaml"), &format!("tasks:\n{tasks}\n"));
    project.write(&file, &handoff.replace("plan.yaml", &format!("{id}.yaml"))).commit();
    file
}

#[test]
fn a_limit_is_waited_out_by_all_items_at_no_cost_and_the_session_is_resumed() {
    let project = with_agent(ONE_TASK, "backoff = ['1ms']", "[appetite]\ntime = '1h'");
    let other = add_item(&project, "other", ONE_TASK);
    hit_the_limit(&project);
    let run = Running::start(lead(&project, &["run", HANDOFF, &other, "--jobs", "1"]));
    wait_until_idle(&project, ITEM);
    wait_until_idle(&project, "other");
    project.lead(&["status"]).exits(0).says("claude: usage limit, until ");
    assert_eq!(project.read_side("starts").lines().count(), 1);

    project.sh("rm \"$SIDE/refusal\"");
    project.set_clock("5h 1m", None);
    let run = run.finish().exits(0).says("at its usage limit; waiting until ");
    run.says("in all: 2 tasks landed, cost 0.50, waited 5h ");
    assert_eq!(project.read_side("starts").matches("--resume first").count(), 1);
}

#[test]
fn members_of_other_providers_work_during_a_limit_and_pause_ends_the_wait() {
    let tasks = "- {id: a, title: A, covers: [R1], files: [src/a]}\n\
                 - {id: b, title: B, needs: [], files: [src/b], tags: [web]}";
    let web = format!("[members.web]\nrole = '{IMPLEMENTER}'\ntags = ['web']\n{SCRIPT}");
    let project = with_agent(tasks, "", &web);
    hit_the_limit(&project);
    let run = Running::start(lead(&project, &["run", HANDOFF, "--jobs", "1"]));
    wait_until_idle(&project, ITEM);
    assert_eq!(project.states(), "a:code b:landed");
    project.lead(&["pause"]).exits(0).says("slugs: paused");
    run.finish().exits(1).says("the item was paused");
}

#[test]
fn a_plan_that_changes_during_a_limit_is_taken_in_before_the_reset() {
    let web = format!("[members.web]\nrole = '{IMPLEMENTER}'\ntags = ['web']\n{SCRIPT}");
    let first = "- {id: a, title: A, covers: [R1], files: [src/a]}";
    let project = with_agent(first, "", &web);
    hit_the_limit(&project);
    let run = Running::start(lead(&project, &["run", HANDOFF]));
    wait_until_idle(&project, ITEM);
    let second = "- {id: b, title: B, needs: [], files: [src/b], tags: [web]}";
    project.plan(&format!("{first}\n{second}"));
    project.commit();
    wait_until("the new task", || project.states().contains("b:landed"));
    project.lead(&["pause"]).exits(0);
    run.finish().exits(1).says("revised: task b is new");
    assert_eq!(project.read_side("starts").lines().count(), 1);
}

#[test]
fn a_fallback_works_only_while_its_member_cannot() {
    let spare = format!("[members.spare]\nrole = '{IMPLEMENTER}'\n{SCRIPT}");
    let project = with_agent(ONE_TASK, "fallback = 'spare'", &spare);
    hit_the_limit(&project);
    let report = Outcome::of(&mut lead(&project, &["run", HANDOFF, "--json"])).exits(0).json();
    assert_eq!(report["filled_by"][IMPLEMENTER], json!(["claude", "spare"]));

    project.edit(CONFIG, "fallback = 'spare'", "fallback = 'spar'").commit();
    project.lead(&["intake", HANDOFF]).says("add [members.spar]");
}

#[test]
fn an_outage_that_outlasts_the_pauses_ends_the_run_and_status_says_so() {
    let project = with_agent(ONE_TASK, "backoff = ['1ms']", "");
    let lost = "{\"type\": \"assistant\", \"error\": \"unknown\"}\n\
                {\"type\": \"result\", \"is_error\": true, \"result\": \"Unheard of\"}\n";
    project.write_side("refusal", lost);
    Outcome::of(&mut lead(&project, &["run", HANDOFF])).exits(2).says("no attempt was used");
    assert_eq!(project.read_side("starts").lines().count(), 2);
    project.lead(&["status"]).says("slugs: its run failed: claude").says("Unheard of");

    project.sh("rm \"$SIDE/refusal\"");
    Outcome::of(&mut lead(&project, &["run", ITEM])).exits(0);
}

#[test]
fn a_model_that_never_answers_is_an_outage() {
    let project = with_agent(ONE_TASK, "backoff = ['1ms']", "[health]\nend_after = '24s'");
    project.signal("stall");
    Outcome::of(&mut lead(&project, &["run", HANDOFF])).exits(0).says("has not answered for 12s");
}

#[test]
fn an_agent_that_hangs_after_its_result_is_judged_without_its_logs_or_its_notes() {
    let project = with_agent(ONE_TASK, "", "");
    project.write(".gitignore", "CLAUDE.local.md\n").commit().signal("hang");
    let litters =
        "usual; mkdir -p .claude/logs; touch .claude/logs/a .claude/state.json CLAUDE.local.md";
    project.member(IMPLEMENTER, "a", litters);
    project.member(VALIDATOR, "", "test ! -e CLAUDE.local.md; test ! -e .claude; usual");
    Outcome::of(&mut lead(&project, &["run", HANDOFF])).exits(0);
    assert_eq!(project.git(&["diff", "--name-only", "main", BRANCH]), "src/a\ntests/a.sh");
    // A confined agent gets no list of commands.
    assert!(project.read_side("starts").contains("--allowedTools Bash --"));
}

#[test]
fn a_script_that_hangs_after_its_result_is_judged() {
    let project = Project::new(ONE_TASK);
    project.configure("[run]\nmax_attempts = 1");
    project.member(IMPLEMENTER, "a", "usual; result 'status: PASS'; signal done; exec sleep 600");
    let run = project.start();
    project.wait_for("done");
    project.set_clock("1h", Some(&run));
    run.finish().exits(0);
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 1);
}

#[test]
fn items_share_the_slots_and_one_that_waits_for_a_person_holds_up_no_other() {
    let project = Project::new(ONE_TASK);
    let asks = add_item(&project, "asks", "- {id: m, title: Look, covers: [R1], tests: manual}");
    let other = add_item(&project, "other", ONE_TASK);
    let alone = "mkdir \"$SIDE/slot\" || signal crowded; sleep 0.3; usual; rmdir \"$SIDE/slot\"";
    project.member(TEST_AUTHOR, "a", alone).member(IMPLEMENTER, "a", alone);
    let run = project.lead(&["run", &asks, HANDOFF, &other, "--jobs", "1", "--json"]).exits(3);
    let items = run.json()["items"].as_array().unwrap().clone();
    let statuses: Vec<_> = items.iter().map(|item| item["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["needs-decision", "complete", "complete"]);
    assert!(!project.side.join("crowded").exists());

    let morning = project.lead(&["status"]).exits(0).stdout;
    let first = "Waiting for you:\n  asks: m waits to be attested: Look\n    git exec-lead task attest asks m\n";
    assert!(morning.starts_with(first), "{morning}");
    project.lead(&["run", ITEM, HANDOFF]).exits(2).says("named twice");
}

#[test]
fn a_detached_run_outlives_its_terminal_and_leaves_no_process() {
    let project = Project::new(TWO_TASKS);
    let inhibitor = "echo $$ >\"$SIDE/awake\"; exec cat";
    project.executable(project.side.join("bin/caffeinate"), inhibitor);
    project.member(IMPLEMENTER, "a", "signal working; await go; usual");
    let terminal = Running::start(lead(&project, &["run", HANDOFF, "--detach", "--json"]));
    let group = terminal.id();
    let process = terminal.finish().exits(0).json()["process"].to_string();
    // The terminal's process group is empty, so its hang-up would reach nobody.
    assert_ne!(project.try_sh(&format!("kill -0 -{group}")).code, Some(0));
    project.wait_for("working");
    Outcome::of(&mut lead(&project, &["run", ITEM, "--detach"])).exits(4);

    let watcher = Running::start(project.lead_command(&["status", "--watch"]));
    watcher.wait_for_output();
    watcher.signal(Signal::INT);
    assert!(is_alive(&process) && is_alive(&project.read_side("awake")));
    project.lead(&["pause", ITEM]).exits(0);
    project.signal("go");
    wait_until("the end of the run", || !is_alive(&process));
    assert!(!is_alive(&project.read_side("awake")));
    assert_eq!(project.states(), "a:landed b:ready");

    project.write(HANDOFF, "item_id: slugs\n").commit();
    Outcome::of(&mut lead(&project, &["run", HANDOFF, "--detach"])).exits(1).says("rejected");
}

#[test]
fn a_stopped_item_is_not_resumed() {
    let project = Project::accepted(ONE_TASK);
    project.lead(&["pause", ITEM]).exits(0);
    project.lead(&["decide", ITEM, "stop", "--by", "Owner", "--reason", "Enough"]).exits(0);
    let run = project.lead(&["run", ITEM]).exits(1).says("decided to stop");
    assert!(!run.stderr.contains("resumed"), "{}", run.stderr);
}
