//! Detects a Python project: its runner, what its tests need installed, and its linters.

mod environments;
mod installer;
mod linters;
mod requirements;

use serde_json::Value;

use self::environments::Environment;
use self::installer::{Installer, Wanted};
use self::linters::{Linter, program_and_arguments};
use self::requirements::{Kind, List, package_of};
use super::commands::{self, Command};
use super::found::{Detected, Line, Suite};
use super::makefile::Makefile;
use super::project::{Project, quoted, starts_with, strings};
use crate::formats::pattern::pattern;
use crate::model::config::RunnerKind;

const MANIFESTS: [&str; 7] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "requirements.txt",
    "Pipfile",
];

const TEST_NAMES: [&str; 3] = ["test", "tests", "testing"];
const DEVELOPMENT_NAMES: [&str; 3] = ["dev", "develop", "development"];

/// Options of pytest that a plugin adds, each with the plugin's package.
const PLUGINS: [(&str, &str); 3] =
    [("--cov", "pytest-cov"), ("-n", "pytest-xdist"), ("--timeout", "pytest-timeout")];

pub fn detect(project: &Project) -> Option<Detected> {
    Some(read(project, &project.path_of(project.first_of(&MANIFESTS)?)))
}

/// The last resort, for a project that has Python files and nothing that describes them.
pub fn without_manifest(project: &Project) -> Option<Detected> {
    let file = test_files(project).chain(project.paths()).find(|path| path.ends_with(".py"))?;
    let detected = read(project, file);
    detected.suites.iter().all(|suite| project.accepts(suite.runner)).then_some(detected)
}

fn read(project: &Project, from: &str) -> Detected {
    let mut detected = Detected::default();
    let pyproject = project.toml("pyproject.toml");
    if pyproject.is_null() {
        let path = project.path_of("pyproject.toml");
        detected.notes.push(format!("{path} is not valid TOML, so it was not read."));
    }
    let installer = Installer::of(project, &pyproject);
    let mut lists = requirements::all(project, &pyproject);
    lists.retain(|list| installer.reads(list));
    let mut environments = environments::all(project, &pyproject, &lists);
    let mut commands: Vec<_> =
        environments.iter_mut().flat_map(|it| it.commands.drain(..)).collect();
    commands.extend(commands::of(project));
    lists.extend(environments.iter().flat_map(|it| it.lists.iter().cloned()));

    let settings = pytest_settings(project, &pyproject);
    let runner = runner(project, &settings, &lists);
    let mut wanted = for_tests(&installer, &lists, &environments, runner);
    let mut suite = Suite::new(runner, from);
    let mut options = strings(&settings["addopts"]).join(" ");
    let makefile = Makefile::of(project);
    let start = |words: &[String]| arguments_at(words, runner, &installer);
    if let Some(makefile) = makefile
        && let Some(line) = makefile.test_command(start)
    {
        options += &format!(" {}", makefile.test_recipe());
        suite.run_with(line);
    }
    let own = suite.command.take().or_else(|| own_command(project, runner, &settings, &commands));
    suite.command = in_environment(own, runner, project, &installer, &environments);
    if runner == RunnerKind::Pytest {
        add_pytest(project, &installer, &options, &mut wanted);
    }

    for Linter { name, package, line, is_formatter } in linters::all(project, &pyproject, &commands)
    {
        if add_linter(&installer, &lists, package, &mut wanted) {
            let line = Line::new(format!("{}{}", installer.prefix(), line.command), line.from);
            if is_formatter {
                detected.add_formatter_of(&line);
            }
            detected.add_check(name, line);
        }
    }
    suite.setup = installer.setup(&wanted, &mut detected.notes);
    detected.suites.push(suite);
    detected
}

fn test_files<'a>(project: &Project<'a>) -> impl Iterator<Item = &'a str> {
    project.paths().filter(|path| pattern!(r"(^|/)(test[^/]*|[^/]*_test)\.py$").is_match(path))
}

/// `Value::Null` if the project has none.
fn pytest_settings(project: &Project, pyproject: &Value) -> Value {
    let sections = [
        project.toml("pytest.toml")["pytest"].clone(),
        project.ini("pytest.ini")["pytest"].clone(),
        pyproject["tool"]["pytest"]["ini_options"].clone(),
        pyproject["tool"]["pytest"].clone(),
        project.ini("tox.ini")["pytest"].clone(),
        project.ini("setup.cfg")["tool:pytest"].clone(),
    ];
    sections.into_iter().find(Value::is_object).unwrap_or_default()
}

/// It is unittest only if the tests are written for it, and nothing speaks of pytest.
fn runner(project: &Project, settings: &Value, lists: &[List]) -> RunnerKind {
    if let Some(named @ (RunnerKind::Pytest | RunnerKind::Unittest)) = project.named_runner {
        return named;
    }
    if settings.is_object()
        || project.has("pytest.ini")
        || lists.iter().any(|list| list.has("pytest"))
        || project.paths().any(|path| path.rsplit('/').next() == Some("conftest.py"))
    {
        return RunnerKind::Pytest;
    }
    let mut has_test_case = false;
    for text in test_files(project).map(|path| project.text(path)) {
        // unittest would pass over a test that is a plain function.
        if pattern!(r"(?m)^((import|from) pytest\b|(async )?def test_)").is_match(&text) {
            return RunnerKind::Pytest;
        }
        has_test_case |= pattern!(r"(?m)^class \w+\(.*TestCase").is_match(&text);
    }
    if has_test_case { RunnerKind::Unittest } else { RunnerKind::Pytest }
}

/// The lists that the tests need. A list for all of development is taken only if no other has the
/// runner, since it is large and may need more than this machine has.
fn for_tests(
    installer: &Installer,
    lists: &[List],
    environments: &[Environment],
    runner: RunnerKind,
) -> Wanted {
    let mut wanted = Wanted::default();
    for list in lists.iter().filter(|list| installer.installs_by_default(list)) {
        wanted.add(list);
    }
    let is_main_file = |list: &&List| {
        ["requirements.txt", "requirements/base.txt"].contains(&list.name.as_str())
            || (list.from == "Pipfile" && list.name == "main")
    };
    let declares_dependencies = wanted.lists.iter().any(|list| !list.requirements.is_empty());
    let has_runner = |wanted: &Wanted| runner != RunnerKind::Pytest || wanted.has("pytest");
    let before = wanted.lists.len();

    // With a lock file, what tox lists by itself would replace the locked versions.
    let is_usable =
        |list: &&List| installer.is_pip() || !matches!(list.kind, Kind::File | Kind::Settings);
    let of_environments = environments.iter().filter(|it| it.is_for_tests).flat_map(|it| &it.lists);
    let named = lists.iter().filter(|list| list.is_named(&TEST_NAMES));
    for list in of_environments.chain(named).filter(is_usable) {
        wanted.add(list);
    }
    let found_none = wanted.lists.len() == before;
    if installer.is_pip() && !declares_dependencies && (found_none || !installer.installs_project())
    {
        for list in lists.iter().filter(is_main_file) {
            wanted.add(list);
        }
    }
    if !has_runner(&wanted) {
        let with_pytest = lists.iter().filter(|list| list.has("pytest"));
        let best =
            with_pytest.min_by_key(|list| (!is_usable(list), !list.is_named(&DEVELOPMENT_NAMES)));
        if let Some(list) = best {
            wanted.add(list);
        }
    }
    wanted
}

/// Adds pytest, and the plugins that its `options` need, unless a wanted list has them.
fn add_pytest(project: &Project, installer: &Installer, options: &str, wanted: &mut Wanted) {
    let is_at_hand = installer.prefix().is_empty() && project.is_installed("pytest");
    if !wanted.has("pytest") && !is_at_hand {
        wanted.single.push("pytest".to_owned());
    }
    for (option, package) in PLUGINS {
        let is_used = options.split_whitespace().any(|word| word.split('=').next() == Some(option));
        if is_used && !wanted.has(package) {
            wanted.single.push(package.to_owned());
        }
    }
}

/// Sees to it that `package` is installed. Returns false if the project does not declare it.
fn add_linter(installer: &Installer, lists: &[List], package: &str, wanted: &mut Wanted) -> bool {
    if wanted.has(package) || wanted.single.iter().any(|it| package_of(it) == package) {
        return true;
    }
    let with_linter = lists.iter().filter(|list| list.has(package));
    let Some(list) = with_linter.min_by_key(|list| list.requirements.len()) else { return false };
    let is_general = list.is_named(&DEVELOPMENT_NAMES) || list.name == "requirements.txt";
    if installer.is_pip() && is_general {
        wanted.single.extend(list.requirement_for(package).cloned());
    } else {
        wanted.add(list);
    }
    true
}

/// The position of the runner's first argument, if `words` start the runner in a way that works in a
/// worktree.
fn arguments_at(words: &[String], runner: RunnerKind, installer: &Installer) -> Option<usize> {
    let uses_own_tool = starts_with(words, &["uv", "run"]) && !installer.prefix().is_empty();
    if words.get(1).is_some_and(|word| word == "run") && !uses_own_tool {
        return None;
    }
    let command = program_and_arguments(words);
    let is_runner = command.first()?.replace('.', "") == runner.as_str();
    is_runner.then_some(words.len() - command.len() + 1)
}

/// The command for a project whose tests the runner would not find, or not only those, by itself.
fn own_command(
    project: &Project,
    runner: RunnerKind,
    settings: &Value,
    commands: &[Command],
) -> Option<String> {
    if runner == RunnerKind::Unittest {
        // Django's tests need its settings and a test database.
        if project.has("manage.py") {
            return Some("python3 manage.py test".to_owned());
        }
        let folder = TEST_NAMES.iter().find(|folder| project.has_folder(folder))?;
        let is_found = project.has(&format!("{folder}/__init__.py"));
        return (!is_found).then(|| format!("python3 -m unittest discover -s {folder}"));
    }
    if !settings["testpaths"].is_null() {
        return None;
    }
    let calls = commands.iter().map(|command| program_and_arguments(&command.words));
    let call = calls.into_iter().find(|words| starts_with(words, &["pytest"]))?;
    let folders: Vec<_> = call.iter().filter(|word| project.has_folder(word)).collect();
    match folders.as_slice() {
        [folder] if TEST_NAMES.contains(&folder.trim_end_matches('/')) => {
            Some(format!("python3 -m pytest {folder}"))
        }
        _ => None,
    }
}

/// `command`, or the runner's default, with the variables and the environment that it needs. `None` if
/// the default needs none.
fn in_environment(
    command: Option<String>,
    runner: RunnerKind,
    project: &Project,
    installer: &Installer,
    environments: &[Environment],
) -> Option<String> {
    let mut start = String::new();
    let has_code_in_src =
        project.paths().any(|path| path.starts_with("src/") && path.ends_with(".py"));
    if has_code_in_src && !project.has("src/__init__.py") && !installer.installs_project() {
        start += "PYTHONPATH=src ";
    }
    for (name, value) in
        environments.iter().filter(|it| it.is_for_tests).flat_map(|it| &it.variables)
    {
        start += &format!("{name}={} ", quoted(value));
    }
    if start.is_empty() && installer.prefix().is_empty() {
        return command;
    }
    let command = command.unwrap_or_else(|| format!("python3 -m {runner}"));
    let program =
        command.split(' ').take_while(|word| word.contains('=')).map(|word| word.len() + 1).sum();
    let (assignments, rest) = command.split_at_checked(program).unwrap_or(("", &command));
    let prefix = if rest.starts_with("uv run") { "" } else { installer.prefix() };
    Some(format!("{start}{assignments}{prefix}{rest}"))
}
