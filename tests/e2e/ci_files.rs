//! The CI files that `init` writes: their linters accept them, and their steps work.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use crate::harness::*;

const GITHUB: &str = ".github/workflows/exec-lead.yml";
const GITLAB: &str = ".gitlab/ci/exec-lead.yml";
const VERSION: &str = env!("CARGO_PKG_VERSION");

fn written(project: &Project, forge: &str, file: &str) -> Value {
    project.lead(&["init", "--ci", forge]).exits(0).says(&format!("Wrote {file}"));
    serde_saphyr::from_str(&project.read(file)).unwrap()
}

/// Runs a step's script, which is a text or a list of lines, with a home folder of its own.
fn run_step(project: &Project, script: &Value, variables: &[(&str, &str)]) -> Outcome {
    let lines = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
    let lines: Vec<_> = lines.iter().map(|line| line.as_str().unwrap()).collect();
    let mut bash = project.command("bash");
    bash.args(["-ec", &lines.join("\n")]).env("HOME", project.side.join("home"));
    Outcome::of(bash.env("GITHUB_PATH", "/dev/null").envs(variables.iter().copied()))
}

#[test]
fn the_linters_accept_the_files_and_init_overwrites_neither() {
    let project = Project::new(ONE_TASK);
    for (forge, file, linter) in [
        ("github", GITHUB, "vendor.github-workflows"),
        ("gitlab", GITLAB, "vendor.gitlab-ci .gitlab-ci.yml"),
    ] {
        written(&project, forge, file);
        project.sh(&format!("check-jsonschema --builtin-schema {linter} {file}"));
        project.write(file, "mine").lead(&["init", "--ci", forge]).exits(0).says("left as it is");
        assert_eq!(project.read(file), "mine");
    }
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/.pre-commit-hooks.yaml");
    Outcome::of(project.command("pre-commit").args(["validate-manifest", manifest])).exits(0);
}

#[test]
fn the_check_runs_for_a_pull_request_a_merge_request_and_a_branch() {
    let team = Team::undecided(Project::new(ONE_TASK));
    let project = &team.first;
    let github = &written(project, "github", GITHUB)["jobs"]["check"]["steps"][3]["run"];
    let gitlab = &written(project, "gitlab", GITLAB)["exec-lead-check"]["script"];
    project.commit();
    for (script, target, source) in [
        (github, "GITHUB_BASE_REF", "GITHUB_HEAD_REF"),
        (gitlab, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_COMMIT_REF_NAME"),
        (gitlab, "CI_DEFAULT_BRANCH", "CI_COMMIT_REF_NAME"),
    ] {
        for (branch, code) in [("topic", 0), (BRANCH, 1)] {
            run_step(project, script, &[(target, "main"), (source, branch)]).exits(code);
        }
    }
}

#[test]
fn the_report_job_shows_the_report_or_says_that_the_state_was_not_pushed() {
    let team = Team::undecided(Project::new(ONE_TASK));
    team.first.run().exits(0);
    let ci = team.clone_as("ci");
    ci.write_side("gitconfig", "");
    let github = &written(&ci, "github", GITHUB)["jobs"]["report"]["steps"];
    let gitlab = &written(&ci, "gitlab", GITLAB)["exec-lead-report"]["script"];
    let (address, requests) = gitlab_notes();
    let variables = [
        ("GITHUB_HEAD_REF", BRANCH),
        ("GITHUB_STEP_SUMMARY", "summary.md"),
        ("RUNNER_TEMP", "."),
        ("CI_COMMIT_REF_NAME", BRANCH),
        ("CI_API_V4_URL", &address),
        ("CI_MERGE_REQUEST_PROJECT_ID", "1"),
        ("CI_MERGE_REQUEST_IID", "2"),
        ("EXEC_LEAD_TOKEN", "token"),
        ("no_proxy", "127.0.0.1"),
    ];
    for script in [&github[3]["run"], gitlab] {
        run_step(&ci, script, &variables).exits(0).says("There is no report");
    }

    team.first.sync();
    for script in [&github[3]["run"], gitlab, gitlab] {
        run_step(&ci, script, &variables).exits(0);
    }
    for file in ["summary.md", "exec-lead-report.md"] {
        let report = ci.read(file);
        assert!(report.starts_with("## slugs: complete"), "{file}: {report}");
    }
    let notes = "/projects/1/merge_requests/2/notes";
    let sent = Vec::from_iter(requests.try_iter());
    assert_eq!(sent, [format!("POST {notes}"), format!("PUT {notes}/7")]);
}

/// A mock of GitLab's notes, which holds a reviewer's and the last that it was sent. Returns its
/// address, and the method and path of each request that writes.
fn gitlab_notes() -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let mut notes = vec![json!({"id": 6, "body": "Rename it"})];
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            if let Some(length) = head.iter().find_map(|it| it.strip_prefix("Content-Length: ")) {
                let mut form = vec![0; length.parse().unwrap()];
                stream.read_exact(&mut form).unwrap();
                let form = String::from_utf8(form).unwrap().replace('+', " ");
                let body = percent_encoding::percent_decode_str(&form["body=".len()..]);
                notes.truncate(1);
                notes.push(json!({"id": 7, "body": body.decode_utf8().unwrap()}));
                sender.send(head[0].replace(" HTTP/1.1", "")).unwrap();
            }
            let answer = json!(notes);
            write!(stream.get_mut(), "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{answer}")
                .unwrap();
        }
    });
    (address, requests)
}

/// GitLab makes no pipeline whose jobs are all in `.post`, and has that stage in every project.
#[test]
fn the_gitlab_jobs_start_no_pipeline_and_change_nothing_for_the_projects_own() {
    let project = Project::new(ONE_TASK);
    let own = "stages: [unit]\nunit: {stage: unit, script: make}\n";
    let file = written(project.write(".gitlab-ci.yml", own), "gitlab", GITLAB);
    assert_eq!(project.read(".gitlab-ci.yml"), own);
    assert_eq!(file[".exec-lead"]["stage"], ".post");
    for (name, job) in file.as_object().unwrap().iter().filter(|(name, _)| *name != ".exec-lead") {
        let is_own_job = name.starts_with("exec-lead-") && job["extends"] == ".exec-lead";
        assert!(is_own_job && job["stage"].is_null(), "{name}: {job}");
    }
}

#[test]
fn the_jobs_install_this_version_from_where_the_user_says_and_from_nowhere_else() {
    let project = Project::new(ONE_TASK);
    let github = &written(&project, "github", GITHUB)["jobs"]["check"]["steps"][1]["run"];
    let gitlab = &written(&project, "gitlab", GITLAB)[".exec-lead"]["before_script"];
    let name = format!("git-exec-lead-{}-unknown-linux-gnu-v{VERSION}", project.sh("uname -m"));
    project.executable(project.side.join(&name).join("bin/git-exec-lead"), "echo released");
    project.sh(&format!("cd \"$SIDE\"; tar -czf {name}.tar.gz {name}"));
    let release = format!("file://{}", project.side.display());
    let from_release = [("EXEC_LEAD_RELEASE", release.as_str())];
    // scripts/test-install runs this step with the real Cargo, and with a real archive.
    project.executable(project.side.join("bin/cargo"), "echo cargo \"$@\"");
    let path = format!("{}/bin:/usr/bin:/bin", project.side.display());
    let from_source = [("PATH", path.as_str()), ("EXEC_LEAD_SOURCE", "--git there --rev 1")];

    for script in [github, gitlab] {
        project.sh("rm -rf \"$SIDE/home\"");
        run_step(&project, script, &from_source[..1]).exits(1).says("Set the CI variable");
        let pinned = format!("--git there --rev 1 git-exec-lead@{VERSION}");
        run_step(&project, script, &from_source).exits(0).says(&pinned);

        let sum = format!("{name}.tar.gz.sha256");
        project.write_side(&sum, &format!("{}  {name}.tar.gz\n", "0".repeat(64)));
        run_step(&project, script, &from_release).exits(1).says("FAILED");
        project.sh(&format!("cd \"$SIDE\"; sha256sum {name}.tar.gz >{sum}"));
        run_step(&project, script, &from_release).exits(0);
        assert_eq!(project.sh("\"$SIDE/home/exec-lead/bin/git-exec-lead\""), "released");
    }
}
