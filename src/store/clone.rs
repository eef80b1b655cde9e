//! What is true of this clone alone: its id, and the policies that it may run.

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
