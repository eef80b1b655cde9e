//! `demo`: makes the demo's project: a little code, and the example under `.exec-lead.example/`.

use std::path::PathBuf;

use crate::engine::run::DEMO_PREFIX;
use crate::error::{Context, Result};
use crate::git::Git;
use crate::git::program::Call;
use crate::sys::text;

pub const HANDOFF: &str = ".exec-lead/handoffs/slugs.yaml";

macro_rules! example {
    ($($name:literal),* $(,)?) => {
        [$((concat!(".exec-lead/", $name), include_str!(concat!("../../../.exec-lead.example/", $name)))),*]
    };
}

const EXAMPLE: [(&str, &str); 7] = example![
    "config.toml",
    "handoffs/slugs.yaml",
    "members/review.sh",
    "members/write-code.sh",
    "members/write-tests.sh",
    "slugs/plan.yaml",
    "slugs/spec.md",
];

const CRATE: [(&str, &str); 5] = [
    (".gitignore", "/target\n/Cargo.lock\n"),
    (
        "Cargo.toml",
        "[package]\nname = \"slugs\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[workspace]\n",
    ),
    ("src/lib.rs", "pub mod reading;\npub mod slug;\n"),
    ("src/reading.rs", "//! Reading time.\n"),
    ("src/slug.rs", "//! Slugs.\n"),
];

/// The project as shell scripts, with the members that take the place of the example's.
const SCRIPTS: [(&str, &str); 5] = [
    ("run-tests.sh", include_str!("../../../templates/demo/run-tests.sh")),
    ("src/reading.sh", "# Reading time.\n"),
    ("src/slug.sh", "# Slugs.\n"),
    (".exec-lead/members/write-code.sh", include_str!("../../../templates/demo/write-code.sh")),
    (".exec-lead/members/write-tests.sh", include_str!("../../../templates/demo/write-tests.sh")),
];

/// What the demo's project is written in.
#[derive(Clone, Copy)]
pub enum Language {
    Rust,
    /// It needs nothing that git does not need too.
    Shell,
}

impl Language {
    pub fn for_this_machine() -> Self {
        if which::which("cargo").is_ok() { Self::Rust } else { Self::Shell }
    }

    pub fn test_command(self) -> &'static str {
        match self {
            Self::Rust => "cargo test",
            Self::Shell => "sh run-tests.sh",
        }
    }

    fn own_files(self) -> [(&'static str, &'static str); 5] {
        match self {
            Self::Rust => CRATE,
            Self::Shell => SCRIPTS,
        }
    }

    /// A file of the example, which is written for Rust, as it is in this language.
    fn translate(self, text: &str) -> String {
        let command = self.test_command();
        let suite = format!("runner = \"junit\"\ncommand = \"{command}\"\npaths = [\"tests/**\"]");
        match self {
            Self::Rust => text.to_owned(),
            Self::Shell => text.replace("runner = \"cargo\"", &suite).replace(".rs", ".sh"),
        }
    }
}

/// A new repository in a temporary folder, which stays for the user to look at.
pub fn create(language: Language) -> Result<Git> {
    let root: PathBuf = tempfile::Builder::new()
        .prefix(DEMO_PREFIX)
        .tempdir()
        .cannot("create a temporary folder")?
        .keep();
    for (path, content) in EXAMPLE {
        text::write(&root.join(path), language.translate(content))?;
    }
    for (path, content) in language.own_files() {
        text::write(&root.join(path), content)?;
    }
    let steps: [&[&str]; 6] = [
        &["init", "--quiet", "--initial-branch=main"],
        &["config", "user.name", "exec-lead demo"],
        &["config", "user.email", "demo@example.invalid"],
        &["config", "commit.gpgsign", "false"],
        &["add", "--all", "--force"],
        &["commit", "--quiet", "--message=Start the project, and prepare the item"],
    ];
    for args in steps {
        Call::plumbing(&root, &[], args).run()?;
    }
    Git::open(&root)
}
