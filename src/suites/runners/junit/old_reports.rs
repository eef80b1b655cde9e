//! Deletes the test reports that earlier runs left in the folders that a suite's worktree keeps.
//!
//! When a build fails, tools such as Maven leave their old reports in place, and the command then
//! hands those over as its own. A copy looks as new as a real report, so the old ones must go
//! first.

use std::fs::{self, File};
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::xml;
use crate::error::{Context, Result};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::suites::command_files;
use crate::suites::runners::suite_run::SuiteCommand;

/// Everything in a folder of one of these names is a report. They are in lower case.
const REPORT_FOLDERS: [&str; 5] =
    ["surefire-reports", "failsafe-reports", "test-reports", "test-results", "testresults"];

/// The root elements of reports that a command may convert: TRX, NUnit, xUnit.net and TestNG.
const OTHER_ROOTS: [&str; 5] =
    ["TestRun", "test-run", "test-results", "assemblies", "testng-results"];

/// A file of these kinds may hold test results or anything else.
const PLAIN_EXTENSIONS: [&str; 6] = ["json", "jsonl", "ndjson", "txt", "log", "out"];

/// How far into a file its root element is looked for.
const HEAD_BYTES: u64 = 64 << 10;

/// Deletes the old reports in the worktree at `root`. `files` is the commit that the worktree
/// holds, and none of its files is touched.
pub fn remove(root: &Path, command: &SuiteCommand, files: &dyn Files) -> Result<()> {
    let scripts = command_files::reached(&command.line, &command.dir, files).into_iter();
    let scripts = scripts.filter_map(|script| files.text(&script.path));
    let commands = scripts.fold(command.line.clone(), |all, script| all + "\n" + &script);
    let setup = command.setup.as_deref().unwrap_or_default();
    let is_named = |name: &str| commands.contains(name) && !setup.contains(name);

    let repo_path = |entry: &DirEntry| {
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
        RepoPath::from_git(path.to_string_lossy())
    };
    // A submodule is one committed path, so the walk does not enter it either.
    let is_candidate = |entry: &DirEntry| {
        files.paths().binary_search(&repo_path(entry)).is_err() && !is_installed(entry)
    };
    remove_maven_classes(root, files)?;
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(is_candidate).flatten() {
        if entry.file_type().is_file() && is_report(entry.path(), &repo_path(&entry), is_named) {
            match fs::remove_file(entry.path()) {
                // No tool writes its reports to a read-only folder, such as Go's module cache.
                Err(fault) if fault.kind() == ErrorKind::PermissionDenied => {}
                removed => removed.cannot(format_args!("remove {}", entry.path().display()))?,
            }
        }
    }
    Ok(())
}

/// Deletes Maven's compiled classes. Maven never deletes its copy of a resource, so the tests would
/// still find a file that is gone. It compiles the whole module after any change, so this costs
/// little.
fn remove_maven_classes(root: &Path, files: &dyn Files) -> Result<()> {
    for pom in files.paths().iter().filter(|path| path.file_name() == "pom.xml") {
        let target = root.join(pom.as_str()).with_file_name("target");
        if target.is_symlink() {
            continue;
        }
        for name in ["classes", "test-classes"] {
            let folder = target.join(name);
            let is_committed =
                || files.paths().iter().any(|it| root.join(it.as_str()).starts_with(&folder));
            if folder.is_dir() && !is_committed() {
                fs::remove_dir_all(&folder).cannot(format_args!("remove {}", folder.display()))?;
            }
        }
    }
    Ok(())
}

/// Whether `entry` is `.git` or a folder of installed packages. Those hold many files, and any
/// report among them is sample data.
fn is_installed(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_in_node_modules = entry.path().parent().is_some_and(|it| it.ends_with("node_modules"));
    entry.file_type().is_dir()
        && (name == ".git"
            || name == "site-packages"
            || (is_in_node_modules && !name.starts_with('.')))
}

/// `file` is the absolute form of `path`. `is_named` says whether the suite's command mentions a
/// file of that name and its set-up does not.
fn is_report(file: &Path, path: &RepoPath, is_named: impl Fn(&str) -> bool) -> bool {
    let lower = path.as_str().to_lowercase();
    let folders: Vec<_> = lower.split('/').rev().skip(1).collect();
    if folders.iter().any(|folder| REPORT_FOLDERS.contains(folder)) {
        return true;
    }
    match lower.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "tap" | "trx" => true,
        "xml" => {
            let head = File::open(file).ok().map(|file| BufReader::new(file.take(HEAD_BYTES)));
            let tag = head.and_then(xml::root_tag);
            tag.is_some_and(|tag| xml::is_root(&tag) || OTHER_ROOTS.contains(&tag.as_str()))
        }
        extension if PLAIN_EXTENSIONS.contains(&extension) && folders.contains(&"target") => {
            let is_for_reports = |folder: &&str| matches!(*folder, "reports" | "results");
            is_named(path.file_name()) || folders.iter().any(is_for_reports)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;
    use crate::suites::Suite;

    #[test]
    fn old_reports_go_and_everything_else_stays() {
        const JUNIT: &str = "<?xml version='1.0'?><!-- made by a tool --><testsuites>";
        let stale = [
            ("target/surefire-reports/A.txt", ""),
            ("api/target/nextest/ci/junit.xml", JUNIT),
            ("build/test-results/test/binary/results.bin", ""),
            ("node_modules/.cache/out.xml", JUNIT),
            (".venv/nunit.xml", "<test-run/>"),
            ("target/go.json", ""),
            ("target/classes/deleted.properties", ""),
            ("target/reports/a.json", ""),
        ];
        let kept = [
            ("tests/test-results/sample.xml", JUNIT),
            ("module/sample.xml", JUNIT),
            ("node_modules/reporter/sample.xml", JUNIT),
            ("target/dependency/beans.xml", "<beans/>"),
            ("target/classpath.txt", ""),
            ("target/.rustc_info.json", ""),
        ];
        let root = tempfile::tempdir().unwrap();
        for (path, text) in stale.iter().chain(&kept) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let config = "runner = 'junit'\nsetup = 'deps >target/classpath.txt'\n\
            command = 'test target/classpath.txt; convert target/go.json'";
        let suite = Suite::new("test", &toml::from_str(config).unwrap(), &RepoPath::root());
        let committed = MemoryFiles::from_iter([kept[0], ("module", ""), ("pom.xml", "")]);
        remove(root.path(), &suite.command, &committed).unwrap();
        for (paths, is_left) in [(&stale[..], false), (&kept[..], true)] {
            for (path, _) in paths {
                assert_eq!(root.path().join(path).exists(), is_left, "{path}");
            }
        }
    }
}
