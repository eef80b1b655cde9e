"""Reports each test of a pytest run to git exec-lead, as lines of JSON.

This file has no assertions, so PYTEST_DONT_REWRITE spares pytest the search for them in each run.
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from collections.abc import Generator
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

HERE = Path(__file__).resolve().parent
ROOT = Path((HERE / "root").read_text(encoding="utf-8"))
CANARY_FILE = next(HERE.glob("test_*.py"))
VERSION = tuple(int(number) for number in re.findall(r"\d+", pytest.__version__)[:2])

# A pytest that is built from a checkout without tags calls itself 0.1.
if (1,) <= VERSION < (6, 2):
    (HERE / "pytest.old").write_text(pytest.__version__, encoding="utf-8")
    sys.exit(f"git exec-lead needs pytest 6.2 or later, and this is {pytest.__version__}")


def write(*events: dict[str, Any]) -> None:
    handle, _ = tempfile.mkstemp(suffix=".jsonl", dir=HERE)
    with open(handle, "w", encoding="utf-8") as report:
        report.writelines(json.dumps(event) + "\n" for event in events)


def load_import_hook() -> None:
    """Loads the lead's hook that makes Python import the project from the worktree, unless it is
    loaded. A script around pytest may have dropped it by setting a PYTHONPATH of its own."""
    folder = os.environ.get("EXEC_LEAD_PYTHON_HOOK")
    if folder and not any(type(finder).__name__ == "TreeFinder" for finder in sys.meta_path):
        inherited = os.environ.get("PYTHONPATH")
        os.environ["PYTHONPATH"] = f"{folder}:{inherited}" if inherited else folder
        file = Path(folder, "sitecustomize.py")
        exec(compile(file.read_bytes(), file, "exec"), {"__file__": str(file)})  # noqa: S102


def file_with_syntax_error(error: BaseException | None) -> str | None:
    """The file with the syntax error that led to `error`, if one did."""
    for _ in range(20):
        if isinstance(error, SyntaxError):
            return error.filename
        error = error and (error.__cause__ or error.__context__)
    return None


def read_lines(name: str) -> set[str]:
    file = HERE / name
    return set(file.read_text(encoding="utf-8").splitlines()) if file.exists() else set()


def file_and_name(config: pytest.Config, nodeid: str) -> tuple[str, str]:
    file, _, name = nodeid.partition("::")
    return os.path.normpath(config.rootpath / file), name


def select(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Drops the tests that are not selected. Every file has been imported by then, so the side
    effects that the selected tests may rely on have happened."""
    files, names = read_lines("selected"), read_lines("names")

    def is_wanted(item: pytest.Item) -> bool:
        file, name = file_and_name(config, item.nodeid)
        return file in files and (not names or re.split(r"[\[/]", name)[0] in names)

    if files:
        items[:] = filter(is_wanted, items)


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.events: list[dict[str, Any]] = []
        self.unfinished: set[str] = set()
        self.session: pytest.Session | None = None

    def add(self, event: str, nodeid: str, **more: object) -> None:
        file, name = file_and_name(self.config, nodeid)
        self.events.append({"event": event, "file": file, "name": name, **more})

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.when != "collect" or not call.excinfo:
            return
        file = file_with_syntax_error(call.excinfo.value)
        if file:
            self.events.append({"event": "unparsed", "file": file})

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.add("broken", report.nodeid)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.session = session
        self.unfinished = {item.nodeid for item in session.items}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self.unfinished.discard(report.nodeid)
        # pytest-rerunfailures and pytest-retry give these outcomes to a try that failed.
        if str(report.outcome) in ("rerun", "retried"):
            self.add("retried", report.nodeid)
        if report.outcome not in ("failed", "skipped") and not (
            report.passed and report.when == "call"
        ):
            return
        if CANARY_FILE.stem not in report.nodeid:
            self.add("test", report.nodeid, outcome=report.outcome)
            # `--maxfail` would count the canaries too.
            if report.failed and self.session and (HERE / "stop").exists():
                self.session.shouldfail = "one failure is enough"
        else:
            self.events.append({"event": "canary", "outcome": report.outcome})
            # Whoever reads the output should see only the failures of the project's tests.
            report.outcome, report.longrepr = "passed", None

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        complete = exitstatus in (0, 1, 5) and not self.unfinished
        write(*self.events, {"event": "end", "complete": complete})
        if complete:
            # The report holds the failures, and `pytest a && pytest b` must go on to b.
            session.exitstatus = pytest.ExitCode.OK


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure":
        file = file_with_syntax_error(error)
        culprit = [{"event": "unparsed", "file": file}] if file else []
        write({"event": "broken", "file": str(ROOT)}, *culprit, {"event": "end", "complete": True})


@pytest.hookimpl(trylast=True)
def pytest_configure(config: pytest.Config) -> None:
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(config))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, items: list[pytest.Item]
) -> Generator[None, Any, None]:
    # If a test starts pytest itself, that run must not be reported.
    os.environ["PYTEST_PLUGINS"] = (
        os.environ.get("PYTEST_PLUGINS", "").replace(__name__, "").strip(",")
    )
    if not os.environ["PYTEST_PLUGINS"]:
        del os.environ["PYTEST_PLUGINS"]
    yield
    select(session.config, items)
    if items:
        # pytest 6 takes a path of its own kind, under another name.
        place: dict[str, Any] = (
            {"path": CANARY_FILE}
            if VERSION >= (7,)
            else {"fspath": import_module("py").path.local(CANARY_FILE)}
        )
        canaries = pytest.Module.from_parent(session, nodeid=CANARY_FILE.name, **place)
        for canary in session.genitems(canaries):
            # Nobody reads why a canary failed, and pytest is slow to put that into words.
            canary.repr_failure = lambda *_, **__: ""  # type: ignore[method-assign]
            items.append(canary)


load_import_hook()
