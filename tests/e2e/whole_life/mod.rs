//! People do random things to an item, and then only type what each `next:` line says. That must end
//! with the item delivered, thrown away, or waiting for a real answer.
//!
//! `EXEC_LEAD_SEEDS=10..60` runs those seeds in place of the usual few.

mod people;

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use crate::harness::*;
use people::People;

const USUAL_SEEDS: Range<u64> = 1..4;
const STEPS: usize = 7;
/// Far more commands than any of these items needs.
const MOST_COMMANDS: usize = 40;

#[derive(Debug, PartialEq)]
enum Ending {
    Delivered,
    ThrownAway,
    Question,
}

#[test]
fn following_each_next_line_ends_well_whatever_people_did() {
    let seeds = std::env::var("EXEC_LEAD_SEEDS").map_or(USUAL_SEEDS, |text| {
        let (from, to) = text.split_once("..").expect("EXEC_LEAD_SEEDS is like 10..60");
        from.parse().unwrap()..to.parse().unwrap()
    });
    for seed in seeds {
        println!("seed {seed}");
        let mut people = People::new(seed);
        for _ in 0..STEPS {
            people.do_something();
        }
        let ending = follow_hints(&people.project);
        println!("seed {seed} ends: {ending:?}");
        assert_nothing_is_lost(&people);
        if ending != Ending::ThrownAway {
            assert_only_work_has_landed(&people);
        }
        if ending == Ending::Delivered {
            assert_delivered(&people);
        }
    }
}

fn follow_hints(project: &Project) -> Ending {
    let mut seen = HashSet::new();
    let mut hint = None;
    for _ in 0..MOST_COMMANDS {
        let shown = project.lead(&["status", ITEM, "--json"]);
        if shown.stderr.contains("was thrown away") {
            return Ending::ThrownAway;
        }
        let status = shown.exits(0).json();
        // After a command that prints no `next:` line, people ask `status`.
        let next: String = hint.unwrap_or_else(|| status["next"].as_str().unwrap().to_owned());
        println!("{}: {next}", status["status"]);
        if next == "git exec-lead report slugs" {
            assert_eq!(status["status"], "delivered", "a dead end: {status:#}");
            return Ending::Delivered;
        }
        if next == "git exec-lead decide slugs" {
            assert_ne!(status["needs_person"], Value::Array(Vec::new()));
            return Ending::Question;
        }
        let outcome = project.try_sh(&next);
        let said = format!("{}{}", outcome.stderr, outcome.stdout);
        assert!(matches!(outcome.code, Some(0 | 1 | 3)), "`{next}` does not work:\n{said}");
        assert!(seen.insert((next.clone(), project.state())), "`{next}` leads nowhere:\n{said}");
        hint = outcome.stdout.lines().find_map(|it| it.strip_prefix("next: ")).map(str::to_owned);
    }
    panic!("the hints go on for ever");
}

fn assert_nothing_is_lost(people: &People) {
    for commit in &people.commits {
        let holders = people.project.git(&["for-each-ref", "--count=1", "--contains", commit]);
        assert_ne!(holders, "", "no ref keeps {commit}");
    }
    assert_eq!(people.project.git(&["status", "--porcelain", "--branch"]), "## main");
}

fn landed_titles(status: &Value) -> Vec<&str> {
    let landed = status["tasks"].as_array().unwrap().iter().filter(|it| it["state"] == "landed");
    landed.map(|task| task["title"].as_str().unwrap()).collect()
}

fn assert_only_work_has_landed(people: &People) {
    let worked = people.project.read_side("worked");
    for title in landed_titles(&people.project.status()) {
        assert!(worked.lines().any(|line| line == title), "nobody worked on {title:?}");
    }
}

fn assert_delivered(people: &People) {
    let project = &people.project;
    let status = project.status();
    let named = status["delivery"]["commit"].as_str().unwrap();
    project.git(&["merge-base", "--is-ancestor", named, "main"]);
    project.sh("EXEC_LEAD_JUNIT=/dev/null sh suite.sh");
    for file in &people.owed_files {
        assert!(project.root.join(file).exists(), "a person's {file} was not delivered");
    }
    let tasks = status["tasks"].as_array().unwrap();
    for title in people.titles() {
        let is_settled = |task: &Value| {
            task["title"] == *title && (task["state"] == "landed" || task["state"] == "skipped")
        };
        let is_partial = status["incomplete"] != Value::Array(Vec::new());
        assert!(is_partial || tasks.iter().any(is_settled), "{title:?} was never done");
    }

    project.lead(&["archive", ITEM]).exits(0);
    let refs = project.git(&["for-each-ref", "refs/exec-lead/*/slugs/**", "refs/heads/exec-lead"]);
    assert!(refs.lines().count() <= 2, "{refs}");
    if !people.has_squashed && !landed_titles(&status).is_empty() {
        assert_eq!(project.verify().broken_rules(), "");
    }
}
