//! Paths and globs that stay inside the repository.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize, Serializer};

/// A normalised path from the repository's root, with `/` between its parts. The root is `.`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub struct RepoPath(String);

impl RepoPath {
    pub fn root() -> Self {
        Self(".".to_owned())
    }

    /// A path as git printed it. It is not checked, and a backslash in it is an ordinary character.
    pub fn from_git(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0 == "."
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn join(&self, relative: &str) -> Result<Self, String> {
        if is_absolute(relative) { relative.parse() } else { format!("{self}/{relative}").parse() }
    }

    /// Whether `path` is this file, or lies below this folder. The root covers only itself.
    pub fn covers(&self, path: &Self) -> bool {
        path == self || (!self.is_root() && path.below(self).is_some())
    }

    /// This path as seen from `folder`, if it lies below it.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        if folder.is_root() {
            return Some(&self.0);
        }
        self.0.strip_prefix(&folder.0)?.strip_prefix('/')
    }
}

fn is_absolute(text: &str) -> bool {
    text.starts_with(['/', '\\'])
        || text.starts_with("~/")
        || matches!(text.as_bytes(), [_, b':', b'/' | b'\\', ..])
}

impl FromStr for RepoPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let outside = || {
            format!(
                "the path {text:?} is outside the repository; write it from the repository's root"
            )
        };
        if is_absolute(text.trim()) {
            return Err(outside());
        }
        let mut parts = Vec::new();
        for part in text.trim().split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => {
                    parts.pop().ok_or_else(outside)?;
                }
                name => {
                    if name.eq_ignore_ascii_case(".git") || name.contains('\0') {
                        return Err(outside());
                    }
                    parts.push(name);
                }
            }
        }
        Ok(if parts.is_empty() { Self::root() } else { Self(parts.join("/")) })
    }
}

impl TryFrom<String> for RepoPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Writes `path` in a form that can be parsed again. Git allows names, such as `~/a` and `..\a`,
/// that `RepoPath::from_str` refuses because they mean something else when a person types them.
fn serialize_parsably<S: Serializer>(path: &str, serializer: S) -> Result<S::Ok, S::Error> {
    if path.parse::<RepoPath>().is_ok() {
        return serializer.serialize_str(path);
    }
    serializer.serialize_str(&format!("./{}/.", path.replace('\\', "\u{fffd}")))
}

impl Serialize for RepoPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_parsably(&self.0, serializer)
    }
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_parsably(&self.0, serializer)
    }
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A file, a folder or a glob. `*` stays within one folder, and `**` crosses folders.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
pub struct Pattern(String);

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it has no wildcard.
    pub fn is_literal(&self) -> bool {
        !self.0.contains(WILDCARDS)
    }

    /// The text before the first wildcard.
    pub fn fixed_start(&self) -> &str {
        self.0.split(WILDCARDS).next().unwrap_or_default()
    }

    /// The text after the last wildcard.
    pub fn fixed_end(&self) -> &str {
        self.0.rsplit(['*', '?', ']', '}']).next().unwrap_or_default().trim_start_matches('/')
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let path: RepoPath = text.parse()?;
        let pattern = Self(if path.is_root() { "**".to_owned() } else { path.0 });
        if !pattern.is_literal() {
            glob(&pattern.0)
                .map_err(|fault| format!("{text:?} is no valid glob: {}", fault.kind()))?;
        }
        Ok(pattern)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

fn glob(text: &str) -> Result<globset::Glob, globset::Error> {
    GlobBuilder::new(text).literal_separator(true).build()
}

/// Patterns compiled for matching. A pattern also matches everything below what it names.
#[derive(Clone, Debug, Default)]
pub struct PathSet {
    /// Every pattern as plain text, since `app/[id].tsx` is a file's name as well as a glob.
    literals: HashSet<String>,
    globs: GlobSet,
}

impl PathSet {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Self {
        let literals: HashSet<_> = patterns.into_iter().map(str::to_owned).collect();
        let mut globs = GlobSetBuilder::new();
        for text in literals.iter().filter(|text| text.contains(WILDCARDS)) {
            if let Ok(glob) = glob(text) {
                globs.add(glob);
            }
        }
        Self { globs: globs.build().unwrap_or_default(), literals }
    }

    pub fn of<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Self {
        Self::new(patterns.into_iter().map(Pattern::as_str))
    }

    pub fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|part| self.literals.contains(part) || self.globs.is_match(part))
    }

    /// As [`Self::matches`], but a pattern may be written from the root or from `workspace`.
    pub fn matches_in(&self, path: &RepoPath, workspace: &RepoPath) -> bool {
        self.matches(path.as_str())
            || path.below(workspace).is_some_and(|inner| self.matches(inner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_normalised_or_refused() {
        for typed in ["docs/a.md", "./docs/a.md", "docs\\a.md", "docs//x/../a.md", " docs/a.md "] {
            assert_eq!(typed.parse::<RepoPath>().unwrap().as_str(), "docs/a.md");
        }
        for outside in ["/etc/passwd", "../a", "a/../../b", "C:\\a", "~/a", ".git/config"] {
            assert!(outside.parse::<RepoPath>().is_err(), "{outside}");
        }
    }

    #[test]
    fn a_pattern_matches_itself_its_contents_and_its_glob() {
        let set = PathSet::new(["src", "app/[id].tsx", "lib/*.py"]);
        for path in ["src/a/b.rs", "app/[id].tsx", "lib/a.py"] {
            assert!(set.matches(path), "{path}");
        }
        for path in ["src2/a.rs", "lib/deep/a.py"] {
            assert!(!set.matches(path), "{path}");
        }
    }
}
