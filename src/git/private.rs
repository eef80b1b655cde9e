//! The repository that a worktree of the lead's has for itself.
//!
//! It borrows the user's objects, and has copies of the user's branches and tags. Whatever a
//! command does to its refs, stash, hooks or configuration touches nothing of the user's. A command
//! can write all of it, so the lead makes it anew for each use and runs no `git` by its settings.

use std::fs;
use std::path::Path;

use super::settings::{Setting, lines};
use super::worktree::remove;
use super::{Git, typed};
use crate::error::{Context, Result};
use crate::model::id::Oid;
use crate::rules::confinement::secrets;
use crate::sys::text;

/// The stash, the notes and the lead's own refs are left out.
const COPIED_REFS: [&str; 3] = ["refs/heads/", "refs/remotes/", "refs/tags/"];

/// The user's settings that decide how files are checked out, who commits, and where a partial
/// clone or a submodule is fetched from.
const COPIED_SETTINGS: &str = concat!(
    r"^(user\.(name|email)|filter\..*|remote\..*\.(url|fetch|promisor|partialclonefilter)|",
    r"core\.(autocrlf|eol|filemode|ignorecase|precomposeunicode|symlinks))$"
);

/// Each remote gets this address for pushes, which git cannot reach.
const NO_PUSHING: &str = "/dev/null/a worktree of exec-lead cannot push";

/// Signing keys and credential helpers are out of a command's reach, so git must not ask for them.
/// The lead sets the access times of files, which changes their `ctime` and nothing else.
const OWN_SETTINGS: &str = "[core]\n\tbare = false\n\tfsmonitor = false\n\ttrustctime = false\n\
    [commit]\n\tgpgsign = false\n[tag]\n\tgpgsign = false\n[credential]\n\thelper =\n\
    [gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";

/// Submodules that `setup` cloned keep their repositories here, and `setup` need not run again.
const KEPT: &str = "modules";

impl Git {
    /// Makes `git_dir` a repository that borrows from this one, with `HEAD` detached at `commit`.
    pub fn lend_to(&self, git_dir: &Path, commit: &Oid) -> Result<()> {
        empty(git_dir)?;
        for folder in ["refs/heads", "refs/tags", "objects/pack", "hooks", "info"] {
            let folder = git_dir.join(folder);
            fs::create_dir_all(&folder).cannot(format_args!("create {}", folder.display()))?;
        }
        let objects = self.common_dir.join("objects");
        let alternates = [objects.as_os_str().as_encoded_bytes(), b"\n"].concat();
        text::write(&git_dir.join("objects/info/alternates"), alternates)?;
        text::write(&git_dir.join("HEAD"), format!("{commit}\n"))?;
        text::write(&git_dir.join("packed-refs"), self.copied_refs()?)?;
        text::write(&git_dir.join("config"), self.copied_settings(commit)?)?;
        for name in ["shallow", "info/exclude", "info/attributes"] {
            if let Ok(content) = fs::read(self.common_dir.join(name)) {
                text::write(&git_dir.join(name), content)?;
            }
        }
        Ok(())
    }

    fn copied_refs(&self) -> Result<String> {
        let mut lines = String::new();
        for prefix in COPIED_REFS {
            for (name, oid) in self.refs_below(prefix)? {
                lines += &format!("{oid} {name}\n");
            }
        }
        Ok(lines)
    }

    fn copied_settings(&self, sample: &Oid) -> Result<String> {
        let is_sha256 = sample.as_str().len() == 64;
        let mut settings = if is_sha256 {
            "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
                .to_owned()
        } else {
            "[core]\n\trepositoryformatversion = 0\n".to_owned()
        };
        for Setting { name, value, .. } in self.settings(COPIED_SETTINGS)? {
            settings += &lines(&name, &secrets::without_logins(&value));
            if let Some(remote) = name.strip_suffix(".url") {
                settings += &lines(&format!("{remote}.pushurl"), NO_PUSHING);
            }
        }
        Ok(settings + OWN_SETTINGS)
    }

    /// Copies `commit` and its history from the repository of the worktree `folder`, if this one
    /// lacks it. Fetching is the one use that git makes safe for a repository that is not trusted.
    pub(super) fn take_from(&self, folder: &Path, commit: &Oid) -> Result<()> {
        if self.has_commit(commit) {
            return Ok(());
        }
        let fetch = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-recurse-submodules",
            "--no-auto-gc",
            "--",
        ];
        let call = self.call(&fetch).env("GIT_ALLOW_PROTOCOL", "file");
        call.args([folder]).args([commit.as_str()]).run()
    }
}

/// The commits that were put aside in the repository of the worktree `folder`: its stashes, its
/// branches, and those that a checkout left.
pub fn put_aside(folder: &Path) -> Vec<Oid> {
    let Ok(repository) = git2::Repository::open(folder.join(".git")) else { return Vec::new() };
    let branches = repository.references_glob("refs/heads/*").into_iter().flatten().flatten();
    let mut commits: Vec<_> = branches.filter_map(|found| found.target()).collect();
    if let Ok(stashes) = repository.reflog("refs/stash") {
        commits.extend(stashes.iter().map(|entry| entry.id_new()));
    }
    if let Ok(moves) = repository.reflog("HEAD") {
        let is_checkout = |message: &[u8]| message.starts_with(b"checkout:");
        let checkouts = moves.iter().filter(|it| it.message_bytes().is_some_and(is_checkout));
        commits.extend(checkouts.map(|entry| entry.id_old()));
    }
    commits.into_iter().map(typed).collect()
}

fn empty(git_dir: &Path) -> Result<()> {
    if git_dir.is_symlink() || !git_dir.is_dir() {
        return remove(git_dir);
    }
    let entries = fs::read_dir(git_dir).cannot(format_args!("read {}", git_dir.display()))?;
    entries
        .flatten()
        .filter(|entry| entry.file_name() != KEPT)
        .try_for_each(|it| remove(&it.path()))
}
