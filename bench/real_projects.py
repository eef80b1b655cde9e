"""What a run costs on a published crate and a published npm package, with their real dependencies."""

import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import project
from project import HANDOFF, LEAD
from timing import Row, shown, timed

TASKS = [f"task{number}" for number in range(8)]

# The members copy in what was prepared for them. One that is challenged adds nothing.
MEMBER = """[ -n "$EXEC_LEAD_TASK" ] || { echo 'status: PASS' >"$EXEC_LEAD_RESULT"; exit; }
[ "$EXEC_LEAD_ATTEMPT" = 1 ] || exit 0
cp -R "$SIDE/work/$EXEC_LEAD_TASK/$EXEC_LEAD_ROLE/." .
"""


@dataclass(frozen=True)
class Real:
    """A project, and a small task for it. In the paths and the texts, NAME stands for the task."""

    release: str
    configuration: str
    # What makes a new checkout ready to test, and what then tests it.
    prepare: str
    suite: str
    # What is left to do for that in a worktree that the lead has made ready.
    finish: str
    test_file: str
    test: str
    code_file: str
    code: str


HEXYL = Real(
    release="hexyl-0.16.0",
    configuration='runner = "cargo"',
    prepare="cargo test --workspace --no-run",
    suite="cargo test --workspace --no-fail-fast",
    finish="cargo test --workspace --no-run",
    test_file="tests/NAME.rs",
    test="#[test]\nfn rows() {\n    assert_eq!([0, 16, 17].map(hexyl::NAME::rows), [0, 1, 2]);\n}\n",
    code_file="src/NAME.rs",
    code="pub fn rows(bytes: u64) -> u64 {\n    bytes.div_ceil(16)\n}\n",
)
FIND_MY_WAY = Real(
    release="find-my-way-9.3.0",
    configuration='runner = "node"\nsetup = "npm ci --no-audit"',
    prepare="npm ci --no-audit",
    suite="node --test",
    finish="true",
    test_file="test/NAME.test.js",
    test="""const { test } = require('node:test')
test('depth', (t) => {
  t.assert.deepEqual(['/a', '/a/b'].map(require('../lib/NAME').depth), [1, 2])
})
""",
    code_file="lib/NAME.js",
    code="exports.depth = function (path) {\n  return path.split('/').length - 1\n}\n",
)


def rust(folder: Path) -> Iterator[Row]:
    unpack(folder, HEXYL, ignored="/target\n")
    # The published manifest lists its tests one by one, and the authors' own finds new ones.
    Path("Cargo.toml.orig").replace("Cargo.toml")
    with open("src/lib.rs", "a") as library:
        for task in TASKS:
            library.write(f"pub mod {task};\n")
            project.write(f"src/{task}.rs", "")
    timed("cargo fetch")
    return measure(folder, HEXYL)


def npm(folder: Path) -> Iterator[Row]:
    unpack(folder, FIND_MY_WAY, ignored="node_modules\n")
    # This writes the lock file, and fills npm's cache, so that nothing measured waits for a download.
    timed("npm install --no-audit")
    shutil.rmtree("node_modules")
    shutil.rmtree(".git/hooks")
    return measure(folder, FIND_MY_WAY)


def unpack(folder: Path, real: Real, ignored: str) -> None:
    project.repository(folder / "repo")
    shutil.copytree(Path(os.environ["RELEASES"]) / real.release, ".", dirs_exist_ok=True)
    project.write(".gitignore", ignored)
    for task in TASKS:
        for role, path, text in work_of(real):
            file = folder / "work" / task / role / path.replace("NAME", task)
            project.write(file, text.replace("NAME", task))


def work_of(real: Real) -> list[tuple[str, str, str]]:
    return [
        ("test-implementer", real.test_file, real.test),
        ("implement-plan", real.code_file, real.code),
    ]


def measure(folder: Path, real: Real) -> Iterator[Row]:
    entries: list[dict[str, object]] = [
        {
            "id": task,
            "title": f"Add {task}",
            "needs": [],
            "files": [real.code_file.replace("NAME", task)],
            "covers": ["R1"],
        }
        for task in TASKS
    ]
    project.hand_over(entries, real.configuration)
    first, by_hand = work_by_hand(folder, real)

    project.write(folder / "member.sh", MEMBER)
    run = timed(f"{LEAD} run {HANDOFF} --jobs 4").processor
    work = f"processor time of 8 tasks on 4 slots, {real.release}"
    beside = "one cold start and suite, plus 16 more suites"
    yield Row(work, beside, shown(run, by_hand), run / by_hand, at_most=1.5)

    further = statistics.median(further_worktree(folder, real, turn) for turn in range(3))
    work = f"a further worktree of {real.release}, ready to test"
    yield Row(work, "the first", shown(further, first), further / first, at_most=0.2)


def work_by_hand(folder: Path, real: Real) -> tuple[float, float]:
    """Makes the same 16 changes in one clone, and runs the suite at the start and after each.

    Returns the seconds until the clone was ready to test, and the processor time of it all.
    """
    costs = [timed(f"git clone --quiet . '{folder}/by-hand'")]
    os.chdir(folder / "by-hand")
    costs.append(timed(real.prepare))
    ready = sum(cost.seconds for cost in costs)
    costs.append(timed(real.suite))
    for task in TASKS:
        for role, _, _ in work_of(real):
            timed(f"cp -R '{folder}/work/{task}/{role}/.' .")
            costs.append(timed(real.suite, exits=None if role == "test-implementer" else 0))
    os.chdir(folder / "repo")
    return ready, sum(cost.processor for cost in costs)


def further_worktree(folder: Path, real: Real, turn: int) -> float:
    """The seconds that a later item's first member waits for its worktree, and then for its build."""
    handoff = Path(HANDOFF).with_name(f"later-{turn}.yaml")
    text = Path(HANDOFF).read_text()
    project.write(handoff, text.replace('"item_id": "it"', f'"item_id": "later-{turn}"'))
    project.commit()
    member = f'bash -c \'TIMEFORMAT=%R; time {real.finish} 2>/dev/null\' 2>"$SIDE/finish"\n'
    project.write(folder / "member.sh", member + 'echo >"$SIDE/done"; exec sleep 600\n')
    os.mkfifo(folder / "done")
    logged = os.environ | {"RUST_LOG": "git_exec_lead::engine::exec::setup=debug", "NO_COLOR": "1"}
    words = [LEAD, "run", str(handoff), "--jobs", "1"]
    with subprocess.Popen(words, env=logged, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as lead:
        (folder / "done").read_text()
        lead.terminate()
        log = lead.communicate()[1].decode()
    (folder / "done").unlink()
    made = re.findall(r"ready is_new=true seconds=([\d.]+)", log)[-1]
    return float(made) + float((folder / "finish").read_text())
