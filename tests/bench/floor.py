"""Hold runs that have next to nothing to do against what cannot be avoided: starting, and copying the file.

usage: floor.py [--runs N] [MODEL.onnx ...]    by default the benchmark models of 100 MB or more
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from compare import data_files
from measuring import BUILD, REGRAFT, cost_of, print_table

TINY = BUILD.parent / "examples" / "conv_block.onnx"
LARGE = 100 * 10**6


def files_of(model: Path) -> list[Path]:
    return [model, *map(Path, data_files(model))]


def race(runs: int, folder: Path, *commands: list[str | Path]) -> list[float]:
    """The least time of each. They take turns, and each starts with an empty folder."""

    def seconds_of(command: list[str | Path]) -> float:
        shutil.rmtree(folder)
        folder.mkdir()
        return cost_of(command).seconds

    return [min(each) for each in zip(*([seconds_of(command) for command in commands] for _ in range(runs)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    known = sorted(Path(os.environ["REGRAFT_LAB"], "models").glob("*.onnx"))
    models = args.models or [each for each in known if sum(file.stat().st_size for file in files_of(each)) >= LARGE]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for model in models:
            only_copy: list[str | Path] = [REGRAFT, "run", model, "-o", folder / model.name, "--pipeline", "none"]
            ours, copy = race(args.runs, folder, only_copy, ["cp", "--reflink=never", *files_of(model), folder])
            rows.append([model.stem, f"{ours:.3f}", f"{copy:.3f}", f"{ours / copy:.2f}×"])
        run: list[str | Path] = [REGRAFT, "run", TINY, "-o", folder / TINY.name]
        tiny, python = race(4 * args.runs, folder, run, [sys.executable, "-c", "import onnx"])
    print_table(["model", "`--pipeline none`, s", "`cp`, s", "ratio"], rows)
    print(f"\nA tiny model takes {1000 * tiny:.1f} ms, and `import onnx` {python / tiny:.0f} times as long.")


if __name__ == "__main__":
    main()
