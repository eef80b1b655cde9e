//! Real programs that notice when they run in a worktree and not in the user's checkout.

use std::net::TcpListener;

use crate::harness::*;

#[test]
fn worktrees_go_to_no_dot_folder_and_leave_nothing_in_the_home_folder() {
    let project = Project::new(ONE_TASK).at_home();
    let serve = "case $(pwd -P) in */.*) echo '404 Not Found'; exit 1;; esac";
    project.write("tests/serve.sh", serve).commit();
    let by_default =
        |args: &[&str]| Outcome::of(project.lead_command(args).env_remove("EXEC_LEAD_WORKTREES"));
    // The harness chooses `~/.cache/git-exec-lead`, and that stays in use until it is cleaned.
    project.lead(&["run", HANDOFF]).exits(2).says("the worktrees lie below .cache");
    by_default(&["run", HANDOFF]).exits(2).says("git exec-lead clean");
    by_default(&["clean"]).exits(0);

    let look = "pwd >\"$SIDE/place\"; mkdir ~/.cache/new; if mkdir ../../../new; then exit 1; fi";
    project.member(IMPLEMENTER, "a", &format!("{look}; usual"));
    by_default(&["run", HANDOFF]).exits(0);
    assert!(project.read_side("place").contains("/home/exec-lead-worktrees/"));
    assert_eq!(project.sh("find ~ ~/.cache -maxdepth 1 -name '*exec-lead*'"), "");
}

#[test]
fn a_path_dependency_beside_the_checkout_works_and_one_further_away_is_named() {
    let project = Project::with_suite("[test]\nrunner = 'cargo'", ONE_TASK);
    let package = |name: &str, rest: &str| {
        format!("[package]\nname = '{name}'\nedition = '2021'\n[lib]\ndoctest = false\n{rest}\n")
    };
    let needs_util = "[dependencies]\nutil = { path = '../util' }";
    project.write("../lib/Cargo.toml", &package("lib", needs_util));
    project.write("../lib/src/lib.rs", "pub use util::ONE;");
    project.write("../util/Cargo.toml", &package("util", ""));
    project.write("../util/src/lib.rs", "pub const ONE: u8 = 1;");
    let top = project.root.parent().unwrap().file_name().unwrap().to_str().unwrap();
    let far = format!("../../{top}/lib");
    project.write("Cargo.toml", &package("app", &format!("[dependencies.lib]\npath = '{far}'")));
    project.write("src/lib.rs", "pub use lib::ONE;\n").write(".gitignore", "target\n").commit();
    project.lead(&["doctor"]).exits(1).says(&format!("{far}, which lies outside the repository"));

    project.edit("Cargo.toml", &far, "../lib").commit();
    project.member(
        TEST_AUTHOR,
        "a",
        "mkdir tests; echo '#[test] fn a() { assert_eq!(app::two(), 2); }' >tests/a.rs",
    );
    project.member(
        IMPLEMENTER,
        "a",
        "test -e ../lib/src; echo 'pub fn two() -> u8 { ONE + 1 }' >>src/lib.rs",
    );
    project.run().exits(0);
    assert_eq!(project.sh(&format!("ls {:?}; ls ../lib/src", project.worktrees())), "lib.rs");
}

#[test]
fn a_suite_that_runs_through_tox_gives_its_report() {
    let project = Project::with_suite(&format!("{PYTEST_SUITE}command = 'tox'"), ONE_TASK);
    let pytest = project.sh("command -v pytest");
    let settings = "[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = *";
    project.write("tox.ini", &format!("{settings}\ncommands = {pytest} --quiet\n"));
    project.write("tests/test_one.py", "def test_one(): pass\n").commit();
    project.lead(&["doctor"]).exits(0).says("1 passed at HEAD");
}

/// A project in which `python3 "$SIDE/listen.py" COMMAND` holds one port while it runs the command.
fn with_a_fixed_port() -> Project {
    let project = Project::new(&format!("{ONE_TASK}\n- {{id: b, title: B, needs: []}}"));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let listen = format!(
        "import os, socket, sys
try: server = socket.create_server(('127.0.0.1', {port}))
except OSError: open(os.environ['SIDE'] + '/clashed', 'w'); raise
os.system(sys.argv[1])"
    );
    project.write_side("listen.py", &listen).configure(&format!("{ONE_ATTEMPT}\nflaky_reruns = 0"));
    project
}

const UNTIL_A_CLASH: &str = "touch $SIDE/held; until [ -e $SIDE/clashed ]; do sleep 0.05; done";

#[test]
fn two_suites_that_want_one_port_cost_no_attempt() {
    let project = with_a_fixed_port();
    project.write_side("hold.sh", UNTIL_A_CLASH);
    for task in ["a", "b"] {
        let test = format!("test -f src/{task} && python3 $SIDE/listen.py \"sh $SIDE/hold.sh\"");
        project.member(TEST_AUTHOR, task, &format!("echo '{test}' >tests/{task}.sh"));
    }
    project.run().exits(0).says("suites run one at a time");
    project.assert_sound(&["a", "b"]);
}

#[test]
fn a_port_that_a_member_holds_makes_no_test_red() {
    let project = with_a_fixed_port();
    let hold = format!("python3 \"$SIDE/listen.py\" '{UNTIL_A_CLASH}; sleep 1'");
    project.member(TEST_AUTHOR, "b", &format!("{hold}; usual"));
    project.member(TEST_AUTHOR, "a", "await held; echo 'python3 $SIDE/listen.py true' >tests/a.sh");
    project.run().exits(1).says("no test is red");
    assert!(!project.read_side("calls").contains("implement-plan.a"));
}
