//! Following a run with no terminal: events, `status`, `log --follow`, and closed pipes.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::harness::*;

/// Acts like `| head -1`: reads the command's first line, closes the pipe, and waits for its end.
fn into_head(project: &Project, args: &[&str]) -> (String, Outcome) {
    let mut command = project.lead_command(args);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut first = String::new();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut first).unwrap();
    wait_until("the end of the command", || child.try_wait().unwrap().is_some());
    (first, child.wait_with_output().unwrap().into())
}

#[test]
fn watch_and_follow_show_a_running_member_and_end_with_the_run_or_with_their_pipe() {
    let project = Project::new(TWO_TASKS);
    let script =
        r"printf '\033[1mfirst\033[0m\n'; signal begun; await go; printf 'last \233\033c'; usual";
    project.member(TEST_AUTHOR, "a", script).member(TEST_AUTHOR, "b", "echo of b; usual");
    let running = project.start();
    project.wait_for("begun");
    let at_work = || project.status()["activity"]["attempts"][0].clone();
    wait_until("its output", || at_work()["last_output"] == "first");
    assert_eq!((&at_work()["task"], &at_work()["role"]), (&json!("a"), &json!(TEST_AUTHOR)));
    assert_eq!(project.status()["progress"]["states"], json!({"waiting": 1, "tests": 1}));

    let (first, ended) = into_head(&project, &["status", "--watch"]);
    assert!(first.contains("slugs: running, 0 of 2 landed"), "{first}");
    assert_eq!(ended.exits(0).stderr, "");
    assert_eq!(into_head(&project, &["log", ITEM, "--follow"]).0, "first\n");

    // Starts a command and waits for its first output. Returns a function that waits for its end.
    let start = |args: &[&str]| {
        let mut child = project
            .lead_command(args)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.fill_buf().unwrap();
        move || (std::io::read_to_string(output).unwrap(), child.wait().unwrap().code())
    };
    let tail = start(&["log", ITEM, "a", "-f"]);
    let events = start(&["status", ITEM, "--events"]);
    let mut follower = project.lead_command(&["log", ITEM, "b", "--follow"]);
    let mut follower = follower.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = String::new();
    BufReader::new(follower.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert_eq!(said, "waiting for a member to start\n");
    // This follower is stopped through both of b's attempts, and must still show the first one.
    kill_process(Pid::from_child(&follower), Signal::STOP).unwrap();
    project.signal("go");
    let finished = running.finish();
    kill_process(Pid::from_child(&follower), Signal::CONT).unwrap();
    finished.exits(0);
    let (text, code) = tail();
    assert!(text.starts_with("first\nlast ") && !text.contains(['\x1b', '\u{9b}']), "{text:?}");
    assert_eq!(code, Some(0));
    assert_eq!(Outcome::from(follower.wait_with_output().unwrap()).exits(0).stdout, "of b\n");
    let events = json_lines(&events().0);
    assert_eq!(events.iter().filter(|event| event["event"] == "landing-done").count(), 2);
    assert_eq!(events.last().unwrap()["data"]["status"], "complete");
}

#[test]
fn a_run_whose_reader_goes_away_still_finishes() {
    let project = Project::new(ONE_TASK);
    let ended = into_head(&project, &["run", HANDOFF, "--events"]).1.exits(0);
    assert!(!ended.stderr.contains("error"), "{}", ended.stderr);
    assert_eq!(project.states(), "a:landed");
}

#[test]
fn the_list_puts_first_what_needs_a_person_and_ends_with_its_command() {
    let project = Project::new(ONE_TASK);
    for id in ["alpha", "omega"] {
        let handoff = project.read(HANDOFF).replace("item_id: slugs", &format!("item_id: {id}"));
        project.write(&format!(".exec-lead/handoffs/{id}.yaml"), &handoff).commit();
        project.lead(&["intake", &format!(".exec-lead/handoffs/{id}.yaml")]).exits(0);
    }
    project.member(
        TEST_AUTHOR,
        "a",
        "result '{status: FAIL, defects: [{class: prep, summary: No spec}]}'",
    );
    project.lead(&["run", "omega"]).exits(1);
    let list = project.lead(&["status"]).exits(0).stdout;
    let list: Vec<_> = list.lines().collect();
    assert!(list[1].starts_with("  omega: defect ") && list[1].ends_with("No spec"), "{list:?}");
    assert!(list[4].starts_with("  omega  blocked"), "{list:?}");
    assert!(list[5].starts_with("  alpha  accepted"), "{list:?}");
    assert_eq!(list.last().unwrap().strip_prefix("next: "), Some(list[2].trim()));
}

#[test]
fn no_command_lets_a_title_or_a_members_words_drive_the_terminal() {
    let project =
        Project::new(r#"- {id: a, title: "A\e[2J\x9b2J\x7f", covers: [R1], phase: "P\e[H"}"#);
    project.member(
        VALIDATOR,
        "",
        r#"printf '\033[2J\302\233'; result '{status: PASS, summary: "\e]0;x\a"}'"#,
    );
    let formats =
        ["markdown", "html", "yaml", "json"].map(|it| format!("report slugs --format {it}"));
    let run = format!("run {HANDOFF} --events");
    let others =
        [&run, "status slugs", "status slugs --json", "log slugs", "log slugs -f", "metrics"];
    for line in others.into_iter().chain(formats.iter().map(String::as_str)) {
        let said = project.lead(&line.split(' ').collect::<Vec<_>>()).exits(0);
        let said = said.stdout + &said.stderr;
        assert!(!said.contains(|c: char| c.is_control() && c != '\n'), "{line}: {said:?}");
    }
    assert_eq!(project.status()["tasks"][0]["title"], "A\x1b[2J\u{9b}2J\x7f");
}
