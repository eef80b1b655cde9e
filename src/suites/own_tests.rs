//! The command with which a member runs only its own tests, for its brief.

use indexmap::IndexSet;

use super::shell_words::simple_commands;
use super::suite::{Suite, Suites};
use crate::model::config::{Config, RunnerKind};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{TestId, qualified};

/// A command names at most this many files or tests.
const MAX_NAMED: usize = 20;

/// Options whose value may be a path, which then says nothing about which tests to run.
const TAKE_A_PATH: &str = "-c --config -r --require --import --loader --file --rootdir --root --dir \
    --ignore --deselect --exclude --cov --manifest-path -p --package --project --spec";

impl Suites {
    /// For each suite that can run a part of its tests, a command that runs `tests`, and the folder
    /// to run it in. With no `tests`, the commands have a word in capitals in their place.
    pub fn commands_for(
        &self,
        config: &Config,
        tests: &[&TestId],
        files: &dyn Files,
    ) -> Vec<(RepoPath, String)> {
        let mut commands = Vec::new();
        for (suite, (_, configured)) in self.all.iter().zip(config.all_suites()) {
            let kind = configured.runner;
            let Some(start) = suite.start_of_runner(kind, files) else { continue };
            let chosen = suite.arguments_for(kind, tests);
            if !chosen.is_empty() {
                let command = [start, chosen].concat().join(" ");
                commands.push((suite.command.home.clone(), command));
            }
        }
        commands
    }
}

impl Suite {
    /// The words of the suite's command that start its runner, without those that choose tests. If a
    /// script starts the runner, they are the runner's usual command.
    fn start_of_runner(&self, kind: RunnerKind, files: &dyn Files) -> Option<Vec<String>> {
        let name = match kind {
            RunnerKind::Pytest | RunnerKind::Unittest | RunnerKind::Go => kind.as_str(),
            RunnerKind::Jest | RunnerKind::Vitest | RunnerKind::Mocha => kind.as_str(),
            RunnerKind::Node => "--test",
            RunnerKind::Cargo | RunnerKind::Nextest => "cargo",
            _ => return None,
        };
        let is_runner = |word: &String| word.rsplit('/').next() == Some(name);
        let needs_test = matches!(kind, RunnerKind::Go | RunnerKind::Cargo | RunnerKind::Nextest);
        let runs_tests = |words: &Vec<String>| {
            words.iter().any(is_runner)
                && (!needs_test || words.iter().any(|word| word == "test" || word == "nextest"))
        };
        let lines = [&self.command.line, self.runner.conventions().command];
        let words = lines.into_iter().flat_map(simple_commands).find(runs_tests)?;
        let after_runner = words.iter().position(is_runner)? + 1;
        let mut kept = words[..after_runner].to_vec();
        if kind != RunnerKind::Unittest {
            for (at, word) in words.iter().enumerate().skip(after_runner) {
                let is_value = TAKE_A_PATH.split_whitespace().any(|it| it == words[at - 1]);
                let is_subcommand = needs_test && word == "test";
                if is_value || is_subcommand || !self.chooses_tests(word, files) {
                    kept.push(word.clone());
                }
            }
        }
        Some(kept.iter().map(|word| quoted(word)).collect())
    }

    fn chooses_tests(&self, word: &str, files: &dyn Files) -> bool {
        let exists = |path: RepoPath| files.paths().iter().any(|file| path.covers(file));
        !word.starts_with('-')
            && (word.contains('*')
                || word.ends_with("...")
                || self.command.home.join(word).is_ok_and(exists))
    }

    fn arguments_for(&self, kind: RunnerKind, tests: &[&TestId]) -> Vec<String> {
        let is_by_name = matches!(kind, RunnerKind::Cargo | RunnerKind::Nextest);
        let mut arguments = IndexSet::new();
        if is_by_name && !self.command.line.contains(" -- ") {
            arguments.insert("--".to_owned());
        }
        if tests.is_empty() {
            let placeholder = match kind {
                _ if is_by_name => "TEST_NAME",
                RunnerKind::Go => "./PACKAGE_FOLDER",
                _ => "TEST_FILE",
            };
            return arguments.into_iter().chain([placeholder.to_owned()]).collect();
        }
        let prefix = qualified(&self.name, "");
        let before = arguments.len();
        for test in tests.iter().map(ToString::to_string) {
            let own = test.strip_prefix(&prefix).filter(|rest| !rest.starts_with('['));
            let Some((unit, name)) = own.and_then(|id| id.split_once("::")) else { continue };
            let unit = RepoPath::from_git(unit);
            let file = unit.below(&self.command.home).unwrap_or(unit.as_str());
            arguments.insert(quoted(&match kind {
                _ if is_by_name => name.trim_end_matches('*').to_owned(),
                RunnerKind::Go => format!("./{}", file.trim_end_matches("*_test.go")),
                _ => file.to_owned(),
            }));
        }
        if arguments.len() == before {
            return Vec::new();
        }
        arguments.into_iter().take(MAX_NAMED).collect()
    }
}

/// `word` for a shell. Variables and assignments in it keep their meaning.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,@+$".contains(c);
    if word.chars().all(is_plain) {
        return word.to_owned();
    }
    let quote = |text| shlex::try_quote(text).unwrap_or_default();
    match word.split_once('=') {
        Some((name, value)) if name.chars().all(is_plain) => format!("{name}={}", quote(value)),
        _ => quote(word).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    fn command(runner: &str, line: &str, tests: &[(&str, &str)]) -> String {
        let config = toml::from_str(&format!("[test]\nrunner = '{runner}'\ncommand = \"{line}\""));
        let config: Config = config.unwrap();
        let files = MemoryFiles::from_iter([("tests/a.py", ""), ("web/test/setup.js", "")]);
        let tests: Vec<_> = tests.iter().map(|it| TestId::new("test", it.0, it.1)).collect();
        let suites = Suites::new(&config, &RepoPath::root());
        let commands = suites.commands_for(&config, &Vec::from_iter(&tests), &files);
        commands.iter().map(|(folder, line)| format!("{folder}: {line}")).collect()
    }

    #[test]
    fn the_suites_own_choice_of_tests_gives_way_and_its_options_stay() {
        let table = [
            (
                "pytest",
                "uv run pytest -q tests",
                ("tests/test a.py", "x"),
                ".: uv run pytest -q 'tests/test a.py'",
            ),
            ("pytest", "make test", ("t.py", "x"), ".: python3 -m pytest t.py"),
            (
                "mocha",
                "cd web && TZ='A B' mocha -r test/setup.js 'test/*.js'",
                ("web/test/a.js", "x"),
                "web: TZ='A B' mocha -r test/setup.js test/a.js",
            ),
            ("go", "go vet ./... && go test ./...", ("a/*_test.go", "X"), ".: go test ./a/"),
            ("cargo", "cargo test", ("src/lib.rs", "tests::a"), ".: cargo test -- tests::a"),
            (
                "unittest",
                "python -m unittest discover",
                ("t.py", "x"),
                ".: python -m unittest t.py",
            ),
            ("junit", "sh suite.sh", (".", "x"), ""),
        ];
        for (runner, line, test, expected) in table {
            assert_eq!(command(runner, line, &[test]), expected);
        }
        assert_eq!(command("node", "node --test", &[]), ".: node --test TEST_FILE");
    }
}
