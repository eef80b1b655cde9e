//! Attempts that fail, and what becomes of their tasks.

use serde_json::json;

use crate::harness::*;

const ONE: &str = "- {id: a, title: A, covers: [R1]}";

#[test]
fn a_retry_starts_from_the_failed_files_with_the_failure_in_its_brief() {
    let project = Project::new(ONE);
    project.member(CODER, "a.1", "echo half >src/half").member(
        CODER,
        "a.2",
        "test -f src/half && usual",
    );
    project.run().exits(0);
    let brief = project.brief(CODER, "a", 2);
    assert!(
        brief.contains("## Why this came back")
            && brief.contains("tests/a.sh failed")
            && brief.contains("+half"),
        "{brief}"
    );
    assert_eq!(project.commits(), ["a test-implementer", "a implement-plan"]);
    assert_eq!(project.git(&["for-each-ref", "refs/exec-lead/attempts"]).lines().count(), 3);
}

#[test]
fn a_task_out_of_attempts_is_a_defect_its_dependents_wait_and_other_work_goes_on() {
    let project =
        Project::new(&format!("{ONE}\n- {{id: b, title: B}}\n- {{id: c, title: C, needs: []}}"));
    project.member(CODER, "a", "echo $EXEC_LEAD_ATTEMPT >src/wrong");
    let report = project.run().exits(1).json();
    assert_eq!(report["status"], "blocked");
    assert_eq!(project.states(), "a:blocked b:waiting c:landed");
    assert_eq!((project.attempts(CODER, "a"), project.attempts(VALIDATOR, "")), (3, 0));
    assert_eq!(project.landed("tests/a.sh"), None, "red never lands without its code");
    let defect = &report["unresolved_defects"][0];
    assert_eq!([&defect["class"], &defect["owner"], &defect["task"]], ["execution", CODER, "a"]);
    assert!(defect["action"].as_str().unwrap().contains("task retry slugs a"));
    assert_eq!(report["coverage_map"]["R1"]["covered"], false);

    let calls = project.calls();
    project.run().exits(1);
    project.lead(&["land", ITEM]).exits(1).says("not complete");
    assert_eq!(project.calls(), calls);

    project.member(CODER, "a", "usual").lead(&["task", "retry", ITEM, "a"]).exits(0);
    assert_eq!(project.run().exits(0).json()["unresolved_defects"], json!([]));
    assert_eq!(project.attempts(TESTER, "a"), 1);
}

#[test]
fn a_skipped_task_frees_its_dependents_and_never_counts_as_evidence() {
    let project =
        Project::new("- {id: a, title: A, covers: [R2]}\n- {id: b, title: B, covers: [R1]}");
    project.member(TESTER, "a", "exit 1").run().exits(1);
    project.lead(&["task", "skip", ITEM, "a", "--reason", "next time"]).exits(0);
    let report = project.run().exits(0).json();
    assert_eq!(
        (&report["coverage_map"]["R2"]["covered"], &report["tasks"][0]["skipped"]),
        (&json!(false), &json!("next time"))
    );
    project.lead(&["task", "skip", ITEM, "b"]).exits(1).says("task b is landed");
}

#[test]
fn a_bent_test_is_caught_kept_and_not_carried_into_the_retry() {
    let project = Project::new(ONE);
    project.member(CODER, "a.1", "echo true >tests/a.sh; touch src/junk");
    let report = project.run().exits(0).json();
    assert!(
        project.brief(CODER, "a", 2).contains("may not change tests or their data: tests/a.sh")
    );
    assert_eq!(
        (project.landed("tests/a.sh").unwrap().as_str(), project.landed("src/junk")),
        ("test -f 'src/a'\n", None)
    );
    assert_eq!(report["resolved_defects"][0]["evidence"], json!(["tests/a.sh"]));
    let kept = project.git(&[
        "for-each-ref",
        "--format=%(refname)",
        "refs/exec-lead/attempts/slugs/a/implement-plan-1-*",
    ]);
    assert_eq!(project.git(&["show", &format!("{kept}:tests/a.sh")]), "true");
}

#[test]
fn each_way_of_not_doing_the_work_has_its_own_reason() {
    let cases = [
        (CODER, "result 'status: PASS'", "the member changed nothing"),
        (
            CODER,
            "usual; result '{status: FAIL, summary: too hard}'",
            "the member reported FAIL: too hard",
        ),
        (CODER, "usual; exit 7", "the member exited with 7"),
        (CODER, "usual; kill -9 0", "signal 9"),
        (CODER, "usual; result 'status: [PASS'", "$EXEC_LEAD_RESULT:1"),
        (CODER, "usual; result '{status: PASS, sumary: x}'", "did you mean `summary`?"),
        (CODER, "usual; ln -s \"$PWD/src/a\" \"$EXEC_LEAD_RESULT\"", "not an ordinary file"),
        (CODER, "usual; mkfifo \"$EXEC_LEAD_RESULT\"", "not an ordinary file"),
        (CODER, "usual; yes | head -c 2000000 >\"$EXEC_LEAD_RESULT\"", "the limit is 1 MiB"),
        (CODER, "usual; rm src/base", "tests fail that did not"),
        (CODER, "usual; echo 'exit 0' >suite.sh", "suite.sh"),
        (TESTER, "usual; touch src/a", "src/a"),
        (TESTER, "echo true >tests/a.sh", "pass"),
    ];
    for (role, script, reason) in cases {
        let project = Project::new(ONE);
        project.configure("[run]\nmax_attempts = 1").member(role, "a", script);
        let report = project.run().exits(1).json();
        let defects = report["unresolved_defects"].to_string();
        assert!(defects.contains(reason), "{script}: {defects}");
        assert_eq!(
            (project.commits().len(), &report["coverage_map"]["R1"]["grade"]),
            (0, &json!(null)),
            "{script}"
        );
    }
}

#[test]
fn a_problem_of_preparation_parks_its_task_until_it_is_resolved() {
    let project = Project::new(&format!("{ONE}\n- {{id: b, title: B, needs: []}}"));
    project.member(
        TESTER,
        "a.1",
        "result '{status: FAIL, defects: [{class: prep, summary: The spec is silent}]}'",
    );
    let report = project.run().exits(1).json();
    assert_eq!(
        (project.states().as_str(), project.attempts(TESTER, "a")),
        ("a:blocked b:landed", 1)
    );
    let defect = &report["unresolved_defects"][0];
    assert_eq!([&defect["class"], &defect["owner"]], ["prep", "preparation"]);
    project.lead(&["defect", "resolve", ITEM, defect["id"].as_str().unwrap()]).exits(0);
    project.run().exits(0);
}

#[test]
fn the_item_is_not_complete_unless_the_review_passes_within_its_role() {
    let cases = [
        ("result '{status: FAIL, summary: It is faked}'", "It is faked"),
        ("true", "the validator wrote no result"),
        ("usual; echo more >>src/a", "src/a"),
    ];
    for (script, reason) in cases {
        let project = Project::new(ONE);
        project.member(VALIDATOR, "", script);
        let report = project.run().exits(1).json();
        assert_eq!(report["status"], "blocked");
        assert!(report["unresolved_defects"].to_string().contains(reason), "{report:#}");
        assert_eq!(project.landed("src/a").unwrap(), "a\n");

        let holding = report["unresolved_defects"].as_array().unwrap().last().unwrap()["id"]
            .as_str()
            .unwrap();
        project.member(VALIDATOR, "", "usual").lead(&["defect", "resolve", ITEM, holding]).exits(0);
        assert_eq!(project.run().exits(0).json()["unresolved_defects"], json!([]));
    }
}

#[test]
fn a_flood_of_output_is_cut_in_the_log_and_takes_no_memory() {
    let project = Project::new(ONE);
    project.member(CODER, "a", "head -c 400000000 /dev/zero; echo the-end; usual").member(
        VALIDATOR,
        "",
        "signal flooded; await go; usual",
    );
    let lead = project.start();
    project.wait_for("flooded");
    let resident =
        Outcome::of(project.command("ps").args(["-o", "rss=", "-p", &lead.id().to_string()]))
            .stdout;
    let peak =
        std::fs::read_to_string(format!("/proc/{}/status", lead.id())).ok().and_then(|status| {
            Some(
                status
                    .lines()
                    .find_map(|line| line.strip_prefix("VmHWM:"))?
                    .trim_end_matches("kB")
                    .to_owned(),
            )
        });
    assert!(peak.unwrap_or(resident).trim().parse::<u64>().unwrap() < 100_000);
    project.signal("go");
    lead.finish().exits(0).says("printed 381 MiB");
    let log = std::fs::read(
        project.root.join(".git/exec-lead/items/slugs/tasks/a/implement-plan-1/output.log"),
    )
    .unwrap();
    assert!(log.len() < 9 << 20 && log.ends_with(b"the-end\n"));
}
