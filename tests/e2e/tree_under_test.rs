//! A suite tests the code of its own worktree, however the user has installed the project.

use std::process::Command;

use crate::harness::*;

/// Runs the package as a program, from another folder and with no variable but `PATH`.
const OLD_TEST: &str = "import os, subprocess
def test_program(tmp_path):
    for command in (['python', '-m', 'shop'], ['shop']):
        said = subprocess.check_output(command, cwd=tmp_path, env={'PATH': os.environ['PATH']})
        assert said == b'open\\n'
";

/// A Python project in the `src` layout. Its user has the virtual environment `~/venv`, which sees
/// pytest, pip and setuptools.
fn python_project(settings: &str) -> Project {
    let project = Project::with_suite(&format!("{PYTEST_SUITE}{settings}\n"), ONE_TASK).at_home();
    let manifest = "[project]\nname = 'shop'\nversion = '1'\nscripts = {shop = 'shop:main'}\n";
    project.write("pyproject.toml", manifest).write(".gitignore", "build/\n*.egg-info/\n.venv/\n");
    project.write("src/shop/__init__.py", "def main(): print('open')\n");
    project.write("src/shop/__main__.py", "import shop; shop.main()\n");
    project.write("tests/test_program.py", OLD_TEST).commit();
    project.sh("python3 -m venv --without-pip ~/venv
        python3 -c 'import site; print(site.getsitepackages()[0])' >\"$(echo ~/venv/lib/*/site-packages)/tools.pth\"");
    let new_test =
        "printf 'import shop\\ndef test_two(): assert shop.TWO == 2\\n' >tests/test_two.py";
    project.member(TEST_AUTHOR, "a", new_test);
    let add = "echo 'TWO = 2' >>src/shop/__init__.py";
    project.member(IMPLEMENTER, "a.1", &format!("sed -i s/open/shut/ src/shop/__init__.py; {add}"));
    project.member(
        IMPLEMENTER,
        "a.2",
        "sed -i s/shut/open/ src/shop/__init__.py; cd tests; python -m pytest",
    );
    project
}

const INSTALL: &str = "python -m pip install --quiet --no-index --no-build-isolation";

/// Runs `command` with the user's virtual environment activated.
fn run_in_venv(project: &Project, mut command: Command) -> Outcome {
    let venv = project.root.with_file_name("venv");
    let path = format!("{}/bin:{}", venv.display(), std::env::var("PATH").unwrap());
    Outcome::of(command.env("PATH", path).env("VIRTUAL_ENV", venv))
}

/// Asserts that the lead refuses the first attempt, which breaks the old test, and that the second
/// attempt's own run of the tests sees its fix.
#[track_caller]
fn assert_the_regression_is_caught(project: &Project) {
    let listing = "find ~/venv -type f ! -name '*.pyc' -exec cksum {} + | sort";
    let before = project.sh(listing);
    run_in_venv(project, project.lead_command(&["run", HANDOFF])).exits(0).says("test_program");
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);
    assert_eq!(project.report()["evidence"]["passed"], 2);
    assert_eq!(project.sh(listing), before, "the user's environment has changed");
}

#[test]
fn the_users_editable_install_leads_to_the_worktree() {
    let project = python_project("");
    project.sh(&format!("~/venv/bin/{INSTALL} -e ."));
    assert_the_regression_is_caught(&project);
}

#[test]
fn the_users_installed_copy_leads_to_the_worktree_also_when_a_command_names_the_environment() {
    let project = python_project("command = '~/venv/bin/python -m pytest'");
    project.sh(&format!("~/venv/bin/{INSTALL} ."));
    assert_the_regression_is_caught(&project);
}

#[test]
fn an_editable_install_of_another_clone_leads_to_the_worktree() {
    let project = python_project("");
    project.sh(&format!("git clone -q . ../first; ~/venv/bin/{INSTALL} -e ../first"));
    assert_the_regression_is_caught(&project);
}

#[test]
fn a_script_that_sets_its_own_pythonpath_still_tests_the_worktree() {
    let project = python_project("command = 'sh check.sh'");
    project.sh(&format!("~/venv/bin/{INSTALL} -e ."));
    project
        .write("check.sh", "PYTHONPATH=tests PYTEST_PLUGINS= exec ~/venv/bin/python -m pytest")
        .commit();
    assert_the_regression_is_caught(&project);
}

#[test]
fn a_copy_that_setup_installs_follows_the_tree_and_stays_out_of_the_users_environment() {
    assert_the_regression_is_caught(&python_project(&format!("setup = '{INSTALL} .'")));
}

#[test]
fn an_editable_install_that_setup_made_leads_to_each_worktree_that_starts_warm() {
    let project = python_project(&format!("setup = '{INSTALL} -e . && echo >>\"$SIDE/setups\"'"));
    let is_own = "test \"$(python -c 'import shop; print(shop.__path__[0])')\" = \"$PWD/src/shop\"";
    let tests = project.read_side(&format!("scripts/{TEST_AUTHOR}.a"));
    let is_warm = "test $(wc -l <\"$SIDE/setups\") = 1";
    project.member(TEST_AUTHOR, "a", &format!("{is_warm}; {is_own}; {tests}"));
    assert_the_regression_is_caught(&project);
}

#[test]
fn a_copied_virtual_environment_runs_the_worktrees_code() {
    let project =
        python_project("copy = ['.venv']\ncommand = 'PATH=$PWD/.venv/bin:$PATH python -m pytest'");
    project.sh(&format!("cp -a ~/venv .venv; sed -i \"s|$HOME/venv|$PWD/.venv|\" .venv/bin/activate; .venv/bin/{INSTALL} -e ."));
    // Here the old test keeps its variables. In a copied environment, only a variable loads the
    // lead's import hook.
    project.edit("tests/test_program.py", ", env={'PATH': os.environ['PATH']}", "").commit();
    let mend = "sed -i s/shut/open/ src/shop/__init__.py; . .venv/bin/activate; python -m pytest";
    assert_the_regression_is_caught(project.member(IMPLEMENTER, "a.2", mend));
}

#[test]
fn a_setup_that_builds_runs_again_for_each_tree_that_changes_what_it_reads() {
    let project = Project::new(TWO_TASKS);
    let build = "mkdir -p out; for file in src/*.c; do sh -n $file && cp $file out || exit; done";
    project.edit(CONFIG, "[test]", &format!("[test]\nsetup = '{build}'"));
    project.write("src/old.c", "true\n").write("tests/old.sh", "sh out/old.c").commit();
    project.member(TEST_AUTHOR, "a", "echo 'sh out/new.c' >tests/a.sh");
    project.member(IMPLEMENTER, "a.1", "echo true >src/new.c; echo false >src/old.c");
    project.member(IMPLEMENTER, "a.2", "echo true >src/old.c");
    project.member(IMPLEMENTER, "b.1", "usual; echo 'if (' >src/unused.c");
    project.member(IMPLEMENTER, "b.2", "rm src/unused.c");
    project.run().exits(0).says("tests::old").says("the setup of `test`");
    assert_eq!([project.attempts(IMPLEMENTER, "a"), project.attempts(IMPLEMENTER, "b")], [2, 2]);
}

#[test]
fn inherited_paths_into_the_checkout_and_a_shared_cargo_folder_are_the_worktrees_own() {
    let project = Project::new(ONE_TASK).at_home();
    project.executable("bin/shop", "echo open");
    let own = "set -e; test \"$(shop)\" = open; test \"$PERL5LIB\" = \"$PWD/lib\"
        mkdir -p \"$CARGO_TARGET_DIR\"; echo \"$CARGO_TARGET_DIR\" >>\"$SIDE/targets\"";
    project.write("tests/own.sh", own).commit();
    project.member(IMPLEMENTER, "a.1", "sh tests/own.sh; usual; mv bin/shop bin/shut");
    project.member(IMPLEMENTER, "a.2", "mv bin/shut bin/shop");
    let mut run = project.lead_command(&["run", HANDOFF]);
    run.env("PATH", format!("{}/bin:{}", project.root.display(), std::env::var("PATH").unwrap()));
    run.env("PERL5LIB", project.root.join("lib")).env("CARGO_TARGET_DIR", project.side.join("all"));
    Outcome::of(&mut run).exits(0).says("tests::own");
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);
    assert_eq!(project.sh("sort -u \"$SIDE/targets\" | wc -l"), "2");
    assert!(!project.side.join("all").exists());
}

#[test]
fn workspace_links_in_node_modules_lead_to_the_worktree() {
    for way in ["copy = ['node_modules']", "setup = 'ln -sfn ~/repo/node_modules node_modules'"] {
        let project = Project::new(ONE_TASK).at_home();
        project.edit(CONFIG, "[test]", &format!("[test]\n{way}"));
        project
            .write(".gitignore", "node_modules\n")
            .write("packages/shop/index.js", "exports.is = 'open'\n");
        project.write("node_modules/other/index.js", "");
        project.sh("mkdir node_modules/@our; ln -s ../../packages/shop node_modules/@our/shop");
        let test =
            "node -e 'require(\"other\"); process.exit(+(require(\"@our/shop\").is != \"open\"))'";
        project.write("tests/shop.sh", test).commit();
        project.member(IMPLEMENTER, "a.1", "usual; sed -i s/open/shut/ packages/shop/index.js");
        project.member(
            IMPLEMENTER,
            "a.2",
            "sed -i s/shut/open/ packages/shop/index.js; sh tests/shop.sh",
        );
        project.run().exits(0).says("tests::shop");
        assert_eq!(project.attempts(IMPLEMENTER, "a"), 2, "{way}");
    }
}
