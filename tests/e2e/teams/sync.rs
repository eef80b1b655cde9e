//! `sync`: how the states of several clones are merged, and which fetched states are refused.

use std::collections::BTreeSet;

use serde_json::json;

use super::TWO_MUST_HAVES;
use crate::harness::*;

/// The paths of the events, and of the takeover's entries, in a clone's state.
fn events(clone: &Project) -> Vec<String> {
    if clone.state().is_empty() {
        return Vec::new();
    }
    let files = clone.git(&["ls-tree", "-r", "--name-only", STATE]);
    files
        .lines()
        .filter(|path| path.contains("/events/") || path.starts_with("takeover/"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn three_clones_that_work_and_sync_at_random_end_equal_with_every_event() {
    for seed in 1..=2 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut draw = |below: usize| random.usize(..below);
        let team = Team::new(TWO_MUST_HAVES);
        let clones = ["x", "y", "z"].map(|user| team.clone_as(user));
        let mut written = BTreeSet::new();
        for clone in &clones {
            clone.agent_commits("agent/old", "Add a test", &[("tests/old.sh", "")]);
            clone.lead(&["intake", HANDOFF]).exits(0);
        }
        for step in 0..24 {
            let clone = &clones[draw(3)];
            let task = ["a", "b"][draw(2)];
            let outcome = match draw(11) {
                0 | 1 => clone.lead(&["task", "skip", ITEM, task]),
                2 => clone.lead(&["task", "retry", ITEM, task]),
                3 => clone
                    .write("docs/spec.md", &format!("## Acceptance\n\nRound {step}.\n"))
                    .commit()
                    .lead(&["intake", HANDOFF]),
                4 => clone.lead(&["run", ITEM, "--offline"]),
                5 => {
                    clone.lead(&["defect", "add", ITEM, "--class", "execution", "--summary", task])
                }
                6 => clone.lead(&["shadow", "observe", "agent/old", "--item", task]),
                _ => clone.sync(),
            };
            assert!(
                matches!(outcome.code, Some(0 | 1)),
                "seed {seed}, step {step}: {}",
                outcome.stderr
            );
            written.extend(events(clone));
        }
        for clone in clones.iter().chain(&clones[..2]) {
            clone.sync();
        }
        let report = clones[0].report();
        for clone in &clones {
            assert_eq!(clone.state(), team.at(STATE), "seed {seed}");
            assert_eq!(BTreeSet::from_iter(events(clone)), written, "seed {seed}");
            assert_eq!(clone.report(), report, "seed {seed}");
            let tasks = report["commit_map"].as_object().unwrap().values();
            for entry in tasks.flat_map(|commits| commits.as_array().unwrap()) {
                let commit = entry["commit"].as_str().unwrap();
                let is_on_branch = ["merge-base", "--is-ancestor", commit, BRANCH];
                clone.git(&is_on_branch);
                team.git(&is_on_branch);
            }
        }
    }
}

#[test]
fn of_two_offline_runs_one_is_kept_whole_and_the_other_is_set_aside_but_visible() {
    let team = Team::new(TWO_MUST_HAVES);
    let lesser = &team.first;
    let better = &team.clone_as("second");
    lesser.member(
        TEST_AUTHOR,
        "b",
        "result '{status: FAIL, defects: [{class: prep, summary: Unclear}]}'",
    );
    lesser.lead(&["run", HANDOFF, "--offline"]).exits(1).says("set aside at the next sync");
    better.lead(&["run", HANDOFF, "--offline"]).exits(0);
    let lost = lesser.tip();
    let won = better.tip();
    assert_eq!(team.at(STATE), "");

    lesser.sync();
    better.sync().says("set aside");
    lesser.sync().says("set aside");
    for clone in [lesser, better] {
        assert_eq!((&clone.report()["status"], clone.tip()), (&json!("complete"), won.clone()));
        clone.lead(&["owner", "show", ITEM]).exits(0).says(&lost[..10]);
        clone.lead(&["log", ITEM]).exits(0).says("set aside, by Tester: a: landed");
        for commit in [&lost, &won] {
            clone.git(&["notes", "--ref=exec-lead", "show", commit]);
        }
    }
    assert_eq!(team.branch(), won);
    assert!(team.git(&["for-each-ref", "refs/exec-lead/tips"]).contains(&lost));
}

#[test]
fn a_push_that_fails_halfway_moves_nothing_and_loses_nothing() {
    let team = Team::new(ONE_TASK);
    team.first.lead(&["run", HANDOFF, "--offline"]).exits(0);
    let before = team.git(&["for-each-ref"]);
    let state = team.first.state();
    for refused in [format!("refs/heads/{BRANCH}"), STATE.to_owned()] {
        team.hook(
            "update",
            &format!("[ \"$1\" != {refused} ] || {{ echo not this one; exit 1; }}"),
        );
        team.first.lead(&["sync"]).exits(2).says("not this one").says("nothing was pushed");
        assert_eq!(
            (team.git(&["for-each-ref"]), team.first.state()),
            (before.clone(), state.clone())
        );
    }
    team.hook("update", "true");
    team.first.sync();
    assert_eq!((team.at(STATE), team.branch()), (state, team.first.tip()));
}

#[test]
fn a_malformed_or_newer_state_is_refused_whole_with_the_reason() {
    let team = Team::new(TWO_MUST_HAVES);
    let victim = &team.first;
    let writer = team.clone_as("second");
    victim.lead(&["intake", HANDOFF]).exits(0);
    victim.lead(&["task", "skip", ITEM, "b", "--reason", "later"]).exits(0);
    victim.sync();
    writer.sync();
    writer.lead(&["task", "skip", ITEM, "a"]).exits(0);
    let good = writer.state();
    let before = victim.state();
    writer.git(&["switch", "--quiet", "--detach", &good]);
    let paths = events(&writer);
    let old = writer.read(&paths[1]);
    let new = writer.read(&paths[2]);
    let cases = [
        ("format", "99\n".to_owned(), "format 99"),
        ("format", "<<<<<<< ours\n".to_owned(), "`format`"),
        (&paths[2], new.replace("format: 2", "format: 7"), "format 7"),
        (&paths[2], "facts: [".to_owned(), paths[2].rsplit('/').next().unwrap()),
        (&paths[2], new.replace("seq: 3", "seq: 4"), "is not where"),
        (&paths[1], old.replace("later", "never"), "was rewritten"),
        (&paths[0].replace("items/slugs", "items/other"), writer.read(&paths[0]), "another item"),
        ("items/slugs/events/readme.txt", String::new(), "does not belong"),
        ("run.sh", String::new(), "does not belong"),
    ];
    for (path, text, reason) in cases {
        writer.git(&["reset", "--quiet", "--hard", &good]);
        writer.write(path, &text).commit();
        writer.git(&["push", "--quiet", "origin", &format!("+HEAD:{STATE}")]);
        victim.lead(&["sync"]).exits(2).says("was refused").says(reason);
        assert_eq!(victim.state(), before, "{reason}");
    }

    // A state that has merely lost events gets them back.
    writer.git(&["reset", "--quiet", "--hard", &good]);
    writer.git(&["rm", "--quiet", &paths[1]]);
    writer.commit().git(&["push", "--quiet", "origin", &format!("+HEAD:{STATE}")]);
    victim.sync();
    assert_eq!((events(victim), victim.state()), (paths.clone(), team.at(STATE)));
}

#[test]
fn the_users_own_fetch_and_prune_cannot_drop_local_state() {
    let team = Team::new(TWO_MUST_HAVES);
    let clone = &team.first;
    clone.git(&["config", "--add", "remote.origin.fetch", "+refs/exec-lead/*:refs/exec-lead/*"]);
    clone.lead(&["intake", HANDOFF]).exits(0);
    clone.git(&["fetch", "--quiet", "--prune"]);
    assert_eq!(clone.state(), "");
    assert_eq!(clone.states(), "a:ready b:waiting");

    clone.sync();
    clone.lead(&["task", "skip", ITEM, "a"]).exits(0);
    clone.git(&["fetch", "--quiet"]);
    assert_eq!(clone.state(), team.at(STATE));
    clone.lead(&["task", "skip", ITEM, "b"]).exits(0);
    assert_eq!(clone.states(), "a:skipped b:skipped");
}

#[test]
fn commits_that_others_put_on_the_branch_are_kept_on_both_sides() {
    let team = Team::new(TWO_MUST_HAVES);
    let holder = &team.first;
    let reviewer = team.clone_as("second");
    holder.member(
        TEST_AUTHOR,
        "b.1",
        "result '{status: FAIL, defects: [{class: prep, summary: Unclear}]}'",
    );
    let defect = holder.run().exits(1).json()["unresolved_defects"][0]["id"].clone();
    reviewer.sync();
    reviewer.git(&["switch", "--quiet", BRANCH]);
    reviewer.write("typo", "mended\n").commit().git(&["push", "--quiet", "origin", BRANCH]);
    let theirs = reviewer.tip();

    holder.lead(&["defect", "resolve", ITEM, defect.as_str().unwrap()]).exits(0);
    holder.sync();
    assert_eq!(team.branch(), theirs);
    reviewer.sync().says("it has commits on top");
    assert_eq!(reviewer.tip(), theirs);

    holder.run().exits(0).says("a person's commit, by second");
    assert_eq!(team.branch(), holder.tip());
    assert_eq!(holder.landed("typo").unwrap(), "mended\n");
}

#[test]
fn fetched_commands_are_shown_and_wait_for_consent() {
    let team = Team::new(ONE_TASK);
    let other = team.clone_as("second");
    team.first.edit(CONFIG, "sh suite.sh", "touch $SIDE/foreign; sh suite.sh").commit();
    team.first.lead(&["intake", HANDOFF]).exits(0);
    team.first.sync();

    other
        .lead(&["run", ITEM])
        .exits(2)
        .says("test.command = \"touch $SIDE/foreign")
        .says("owner trust");
    assert!(!other.side.join("foreign").exists() && other.calls().is_empty());
    other.lead(&["owner", "trust", ITEM]).exits(0).says("touch $SIDE/foreign");
    other.lead(&["run", ITEM]).exits(0);
    assert!(other.side.join("foreign").exists());
}

#[test]
fn defects_with_the_same_text_from_offline_clones_stay_apart() {
    let team = Team::new(ONE_TASK);
    let first = &team.first;
    let second = &team.clone_as("second");
    let open = |clone: &Project| clone.report()["unresolved_defects"].as_array().unwrap().clone();
    let add_defect = |clone: &Project| {
        clone.lead(&["defect", "add", ITEM, "--class", "prep", "--summary", "Unclear"]).exits(0);
    };
    for clone in [first, second] {
        clone.lead(&["intake", HANDOFF]).exits(0);
        add_defect(clone);
    }
    let resolved = open(first)[0]["id"].clone();
    let theirs = open(second)[0]["id"].clone();
    first.lead(&["defect", "resolve", ITEM, resolved.as_str().unwrap()]).exits(0);
    add_defect(first);
    let again = open(first)[0]["id"].clone();
    for clone in [second, first, second] {
        clone.sync();
    }
    for clone in [first, second] {
        let ids: BTreeSet<_> = open(clone).iter().map(|defect| defect["id"].to_string()).collect();
        assert_eq!(ids, BTreeSet::from([theirs.to_string(), again.to_string()]));
        assert_eq!(clone.report()["resolved_defects"][0]["id"], resolved);
    }
}
