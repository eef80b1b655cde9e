//! People under the same rules: `next`, `claim`, `submit`, manual checks, and the honest ways out.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::*;

const ONE: &str = "- {id: a, title: A, covers: [R1]}";

fn accepted(tasks: &str) -> Project {
    let project = Project::new(tasks);
    project.lead(&["intake", HANDOFF]).exits(0);
    project
}

fn claim(project: &Project, task: &str, role: &str) -> PathBuf {
    let claim = project.lead(&["claim", ITEM, task, "--role", role, "--json"]).exits(0).json();
    assert!(std::fs::read_to_string(claim["brief"].as_str().unwrap()).unwrap().contains(role));
    claim["worktree"].as_str().unwrap().into()
}

/// Runs `script` in the worktree, and then `submit`.
fn submit(project: &Project, worktree: &Path, script: &str) -> Outcome {
    Outcome::of(
        project
            .command("sh")
            .args(["-c", &format!("{script}; git exec-lead submit --json")])
            .current_dir(worktree),
    )
}

fn ready(project: &Project) -> Vec<Value> {
    let next = project.lead(&["next", ITEM, "--json"]).exits(0).json();
    next["ready"].as_array().unwrap().iter().map(|task| task["id"].clone()).collect()
}

#[test]
fn a_person_fills_every_role_through_the_same_proof_and_the_report_says_so() {
    let project = accepted(&format!("{ONE}\n- {{id: b, title: B, tests: check}}"));
    assert_eq!(ready(&project), ["a"]);
    project
        .lead(&["claim", ITEM, "a", "--role", CODER])
        .exits(1)
        .says("it is the turn of test-implementer");
    let worktree = claim(&project, "a", TESTER);
    assert!(ready(&project).is_empty());
    submit(
        &project,
        &worktree,
        "test \"$(git branch --show-current)\" != '' && echo 'test -f src/a' >tests/a.sh",
    )
    .exits(0);

    let worktree = claim(&project, "a", CODER);
    let refused = submit(&project, &worktree, "echo true >tests/a.sh")
        .exits(1)
        .says("may not change tests")
        .json();
    assert_eq!(refused["again"]["attempt"], 2);
    submit(&project, &worktree, "git checkout -q tests; touch src/wrong").exits(1);
    let landed = submit(&project, &worktree, "mv src/wrong src/a; git add -A; git commit -qm mine")
        .exits(0)
        .json();
    assert_eq!(landed["state"], "landed");
    submit(&project, &worktree, "echo later >src/a").exits(1).says("stale");

    project.lead(&["claim", ITEM, "--role", VALIDATOR]).exits(0);
    project.lead(&["submit", "--status", "PASS"]).exits(0);
    let report = project.run().exits(0).json();
    assert_eq!((project.commits().len(), project.calls().len()), (2, 0));
    assert!(report.to_string().contains("\"one_person_two_roles\":true"), "{report:#}");
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
    assert!(
        project
            .git(&["log", "-p", "--glob=refs/exec-lead/attempts/slugs/claim-*"])
            .contains("+later")
    );
}

#[test]
fn of_sixteen_claims_on_one_task_one_wins() {
    let project = accepted(ONE);
    let claims: Vec<_> = (0..16)
        .map(|_| Running::start(project.lead_command(&["claim", ITEM, "a", "--role", TESTER])))
        .collect();
    let mut codes: Vec<_> = claims.into_iter().map(|claim| claim.finish().code.unwrap()).collect();
    codes.sort();
    assert_eq!(codes, [[0].as_slice(), &[4; 15]].concat());
}

#[test]
fn a_claim_works_beside_a_run_which_lands_it_and_goes_on_with_its_dependents() {
    let project = accepted(&format!(
        "{ONE}\n- {{id: slow, title: S, needs: []}}\n- {{id: after, title: T, needs: [a]}}"
    ));
    project.member(TESTER, "slow", "signal started; await_landed src/after; usual").member(
        CODER,
        "a",
        "await go; usual",
    );
    let worktree = claim(&project, "a", TESTER);
    let lead = project.start();
    project.wait_for("started");
    submit(&project, &worktree, "echo 'test -f src/a' >tests/a.sh").exits(0);
    project.signal("go");
    lead.finish().exits(0);
    assert_eq!(
        [(TESTER, "a"), (CODER, "a")].map(|(role, task)| project.attempts(role, task)),
        [0, 1]
    );
}

#[test]
fn a_manual_role_waits_for_a_person() {
    let project = Project::new(ONE);
    project
        .edit(
            CONFIG,
            "[roles.implement-plan]\ncommand = 'sh \"$SIDE/member.sh\"'",
            "[roles.implement-plan]\nmanual = true",
        )
        .commit();
    project.run().exits(3).says("git exec-lead next slugs");
    submit(&project, &claim(&project, "a", CODER), "touch src/a").exits(0);
    project.run().exits(0);
}

#[test]
fn a_claim_that_was_released_or_whose_task_was_cut_is_stale_and_its_work_is_kept() {
    for action in ["release", "skip"] {
        let project = accepted("- {id: a, title: A, covers: [R1], tests: existing}");
        let worktree = claim(&project, "a", CODER);
        std::fs::write(worktree.join("src/a"), "by hand\n").unwrap();
        project.lead(&["task", action, ITEM, "a"]).exits(0);
        submit(&project, &worktree, "true").exits(1).says("stale");
        assert_eq!(project.landed("src/a"), None);
        assert!(
            project.git(&["log", "-p", "--glob=refs/exec-lead/attempts/*"]).contains("+by hand")
        );
    }
}

#[test]
fn manual_checks_gather_at_the_end_unless_the_plan_says_to_pause() {
    let project = Project::new(&format!(
        "{ONE}\n- {{id: look, title: Look, tests: manual, covers: [R2]}}\n- {{id: b, title: B}}
         - {{id: key, title: Key, tests: manual, pause: true}}\n- {{id: c, title: C}}"
    ));
    project.lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["task", "attest", ITEM, "look"]).exits(1).says("has not landed: a");
    project.lead(&["task", "attest", ITEM, "a"]).exits(1).says("no manual check");
    project.run().exits(3);
    assert_eq!(project.states(), "a:landed look:manual b:landed key:manual c:waiting");
    project.lead(&["task", "attest", ITEM, "key"]).exits(0);
    project.run().exits(3);
    assert_eq!(project.attempts(VALIDATOR, ""), 1);
    project.lead(&["task", "attest", ITEM, "look", "--by", "the release manager"]).exits(0);
    let report = project.run().exits(0).says("the release manager").json();
    assert_eq!(report["coverage_map"]["R2"]["grade"], "attested");
}

#[test]
fn a_disputed_test_goes_back_to_its_author_and_the_proof_starts_again() {
    let disputes = [
        "dispute: It asks for the wrong file",
        "defects: [{class: execution, summary: It asks for the wrong file, evidence: ['tests/a.sh:1']}]",
    ];
    for dispute in disputes {
        let project = Project::new(ONE);
        project.configure("[run]\nmax_attempts = 2").member(
            TESTER,
            "a.1",
            "echo 'test -f src/wrong' >tests/a.sh",
        );
        project
            .member(CODER, "a.1", &format!("result \"{{status: FAIL, {dispute}}}\""))
            .member(CODER, "a.2", "exit 1");
        assert_eq!(project.run().exits(0).json()["unresolved_defects"], json!([]));
        assert!(project.brief(TESTER, "a", 2).contains("It asks for the wrong file"));
        assert_eq!(project.attempts(CODER, "a"), 3, "the dispute used no attempt");
    }
}

#[test]
fn disputes_end() {
    let project = Project::new(ONE);
    project.member(CODER, "a", "result '{status: FAIL, dispute: no}'").run().exits(1);
    assert_eq!((project.attempts(TESTER, "a"), project.states().as_str()), (3, "a:blocked"));
}

#[test]
fn untestable_and_already_done_use_no_attempt_and_wait_for_one_approval() {
    let project = Project::new(&format!(
        "{ONE}\n- {{id: b, title: B, needs: []}}\n- {{id: c, title: C, needs: []}}"
    ));
    project.configure("[run]\nmax_attempts = 1");
    project.member(TESTER, "a", "result '{status: PASS, untestable: It is only styling}'");
    project.member(TESTER, "b", "result '{status: PASS, already_done: The base has it}'");
    project.member(TESTER, "c.1", "result '{status: PASS, untestable: Too hard}'");
    project.run().exits(3).says("It is only styling");
    project.lead(&["task", "retry", ITEM, "c"]).exits(0);
    project.lead(&["task", "approve", ITEM]).exits(0);
    let report = project.run().exits(0).json();
    assert_eq!(
        [&report["tasks"][0]["tests"], &report["tasks"][1]["tests"], &report["tasks"][2]["tests"]],
        ["existing", "check", "new"]
    );
    assert_eq!(report["coverage_map"]["R1"]["grade"], "no-new-test");
}

#[test]
fn nobody_can_call_red_tests_already_done() {
    let project = Project::new(ONE);
    project.member(CODER, "a", "result '{status: PASS, already_done: Trust me}'").run().exits(1);
    project.lead(&["task", "approve", ITEM]).exits(1);
}

#[test]
fn the_formatter_touches_only_the_members_files_and_subjects_follow_the_template() {
    let project = Project::new(ONE);
    project.write("format.sh", "for file in src/* tests/*; do echo '# tidy' >>\"$file\"; done\n");
    project.configure("[commit]\nformat = 'sh format.sh'\nsubject = 'conventional'");
    project.member(CODER, "a.1", "usual; echo 'exit 0' >format.sh").run().exits(0);
    assert_eq!(project.attempts(CODER, "a"), 2);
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
fn a_claim_is_found_whatever_the_environment_says_by_then() {
    let project = accepted(ONE);
    let worktree = claim(&project, "a", TESTER);
    let script = "echo 'test -f src/a' >tests/a.sh; export EXEC_LEAD_WORKTREES=\"$SIDE/other\"";
    submit(&project, &worktree, script).exits(0);
}

#[test]
fn a_group_is_named_whole_and_the_report_says_that_its_proof_is_shared() {
    let project =
        accepted("- {id: a, title: A, group: g, covers: [R1]}\n- {id: b, title: B, group: g}");
    project.lead(&["next", ITEM]).exits(0).says("A (with b)");
    project.lead(&["claim", ITEM, "g"]).exits(2).says("name one of its tasks, such as a");
    project.lead(&["claim", ITEM, "b"]).exits(0).says("a, b, which share one proof");
    project.lead(&["task", "release", ITEM, "a"]).exits(0);
    project.member(TESTER, "a", "usual; echo true >tests/weak.sh");
    project.lead(&["run", ITEM]).exits(0).says("a, b: landed");
    let report = project.report();
    let coverage = &report["coverage_map"]["R1"];
    assert_eq!(coverage["proved_with"], json!(["b"]));
    assert_eq!(coverage["never_red"].as_array().unwrap().len(), 1);
    assert_eq!(report["critical_path"], json!(["a", "b"]));
    project.lead(&["report", ITEM]).exits(0).says("in one proof with `b`").says("never red: `");
    assert!(project.brief(VALIDATOR, "", 1).contains("proved together with b"));
}
