//! The adapter for `cargo test` and cargo-nextest. Both start each test program through
//! `record.sh`, which keeps the log of the test harness.

mod defined_tests;
mod inline_tests;
mod items;
mod manifest;
pub(super) mod output;
mod targets;

use std::collections::BTreeMap;
use std::path::Path;

pub use self::inline_tests::test_ranges;
use self::output::UnbuiltTarget;
use super::recorder::{is_kill, read_output, recorded_exit};
use super::runner::{Conventions, Runner};
use super::suite_run::{SuiteCommand, SuiteRun, env_var};
use crate::error::Result;
use crate::model::failure::FailureKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::Report;
use crate::model::scope::Selection;
use crate::suites::shell::CommandOutput;
use crate::suites::source::runner_lookups::Lookup;
use crate::suites::source::{DefinedTest, Parts};

pub struct Cargo(Conventions);

pub const CARGO: Cargo = Cargo(CONVENTIONS);
pub const NEXTEST: Cargo =
    Cargo(Conventions { command: "cargo nextest run --workspace", ..CONVENTIONS });

const CONVENTIONS: Conventions = Conventions {
    command: "cargo test --workspace --no-fail-fast",
    tests: &["tests", "testdata", "test_data", "test-data"],
    fixtures: &["*.snap", "proptest-regressions"],
    protected: &[".cargo", ".config/nextest.toml", "rust-toolchain", "rust-toolchain.toml"],
    manifests: &["Cargo.toml"],
    locks: &["Cargo.lock"],
    litter: &["*.snap.new", "*.pending-snap"],
    caches: &["/target/"],
    sources: &["rs"],
    lookups: &[
        Lookup::anywhere("\"NEXTEST\""),
        Lookup::beside("\"--logfile\"", &["args", "args_os"]),
    ],
};

/// Tells Cargo to start the test programs of this machine's target through the recorder. The build
/// stays in the worktree, because with a shared target folder Cargo may run a test program that was
/// built for another worktree.
const PRELUDE: &str = r#"unset NEXTEST
[ -z "$CARGO_TARGET_DIR" ] || export EXEC_LEAD_KEEPS_TARGET=true
export CARGO_TARGET_DIR="$EXEC_LEAD_TARGET"
host=$(rustc -vV | sed -n 's/^host: //p' | tr 'a-z.-' 'A-Z__')
export EXEC_LEAD_RUNNER_KEY="CARGO_TARGET_${host}_RUNNER" PATH="$PATH:$EXEC_LEAD_RECORDS"
export "$EXEC_LEAD_RUNNER_KEY=exec-lead-record" CARGO_BUILD_BUILD_DIR="$CARGO_TARGET_DIR"
"#;

/// Replaces rustdoc by `rustdoc.sh`, which skips the doctests.
const WITHOUT_DOCTESTS: &str = r#"EXEC_LEAD_RUSTDOC=${RUSTDOC:-rustdoc}
export EXEC_LEAD_RUSTDOC RUSTDOC="$EXEC_LEAD_RECORDS/exec-lead-rustdoc"
"#;

impl Runner for Cargo {
    fn conventions(&self) -> &Conventions {
        &self.0
    }

    fn run(&self, run: &SuiteRun) -> Result<Report> {
        run.install("exec-lead-record", include_str!("record.sh"))?;
        if let Some(narrowed) = narrowed_command(run) {
            let report = run_command(run, narrowed)?;
            // Cargo may know none of the targets by these names, as when one needs a feature.
            if report.fault.as_ref().is_none_or(|fault| fault.kind != FailureKind::Dependency) {
                return Ok(report);
            }
        }
        run_command(run, run.command.line.clone())
    }

    fn defined_tests(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<DefinedTest>> {
        Some(defined_tests::find(unit, files))
    }

    fn unit_of(&self, _file: &RepoPath) -> Option<RepoPath> {
        None
    }

    fn unit_to_select(&self, file: &RepoPath, files: &dyn Files) -> Option<RepoPath> {
        targets::unit_to_select(file, files)
    }

    fn loads(&self, importer: &RepoPath, text: &str, file: &RepoPath) -> bool {
        targets::loads(importer, text, file)
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        if path.file_name() == "Cargo.toml" {
            return Some(manifest::parts(&files.text(path).unwrap_or_default()));
        }
        path.as_str().ends_with(".rs").then(|| inline_tests::parts(path, files))
    }

    fn configured_tests(&self, _command: &SuiteCommand, files: &dyn Files) -> Vec<String> {
        manifest::test_paths(files)
    }
}

/// A command that builds no test program but those of the selected units. Each of the others would have
/// to be linked again after any change to the code.
fn narrowed_command(run: &SuiteRun) -> Option<String> {
    let Selection { is_trial, names, .. } = run.wanted;
    if !run.is_only_builder || (*is_trial && names.is_empty()) {
        return None;
    }
    let tests = targets::narrowed(&run.command.line, run.units()?.iter(), run.files)?;
    // If the tests for a break need more than this builds, they fail on the right code too, and the lead
    // then asks for them without their names.
    if *is_trial {
        return Some(tests);
    }
    // This may fail on a program that the plain command never builds, such as firmware. With its errors
    // out of sight, the run has no result, and the plain command decides.
    let products = targets::build_of_products(&run.command.line, run.files)?;
    Some(format!("{products} 2>/dev/null && {tests}"))
}

fn run_command(run: &SuiteRun, mut command: String) -> Result<Report> {
    let env = [
        env_var("EXEC_LEAD_RECORDS", &run.scratch),
        env_var("EXEC_LEAD_TARGET", run.path(&run.command.home).join("target")),
        env_var("EXEC_LEAD_KEEPS_TARGET", manifest::moves_builds(run.files).to_string()),
        env_var("CARGO_TERM_COLOR", "never"),
        env_var("NEXTEST_NO_TESTS", "pass"),
        env_var("NEXTEST_RETRIES", "0"),
    ];
    let is_narrowed = command != run.command.line;
    if !command.contains("fail-fast") {
        command = command.replace("nextest run", "nextest run --no-fail-fast");
    }
    if run.selected.is_some() {
        run.install("exec-lead-rustdoc", include_str!("rustdoc.sh"))?;
        command.insert_str(0, WITHOUT_DOCTESTS);
    }
    let script = format!("{PRELUDE}{command}");
    // Cargo runs no test while any target fails to compile. So each test target that does not
    // compile is emptied, and the command is run again.
    let mut emptied = BTreeMap::new();
    loop {
        let ran = run.sh(&script, &env)?;
        if let Some(fault) = run.fault_if_cut_short(&ran) {
            return Ok(fault);
        }
        let unbuilt = output::unbuilt_targets(&ran.output);
        if unbuilt.is_empty() || !run.written_files("program").is_empty() {
            return Ok(read_report(run, &ran, emptied.keys()));
        }
        let before = emptied.len();
        for target in unbuilt.iter().filter(|target| target.is_only_for_tests()) {
            if let Some(root) = manifest::root_file_of(target, run.files)
                && !emptied.contains_key(&root)
            {
                let patch = run.patch(&root, |text| target.emptied(text))?;
                emptied.insert(root, patch);
            }
        }
        if emptied.len() == before {
            let names: Vec<_> = unbuilt.iter().map(UnbuiltTarget::to_string).collect();
            let what = format!("{} does not compile", names.join(", "));
            return Ok(run.fault(FailureKind::Syntax, &what));
        }
        // The code itself has been built by now, and no selected test is left to run.
        let is_emptied = |unit: &String| emptied.contains_key(&RepoPath::from_git(unit));
        if is_narrowed
            && unbuilt.iter().all(|target| target.kind == "test")
            && run.units().is_some_and(|units| units.iter().all(is_emptied))
        {
            let mut report = run.empty_report();
            report.broken.extend(emptied.keys().map(RepoPath::to_string));
            return Ok(report);
        }
    }
}

/// Reads what the recorder wrote. `emptied` are the root files of the targets that did not compile.
fn read_report<'a>(
    run: &SuiteRun,
    ran: &CommandOutput,
    emptied: impl Iterator<Item = &'a RepoPath>,
) -> Report {
    let mut report = run.empty_report();
    report.broken.extend(emptied.map(RepoPath::to_string));
    let programs = run.written_files("program");
    for record in &programs {
        let text = read_output(record).unwrap_or_default();
        let (program, package) = text.trim_end().split_once('\n').unwrap_or_default();
        let Some(unit) = root_file(run, Path::new(program), Path::new(package)) else {
            let what =
                "a test program was built outside the worktree; unset the shared target folder";
            return run.fault(FailureKind::Validation, what);
        };
        let sibling = |extension| read_output(&record.with_extension(extension));
        let exit = recorded_exit(record);
        report.killed |= exit.is_some_and(is_kill);
        let succeeded = exit == Some(0);
        let tests =
            output::outcomes(sibling("list").as_deref(), sibling("log").as_deref(), succeeded);
        for (name, outcome) in tests {
            let id = report.record(unit.as_str(), &name, outcome);
            if record.with_extension("retried").exists() {
                report.mark_retried(&id);
            }
        }
    }
    for example in output::doctests(&ran.output) {
        let id = report.record_another(&example.unit, &example.name, example.outcome);
        report.cases.update(&id, |case| case.example = true);
    }
    if ran.output.contains(" not run due to ") {
        run.fault(FailureKind::Validation, "nextest stopped at a failure; give it --no-fail-fast")
    } else if !programs.is_empty()
        || !report.cases.is_empty()
        || ran.output.contains("Starting 0 tests")
    {
        run.check_exit_code(ran, report)
    } else if ran.output.contains("could not find `Cargo.toml`") {
        run.fault(FailureKind::Dependency, "there is no Cargo.toml")
    } else if ran.output.contains("no such command") {
        run.runner_missing()
    } else {
        run.fault(FailureKind::Dependency, "cargo ran no test program")
    }
}

/// The root file of the target that `program` was built from, which is the first source in the
/// program's `.d` file. `None` if the program or that file lies outside the worktree.
fn root_file(run: &SuiteRun, program: &Path, package: &Path) -> Option<RepoPath> {
    run.repo_path(program.canonicalize().ok()?)?;
    let dependencies = read_output(&program.with_extension("d"))?;
    let (_, sources) = dependencies.lines().next()?.split_once(": ")?;
    let first = sources.replace("\\ ", "\0").split(' ').next()?.replace('\0', " ");
    // That path counts from the Cargo workspace's root, which is the package or a folder above.
    let package = package.canonicalize().ok()?;
    let mut found = package.ancestors().map(|folder| folder.join(&first));
    run.repo_path(found.find(|file| file.is_file() && file.starts_with(&package))?)
}
