"""Time every command, format and interface on one model, and on many copies of it side by side.

usage: wide.py [--copies N] [--runs N] [--only WORD] [MODEL.onnx]
needs: onnx, openvino, GNU time; in build/, the targets regraft, regraft_embedded and regraft_python

The default model is one that no rule was written for, which make_other_models.py exports into the lab.
Times are processor time, the best of N. Growth is from a tenth as many copies, so about 10 or less is linear.
"""

import argparse
import math
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import onnx
from measuring import cost_of
from onnx import compose, numpy_helper
from python_overhead import BUILD, regraft

from judges import ir

LAB = Path(os.environ.get("REGRAFT_LAB", Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "regraft-lab")))
RULES = BUILD.parent / "rules"


def default_model() -> Path:
    model = LAB / "other" / "deberta.onnx"
    if not model.exists():
        script = Path(__file__).with_name("make_other_models.py")
        subprocess.run([LAB / "export/bin/python", script, model.parent, model.stem], check=True, capture_output=True)
    return model


def side_by_side(model: onnx.ModelProto, copies: int) -> onnx.ModelProto:
    """Each copy has inputs and weights of its own, so that the copies are not merged."""
    whole = onnx.ModelProto(ir_version=model.ir_version, opset_import=model.opset_import)
    for copy in range(copies):
        graph = compose.add_prefix_graph(model.graph, f"{copy}/")
        for weight in graph.initializer:
            if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) > 0:
                weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight) * (1 + copy / 1024), weight.name))
        whole.graph.MergeFrom(graph)
    return whole


@dataclass
class Input:
    """A model in every format."""

    proto: onnx.ModelProto
    folder: Path

    @cached_property
    def onnx(self) -> Path:
        self.folder.mkdir()
        onnx.save(self.proto, self.folder / "in.onnx")
        return self.folder / "in.onnx"

    def file(self, extension: str) -> Path:
        path = self.onnx.with_suffix(f".{extension}")
        if extension == "xml" and not path.exists():
            ir.save(ir.core.read_model(self.onnx), path)
        if not path.exists():
            subprocess.run(convert(self.onnx, path), check=True, capture_output=True)
        return path


Command = list[str | Path]
# Gets an input and an empty folder. Gives a command to run, or a function to call in this process.
Work = Callable[[Input, Path], Command | Callable[[], object]]


def cli(*arguments: str | Path) -> Command:
    return [BUILD / "regraft", *arguments]


def convert(source: Path, target: Path) -> Command:
    return cli("run", source, "-o", target, "--pipeline", "none")


def run(*flags: str, extension: str = "onnx") -> Work:
    return lambda model, out: cli("run", model.file(extension), "-o", out / f"out.{extension}", *flags)


def writing(extension: str) -> Work:
    return lambda model, out: convert(model.onnx, out / f"out.{extension}")


def reading(extension: str) -> Work:
    return lambda model, out: convert(model.file(extension), out / "out.onnx")


WORKS: dict[str, Work] = {
    "`run`": run(),
    "`run --opset 23`": run("--opset", "23"),
    "`run --report`": run("--report", "report.html"),
    "`run --trace`": run("--trace"),
    "`run` on OpenVINO": run(extension="xml"),
    "`match`": lambda model, _: cli("match", "Add(MatMul(x, w), bias)", model.onnx),
    "`explain`": lambda model, _: cli("explain", "fold_scale_into_matmul", model.onnx),
    "`show`": lambda model, _: cli("show", model.onnx),
    "`show --dot`": lambda model, _: cli("show", model.onnx, "--dot"),
    "ONNX to ONNX": writing("onnx"),
    "OpenVINO to OpenVINO": run("--pipeline", "none", extension="xml"),
    "ONNX to YAML": writing("yaml"),
    "YAML to ONNX": reading("yaml"),
    "ONNX to JSON": writing("json"),
    "JSON to ONNX": reading("json"),
    "ONNX to text": writing("graph"),
    "text to ONNX": reading("graph"),
    "C++": lambda model, out: [BUILD / "regraft_embedded", model.onnx, out / "out.onnx"],
    "Python, path": lambda model, out: lambda: regraft.optimize(model.onnx, out / "out.onnx"),
    "Python, ModelProto": lambda model, _: lambda: regraft.optimize(model.proto),
}
# `verify` reads rules and no model: one short file, and one long one.
VERIFIED = [RULES / "examples/conv_leaky_relu.rules", RULES / "onnx/reshapes.rules"]


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(work: Work, model: Input, runs: int) -> tuple[float, str]:
    """Milliseconds, and for a command its megabytes at the peak."""
    best, megabytes, out = math.inf, "", model.onnx.parent / "out"
    for _ in range(runs):
        out.mkdir()
        task = work(model, out)
        start = processor_seconds()
        if callable(task):
            task()
        else:
            megabytes = f"{cost_of(task, cwd=out).megabytes:.0f}"
        best = min(best, processor_seconds() - start)
        shutil.rmtree(out)
    return 1000 * best, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", nargs="?", type=Path, help="an ONNX file without functions")
    parser.add_argument("--copies", type=int, default=40)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", metavar="WORD", help="the rows with this in their name, after `run`")
    args = parser.parse_args()
    path = args.model or default_model()
    proto = onnx.load(path)
    counts = {"small": 1, "tenth": max(args.copies // 10, 1), "large": args.copies}
    print(f"{path.stem} has {len(proto.graph.node)} nodes. The large input is {args.copies} copies of it.\n")
    print("| work | small, ms | large, ms | large / `run` | growth | large, MB |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = [Input(side_by_side(proto, count), Path(scratch, name)) for name, count in counts.items()]
        plain_run = 0.0
        for name, work in WORKS.items():
            if plain_run and args.only not in name:
                continue
            (small, _), (tenth, _), (large, megabytes) = (measure(work, model, args.runs) for model in inputs)
            plain_run = plain_run or large
            row = f"{small:.0f} | {large:.0f} | {large / plain_run:.2f} | {large / tenth:.1f} | {megabytes}"
            print(f"| {name} | {row} |", flush=True)
        if args.only in "`verify`":
            (small, _), (large, megabytes) = (
                measure(lambda *_, rules=rules: cli("verify", rules), inputs[0], runs=1) for rules in VERIFIED
            )
            print(f"| `verify`, a short and a long file | {small:.0f} | {large:.0f} | | | {megabytes} |")


if __name__ == "__main__":
    main()
