"""What the breaks of changed lines add to a run of a real project, whose members take a minute."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import project
from project import HANDOFF, LEAD
from timing import Row, shown

# A challenge is answered at once and with no change, so that only the lead's own time is measured.
MEMBER = """case $EXEC_LEAD_ROLE in
test-implementer) part=tests ;;
implement-plan) part=src ;;
*) echo 'status: PASS' >"$EXEC_LEAD_RESULT"; exec sleep 60 ;;
esac
[ "$EXEC_LEAD_ATTEMPT" = 1 ] || exit 0
rm -rf $part && cp -R "$RELEASES/$EXEC_LEAD_TASK/$part" . && exec sleep 60
"""
PYTEST = 'runner = "pytest"\ncommand = "PYTHONPATH=src python3 -m pytest"'
# Each project's suite, its first release, and the releases that are its tasks.
PROJECTS = {
    "cachetools": (PYTEST, "5.3.3", ["5.4.0", "5.5.0"]),
    "pico-args": ('runner = "cargo"', "0.3.2", ["0.3.3", "0.3.4"]),
}


def prepare(folder: Path, name: str, max_breaks: int) -> Path:
    suite, first, later = PROJECTS[name]
    root = folder / f"{name}-{max_breaks}"
    project.repository(root)
    shutil.copytree(Path(os.environ["RELEASES"]) / f"{name}-{first}", ".", dirs_exist_ok=True)
    entries: list[dict[str, object]] = [
        {"id": f"{name}-{version}", "title": f"Release {version}", "tests": "auto", "covers": ["R1"]}
        for version in later
    ]
    project.hand_over(entries, suite, f"[breaks]\nmax_breaks = {max_breaks}")
    return root


def run(root: Path) -> tuple[float, int]:
    """How long the item takes, and how many runs of the tests its breaks have taken."""
    started = time.perf_counter()
    done = subprocess.run([LEAD, "run", HANDOFF, "--json"], cwd=root, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    return seconds, json.loads(done.stdout)["suite_runs"].get("of_breaks", 0)


def cost(folder: Path) -> Iterator[Row]:
    project.write(folder / "member.sh", MEMBER)
    roots = [prepare(folder, name, most) for name in PROJECTS for most in (10, 0)]
    # The runs mostly sleep, so all four go on at once.
    with ThreadPoolExecutor(len(roots)) as pool:
        results = list(pool.map(run, roots))
    for name, (broken, runs), (plain, _) in zip(PROJECTS, results[::2], results[1::2], strict=True):
        work = f"two releases of {name}, with {runs} runs of tests for breaks"
        yield Row(work, "no breaks", shown(broken, plain), broken / plain, at_most=1.1)
