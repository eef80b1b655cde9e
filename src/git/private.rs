//! The repository that a worktree of the lead's has for itself.
//!
//! It borrows the user's objects, and has copies of the user's branches and tags. Whatever a
//! command does to its refs, stash, hooks or configuration touches nothing of the user's. A command
//! can write all of it, so the lead makes it anew for each use and runs no `git` by its settings.

use std::fs;
use std::path::Path;

use super::worktree::remove;
use super::{Git, typed};
use crate::error::{Context, Result};
use crate::model::id::Oid;
use crate::sys::text;

/// The stash, the notes and the lead's own refs are left out.
const COPIED_REFS: [&str; 3] = ["refs/heads/", "refs/remotes/", "refs/tags/"];

/// The user's settings that decide how files are checked out, and who commits. Remotes are left
/// out, so that there is nowhere to push to.
const COPIED_SETTINGS: &str = concat!(
    r"^(user\.(name|email)|filter\..*|",
    r"core\.(autocrlf|eol|filemode|ignorecase|precomposeunicode|symlinks))$"
);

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
        let config = self.objects().config().cannot("read git's configuration")?;
        let entries = config.entries(Some(COPIED_SETTINGS)).cannot("read git's configuration")?;
        let copied = entries.for_each(|entry| {
            let value = if entry.has_value() { entry.value_bytes() } else { b"true" };
            let name = String::from_utf8_lossy(entry.name_bytes());
            settings += &setting(&name, &String::from_utf8_lossy(value));
        });
        copied.cannot("read git's configuration")?;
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

/// The commits that the branches and the stash of the worktree `folder` name.
pub fn branch_tips(folder: &Path) -> Vec<Oid> {
    let Ok(repository) = git2::Repository::open(folder.join(".git")) else { return Vec::new() };
    let branches = repository.references_glob("refs/heads/*").into_iter().flatten().flatten();
    let stash = repository.find_reference("refs/stash").ok();
    branches.chain(stash).filter_map(|found| found.target()).map(typed).collect()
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

/// `section.key` or `section.subsection.key` with its value, as lines of a configuration file.
fn setting(name: &str, value: &str) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
    };
    let (section, key) = name.rsplit_once('.').unwrap_or_default();
    let heading = match section.split_once('.') {
        Some((section, subsection)) => format!("{section} {}", quoted(subsection)),
        None => section.to_owned(),
    };
    format!("[{heading}]\n\t{key} = {}\n", quoted(value))
}
