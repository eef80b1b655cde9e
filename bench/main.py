"""Prints the benchmark's rows as a Markdown table. `scripts/bench` starts it."""

import argparse
import os
import platform
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import breaks
import commands
import confinement
import large_repository
import memory
import real_projects
import runs
import suite_runs
from timing import Row

GROUPS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "small-run": runs.small,
    "large-run": runs.large,
    "idle": runs.idle,
    "commands": commands.beside_git_and_backlog,
    "scale": commands.scale,
    "large-suite": memory.large_suite,
    "hook": large_repository.hook,
    "worktree": large_repository.worktree,
    "confinement": confinement.start,
    "slow-suite": suite_runs.slow,
    "real-suite": suite_runs.real,
    "real-crate": real_projects.rust,
    "real-npm": real_projects.npm,
    "breaks": breaks.cost,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("groups", nargs="*", help=", ".join(GROUPS))
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}; there are {', '.join(GROUPS)}")

    git = subprocess.check_output(["git", "--version"], text=True).strip()
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {git}\n")
    print("| work | beside | measured | ratio | target |\n|---|---|---|---|---|")
    for name in arguments.groups or GROUPS:
        with tempfile.TemporaryDirectory(prefix="exec-lead-bench-") as scratch:
            folder = Path(scratch).resolve()
            (folder / "gitconfig").write_text(
                "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
            )
            os.environ.update(
                GIT_CONFIG_GLOBAL=str(folder / "gitconfig"),
                EXEC_LEAD_WORKTREES=str(folder / "worktrees"),
                SIDE=str(folder),
                RELEASES=str(arguments.releases),
            )
            for row in GROUPS[name](folder):
                print(row, flush=True)
            os.chdir("/")


if __name__ == "__main__":
    main()
