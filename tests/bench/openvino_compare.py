"""Run regraft and OpenVINO's own transformations on the same IR files: time, memory, layers left, same outputs.

usage: ./dev python tests/bench/openvino_compare.py [--runs N] [--no-outputs] MODEL.onnx ...
needs: GNU time

Each model is converted by `read_model` and `save_model`, with and without fp16 compression. OpenVINO is charged for
`read_model`, `apply_moc_transformations` and `serialize`, but not for the time or the memory that Python and the
imports take. Regraft is charged for its whole process. Seconds are the best of N.

Regraft's result must keep the interface, state the shapes that OpenVINO infers, and give the same outputs on MODEL.npz.
Under `--pipeline none`, OpenVINO must read the same graph.
"""

import argparse
import math
import os
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measuring import cost_of

from judges import ir, judge

PEER = f"""{ir.WITHOUT_CONVERTER}
import resource, time, openvino
from openvino._offline_transformations import apply_moc_transformations
imports_kb, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
model = openvino.Core().read_model(sys.argv[1])
apply_moc_transformations(model, cf=True)
openvino.serialize(model, sys.argv[2])
print(time.perf_counter() - start, imports_kb)
"""


@dataclass
class Figures:
    seconds: float = math.inf
    peak_mb: float = 0
    file_mb: float = 0
    layers: int = 0

    def __str__(self) -> str:
        return f"{self.seconds:9.3f}{self.peak_mb:9.0f}{self.file_mb:9.1f}{self.layers:8}"


def measure(command: list[str | Path], target: Path, runs: int, is_peer: bool) -> Figures:
    figures = Figures()
    files = (target, target.with_suffix(".bin"))
    for _ in range(runs):
        for file in files:
            file.unlink(missing_ok=True)
        os.sync()  # Otherwise a run waits for the disk to take what was written before it.
        cost = cost_of(command)
        seconds, imports_kb = map(float, cost.stdout.split()) if is_peer else (cost.seconds, 0)
        figures.seconds = min(figures.seconds, seconds)
        figures.peak_mb = cost.megabytes - imports_kb / 1024
    figures.file_mb = sum(file.stat().st_size for file in files) / 2**20
    figures.layers = ir.layer_counts(target).total()
    return figures


def fault(regraft: Path, source: Path, target: Path, feed: Path) -> str | None:
    if ir.interface(source) != ir.interface(target):
        return "inputs or outputs changed"
    feeds = [dict(np.load(feed))]
    if wrong := ir.wrong_port(target) or judge.mismatch(ir.outputs(source, feeds), ir.outputs(target, feeds)):
        return wrong
    failure = judge.optimize(regraft, source, target, "--pipeline", "none")
    return failure or (None if ir.is_same_graph(source, target) else "the empty pipeline changed the graph")


def compare(model: Path, compress: bool, args: argparse.Namespace) -> tuple[Figures, Figures, str | None]:
    with tempfile.TemporaryDirectory() as scratch:
        source, target = ir.save(ir.core.read_model(model), Path(scratch, "in.xml"), compress), Path(scratch, "out.xml")
        theirs = measure([sys.executable, "-c", PEER, source, target], target, args.runs, is_peer=True)
        ours = measure([args.regraft, "run", source, "-o", target], target, args.runs, is_peer=False)
        wrong = None if args.no_outputs else fault(args.regraft, source, target, model.with_suffix(".npz"))
        name = model.stem + (" fp16" if compress else "")
        print(f"{name:27}{ir.layer_counts(source).total():7}{ours}{theirs}  {wrong or ''}", flush=True)
    return ours, theirs, wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--regraft", default="build/regraft", type=lambda path: Path(path).resolve())
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--no-outputs", action="store_true", help="measure, but do not judge the results")
    args = parser.parse_args()
    print(f"{'':34}{'regraft':>35}{'OpenVINO':>35}")
    print(f"{'model':27}{'layers':>7}" + 2 * f"{'seconds':>9}{'peak MB':>9}{'file MB':>9}{'layers':>8}")
    rows = [compare(model, compress, args) for model in args.models for compress in (False, True)]
    for key in ("seconds", "peak_mb", "layers"):
        ratios = [getattr(theirs, key) / getattr(ours, key) for ours, theirs, _ in rows]
        print(f"OpenVINO / regraft, {key}: {statistics.geometric_mean(ratios):.2f} (worst {min(ratios):.2f})")
    sys.exit(any(wrong for _, _, wrong in rows))


if __name__ == "__main__":
    main()
