//! `owner`: exactly one clone holds an item.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use super::TWO_MUST_HAVES;
use crate::harness::*;

fn owner(clone: &Project) -> serde_json::Value {
    clone.lead(&["owner", "show", ITEM, "--json"]).exits(0).json()
}

#[test]
fn of_eight_clones_that_race_for_an_item_one_wins() {
    let team = Team::new(ONE_TASK);
    let clones: Vec<_> = (0..8).map(|number| team.clone_as(&format!("racer{number}"))).collect();
    for clone in &clones {
        clone.sync();
    }
    let runs: Vec<_> = clones.iter().map(Project::start).collect();
    let outcomes: Vec<_> = runs.into_iter().map(Running::finish).collect();
    let winner = outcomes.iter().position(|outcome| outcome.code == Some(0));
    let winner = winner.unwrap_or_else(|| panic!("nobody won: {}", outcomes[0].stderr));
    for (number, outcome) in outcomes.into_iter().enumerate() {
        if number != winner {
            outcome.exits(4).says(&format!("held by racer{winner}"));
            assert!(clones[number].calls().is_empty());
        }
    }
    assert_eq!(team.branch(), clones[winner].tip());
    assert!(team.git(&["log", "refs/exec-lead/leases/slugs"]).contains("epoch 1"));
}

#[test]
fn an_old_holder_that_comes_back_lands_nothing() {
    let team = Team::new(TWO_MUST_HAVES);
    let old = &team.first;
    let new = team.clone_as("second");
    old.member(IMPLEMENTER, "b", "signal stuck; await go; usual; echo stale >src/stale");
    let running = old.start();
    old.wait_for("stuck");
    wait_until("the push", || team.at(STATE) == old.state());
    // The old holder is cut off from the remote, and goes on to finish the item by itself.
    old.git(&["remote", "set-url", "origin", "../nowhere.git"]);

    new.lead(&["run", ITEM]).exits(4).says("held by Tester").says("owner take");
    new.lead(&["owner", "take", ITEM, "--reason", "its disk died"]).exits(0);
    old.signal("go");
    wait_until("the old holder's review", || old.attempts(VALIDATOR, "") == 1);
    old.git(&["remote", "set-url", "origin", team.remote.to_str().unwrap()]);
    running.finish().exits(4).says("held by second");
    assert_eq!((old.states().starts_with("a:landed"), old.landed("src/b")), (true, None));
    assert_eq!(team.branch(), old.tip());

    new.lead(&["run", ITEM]).exits(0);
    assert_eq!(new.calls(), ["implement-plan.b.2", "validate-plan..1"]);
    for refused in [&["land", ITEM][..], &["run", ITEM], &["run", ITEM, "--offline"]] {
        old.lead(refused).exits(4).says("held by second");
    }
    assert_eq!((old.tip(), team.branch(), old.landed("src/stale")), (new.tip(), new.tip(), None));
    old.lead(&["log", ITEM]).exits(0).says("its disk died").says("set aside, by Tester: b: landed");
}

#[test]
fn a_holder_that_is_still_running_stops_when_it_hears_of_the_takeover() {
    let team = Team::new(TWO_MUST_HAVES);
    let old = &team.first;
    let new = team.clone_as("second");
    old.member(TEST_AUTHOR, "a", "signal stuck; await go; usual").member(
        IMPLEMENTER,
        "a",
        "await never",
    );
    let running = old.start();
    old.wait_for("stuck");
    new.lead(&["owner", "take", ITEM, "--reason", "mine now"]).exits(0);
    old.signal("go");
    running.finish().exits(4).says("held by second");
    assert_eq!(old.landed("tests/a.sh"), None);
}

#[test]
fn the_holders_work_wins_over_that_of_an_offline_clone_that_got_further() {
    let team = Team::new(ONE_TASK);
    let holder = &team.first;
    let rogue = team.clone_as("second");
    holder.lead(&["intake", HANDOFF]).exits(0);
    holder.lead(&["owner", "take", ITEM, "--reason", "tonight"]).exits(0);
    rogue.lead(&["run", HANDOFF, "--offline"]).exits(0);
    rogue.sync().says("set aside");
    assert_eq!((rogue.states(), team.branch()), ("a:ready".to_owned(), String::new()));
    assert_eq!(rogue.landed("src/a"), None);
    holder.run().exits(0);
    rogue.sync();
    assert_eq!(rogue.tip(), holder.tip());
}

#[test]
fn an_item_is_handed_over_or_released_by_its_holder_alone() {
    let team = Team::new(ONE_TASK);
    let first = &team.first;
    let second = &team.clone_as("second");
    first.member(IMPLEMENTER, "a", "signal stuck; await never");
    let running = first.start();
    first.wait_for("stuck");
    first.lead(&["owner", "release", ITEM]).exits(4).says("another process");
    running.signal(Signal::INT).exits(1);

    second.lead(&["owner", "release", ITEM]).exits(4).says("held by Tester");
    first.lead(&["owner", "give", ITEM, "--to", "second"]).exits(2).says("12 hexadecimal");
    first.lead(&["owner", "give", ITEM, "--to", owner(second)["clone"].as_str().unwrap()]).exits(0);
    first.run().exits(4);
    second.lead(&["run", ITEM]).exits(0);
    assert_eq!((second.attempts(TEST_AUTHOR, "a"), &owner(second)["epoch"]), (0, &json!(2)));

    second.lead(&["owner", "release", ITEM]).exits(0).says("held by nobody");
    first.lead(&["land", ITEM]).exits(0);
    assert_eq!(first.git(&["rev-parse", "main"]), second.tip());
}

#[test]
fn an_unreachable_silent_or_refusing_remote_stops_the_run_before_any_member() {
    let team = Team::new(ONE_TASK);
    let clone = team.first.configure("[sync]\ntimeout = \"1s\"");
    clone.executable(clone.side.join("silent"), "exec sleep 600");
    clone.git(&["config", "remote.origin.uploadpack", clone.side.join("silent").to_str().unwrap()]);
    clone.run().exits(2).says("no answer within 1s").says("--offline");
    clone.git(&["config", "--unset", "remote.origin.uploadpack"]);
    clone.edit(CONFIG, "\"1s\"", "\"2m\"").commit();

    team.go_away();
    clone.run().exits(2).says("cannot fetch from origin").says("--offline");
    team.come_back();
    team.git(&["config", "receive.hideRefs", "refs/exec-lead"]);
    clone.run().exits(2).says("origin must take pushes to refs/exec-lead/*").says("--offline");
    assert_eq!((clone.calls().len(), &owner(clone)["epoch"]), (0, &json!(0)));
    clone.lead(&["run", ITEM, "--offline"]).exits(0);
}

#[test]
fn a_remote_that_goes_away_in_mid_run_is_waited_for_and_nothing_is_lost() {
    let project = Project::new(ONE_TASK);
    project.configure("[sync]\nwait = \"1s\"");
    project.member(TEST_AUTHOR, "a", "signal started; await go; usual");
    let team = Team::of(project);
    let running = team.first.start();
    team.first.wait_for("started");
    wait_until("the push", || team.at(STATE) == team.first.state());
    team.go_away();
    team.first.signal("go");
    running.finish().exits(2).says("waiting for origin").says("git exec-lead sync");
    assert_eq!(team.first.status()["status"], "complete");
    team.come_back();
    team.first.sync();
    assert_eq!(team.branch(), team.first.tip());
}

#[test]
fn the_configured_remote_grants_the_lease_and_a_copy_of_a_clone_is_another_clone() {
    let project = Project::new(ONE_TASK);
    project.configure("[sync]\nremote = \"shared\"");
    let team = Team::undecided(project);
    team.first.run().exits(2).says("config.toml:").says("`shared`");
    team.first.git(&["remote", "rename", "origin", "shared"]);
    team.first.lead(&["intake", HANDOFF]).exits(0);
    team.first.lead(&["owner", "take", ITEM, "--reason", "tonight"]).exits(0);

    Outcome::of(team.first.command("cp").args(["-R", ".", "../copy"])).exits(0);
    Outcome::of(
        team.first.lead_command(&["run", ITEM]).current_dir(team.first.root.join("../copy")),
    )
    .exits(4);
    fs::remove_dir_all(team.first.root.join(".git/exec-lead")).unwrap();
    assert_eq!(owner(&team.first)["held_here"], true);
}

#[test]
fn a_claim_takes_the_item_and_cannot_be_submitted_after_a_takeover() {
    let team = Team::new(ONE_TASK);
    let first = &team.first;
    let second = &team.clone_as("second");
    let claim = ["claim", ITEM, "a", "--role", TEST_AUTHOR];
    first.lead(&["intake", HANDOFF]).exits(0);
    first.lead(&claim).exits(0);
    second.lead(&claim).exits(4).says("held by Tester");
    second.lead(&["owner", "take", ITEM, "--reason", "on holiday"]).exits(0);
    first.lead(&["submit", ITEM]).exits(4).says("held by second");
}

#[test]
fn a_new_claim_saves_the_files_of_one_that_was_set_aside() {
    let team = Team::new("- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, needs: []}");
    let first = &team.first;
    let second = &team.clone_as("second");
    first.lead(&["intake", HANDOFF]).exits(0);
    let claim = first.lead(&["claim", ITEM, "a", "--json"]).exits(0).json();
    fs::write(format!("{}/draft", claim["worktree"].as_str().unwrap()), "mine").unwrap();
    second.lead(&["owner", "take", ITEM, "--reason", "on holiday"]).exits(0);
    second.lead(&["owner", "release", ITEM]).exits(0);
    first.sync();
    first.lead(&["claim", ITEM, "b"]).exits(0).says("earlier claim");
    assert_eq!(first.sh("git show $(git log --all --format=%H -1 -- draft):draft"), "mine");
}

#[test]
fn an_attempt_of_another_clone_is_not_recovered_from_a_worktree_here() {
    let team = Team::new(TWO_MUST_HAVES);
    let first = &team.first;
    let second = &team.clone_as("second");
    first.member(IMPLEMENTER, "a", "echo >src/old; signal stuck; await never");
    let running = first.start();
    first.wait_for("stuck");
    running.signal(Signal::INT).exits(1);

    second.lead(&["owner", "take", ITEM, "--reason", "mine now"]).exits(0);
    second.member(IMPLEMENTER, "b", "signal stuck; await never");
    let running = second.start();
    second.wait_for("stuck");
    wait_until("the push", || team.at(STATE) == second.state());
    running.signal(Signal::KILL);

    first.lead(&["owner", "take", ITEM, "--reason", "its lead died"]).exits(0);
    first.run().exits(0);
    assert_eq!((first.landed("src/old"), first.landed("src/a").is_some()), (None, true));
    assert_eq!(
        first.git(&["for-each-ref", "refs/exec-lead/attempts/slugs/b/implement-plan-1*"]),
        ""
    );
}
