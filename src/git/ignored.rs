//! Lists the untracked files of a checkout that match gitignore patterns. It only reads.

use std::collections::BTreeSet;
use std::path::Path;

use super::program::Call;
use crate::error::Result;
use crate::model::path::RepoPath;

/// The start of a call that lists the untracked files which match some patterns.
pub(super) const LISTING: [&str; 5] = ["ls-files", "-z", "--others", "--ignored", "--directory"];

/// What git ignores in `checkout`. A folder that is ignored as a whole is one entry.
pub fn all(checkout: &Path) -> Result<Vec<RepoPath>> {
    entries(Call::plumbing(checkout, &[], &LISTING).args(["--exclude-standard"]))
}

/// As [`all`], but by the patterns in the checkout's file `patterns`, and by no others.
pub fn matching(checkout: &Path, patterns: &str) -> Result<Vec<RepoPath>> {
    entries(Call::plumbing(checkout, &[], &LISTING).args([format!("--exclude-from={patterns}")]))
}

pub(super) fn entries(listing: Call) -> Result<Vec<RepoPath>> {
    let entries = BTreeSet::from_iter(listing.fields()?);
    // Git also lists a folder that matches no pattern, if all the files in it do.
    let only_holds_matches = |entry: &String| {
        let next = entries.range(entry.clone()..).nth(1);
        entry.ends_with('/') && next.is_some_and(|next| next.starts_with(entry))
    };
    let matches = entries.iter().filter(|entry| !only_holds_matches(entry));
    Ok(matches.map(|entry| RepoPath::from_git(entry.trim_end_matches('/'))).collect())
}

/// The gitignore pattern that matches `path` and nothing else.
pub fn pattern_for(path: &str) -> String {
    let mut pattern = String::from("/");
    for character in path.chars() {
        if "\\*?[ ".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}
