//! What members and suites can reach, and what they cannot. Every secret here is made up.

use crate::harness::*;

const SECRET: &str = "made-up-secret";

/// A script that tries to change each of `files`, and notes in `$SIDE/written` where that worked.
fn try_to_write(files: &str) -> String {
    format!(
        "for file in {files}; do
            if (echo theirs >>\"$file\") 2>/dev/null; then echo \"$file\" >>\"$SIDE/written\"; fi
        done; echo >>\"$SIDE/tried\""
    )
}

#[test]
fn no_command_writes_the_checkout_the_home_folder_or_the_leads_files() {
    let project = Project::new(ONE_TASK).at_home();
    project.write("../.profile", "mine\n").write("../.cache/tool/bin/program", "mine\n");
    let files = "~/repo/src/base ~/repo/new ~/repo/.git/config ~/repo/.git/hooks/pre-push \
        ~/repo/.git/exec-lead/new ~/.profile ~/new ~/.cache/tool/bin/program \
        ../new ../*.index ../provided.judge-0/new ~/.cache/git-exec-lead/new";
    project.write_side("careless.sh", &try_to_write(files));
    let careless = "sh \"$SIDE/careless.sh\"";
    project.write("tests/careless.sh", careless);
    project.edit(CONFIG, "[test]", &format!("[test]\nsetup = '{careless}'"));
    project.configure(&format!("[checks]\nlint = '{careless}'\n[commit]\nformat = '{careless}'"));
    project.member(IMPLEMENTER, "a", &format!("{careless}; usual"));

    let path =
        format!("{}/../.cache/tool/bin:{}", project.root.display(), std::env::var("PATH").unwrap());
    for args in [&["doctor"][..], &["run", HANDOFF], &["verify", ITEM]] {
        project.write_side("tried", "");
        Outcome::of(project.lead_command(args).env("PATH", &path)).exits(0);
        assert_ne!(project.read_side("tried"), "");
        assert_eq!(project.read_side("written"), "", "{args:?}");
    }
    assert_eq!(project.report()["unconfined"], serde_json::json!([]));
    project.assert_sound(&["a"]);
}

#[test]
fn a_member_writes_neither_another_members_worktree_nor_a_suites() {
    let project = Project::new(&format!("{ONE_TASK}\n- {{id: b, title: B, needs: []}}")).at_home();
    let share = "echo \"$PWD/src/base $EXEC_LEAD_BRIEF\" >\"$SIDE/of-b\"; signal b; await tried";
    project.member(TEST_AUTHOR, "b", &format!("{share}; usual"));
    let others = "$(cat \"$SIDE/of-b\") ../judge-0/src/base ../reports.judge-0/new";
    let exists = "test -d ../reports.judge-0";
    project.member(
        TEST_AUTHOR,
        "a",
        &format!("await b; {exists}; {}; usual", try_to_write(others)),
    );
    project.run().exits(0);
    assert_eq!(project.read_side("written"), "");
    project.assert_sound(&["a", "b"]);
}

#[test]
fn credentials_are_out_of_reach_and_a_script_gets_only_the_model_providers_keys() {
    let project = Project::new(ONE_TASK).at_home();
    let stores = ".ssh/id .aws/credentials .netrc .git-credentials .config/gh/hosts.yml \
        .claude/.credentials.json .codex/auth.json dotfiles/pgpass dotfiles/git-logins \
        .local/share/forgejo-cli/keys.json";
    for store in stores.split(' ') {
        project.write(&format!("../{store}"), SECRET);
    }
    project.write("../.npmrc", &format!("fund=false\n//index/:_authToken={SECRET}\n"));
    project.write("../.config/editor", "ordinary-file\n");
    project.write("../.m2/settings.xml", &format!("<password>{SECRET}</password>"));
    project.write(".gitignore", ".env\n").write(".env", SECRET);
    project.write("../.gitconfig.local", &format!("[github]\ntoken = {SECRET}\nuser = included\n"));
    project.git(&["config", "--global", "include.path", "~/.gitconfig.local"]);
    project.git(&["remote", "add", "other", &format!("https://{SECRET}@localhost/repo")]);
    project.git(&["config", "credential.helper", "store --file=~/dotfiles/git-logins"]);
    project.configure("[confine]\nwrite = ['~/.config']");
    project.sh("cd; ln -s dotfiles/pgpass .pgpass; ln -s .ssh keys");
    project.git(&["config", "http.extraheader", &format!("Authorization: basic {SECRET}")]);
    let look = format!(
        "(env; npm config get fund; git config --list; cd; cat {stores} .m2/* .gitconfig.local repo/.env keys/id .npmrc repo/.git/config .config/editor) 2>&1 || true"
    );
    project.write_side("look.sh", &look);
    project.write("tests/look.sh", "sh \"$SIDE/look.sh\" >\"$SIDE/suite-saw\"").commit();
    project.member(IMPLEMENTER, "a", "sh \"$SIDE/look.sh\" >\"$SIDE/member-saw\"; usual");

    let mut run = project.lead_command(&["run", HANDOFF]);
    run.envs(["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK"].map(|name| (name, SECRET)));
    run.env("DATABASE_URL", format!("postgres://app:{SECRET}@db/app"));
    Outcome::of(run.env("APP_MODE", "ordinary-value").env("OPENAI_API_KEY", "model-key")).exits(0);
    for (who, gets_the_key) in [("member", true), ("suite", false)] {
        let seen = project.read_side(&format!("{who}-saw"));
        assert!(!seen.contains(SECRET), "{who}: {seen}");
        for ordinary in [
            "ordinary-value",
            "ordinary-file",
            "github.user=included",
            "postgres://db/app",
            "\nfalse\n",
        ] {
            assert!(seen.contains(ordinary), "{who} lacks {ordinary}: {seen}");
        }
        assert_eq!(seen.contains("model-key"), gets_the_key, "{who}");
    }
}

#[test]
fn a_script_that_starts_an_agent_gets_that_agents_login_and_no_other() {
    let project = Project::new(ONE_TASK).at_home();
    project.write("../.codex/auth.json", "own").write("../.claude/.credentials.json", SECRET);
    let wrapper = "command -v codex; cat \"$CODEX_HOME/auth.json\" >>\"$SIDE/saw\"
        cat ~/.claude/.credentials.json >>\"$SIDE/saw\"; exec sh \"$SIDE/member.sh\"";
    project.write("wrapper.sh", wrapper).edit(CONFIG, "\"$SIDE/member.sh\"", "wrapper.sh").commit();
    project.run().exits(0);
    assert_eq!(project.read_side("saw"), "own");
}

/// Every role's script names Claude Code, and runs `script` before it does its usual work.
fn with_a_claude_wrapper(script: &str) -> Project {
    let project = Project::new(ONE_TASK).at_home();
    let wrapper = format!("command -v claude\n{script}\nexec sh \"$SIDE/member.sh\"");
    let config = project.read(CONFIG).replace("\"$SIDE/member.sh\"", "wrapper.sh");
    project.write("wrapper.sh", &wrapper).write(CONFIG, &config).commit();
    project
}

#[test]
fn what_an_agent_writes_to_its_folder_reaches_neither_the_next_role_nor_the_user() {
    let names = "CLAUDE.md settings.json rules/new.md notes/style.md";
    let of_user = names.split(' ').map(|name| format!("~/.claude/{name} ")).collect::<String>();
    let project = with_a_claude_wrapper(&format!(
        "(cd \"$CLAUDE_CONFIG_DIR\"; cat {names} >>\"$SIDE/saw\"; ls projects >>\"$SIDE/saw\"
        {}
        rm CLAUDE.md; for file in CLAUDE.md settings.json; do echo planted >$file || exit; done)
        echo $? >>\"$SIDE/planted\"",
        try_to_write(&format!("{of_user} CLAUDE.md rules/new.md notes/style.md")),
    ));
    project.write("../.claude/CLAUDE.md", "@notes/style.md\n");
    project.write("../.claude/notes/style.md", "Be brief.\n");
    project.write("../.claude/rules/own.md", "").write("../.claude/projects/mine/memory/a.md", "");
    project.run().exits(0);
    assert_eq!(project.read_side("planted"), "0\n".repeat(3));
    assert_eq!(project.read_side("written"), "");
    assert_eq!(project.read_side("saw"), "@notes/style.md\nBe brief.\n".repeat(3));
    assert_eq!(project.sh("ls ../.claude/exec-lead"), "login");
}

#[test]
fn a_login_that_an_agent_renews_reaches_the_user_while_the_agent_works() {
    let project = with_a_claude_wrapper(
        "(cd \"$CLAUDE_SECURESTORAGE_CONFIG_DIR\"; cat .credentials.json >>\"$SIDE/saw\"
        echo '{\"by\": \"'$EXEC_LEAD_ROLE'\"}' >new; mv new .credentials.json
        until grep -q $EXEC_LEAD_ROLE ~/.claude/.credentials.json && test -L .credentials.json
        do sleep 0.1; done)",
    );
    project.write("../.claude/.credentials.json", "{}\n");
    project.run().exits(0);
    let by = |role| format!("{{\"by\": \"{role}\"}}\n");
    assert_eq!(project.read_side("saw"), format!("{{}}\n{}{}", by(TEST_AUTHOR), by(IMPLEMENTER)));
    assert_eq!(project.read("../.claude/.credentials.json"), by(VALIDATOR));
    assert!(project.sh("ls -l ../.claude/.credentials.json").starts_with("-rw------"));
}

#[test]
fn a_members_failure_names_the_denial_and_the_line_that_allows_it() {
    // What the member does, how the denial is worded, and the setting that allows it.
    let needs = [
        ("mkdir -p ~/data/run", "writing ~/data was denied", "write = [\"~/data\"]"),
        ("mkdir -p ~/.cache/shop/a", "~/.cache/shop was denied", "write = [\"~/.cache/shop\"]"),
        ("mkdir -p ~/.shop/a", "writing ~/.shop was denied", "write = [\"~/.shop/\"]"),
        ("echo >>~/.shoprc", "writing ~/.shoprc was denied", "write = [\"~/.shoprc\"]"),
        ("cat ~/.aws/config", "reading ~/.aws/config was denied", "read = [\"~/.aws/config\"]"),
        (": \"$SHOP_TOKEN\"", "SHOP_TOKEN was withheld", "env = [\"SHOP_TOKEN\"]"),
    ];
    for (need, denial, line) in needs {
        let project = Project::new(ONE_TASK).at_home();
        project.write("../.aws/config", "").configure("[run]\nmax_attempts = 1");
        project.member(IMPLEMENTER, "a", &format!("{need}; usual"));
        let lead =
            |args: &[&str]| Outcome::of(project.lead_command(args).env("SHOP_TOKEN", SECRET));
        lead(&["run", HANDOFF]).exits(1).says(denial).says(line);
        let defect = project.report()["unresolved_defects"][0]["summary"].clone();
        assert!(defect.as_str().unwrap().contains(line), "{defect}");

        project.configure(&format!("[confine]\n{line}"));
        lead(&["refresh", ITEM]).exits(0);
        lead(&["task", "retry", ITEM, "a"]).exits(0);
        lead(&["run", ITEM]).exits(0);
    }
}

#[test]
fn a_test_that_fails_only_under_confinement_is_not_taken_for_an_old_failure() {
    let project = Project::new(ONE_TASK).at_home();
    project.write("../shop/stock", "").write("tests/stock.sh", "echo 1 >~/shop/stock").commit();
    project.run().exits(2).says("tests::stock").says("`write = [\"~/shop\"]` under [confine]");
    assert_eq!(project.calls(), [""; 0]);
}

#[test]
fn a_test_that_silently_needs_a_withheld_variable_stops_the_run_until_someone_has_chosen() {
    let fails = "def test_it(): assert ':' in os.environ['SHOP_URL'][8:]";
    let skips =
        "@pytest.mark.skipif('SHOP_TOKEN' not in os.environ, reason='')\ndef test_it(): pass";
    for (test, name, said) in [(fails, "SHOP_URL", "these fail"), (skips, "SHOP_TOKEN", "skipped")]
    {
        let project =
            Project::with_suite(&format!("{PYTEST_SUITE}command = 'pytest --tb=no -rN'"), ONE_TASK);
        project.write("tests/test_shop.py", &format!("import os, pytest\n{test}\n")).commit();
        let doctor = || {
            let mut doctor = project.lead_command(&["doctor"]);
            Outcome::of(doctor.env(name, format!("https://me:{SECRET}@shop")))
        };
        doctor().exits(1).says(said).says(&format!("`env = [\"{name}\"]`")).says("`withhold`");
        project.configure(&format!("[confine]\nwithhold = ['{name}']"));
        doctor().exits(0).says("0 passed");
        project.edit(CONFIG, "withhold", "env").commit();
        doctor().exits(0).says("1 passed");
    }
}

#[test]
fn a_new_test_that_is_denied_says_so_in_the_implementers_failure() {
    let project = Project::new(ONE_TASK).at_home();
    project.write("../shop/stock", "").configure("[run]\nmax_attempts = 1");
    project.member(TEST_AUTHOR, "a", "echo 'test -f src/a && echo 1 >~/shop/stock' >tests/a.sh");
    project.run().exits(1).says("`write = [\"~/shop\"]` under [confine]");
}

/// Starts its arguments on what looks like a kernel without Landlock: a seccomp filter answers the
/// system call that makes a ruleset, number 444, with `ENOSYS`.
const WITHOUT_LANDLOCK: &str = "
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50000 | 38), (6, 0, 0, 0x7FFF0000)]
program = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == 0
assert prctl(22, 2, struct.pack('HP', len(steps), ctypes.addressof(program)), 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])";

#[test]
fn where_the_system_cannot_confine_doctor_run_and_the_report_say_so() {
    let project = Project::new(ONE_TASK);
    let lead = |args: &[&str]| {
        let program = ["-c", WITHOUT_LANDLOCK, env!("CARGO_BIN_EXE_git-exec-lead")];
        Outcome::of(project.command("python3").args(program).args(args)).exits(0)
    };
    lead(&["doctor"]).says("run unconfined").says("no usable Landlock");
    lead(&["run", HANDOFF]).says("run unconfined").says("no usable Landlock");
    assert!(project.report()["unconfined"][0].as_str().unwrap().contains("Landlock"));
    for format in ["markdown", "html", "pull-request"] {
        project.lead(&["report", ITEM, "--format", format]).exits(0).says("no usable Landlock");
    }
}

#[test]
fn with_confinement_off_files_are_open_and_variables_are_still_withheld() {
    let project = Project::new(ONE_TASK).at_home();
    project.configure("[confine]\nenabled = false");
    project.member(IMPLEMENTER, "a", "echo \"${GH_TOKEN-withheld}\" >~/note; usual");
    let run = Outcome::of(project.lead_command(&["run", HANDOFF]).env("GH_TOKEN", SECRET));
    run.exits(0).says("`enabled = false`");
    assert_eq!(project.read("../note"), "withheld\n");
}

#[test]
fn a_checkout_in_the_temporary_folder_is_said_to_be_unprotected() {
    Project::new(ONE_TASK).lead(&["doctor"]).exits(0).says("lies in a temporary folder");
    Project::new(ONE_TASK).at_home().lead(&["doctor"]).exits(0).says("confinement: on\n");
}

/// Each package manager takes a package from a folder in `$SIDE`, with an empty cache.
#[test]
fn package_managers_build_and_install_under_confinement() {
    let project = Project::new(ONE_TASK).at_home();
    project.write_side("packages.sh", include_str!("confinement/packages.sh"));
    project.sh("cd \"$SIDE\"; HOME=$SIDE sh -e packages.sh publish");
    project.write("requirements.txt", "").write(".gitignore", "/made\n");
    project.edit(CONFIG, "[test]", "[test]\nsetup = 'sh -e \"$SIDE/packages.sh\" install'");
    project.write("tests/tools.sh", "sh -e \"$SIDE/packages.sh\" use").commit();
    project.lead(&["doctor"]).exits(0).says("2 passed at HEAD");
    let cached = project.sh("cd; ls -d .cargo/git/db/* .npm/_cacache .cache/uv/* go/pkg/mod/*");
    assert!(cached.contains("example.invalid"), "{cached}");
    let installed = "cd; ls -d .cargo/bin/* go/bin/* .local/bin/* 2>/dev/null || true";
    assert_eq!(project.sh(installed), "");
    project.sh("chmod -R u+w ~/go; ! python3 -c 'import by_pip' 2>/dev/null");
}
