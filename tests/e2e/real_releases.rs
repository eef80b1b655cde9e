//! Real input: each task is a published release of a library. The test author copies in the
//! release's `tests/`, and the implementer its `src/`. `scripts/releases` downloads them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::*;

fn release(name: &str) -> PathBuf {
    let tools = std::env::var_os("EXEC_LEAD_TOOLS")
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools"), PathBuf::from);
    let folder = tools.join("releases").join(name);
    assert!(folder.is_dir(), "{} is missing: run the tests with scripts/test", folder.display());
    folder
}

/// A project that starts at the version `base`. Each of `tasks` is a version and its kind of tests.
fn project(suite: &str, package: &str, base: &str, tasks: &[(&str, &str)]) -> Project {
    let entries = tasks.iter().map(|(version, kind)| {
        format!("- {{id: {version}, title: Release {version}, tests: {kind}, covers: [R1]}}\n")
    });
    let project = Project::with_suite(suite, &entries.collect::<String>());
    let start = release(&format!("{package}-{base}")).join(".");
    Outcome::of(project.command("cp").arg("-R").arg(start).arg(".")).exits(0);
    for (version, _) in tasks {
        for (role, folder) in [(TEST_AUTHOR, "tests"), (IMPLEMENTER, "src")] {
            let source = release(&format!("{package}-{version}")).join(folder);
            project.member(
                role,
                version,
                &format!("rm -rf {folder}; cp -R '{}' .", source.display()),
            );
        }
    }
    project.commit();
    project
}

fn assert_it_lands_as(project: &Project, name: &str) {
    project.lead(&["land", ITEM]).exits(0);
    for folder in ["src", "tests"] {
        Outcome::of(project.command("diff").args(["-r", folder]).arg(release(name).join(folder)))
            .exits(0);
    }
}

/// How many tests failed at the task's test commit, and how many files gave no result there.
fn red_counts(project: &Project, report: &Value, task: &str) -> (usize, usize) {
    let commit = report["commit_map"][task][0]["commit"].as_str().unwrap();
    let note: Value =
        serde_saphyr::from_str(&project.git(&["notes", "--ref=exec-lead", "show", commit]))
            .unwrap();
    let count = |key: &str| note["evidence"]["red"][key].as_array().map_or(0, Vec::len);
    (count("failed"), count("broken"))
}

#[test]
fn cachetools_goes_from_5_3_3_to_6_2_0() {
    let tasks = [
        ("5.4.0", "new"),
        ("5.5.0", "new"),
        ("5.5.2", "new"),
        ("6.0.0", "new"),
        ("6.1.0", "characterize"),
        ("6.2.0", "characterize"),
    ];
    let suite = "[test]\nrunner = 'pytest'\ncommand = 'PYTHONPATH=src python3 -m pytest'\n[breaks]\nmax_breaks = 3";
    let project = project(suite, "cachetools", "5.3.3", &tasks);
    let report = project.run().exits(0).json();
    assert_eq!(
        (&report["status"], &report["evidence"]["passed"]),
        (&"complete".into(), &220.into())
    );
    let proofs = report["breaks"].as_array().unwrap();
    let challenges = proofs.iter().filter(|proof| !proof["challenge"].is_null()).count();
    assert_eq!(project.calls().len(), 13 + challenges, "no attempt failed");
    assert_eq!(
        ["5.5.0", "5.5.2", "6.1.0", "6.2.0"].map(|task| red_counts(&project, &report, task)),
        [(3, 0), (1, 0), (0, 0), (0, 0)]
    );
    assert!(["5.4.0", "6.0.0"].iter().all(|task| red_counts(&project, &report, task).1 > 0));
    assert!(report["tasks"][3]["removed_tests"].to_string().contains("tests/test_mru.py::"));
    assert_it_lands_as(&project, "cachetools-6.2.0");
}

#[test]
fn pico_args_goes_from_0_3_2_to_0_3_4() {
    let project = project(
        "[test]\nrunner = 'cargo'\n",
        "pico-args",
        "0.3.2",
        &[("0.3.3", "new"), ("0.3.4", "characterize")],
    );
    let report = project.run().exits(0).json();
    assert_eq!([&report["baseline"]["passed"], &report["evidence"]["passed"]], [49, 52]);
    assert_eq!(red_counts(&project, &report, "0.3.3"), (0, 1));
    assert_eq!(report["coverage_map"]["R1"]["grade"], "red-to-green");
    assert_it_lands_as(&project, "pico-args-0.3.4");
}
