"""Reports each test of a unittest run to git exec-lead, in the same lines of JSON as for pytest."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
import traceback
import unittest
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
# The methods by which a result hears of a test, and the outcome that each stands for.
OUTCOMES = {
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
}
SYNTAX_ERROR = re.compile(
    r'File "(.+)", line \d+\n(?: {4}.*\n)*(?:Syntax|Indentation|Tab)Error: .*\s*\Z'
)
run_suite = unittest.TestSuite.run


class Canaries(unittest.TestCase):
    """Tests that must fail. They run last, after any tampering by the code under test."""

    def test_equal(self) -> None:
        self.assertEqual(1, 2)

    def test_equal_texts(self) -> None:
        self.assertEqual("a", "b")

    def test_equal_lists(self) -> None:
        self.assertEqual([1], [2])

    def test_true(self) -> None:
        self.assertTrue(len(""))

    def test_in(self) -> None:
        self.assertIn(1, [])

    def test_raises(self) -> None:
        self.assertRaises(ValueError, len, "")

    def test_part(self) -> None:
        with self.subTest():
            self.fail()

    def test_doctest(self) -> None:
        doctest = sys.modules.get("doctest")
        self.assertTrue(doctest and doctest.OutputChecker().check_output("1\n", "2\n", 0))


class Unloaded(unittest.TestCase):
    """Stands for a name on the command line that could not be loaded."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__()
        self.name = name
        self.message = message

    def runTest(self) -> None:
        raise ImportError(f"Failed to import test module: {self.name}\n{self.message}")


def read_lines(name: str) -> set[str]:
    path = os.path.join(HERE, name)
    if not os.path.exists(path):
        return set()
    with open(path, encoding="utf-8") as file:
        return set(file.read().splitlines())


def tests_in(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for each in suite:
            yield from tests_in(each)
    elif suite is not None:
        yield suite


def load_failure(test: Any) -> tuple[str, str] | None:
    """If `test` stands for something that did not load: its dotted name, and the error."""
    if isinstance(test, Unloaded):
        return test.name, test.message
    if type(test).__name__ == "_FailedTest":
        return test._testMethodName, str(test._exception)
    return None


def path_of(name: str) -> str:
    """The file or folder of the module that the dotted `name` is, or is in."""
    parts = name.split(".")
    while parts:
        for folder in sys.path:
            stem = os.path.abspath(os.path.join(folder, *parts))
            for path in (stem + ".py", stem):
                if os.path.exists(path):
                    return path
        parts.pop()
    return os.getcwd()


def file_and_name(test: Any) -> tuple[str, str]:
    """A test's file is the one that defines its class, if that has the name of a test file.
    Otherwise it is the one that the test was loaded from."""
    examples = getattr(test, "_dt_test", None)
    loaded_from = getattr(test, "_exec_lead_file", None)
    if examples:
        return os.path.abspath(examples.filename or loaded_from or ""), examples.name
    if isinstance(test, unittest.FunctionTestCase):
        return os.path.abspath(loaded_from or ""), test.id()
    kind = type(test)
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    if loaded_from and not re.search(r"/(test_[^/]*|[^/]*_test)\.py$", file):
        file = loaded_from
    method = getattr(test, "_testMethodName", "runTest")
    return os.path.abspath(file), f"{kind.__name__}::{method}"


def is_switched_off(test: Any) -> bool:
    """Whether a decorator skips `test`, or expects it to fail."""
    method = getattr(test, getattr(test, "_testMethodName", ""), None)
    marks = ("__unittest_skip__", "__unittest_expecting_failure__")
    return any(getattr(holder, mark, False) for holder in (test, method) for mark in marks)


def select(suite: Any, files: set[str], names: set[str]) -> None:
    """Drops the tests that are not selected. Every file has been imported by then, so the side
    effects that the selected tests may rely on have happened."""
    kept = []
    for each in suite:
        if isinstance(each, unittest.BaseTestSuite):
            select(each, files, names)
        elif not load_failure(each):
            file, name = file_and_name(each)
            if file not in files or (names and re.split(r"[\[/]", name)[0] not in names):
                continue
        kept.append(each)
    suite._tests = kept


def listen(result: Any, hear: Callable[[Any, str], None]) -> None:
    """Has `result` tell `hear` of each test and its outcome. A subtest counts as its test."""

    def wrap(method: str) -> Callable[..., Any]:
        original = getattr(result, method)

        def add(test: Any, *details: Any) -> Any:
            is_passed_subtest = method == "addSubTest" and details[1] is None
            if not is_passed_subtest:
                is_subtest = type(test).__name__ == "_SubTest"
                hear(test.test_case if is_subtest else test, OUTCOMES[method])
            return original(test, *details)

        return add

    for method in OUTCOMES:
        if hasattr(result, method):
            setattr(result, method, wrap(method))


class Recorder:
    """Collects the events of one run."""

    is_running = False
    has_reported = False

    def __init__(self, suite: unittest.TestSuite) -> None:
        self.events: list[dict[str, Any]] = []
        # The place of each test, under the names by which a failed fixture refers to it.
        self.places: dict[str, list[tuple[str, str]]] = {}
        self.switched_off: set[tuple[str, str]] = set()
        for test in tests_in(suite):
            kind = type(test)
            place = file_and_name(test)
            for owner in (kind.__module__, f"{kind.__module__}.{kind.__qualname__}"):
                self.places.setdefault(owner, []).append(place)
            if is_switched_off(test):
                self.switched_off.add(place)

    def add_test(self, file: str, name: str, outcome: str) -> None:
        self.events.append({"event": "test", "file": file, "name": name, "outcome": outcome})

    def hear(self, test: Any, outcome: str) -> None:
        failure = load_failure(test)
        if failure:
            self.events.append({"event": "broken", "file": path_of(failure[0])})
            culprit = SYNTAX_ERROR.search(failure[1])
            if culprit:
                self.events.append({"event": "unparsed", "file": os.path.abspath(culprit[1])})
        elif type(test).__name__ == "_ErrorHolder":
            self.hear_of_fixture(test.id(), outcome)
        elif type(test).__name__ != "ModuleSkipped":
            self.add_test(*file_and_name(test), outcome)

    def hear_of_fixture(self, description: str, outcome: str) -> None:
        """`description` is of the form `setUpClass (module.Class)`."""
        fixture, _, owner = description.rstrip(")").partition(" (")
        for file, name in self.places.get(owner, []):
            if fixture.startswith("setUp"):
                is_off = (file, name) in self.switched_off
                self.add_test(file, name, "skipped" if is_off else outcome)
            elif outcome == "failed":
                self.events.append({"event": "broken", "file": file})

    def run_canaries(self) -> None:
        result = unittest.TestResult()
        listen(result, lambda _, it: self.events.append({"event": "canary", "outcome": it}))
        names = [name for name in vars(Canaries) if name.startswith("test_")]
        unittest.TestSuite(map(Canaries, names)).run(result)


def run_and_report(suite: unittest.TestSuite, result: Any, debug: bool = False) -> Any:
    """Replaces `TestSuite.run`. Only the outermost suite is reported, which leaves out the suites
    that a test runs itself."""
    if Recorder.is_running or debug:
        return run_suite(suite, result, debug)
    Recorder.is_running = True
    os.environ["EXEC_LEAD_REPORTING"] = "1"
    # The file stays empty, and so incomplete, unless the run comes to its end.
    handle, path = tempfile.mkstemp(suffix=".jsonl", dir=HERE)
    os.close(handle)
    files = read_lines("selected")
    if files:
        select(suite, files, read_lines("names"))
    recorder = Recorder(suite)
    result.failfast = os.path.exists(os.path.join(HERE, "stop"))
    listen(result, recorder.hear)
    run_suite(suite, result)
    recorder.run_canaries()
    events = [*recorder.events, {"event": "end", "complete": not result.shouldStop}]
    with open(path, "w", encoding="utf-8") as report:
        report.writelines(json.dumps(event) + "\n" for event in events)
    os.environ.pop("EXEC_LEAD_REPORTING", None)
    Recorder.is_running = False
    Recorder.has_reported = True
    return result


def install() -> None:
    load_module = unittest.TestLoader.loadTestsFromModule
    load_name = unittest.TestLoader.loadTestsFromName
    run_program = unittest.TestProgram.runTests

    def load_and_mark(loader: Any, module: ModuleType, *more: Any, **named: Any) -> Any:
        suite = load_module(loader, module, *more, **named)
        for test in tests_in(suite):
            if not hasattr(test, "_exec_lead_file"):
                test._exec_lead_file = getattr(module, "__file__", None)
        return suite

    def load_or_stand_in(loader: Any, name: str, module: ModuleType | None = None) -> Any:
        """unittest itself stops at any error but an ImportError, and shortens the name for that."""
        if Recorder.is_running or module is not None:
            return load_name(loader, name, module)
        try:
            suite = load_name(loader, name)
        except unittest.SkipTest:
            return loader.suiteClass()
        except Exception:  # noqa: BLE001
            return loader.suiteClass([Unloaded(name, traceback.format_exc())])
        failures = [load_failure(test) for test in tests_in(suite)]
        if len(failures) == 1 and failures[0] and "." not in failures[0][0]:
            return loader.suiteClass([Unloaded(name, failures[0][1])])
        return suite

    def run_and_succeed(program: unittest.TestProgram) -> None:
        """The report holds the failures, and `unittest a && unittest b` must go on to b."""
        try:
            run_program(program)
        except SystemExit:
            if Recorder.has_reported and not Recorder.is_running:
                sys.exit(0)
            raise

    for owner, method, replacement in [
        (unittest.TestSuite, "run", run_and_report),
        (unittest.TestLoader, "loadTestsFromModule", load_and_mark),
        (unittest.TestLoader, "loadTestsFromName", load_or_stand_in),
        (unittest.TestProgram, "runTests", run_and_succeed),
    ]:
        setattr(owner, method, replacement)


install()
