//! New files that a member leaves behind, and that must not reach the branch by accident.

use crate::model::path::{PathSet, Pattern, RepoPath};

/// Forges warn of larger files, and refuse those of twice the size.
const LARGEST_BYTES: u64 = 50_000_000;

/// So much of a file's start is enough to recognise a key.
pub const START_BYTES: u64 = 4096;

/// An `.env` file with one of these in its name shows the names of settings, and not their values.
const SAMPLES: [&str; 6] = ["example", "sample", "template", "dist", "defaults", "schema"];

/// Why a new file is not committed, if it is not. `start` is its first [`START_BYTES`].
pub fn objection(path: &RepoPath, size: u64, start: &str) -> Option<&'static str> {
    if size > LARGEST_BYTES {
        Some("it is larger than 50 MB")
    } else if is_env_file(path.file_name()) {
        Some("an .env file may hold secrets")
    } else if is_private_key(path.file_name(), start) {
        Some("it is a private key")
    } else {
        None
    }
}

fn is_env_file(name: &str) -> bool {
    let is_env = name == ".env" || name.starts_with(".env.") || name.ends_with(".env");
    is_env && !name.split('.').any(|part| SAMPLES.contains(&part))
}

/// Source code that only quotes a key, as a test may, is no key file.
fn is_private_key(name: &str, start: &str) -> bool {
    let start = start.trim_start();
    let is_key_file = ["-----BEGIN ", "Bag Attributes"].iter().any(|it| start.starts_with(it))
        || (start.starts_with('{') && start.contains("\"private_key\""));
    (is_key_file && start.contains("PRIVATE KEY"))
        || start.starts_with("PuTTY-User-Key-File")
        || [".p12", ".pfx", ".jks", ".keystore"].iter().any(|ending| name.ends_with(ending))
}

/// Whether one of a task's `patterns` names the file itself. `certs/*.pem` does, while `certs` and
/// `certs/**` only name its folder.
pub fn is_named(path: &RepoPath, patterns: &[Pattern], workspace: &RepoPath) -> bool {
    patterns.iter().any(|pattern| {
        let last = pattern.as_str().rsplit('/').next().unwrap_or_default();
        !last.trim_matches(['*', '.']).is_empty()
            && PathSet::new([last]).matches(path.file_name())
            && PathSet::of([pattern]).matches_in(path, workspace)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "-----BEGIN OPENSSH PRIVATE KEY-----\nmade-up\n";

    fn is_left_out(path: &str, size: u64, start: &str) -> bool {
        objection(&path.parse().unwrap(), size, start).is_some()
    }

    #[test]
    fn secrets_and_huge_files_are_left_out() {
        for path in [".env", "web/.env.local", "prod.env", "client.p12"] {
            assert!(is_left_out(path, 1, "A=1"), "{path}");
        }
        assert!(is_left_out("deploy", 1, KEY));
        assert!(is_left_out("account.json", 1, &format!("{{\"private_key\": {KEY:?}}}")));
        assert!(is_left_out("core", LARGEST_BYTES + 1, ""));
    }

    #[test]
    fn files_that_only_resemble_them_are_committed() {
        for path in [".env.example", "src/env.py", ".envrc", "src/.environment"] {
            assert!(!is_left_out(path, LARGEST_BYTES, "A=1"), "{path}");
        }
        assert!(!is_left_out("ca.pem", 1, "-----BEGIN CERTIFICATE-----"));
        assert!(!is_left_out("test_keys.py", 1, &format!("KEY = '''{KEY}'''")));
    }

    #[test]
    fn a_task_names_a_file_by_its_name_and_not_by_its_folder() {
        let names = |pattern: &str| {
            let path = "certs/test.pem".parse().unwrap();
            is_named(&path, &[pattern.parse().unwrap()], &RepoPath::root())
        };
        assert!(names("certs/test.pem") && names("certs/*.pem") && names("**/*.pem"));
        assert!(!(names("certs") || names("certs/**") || names("certs/*") || names("test.pem")));
    }
}
