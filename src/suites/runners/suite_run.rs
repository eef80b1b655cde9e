//! One run of one suite: what a runner is given, and the faults that all runners share.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;

use super::recorder::is_kill;
use crate::error::{Context, Result};
use crate::formats::encoding;
use crate::model::failure::{Failure, FailureKind};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Cases, Catalogue, Exit, Report};
use crate::model::scope::Selection;
use crate::model::time::Span;
use crate::suites::shell::{CommandOutput, Shell};

/// The most that the reports of one run of a suite may hold together.
const MAX_REPORT_BYTES: u64 = 256 << 20;
/// The kinds of file in which the runners report.
const REPORT_EXTENSIONS: [&str; 6] = ["xml", "trx", "json", "jsonl", "log", "list"];

/// A suite's command, and where and how it runs.
pub struct SuiteCommand {
    /// The shell line.
    pub line: String,
    /// The folder that `line` and `setup` start in.
    pub dir: RepoPath,
    /// The project's folder: `dir`, or the folder that `line` first changes to.
    pub home: RepoPath,
    pub setup: Option<String>,
    pub timeout: Option<Span>,
}

/// What one run of a suite leaves for its later runs in the same process.
#[derive(Default)]
pub struct SuiteMemory {
    /// The tests of the first whole run. Later runs share this list, to save memory.
    pub catalogue: Mutex<Catalogue>,
    /// The files in which the runner has found tests. Only the JavaScript runners note them.
    pub seen_units: Mutex<BTreeSet<RepoPath>>,
    /// Whether the command has dropped the variable that loads the plugin. Only unittest notes it.
    pub drops_environment: AtomicBool,
}

pub struct SuiteRun<'a> {
    suite_name: &'a str,
    pub command: &'a SuiteCommand,
    pub memory: &'a SuiteMemory,
    /// The tree of the commit under test.
    pub files: &'a dyn Files,
    /// The worktree, with symbolic links resolved, which is how the runners print it.
    pub root: PathBuf,
    /// A new folder for this run's scripts and reports.
    pub scratch: PathBuf,
    /// The absolute paths of the units to run, or of folders of units. `None` runs all.
    pub selected: Option<Vec<String>>,
    pub wanted: &'a Selection,
    /// No `setup` and no other suite can have left a build that this run would have to bring up to date.
    pub is_only_builder: bool,
    shell: &'a dyn Shell,
    /// The committed files that the lead itself changes during the run.
    patched: RefCell<BTreeSet<RepoPath>>,
}

impl<'a> SuiteRun<'a> {
    /// Makes the scratch folder. If only some tests are wanted, the files `selected` and `names` in
    /// it list their units and their names, one to a line, for the runner's recorder or plugin.
    /// The file `stop` tells those that they may stop at the first failure.
    pub fn prepare(
        suite_name: &'a str,
        command: &'a SuiteCommand,
        memory: &'a SuiteMemory,
        wanted: &'a Selection,
        files: &'a dyn Files,
        shell: &'a dyn Shell,
    ) -> Result<Self> {
        let scratch = tempfile::tempdir_in(shell.scratch()).cannot("make a folder for reports")?;
        let root = shell.root().canonicalize().cannot("find the suite's worktree")?;
        let scratch = scratch.keep();
        let absolute = |unit: &String| root.join(unit).to_string_lossy().into_owned();
        let selected = wanted.scope.part_of(suite_name).map(|it| it.iter().map(absolute).collect());
        let patched = RefCell::default();
        let run = Self {
            suite_name,
            command,
            memory,
            files,
            root,
            scratch,
            selected,
            wanted,
            is_only_builder: false,
            shell,
            patched,
        };
        if let Some(units) = &run.selected {
            run.install("selected", &(units.join("\n") + "\n"))?;
            let names: String = wanted.names.iter().map(|name| format!("{name}\n")).collect();
            run.install("names", &names)?;
        }
        // Where the names cannot be told to the runner, another test might be the first to fail.
        if wanted.stops_at_failure && (run.selected.is_some() || wanted.names.is_empty()) {
            run.install("stop", "")?;
        }
        Ok(run)
    }

    /// The units to run, as paths of the repository. `None` runs all.
    pub fn units(&self) -> Option<&BTreeSet<String>> {
        self.wanted.scope.part_of(self.suite_name)
    }

    pub fn empty_report(&self) -> Report {
        let cases = Cases::sharing(self.memory.catalogue.lock().clone());
        Report { cases, ..Report::new(self.suite_name) }
    }

    /// A report which says that the run gave no result, and why.
    pub fn fault(&self, kind: FailureKind, what: &str) -> Report {
        let summary = format!("the suite `{}` gave no result: {what}", self.suite_name);
        Report { fault: Some(Failure::new(kind, summary)), ..Report::new(self.suite_name) }
    }

    /// Runs `script` in the suite's folder, within the suite's time limit.
    pub fn sh(&self, script: &str, env: &[(String, String)]) -> Result<CommandOutput> {
        self.shell.run(&self.command.dir, script, env, self.command.timeout)
    }

    /// A fault if the command could not start, did not end by itself, or reported too much.
    pub fn fault_if_cut_short(&self, ran: &CommandOutput) -> Option<Report> {
        match ran.exit {
            Exit::TimedOut => Some(self.fault(FailureKind::Timeout, "it ran out of time")),
            Exit::Code(126 | 127) => Some(self.runner_missing()),
            Exit::Signal(signal) => Some(self.killed(signal)),
            Exit::Code(code) if is_kill(code) => Some(self.killed(code - 128)),
            Exit::Code(_) => self.fault_if_oversized(),
        }
    }

    fn killed(&self, signal: i32) -> Report {
        let fault = self.fault(FailureKind::Validation, &format!("signal {signal} ended it"));
        Report { killed: true, ..fault }
    }

    /// A fault if the reports are too large to be read.
    pub fn fault_if_oversized(&self) -> Option<Report> {
        let entries = walkdir::WalkDir::new(&self.scratch).follow_links(true).into_iter().flatten();
        let reports = entries.filter(|entry| {
            REPORT_EXTENSIONS.iter().any(|extension| has_extension(entry.path(), extension))
        });
        self.fault_if_larger_than_allowed(&Vec::from_iter(reports.map(|it| it.into_path())))
    }

    /// The same for `reports` that may lie anywhere.
    pub fn fault_if_larger_than_allowed(&self, reports: &[PathBuf]) -> Option<Report> {
        let size: u64 = reports.iter().filter_map(|it| it.metadata().ok()).map(|it| it.len()).sum();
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

    /// The fault of a run in which a canary did not fail. A canary is a test that the lead adds,
    /// and that must fail unless the code under test has tampered with the assertions.
    pub fn canary_passed(&self) -> Report {
        let what =
            "a test that must fail did not, so the code under test interferes with the runner";
        Report { conclusive: true, ..self.fault(FailureKind::Validation, what) }
    }

    /// Returns `report`, or a fault if the command failed although `report` shows no failure.
    pub fn check_exit_code(&self, ran: &CommandOutput, report: Report) -> Report {
        match ran.exit {
            Exit::Code(code) if code != 0 && !report.any_failed() && !self.wanted.is_trial => {
                let what = format!("it exited with {code}, but its report shows no failure");
                self.fault(FailureKind::Validation, &what)
            }
            _ => report,
        }
    }

    /// The absolute path of a file of the commit.
    pub fn path(&self, path: &RepoPath) -> PathBuf {
        self.root.join(path.as_str())
    }

    /// The inverse of [`Self::path`]. `None` for a path outside the worktree.
    pub fn repo_path(&self, absolute: impl AsRef<Path>) -> Option<RepoPath> {
        absolute.as_ref().strip_prefix(&self.root).ok()?.to_str()?.parse().ok()
    }

    /// Writes an executable file into the scratch folder, and returns its path.
    pub fn install(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.scratch.join(name);
        let folder = path.parent().unwrap_or(&self.scratch);
        fs::create_dir_all(folder).cannot(format!("make {}", folder.display()))?;
        let executable = |()| fs::set_permissions(&path, fs::Permissions::from_mode(0o755));
        fs::write(&path, text).and_then(executable).cannot(format!("write {}", path.display()))?;
        Ok(path)
    }

    /// Every file in the scratch folder with this extension, in order of name.
    pub fn written_files(&self, extension: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.scratch).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| has_extension(path, extension));
        paths.sort();
        paths
    }

    /// Notes that the lead itself changes `file` during the run and puts it back, so that the
    /// change does not count as tampering.
    pub fn note_patch(&self, file: &RepoPath) {
        self.patched.borrow_mut().insert(file.clone());
    }

    pub fn is_patched(&self, file: &RepoPath) -> bool {
        self.patched.borrow().contains(file)
    }

    /// Changes or adds a file of the worktree until the returned [`Patch`] is dropped.
    pub fn patch(&self, file: &RepoPath, edit: impl FnOnce(&str) -> String) -> Result<Patch> {
        let path = self.path(file);
        let text = edit(&encoding::decode(&fs::read(&path).unwrap_or_default()).text);
        // The original moves aside, so that nothing is written through a symbolic link.
        let aside = path.with_added_extension("exec-lead");
        let original = fs::rename(&path, &aside).is_ok().then_some(aside);
        self.note_patch(file);
        let patch = Patch { path, original };
        fs::write(&patch.path, text).cannot(format!("write {}", patch.path.display()))?;
        Ok(patch)
    }
}

/// A temporary change to a file of the worktree, which is undone on drop.
pub struct Patch {
    path: PathBuf,
    /// Where the original file was moved to. `None` if the patch adds the file.
    original: Option<PathBuf>,
}

impl Drop for Patch {
    fn drop(&mut self) {
        // A failure here is harmless, because the worktree is reset before its next run.
        let _ = match &self.original {
            // A build tool must see that the file is newer than what it built from the patch.
            Some(original) => fs::rename(original, &self.path).and_then(|()| {
                fs::File::open(&self.path)?.set_modified(std::time::SystemTime::now())
            }),
            None => fs::remove_file(&self.path),
        };
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

pub fn env_var(name: &str, value: impl AsRef<std::ffi::OsStr>) -> (String, String) {
    (name.to_owned(), value.as_ref().to_string_lossy().into_owned())
}
