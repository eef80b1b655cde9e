//! One file of a member's change. It is parsed when a rule first asks for that, and only once.

use std::cell::OnceCell;

use crate::model::files::{Change, Diff, Mode};
use crate::model::path::RepoPath;
use crate::suites::{Documented, Layout, Owner, Parts, Suites};

pub struct ChangedFile<'a> {
    pub change: &'a Change,
    pub owner: Owner,
    /// Whether the task's `may_change` grants it.
    pub is_granted: bool,
    has_doctests: bool,
    suites: &'a Suites,
    diff: Diff<'a>,
    parts: OnceCell<Option<(Parts, Parts)>>,
    documented: OnceCell<(Documented, Documented)>,
}

impl<'a> ChangedFile<'a> {
    pub fn new(
        change: &'a Change,
        diff: Diff<'a>,
        suites: &'a Suites,
        layout: &Layout,
        is_granted: bool,
    ) -> Self {
        Self {
            change,
            owner: layout.owner(&change.path),
            is_granted,
            has_doctests: layout.has_doctests(&change.path),
            suites,
            diff,
            parts: OnceCell::new(),
            documented: OnceCell::new(),
        }
    }

    pub fn path(&self) -> &'a RepoPath {
        &self.change.path
    }

    /// Whether it is a link or a submodule after the change.
    pub fn is_link(&self) -> bool {
        matches!(self.change.new, Some(Mode::Symlink | Mode::Submodule))
    }

    /// The file split into tests, settings and code, before and after the change. `None` for a kind
    /// of file that never mixes them.
    pub fn parts(&self) -> Option<&(Parts, Parts)> {
        let split = |files| self.suites.parts(self.path(), files);
        self.parts.get_or_init(|| split(self.diff.before).zip(split(self.diff.after))).as_ref()
    }

    /// The file's Python doctests and its other code, before and after the change. `None` unless a
    /// runner runs doctests in it.
    pub fn documented(&self) -> Option<&(Documented, Documented)> {
        if !self.has_doctests {
            return None;
        }
        let read = |files| Documented::read(self.path(), files);
        Some(self.documented.get_or_init(|| (read(self.diff.before), read(self.diff.after))))
    }
}
