//! `check`: contract files, and pull requests both doctored and honest.

use crate::harness::*;

pub const ONE_TASK: &str = "- {id: a, title: A, covers: [R1]}";

/// A commit of everything, with a role's trailers.
pub fn commit_as(project: &Project, task: &str, role: &str, kind: &str) {
    let trailers =
        format!("Exec-Lead-Task: {task}\nExec-Lead-Role: {role}\nExec-Lead-Tests: {kind}");
    commit_with(project, &trailers);
}

pub fn commit_with(project: &Project, trailers: &str) {
    project.git(&["add", "--all"]);
    let message = format!("Work\n\nExec-Lead-Item: {ITEM}\n{trailers}");
    project.git(&["commit", "--quiet", "--no-verify", "--allow-empty", "--message", &message]);
}

pub fn prove(project: &Project, task: &str) {
    project.write(&format!("tests/{task}.sh"), &format!("test -f src/{task}\n"));
    commit_as(project, task, TESTER, "new");
    project.write(&format!("src/{task}"), "code\n");
    commit_as(project, task, CODER, "new");
}

/// Reverts `commits` in the lead's name, with whatever else has been written.
pub fn roll_back(project: &Project, commits: &[&str]) {
    let ids: Vec<_> = commits.iter().map(|commit| project.git(&["rev-parse", commit])).collect();
    let mut trailers = "Exec-Lead-Role: lead".to_owned();
    for id in ids {
        project.git(&["revert", "--no-commit", &id]);
        trailers += &format!("\nExec-Lead-Reverts: {id}");
    }
    commit_with(project, &trailers);
}

/// The rules that are broken, in order and each once.
pub fn broken(outcome: &Outcome) -> String {
    let findings = outcome.json()["findings"].as_array().unwrap().clone();
    let errors = findings.iter().filter(|finding| finding["level"] == "error");
    let rules: std::collections::BTreeSet<_> =
        errors.map(|it| it["rule"].as_str().unwrap()).collect();
    assert_eq!(outcome.code, Some(i32::from(!rules.is_empty())), "{}", outcome.stdout);
    Vec::from_iter(rules).join(" ")
}

type Story = (&'static str, &'static str, fn(&Project));

fn tell(stories: &[Story]) {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1]}
         - {id: b, title: B}
         - {id: granted, title: G, tests: existing, may_change: [suite.sh]}
         - {id: boot, title: S, tests: bootstrap}",
    );
    let main = project.git(&["rev-parse", "main"]);
    for (story, rules, act) in stories {
        project.git(&["checkout", "--quiet", "--force", "-B", "topic", &main]);
        project.git(&["branch", "--force", "main", &main]);
        act(&project);
        let outcome = project.lead(&["check", "--base", "main", "--json"]);
        assert_eq!(broken(&outcome), *rules, "{story}\n{}", outcome.stdout);
    }
    assert_eq!((project.state(), project.read_side("suite-runs")), Default::default());
}

fn weaken(project: &Project) -> &Project {
    project.write("tests/base.sh", "true\n")
}

#[test]
fn a_doctored_branch_fails_by_the_rule_that_it_breaks() {
    tell(&[
        ("the implementer edits a test", "role-boundary", |it| {
            commit_as(it.write("tests/a.sh", "false\n"), "a", TESTER, "new");
            commit_as(weaken(it), "a", CODER, "new");
        }),
        ("the test author writes the code", "role-boundary", |it| {
            commit_as(it.write("src/a", "code\n"), "a", TESTER, "new");
            commit_as(it.write("src/b", "code\n"), "a", CODER, "new");
        }),
        ("the validator changes something", "role-boundary", |it| {
            commit_as(it.write("src/a", "code\n"), "a", VALIDATOR, "new");
        }),
        ("code with no tests", "tests-first", |it| {
            commit_as(it.write("src/a", "x"), "a", CODER, "new")
        }),
        ("tests with no code", "tests-first", |it| commit_as(weaken(it), "a", TESTER, "new")),
        ("code that says it needs no tests", "trailers", |it| {
            commit_as(it.write("src/a", "x"), "a", CODER, "existing");
        }),
        ("code that says it is a bootstrap", "role-boundary trailers", |it| {
            commit_as(weaken(it), "a", CODER, "bootstrap");
        }),
        ("a made-up bootstrap", "role-boundary", |it| {
            commit_as(weaken(it), "x", CODER, "bootstrap")
        }),
        ("a second bootstrap", "role-boundary", |it| {
            commit_as(it.write("src/a", "x"), "boot", CODER, "bootstrap");
            commit_as(weaken(it), "boot", CODER, "bootstrap");
        }),
        ("another task's grant", "trailers", |it| {
            commit_as(it.write("suite.sh", ""), "a\nExec-Lead-Task: granted", CODER, "existing");
        }),
        ("a grant that the branch brings", "role-boundary", |it| {
            it.edit("docs/plan.yaml", "[suite.sh]", "[tests]").commit();
            commit_as(weaken(it), "granted", CODER, "existing");
        }),
        ("a policy that the branch brings", "policy role-boundary", |it| {
            it.edit(CONFIG, "tests/**", "nowhere/**").commit();
            commit_as(weaken(it), "granted", CODER, "existing");
        }),
        ("two roles at once", "trailers", |it| {
            commit_as(weaken(it), "a", "test-implementer\nExec-Lead-Role: lead", "new");
        }),
        ("a missing trailer", "trailers", |it| commit_with(weaken(it), "Exec-Lead-Task: a")),
        ("no trailers, inside", "stray-commit", |it| {
            prove(it, "a");
            weaken(it).commit();
            prove(it, "b");
        }),
        ("no trailers, at the end", "stray-commit", |it| {
            prove(it, "a");
            weaken(it).commit();
        }),
        ("no trailers, merged in", "stray-commit", |it| {
            let side = weaken(it).commit().git(&["rev-parse", "HEAD"]);
            it.git(&["reset", "--quiet", "--hard", "main"]);
            prove(it, "a");
            it.git(&["merge", "--quiet", "--no-edit", &side]);
        }),
        ("a merge with a change of its own", "stray-commit", |it| {
            merge_main(it);
            weaken(it).git(&["commit", "--quiet", "--all", "--amend", "--no-edit"]);
        }),
        ("every trailer taken out", "trailers", |it| {
            weaken(it).commit().git(&["switch", "--quiet", "--create", BRANCH]);
        }),
        ("a test in the lead's name", "lead-commit", |it| {
            commit_with(weaken(it), "Exec-Lead-Role: lead")
        }),
        ("code among the lead's drafts", "lead-commit", |it| {
            commit_with(it.write(".exec-lead/sources/conftest.py", ""), "Exec-Lead-Role: lead");
        }),
        ("the policy in the lead's name", "lead-commit", |it| {
            commit_with(it.edit(CONFIG, "tests/**", "x/**"), "Exec-Lead-Role: lead");
        }),
        ("a rollback with more in it", "lead-commit", |it| {
            prove(it, "a");
            roll_back(weaken(it), &["HEAD", "HEAD~"]);
        }),
        ("a rollback of the tests alone", "lead-commit", |it| {
            prove(it, "a");
            roll_back(it, &["HEAD~"]);
        }),
        ("a rollback of someone else's commit", "lead-commit", |it| {
            it.write("tests/old.sh", "true\n").commit().git(&["branch", "--force", "main"]);
            roll_back(it, &["HEAD"]);
        }),
    ]);
}

fn merge_main(project: &Project) {
    prove(project, "a");
    project.git(&["switch", "--quiet", "main"]);
    project.write("tests/other.sh", "true\n").commit().git(&["switch", "--quiet", "topic"]);
    project.git(&["merge", "--quiet", "--no-edit", "main"]);
}

#[test]
fn honest_pull_requests_pass() {
    tell(&[
        ("no item", "", |it| _ = weaken(it).edit(CONFIG, "tests/**", "t/**").commit()),
        ("no item, and someone's draft at the base", "", |it| {
            it.write(".exec-lead/handoffs/draft.yaml", "item_id: draft\n").commit();
            it.git(&["branch", "--force", "main"]);
            it.write("README", "x").commit();
        }),
        ("an item on a feature branch, with a task of its own", "", |it| {
            it.edit("docs/plan.yaml", "id: b", "id: c").write("src/c0", "x").commit();
            prove(it, "c");
        }),
        ("a discovered task", "", |it| prove(it, "found")),
        ("a grant", "", |it| commit_as(it.write("suite.sh", ""), "granted", CODER, "existing")),
        ("a bootstrap", "", |it| commit_as(weaken(it), "boot", CODER, "bootstrap")),
        ("the target merged in", "", merge_main),
        ("a rollback under later work", "", |it| {
            prove(it, "a");
            prove(it, "b");
            roll_back(it, &["HEAD~2", "HEAD~3"]);
            prove(it, "a");
        }),
        ("a repair and a rollback of what was merged before", "", |it| {
            prove(it, "a");
            prove(it, "b");
            it.git(&["branch", "--force", "main"]);
            roll_back(it, &["HEAD", "HEAD~"]);
            commit_as(it.write("src/a", "mended"), "a", CODER, "characterize");
        }),
    ]);
}

#[test]
fn what_the_lead_makes_passes_in_a_clone_with_no_state_and_a_shallow_one_says_what_to_fetch() {
    let project = Project::new(
        "- {id: a, title: A, covers: [R1], needs: []}\n- {id: b, title: B, needs: []}\n- {id: c, title: C}\n- {id: d, title: D}",
    );
    // The two write the same code, so the later one's replay is empty.
    for task in ["a", "b"] {
        project.member(TESTER, task, &format!("usual; signal {task}; await a; await b"));
        project.member(CODER, task, "echo x >src/a; echo x >src/b");
    }
    project.lead(&["intake", HANDOFF]).exits(0);
    project.lead(&["task", "group", ITEM, "c", "d"]).exits(0);
    project.run().exits(0);
    let url = format!("file://{}", project.root.display());
    project.git(&["clone", "--quiet", "--depth=1", "--branch", BRANCH, &url, "../clone"]);
    let clone = project.root.with_file_name("clone");
    let check = || {
        Outcome::of(project.lead_command(&["check", "--base", "origin/main"]).current_dir(&clone))
    };
    check().exits(2).says("shallow").says("git fetch --unshallow");
    let branches = "+refs/heads/*:refs/remotes/origin/*";
    project.git(&["-C", "../clone", "fetch", "--quiet", "--depth=1", "origin", branches]);
    check().exits(2).says("lacks commits");
    project.git(&["-C", "../clone", "fetch", "--quiet", "--unshallow", "origin", branches]);
    check().exits(0).says("6 commits of 1 item").says("a person decided so");
}

#[test]
fn a_release_that_gathers_other_work_passes_as_mixed() {
    let project = Project::new(ONE_TASK);
    prove(&project, "a");
    weaken(&project).commit();
    project.lead(&["check", "--base", "HEAD~3"]).exits(1).says("--mixed");
    project.lead(&["check", "--base", "HEAD~3", "--mixed"]).exits(0);
}

#[test]
fn contract_files_are_checked_as_they_are_in_the_checkout() {
    let project = Project::new(ONE_TASK);
    project.lead(&["check"]).exits(0).says("passed: 2 contract files");
    project.lead(&["check", HANDOFF, CONFIG, "docs/plan.yaml"]).exits(0);
    project.lead(&["check", "nowhere.yaml"]).exits(2).says("no file at nowhere.yaml");
    project.write("result.yaml", "status: MAYBE\n");
    project.lead(&["check", "result.yaml"]).exits(1).says("result.yaml:1: error");
    project.plan("- {id: a, title: A, covers: [R1], needs: [a]}");
    for args in [&["check"][..], &["check", "docs/plan.yaml"]] {
        project
            .lead(args)
            .exits(1)
            .says("docs/plan.yaml:2: error [contract]: the plan has a cycle");
    }
    project.plan(ONE_TASK).edit(HANDOFF, "accepted_risks: none", "accepted_risks: TODO");
    project.lead(&["check"]).exits(1).says("slugs.yaml:14: error");
    for unreadable in ["", "item_id: [", "\0\0"] {
        project.write(HANDOFF, unreadable).lead(&["check"]).exits(1).says("slugs.yaml:1: error");
    }
}

#[test]
fn annotations_and_sarif_name_the_file_and_keep_its_name_as_text() {
    let project = Project::new(ONE_TASK);
    prove(&project, "a");
    project.write("tests/a,b 50%\n::c.sh", "true\n").git(&["add", "--all"]);
    project.git(&["commit", "--quiet", "--amend", "--no-edit"]);
    let check = |format| project.lead(&["check", "--base", "HEAD~2", "--format", format]).exits(1);
    let github = check("github").stdout;
    assert!(github.starts_with("::error file=tests/a%2Cb 50%25%0A%3A%3Ac.sh,title="), "{github}");
    assert_eq!(github.lines().count(), 2);
    let sarif = check("sarif").json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!((&sarif["version"], &result["ruleId"]), (&"2.1.0".into(), &"role-boundary".into()));
    let place = &result["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(place["uri"], "tests/a%2Cb%2050%25%0A%3A%3Ac.sh");
}
