"""What one run of a command costs."""

import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).parents[2] / "build"
REGRAFT = BUILD / "regraft"
STOPWATCH = BUILD / "regraft_stopwatch"


@dataclass
class Cost:
    seconds: float
    megabytes: float
    stdout: str
    stderr: str


def cost_of(command: Sequence[str | Path], output: Path | None = None, cwd: Path | None = None) -> Cost:
    """Removes `output` first, since replacing a file costs a sync."""
    if output:
        output.unlink(missing_ok=True)
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        timed: list[str | Path] = ["time", "-f%M", "-o", peak.name, *command]
        done = subprocess.run(timed, capture_output=True, text=True, cwd=cwd, check=True)
        return Cost(time.perf_counter() - start, int(peak.read()) / 1024, done.stdout, done.stderr)


def least_cost(runs: int, command: Sequence[str | Path], output: Path | None = None) -> Cost:
    return min((cost_of(command, output) for _ in range(runs)), key=lambda cost: cost.seconds)


def print_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (head, ["---"] + ["--:"] * (len(head) - 1), *rows):
        print("| " + " | ".join(row) + " |")
