//! What a command that no person has read may reach.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// `[confine]`: what members, `setup`, checks, formatters and suites get beyond the defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Confine {
    /// With `false`, commands may read and write whatever you may. Credentials in variables are
    /// still withheld.
    pub enabled: bool,
    /// Further files and folders to write: absolute, from `~/`, or from your checkout.
    pub write: Vec<String>,
    /// Credential stores to read.
    pub read: Vec<String>,
    /// Variables to pass although they look like credentials. A name may end in `*`.
    pub env: Vec<String>,
    /// Variables to withhold whatever they look like. No run stops because tests seem to need one.
    pub withhold: Vec<String>,
}

impl Default for Confine {
    fn default() -> Self {
        Self {
            enabled: true,
            write: Vec::new(),
            read: Vec::new(),
            env: Vec::new(),
            withhold: Vec::new(),
        }
    }
}

impl Confine {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// The files that one command may reach. Every path is absolute, has no link in it, and stands for
/// all that lies below it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// May be read and written, without exception.
    pub writable: Vec<PathBuf>,
    /// May be read and written, except for what is `guarded` or `hidden`.
    pub caches: Vec<PathBuf>,
    /// Places inside a cache that may not be written, such as the lead's own worktrees.
    pub guarded: Vec<PathBuf>,
    /// May not be read. Everything else may.
    pub hidden: Vec<PathBuf>,
    /// Exceptions to `hidden`.
    pub readable: Vec<PathBuf>,
}

impl Access {
    pub fn may_write(&self, path: &Path) -> bool {
        let is_excepted = holds(&self.guarded, path) || holds(&self.hidden, path);
        holds(&self.writable, path) || (holds(&self.caches, path) && !is_excepted)
    }

    pub fn may_read(&self, path: &Path) -> bool {
        holds(&self.writable, path) || holds(&self.readable, path) || !holds(&self.hidden, path)
    }
}

/// Whether `path` is one of `places`, or lies below one.
pub fn holds(places: &[PathBuf], path: &Path) -> bool {
    places.iter().any(|place| path.starts_with(place))
}

/// Something that a command wanted and did not get. Paths in the home folder start with `~`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Denial {
    /// `grant` is the file or folder to allow.
    Write {
        path: String,
        grant: String,
    },
    Read {
        path: String,
        grant: String,
    },
    Variable(String),
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, key, value) = match self {
            Self::Write { path, grant } => (format!("writing {path} was denied"), "write", grant),
            Self::Read { path, grant } => (format!("reading {path} was denied"), "read", grant),
            Self::Variable(name) => (format!("the credential in {name} was withheld"), "env", name),
        };
        let (value, file) = (toml::Value::from(value.as_str()), super::config::CONFIG_PATH);
        write!(f, "{what}; to allow it, put `{key} = [{value}]` under [confine] in {file}")
    }
}
