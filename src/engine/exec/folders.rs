//! The folders that lie beside each worktree and belong to it.

use std::path::PathBuf;

use crate::git::worktree::Worktree;

/// These are not in the temporary folder, because every command may write there.
#[derive(Clone, Copy)]
pub enum Folder {
    /// What the worktree's commands install: Python environments, programs and build output.
    Installed,
    /// What the lead provides for those commands to read.
    Provided,
    /// A member's brief and its result.
    Exchange,
    /// The reports of one run of the suites.
    Reports,
}

impl Folder {
    pub const ALL: [Self; 4] = [Self::Installed, Self::Provided, Self::Exchange, Self::Reports];

    /// The notes that say for which Python each virtual environment in `Installed` was made.
    pub fn python_stamps(worktree: &Worktree) -> PathBuf {
        Self::Provided.of(worktree).join("stamps")
    }

    pub fn of(self, worktree: &Worktree) -> PathBuf {
        let kind = match self {
            Self::Installed => "installed",
            Self::Provided => "provided",
            Self::Exchange => "exchange",
            Self::Reports => "reports",
        };
        let name = worktree.path.file_name().unwrap_or_default().display();
        worktree.path.with_file_name(format!("{kind}.{name}"))
    }
}
