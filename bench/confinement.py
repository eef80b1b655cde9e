"""What confinement adds to the start of a command."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import project
from project import LEAD
from timing import Cost, Row, medians, shown, timed

CHECKS = 200
MOST_SECONDS = 0.005


def furnish(home: Path) -> None:
    """Hiding a folder costs a rule for each of its neighbours, so this home is a crowded one."""
    for number in range(100):
        for folder in (".", ".config", ".cache", ".local/share"):
            (home / folder / f"entry-{number}").mkdir(parents=True)
    for store in (".ssh/id", ".aws/credentials", ".config/gh/hosts.yml", ".local/share/keyrings/a"):
        project.write(home / store, "made-up\n")
    project.write(home / ".npmrc", "//index.invalid/:_authToken=made-up\n")
    (home / ".cache/git-exec-lead").mkdir()


def start(folder: Path) -> Iterator[Row]:
    furnish(folder / "home")
    checks = "[checks]\n" + "".join(f"check-{number} = 'true'\n" for number in range(CHECKS))
    for enabled in ("true", "false"):
        settings = f"{checks}[confine]\nenabled = {enabled}"
        project.make(folder / enabled, project.graph(1, 1), more=settings)

    def doctor(enabled: str) -> Cost:
        os.chdir(folder / enabled)
        return timed(f"env -u XDG_CACHE_HOME HOME={folder}/home {LEAD} doctor")

    costs = medians(9, partial(doctor, "true"), partial(doctor, "false"))
    confined, free = (it.seconds / CHECKS for it in costs)
    added = confined - free
    yield Row("a command, confined", "not confined", shown(confined, free), confined / free)
    yield Row("what confinement adds to it", "5 ms", shown(added), added / MOST_SECONDS, at_most=1)
