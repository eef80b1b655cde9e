//! Gives each worktree Python environments of its own.
//!
//! Each is a virtual environment that can import the packages of one of the user's. So the tests have
//! what they need, and `pip` installs nothing into the user's environment. In addition, a start-up hook
//! runs in every Python that a command starts, and redirects imports from the user's checkout to the worktree.

use std::fs;
use std::path::{Path, PathBuf};

use super::command::Command;
use super::executor::Executor;
use super::folders::Folder;
use super::interpreters::{self, Interpreter};
use super::logs;
use super::purpose::Purpose;
use crate::error::{Error, Result};
use crate::formats::pattern::pattern;
use crate::git::worktree::Worktree;
use crate::model::config::RunnerKind;
use crate::model::id::Oid;
use crate::model::results::Exit;
use crate::model::time::Span;
use crate::sys::stop::Stop;
use crate::sys::{files, text};

const MANIFESTS: [&str; 5] =
    ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini"];

/// Writes the hook, and makes the environments that are missing or out of date. Returns whether it
/// made any, since a new one lacks what `setup` installs.
pub fn provide(
    executor: &Executor,
    worktree: &Worktree,
    commit: &Oid,
    log: &Path,
    stop: &Stop,
) -> Result<bool> {
    let interpreters = if is_used(executor, commit) {
        executor
            .interpreters
            .get_or_init(|| interpreters::find(executor.git, &executor.suites))
            .as_slice()
    } else {
        &[]
    };
    let hook = interpreters::hook_folder(worktree);
    let clones = interpreters.iter().flat_map(|interpreter| interpreter.clones.iter().cloned());
    let trees = [worktree.path.clone()].into_iter().chain(executor.git.checkouts()).chain(clones);
    let trees: Vec<_> = trees.map(|tree| tree.into_os_string().into_encoded_bytes()).collect();
    text::write(&hook.join("trees"), trees.join(&0))?;
    text::write(&hook.join("sitecustomize.py"), include_str!("python/sitecustomize.py"))?;

    let mut is_new = false;
    for interpreter in interpreters {
        let folder = interpreter.folder_in(worktree);
        let stamp = Folder::python_stamps(worktree).join(folder.file_name().unwrap_or_default());
        let is_current = fs::read_to_string(&stamp).is_ok_and(|was| was == interpreter.stamp());
        if !is_current || !folder.join("bin/python").exists() {
            files::remove(&stamp)?;
            create(executor, worktree, interpreter, log, stop)?;
            text::write(&stamp, interpreter.stamp())?;
            is_new = true;
        }
    }
    Ok(is_new)
}

fn create(
    executor: &Executor,
    worktree: &Worktree,
    interpreter: &Interpreter,
    log: &Path,
    stop: &Stop,
) -> Result<()> {
    let folder = interpreter.folder_in(worktree);
    files::remove(&folder)?;
    let provided = Folder::Provided.of(worktree);
    text::write(&provided.join("stand_in.py"), include_str!("python/stand_in.py"))?;
    let env = [
        ("EXEC_LEAD_PYTHON", interpreter.program.clone()),
        ("EXEC_LEAD_PYTHON_FOUND_AS", interpreter.found_as.clone()),
        ("EXEC_LEAD_PYTHON_FOLDER", folder),
        // With an empty import path, none of the project's code runs in this step.
        ("PYTHONPATH", PathBuf::new()),
    ];
    let command = Command {
        purpose: Purpose::Setup(worktree),
        script: "exec \"$EXEC_LEAD_PYTHON\" stand_in.py",
        dir: &provided,
        env: env.map(|(name, value)| (name.to_owned(), value.into())).into(),
        timeout: Span::minutes(5),
        log,
        log_limit: 1 << 20,
    };
    if command.run(executor, stop)?.exit == Exit::Code(0) {
        return Ok(());
    }
    let program = interpreter.program.display();
    let fault = Error::environment(format!("{program} cannot make a virtual environment"));
    Err(logs::with_output(fault, log).hint("install its `venv` module, or activate another Python"))
}

/// Whether the project uses Python at all.
fn is_used(executor: &Executor, commit: &Oid) -> bool {
    let tool = pattern!(r"\b(python[0-9.]*|pip3?|pytest|uv|poetry|pdm|hatch|tox|nox)\b");
    let files = executor.git.tree(commit);
    let has_manifest = |name: &&str| {
        let paths = [name.parse(), executor.workspace.join(name)];
        paths.iter().flatten().any(|path| files.entry(path).is_some())
    };
    let is_for_python = |runner| matches!(runner, RunnerKind::Pytest | RunnerKind::Unittest);
    executor.config.all_suites().any(|(_, suite)| is_for_python(suite.runner))
        || executor.suites.command_lines().any(|(_, line)| tool.is_match(line))
        || MANIFESTS.iter().any(has_manifest)
}
