//! Which changes count as changes of settings. The other rules are tried with the real runners.

use super::*;
use crate::formats;
use crate::model::files::MemoryFiles;

const MAKE: &str = "[test]\nrunner = 'pytest'\ncommand = 'make test'\n";

/// Whether `role` may edit `path`, as a change of settings. It is a breach otherwise.
fn is_settings(config: &str, role: Role, path: &str, [old, new]: [&str; 2]) -> bool {
    let config = formats::config::read(config).unwrap();
    let root = RepoPath::root();
    let bounds = Bounds {
        config: &config,
        suites: &Suites::new(&config, &root),
        workspace: &root,
        sources: &[],
        plan: &RepoPath::from_git("plan.yaml"),
        role,
        kind: TestsKind::Auto,
        granted: &[],
        declared: &[],
        landed: &BTreeSet::new(),
    };
    let file = Some(Mode::File);
    let diff = Diff {
        before: &MemoryFiles::from_iter([(path, old)]),
        after: &MemoryFiles::from_iter([(path, new)]),
        changes: &[Change { path: RepoPath::from_git(path), old: file, new: file }],
    };
    let Ok(side_effects) = judge(&bounds, diff) else { return false };
    assert_eq!(side_effects.settings, [RepoPath::from_git(path)]);
    true
}

fn is_settings_for_implementer(config: &str, path: &str) -> bool {
    is_settings(config, Role::Implement, path, ["old", "new"])
}

#[test]
fn the_settings_of_each_linter_need_no_grant() {
    let checks = "[checks]\nall = 'flake8; golangci-lint run; cargo clippy; eslint .; mypy; ruff; tsc'\n\
        [commit]\nformat = 'ruff format'";
    for path in [
        ".flake8",
        ".golangci.yml",
        "clippy.toml",
        ".eslintignore",
        "eslint.config.mjs",
        "mypy.ini",
        "ruff.toml",
        "tsconfig.json",
        ".pre-commit-config.yaml",
    ] {
        assert!(is_settings_for_implementer(&format!("{MAKE}{checks}"), path), "{path}");
        assert!(!is_settings(&format!("{MAKE}{checks}"), Role::Test, path, ["old", "new"]));
    }
}

#[test]
fn ci_files_and_the_leads_own_hooks_need_a_grant() {
    assert!(!is_settings_for_implementer(MAKE, ".github/workflows/ci.yml"));
    assert!(!is_settings_for_implementer(MAKE, ".ci/tox.ini"));
    let hook = "entry: git exec-lead hooks run\n";
    let edit =
        |new: &str| is_settings(MAKE, Role::Implement, ".pre-commit-config.yaml", [hook, new]);
    assert!(edit(&format!("{hook}rev: v2\n")));
    assert!(!edit("entry: 'true'\n"));
}

#[test]
fn a_script_needs_no_grant_if_it_only_starts_a_runner_that_the_lead_hooks_into() {
    assert!(is_settings_for_implementer(MAKE, "Makefile"));
    for config in [
        MAKE.replace("pytest", "junit"),
        format!("{MAKE}setup = 'make install'"),
        format!("{MAKE}[checks]\nlint = 'make lint'"),
    ] {
        assert!(!is_settings_for_implementer(&config, "Makefile"), "{config}");
    }
    let running = |script: &str| MAKE.replace("make test", &format!("python3 {script}"));
    assert!(is_settings_for_implementer(&running("ci/run.py"), "ci/run.py"));
    for script in ["tests/run.py", "sitecustomize.py"] {
        assert!(!is_settings_for_implementer(&running(script), script), "{script}");
    }
}
