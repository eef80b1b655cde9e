"""The pre-commit hook and the pool of worktrees, in a repository of 20,000 files."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import project
from project import HANDOFF, LEAD
from timing import Cost, Row, medians, shown, timed


def make_large(folder: Path) -> None:
    """Makes a project of 20,000 files, and changes to its folder."""
    project.make(folder / "repo", project.graph(6, 6, 0.5, 0.5))
    for number in range(20_000):
        project.write(f"lib/{number // 1000}/{number // 50}/{number}.txt", f"{number}\n" * 200)
    project.commit()
    timed("git gc --quiet")
    # Git reads a file anew on each call for as long as its time equals that of the index.
    time.sleep(2)
    timed("git update-index --refresh")


def hook(folder: Path) -> Iterator[Row]:
    make_large(folder)
    timed(f"{LEAD} hooks install")
    turns = count()

    def commit(command: str) -> Cost:
        project.write("notes.txt", f"turn {next(turns)}\n")
        timed("git add notes.txt")
        return timed(f"git {command} --quiet --message=Note")

    # Git reads its index again after any hook, so an empty one shows what no hook can go below.
    project.write(folder / "hooks/pre-commit", "#!/bin/sh\n")
    (folder / "hooks/pre-commit").chmod(0o755)
    commands = ("commit", "commit --no-verify", f"-c core.hooksPath='{folder}/hooks' commit")
    costs = medians(60, *(partial(commit, it) for it in commands))
    hooked, plain, empty = (it.seconds for it in costs)
    work = "`git commit` with the hook, 20,000 files"
    yield Row(work, "no hook", shown(hooked, plain), hooked / plain, at_most=1.15)
    yield Row(work, "a hook that does nothing", shown(hooked, empty), hooked / empty)


def worktree(folder: Path) -> Iterator[Row]:
    make_large(folder)
    turns = count()
    (add,) = medians(5, lambda: timed(f"git worktree add --detach '{folder}/added-{next(turns)}'"))
    logged = os.environ | {"RUST_LOG": "git_exec_lead::engine::exec::setup=debug", "NO_COLOR": "1"}
    run = subprocess.run([LEAD, "run", HANDOFF], env=logged, capture_output=True, check=True)
    reused = re.findall(r"ready is_new=false seconds=([\d.]+)", run.stderr.decode())
    ready = statistics.median(map(float, reused))
    beside = "getting a pooled worktree ready"
    work = "`git worktree add`, 20,000 files"
    yield Row(work, beside, shown(add.seconds, ready), add.seconds / ready, at_least=5)
