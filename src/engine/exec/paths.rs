//! Turns places such as `~/.cache` and `$CARGO_HOME` into the paths that they have on this machine.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::rules::confinement::{Variables, known_paths};
use crate::sys::text;

/// The lead's own environment variables, as text.
pub fn own_variables() -> Variables {
    let as_text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (as_text(name), as_text(value))).collect()
}

pub fn expanded(places: &[&str], variables: &Variables) -> Vec<PathBuf> {
    places.iter().filter_map(|place| known_paths::expand(place, variables)).collect()
}

/// Those of `paths` that exist, with their links resolved and without duplicates.
pub fn existing(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let found = paths.iter().filter(|path| path.exists()).filter_map(|it| it.canonicalize().ok());
    found.collect::<IndexSet<_>>().into_iter().collect()
}

/// Creates `place`, since only what exists can be allowed. A failure is ignored here, because the
/// command that needs the place will report it.
pub fn created(place: &str, variables: &Variables) -> Option<PathBuf> {
    let path = known_paths::expand(place, variables)?;
    create(&path, place.ends_with('/'));
    Some(path)
}

pub fn create(path: &Path, is_folder: bool) {
    if path.exists() {
        return;
    }
    if is_folder {
        let _ = fs::create_dir_all(path);
    } else {
        let _ = text::append(path, b"");
    }
}
