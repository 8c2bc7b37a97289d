"""What the benchmarks share: interleaved timing of whole processes, and the third-party data."""

from __future__ import annotations

import compileall
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Mapping, NamedTuple, Sequence

ROOT = Path(__file__).parent.parent
RELEASE = "3228cec"
# A child's peak memory starts from its parent's, so a bare interpreter launches and measures it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mib:.0f} MiB"


def data() -> Path:
    if "LEXSCORE_TEST_DATA" not in os.environ:
        sys.exit("Set LEXSCORE_TEST_DATA to the folder of third-party data; see docs/development.md.")
    return Path(os.environ["LEXSCORE_TEST_DATA"])


def speeches(scratch: Path) -> Path:
    """The State of the Union addresses, unpacked."""
    shutil.unpack_archive(data() / "change" / "sotu.tar.xz", scratch, filter="data")
    return scratch / "sotu"


def lexscore(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "lexscore", *arguments]


def released(scratch: Path) -> list[object]:
    """The start of a command that runs Python on the last release, taken from this clone's history."""
    archive, folder = scratch / "released.zip", scratch / "released"
    subprocess.run(
        ["git", "archive", "-o", archive, RELEASE, "scoring_program", "toolkit"], cwd=ROOT, check=True
    )
    shutil.unpack_archive(archive, folder)
    compileall.compile_dir(folder, quiet=1)
    return ["env", f"PYTHONPATH={folder / 'scoring_program'}:{folder / 'toolkit'}", sys.executable]


def with_release(
    name: str, arguments: Sequence[object], old: Sequence[object]
) -> dict[str, Sequence[object]]:
    """A command in both versions. `{}` in an argument becomes a name for each, so that outputs stay apart."""

    def filled(version: str) -> list[str]:
        return [str(argument).replace("{}", version) for argument in arguments]

    return {name: lexscore(*filled("new")), f"{name}, released": [*old, "-m", "lexscore", *filled("old")]}


def cost(command: Sequence[object]) -> Cost:
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def interleaved(commands: Mapping[str, Sequence[object]], rounds: int) -> dict[str, Cost]:
    """The median time and the highest memory of each command, run in turns."""
    for folder in ("scoring_program", "toolkit"):  # As installing does.
        compileall.compile_dir(ROOT / folder, quiet=1)
    runs = [{name: cost(command) for name, command in commands.items()} for _ in range(rounds)]
    costs = {
        name: Cost(statistics.median(run[name].seconds for run in runs), max(run[name].mib for run in runs))
        for name in commands
    }
    for name, measured in costs.items():
        print(f"{name}: {measured}", flush=True)
    return costs


def ratio(costs: Mapping[str, Cost], first: str, second: str, target: str = "") -> None:
    measured = costs[first].seconds / costs[second].seconds
    print(f"  {first} / {second} = {measured:.2f}", f"(target: {target})" if target else "", flush=True)
