//! Decides which of a plan's commands count as approved, and which shell commands an agent may run
//! where it cannot be confined. A confined agent may run any.

use indexmap::IndexSet;

use crate::formats::pattern::pattern;
use crate::model::config::Config;
use crate::model::member::Member;
use crate::model::plan::Verification;
use crate::suites::Suites;

const ANY: &str = "*";

/// Every agent may run these, to look around and to make the edits that an editing tool cannot.
const EVERYDAY: [&str; 15] = [
    "git diff",
    "git log",
    "git show",
    "git status",
    "git mv",
    "git rm",
    "cat",
    "cd",
    "grep",
    "head",
    "ls",
    "mkdir",
    "pwd",
    "tail",
    "wc",
];

/// These run some of the tests, start a project, or add a dependency and update its lock file.
const PROJECT_TOOLS: [&str; 24] = [
    "cargo check",
    "cargo test",
    "go test",
    "node --test",
    "npm test",
    "npx --no -- jest",
    "npx --no -- mocha",
    "npx --no -- vitest",
    "pytest",
    "python3 -m pytest",
    "python3 -m unittest",
    "uv run pytest",
    "cargo add",
    "cargo init",
    "go get",
    "go mod",
    "npm init",
    "npm install",
    "pnpm add",
    "pnpm install",
    "uv add",
    "uv init",
    "yarn add",
    "yarn install",
];

/// The commands that a person has approved by committing them in the configuration: those of the
/// suites, their `setup`, the checks, and the member's `allow`.
pub struct AllowedCommands<'a> {
    member: &'a Member,
    prefixes: IndexSet<String>,
}

impl<'a> AllowedCommands<'a> {
    pub fn of(config: &Config, suites: &Suites, member: &'a Member) -> Self {
        let tests = suites.commands().into_iter().map(|(_, command)| command);
        let setups = config.all_suites().filter_map(|(_, suite)| suite.setup.clone());
        let listed = config.checks.values().chain(&member.allow).cloned();
        let lines: Vec<_> = tests.chain(setups).chain(listed).collect();
        let prefixes = lines.iter().flat_map(|line| simple_commands(line)).filter_map(fixed_prefix);
        Self { member, prefixes: prefixes.collect() }
    }

    fn allows_any(&self) -> bool {
        self.member.allow.iter().any(|entry| entry == ANY)
    }

    /// The prefixes of the commands that an agent may run. `None` means that it may run any.
    pub fn commands(&self) -> Option<Vec<String>> {
        if self.allows_any() {
            return None;
        }
        let mut all = self.prefixes.clone();
        all.extend(EVERYDAY.map(str::to_owned));
        all.extend(PROJECT_TOOLS.map(str::to_owned));
        Some(all.into_iter().collect())
    }

    /// Whether a command from the plan is approved. A doubtful command must be listed word for word
    /// in `allow`. So must one that redirects or substitutes, unless `allow` has `*`.
    pub fn approves(&self, Verification { command, doubt }: &Verification) -> bool {
        if self.member.allow.iter().any(|entry| entry.trim() == command.trim()) {
            return true;
        }
        let is_known = |simple: &str| {
            let mut rests = self.prefixes.iter().filter_map(|prefix| simple.strip_prefix(prefix));
            rests.any(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let is_plain = !command.replace("&&", "").contains(['$', '`', '<', '>', '&', '(']);
        doubt.is_none() && (self.allows_any() || is_plain && simple_commands(command).all(is_known))
    }
}

/// Splits a line at `&&`, `;` and pipes. An agent asks for permission for each part separately.
fn simple_commands(line: &str) -> impl Iterator<Item = &str> {
    let simple = pattern!(r#"(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^;&|\n])+"#);
    simple.find_iter(line).map(|found| found.as_str().trim()).filter(|found| !found.is_empty())
}

/// The words of `command`, up to the first one that has a special meaning to the shell or in an
/// agent's permission patterns.
fn fixed_prefix(command: &str) -> Option<String> {
    let is_fixed = |word: &&str| !word.contains(['$', '`', '<', '>', '*', '(', ')']);
    let words: Vec<_> = command.split_whitespace().take_while(is_fixed).collect();
    // Splitting `2>&1` leaves a part that is only a number.
    Some(words.join(" ")).filter(|prefix| prefix.contains(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::path::RepoPath;

    fn with_allowed<T>(allow: &[&str], ask: impl FnOnce(AllowedCommands) -> T) -> T {
        let suite = "[test]\nrunner = 'junit'\ncommand = 'cd web && npm test -- -o \"$OUT\" 2>&1'";
        let config = crate::formats::config::read(suite).unwrap();
        let allow = allow.iter().map(ToString::to_string).collect();
        let member = Member { allow, ..Member::default() };
        ask(AllowedCommands::of(&config, &Suites::new(&config, &RepoPath::root()), &member))
    }

    fn approves(allow: &[&str], command: &str, doubt: Option<&str>) -> bool {
        let asked = Verification { command: command.into(), doubt: doubt.map(Into::into) };
        with_allowed(allow, |allowed| allowed.approves(&asked))
    }

    #[test]
    fn an_agent_may_run_each_part_of_the_suites_command() {
        let commands = with_allowed(&["make lint"], |allowed| allowed.commands()).unwrap();
        assert_eq!(commands[..4], ["cd web", "npm test -- -o", "make lint", "git diff"]);
        assert_eq!(with_allowed(&["*"], |allowed| allowed.commands()), None);
    }

    #[test]
    fn consent_to_a_command_covers_its_arguments_and_nothing_joined_to_it() {
        let allow = ["make lint"];
        assert!(approves(&allow, "make lint", None));
        assert!(approves(&allow, "cd web && make lint FILE='a;b'", None));
        for other in ["make linter", "make lint; ./x", "make lint $(./x)", "make lint > x", "ls"] {
            assert!(!approves(&allow, other, None), "{other}");
        }
    }

    #[test]
    fn a_doubtful_command_is_approved_only_word_for_word() {
        let doubt = Some("it changes files");
        assert!(!approves(&["make lint", "*"], "make lint --fix", doubt));
        assert!(approves(&["make lint --fix"], "make lint --fix", doubt));
    }
}
