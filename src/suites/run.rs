//! One run of one suite: what a runner is given, and the faults that all runners share.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::rewrites::Snapshot;
use super::{Ran, Shell, Suite, Suites};
use crate::error::{Context, Result};
use crate::model::cases::Cases;
use crate::model::failure::{Failure, FailureKind};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Report};
use crate::model::scope::Selection;

/// The most that the reports of one run of a suite may hold together.
const MAX_REPORT_BYTES: u64 = 256 << 20;
/// The kinds of file in which the runners report.
const REPORT_EXTENSIONS: [&str; 5] = ["xml", "json", "jsonl", "log", "list"];

pub struct Run<'a> {
    pub suite: &'a Suite,
    pub files: &'a dyn Files,
    /// The worktree, with symbolic links resolved as the runners print it.
    pub root: PathBuf,
    /// An empty folder for this suite alone.
    pub scratch: PathBuf,
    /// The absolute paths of the units to run, or of folders of them. `None` runs all.
    pub selected: Option<Vec<String>>,
    shell: &'a dyn Shell,
    patched: RefCell<BTreeSet<RepoPath>>,
}

impl<'a> Run<'a> {
    pub fn once(
        suites: &Suites,
        suite: &'a Suite,
        wanted: &Selection,
        files: &'a dyn Files,
        shell: &'a dyn Shell,
    ) -> Result<Report> {
        let scratch = tempfile::tempdir_in(shell.scratch()).cannot("make a folder for reports")?;
        let root = shell.root().canonicalize().cannot("find the judge's worktree")?;
        let scratch = scratch.keep();
        let absolute = |unit: &String| root.join(unit).to_string_lossy().into_owned();
        let selected =
            wanted.scope.part_of(&suite.name).map(|it| it.iter().map(absolute).collect());
        let run =
            Self { suite, files, root, scratch, selected, shell, patched: RefCell::default() };
        // For the runner's recorder or plugin, an entry on each line.
        if let Some(units) = &run.selected {
            run.install("selected", &(units.join("\n") + "\n"))?;
            run.install(
                "names",
                &wanted.names.iter().map(|it| format!("{it}\n")).collect::<String>(),
            )?;
        }
        if !run.path(&suite.dir).is_dir() {
            let absent = format!("the folder {} does not exist", suite.dir);
            return Ok(run.fault(FailureKind::Dependency, &absent));
        }
        let before = Snapshot::take(suites, &run);
        let mut report = suite.runner.run(&run)?;
        // The names of generated tests may hold the path of the worktree, and each judge has its own.
        let root = run.root.to_string_lossy();
        let placed = report.cases.iter().filter(|(_, case)| case.name.contains(&*root));
        let placed: Vec<_> = placed.map(|(id, case)| (id.clone(), case.clone())).collect();
        for (id, case) in placed {
            report.cases.remove(&id);
            let id = report.record(&case.unit, &case.name.replace(&*root, "."), case.outcome);
            if case.flaky {
                report.mark_retried(&id);
            }
        }
        report.rewritten.extend(before.rewritten());
        Ok(report)
    }

    pub fn report(&self) -> Report {
        let cases = Cases::sharing(self.suite.catalogue.lock().clone());
        Report { cases, ..Report::new(&self.suite.name) }
    }

    pub fn fault(&self, kind: FailureKind, what: &str) -> Report {
        let summary = format!("the suite `{}` gave no result: {what}", self.suite.name);
        Report { fault: Some(Failure::new(kind, summary)), ..Report::new(&self.suite.name) }
    }

    pub fn sh(&self, script: &str, env: &[(String, String)]) -> Result<Ran> {
        self.shell.run(&self.suite.dir, script, env, self.suite.timeout)
    }

    /// The fault of a command that could not start, did not end by itself, or reported too much.
    pub fn cut_short(&self, ran: &Ran) -> Option<Report> {
        match ran.exit {
            Exit::TimedOut => Some(self.fault(FailureKind::Timeout, "it ran out of time")),
            Exit::Code(126 | 127) => Some(self.runner_missing()),
            Exit::Signal(signal) => Some(self.killed(signal)),
            Exit::Code(code) if is_kill(code) => Some(self.killed(code - 128)),
            Exit::Code(_) => self.oversized(),
        }
    }

    fn killed(&self, signal: i32) -> Report {
        let fault = self.fault(FailureKind::Validation, &format!("signal {signal} ended it"));
        Report { killed: true, ..fault }
    }

    /// The fault of reports that are too large to be read.
    pub fn oversized(&self) -> Option<Report> {
        let entries = walkdir::WalkDir::new(&self.scratch).follow_links(true).into_iter().flatten();
        let reports = entries.filter(|entry| {
            REPORT_EXTENSIONS.iter().any(|extension| has_extension(entry.path(), extension))
        });
        let size: u64 = reports.filter_map(|entry| entry.metadata().ok()).map(|it| it.len()).sum();
        if size <= MAX_REPORT_BYTES {
            return None;
        }
        let what = format!(
            "its report holds {} MiB, and the limit is {} MiB; keep the tests' output out of the \
             report, or divide the tests among several [suites]",
            size.div_ceil(1 << 20),
            MAX_REPORT_BYTES >> 20
        );
        Some(Report { conclusive: true, ..self.fault(FailureKind::Validation, &what) })
    }

    pub fn runner_missing(&self) -> Report {
        self.fault(FailureKind::Dependency, "its runner is missing or cannot be started")
    }

    pub fn incomplete(&self) -> Report {
        self.fault(FailureKind::Validation, "it ended before its report was complete")
    }

    pub fn canary_passed(&self) -> Report {
        let what =
            "a test that must fail did not, so the code under test interferes with the runner";
        Report { conclusive: true, ..self.fault(FailureKind::Validation, what) }
    }

    /// A command that failed must have reported why.
    pub fn agreeing(&self, ran: &Ran, report: Report) -> Report {
        match ran.exit {
            Exit::Code(code) if code != 0 && !report.any_failed() => {
                let what = format!("it exited with {code}, but its report shows no failure");
                self.fault(FailureKind::Validation, &what)
            }
            _ => report,
        }
    }

    pub fn path(&self, path: &RepoPath) -> PathBuf {
        self.root.join(path.as_str())
    }

    /// An absolute path as seen from the repository's root.
    pub fn repo_path(&self, absolute: impl AsRef<Path>) -> Option<RepoPath> {
        absolute.as_ref().strip_prefix(&self.root).ok()?.to_str()?.parse().ok()
    }

    /// Puts a program of the lead's into the scratch folder.
    pub fn install(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.scratch.join(name);
        let executable = |()| fs::set_permissions(&path, fs::Permissions::from_mode(0o755));
        fs::write(&path, text).and_then(executable).cannot(format!("write {}", path.display()))?;
        Ok(path)
    }

    /// Every file in the scratch folder with this extension, in order of name.
    pub fn written(&self, extension: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.scratch).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| has_extension(path, extension));
        paths.sort();
        paths
    }

    /// Notes that the lead itself changes this file during the run, and puts it back.
    pub fn expect_patch(&self, file: &RepoPath) {
        self.patched.borrow_mut().insert(file.clone());
    }

    pub fn is_patched(&self, file: &RepoPath) -> bool {
        self.patched.borrow().contains(file)
    }

    /// Changes or adds a file of the worktree until the patch is dropped.
    pub fn patch(&self, file: &RepoPath, edit: impl FnOnce(&str) -> String) -> Result<Patch> {
        let path = self.path(file);
        let text = edit(read(&path).unwrap_or_default().trim_start_matches('\u{feff}'));
        // The original moves aside, so that nothing is written through a symbolic link.
        let aside = path.with_added_extension("exec-lead");
        let original = fs::rename(&path, &aside).is_ok().then_some(aside);
        self.expect_patch(file);
        let patch = Patch { path, original };
        fs::write(&patch.path, text).cannot(format!("write {}", patch.path.display()))?;
        Ok(patch)
    }
}

pub struct Patch {
    path: PathBuf,
    original: Option<PathBuf>,
}

impl Drop for Patch {
    fn drop(&mut self) {
        // A failure here is harmless: the judge is reset before its next run.
        let _ = match &self.original {
            // A build tool must see that the file is newer than what it built from the patch.
            Some(original) => fs::rename(original, &self.path).and_then(|()| {
                fs::File::open(&self.path)?.set_modified(std::time::SystemTime::now())
            }),
            None => fs::remove_file(&self.path),
        };
    }
}

pub fn read(path: &Path) -> Option<String> {
    let text = String::from_utf8(fs::read(path).ok()?);
    Some(text.unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

/// Whether a shell gives this exit code for a program that `SIGKILL` or `SIGTERM` has ended.
pub fn is_kill(code: i32) -> bool {
    matches!(code, 137 | 143)
}

/// The exit code that a recorder has noted for a test program, if the program came to an end.
pub fn recorded_exit(record: &Path) -> Option<i32> {
    read(&record.with_extension("exit"))?.trim().parse().ok()
}

pub fn var(name: &str, value: impl AsRef<std::ffi::OsStr>) -> (String, String) {
    (name.to_owned(), value.as_ref().to_string_lossy().into_owned())
}
