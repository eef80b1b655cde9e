//! Decides which new files are left out of a member's commit: likely secrets, huge files, and
//! an agent's own logs.

use crate::formats::pattern::pattern;
use crate::model::path::{PathSet, Pattern, RepoPath};

/// GitHub warns of larger files, and refuses files of twice this size.
const MAX_BYTES: u64 = 50_000_000;

/// This much of the start of a file is enough to recognise a key.
pub const START_BYTES: u64 = 64 << 10;

/// An `.env` file with one of these words in its name is a sample, and holds no real values.
const SAMPLE_WORDS: [&str; 6] = ["example", "sample", "template", "dist", "defaults", "schema"];

/// Why a new file is left out, or `None` if it is committed. `start` is its first [`START_BYTES`].
pub fn reason(path: &RepoPath, size: u64, start: &str) -> Option<&'static str> {
    if size > MAX_BYTES {
        Some("it is larger than 50 MB")
    } else if is_env_file(path.file_name()) {
        Some("an .env file may hold secrets")
    } else if is_private_key(path.file_name(), start) {
        Some("it is a private key")
    } else {
        None
    }
}

/// Whether an agent, or one of its hooks, keeps this file for itself. That is all that lies in an
/// agent's folder, except for the instructions and settings that people share there.
pub fn is_agents_own(path: &RepoPath) -> bool {
    let in_folder = pattern!(r"(?:^|/)\.(?:claude|codex|gemini|opencode|qwen)/(.+)$");
    let shared = pattern!(
        r"^(?:(?:agents?|commands?|hooks|plugins?|policies|prompts|rules|skills?|tools?)/.*|[^/]*\.md|settings\.json|config\.toml|opencode\.jsonc?)$"
    );
    let is_log = pattern!(r"\.(?:log|jsonl)$|/logs?/").is_match(path.as_str());
    match in_folder.captures(path.as_str()) {
        Some(found) => is_log || !shared.is_match(&found[1]),
        None => pattern!(r"(?:^|/)\.aider\.(?:\w+\.history|tags\.cache)").is_match(path.as_str()),
    }
}

pub fn is_env_file(name: &str) -> bool {
    let parts: Vec<_> = name.split(['.', '-', '_', '~']).collect();
    let is_env = parts.starts_with(&["", "env"]) || name.ends_with(".env");
    is_env && !parts.iter().any(|part| SAMPLE_WORDS.contains(part))
}

/// Source code that only quotes a key, as a test may, does not count as a key file.
fn is_private_key(name: &str, start: &str) -> bool {
    let extension = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|it| it.1);
    let starts_a_key = |line: &str| {
        (line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY"))
            || line.starts_with("AGE-SECRET-KEY-1")
            || line.starts_with("PuTTY-User-Key-File")
    };
    match extension {
        Some("p12" | "pfx" | "jks" | "keystore") => true,
        Some("json") => start.contains("\"private_key\"") && start.contains("PRIVATE KEY"),
        None | Some("pem" | "key" | "crt" | "txt" | "asc") => start.lines().any(starts_a_key),
        Some(_) => starts_a_key(start.trim_start().lines().next().unwrap_or_default()),
    }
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

    fn is_excluded(path: &str, size: u64, start: &str) -> bool {
        reason(&path.parse().unwrap(), size, start).is_some()
    }

    #[test]
    fn an_agents_logs_are_its_own_and_what_instructs_it_is_not() {
        let is_own = |path| is_agents_own(&RepoPath::from_git(path));
        assert!(is_own(".claude/state.json") && is_own("web/.claude/hooks/logs/a.json"));
        assert!(!is_own(".claude/settings.json") && !is_own(".claude/commands/a.md"));
        assert!(!is_own("logs/a.log"));
    }

    #[test]
    fn secrets_and_huge_files_are_left_out() {
        for path in [".env", "web/.env.local", "prod.env", ".env-local", ".env~", "client.p12"] {
            assert!(is_excluded(path, 1, "A=1"), "{path}");
        }
        assert!(is_excluded("deploy", 1, &format!("# for staging\n{KEY}")));
        assert!(is_excluded("deploy.old", 1, KEY));
        assert!(is_excluded("account.json", 1, &format!("{{\"private_key\": {KEY:?}}}")));
        assert!(is_excluded("core", MAX_BYTES + 1, ""));
    }

    #[test]
    fn files_that_only_resemble_them_are_committed() {
        for path in [".env.example", "src/env.py", ".envrc", "src/.environment"] {
            assert!(!is_excluded(path, MAX_BYTES, "A=1"), "{path}");
        }
        assert!(!is_excluded("ca.pem", 1, "-----BEGIN CERTIFICATE-----"));
        assert!(!is_excluded("test_keys.py", 1, &format!("KEY = '''\n{KEY}'''")));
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
