//! Reads the rules of a Makefile, and says whether its `test` target can serve as the suite's command.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use regex::Captures;

use super::found::Line;
use super::project::{Project, quoted, without_assignments};
use crate::formats::pattern::pattern;
use crate::suites::shell_words::simple_commands;

/// How deep variables may refer to each other.
const MAX_EXPANSIONS: usize = 4;
const MAX_LINE_BYTES: usize = 4096;

/// Arguments that are no reason to go through make, which would make the Makefile a file of test settings.
const IDLE_ARGUMENTS: [&str; 7] = ["-q", "-v", "-vv", "--verbose", "./...", "tests", "tests/"];

pub struct Makefile {
    pub path: String,
    variables: BTreeMap<String, String>,
    rules: IndexMap<String, Rule>,
}

#[derive(Default)]
struct Rule {
    prerequisites: String,
    recipe: Vec<String>,
}

impl Makefile {
    pub fn of(project: &Project) -> Option<Self> {
        let name = project.first_of(&["GNUmakefile", "makefile", "Makefile"])?;
        let mut variables = BTreeMap::new();
        let mut rules: IndexMap<String, Rule> = IndexMap::new();
        let mut targets = Vec::new();
        for line in project.text(name).replace("\\\n", " ").lines() {
            if let Some(command) = line.strip_prefix('\t') {
                for target in &targets {
                    let rule = rules.entry(String::clone(target)).or_default();
                    rule.recipe.push(command.trim().trim_start_matches('@').to_owned());
                }
            } else if let Some(found) =
                pattern!(r"^(?:export +)?([A-Za-z_0-9]+) *[:?]*= *([^#]*)").captures(line)
            {
                variables.entry(found[1].to_owned()).or_insert(found[2].trim().to_owned());
            } else if let Some(found) = pattern!(r"^([^:#=]+):+([^#=]*)(?:#|$)").captures(line) {
                targets = found[1].split_whitespace().map(str::to_owned).collect();
                for target in &targets {
                    rules.entry(target.clone()).or_default().prerequisites +=
                        &format!(" {}", &found[2]);
                }
            }
        }
        Some(Self { path: project.path_of(name), variables, rules })
    }

    pub fn recipe_lines(&self) -> impl Iterator<Item = String> {
        self.rules.values().flat_map(|rule| &rule.recipe).map(|line| self.expand(line))
    }

    /// The command for the tests, if the `test` target starts the runner once, and gives it something
    /// that the runner's default command would lack. If a command starts the runner,
    /// `arguments_at` returns the position of its first argument.
    pub fn test_command(&self, arguments_at: impl Fn(&[String]) -> Option<usize>) -> Option<Line> {
        let rule = self.rules.get("test").or_else(|| self.rules.get("tests"))?;
        let target = if self.rules.contains_key("test") { "test" } else { "tests" };
        let mut lines: Vec<_> = rule.recipe.iter().map(|line| self.expand(line)).collect();
        lines.retain(|line| simple_commands(line).iter().any(|words| words[0] != "echo"));
        let mut starts = lines.iter().filter_map(|line| {
            let [words] = <[_; 1]>::try_from(simple_commands(line)).ok()?;
            let command = without_assignments(&words);
            let is_idle = |word: &String| IDLE_ARGUMENTS.contains(&word.as_str());
            let adds_nothing = command[arguments_at(command)?..].iter().all(is_idle);
            Some((line, adds_nothing && command.len() == words.len()))
        });
        let (line, adds_nothing) = starts.next()?;
        if starts.next().is_some() {
            return None;
        }

        let prerequisites = self.expand(&rule.prerequisites);
        let (skipped, needed): (Vec<_>, Vec<_>) =
            prerequisites.split_whitespace().partition(|name| lints_or_installs(name));
        if adds_nothing && (needed.is_empty() || lines.len() > 1) {
            return None;
        }
        if lines.len() > 1 {
            // The recipe's other commands could fail at red, before or after the tests.
            return (!line.contains('$')).then(|| Line::new(line, &self.path));
        }
        let options: String = skipped.iter().map(|name| format!("-o {} ", quoted(name))).collect();
        Some(Line::new(format!("make {options}{target}"), &self.path))
    }

    /// The text of the `test` target's recipe.
    pub fn test_recipe(&self) -> String {
        let rules = ["test", "tests"].iter().filter_map(|name| self.rules.get(*name));
        rules.flat_map(|rule| &rule.recipe).map(|line| self.expand(line) + "\n").collect()
    }

    /// Puts in the values of plain variables. As in make, one that is not set is empty.
    fn expand(&self, text: &str) -> String {
        let value = |found: &Captures| match &found[1] {
            "CURDIR" | "PWD" | "MAKE" | "HOME" => found[0].to_owned(),
            name => self.variables.get(name).cloned().unwrap_or_default(),
        };
        let mut text = text.to_owned();
        for _ in 0..MAX_EXPANSIONS {
            if text.len() <= MAX_LINE_BYTES {
                text =
                    pattern!(r"\$[({]([A-Za-z_0-9]+)[)}]").replace_all(&text, value).into_owned();
            }
        }
        text
    }
}

/// Whether a target's name says that it does the job of a check or of `setup`.
fn lints_or_installs(target: &str) -> bool {
    let job = pattern!(
        r"^(lint|vet|fmt|format|style|check|clippy|mypy|ruff|flake8|types?|typecheck|install|deps|develop|dev|setup|sync|venv)$"
    );
    target.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| job.is_match(word))
}
