//! Says which files a role may change at a task, and which it may not, for its brief.
//!
//! [`super::allowed_changes`] judges the change afterwards, by the same owners.

use indexmap::IndexSet;
use serde::Serialize;

use super::protected_files::ProtectedFiles;
use crate::model::files::Files;
use crate::model::item::Item;
use crate::model::path::{PathSet, Pattern, RepoPath};
use crate::model::plan::TestsKind;
use crate::model::proof::Proof;
use crate::model::role::Role;
use crate::suites::{Layout, Owner, Suites};

const MAX_LISTED: usize = 40;
/// Protected files are looked for this many folders below the workspace, so that a brief is quickly
/// made in a large repository.
const MAX_DEPTH: usize = 3;

#[derive(Default, Serialize)]
pub struct FileRights {
    /// Those of the tasks' `files` that the role may change.
    pub own: IndexSet<String>,
    /// Those that hold both tests and code, of which the role may change its part.
    pub shared: IndexSet<String>,
    /// Those that belong to the other role.
    pub of_other_role: IndexSet<String>,
    /// The files and folders that the role may not change, whatever they hold.
    pub protected: IndexSet<String>,
    /// The tasks' `may_change`.
    pub granted: IndexSet<String>,
    /// Test settings, which the implementer may change if its tests also pass without that change.
    pub settings: IndexSet<String>,
}

enum Right {
    Own,
    Shared,
    OtherRole,
    Protected,
    Settings,
}

struct Rights<'a> {
    role: Role,
    kind: TestsKind,
    workspace: &'a RepoPath,
    suites: &'a Suites,
    files: &'a dyn Files,
    layout: Layout<'a>,
    protected: ProtectedFiles<'a>,
    granted: PathSet,
}

/// `files` are those of the tree that the role starts on.
pub fn of(
    item: &Item,
    suites: &Suites,
    proof: &Proof,
    role: Role,
    files: &dyn Files,
) -> FileRights {
    let handoff = item.handoff();
    let workspace = &handoff.workspace;
    let documents = handoff.documents();
    let rights = Rights {
        role,
        kind: proof.kind,
        workspace,
        suites,
        files,
        layout: suites.layout(files),
        protected: ProtectedFiles::new(item.config(), workspace, &documents),
        granted: PathSet::of(item.tasks_of(proof).flat_map(|task| &task.may_change)),
    };
    let granted = item.tasks_of(proof).flat_map(|task| &task.may_change).map(Pattern::to_string);
    let mut found = FileRights { granted: granted.collect(), ..FileRights::default() };
    for pattern in item.tasks_of(proof).flat_map(|task| &task.files) {
        let list = match rights.to(&rights.example_of(pattern)) {
            Right::Own => &mut found.own,
            Right::Shared => &mut found.shared,
            Right::OtherRole => &mut found.of_other_role,
            Right::Protected => &mut found.protected,
            Right::Settings => &mut found.settings,
        };
        list.insert(pattern.to_string());
    }
    let is_near = |path: &&RepoPath| {
        path.below(workspace).unwrap_or(path.as_str()).matches('/').count() <= MAX_DEPTH
    };
    for path in documents.iter().chain(files.paths().iter().filter(is_near)) {
        match rights.of_protected(path) {
            Some(Right::Settings) if found.settings.len() < MAX_LISTED => {
                found.settings.insert(path.to_string());
            }
            Some(Right::Protected) if found.protected.len() < MAX_LISTED => {
                found.protected.insert(rights.widest_protected(path));
            }
            _ => {}
        }
    }
    found
}

impl Rights<'_> {
    /// A path that `pattern` matches. A pattern may count from the workspace.
    fn example_of(&self, pattern: &Pattern) -> RepoPath {
        let path = RepoPath::from_git(pattern.as_str().replace("**", "x").replace('*', "x"));
        if path.below(self.workspace).is_some() || self.files.paths().binary_search(&path).is_ok() {
            return path;
        }
        self.workspace.join(path.as_str()).unwrap_or(path)
    }

    /// `None` if the file is not protected, or if the task is granted it.
    fn of_protected(&self, path: &RepoPath) -> Option<Right> {
        if self.granted.matches_in(path, self.workspace) {
            None
        } else if self.protected.is_the_leads(path) {
            Some(Right::Protected)
        } else if self.kind == TestsKind::Bootstrap
            || (!self.protected.is_infrastructure(path)
                && self.layout.owner(path) != Owner::Protected)
        {
            None
        } else if self.role == Role::Implement
            && self.protected.holds_test_settings(path, &self.layout)
        {
            Some(Right::Settings)
        } else {
            Some(Right::Protected)
        }
    }

    fn to(&self, path: &RepoPath) -> Right {
        if let Some(right) = self.of_protected(path) {
            return right;
        }
        let is_granted = self.granted.matches_in(path, self.workspace);
        match (self.layout.owner(path), self.role) {
            _ if self.kind == TestsKind::Bootstrap => Right::Own,
            (Owner::Code, Role::Test) if self.suites.parts(path, self.files).is_some() => {
                Right::Shared
            }
            (Owner::Code, Role::Test) => Right::OtherRole,
            (Owner::Tests, Role::Implement) if !is_granted => Right::OtherRole,
            _ => Right::Own,
        }
    }

    /// The outermost folder around `path` that is protected as a whole, or else `path`.
    fn widest_protected(&self, path: &RepoPath) -> String {
        let folders = path.as_str().match_indices('/').map(|(end, _)| &path.as_str()[..end]);
        let mut whole = folders.filter(|it| self.of_protected(&RepoPath::from_git(*it)).is_some());
        whole.next().map_or_else(|| path.to_string(), |folder| format!("{folder}/"))
    }
}
