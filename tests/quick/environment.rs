//! A worktree is not the user's checkout. The difference is made up for, or it is named before any
//! member starts.

use crate::harness::*;

const NEEDS_ENV: &str = "if [ -f .env ]; then . ./.env; fi; : \"${SHOP_NAME:?is not set}\"\n";

#[test]
fn an_ignored_file_that_tests_miss_is_named_and_the_line_that_is_offered_brings_it() {
    let project = Project::new(ONE_TASK);
    project.write(".gitignore", ".env\nlocal/\n").write(".env", "SHOP_NAME=corner\n");
    project.write("local/stock", "").write("local/private", "");
    project.write("tests/shop.sh", NEEDS_ENV).commit();
    let stopped = project.lead(&["run", HANDOFF]).exits(2);
    stopped.says("it sets SHOP_NAME: add the line `/.env` to .worktreeinclude");
    assert_eq!(project.read_side("calls"), "");

    project.write(".worktreeinclude", "/.env\nstock\n");
    let look = "test -e .env; test -e local/stock; test ! -e local/private";
    project.member(IMPLEMENTER, "a", &format!("{look}; : >.gitignore; usual"));
    project.run().exits(0);
    assert_eq!(project.git(&["ls-tree", "-r", BRANCH, ".env", "local"]), "");
}

#[test]
fn a_claim_gets_the_listed_files_and_does_not_hand_them_in() {
    let project = Project::accepted(ONE_TASK);
    project.write(".git/info/exclude", ".env\n").write(".env", "SHOP_NAME=corner\n");
    project.write(".worktreeinclude", ".env\n");
    let worktree = project.claim("a", TEST_AUTHOR);
    project.submit(&worktree, "test -e .env && echo 'test -f src/a' >tests/a.sh").exits(0);
    assert_eq!(project.git(&["log", "--all", "--oneline", "--", ".env"]), "");
}

#[test]
fn tests_that_fail_for_their_own_reasons_or_without_a_declined_file_stop_nothing() {
    let project = Project::new(ONE_TASK);
    project.write(".gitignore", ".env\n").write(".env", "SHOP_NAME=corner\n");
    project.write("tests/old.sh", "false\n").commit();
    project.lead(&["doctor"]).exits(0).says("warning: the suite fails before any work is done");

    project.write("tests/shop.sh", NEEDS_ENV).write(".worktreeinclude", "!/.env\n").commit();
    project.run().exits(0);
}

#[test]
fn a_source_file_that_git_ignores_is_named_to_the_user_and_to_the_member() {
    let project = Project::new(ONE_TASK);
    project.write(".gitignore", "build/\ndist/\n").commit();
    project.member(TEST_AUTHOR, "a", "echo 'sh src/a' >tests/a.sh");
    let code = "mkdir src/build dist; : >src/build/steps.py; : >dist/steps.py
        echo 'cat src/build/steps.py' >src/a";
    project.member(IMPLEMENTER, "a.1", code);
    project.member(IMPLEMENTER, "a.2", &format!("{code}; echo '!/src/build' >>.gitignore"));
    let said = "src/build/steps.py was not committed, since git ignores src/build";
    project.lead(&["run", HANDOFF]).exits(0).says(said);
    let brief = project.brief(IMPLEMENTER, "a", 2);
    assert!(brief.contains(said) && brief.contains("`!/src/build`"), "{brief}");
    assert!(!brief.contains("dist/steps.py"), "{brief}");
}

#[test]
fn a_check_that_cannot_start_stops_the_run_and_fails_doctor() {
    let project = Project::new(ONE_TASK);
    project.configure("[checks]\nlint = 'cd src && no-such-linter .'");
    let said = "the check `lint` cannot start";
    project.lead(&["run", HANDOFF]).exits(2).says(said).says("no-such-linter");
    project.lead(&["doctor"]).exits(1).says(said);
    assert_eq!(project.read_side("calls"), "");
}

#[test]
fn a_failed_setup_is_quoted_once_and_without_colours() {
    let project = Project::new(ONE_TASK);
    project.write("setup.sh", "printf '\\033[31mRegistry\\033[0m is down\\n'; exit 1");
    project.edit(CONFIG, "[test]", "[test]\nsetup = 'sh setup.sh'").commit();
    let message = project.run().exits(2).stdout;
    assert_eq!(message.matches("Registry is down").count(), 1, "{message}");
}

#[test]
fn a_command_that_clears_the_environment_is_named() {
    let project = Project::new(ONE_TASK);
    project.edit(CONFIG, "sh suite.sh", "env -i sh suite.sh").commit();
    project.lead(&["run", HANDOFF]).exits(2).says("the tests run through env -i");
}
