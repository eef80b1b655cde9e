//! The files that a shell command names.

use crate::model::files::Files;
use crate::model::path::RepoPath;

/// Their arguments are what they work on, and have no say in how a run is judged.
const WORK_ON_ARGUMENTS: &[&str] = &[
    "[",
    "c++",
    "cc",
    "chmod",
    "clang",
    "cp",
    "echo",
    "eslint",
    "flake8",
    "g++",
    "gcc",
    "git",
    "gofmt",
    "grep",
    "install",
    "javac",
    "ln",
    "mkdir",
    "mv",
    "mypy",
    "patch",
    "printf",
    "py_compile",
    "pylint",
    "pyright",
    "rm",
    "rsync",
    "ruff",
    "rustc",
    "rustfmt",
    "sed",
    "tee",
    "test",
    "touch",
    "tsc",
];

/// The command goes on after them.
const PREFIXES: &[&str] =
    &["!", "{", "do", "else", "env", "exec", "if", "nice", "npx", "then", "time", "until", "while"];

/// Their first plain argument is a program.
const INTERPRETERS: &[&str] =
    &[".", "bash", "dash", "node", "perl", "python", "ruby", "sh", "source", "zsh"];

/// The words after which a command names the files that hold its tests.
const RUNNERS: &[&str] = &["pytest", "py.test", "jest", "vitest", "--test"];

/// Options of those runners, or parts of their names, whose value is no test.
const SHORT_OPTIONS: &[&str] = &["-c", "-p", "-r"];
const LONG_OPTIONS: &[&str] =
    &["config", "cov", "env", "ignore", "import", "loader", "reporter", "require", "setup", "log"];

/// Task runners, and the files from which they take their commands.
const RECIPES: &[(&str, &[&str])] = &[
    ("make", &["Makefile", "makefile", "GNUmakefile"]),
    ("just", &["justfile", "Justfile", ".justfile"]),
    ("nox", &["noxfile.py"]),
    ("rake", &["Rakefile"]),
    ("task", &["Taskfile.yml", "Taskfile.yaml"]),
];

/// Linters, and the files that could switch their rules off.
const LINTERS: &[(&str, &[&str])] = &[
    ("clippy", &["clippy.toml", ".clippy.toml"]),
    (
        "eslint",
        &[
            "eslint.config.js",
            "eslint.config.mjs",
            "eslint.config.cjs",
            ".eslintrc.json",
            ".eslintignore",
        ],
    ),
    ("flake8", &[".flake8"]),
    ("golangci-lint", &[".golangci.yml", ".golangci.yaml"]),
    ("mypy", &["mypy.ini", ".mypy.ini"]),
    ("ruff", &["ruff.toml", ".ruff.toml"]),
    ("tsc", &["tsconfig.json"]),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named {
    pub path: RepoPath,
    /// It is run as a program, and not just handed to one.
    pub executed: bool,
    /// A test runner is to find tests in it.
    pub searched: bool,
}

/// Every word of `line` that could be a file, when the line is run in `dir`.
pub fn named(line: &str, dir: &RepoPath) -> Vec<Named> {
    let mut found = Vec::new();
    let mut dir = dir.clone();
    for words in commands(line) {
        match words.as_slice() {
            [cd, to] if cd == "cd" && !to.contains('$') => dir = dir.join(to).unwrap_or(dir),
            words => name(words, &dir, &mut found),
        }
    }
    found
}

/// [`named`], and the test scripts that the named shell scripts and package scripts run in turn.
pub fn reached(line: &str, dir: &RepoPath, files: &dyn Files) -> Vec<Named> {
    let mut found = named(line, dir);
    let mut texts = package_scripts(line, &home(line, dir), files);
    let mut read = 0;
    loop {
        for (text, dir) in texts.drain(..) {
            for inner in named(&text, &dir) {
                let is_script = inner.executed && is_about_testing(&inner.path, files);
                if (is_script || inner.searched) && !found.contains(&inner) {
                    found.push(inner);
                }
            }
        }
        let Some(next) = found.get(read) else { return found };
        read += 1;
        let is_shell = |text: &String| {
            let first = text.lines().next().unwrap_or_default();
            next.path.as_str().ends_with(".sh") || (first.starts_with("#!") && first.contains("sh"))
        };
        if let Some(text) = files.text(&next.path).filter(is_shell) {
            let beside = text.replace("$(dirname \"$0\")", ".").replace("$(dirname $0)", ".");
            texts.extend(next.path.join("..").map(|folder| (beside, folder)));
            texts.push((text, home(line, dir)));
        }
    }
}

/// A test script also runs the product, which must stay the implementer's.
fn is_about_testing(path: &RepoPath, files: &dyn Files) -> bool {
    const IN_PATH: [&str; 6] = ["test", "tests", "check", "lint", "ci", "env"];
    const IN_TEXT: [&str; 8] = [
        "pytest",
        "cargo test",
        "nextest",
        "go test",
        "jest",
        "vitest",
        "--test",
        "EXEC_LEAD_JUNIT",
    ];
    path.as_str().split(['/', '.', '-', '_']).any(|word| IN_PATH.contains(&word))
        || files.text(path).is_some_and(|text| IN_TEXT.iter().any(|word| text.contains(word)))
}

fn package_scripts(line: &str, dir: &RepoPath, files: &dyn Files) -> Vec<(String, RepoPath)> {
    let manifest = dir.join("package.json").ok().and_then(|path| files.text(&path));
    let manifest: serde_json::Value =
        manifest.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let script =
        |word: &String| Some((manifest["scripts"][word].as_str()?.to_owned(), dir.clone()));
    commands(line).iter().flatten().filter_map(script).collect()
}

/// Where `line` does its work: `dir`, or the folder that it first changes to.
pub fn home(line: &str, dir: &RepoPath) -> RepoPath {
    match commands(line).first().map(Vec::as_slice) {
        Some([cd, to]) if cd == "cd" && !to.contains('$') => dir.join(to).unwrap_or(dir.clone()),
        _ => dir.clone(),
    }
}

fn name(words: &[String], dir: &RepoPath, found: &mut Vec<Named>) {
    let runner = words.iter().position(|it| RUNNERS.contains(&it.rsplit('/').next().unwrap_or(it)));
    let is_searched = |word: &str| {
        let takes_value = |option: &str| {
            let is_long = option.starts_with("--") && !option.contains('=');
            SHORT_OPTIONS.contains(&option)
                || (is_long && LONG_OPTIONS.iter().any(|it| option.to_lowercase().contains(it)))
        };
        let after =
            runner.filter(|_| !words.iter().any(|it| it == "install")).map(|at| &words[at..]);
        after.is_some_and(|it| it.windows(2).any(|it| it[1] == word && !takes_value(&it[0])))
    };
    let mut add = |word: &str, executed: bool| {
        let searched = !executed && is_searched(word);
        let path = dir.join(word.split("::").next().unwrap_or(word)).ok();
        found.extend(path.map(|path| Named { path, executed, searched }));
    };
    let mut inner_lines = Vec::new();
    let (mut is_program, mut is_script, mut works_on) = (true, false, false);
    let (mut previous, mut is_shell) = ("", false);
    for word in words {
        let base = word.rsplit('/').next().unwrap_or(word);
        let linters = LINTERS
            .iter()
            .filter(|(linter, _)| *linter == base && !words.contains(&"install".to_owned()));
        linters.flat_map(|(_, files)| *files).for_each(|file| add(file, true));
        if let Some((key, value)) = word.split_once('=').filter(|(key, _)| !key.contains(' ')) {
            if !works_on || key.contains("config") {
                value.split(':').for_each(|part| add(part, false));
            }
        } else if word.starts_with('-') || (is_program && PREFIXES.contains(&base)) {
        } else if is_script
            && previous.starts_with('-')
            && (previous.ends_with('c') || !is_shell && previous == "-e")
        {
            inner_lines.extend(is_shell.then_some(word));
            is_script = false;
        } else if matches!(previous, "-m" | "-p") && !works_on {
            let module = word.replace('.', "/");
            for ending in [".py", "/__main__.py"] {
                add(&format!("{module}{ending}"), true);
            }
            (is_script, works_on) = (false, WORK_ON_ARGUMENTS.contains(&base));
        } else if is_program {
            if word.contains('/') {
                add(word, true);
            }
            let recipes = RECIPES.iter().filter(|(program, _)| *program == base);
            recipes.flat_map(|(_, files)| *files).for_each(|file| add(file, true));
            let family = if base.starts_with("python") { "python" } else { base };
            is_script = INTERPRETERS.contains(&family);
            is_shell = family.ends_with("sh");
            (is_program, works_on) = (false, WORK_ON_ARGUMENTS.contains(&base));
        } else if !works_on || previous.contains("config") {
            add(word, is_script && previous != "--test");
            is_script &= previous == "-r" || previous == "--require" || previous == "--import";
        }
        previous = word;
    }
    found.extend(inner_lines.into_iter().flat_map(|line| named(line, dir)));
}

/// The words of each simple command, without quotes, comments, here-documents and output files.
fn commands(line: &str) -> Vec<Vec<String>> {
    let mut commands = vec![Vec::new()];
    let mut rest = line;
    let mut here_ends: Vec<String> = Vec::new();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '#' => rest.trim_start_matches(|c| c != '\n'),
            '>' => word(after.trim_start_matches(['>', '&', '|', ' '])).1,
            '<' if after.starts_with('<') => {
                let (end, rest) = word(after.trim_start_matches(['<', '-', ' ']));
                here_ends.extend((!after.starts_with("<<")).then_some(end));
                rest
            }
            '\n' | ';' | '&' | '|' | '(' | ')' | '`' => {
                commands.push(Vec::new());
                let ends = if first == '\n' { std::mem::take(&mut here_ends) } else { Vec::new() };
                ends.iter().fold(after, |text, end| past_line(text, end))
            }
            '\\' if after.starts_with('\n') => &after[1..],
            _ if first == '<' || first.is_whitespace() => after,
            _ => {
                let (text, rest) = word(rest);
                commands.last_mut().into_iter().for_each(|words| words.push(text.clone()));
                rest
            }
        };
    }
    commands.retain(|words| !words.is_empty());
    commands
}

fn past_line<'a>(text: &'a str, end: &str) -> &'a str {
    let body = text.split_inclusive('\n').take_while(|line| line.trim() != end);
    text[body.map(str::len).sum()..].trim_start().trim_start_matches(|c| c != '\n')
}

/// The word that `text` starts with, and what follows it.
fn word(text: &str) -> (String, &str) {
    let (mut quote, mut escaped) = (None, false);
    let end = text.find(|c: char| {
        match (quote, c) {
            _ if std::mem::take(&mut escaped) => {}
            (None | Some('"'), '\\') => escaped = true,
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, _) => return c.is_whitespace() || ";&|()<>`".contains(c),
            _ => {}
        }
        false
    });
    let (raw, rest) = text.split_at(end.unwrap_or(text.len()));
    let plain = shlex::split(raw).map_or_else(|| raw.to_owned(), |words| words.concat());
    (plain.replace("$PWD/", "./").replace("${PWD}/", "./"), rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    fn names(line: &str, file: &str) -> bool {
        named(line, &RepoPath::root()).iter().any(|named| named.path.as_str() == file)
    }

    #[test]
    fn programs_scripts_and_their_settings_are_named() {
        for (line, file) in [
            ("./members/review", "members/review"),
            ("A=1 sh 'my dir/run.sh'>log", "my dir/run.sh"),
            ("cd web&&node tools/t.js", "web/tools/t.js"),
            ("make test", "Makefile"),
            ("python3 -m tools.check", "tools/check.py"),
            ("pytest --config-file=ci.ini", "ci.ini"),
            ("sh -ec 'true; ./ci/go'", "ci/go"),
            ("agent < prompt.md", "prompt.md"),
            ("ruff check --config lint.toml a.py", "lint.toml"),
        ] {
            assert!(names(line, file), "{line}");
        }
    }

    #[test]
    fn what_a_command_writes_or_works_on_is_not_named() {
        for line in [
            "agent > src/a.py",
            "agent 2>>src/a.py",
            "cp /tmp/answer.py src/a.py",
            "python3 -m mypy src/a.py",
            "true # src/a.py",
            "python3 -c \"Path('src/a.py').touch()\"",
            "cat >b <<'END'\nrun src/a.py\nEND\n",
        ] {
            assert!(!names(line, "src/a.py"), "{line}");
        }
    }

    #[test]
    fn a_runner_searches_its_operands_and_not_the_values_of_its_options() {
        for line in [
            "python3 -m pytest -q a.py -c b.py",
            "uv run --with b.py pytest --cov b.py a.py::test_one",
            "node --require b.py --test a.py",
            "npx jest --setupFiles b.py --runInBand a.py",
            "pip install pytest b.py && .venv/bin/pytest a.py",
        ] {
            let searched = named(line, &RepoPath::root()).into_iter().filter(|it| it.searched);
            assert_eq!(Vec::from_iter(searched.map(|it| it.path.to_string())), ["a.py"], "{line}");
        }
    }

    #[test]
    fn a_script_reaches_the_scripts_that_it_runs() {
        let files = MemoryFiles::from_iter([
            ("ci/test.sh", ". \"$(dirname \"$0\")/env.sh\"\n./ci/inner\npython3 src/a.py\n"),
            ("ci/inner", "#!/bin/sh\nsh ci/test.sh\n"),
        ]);
        let found = reached("sh ci/test.sh", &RepoPath::root(), &files);
        let has = |file| found.iter().any(|named| named.path.as_str() == file);
        assert!(has("ci/env.sh") && has("ci/inner") && !has("src/a.py"), "{found:?}");
    }
}
