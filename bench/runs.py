"""Whole runs beside `make`, and the cost of a lead that waits."""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import project
from project import HANDOFF, LEAD, REVIEW_SECONDS, Task
from timing import Row, shown, timed


def small(folder: Path) -> Iterator[Row]:
    tasks = project.graph(16, 6)
    yield from beside_make(folder / "both", tasks, slots=5, at_most=1.03)
    tasks = [replace(task, sleeps=(0, task.sleeps[1])) for task in tasks]
    yield from beside_make(folder / "one", tasks, slots=5, at_most=1.03)


def large(folder: Path) -> Iterator[Row]:
    return beside_make(folder, project.graph(200, 6), slots=16, at_most=1.10)


def beside_make(folder: Path, tasks: list[Task], slots: int, at_most: float) -> Iterator[Row]:
    rules = [f"all: {' '.join(task.id for task in tasks)}\n\tsleep {REVIEW_SECONDS}\n"]
    for task in tasks:
        sleeps = "".join(f"\tsleep {seconds}\n" for seconds in task.sleeps)
        rules.append(f"{task.id}: {' '.join(task.needs)}\n{sleeps}")
    project.write(folder / "Makefile", "".join(rules))
    make = timed(f"make -j{slots} -C '{folder}'").seconds
    project.make(folder / "repo", tasks)
    lead = timed(f"{LEAD} run {HANDOFF} --jobs {slots}").seconds

    work = f"a run of {len(tasks)} tasks on {slots} slots"
    if not any(task.sleeps[0] for task in tasks):
        work += ", in which only the implementer takes time"
    yield Row(work, f"`make -j{slots}`", shown(lead, make), lead / make, at_most=at_most)
    waves = with_barriers(tasks, slots)
    yield Row(work, "a barrier after each wave (computed)", shown(lead, waves), lead / waves)


def with_barriers(tasks: list[Task], slots: int) -> float:
    """The seconds that a run would take if each level waited for all of the level before it."""
    total = REVIEW_SECONDS
    for _, wave in groupby(tasks, key=lambda task: task.level):
        ends = [0.0] * slots
        for task in wave:
            ends[ends.index(min(ends))] += sum(task.sleeps)
        total += max(ends)
    return total


def idle(folder: Path) -> Iterator[Row]:
    watched = 20
    project.make(folder / "repo", project.graph(5, 1, 600, 600))
    words = [LEAD, "run", HANDOFF]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as lead:
        assert lead.stderr
        started = (line for line in lead.stderr if line.endswith(b" started\n"))
        for _ in range(5):
            next(started)
        time.sleep(2)
        before = processor_time(lead.pid)
        time.sleep(watched)
        used = processor_time(lead.pid) - before
        lead.terminate()
        lead.communicate()
    work = "CPU of a lead and its supervisors, with 5 busy members"
    yield Row(work, "the time watched", shown(used, watched), used / watched, at_most=0.001)


def processor_time(process: int) -> float:
    """The processor seconds of a process and all its descendants, as Linux counts them."""
    total = 0.0
    for thread in Path(f"/proc/{process}/task").iterdir():
        total += int((thread / "schedstat").read_text().split()[0]) / 1e9
        total += sum(processor_time(int(it)) for it in (thread / "children").read_text().split())
    return total
