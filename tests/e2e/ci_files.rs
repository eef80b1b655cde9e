//! The CI files that `init` writes: their linters accept them, and their steps work.

use serde_json::Value;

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
