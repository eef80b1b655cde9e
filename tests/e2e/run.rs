//! What a run gives its members, what it leaves alone, and how each kind of task lands.

use std::path::Path;

use serde_json::json;

use crate::harness::*;

#[test]
fn the_users_checkout_index_and_stash_are_left_alone() {
    let project = Project::new(ONE_TASK);
    project.write("src/base", "stashed\n").git(&["stash", "--quiet"]);
    project.write("staged", "x\n").git(&["add", "staged"]);
    project.write("src/base", "edited\n").write("untracked", "y\n");
    project.executable(".git/hooks/pre-commit", "exit 1");
    let look = "git status --porcelain --branch; git diff HEAD; git stash list; git rev-parse HEAD";
    let before = project.sh(look);
    project.run().exits(0);
    assert_eq!(project.sh(look), before);
    assert_eq!(project.landed("src/base").unwrap(), "base\n");
}

#[test]
fn a_member_gets_its_variables_a_closed_input_and_a_worktree_outside_the_checkout() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1], description: 'Mind $(this) & \"that\".'}");
    let script = r#"usual; cat >"$SIDE/input"; { env; echo "REAL=$(pwd -P)"; } >"$SIDE/env""#;
    project.member(IMPLEMENTER, "a", script).run().exits(0);
    let env = project.read_side("env");
    let value =
        |name: &str| env.lines().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap();
    assert_eq!(
        ["ITEM", "TASK", "ROLE", "ATTEMPT"].map(|name| value(&format!("EXEC_LEAD_{name}"))),
        [ITEM, "a", IMPLEMENTER, "1"]
    );
    assert!(value("EXEC_LEAD_SLOT").parse::<u8>().is_ok());
    assert_eq!(value("PWD"), value("REAL"));
    assert!(!value("PWD").starts_with(project.root.to_str().unwrap()));
    assert!(!value("EXEC_LEAD_RESULT").starts_with(value("PWD")));
    assert_eq!(project.read_side("input"), "");
    let brief = project.brief(IMPLEMENTER, "a", 1);
    for part in [
        "Mind $(this) & \"that\".",
        "R1 (must-have): Titles become slugs",
        "docs/spec.md#acceptance",
        "tests/a.sh failed",
    ] {
        assert!(brief.contains(part), "{part} in {brief}");
    }
}

#[test]
fn a_members_own_commits_and_index_tricks_are_folded_into_one_commit() {
    let project = Project::new(ONE_TASK);
    let script = "git switch -qc mine; usual; git add -A; git commit -qm one
                  git update-index --skip-worktree src/base; echo more >>src/base; rm -rf .git";
    project.member(IMPLEMENTER, "a", script).run().exits(0);
    assert_eq!(project.commits(), ["a test-implementer", "a implement-plan"]);
    assert_eq!(project.landed("src/base").unwrap(), "base\nmore\n");
    assert_eq!(project.git(&["branch", "--list", "mine"]), "");
}

#[test]
fn the_formatter_touches_only_the_members_files_and_subjects_follow_the_template() {
    let project = Project::new(ONE_TASK);
    project.write("format.sh", "for file in src/* tests/*; do echo '# tidy' >>\"$file\"; done\n");
    project.configure("[commit]\nformat = 'sh format.sh'\nsubject = 'conventional'");
    project.member(IMPLEMENTER, "a.1", "usual; echo 'exit 0' >format.sh").run().exits(0);
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);
    assert_eq!(
        ["src/a", "src/base"].map(|path| project.landed(path).unwrap()),
        ["a\n# tidy\n", "base\n"]
    );
    assert_eq!(project.landed("tests/a.sh").unwrap().matches("tidy").count(), 1);
    assert_eq!(
        project.git(&["log", "-2", "--format=%s", BRANCH]),
        "feat(slugs): a\ntest(slugs): a"
    );
    project
        .edit(CONFIG, "'conventional'", "'{{ titel }}'")
        .commit()
        .run()
        .exits(2)
        .says("`subject` cannot be filled");
}

#[test]
fn a_task_is_not_shown_as_red_or_green_before_the_suite_has_said_so() {
    let project = Project::new(ONE_TASK);
    let waiting_test = r#"if [ -f src/a ]; then step=green; else step=red; fi
        : >"$SIDE/at-$step"
        until [ -e "$SIDE/after-$step" ] || [ ! -d "$SIDE" ]; do sleep 0.05; done
        test -f src/a"#;
    project.write_side("a.sh", waiting_test);
    let lead = project.member(TEST_AUTHOR, "a", "cp \"$SIDE/a.sh\" tests/a.sh").start();
    for (step, state) in [("red", "tests"), ("green", "code")] {
        project.wait_for(&format!("at-{step}"));
        assert_eq!(project.states(), format!("a:{state}"));
        assert_eq!(project.report()["tasks"][0]["state"], state);
        project.signal(&format!("after-{step}"));
    }
    lead.finish().exits(0);
}

#[test]
fn a_group_shares_one_proof() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], group: core}\n- {id: b, title: B, group: core}\n- {id: c, title: C}",
    );
    let report = project.run().exits(0).json();
    assert_eq!(
        project.commits(),
        ["a,b test-implementer", "a,b implement-plan", "c test-implementer", "c implement-plan"]
    );
    assert_eq!(report["commit_map"]["a"], report["commit_map"]["b"]);
    assert!(project.brief(TEST_AUTHOR, "a", 1).contains("## Task b: B"));
}

#[test]
fn characterize_existing_and_check_land_with_their_own_grades() {
    let project = Project::new(
        "- {id: old, title: Old, tests: characterize, covers: [R1]}
         - {id: docs, title: Docs, tests: existing, covers: [R2]}
         - {id: all, title: All, tests: check}",
    );
    project.member(TEST_AUTHOR, "old", "echo 'grep -q base src/base' >tests/old.sh").member(
        IMPLEMENTER,
        "old",
        "",
    );
    let report = project.run().exits(0).json();
    assert_eq!(project.commits(), ["old test-implementer", "docs implement-plan"]);
    assert_eq!(
        project.calls(),
        [
            "test-implementer.old.1",
            "implement-plan.old.1",
            "implement-plan.docs.1",
            "validate-plan..1"
        ]
    );
    assert_eq!(project.states(), "old:landed docs:landed all:landed");
    assert_eq!(
        [&report["coverage_map"]["R1"]["grade"], &report["coverage_map"]["R2"]["grade"]],
        ["characterized", "no-new-test"]
    );
}

#[test]
fn a_failure_at_the_base_is_recorded_and_not_blamed() {
    let project = Project::new(ONE_TASK);
    project.write("tests/old.sh", "false\n").commit();
    let report = project.run().exits(0).json();
    assert_eq!(report["baseline"]["failed"].as_array().unwrap().len(), 1);
    assert_eq!(report["baseline"]["failed"], report["evidence"]["failed"]);
}

#[test]
fn a_check_task_is_blocked_even_by_what_already_failed_at_the_base() {
    let project =
        Project::new("- {id: a, title: A, covers: [R1]}\n- {id: all, title: All, tests: check}");
    project.write("tests/old.sh", "false\n").configure("[checks]\nlint = 'false'");
    let report = project.run().exits(1).json();
    assert_eq!(project.states(), "a:landed all:blocked");
    let summary = report["unresolved_defects"][0]["summary"].as_str().unwrap();
    assert!(summary.contains("old") && summary.contains("lint"), "{summary}");
}

#[test]
fn a_workspace_gives_the_same_run_from_the_root_a_subfolder_and_a_linked_worktree() {
    let project = Project::with_suite(
        SHELL_SUITE,
        "- {id: a, title: A, covers: [R1], files: [src/a, services/api/tests/a.sh]}",
    );
    project.write("services/api/suite.sh", include_str!("../harness/suite.sh"));
    project.edit(HANDOFF, "workspace_path: .", "workspace_path: services/api").commit();
    let run_from = |folder: &Path, handoff: &str| {
        let mut command = project.lead_command(&["run", handoff, "--json"]);
        Outcome::of(command.current_dir(folder)).exits(0).json()
    };
    let report = run_from(&project.root.join("services/api"), &format!("../../{HANDOFF}"));
    assert_eq!(project.landed("services/api/src/a").unwrap(), "a\n");
    assert_eq!(report["tasks"][0]["undeclared_files"], json!([]));

    let linked = project.side.join("linked");
    project.git(&["worktree", "add", "--quiet", "--detach", linked.to_str().unwrap()]);
    assert_eq!(run_from(&linked, HANDOFF), report);
    assert_eq!(project.report(), report);
}

#[test]
fn setup_and_copied_files_reach_every_worktree_and_no_commit() {
    let setup = r#"setup = 'echo made >generated; echo x >>"$SIDE/setups"'"#;
    let project =
        Project::with_suite(&format!("{SHELL_SUITE}{setup}\ncopy = ['.env']\n"), TWO_TASKS);
    let is_set_up = "grep -q made generated && grep -q sesame .env";
    project
        .write("suite.sh", include_str!("../harness/suite.sh"))
        .write(".gitignore", ".env\n")
        .write(".env", "KEY=sesame\n")
        .write("tests/ready.sh", &format!("{is_set_up} && ! test -e litter && touch litter\n"))
        .commit();
    let spoil = "grep -q made generated; grep -q sesame .env; echo KEY=bent >.env; usual";
    project.member(IMPLEMENTER, "a", spoil).member(IMPLEMENTER, "b", "grep -q sesame .env; usual");
    let report = project.run().exits(0).json();
    assert_eq!(report["evidence"]["passed"], 3);
    assert_eq!(project.landed(".env"), None);
    assert_eq!(project.landed("generated"), None);
    assert_eq!(project.read_side("setups").lines().count(), 1);
    assert!(!project.git(&["log", "-p", STATE]).contains("sesame"));
}
