//! Finds the linters and type checkers that a Python project holds itself to.

use serde_json::Value;

use crate::suites::detect::commands::Command;
use crate::suites::detect::found::Line;
use crate::suites::detect::project::{Project, joined, starts_with};

pub struct Linter {
    /// The name of the check.
    pub name: &'static str,
    /// The package that installs it.
    pub package: &'static str,
    pub line: Line,
    pub is_formatter: bool,
}

/// Each check's name, the words that start it, and an option without which it would rewrite files.
const KNOWN: [(&str, &[&str], Option<&str>); 7] = [
    ("ruff", &["ruff", "check"], None),
    ("format", &["ruff", "format"], Some("--check")),
    ("black", &["black"], Some("--check")),
    ("isort", &["isort"], Some("--check")),
    ("flake8", &["flake8"], None),
    ("mypy", &["mypy"], None),
    ("ty", &["ty", "check"], None),
];

/// The linters that the project runs in one of its `commands`, or that it has settings for.
pub fn all(project: &Project, pyproject: &Value, commands: &[Command]) -> Vec<Linter> {
    let mut found = Vec::new();
    for (name, start, only_checks) in KNOWN {
        let runs_it = |command: &&Command| {
            starts_with(program_and_arguments(&command.words), start)
                && !command.rewrites_or_watches()
                && !["--version", "--exit-zero", "--install-types"].iter().any(|it| command.has(it))
                && only_checks
                    .is_none_or(|option| command.words.iter().any(|it| it.starts_with(option)))
        };
        let own = commands.iter().find(runs_it);
        let own = own.map(|it| Line::new(joined(program_and_arguments(&it.words)), &it.from));
        let Some(mut line) = own.or_else(|| by_settings(project, pyproject, name)) else {
            continue;
        };
        if name == "ruff" && !line.command.contains("--no-fix") {
            // The settings can turn fixing on.
            line.command = line.command.replacen("ruff check", "ruff check --no-fix", 1);
        }
        found.push(Linter { name, package: start[0], line, is_formatter: only_checks.is_some() });
    }
    found
}

/// `words` without what starts the program in an environment, such as `uv run` or `python -m`.
pub fn program_and_arguments(mut words: &[String]) -> &[String] {
    if ["uv", "poetry", "pdm", "pipenv"].iter().any(|tool| starts_with(words, &[tool, "run"])) {
        words = &words[2..];
        words = &words[words.iter().take_while(|word| word.starts_with('-')).count()..];
    }
    if ["python", "python3"].iter().any(|python| starts_with(words, &[python, "-m"])) {
        words = &words[2..];
    }
    words
}

fn by_settings(project: &Project, pyproject: &Value, linter: &str) -> Option<Line> {
    let in_pyproject = &pyproject["tool"][linter];
    let in_ini = |files: &[&'static str]| {
        let sections = files.iter().map(|file| (*file, project.ini(file)[linter].clone()));
        let all = sections.chain([("pyproject.toml", in_pyproject.clone())]);
        all.into_iter().find(|(_, section)| section.is_object())
    };
    let (file, command) = match linter {
        "ruff" => {
            let file = project.first_of(&["ruff.toml", ".ruff.toml"]);
            (
                file.or(in_pyproject.is_object().then_some("pyproject.toml"))?,
                "ruff check".to_owned(),
            )
        }
        "flake8" => (in_ini(&[".flake8", "setup.cfg", "tox.ini"])?.0, "flake8".to_owned()),
        "mypy" => {
            let (file, settings) = in_ini(&["mypy.ini", ".mypy.ini", "setup.cfg"])?;
            let names_targets =
                ["files", "packages", "modules"].iter().any(|key| !settings[key].is_null());
            let command = if names_targets {
                "mypy".to_owned()
            } else {
                format!("mypy {}", code_folder(project, pyproject))
            };
            (file, command)
        }
        _ => return None,
    };
    Some(Line::new(command, project.path_of(file)))
}

fn code_folder(project: &Project, pyproject: &Value) -> String {
    let name =
        pyproject["project"]["name"].as_str().or(pyproject["tool"]["poetry"]["name"].as_str());
    let module = name.unwrap_or("src").to_lowercase().replace(['-', '.'], "_");
    let folder = [module.as_str(), "src"].into_iter().find(|it| project.has_folder(it));
    joined(&[folder.unwrap_or(".").to_owned()])
}
