"""How often a run needs the whole suite, and what a slow one costs."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import project
from project import HANDOFF, LEAD, REVIEW_SECONDS, Task
from timing import Row, shown, timed

# A pytest plugin that logs each run of the whole suite, which is one that leaves out no test file.
COUNTER = """import os, pathlib
seen = set()
def pytest_collectreport(report):
    seen.update([report.nodeid] * report.failed)
def pytest_runtest_logstart(nodeid):
    seen.add(nodeid.split("::")[0])
def pytest_sessionfinish():
    if seen >= set(map(str, pathlib.Path().glob("tests/test_*.py"))):
        with open(os.environ["SIDE"] + "/whole", "a") as log:
            log.write("run\\n")
"""
PYTEST = """runner = "pytest"\ncommand = 'PYTHONPATH="src:$SIDE" python3 -m pytest -p counter'"""

# Members that copy in a published release's tests and code.
COPIER = """case $EXEC_LEAD_ROLE in
test-implementer) rm -rf tests && cp -R "$RELEASES/cachetools-$EXEC_LEAD_TASK/tests" . ;;
implement-plan) rm -rf src && cp -R "$RELEASES/cachetools-$EXEC_LEAD_TASK/src" . ;;
*) echo 'status: PASS' >"$EXEC_LEAD_RESULT" ;;
esac
"""
# Runs its arguments as a command, and logs the seconds that this took, also if the lead ends it.
TIMED = """TIMEFORMAT="took %R"
trap : TERM
{ time "$@" 2>&3; } 3>&2 2>>"$SIDE/times"
"""


def measure_run(folder: Path) -> tuple[float, float, int]:
    """Runs the item in the current folder.

    Returns the seconds of one suite run, the seconds of the item's run, and how often the item's
    run ran the whole suite, not counting the run at the base.
    """
    project.write(folder / "counter.py", COUNTER)
    suite = timed("env PYTHONPATH=src python3 -B -m pytest -p no:cacheprovider").seconds
    project.write(folder / "whole", "")
    run = timed(f"{LEAD} run {HANDOFF}").seconds
    return suite, run, len((folder / "whole").read_text().split()) - 1


def slow(folder: Path) -> Iterator[Row]:
    for pause, longest, at_most in ((1, 5, 1.0), (12, 2, 0.5)):
        tasks = project.graph(16, 6, 1, longest)
        project.make(folder / f"repo-{pause}", tasks, PYTEST)
        project.write("tests/test_base.py", f"import time\ndef test_it(): time.sleep({pause})\n")
        project.commit()
        suite, run, whole = measure_run(folder)
        case = f"a suite of {suite:.0f} s, members of 1 to {longest} s"
        measured = f"{whole} / {len(tasks)}"
        yield Row(f"whole suites, {case}", "landed tasks", measured, whole / len(tasks), at_most)
        bound = suite + critical_path(tasks) + suite + REVIEW_SECONDS
        yield Row(f"the run, {case}", "its lower bound", shown(run, bound), run / bound, 1.2)


def critical_path(tasks: list[Task]) -> float:
    ends: dict[str, float] = {}
    for task in tasks:
        ends[task.id] = max((ends[need] for need in task.needs), default=0) + sum(task.sleeps)
    return max(ends.values())


def real(folder: Path) -> Iterator[Row]:
    versions = dict.fromkeys(["5.4.0", "5.5.0", "5.5.2", "6.0.0"], "new")
    versions |= dict.fromkeys(["6.1.0", "6.2.0"], "characterize")
    project.repository(folder / "repo")
    shutil.copytree(Path(os.environ["RELEASES"]) / "cachetools-5.3.3", ".", dirs_exist_ok=True)
    project.write(folder / "copier.sh", COPIER)
    project.write(folder / "timed.bash", TIMED)
    project.write(folder / "member.sh", 'bash "$SIDE/timed.bash" sh "$SIDE/copier.sh"\n')
    entries: list[dict[str, object]] = [
        {"id": version, "title": f"Release {version}", "tests": kind, "covers": ["R1"]}
        for version, kind in versions.items()
    ]
    project.hand_over(entries, PYTEST.replace("python3", 'bash "$SIDE/timed.bash" python3'))
    _, run, whole = measure_run(folder)
    case = "cachetools 5.3.3 to 6.2.0"
    yield Row(f"whole suites, {case}", "landed tasks", f"{whole} / 6", whole / len(versions))
    times = [float(it) for it in re.findall(r"took (\S+)", (folder / "times").read_text())]
    beside = f"its {len(times)} commands, one after the other"
    yield Row(f"the run, {case}", beside, shown(run, sum(times)), run / sum(times), at_most=1.15)
