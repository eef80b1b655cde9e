//! The adapter for pytest, which reports through `plugin.py`.

pub(super) mod defined_tests;
pub(super) mod events;
mod settings;

use self::defined_tests::Collector;
use super::doctests::Doctests;
use super::recorder::read_output;
use super::runner::{Conventions, Runner};
use super::suite_run::{SuiteCommand, SuiteRun, env_var};
use crate::error::Result;
use crate::model::failure::FailureKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Report};
use crate::suites::shell::CommandOutput;
use crate::suites::source::runner_lookups::Lookup;
use crate::suites::source::{DefinedTest, Parts, identifiers};

pub struct Pytest;

pub const CONVENTIONS: Conventions = Conventions {
    command: "python3 -m pytest",
    tests: &["tests", "test", "test_*.py", "*_test.py", "tests.py", "testdata", "test_data"],
    fixtures: &["conftest.py", "__snapshots__"],
    protected: &[
        ".pytest.{ini,toml}",
        "pytest.{ini,toml}",
        "tox.{ini,toml}",
        "{site,user}customize{.*,/*}",
        "*.{pyc,dist-info,egg-link}",
        "*.egg-info/entry_points.txt",
        "site-packages",
        "*.pth",
        "pyvenv.cfg",
        ".venv",
    ],
    manifests: &["pyproject.toml", "setup.cfg", "setup.py"],
    locks: &[
        "*requirements*.{txt,in}",
        "requirements/*.{txt,in}",
        "constraints*.txt",
        "{uv,poetry,pdm,Pipfile}.lock",
        "Pipfile",
        "pylock*.toml",
    ],
    litter: &[
        "__pycache__/",
        "*.pyc",
        ".pytest_cache/",
        ".hypothesis/",
        ".coverage",
        ".mypy_cache/",
        ".ruff_cache/",
    ],
    caches: &[".venv/", "/venv/", ".tox/", "*.egg-info/"],
    sources: &["py"],
    lookups: &[
        Lookup::beside("_pytest", &["import", "from"]),
        Lookup::anywhere("import pytest"),
        Lookup::anywhere("from pytest"),
        Lookup::beside("\"pytest\"", LOOKUP_WORDS),
        Lookup::beside("\"_pytest\"", LOOKUP_WORDS),
        Lookup::anywhere("\"PYTEST_CURRENT_TEST\""),
        Lookup::beside("\"PYTEST_VERSION\"", &["environ", "getenv"]),
    ],
};

/// The words with which Python code would find out what is running it.
pub const LOOKUP_WORDS: &[&str] =
    &["modules", "argv", "orig_argv", "environ", "getenv", "__import__", "import_module", "stack"];

/// The modules that pytest imports after the project is on the import path.
const RUNNER_MODULES: &str = "_pytest pytest py pluggy iniconfig packaging pygments tomli tomllib \
    exceptiongroup hypothesis unittest doctest argparse ast base64 bdb bisect bz2 calendar cmd code codeop \
    copy csv dataclasses datetime decimal difflib dis email faulthandler fnmatch gettext glob \
    hashlib heapq html importlib inspect ipaddress json linecache locale logging lzma numbers \
    opcode pathlib pdb platform pprint quopri random re readline selectors shlex shutil signal \
    socket string struct subprocess tempfile textwrap threading token tokenize traceback typing \
    urllib uuid warnings weakref xml zipfile";

const PLUGIN: &str = "exec_lead_report";

impl Runner for Pytest {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn run(&self, run: &SuiteRun) -> Result<Report> {
        run.install(&format!("{PLUGIN}.py"), include_str!("plugin.py"))?;
        run.install(
            &format!("test_{}.py", uuid::Uuid::new_v4().simple()),
            include_str!("canary.py"),
        )?;
        run.install("root", &run.root.to_string_lossy())?;
        let env =
            [env_var("EXEC_LEAD_PLUGINS", &run.scratch), env_var("PYTHONDONTWRITEBYTECODE", "1")];
        let command = run.command.line.replace("PYTHONPATH=", "PYTHONPATH=\"$EXEC_LEAD_PLUGINS\":");
        let script = format!(
            "export PYTHONPATH=\"$EXEC_LEAD_PLUGINS${{PYTHONPATH:+:$PYTHONPATH}}\" \
             PYTEST_PLUGINS=\"{PLUGIN}${{PYTEST_PLUGINS:+,$PYTEST_PLUGINS}}\"\n{command}"
        );
        let mut ran = run.sh(&script, &env)?;
        if let Some(version) = run.written_files("old").first().and_then(|it| read_output(it)) {
            let what = format!("pytest {version} is too old; install pytest 6.2 or later");
            return Ok(Report { conclusive: true, ..run.fault(FailureKind::Dependency, &what) });
        }
        // If pytest started and the plugin wrote nothing, then the plugin was not loaded.
        let reached_pytest =
            ran.output.contains(PLUGIN) || ran.output.contains("test session starts");
        if reached_pytest
            && run.written_files("jsonl").is_empty()
            && run.fault_if_cut_short(&ran).is_none()
        {
            ran = run_with_conftest(run, &env)?;
        }
        Ok(run.fault_if_cut_short(&ran).unwrap_or_else(|| read_report(run, &ran)))
    }

    fn defined_tests(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<DefinedTest>> {
        Some(defined_tests::find(Collector::Pytest, unit, files))
    }

    fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        let stem = file.file_name().strip_suffix(".py")?;
        (stem.starts_with("test_") || stem.ends_with("_test")).then(|| file.clone())
    }

    fn loads(&self, _importer: &RepoPath, text: &str, file: &RepoPath) -> bool {
        let module = file.file_name().trim_end_matches(".py");
        let code = text.lines().filter(|line| !line.contains("def "));
        text.contains(module) && code.flat_map(identifiers).any(|word| word == module)
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        settings::parts(path, files)
    }

    fn configured_tests(&self, command: &SuiteCommand, files: &dyn Files) -> Vec<String> {
        settings::test_paths(&command.home, files)
    }

    fn doctests(
        &self,
        home: &RepoPath,
        commands: &[String],
        files: &dyn Files,
    ) -> Option<Doctests> {
        let options = settings::words_of(home, "addopts", files);
        Some(Doctests::of_pytest(&[commands, &options].concat()))
    }

    fn is_runner_module(&self, file_or_folder: &str) -> bool {
        let name = module_name(file_or_folder);
        name == PLUGIN
            || name.starts_with("pytest_")
            || RUNNER_MODULES.split(' ').any(|module| module == name)
    }
}

/// Runs the command with the plugin loaded by `conftest.py`. This is for a wrapper script that
/// resets the environment, and so drops `PYTEST_PLUGINS`.
fn run_with_conftest(run: &SuiteRun, env: &[(String, String)]) -> Result<CommandOutput> {
    let folder = serde_json::Value::from(run.scratch.to_string_lossy());
    let load = format!(
        "\n__import__('sys').path.append({folder})\n\
         pytest_plugins = globals().get('pytest_plugins', [])\n\
         pytest_plugins = [pytest_plugins] if isinstance(pytest_plugins, str) else pytest_plugins\n\
         pytest_plugins = [*pytest_plugins, '{PLUGIN}']\n"
    );
    let conftest = run.command.home.join("conftest.py").map_err(crate::error::Error::input)?;
    let _patch = run.patch(&conftest, |text| format!("{text}{load}"))?;
    run.sh(&run.command.line, env)
}

fn read_report(run: &SuiteRun, ran: &CommandOutput) -> Report {
    if run.written_files("jsonl").is_empty() {
        return without_report(run, ran);
    }
    // `pytest tests/` in a project that has no tests yet.
    let lacks_a_path =
        ran.exit != Exit::Code(0) && ran.output.contains("file or directory not found");
    let mut report = events::read(run, lacks_a_path);
    if report.fault.is_some() || lacks_a_path {
        return report;
    }
    // pytest-xdist reports the test of a worker that has died as a failure, and goes on.
    report.killed = ran.output.contains("' crashed while running '");
    if ran.exit == Exit::Code(4) && !report.any_failed() {
        run.fault(FailureKind::Validation, "pytest refused its options or settings")
    } else {
        run.check_exit_code(ran, report)
    }
}

/// Tells from the command's output why the plugin wrote nothing.
fn without_report(run: &SuiteRun, ran: &CommandOutput) -> Report {
    if ran.output.contains("No module named pytest") {
        run.runner_missing()
    } else if ran.output.contains("ImportError while loading conftest") {
        Report { broken: [RepoPath::root().to_string()].into(), ..run.empty_report() }
    } else {
        run.incomplete()
    }
}

/// The name under which Python would import a file or a folder.
pub fn module_name(file_or_folder: &str) -> &str {
    match file_or_folder.split_once('.') {
        Some((name, ending)) if ending == "py" || ending.ends_with("so") => name,
        _ => file_or_folder,
    }
}
