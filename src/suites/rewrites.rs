//! Finds the tests, test data and settings that a run has changed on the disk.
//!
//! A file is compared, byte for byte, with what it was just before the run. Line endings, LFS and
//! git's other filters have done their work by then, so they make no difference.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::layout::{Layout, Owner};
use super::run::Run;
use super::{Documented, Suites};
use crate::model::path::RepoPath;

/// A file of this size is read again only once it has changed.
const LARGE_BYTES: u64 = 1 << 20;

/// A file's inode and change time. No program can set that time back.
#[derive(Clone, Copy, PartialEq)]
struct Stamp(u64, i64, i64);

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let found = fs::symlink_metadata(path).ok()?;
        (!found.is_dir()).then(|| Self(found.ino(), found.ctime(), found.ctime_nsec()))
    }
}

#[derive(Clone, PartialEq)]
enum Content {
    Hash([u8; 32]),
    Link(PathBuf),
}

/// Reads what files hold, and remembers that of the large ones from run to run.
#[derive(Default)]
pub struct Contents(Mutex<HashMap<PathBuf, (Option<Stamp>, Content)>>);

impl Contents {
    fn of(&self, path: &Path) -> Option<Content> {
        let found = fs::symlink_metadata(path).ok()?;
        if !found.is_file() {
            return fs::read_link(path).ok().map(Content::Link);
        }
        let stamp = Stamp::of(path);
        if let Some((_, content)) = self.0.lock().get(path).filter(|(then, _)| *then == stamp) {
            return Some(content.clone());
        }
        let content = Content::Hash(hash(path).ok()?);
        if found.len() >= LARGE_BYTES {
            self.0.lock().insert(path.to_owned(), (stamp, content.clone()));
        }
        Some(content)
    }
}

fn hash(path: &Path) -> io::Result<[u8; 32]> {
    let mut file = BufReader::new(File::open(path)?);
    let mut hasher = Sha256::new();
    loop {
        let bytes = file.fill_buf()?;
        if bytes.is_empty() {
            return Ok(hasher.finalize().into());
        }
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
}

/// The commit's files as they are on the disk before a run.
pub struct Snapshot<'a> {
    suites: &'a Suites,
    run: &'a Run<'a>,
    layout: Layout<'a>,
    /// In the order of the commit's paths.
    stamps: Vec<Option<Stamp>>,
    /// What the files hold that the run must leave as they are.
    guarded: HashMap<&'a RepoPath, Option<Content>>,
}

impl<'a> Snapshot<'a> {
    pub fn take(suites: &'a Suites, run: &'a Run<'a>) -> Self {
        let layout = suites.layout(run.files);
        let paths = run.files.paths();
        let stamps = paths.iter().map(|path| Stamp::of(&run.path(path))).collect();
        let content = |path| suites.contents.of(&run.path(path));
        let mut guarded = HashMap::new();
        for path in
            paths.iter().filter(|it| matches!(layout.owner(it), Owner::Tests | Owner::Protected))
        {
            let found = content(path);
            // Whatever is written to a link goes to the file that it names.
            if let Some(Content::Link(_)) = found
                && let Some(target) = committed_target(run, path)
            {
                guarded.insert(target, content(target));
            }
            guarded.insert(path, found);
        }
        Self { suites, run, layout, stamps, guarded }
    }

    /// Code that runs during the build or the tests could edit the tests on the disk.
    pub fn rewritten(&self) -> BTreeSet<String> {
        let all = self.run.files.paths().iter().zip(&self.stamps);
        let touched = all.filter(|(path, stamp)| Stamp::of(&self.run.path(path)) != **stamp);
        let paths = touched.map(|(path, _)| path);
        paths.filter(|path| self.is_rewritten(path)).map(RepoPath::to_string).collect()
    }

    /// `path` has been touched. For the source of a test that is enough, since it may have been
    /// changed, loaded and put back.
    fn is_rewritten(&self, path: &RepoPath) -> bool {
        let Self { suites, run, layout, .. } = self;
        let content = || suites.contents.of(&run.path(path));
        if self.guarded.get(path).is_some_and(|before| *before != content()) {
            return true;
        }
        if run.is_patched(path) {
            return false;
        }
        match layout.owner(path) {
            Owner::Tests => run.suite.is_source(path),
            Owner::Code if layout.has_doctests(path) => {
                Documented::read(path, run.files).has_examples()
            }
            Owner::Code if run.suite.is_source(path) => {
                suites.parts(path, run.files).is_some_and(|parts| !parts.tests.is_empty())
            }
            Owner::Code | Owner::Protected | Owner::Either => false,
        }
    }
}

fn committed_target<'a>(run: &Run<'a>, link: &RepoPath) -> Option<&'a RepoPath> {
    let target = run.repo_path(run.path(link).canonicalize().ok()?)?;
    let paths = run.files.paths();
    paths.binary_search(&target).ok().map(|at| &paths[at])
}
