//! One run of one suite: what a runner is given, and the faults that all runners share.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::layout::Owner;
use super::{Documented, Ran, Shell, Suite, Suites};
use crate::error::{Context, Result};
use crate::model::failure::{Failure, FailureKind};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Report};
use crate::model::scope::Selection;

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
        let stamps: Vec<_> = files.paths().iter().map(|path| run.stamp(path)).collect();
        let mut report = suite.runner.run(&run)?;
        // The names of generated tests may hold the path of the worktree, and each judge has its own.
        let root = run.root.to_string_lossy();
        let placed: Vec<_> =
            report.cases.extract_if(.., |_, case| case.name.contains(&*root)).collect();
        for (_, case) in placed {
            report.record(&case.unit, &case.name.replace(&*root, "."), case.outcome);
        }
        report.rewritten.extend(run.rewritten(suites, &stamps));
        Ok(report)
    }

    /// No program can set a file's change time back.
    fn stamp(&self, path: &RepoPath) -> Option<(u64, i64, i64)> {
        let found = fs::symlink_metadata(self.path(path)).ok()?;
        (!found.is_dir()).then(|| (found.ino(), found.ctime(), found.ctime_nsec()))
    }

    /// Code that runs during set-up, the build or the tests could edit the tests on the disk.
    fn rewritten(&self, suites: &Suites, stamps: &[Option<(u64, i64, i64)>]) -> BTreeSet<String> {
        let layout = suites.layout(self.files);
        let differs = |path: &RepoPath| {
            let Ok(bytes) = fs::read(self.path(path)) else { return true };
            let (found, committed) = (String::from_utf8_lossy(&bytes), self.files.text(path));
            let found = found.trim_start_matches('\u{feff}');
            committed.is_some_and(|committed| !committed.lines().eq(found.lines()))
        };
        let is_rewritten = |(path, stamp): &(&RepoPath, &Option<_>)| {
            let touched = self.stamp(path) != **stamp && !self.patched.borrow().contains(*path);
            let source = self.suite.is_source(path);
            match layout.owner(path) {
                Owner::Tests if source => {
                    touched || (!self.path(path).is_symlink() && differs(path))
                }
                Owner::Tests | Owner::Protected => touched && differs(path),
                Owner::Code if touched && layout.has_doctests(path) => {
                    Documented::read(path, self.files).has_examples()
                }
                Owner::Code if touched && source => {
                    suites.parts(path, self.files).is_some_and(|parts| !parts.tests.is_empty())
                }
                Owner::Code | Owner::Either => false,
            }
        };
        let all = self.files.paths().iter().zip(stamps);
        all.filter(is_rewritten).map(|(path, _)| path.to_string()).collect()
    }

    pub fn report(&self) -> Report {
        Report::new(&self.suite.name)
    }

    pub fn fault(&self, kind: FailureKind, what: &str) -> Report {
        let summary = format!("the suite `{}` gave no result: {what}", self.suite.name);
        Report { fault: Some(Failure::new(kind, summary)), ..self.report() }
    }

    pub fn sh(&self, script: &str, env: &[(String, String)]) -> Result<Ran> {
        self.shell.run(&self.suite.dir, script, env, self.suite.timeout)
    }

    /// The fault of a command that could not start or did not end by itself.
    pub fn cut_short(&self, ran: &Ran) -> Option<Report> {
        match ran.exit {
            Exit::TimedOut => Some(self.fault(FailureKind::Timeout, "it ran out of time")),
            Exit::Code(126 | 127) => Some(self.runner_missing()),
            Exit::Signal(signal) => {
                Some(self.fault(FailureKind::Validation, &format!("signal {signal} ended it")))
            }
            Exit::Code(_) => None,
        }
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
        self.fault(FailureKind::Validation, what)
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

    /// The text of every file in the scratch folder with this extension, in order of name.
    pub fn written(&self, extension: &str) -> Vec<(PathBuf, String)> {
        let entries = fs::read_dir(&self.scratch).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|found| found == extension));
        paths.sort();
        paths.into_iter().filter_map(|path| read(&path).map(|text| (path, text))).collect()
    }

    /// Notes that the lead itself changes this file during the run, and puts it back.
    pub fn expect_patch(&self, file: &RepoPath) {
        self.patched.borrow_mut().insert(file.clone());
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
    fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

pub fn var(name: &str, value: impl AsRef<std::ffi::OsStr>) -> (String, String) {
    (name.to_owned(), value.as_ref().to_string_lossy().into_owned())
}
