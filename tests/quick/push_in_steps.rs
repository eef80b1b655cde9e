//! `sync` with a remote that has no atomic pushes: interruptions and races.

use serde_json::json;

use crate::harness::*;

const PROMISE: &str = "refs/exec-lead/promises/slugs";

fn team(tasks: &str) -> Team {
    let team = Team::new(tasks);
    team.git(&["config", "receive.advertiseAtomic", "false"]);
    team
}

/// Has the remote run `script` once, when it has taken `number` more pushes.
fn after_push(team: &Team, number: usize, script: &str) {
    team.first.write_side("pushes", "");
    let side = &team.first.side;
    let count = format!("cd {side:?}; echo >>pushes; [ $(wc -l <pushes) -eq {number} ] || exit 0");
    team.hook("post-receive", &format!("{count}\n{script}"));
}

/// Kills the first clone's `sync` after its push of this `number`.
fn sync_until_push(team: &Team, number: usize) {
    after_push(team, number, "kill -9 $(cat pid)");
    let killed = team.first.try_sh("echo $$ >\"$SIDE/pid\"; exec git-exec-lead sync");
    assert_eq!(killed.code, None, "there was no push {number}: {}", killed.stderr);
}

fn empty_the_remote(team: &Team) {
    let leads = "refs/exec-lead refs/notes refs/heads/exec-lead";
    let list = format!("git for-each-ref --format='delete %(refname)' {leads}");
    team.first.sh(&format!("cd {:?}; {list} | git update-ref --stdin", team.remote));
}

#[test]
fn whichever_push_is_the_last_the_state_is_usable_and_any_clone_finishes_the_branch() {
    let team = team(ONE_TASK);
    team.first.run().exits(0);
    assert_eq!((team.branch(), team.at(PROMISE)), (team.first.tip(), String::new()));
    empty_the_remote(&team);
    team.first.sync().says("sent to origin: slugs");
    let whole = team.git(&["for-each-ref"]);

    for (last, has_state, has_branch) in
        [(1, false, false), (2, true, false), (3, true, true), (4, true, true)]
    {
        empty_the_remote(&team);
        sync_until_push(&team, last);
        let arrived = (!team.at(STATE).is_empty(), !team.branch().is_empty());
        assert_eq!(arrived, (has_state, has_branch), "after push {last}");
        if has_state {
            let other = team.clone_as("second");
            other.sync();
            assert_eq!(other.states(), "a:landed", "after push {last}");
            assert_eq!([other.tip(), team.branch()], [team.first.tip(), team.first.tip()]);
        }
        team.first.sync();
        assert_eq!(team.git(&["for-each-ref"]), whole, "after push {last}");
    }
}

#[test]
fn a_branch_that_was_left_behind_catches_up_and_one_that_a_person_deleted_stays_away() {
    let team = team(ONE_TASK);
    team.first.run().exits(0);
    let before = team.branch();
    team.first.write("src/other", "").commit().lead(&["refresh", ITEM]).exits(0);
    sync_until_push(&team, 2);
    assert_eq!((team.at(STATE), team.branch()), (team.first.state(), before));

    // This command has no new event to send.
    team.first.lead(&["owner", "take", ITEM, "--reason", "it is ours already"]).exits(0);
    assert_eq!(team.branch(), team.first.tip());

    team.git(&["branch", "-D", BRANCH]);
    team.first.sync();
    assert_eq!(team.branch(), "");
}

#[test]
fn a_refused_branch_is_reported_until_it_is_taken() {
    let team = team(ONE_TASK);
    team.first.lead(&["run", HANDOFF, "--offline"]).exits(0);
    team.hook("update", "case $1 in refs/heads/*) echo protected; exit 1 ;; esac");
    team.first.lead(&["sync"]).exits(2).says("protected").says("not all was pushed");
    team.first.lead(&["sync"]).exits(2).says("protected");
    team.hook("update", "true");
    team.first.sync();
    assert_eq!((team.branch(), team.at(PROMISE)), (team.first.tip(), String::new()));
}

#[test]
fn a_clone_that_is_overtaken_between_two_pushes_leaves_the_winners_branch() {
    // The slow clone is held before it has pushed its state, or else before its branch.
    for held_after in [1, 2] {
        let team = team(ONE_TASK);
        let slow = &team.first;
        let quick = team.clone_as("second");
        let refusal = "result '{status: FAIL, defects: [{class: prep, summary: Unclear}]}'";
        slow.member(TEST_AUTHOR, "a", refusal).lead(&["run", HANDOFF, "--offline"]).exits(1);
        quick.lead(&["run", HANDOFF, "--offline"]).exits(0);
        let won = quick.tip();
        let states = [slow.state(), quick.state()];

        let wait = ": >held; until [ -e go ] || [ ! -e held ]; do sleep 0.05; done";
        after_push(&team, held_after, wait);
        let syncing = Running::start(slow.lead_command(&["sync"]));
        slow.wait_for("held");
        quick.sync();
        slow.signal("go");
        syncing.finish().exits(0).says("set aside");
        assert_eq!([team.branch(), slow.tip()], [won.as_str(); 2], "held after {held_after}");
        assert_eq!(slow.state(), team.at(STATE), "held after {held_after}");
        assert_eq!(slow.report()["status"], json!("complete"));
        for state in states {
            team.git(&["merge-base", "--is-ancestor", &state, STATE]);
        }
    }
}

#[test]
fn of_two_clones_that_race_for_an_item_one_wins() {
    let team = team(ONE_TASK);
    let clones = ["x", "y"].map(|user| team.clone_as(user));
    for clone in &clones {
        clone.sync();
    }
    let outcomes = clones.each_ref().map(Project::start).map(Running::finish);
    let (winner, loser) = match outcomes.each_ref().map(|outcome| outcome.code) {
        [Some(0), Some(4)] => (&clones[0], &clones[1]),
        [Some(4), Some(0)] => (&clones[1], &clones[0]),
        codes => panic!("{codes:?}\n{}\n{}", outcomes[0].stderr, outcomes[1].stderr),
    };
    assert_eq!((team.branch(), loser.calls()), (winner.tip(), Vec::new()));
}
