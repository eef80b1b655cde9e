//! New worktrees start from what the lead installed and built at the base, and give the same results.

use crate::harness::*;

/// It logs each run, and installs a program that knows its worktree's path.
const INSTALL: &str = r#"echo >>"$SIDE/setups"; mkdir -p node_modules; cp deps.txt node_modules/
touch "node_modules/$(cat deps.txt).package"
echo "$(realpath .)" >node_modules/home; ln -sfn "$(realpath src)" node_modules/own"#;
const IS_OWN: &str = r#"set -e; cmp deps.txt node_modules/deps.txt; test ! -e node_modules/planted
test "$(echo node_modules/*.package)" = "node_modules/$(cat deps.txt).package"
test "$(cat node_modules/home)" = "$PWD"; test "$(realpath node_modules/own)" = "$PWD/src""#;

fn project_with_setup(more: &str) -> Project {
    let project = Project::new(TWO_TASKS);
    project.edit(CONFIG, "[test]", "[test]\nsetup = 'sh install.sh'");
    project.write("install.sh", &format!("{INSTALL}\n{more}")).write("deps.txt", "1\n");
    project.write("tests/own.sh", IS_OWN).commit();
    project.member(IMPLEMENTER, "a", "sh tests/own.sh; touch node_modules/planted; usual");
    project
}

fn setups(project: &Project) -> usize {
    project.read_side("setups").lines().count()
}

/// Runs the same plan as a further item, on what the checkout holds now.
#[track_caller]
fn run_as(project: &Project, id: &str) -> Outcome {
    let file = format!(".exec-lead/handoffs/{id}.yaml");
    let handoff = project.read(HANDOFF).replace("item_id: slugs", &format!("item_id: {id}"));
    project.write(&file, &handoff).commit();
    let outcome = project.lead(&["run", &file, "--json"]).exits(0);
    let evidence = &outcome.json()["evidence"];
    assert!(evidence["passed"].is_u64() && evidence["failed"].is_null(), "{evidence}");
    outcome
}

#[test]
fn setup_runs_once_for_all_worktrees_and_items_until_its_inputs_change_or_a_day_passes() {
    let project = project_with_setup("");
    run_as(&project, "first");
    run_as(&project, "second");
    assert_eq!(setups(&project), 1);

    project.write("deps.txt", "2\n");
    run_as(&project, "third");
    run_as(&project, "fourth");
    assert_eq!(setups(&project), 2);

    project.set_clock("25h", None);
    run_as(&project, "fifth");
    assert_eq!(setups(&project), 3);

    project.lead(&["verify", "fifth"]).exits(0);
    assert!(setups(&project) > 3, "`verify` must start cold");
    project.lead(&["clean", "fifth"]).exits(0).says("kept the warm copy").says("of at most 10 GB");
    project.lead(&["clean"]).exits(0).says("removed the warm copy");
    assert_eq!(project.sh(&format!("find {:?} -mindepth 1", project.worktrees())), "");
}

#[test]
fn each_worktree_installs_for_itself_if_the_copy_would_not_do() {
    let compiles = r"printf '\0%s' $(realpath .) >node_modules/addon.node";
    for (more, section, note) in [
        (": $EXEC_LEAD_SLOT", "", ""),
        ("", "[run]\nmax_warm_gb = 0", ""),
        (compiles, "", "node_modules/addon.node has its worktree's path compiled in"),
    ] {
        let project = project_with_setup(more);
        run_as(project.configure(section), "first").says(note);
        assert!(setups(&project) >= 2, "{more} {section}");
    }
}

#[test]
fn a_copy_that_has_stopped_working_or_is_no_longer_whole_is_made_anew() {
    let project = project_with_setup("touch \"$SIDE/browser\"");
    project.write("tests/browser.sh", "test -f \"$SIDE/browser\"");
    run_as(&project, "first");
    project.sh("rm \"$SIDE/browser\"");
    run_as(&project, "second");
    assert_eq!(setups(&project), 2);

    project.sh(
        r#"for file in "$EXEC_LEAD_WORKTREES"/*/~warm/*/worktree/*/deps.txt; do : >"$file"; done"#,
    );
    run_as(&project, "third");
    assert_eq!(setups(&project), 3);
}

/// The dependency logs each of its builds. `more` goes into the suite's section.
fn crate_with_a_dependency(more: &str) -> Project {
    let project =
        Project::with_suite(&format!("[test]\nrunner = 'cargo'\n{more}\n"), ONE_TASK).at_home();
    let package =
        |name| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n");
    project.write_side("dep/Cargo.toml", &package("dep")).write_side("dep/src/lib.rs", "");
    let log = "fn main() { std::process::Command::new(\"sh\").args([\"-c\", \"echo >>$SIDE/builds\"]).status().unwrap(); }";
    project.write_side("dep/build.rs", log);
    project.sh("cd \"$SIDE/dep\"; git init -q; git add .; git commit -qm Start");
    let dependency =
        format!("[dependencies]\ndep = {{git = 'file://{}/dep'}}\n", project.side.display());
    project.write("Cargo.toml", &(package("shop") + &dependency)).write(".gitignore", "target\n");
    project
}

#[test]
fn what_setup_installs_beside_cargos_builds_stays_in_a_copy_that_is_made_anew() {
    let project = crate_with_a_dependency("setup = 'sh install.sh'");
    project.write("install.sh", INSTALL).write("deps.txt", "1\n").write("src/lib.rs", "");
    project.write("tests/old.rs", "#[test] fn old() {}\n").sh("cargo generate-lockfile --quiet");
    project.commit().configure("[breaks]\nmax_breaks = 0");
    // The new test needs an example, which the build of its own target does not include.
    let test = r#"#[test] fn runs() { std::process::Command::new("target/debug/examples/one").status().unwrap(); }"#;
    project.member(TEST_AUTHOR, "a", &format!("echo '{test}' >tests/new.rs"));
    project.member(IMPLEMENTER, "a", "mkdir examples; echo 'fn main() {}' >examples/one.rs");
    run_as(&project, "first");
    project.write("deps.txt", "2\n");
    run_as(&project, "second");
    assert_eq!(setups(&project), 2);
    assert_eq!(project.read_side("builds").lines().count(), 1);
}

#[test]
fn cargo_builds_a_dependency_once_and_never_runs_what_another_tree_has_built() {
    let project = crate_with_a_dependency("");
    project.write("src/lib.rs", "").write("src/bin/tool.rs", "fn main() {}\n");
    let old_tests = r#"#[test] fn own() { assert_eq!(std::env::current_dir().unwrap().to_str(), Some(env!("CARGO_MANIFEST_DIR"))); }
        #[test] fn tool() { assert!(std::path::Path::new("target/debug/tool").exists()); }"#;
    project.write("tests/old.rs", old_tests).sh("cargo generate-lockfile --quiet");
    project.commit().configure("[breaks]\nmax_breaks = 0");

    let new_test = "echo '#[test] fn two() { assert_eq!(shop::two(), 2); }' >tests/two.rs";
    project.member(TEST_AUTHOR, "a", &format!("cargo test --quiet; {new_test}"));
    let code = "echo 'pub fn two() -> u8 { 2 }' >src/lib.rs";
    project.member(IMPLEMENTER, "a.1", &format!("{code}; rm src/bin/tool.rs"));
    project.member(IMPLEMENTER, "a.2", "git checkout HEAD -- src/bin");
    project.run().exits(0).says("old.rs::tool");
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);

    project.member(IMPLEMENTER, "a.1", code);
    run_as(&project, "second");
    assert_eq!(project.read_side("builds").lines().count(), 1);
}

#[test]
fn an_npm_workspace_is_installed_once_and_leads_to_each_worktrees_own_code() {
    let suite = "[test]\nrunner = 'node'\nsetup = 'npm ci --offline && echo >>\"$SIDE/setups\"'\n";
    let project = Project::with_suite(suite, ONE_TASK).at_home();
    project
        .write("package.json", r#"{"workspaces": ["shop"]}"#)
        .write(".gitignore", "node_modules\n");
    project.write("shop/package.json", r#"{"name": "shop", "version": "1.0.0"}"#);
    project.write("shop/index.js", "exports.one = 1;\n");
    let test = |name, value| {
        format!(
            "require(\"node:test\")(\"{name}\", () => require(\"assert\").equal(require(\"shop\").{name}, {value}));"
        )
    };
    project.write("test/one.test.js", &test("one", 1)).sh("npm install --offline --silent");
    project.commit().configure("[breaks]\nmax_breaks = 0");
    project.member(TEST_AUTHOR, "a", &format!("echo '{}' >test/two.test.js", test("two", 2)));
    project.member(IMPLEMENTER, "a.1", "echo 'exports.two = 2;' >shop/index.js");
    project.member(IMPLEMENTER, "a.2", "echo 'exports.one = 1;' >>shop/index.js; node --test");
    project.run().exits(0).says("one.test.js");
    assert_eq!(project.attempts(IMPLEMENTER, "a"), 2);
    assert_eq!(setups(&project), 1);
}
