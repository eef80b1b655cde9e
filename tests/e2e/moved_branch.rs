//! A person commits on the item's branch, or moves it.

use crate::harness::*;

const ADD_A_COMMIT: &str = "echo mine >src/nit; git add -A; git commit -qm Nit";

/// Runs `script` with the item's branch checked out, and returns the branch's commit afterwards.
fn on_the_branch(project: &Project, script: &str) -> String {
    project.sh(&format!("git switch -q {BRANCH}; {script}; git switch -q main"));
    project.git(&["rev-parse", BRANCH])
}

/// Runs the command in a hint of `refusal`, from `start` to the end of its line.
fn follow_hint(project: &Project, refusal: &Outcome, start: &str) {
    let command = &refusal.stderr[refusal.stderr.find(start).expect(&refusal.stderr)..];
    project.sh(command.lines().next().unwrap());
}

const AMEND: &str = "echo better >src/b; git commit -qa --amend --no-edit";

#[test]
fn a_persons_commit_is_tested_reported_as_theirs_verified_and_delivered() {
    let project = Project::completed(TWO_TASKS);
    project.sh(&format!("git switch -q {BRANCH}; git rm -q tests/base.sh; {ADD_A_COMMIT}"));
    let mine = project.tip();
    let task = format!("commit-{}", &mine[..7]);
    assert_eq!(project.status()["next"], "git exec-lead run slugs");
    project.lead(&["report", ITEM, "--commit"]).exits(1).says("has yet to test");
    project.lead(&["land", ITEM]).exits(1).says("git exec-lead run slugs");
    project.lead(&["run", ITEM]).exits(0).says("a person's commit, by Tester");
    assert_eq!(project.tip(), mine);
    assert_eq!(project.report()["commit_map"][&task][0]["role"], "person");
    assert_eq!(project.attempts(VALIDATOR, ""), 2);
    assert_eq!(project.verify().says("it removes tests").broken_rules(), "");
    project.lead(&["check", "--base", "main"]).exits(0).says("it is a person's commit");

    project.git(&["switch", "--quiet", "main"]);
    project.write("news", "x\n").commit().lead(&["land", ITEM]).exits(0);
    assert_eq!(project.sh("cat src/a src/b src/nit"), "a\nb\nmine");
}

#[test]
fn a_commit_that_breaks_the_suite_stays_where_it_is_until_its_author_mends_it() {
    let project = Project::completed(ONE_TASK);
    let broken = on_the_branch(&project, "git rm -q src/a; git commit -qm Tidy");
    project.lead(&["run", ITEM]).exits(1).says("breaks the suite");
    project.lead(&["land", ITEM]).exits(1);
    project.lead(&["land", ITEM, "--partial", "--reason", "Enough"]).exits(1);
    assert_eq!(project.tip(), broken);

    on_the_branch(&project, "git commit -q --amend -m 'Tidy up'");
    project.lead(&["run", ITEM]).exits(1).says("taken off the branch").says("breaks the suite");
    let mended = on_the_branch(&project, "echo new >src/a; git add -A; git commit -qm Mend");
    let report = project.run().exits(0).json();
    assert_eq!((&report["tip"], &report["progress"]["landed"]), (&mended.into(), &3.into()));
    assert_ne!(project.git(&["for-each-ref", "--contains", &broken]), "");
}

#[test]
fn a_commit_made_during_a_run_lands_with_its_author_and_can_be_rolled_back() {
    let project = Project::new(TWO_TASKS);
    let lead = project.member(IMPLEMENTER, "b", "signal at-b; await go; usual").start();
    project.wait_for("at-b");
    let mine =
        on_the_branch(&project, &format!("{ADD_A_COMMIT} --author='Ann <ann@example.invalid>'"));
    project.signal("go");
    lead.finish().exits(0);
    assert_eq!(project.attempts(IMPLEMENTER, "b"), 1);
    assert_eq!(project.git(&["log", "--format=%an", BRANCH, "--", "src/nit"]), "Ann");

    project.lead(&["task", "rollback", ITEM, &format!("commit-{}", &mine[..7])]).exits(0);
    assert_eq!(project.states(), "a:landed b:landed");
    assert_eq!(project.verify().broken_rules(), "");
}

#[test]
fn a_persons_commit_that_the_target_is_in_conflict_with_goes_to_the_members() {
    let project = Project::completed(ONE_TASK);
    let mine = on_the_branch(&project, ADD_A_COMMIT);
    project.lead(&["run", ITEM]).exits(0);
    project.write("src/nit", "theirs\n").commit().lead(&["land", ITEM]).exits(1);
    project.lead(&["run", ITEM]).exits(0);
    let task = format!("commit-{}", &mine[..7]);
    assert!(project.brief(IMPLEMENTER, &task, 1).contains(&mine));
    assert_eq!(project.report()["commit_map"][&task][0]["role"], TEST_AUTHOR);
}

#[test]
fn no_command_drops_an_edit_of_the_leads_own_commit_and_the_hints_get_past_it() {
    let project = Project::completed(TWO_TASKS);
    let mine = on_the_branch(&project, AMEND);
    let commands: [&[&str]; 6] = [
        &["run", ITEM],
        &["refresh", ITEM],
        &["land", ITEM],
        &["task", "rollback", ITEM, "b"],
        &["report", ITEM, "--commit"],
        &["doctor"],
    ];
    for command in commands {
        let outcome = project.lead(command).says("1 commit that the lead did not make");
        assert_ne!(outcome.code, Some(0), "{command:?}");
        assert_eq!(project.tip(), mine, "{command:?}");
    }
    follow_hint(&project, &project.lead(&["land", ITEM]).exits(1), "git branch -m");
    project.lead(&["land", ITEM]).exits(0);
}

#[test]
fn such_an_edit_on_one_branch_does_not_keep_doctor_from_mending_another() {
    let project = Project::completed(TWO_TASKS);
    let other = ".exec-lead/handoffs/titles.yaml";
    project.write(other, &project.read(HANDOFF).replace("item_id: slugs", "item_id: titles"));
    project.commit().lead(&["run", other]).exits(0);
    on_the_branch(&project, AMEND);
    project.git(&["branch", "--delete", "--force", "exec-lead/titles"]);
    project.lead(&["doctor"]).says("did not make").says("exec-lead/titles was put back");
}

#[test]
fn a_commit_made_after_land_is_not_called_landed_until_the_target_has_it() {
    let project = Project::completed(TWO_TASKS);
    project.lead(&["land", ITEM]).exits(0);
    on_the_branch(&project, ADD_A_COMMIT);
    project.lead(&["land", ITEM]).exits(1);
    project.lead(&["run", ITEM]).exits(0);
    project.lead(&["land", ITEM]).exits(0);
    assert_eq!(project.read("src/nit"), "mine\n");
}

#[test]
fn a_branch_that_holds_nothing_new_is_put_back_and_that_is_reported() {
    for script in ["git rebase -q main", "git merge -q --no-edit main", "git reset -q --hard HEAD~"]
    {
        let project = Project::completed(TWO_TASKS);
        project.write("news", "x\n").commit();
        on_the_branch(&project, script);
        project.lead(&["land", ITEM]).exits(0).says("the branch was put back");
        assert_eq!(project.sh("cat src/b news"), "b\nx", "{script}");
    }
}

#[test]
fn land_does_not_undo_what_a_person_edited_in_a_squash() {
    let project = Project::completed(TWO_TASKS);
    project.sh(&format!(
        "git merge -q --squash {BRANCH}; git rm -qf src/b tests/b.sh; git commit -q --no-edit"
    ));
    for _ in ["before a refresh", "after it"] {
        project.lead(&["land", ITEM]).exits(1).says("with edits that landing it again could undo");
        assert!(!project.root.join("src/b").exists());
        project.lead(&["refresh", ITEM]).exits(0);
    }
    project.lead(&["archive", ITEM]).exits(0);
}
