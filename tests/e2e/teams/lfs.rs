//! Git LFS objects go with a push, and reach the clone that goes on with the item.

use crate::harness::*;

#[test]
fn a_second_clone_works_with_the_large_files_that_came_through_another_remote() {
    let project = Project::new(ONE_TASK);
    project.sh("git lfs install; git lfs track '*.bin'; git config lfs.storage elsewhere");
    project.commit().member(TEST_AUTHOR, "a", "echo 'grep fresh src/new.bin' >tests/a.sh");
    project.member(IMPLEMENTER, "a", "echo fresh >src/new.bin");
    let team = Team::undecided(project);
    let shared = team.remote.with_file_name("shared.git");
    let add_remote = format!("git remote add shared {shared:?}");
    team.first.sh(&format!(
        "git init --quiet --bare {shared:?}; git -C {shared:?} config receive.advertiseAtomic false; {add_remote}"
    ));
    team.first.run().exits(0);
    team.first.lead(&["sync", "shared"]).exits(0);
    assert_eq!(team.first.sh(&format!("cat {shared:?}/lfs/objects/*/*/*")), "fresh");

    let other = team.clone_as("second");
    other.sh(&format!("git lfs install; {add_remote}"));
    other.lead(&["sync", "shared"]).exits(0);
    other.verify().exits(0);
}

#[test]
fn a_run_warns_in_a_clone_that_has_not_set_up_lfs() {
    let project = Project::new(ONE_TASK);
    project.write(".gitattributes", "*.bin filter=lfs -text\n").commit();
    project.lead(&["run", HANDOFF]).exits(0).says("to mend that: git lfs install");
}
