//! A read-only view of a tree of files, so that readers and rules need no I/O of their own.

use std::collections::BTreeMap;

use super::path::RepoPath;

/// The files of one tree, such as a commit's.
pub trait Files {
    /// Every file's path, sorted.
    fn paths(&self) -> &[RepoPath];

    /// A file's text, without a byte-order mark. `None` if there is no such file.
    fn text(&self, path: &RepoPath) -> Option<String>;

    /// A file's exact text. `None` unless the file is UTF-8, and has at most `max_bytes`.
    fn small_text(&self, path: &RepoPath, max_bytes: usize) -> Option<String> {
        self.text(path).filter(|text| text.len() <= max_bytes)
    }

    /// The bytes of a file that are not UTF-8. In its text, these all look alike.
    fn undecodable_bytes(&self, _path: &RepoPath) -> Vec<u8> {
        Vec::new()
    }
}

/// What sort of entry a path is in a git tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

/// One path that differs between two trees. Its mode is `None` in a tree that lacks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: RepoPath,
    pub old: Option<Mode>,
    pub new: Option<Mode>,
}

/// Two trees, and the paths that differ between them. A rename is a deletion and an addition.
#[derive(Clone, Copy)]
pub struct Diff<'a> {
    pub before: &'a dyn Files,
    pub after: &'a dyn Files,
    pub changes: &'a [Change],
}

/// Files held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    paths: Vec<RepoPath>,
    texts: BTreeMap<RepoPath, String>,
}

impl<P: Into<String>, T: Into<String>> FromIterator<(P, T)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        let entry = |(path, text): (P, T)| (RepoPath::from_git(path), text.into());
        let texts: BTreeMap<_, _> = files.into_iter().map(entry).collect();
        Self { paths: texts.keys().cloned().collect(), texts }
    }
}

impl Files for MemoryFiles {
    fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        self.texts.get(path).cloned()
    }
}
