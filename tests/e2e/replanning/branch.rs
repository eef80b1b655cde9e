//! A person commits on the item's branch, or moves it.

use crate::harness::*;

const TWO: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B}";

fn complete() -> Project {
    let project = Project::new(TWO);
    project.run().exits(0);
    project
}

/// Runs `script` with the item's branch checked out, and gives where the branch is afterwards.
fn on_the_branch(project: &Project, script: &str) -> String {
    project.sh(&format!("git switch -q {BRANCH}; {script}; git switch -q main"));
    project.git(&["rev-parse", BRANCH])
}

const ADD_A_COMMIT: &str = "echo mine >src/nit; git add -A; git commit -qm Nit";

/// Runs the command that a hint ends with, which starts with `start`.
fn follow(project: &Project, refusal: &Outcome, start: &str) {
    let command = &refusal.stderr[refusal.stderr.find(start).expect(&refusal.stderr)..];
    project.sh(command.lines().next().unwrap());
}

#[test]
fn no_command_takes_a_persons_commit_off_the_branch_and_the_remedy_delivers_it() {
    let project = complete();
    let mine = on_the_branch(&project, ADD_A_COMMIT);
    project.write("news", "x\n").commit();
    let commands: [&[&str]; 7] = [
        &["run", ITEM],
        &["refresh", ITEM],
        &["land", ITEM],
        &["land", ITEM, "--partial", "--reason", "Enough"],
        &["task", "rollback", ITEM, "b"],
        &["report", ITEM, "--commit"],
        &["doctor"],
    ];
    for command in commands {
        let outcome = project.lead(command).says("1 commit that the lead did not make");
        assert_ne!(outcome.code, Some(0), "{command:?}");
        assert_eq!(project.git(&["rev-parse", BRANCH]), mine, "{command:?}");
    }

    let refusal = project.lead(&["land", ITEM]).exits(1);
    follow(&project, &refusal, "git branch -m");
    project.lead(&["land", ITEM]).exits(0);
    follow(&project, &refusal, "git cherry-pick");
    assert_eq!(project.sh("cat src/a src/b src/nit"), "a\nb\nmine");
}

#[test]
fn doctor_still_mends_the_other_items() {
    let project = complete();
    let other = ".exec-lead/handoffs/titles.yaml";
    project.write(other, &project.read(HANDOFF).replace("item_id: slugs", "item_id: titles"));
    project.commit().lead(&["run", other]).exits(0);
    on_the_branch(&project, ADD_A_COMMIT);
    project.git(&["branch", "--delete", "--force", "exec-lead/titles"]);
    project.lead(&["doctor"]).says("did not make").says("exec-lead/titles was put back");
}

#[test]
fn an_amended_commit_is_a_persons_work_too() {
    let project = complete();
    let mine = on_the_branch(&project, "echo better >src/b; git commit -qa --amend --no-edit");
    project.lead(&["land", ITEM]).exits(1).says("that the lead did not make");
    assert_eq!(project.git(&["rev-parse", BRANCH]), mine);
}

#[test]
fn a_commit_made_during_a_run_stays_and_no_work_is_done_twice() {
    let project = Project::new(TWO);
    let lead = project.member(CODER, "b", "signal at-b; await go; usual").start();
    project.wait_for("at-b");
    let mine = on_the_branch(&project, ADD_A_COMMIT);
    project.signal("go");
    lead.finish().exits(1).says("that the lead did not make");
    assert_eq!(project.git(&["rev-parse", BRANCH]), mine);

    follow(&project, &project.lead(&["run", ITEM]).exits(1), "git branch -m");
    project.lead(&["run", ITEM]).exits(0);
    assert_eq!((project.attempts(CODER, "b"), project.commits().len()), (1, 4));
}

#[test]
fn a_commit_made_after_delivery_is_not_called_landed_until_the_target_has_it() {
    let project = complete();
    project.lead(&["land", ITEM]).exits(0);
    on_the_branch(&project, ADD_A_COMMIT);
    project.lead(&["land", ITEM]).exits(1).says("that the lead did not make");
    project.sh(&format!("git merge -q --squash {BRANCH}; git commit -qm Squash"));
    project.lead(&["land", ITEM]).exits(0);
}

#[test]
fn a_branch_that_holds_nothing_new_is_put_back_and_that_is_reported() {
    for script in ["git rebase -q main", "git merge -q --no-edit main", "git reset -q --hard HEAD~"]
    {
        let project = complete();
        project.write("news", "x\n").commit();
        on_the_branch(&project, script);
        project.lead(&["land", ITEM]).exits(0).says("the branch was put back");
        assert_eq!(project.sh("cat src/b news"), "b\nx", "{script}");
    }
}

#[test]
fn land_does_not_undo_what_a_person_edited_in_a_squash() {
    let project = complete();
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

#[test]
fn a_rollback_commits_the_report_again() {
    let project = Project::new(TWO);
    project.configure("[report]\ncommit = true").run().exits(0);
    project.lead(&["task", "rollback", ITEM, "b"]).exits(0);
    assert!(project.landed(".exec-lead/reports/slugs.md").unwrap().contains("1 of 2 landed"));
}
