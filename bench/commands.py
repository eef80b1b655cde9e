"""Single commands on large plans: beside git, beside Backlog.md, and at ten times the size."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import project
from project import HANDOFF, LEAD, Task
from timing import Cost, Row, medians, shown, timed

STEPS = ("tracing", "diagnosing", "fixing", "verifying", "documenting", "queued", "complete")
# The last seven leave the state's cached snapshot behind by as many events as it is on average.
EARLIER_CHANGES = 10_007
# The lead syncs each new object and the ref, and with these settings so does git.
SAME_FSYNC = "-c core.fsync=committed,reference -c core.fsyncMethod=fsync"


def timed_in(folder: Path, line: str, exits: int = 0) -> Cost:
    os.chdir(folder)
    return timed(line, exits)


def beside_git_and_backlog(folder: Path) -> Iterator[Row]:
    tasks = project.graph(1000, 20)
    repo = folder / "repo"
    other = folder / "backlog"
    make_backlog(other, tasks)
    project.make(repo, tasks)
    timed(f"{LEAD} intake {HANDOFF}")
    turns = count()

    def change() -> Cost:
        turn = next(turns)
        return timed_in(repo, f"{LEAD} task step it t{turn % 1000} {STEPS[turn % len(STEPS)]}")

    def commit() -> Cost:
        project.write(repo / "notes.txt", f"{next(turns)}\n")
        return timed_in(repo, f"git {SAME_FSYNC} commit --quiet --message=Note notes.txt")

    def edit() -> Cost:
        return timed_in(other, f"backlog task edit 500 --title 'Turn {next(turns)}' --plain")

    for _ in range(EARLIER_CHANGES):
        change()
    status = partial(timed_in, repo, "git status")
    ready = partial(timed_in, repo, f"{LEAD} next it")
    overview = partial(timed_in, repo, f"{LEAD} status it")
    durable = "`git commit` with the same `fsync`"
    # A name, the lead's command, the name of git's, git's, the goal, and Backlog.md's command.
    rows: list[tuple[str, Callable[[], Cost], str, Callable[[], Cost], int, str]] = [
        ("`next`", ready, "`git status`", status, 2, "list --ready"),
        ("`status`", overview, "`git status`", status, 3, "list"),
        ("one state change (`task step`)", change, durable, commit, 2, "edit"),
    ]
    for name, ours, beside, gits, goal, theirs in rows:
        work = f"{name}, 1,000 tasks and 10,000 earlier changes"
        lead, git = (it.seconds for it in medians(100, ours, gits))
        yield Row(work, beside, shown(lead, git), lead / git, at_most=goal)
        listing = partial(timed_in, other, f"backlog task {theirs} --plain")
        slow, lead = (it.seconds for it in medians(9, edit if ours is change else listing, ours))
        yield Row(f"`backlog task {theirs}`", name, shown(slow, lead), slow / lead, at_least=50)


def make_backlog(folder: Path, tasks: list[Task]) -> None:
    """Makes a repository that holds the same tasks for Backlog.md."""
    project.repository(folder)
    timed("backlog init it --defaults --integration-mode none --check-branches false")
    timed("backlog config set remoteOperations false")
    for task in tasks:
        number = int(task.id[1:]) + 1
        needs = [f"TASK-{int(it[1:]) + 1}" for it in task.needs]
        project.write(
            f"backlog/tasks/task-{number} - Give-{task.id}-its-file.md",
            f"---\nid: TASK-{number}\ntitle: Give {task.id} its file\nstatus: To Do\n"
            f"assignee: []\ncreated_date: '2026-01-01'\nlabels: []\ndependencies: {needs}\n---\n",
        )
    project.commit()


def scale(folder: Path) -> Iterator[Row]:
    sizes = [folder / "10000", folder / "1000"]
    for repo in sizes:
        tasks = project.graph(int(repo.name), 20, 0, 0)
        project.make(repo, tasks, more="[appetite]\nattempts = 100")
        shutil.copytree(repo, repo.with_suffix(".new"))
        timed(f"{LEAD} intake {HANDOFF}")

    def in_copy(repo: Path, line: str, exits: int = 0) -> Cost:
        copy = Path(tempfile.mkdtemp(dir=folder)) / "repo"
        shutil.copytree(repo, copy)
        return timed_in(copy, line, exits)

    rows: dict[str, Callable[[Path], Cost]] = {
        "intake": lambda repo: in_copy(repo.with_suffix(".new"), f"{LEAD} intake {HANDOFF}"),
        "`next`": lambda repo: timed_in(repo, f"{LEAD} next it"),
        "`report`": lambda repo: timed_in(repo, f"{LEAD} report it"),
        "scheduling (a run's first 100 attempts)": lambda repo: in_copy(repo, f"{LEAD} run it", 3),
    }
    for name, sample in rows.items():
        large, small = medians(3, *(partial(sample, repo) for repo in sizes))
        work = f"{name}, 10,000 tasks"
        times = shown(large.seconds, small.seconds)
        yield Row(work, "1,000 tasks", times, large.seconds / small.seconds, at_most=10)
        yield Row(work, "200 MB", f"{large.megabytes:.0f} MB", large.megabytes / 200, at_most=1)
