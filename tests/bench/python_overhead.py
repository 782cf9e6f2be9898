"""Times the Python package against the command, both as `./dev test` leaves them in build/.

The kinds of run take turns, and each figure is the fastest of its kind, in milliseconds.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import onnx

BUILD = Path(__file__).resolve().parents[2] / "build"
sys.path.insert(0, str(BUILD / "python"))
import regraft  # noqa: E402


def measure(path: Path, output: Path, runs: int) -> dict[str, float]:
    proto, result = onnx.load(path), regraft.optimize(path.read_bytes())
    command = [str(part) for part in (BUILD / "regraft", "run", path, "-o", output)]
    kinds: dict[str, Callable[[], object]] = {
        "command": lambda: subprocess.run(command, check=True, capture_output=True),
        "path": lambda: regraft.optimize(path, output),
        "protobuf": lambda: (len(proto.SerializeToString()), onnx.ModelProto.FromString(result)),
        "proto": lambda: regraft.optimize(proto),
    }
    times: dict[str, list[float]] = {kind: [] for kind in kinds}
    for _ in range(runs):
        for kind, work in kinds.items():
            start = time.perf_counter()
            kept = work()
            times[kind].append(1000 * (time.perf_counter() - start))
            del kept
            output.unlink(missing_ok=True)
    return {kind: min(each) for kind, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="ONNX files without external data")
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    print("| model | command | path | path / command | protobuf | ModelProto | (ModelProto - protobuf) / command |")
    with tempfile.TemporaryDirectory() as folder:
        for path in args.models:
            command, by_path, protobuf, proto = measure(path, Path(folder, "out.onnx"), args.runs).values()
            print(
                f"| {path.stem} | {command:.0f} | {by_path:.0f} | {by_path / command:.2f} "
                f"| {protobuf:.0f} | {proto:.0f} | {(proto - protobuf) / command:.2f} |"
            )


if __name__ == "__main__":
    main()
