//! One command of a package script, and what it is for.

use crate::model::config::RunnerKind;
use crate::suites::detect::commands::is_rewriting_or_watching;
use crate::suites::detect::project::without_assignments;
use crate::suites::shell_words::simple_commands;

/// Programs that start the command in their arguments.
const WRAPPERS: [&str; 12] = [
    "c8",
    "cross-env",
    "dotenv",
    "dotenvx",
    "env",
    "env-cmd",
    "glob",
    "istanbul",
    "npx",
    "nyc",
    "pnpm",
    "yarn",
];

/// Linters and type checkers, each with the package that installs it.
const LINTERS: [(&str, &str); 22] = [
    ("attw", "@arethetypeswrong/cli"),
    ("biome", "@biomejs/biome"),
    ("dprint", "dprint"),
    ("eslint", "eslint"),
    ("flow", "flow-bin"),
    ("jshint", "jshint"),
    ("knip", "knip"),
    ("oxfmt", "oxfmt"),
    ("oxlint", "oxlint"),
    ("prettier", "prettier"),
    ("publint", "publint"),
    ("semistandard", "semistandard"),
    ("standard", "standard"),
    ("stylelint", "stylelint"),
    ("svelte-check", "svelte-check"),
    ("ts-standard", "ts-standard"),
    ("tsc", "typescript"),
    ("tsd", "tsd"),
    ("tsgo", "@typescript/native-preview"),
    ("tstyche", "tstyche"),
    ("vue-tsc", "vue-tsc"),
    ("xo", "xo"),
];

/// Programs that upload something, or need a browser.
const NEED_MORE_THAN_CODE: [&str; 7] =
    ["codecov", "coveralls", "cypress", "karma", "playwright", "snyk", "wdio"];

#[derive(Clone, Debug)]
pub struct Step {
    /// As the script spells them, with their quotes.
    pub words: Vec<String>,
    /// The scripts that run this step just as it is, from the outermost to the innermost.
    pub scripts: Vec<String>,
}

impl Step {
    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    pub fn program(&self) -> &str {
        let command = without_assignments(&self.words);
        let is_wrapper = |word: &&String| ["npx", "cross-env"].contains(&word.as_str());
        let rest = &command[command.iter().take_while(is_wrapper).count()..];
        without_assignments(rest).first().map_or("", |word| base_name(word))
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    /// The test runner that the step starts.
    pub fn runner(&self) -> Option<RunnerKind> {
        simple_commands(&self.text()).iter().find_map(|words| Some(find_runner(words)?.1))
    }

    /// The package that installs the step's program, if that is a known linter.
    pub fn linter_package(&self) -> Option<&'static str> {
        LINTERS.iter().find(|(name, _)| *name == self.program()).map(|(_, package)| *package)
    }

    /// Whether the step, or a script that runs it, is known or named as a linter.
    pub fn lints(&self) -> bool {
        let is_telling = |name: &String| {
            let mut parts = name.split([':', '-', '_']);
            parts.any(|it| it.ends_with("lint") || ["check", "typecheck", "types"].contains(&it))
        };
        self.linter_package().is_some() || self.scripts.iter().chain(&self.words).any(is_telling)
    }

    /// Whether the step changes the project's files, never ends, or depends on the outside world.
    pub fn is_unfit_as_check(&self) -> bool {
        let only_checks = ["--check", "-c", "--list-different", "-l", "check"];
        let formats = match self.program() {
            "prettier" | "oxfmt" | "dprint" => true,
            // Biome writes only if it is told to.
            "biome" => false,
            _ => ["format", "fmt", "fix"].iter().any(|word| self.has(word)),
        };
        (formats && !only_checks.iter().any(|word| self.has(word)))
            || self.words.iter().any(|word| is_rewriting_or_watching(word))
            || self.words.iter().any(|word| NEED_MORE_THAN_CODE.contains(&base_name(word)))
            || self.has("audit")
    }

    /// For a step that checks the layout with Prettier, the step that mends it.
    pub fn as_formatter(&self) -> Option<Self> {
        if self.program() != "prettier" {
            return None;
        }
        let only_checks =
            |word: &String| ["--check", "-c", "--list-different", "-l"].contains(&&**word);
        let mut words = self.words.clone();
        *words.iter_mut().find(|word| only_checks(word))? = "--write".to_owned();
        Some(Self { words, scripts: Vec::new() })
    }

    /// Whether the step runs the tests under a coverage tool.
    pub fn is_under_coverage_tool(&self) -> bool {
        ["c8", "nyc", "istanbul"].contains(&self.program())
    }

    /// Whether the step reads the coverage that an earlier step has measured.
    pub fn reports_coverage(&self) -> bool {
        self.is_under_coverage_tool() && self.runner().is_none()
    }

    /// Whether the step has an option that sets a minimum for coverage.
    pub fn demands_coverage(&self) -> bool {
        self.words.iter().any(|word| {
            word == "--100" || word.starts_with("--check-coverage") || is_coverage_minimum(word)
        })
    }

    /// The step with nothing but the tests: no coverage tool, no minimum for coverage, and no watching.
    pub fn only_testing(&self) -> Self {
        let mut words = self.words.clone();
        if self.is_under_coverage_tool()
            && let Some(tool) = words.iter().position(|word| base_name(word) == self.program())
            && let Some((runner, _)) = find_runner(&words)
        {
            words.drain(tool..runner.max(tool));
        }
        words.retain(|word| !is_watching(word) && !is_coverage_minimum(word));
        let scripts = if words == self.words { self.scripts.clone() } else { Vec::new() };
        Self { words, scripts }
    }
}

fn is_watching(word: &str) -> bool {
    ["--watch", "--watchAll"].contains(&word)
}

/// Whether `word` sets a minimum for the coverage of `node --test`.
fn is_coverage_minimum(word: &str) -> bool {
    let option = word.strip_prefix("--test-coverage-").and_then(|rest| rest.split_once('='));
    option.is_some_and(|(what, _)| ["lines", "branches", "functions"].contains(&what))
}

fn base_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

/// The runner that one simple command starts, and the position of the word that starts it.
fn find_runner(words: &[String]) -> Option<(usize, RunnerKind)> {
    let first = words.len() - without_assignments(words).len();
    let is_wrapped = WRAPPERS.contains(&base_name(words.get(first)?));
    let end = if is_wrapped { words.len() } else { first + 1 };
    (first..end).find_map(|at| Some((at, runner_at_start(&words[at..])?)))
}

fn runner_at_start(words: &[String]) -> Option<RunnerKind> {
    let (program, arguments) = words.split_first()?;
    if !["node", "tsx"].contains(&base_name(program)) {
        let is_other_job = arguments.first().is_some_and(|it| it == "bench" || it == "typecheck");
        return if is_other_job { None } else { runner_named(program) };
    }
    if arguments.iter().any(|word| word == "--test") {
        return Some(RunnerKind::Node);
    }
    arguments.iter().filter(|word| word.contains("node_modules/")).find_map(|it| runner_named(it))
}

/// The runner whose program or package has this name.
pub fn runner_named(path: &str) -> Option<RunnerKind> {
    match base_name(path).trim_end_matches(".js").trim_end_matches(".mjs") {
        "vitest" => Some(RunnerKind::Vitest),
        "jest" => Some(RunnerKind::Jest),
        "mocha" | "_mocha" => Some(RunnerKind::Mocha),
        _ => None,
    }
}
