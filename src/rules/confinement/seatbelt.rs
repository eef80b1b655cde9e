//! The Seatbelt profile that confines a command on macOS.

use std::path::PathBuf;

use crate::model::confinement::Access;

/// Terminals, the process's own descriptors, and the folders that the system gives each user for
/// temporary files and caches.
const SYSTEM: &str = r#"(allow file-write* (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd") (literal "/dev/dtracehelper") (subpath "/private/var/folders"))"#;

/// The arguments of `sandbox-exec`, up to the command. Paths are passed as parameters, so that none
/// can be read as a part of the profile. Of two rules that match, the later one wins.
pub fn arguments(access: &Access) -> Vec<String> {
    let rules: [(&str, &[PathBuf]); 5] = [
        ("allow file-write*", &access.caches),
        ("deny file-write*", &access.guarded),
        ("deny file-read-data file-write*", &access.hidden),
        ("allow file-read-data", &access.readable),
        ("allow file-read-data file-write*", &access.writable),
    ];
    let mut profile = format!("(version 1)\n(allow default)\n(deny file-write*)\n{SYSTEM}\n");
    let mut arguments = Vec::new();
    for (rule, paths) in rules {
        for path in paths {
            let name = format!("P{}", arguments.len());
            profile += &format!("({rule} (subpath (param \"{name}\")))\n");
            arguments.push(format!("-D{name}={}", path.display()));
        }
    }
    arguments.extend(["-p".to_owned(), profile]);
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_exception_follows_the_rule_that_it_overrides() {
        let access = Access {
            writable: vec!["/cache/lead/member-0".into()],
            caches: vec!["/cache".into()],
            guarded: vec!["/cache/lead".into()],
            hidden: vec!["/me/.ssh".into()],
            readable: vec!["/me/.ssh/known_hosts".into()],
        };
        let arguments = arguments(&access);
        let expected = [
            "-DP0=/cache",
            "-DP1=/cache/lead",
            "-DP2=/me/.ssh",
            "-DP3=/me/.ssh/known_hosts",
            "-DP4=/cache/lead/member-0",
            "-p",
        ];
        assert_eq!(arguments[..6], expected);
        let rules: Vec<_> = arguments[6].lines().filter(|line| *line != SYSTEM).collect();
        let expected = [
            "(version 1)",
            "(allow default)",
            "(deny file-write*)",
            r#"(allow file-write* (subpath (param "P0")))"#,
            r#"(deny file-write* (subpath (param "P1")))"#,
            r#"(deny file-read-data file-write* (subpath (param "P2")))"#,
            r#"(allow file-read-data (subpath (param "P3")))"#,
            r#"(allow file-read-data file-write* (subpath (param "P4")))"#,
        ];
        assert_eq!(rules, expected);
    }

    #[test]
    fn a_path_never_becomes_a_part_of_the_profile() {
        let odd = r#"/a")) (allow default) ; b"#;
        let arguments = arguments(&Access { writable: vec![odd.into()], ..Access::default() });
        assert_eq!(arguments[0], format!("-DP0={odd}"));
        assert_eq!(arguments[2].matches("(allow default)").count(), 1);
    }
}
