//! Finds out from a command's output what confinement denied to it.
//!
//! The kernel tells only the program that was denied, so that program's error message is the only
//! source. A path counts as denied if such a message names it, and the command's [`Access`] really
//! rules it out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Variables, known_paths, mentions};
use crate::formats::pattern::pattern;
use crate::model::config::CONFIG_PATH;
use crate::model::confinement::{Access, Denial, holds};

/// Starts each line about a denial that the lead adds to a command's log.
const LOG_PREFIX: &str = "exec-lead: ";
/// More than these would bury the command's own output.
const MAX_DENIALS: usize = 5;
/// Rust programs name the path this many lines before the error, at most.
const LINES_OF_CONTEXT: usize = 4;
/// Words near an error which show that a folder was to be made. Of Python's `makedirs`, pytest shows
/// only the arguments, with the mode that a new folder gets.
const SIGNS_OF_A_FOLDER: [&str; 4] = ["mkdir", "makedirs", "directory", "mode = 511"];

/// What the file system says of a path that an error message names.
pub struct OnDisk {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// The path itself if it exists, and otherwise the nearest folder above it that does.
    pub existing: PathBuf,
    pub is_folder: bool,
    pub is_in_checkout: bool,
    /// The ordinary file permissions let this user write or create it, so only confinement can be
    /// the cause.
    pub is_own: bool,
}

/// The denied files that `output` shows. `look_up` finds a path, as it is spelled there, on the
/// disk.
pub fn of_files(
    output: &str,
    access: &Access,
    variables: &Variables,
    look_up: impl Fn(&str) -> Option<OnDisk>,
) -> Vec<Denial> {
    // An agent's events hold the output of its tools as JSON strings.
    let output = output.replace("\\n", "\n").replace("\\\"", "\"");
    let lines: Vec<_> = output.lines().collect();
    let mut denials = BTreeSet::new();
    for (number, line) in lines.iter().enumerate().filter(|(_, line)| is_permission_error(line)) {
        let context = if line.contains("(os error ") { LINES_OF_CONTEXT } else { 0 };
        let nearest_first = lines[number.saturating_sub(context)..=number].iter().rev();
        let named = nearest_first.map(|line| paths_in(line)).find(|paths| !paths.is_empty());
        let mut found = named.into_iter().flatten().rev().filter_map(&look_up);
        let mut before = lines[number.saturating_sub(LINES_OF_CONTEXT)..=number].iter();
        let wants_folder = before.any(|line| SIGNS_OF_A_FOLDER.iter().any(|it| line.contains(it)));
        denials.extend(found.find_map(|found| denial(&found, wants_folder, access, variables)));
        if denials.len() == MAX_DENIALS {
            break;
        }
    }
    denials.into_iter().collect()
}

/// Those of the `withheld` variables that `output` names.
pub fn of_variables(output: &str, withheld: &[String]) -> Vec<Denial> {
    let named = withheld.iter().filter(|name| mentions(output, name));
    named.take(MAX_DENIALS).cloned().map(Denial::Variable).collect()
}

/// Whether the source of a test seems to skip it when the variable `name` is not set.
pub fn skips_without(source: &str, name: &str) -> bool {
    let lines: Vec<_> = source.lines().collect();
    let is_near_a_skip = |number: usize| {
        let mut near = lines.iter().take(number + 3).skip(number.saturating_sub(2));
        near.any(|line| {
            ["skip", "assume", "enabledif"].iter().any(|it| line.to_lowercase().contains(it))
        })
    };
    lines.iter().enumerate().any(|(number, line)| mentions(line, name) && is_near_a_skip(number))
}

pub fn log_lines(denials: &[Denial]) -> String {
    denials.iter().map(|denial| format!("{LOG_PREFIX}{denial}\n")).collect()
}

/// A hint for a command that failed without showing a denial: what confinement may still have kept
/// from it.
pub fn possible_causes(output: &str, is_confined: bool, withheld: &[String]) -> Option<String> {
    let mut causes = Vec::new();
    if is_confined && output.lines().any(is_permission_error) {
        causes.push(
            "if it needs a file outside its worktree, add that to `write` or `read`".to_owned(),
        );
    }
    if let Some(first) = withheld.first() {
        let names = withheld.join(", ");
        causes.push(format!("if it needs one of the withheld variables ({names}), add a line such as `env = [\"{first}\"]`"));
    }
    (!causes.is_empty())
        .then(|| format!("{} in the [confine] section of {CONFIG_PATH}", causes.join("; ")))
}

/// The denials that [`log_lines`] added to `log`.
pub fn in_log(log: &str) -> BTreeSet<&str> {
    let own = log.lines().filter_map(|line| line.strip_prefix(LOG_PREFIX));
    own.filter(|line| line.contains("under [confine]")).collect()
}

pub fn is_permission_error(line: &str) -> bool {
    const WORDS: [&str; 6] = [
        "ermission denied",
        "peration not permitted",
        "PermissionDenied",
        "AccessDenied",
        "EACCES",
        "EPERM",
    ];
    WORDS.iter().any(|words| line.contains(words))
}

/// The paths that an error message names. A shell starts its message with the script's own name and
/// line, which is skipped. A relative path counts too, since a link in it may lead out of the
/// worktree.
fn paths_in(line: &str) -> Vec<&str> {
    let start = pattern!(r"^[^ ]+: (line )?\d+: ").find(line).map_or(0, |found| found.end());
    let path = pattern!(concat!(
        r#"['"`‘]([^'"`’ ]*/[^'"`’]+)['"`’]"#,
        r#"|(?:^|[ (=])(/[^:'"`]+?|[^:'"`‘ ]+/[^:'"` ]+)(?:: |:?$| \()"#,
    ));
    let found = path.captures_iter(&line[start..]);
    found.filter_map(|groups| Some(groups.get(1).or(groups.get(2))?.as_str())).collect()
}

/// The denial of `found` with the narrowest grant that would allow it, or `None` if confinement is
/// not the cause.
fn denial(
    found: &OnDisk,
    wants_folder: bool,
    access: &Access,
    variables: &Variables,
) -> Option<Denial> {
    let shown = |path: &Path| known_paths::shown(path, variables);
    let path = shown(&found.path);
    if !access.may_read(&found.path) {
        return Some(Denial::Read { grant: path.clone(), path });
    }
    let holds_forbidden_path = |folder: &Path| {
        access.guarded.iter().chain(&access.hidden).any(|it| it.starts_with(folder))
    };
    // In a folder that holds a forbidden path, Landlock allows the other entries one by one. So no
    // new entry can be made there.
    let is_closed = holds_forbidden_path(&found.existing) && !holds(&access.writable, &found.path);
    if (access.may_write(&found.path) && !is_closed) || !found.is_own {
        return None;
    }
    // Many programs write a file by creating another beside it, so they need the whole folder.
    let is_too_wide = |folder: &Path| {
        found.is_in_checkout
            || holds_forbidden_path(folder)
            || known_paths::expand("~", variables).is_some_and(|home| home.starts_with(folder))
    };
    let (grant, is_folder) = match found.path.parent() {
        Some(folder) if !found.is_folder && !is_too_wide(folder) => (folder, true),
        _ => (found.path.as_path(), wants_folder),
    };
    let is_missing = !found.existing.starts_with(grant);
    let mut grant = shown(grant);
    if is_missing && is_folder && !known_paths::names_a_folder(&grant) {
        grant.push('/');
    }
    Some(Denial::Write { path, grant })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(output: &str) -> Vec<String> {
        let access = Access {
            writable: vec!["/tree".into()],
            caches: vec!["/me/.cache".into()],
            guarded: vec!["/me/.cache/lead".into()],
            hidden: vec!["/me/.aws".into(), "/me/.config/gh".into()],
            ..Access::default()
        };
        let look_up = |path: &str| {
            Some(OnDisk {
                path: path.into(),
                existing: Path::new(path).parent()?.into(),
                is_folder: false,
                is_in_checkout: path.starts_with("/me/repo"),
                is_own: !path.starts_with("/etc"),
            })
        };
        let variables = [("HOME".to_owned(), "/me".to_owned())].into();
        let denials = of_files(output, &access, &variables, look_up);
        let log = format!("{output}\n{}", log_lines(&denials));
        in_log(&log).into_iter().map(str::to_owned).collect()
    }

    #[test]
    fn the_path_is_found_in_each_language_s_complaint() {
        for complaint in [
            "/bin/member: 3: cannot create /me/my data/x: Permission denied",
            "member.sh: line 3: /me/my data/x: Permission denied",
            "PermissionError: [Errno 13] Permission denied: '/me/my data/x'",
            "Error: EACCES: permission denied, rename '/tree/a' -> '/me/my data/x'",
            "    a_test.go:9: open /me/my data/x: permission denied",
            "java.io.FileNotFoundException: /me/my data/x (Permission denied)",
            "error: failed to open `/me/my data/x`\n\nCaused by:\n  Permission denied (os error 13)",
            r#"{"text":"ran\ntouch: cannot touch '/me/my data/x': Permission denied\n"}"#,
        ] {
            let expected = "writing ~/my data/x was denied; to allow it, put \
                `write = [\"~/my data\"]` under [confine] in .exec-lead/config.toml";
            assert_eq!(found(complaint), [expected], "{complaint}");
        }
    }

    #[test]
    fn a_grant_is_never_the_home_folder_or_one_that_holds_credentials() {
        let beside = found("mkdir: cannot create directory ‘/me/.config/x’: Permission denied");
        assert!(beside[0].contains("[\"~/.config/x\"]"), "{beside:?}");
        assert!(found("sh: 1: cannot create /me/.x: Permission denied")[0].contains("[\"~/.x\"]"));
        let read = found("cat: /me/.aws/config: Permission denied");
        assert!(read[0].contains("`read = [\"~/.aws/config\"]`"), "{read:?}");
    }

    #[test]
    fn the_grant_is_as_narrow_as_will_work_and_says_if_it_is_a_new_folder() {
        for (complaint, grant) in [
            ("mkdir: cannot create directory '/me/.cache/new': Permission denied", "~/.cache/new"),
            ("mkdir: cannot create directory '/me/.tool': Permission denied", "~/.tool/"),
            ("mode = 511, exist_ok = True\n\n> ???\nE Permission denied: '/me/.tool'", "~/.tool/"),
            ("touch: cannot touch '/me/.history': Permission denied", "~/.history"),
            ("touch: cannot touch '/me/repo/notes.md': Permission denied", "~/repo/notes.md"),
        ] {
            assert!(found(complaint)[0].contains(&format!("[\"{grant}\"]")), "{complaint}");
        }
    }

    #[test]
    fn confinement_is_not_blamed_for_other_refusals() {
        for complaint in [
            "sh: 1: /tree/script: Permission denied",
            "touch: cannot touch '/etc/x': Permission denied",
            "cloning /me/x\ngit@forge: Permission denied (publickey).",
            "wrote /me/x",
        ] {
            assert_eq!(found(complaint), [""; 0], "{complaint}");
        }
    }

    #[test]
    fn a_variable_decides_a_skip_if_it_stands_beside_one() {
        assert!(skips_without("if os.Getenv(\"KEY\") == \"\" {\n  t.Skip()\n}", "KEY"));
        assert!(!skips_without("setenv('KEY')\n\n\n\n@skip\ndef test(): pass", "KEY"));
    }

    #[test]
    fn a_withheld_variable_counts_if_the_output_names_it() {
        let withheld = ["TOKEN".to_owned(), "API_TOKEN".to_owned()];
        let named = of_variables("KeyError: 'API_TOKEN'", &withheld);
        assert_eq!(named, [Denial::Variable("API_TOKEN".to_owned())]);
    }
}
