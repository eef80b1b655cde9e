"""Times whole processes, and formats the results."""

import os
import shlex
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    # The processor seconds of the process and of all its descendants.
    processor: float = 0


@dataclass(frozen=True)
class Row:
    """One row of the table: some work, what it is compared with, and the target for the ratio."""

    work: str
    beside: str
    measured: str
    ratio: float
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        target = ""
        if self.at_most is not None:
            target = f"at most {self.at_most:g}"
            if self.ratio > self.at_most:
                target += " (**missed**)"
        if self.at_least is not None:
            target = f"at least {self.at_least:g}"
            if self.ratio < self.at_least:
                target += " (**missed**)"
        return f"| {self.work} | {self.beside} | {self.measured} | {self.ratio:.2f} | {target} |"


def shown(*seconds: float) -> str:
    return " / ".join(f"{it:.1f} s" if it >= 1 else f"{it * 1000:.1f} ms" for it in seconds)


def timed(line: str, exits: int | None = 0) -> Cost:
    """Runs one command in the current folder, with no shell. It must exit with `exits`, if given."""
    words = shlex.split(line)
    with tempfile.TemporaryFile() as errors:
        streams: list[tuple[object, ...]] = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, errors.fileno(), 2),
        ]
        started = time.perf_counter()
        child = os.posix_spawnp(words[0], words, os.environ, file_actions=streams)
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - started
        if exits is not None and os.waitstatus_to_exitcode(status) != exits:
            errors.seek(0)
            raise SystemExit(f"{line} failed:\n{errors.read().decode()[-4000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def medians(rounds: int, *samplers: Callable[[], Cost]) -> list[Cost]:
    """Each sampler's median time and largest memory.

    The samplers take turns, so that all meet the same noise. An extra first round warms them up.
    """
    samples = [[sample() for sample in samplers] for _ in range(rounds + 1)][1:]
    return [
        Cost(statistics.median(it.seconds for it in costs), max(it.megabytes for it in costs))
        for costs in zip(*samples, strict=True)
    ]
