//! Confinement by Landlock, which needs no helper program and no privilege.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, path_beneath_rules,
};

use crate::model::confinement::Access;

pub fn lack() -> Option<&'static str> {
    let lack = "this kernel has no usable Landlock (it needs Linux 5.19, with Landlock turned on)";
    ruleset().is_err().then_some(lack)
}

/// `finish` sets the command's streams and its process group.
pub fn spawn(script: &str, access: &Access, finish: fn(&mut Command)) -> io::Result<Child> {
    // Landlock binds only the thread that asks for it. The rest of this process stays outside, and
    // so the command cannot trace it.
    let confined = || {
        restrict_this_thread(access).map_err(io::Error::other)?;
        let mut command = Command::new("sh");
        finish(command.args(["-c", script]));
        command.spawn()
    };
    let joined = thread::scope(|scope| scope.spawn(confined).join());
    joined.unwrap_or_else(|_| Err(io::Error::other("confining the command failed")))
}

/// The first version of Landlock forbids every rename between folders, which builds need.
fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2) | AccessFs::ReadFile)?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::Truncate)?
        .create()
}

fn restrict_this_thread(access: &Access) -> Result<(), RulesetError> {
    let mut readable = access.readable.clone();
    add_except(Path::new("/"), &access.hidden, &mut readable);
    let mut writable = access.writable.clone();
    let excepted = [access.guarded.as_slice(), &access.hidden].concat();
    for cache in &access.caches {
        add_except(cache, &excepted, &mut writable);
    }
    ruleset()?
        .add_rules(path_beneath_rules(readable, AccessFs::ReadFile))?
        .add_rules(path_beneath_rules(
            writable,
            AccessFs::from_write(ABI::V3) | AccessFs::ReadFile,
        ))?
        .restrict_self()
        .map(drop)
}

/// Adds paths that cover all of `place` but for `excepted`. Landlock can only allow, so a folder
/// that holds an exception is replaced by its other entries.
fn add_except(place: &Path, excepted: &[PathBuf], paths: &mut Vec<PathBuf>) {
    let inside: Vec<_> = excepted.iter().filter(|it| it.starts_with(place)).cloned().collect();
    if inside.is_empty() {
        paths.push(place.to_owned());
    } else if !inside.iter().any(|exception| exception == place) {
        for entry in fs::read_dir(place).into_iter().flatten().flatten() {
            // A rule for a link would apply to its target, wherever that is.
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                add_except(&entry.path(), &inside, paths);
            }
        }
    }
}
