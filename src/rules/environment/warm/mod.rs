//! Decides what a new worktree may take over from the one in which the lead tested the base. It must
//! never give another result than a worktree that has installed and built everything itself.
//!
//! - [`build_scripts`]: when what a Cargo build script has generated is out of date.
//! - [`cargo_target`]: which of Cargo's output is of dependencies alone.
//! - [`relocation`]: how files that contain their worktree's path move to another.

pub mod build_scripts;
pub mod cargo_target;
pub mod relocation;

use std::collections::BTreeSet;
use std::time::Duration;

use crate::model::id::digest;
use crate::model::results::{Outcome, Results};
use crate::model::time::Moment;
use crate::rules::confinement::{Variables, is_listed, mentions};

/// How long what `setup` has installed is used. Without a lock file, a new install would differ by then.
pub const INSTALLS_LAST: Duration = Duration::from_secs(24 * 60 * 60);
/// How long Cargo's output is handed on. It gathers the builds of old dependencies and compilers.
pub const BUILDS_LAST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// A `setup` with one of these words may make something for its worktree outside it, such as a database.
const OF_ONE_WORKTREE: [&str; 6] =
    ["EXEC_LEAD_SLOT", "EXEC_LEAD_ITEM", "PWD", "pwd", "docker", "podman"];

/// These change what package managers install.
const INSTALLERS_VARIABLES: [&str; 12] = [
    "NODE_ENV",
    "npm_config_*",
    "NPM_CONFIG_*",
    "YARN_*",
    "PNPM_*",
    "BUN_*",
    "PIP_*",
    "UV_*",
    "POETRY_*",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "BUNDLE_*",
];

/// A time in the future counts as expired, since the clock has been set back and the age is unknown.
pub fn is_within(limit: Duration, made: Moment, now: Moment) -> bool {
    made <= now && now.since(made) < limit
}

/// `setup` is the text of its commands, and of the scripts that they name.
pub fn must_run_in_each_worktree(setup: &str) -> bool {
    OF_ONE_WORKTREE.iter().any(|word| mentions(setup, word))
}

/// The variables on which the work of `setup` may depend, each as `NAME=value`.
pub fn deciding_variables(setup: &str, variables: &Variables) -> Vec<String> {
    let decides = |name: &str| {
        is_listed(&INSTALLERS_VARIABLES, name) || (name != "_" && mentions(setup, name))
    };
    let deciding = variables.iter().filter(|(name, _)| decides(name));
    deciding.map(|(name, value)| format!("{name}={value}")).collect()
}

/// Those of the words of `setup` that may name a program, or a file that it reads.
pub fn words_that_are_read(words: &[String]) -> Vec<&str> {
    let mut read = Vec::new();
    let mut follows_arrow = false;
    for word in words {
        if !follows_arrow && !word.contains('>') {
            read.push(word.trim_end_matches(';'));
        }
        follows_arrow = word.ends_with('>');
    }
    read
}

/// Gradle's caches in a worktree hold the project's own classes. Its dependencies are in a shared cache.
pub fn may_copy_cache(pattern: &str) -> bool {
    !pattern.contains(".gradle/") && !pattern.contains("/build/")
}

/// How many runs of a Cargo suite go on at once, unless the policy says. More would not end sooner, and
/// each needs a worktree that builds the project's own packages from nothing. There are at least two, so
/// that a run of the whole suite does not hold up all the others.
pub fn most_builds(processors: usize) -> u32 {
    u32::try_from(processors).unwrap_or(u32::MAX).max(2)
}

/// Installers such as uv and pnpm link their files from a store. A copy would be slower, and larger.
pub fn is_mostly_linked(linked_bytes: u64, all_bytes: u64) -> bool {
    linked_bytes > all_bytes / 2
}

/// Short digests of all that did not pass in a run.
pub fn shortfalls(results: &Results) -> BTreeSet<String> {
    let cases = results.cases().filter(|(_, case)| case.outcome != Outcome::Passed);
    let mut names: Vec<_> = cases.map(|(id, case)| format!("{id} {:?}", case.outcome)).collect();
    names.extend(results.broken());
    names.extend(results.failed_checks().cloned());
    names.extend(results.fault().map(|fault| fault.summary.clone()));
    names.iter().map(|name| format!("{:.12}", digest([name]))).collect()
}

/// A copy that an earlier run has left may have stopped working, for instance because `setup` also
/// filled a cache that has since been emptied. The first run of the whole suite shows whether it has.
#[derive(Default)]
pub enum Trial {
    #[default]
    NotBegun,
    /// A worktree has started from a copy, in which these [`shortfalls`] were seen when it was made.
    Open(BTreeSet<String>),
    Over,
}

impl Trial {
    pub fn begin(&mut self, known: &BTreeSet<String>) {
        if matches!(self, Self::NotBegun) {
            *self = Self::Open(known.clone());
        }
    }

    /// Ends the trial, and returns whether it was open.
    pub fn ends_early(&mut self) -> bool {
        matches!(std::mem::replace(self, Self::Over), Self::Open(_))
    }

    /// Ends the trial with a whole run, and returns whether the copy may be to blame for its results.
    pub fn ends_in_doubt(&mut self, results: &Results) -> bool {
        match std::mem::replace(self, Self::Over) {
            Self::Open(known) => !shortfalls(results).is_subset(&known),
            Self::NotBegun | Self::Over => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use super::*;
    use crate::model::failure::{Failure, FailureKind};

    #[test]
    fn a_copy_expires_and_so_does_one_from_the_future() {
        let hour = |number: u64| Moment(UNIX_EPOCH + Duration::from_secs(number * 3600));
        let is_good = |now| is_within(INSTALLS_LAST, hour(10), hour(now));
        assert_eq!([9, 10, 33, 34].map(is_good), [false, true, true, false]);
    }

    #[test]
    fn a_setup_that_knows_its_worktree_runs_in_each() {
        assert!(must_run_in_each_worktree("npm ci && createdb test_$EXEC_LEAD_SLOT"));
        assert!(must_run_in_each_worktree("docker compose up -d"));
        assert!(!must_run_in_each_worktree("npm ci && npm run build"));
    }

    #[test]
    fn setup_depends_on_what_it_names_and_not_on_what_it_writes() {
        let variables = [("FLAVOUR", "a"), ("NODE_ENV", "b"), ("TERM", "c")];
        let variables = variables.map(|(name, value)| (name.into(), value.into())).into();
        assert_eq!(deciding_variables("make $FLAVOUR", &variables), ["FLAVOUR=a", "NODE_ENV=b"]);
        let words = shlex::split("cp ~/seed .; date >>/a 2> /b").unwrap();
        assert_eq!(words_that_are_read(&words), ["cp", "~/seed", ".", "date"]);
    }

    #[test]
    fn only_a_new_shortfall_in_the_first_whole_run_casts_doubt_on_a_copy() {
        let failed = Results::failed(Failure::new(FailureKind::Dependency, "no browser"));
        let doubts = |known: &Results| {
            let mut trial = Trial::default();
            trial.begin(&shortfalls(known));
            let first = trial.ends_in_doubt(&failed);
            trial.begin(&shortfalls(known));
            [first, trial.ends_in_doubt(&failed)]
        };
        assert_eq!(doubts(&Results::default()), [true, false]);
        assert_eq!(doubts(&failed), [false, false]);
    }
}
