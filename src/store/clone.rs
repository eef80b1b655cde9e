//! What is true of this clone alone: its id, the policies that it may run, and the remotes that
//! were chosen in it.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use crate::error::{Context, Result};
use crate::git::Git;
use crate::model::config::Config;
use crate::model::id::digest;
use crate::sys::{clock, text};

/// Random, and outside the folder that may be deleted. The path is part of it, so that a copy of
/// the repository is not taken for the original.
pub fn id(git: &Git) -> Result<String> {
    let path = git.common_dir.join("exec-lead-clone");
    if !path.exists() {
        let mut file =
            tempfile::NamedTempFile::new_in(&git.common_dir).cannot("give this clone an id")?;
        file.write_all(clock::random_id().as_bytes()).cannot("give this clone an id")?;
        // If another process was first, its id stands.
        let _ = file.persist_noclobber(&path);
    }
    let random = fs::read_to_string(&path).cannot(format_args!("read {}", path.display()))?;
    Ok(digest([random, super::local::repository_key(git)])[..12].to_owned())
}

fn consent(git: &Git, config: &Config) -> PathBuf {
    git.local_dir().join("trusted").join(digest([serde_json::json!(config).to_string()]))
}

pub fn trust(git: &Git, config: &Config) -> Result<()> {
    text::write(&consent(git, config), "")
}

pub fn trusts(git: &Git, config: &Config) -> bool {
    consent(git, config).exists()
}

/// One line for each remote: a digest of its addresses, and its name.
fn synced_file(git: &Git) -> PathBuf {
    git.common_dir.join("exec-lead-synced")
}

/// The remotes that `sync` has pushed to, oldest first. One whose address has changed is another.
pub fn synced_remotes(git: &Git) -> Vec<String> {
    let text = fs::read_to_string(synced_file(git)).unwrap_or_default();
    let remotes = text.lines().filter_map(|line| line.split_once(' '));
    remotes
        .filter(|(then, name)| git.addresses_of(name).is_some_and(|now| digest(now) == *then))
        .map(|(_, name)| name.to_owned())
        .collect()
}

/// An address that is no configured remote is used once, and is not noted.
pub fn note_synced(git: &Git, remote: &str) -> Result<()> {
    let Some(addresses) = git.addresses_of(remote) else { return Ok(()) };
    if synced_remotes(git).iter().any(|name| name == remote) {
        return Ok(());
    }
    text::append(&synced_file(git), format!("{} {remote}\n", digest(addresses)).as_bytes())
}
