"""Run regraft and every installed peer on the same models: time, memory, nodes left, same outputs.

usage: ./dev bench [--tools A,B] [--runs N] [--latency] [--json FILE] [MODEL.onnx ...]
needs: onnx, onnxruntime, GNU time; peers are used when importable (onnxsim, onnxslim, onnxscript, onnxoptimizer)

Seconds cover load, optimize and save, best of N. Peers are not charged for starting Python or for imports;
regraft is charged for its whole process. Outputs are compared on MODEL.npz (or --feed), and again with its
symbolic dimensions one larger and at 1 (unless --fixed-sizes). The `copy` row is the floor: `cp` of the model's files.
--latency adds the result's inference time in ONNX Runtime at its default settings; `copy` gives the original's.
"""

import argparse
import importlib.util
import json
import math
import shlex
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
import onnx
from measuring import cost_of

from judges import judge

SAVE = "onnx.save(m, dst, save_as_external_data=external)"
PEERS = {
    "onnxsim": ("onnxsim", f"m, _ = onnxsim.simplify(src); {SAVE}"),
    "onnxslim": ("onnxslim", "onnxslim.slim(src, dst, save_as_external_data=external)"),
    "onnxoptimizer": ("onnxoptimizer", f"m = onnxoptimizer.optimize(onnx.load(src)); {SAVE}"),
    "onnxscript": (
        "onnxscript.optimizer, onnx_ir",
        """
m = onnx_ir.load(src); onnxscript.optimizer.optimize(m)
onnx_ir.save(m, dst, external_data='out.data' if external else None)""",
    ),
    "ort-basic": (
        "onnxruntime",
        """
o = onnxruntime.SessionOptions(); o.optimized_model_filepath = dst; o.log_severity_level = 4
o.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
o.add_session_config_entry('session.disable_prepacking', '1')
if external: o.add_session_config_entry('session.optimized_model_external_initializers_file_name', 'out.data')
onnxruntime.InferenceSession(src, o, providers=['CPUExecutionProvider'])""",
    ),
}


def installed_peers() -> list[str]:
    return [
        name for name, (modules, _) in PEERS.items() if importlib.util.find_spec(modules.split(",")[0].split(".")[0])
    ]


def data_files(model: Path) -> list[str]:
    tensors = onnx.load(model, load_external_data=False).graph.initializer
    return sorted(
        {
            str(model.parent / entry.value)
            for tensor in tensors
            for entry in tensor.external_data
            if entry.key == "location"
        }
    )


def command(tool: str, source: Path, target: Path, args: argparse.Namespace) -> list[str]:
    data = data_files(source)
    if tool == "regraft":
        return [args.regraft, "run", str(source), "-o", str(target), *shlex.split(args.flags)]
    if tool == "copy":
        return ["cp", "--reflink=never", str(source), *data, str(target.parent)]
    modules, body = PEERS[tool]
    return [
        sys.executable,
        "-c",
        f"import time, onnx, {modules}\n"
        f"src, dst, external = {str(source)!r}, {str(target)!r}, {bool(data)}\n"
        f"start = time.perf_counter()\n{body}\nprint(time.perf_counter() - start)",
    ]


def feeds(model: Path, args: argparse.Namespace) -> list[judge.Feed]:
    given = dict(np.load(args.feed or model.with_suffix(".npz")))
    larger, smallest = dict(given), dict(given)
    for value in onnx.load(model, load_external_data=False).graph.input:
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            if dim.dim_param and value.name in given:
                size = given[value.name].shape[axis]
                larger[value.name] = larger[value.name].take(range(size + 1), axis, mode="wrap")
                smallest[value.name] = smallest[value.name].take([0], axis)
    static = args.fixed_sizes or all(larger[name] is given[name] for name in given)
    return [given] if static else [given, larger, smallest]


def latency_ms(model: Path, feed: judge.Feed) -> float:
    session = judge.session(model, optimized=True, threads=0)
    return 1000 * min(timeit.repeat(lambda: session.run(None, feed), number=1, repeat=15))


def measure(tool: str, model: Path, args: argparse.Namespace) -> dict:
    row: dict = {"model": model.stem, "tool": tool, "seconds": math.inf}
    for run in range(args.runs):
        with tempfile.TemporaryDirectory() as scratch:
            target = Path(scratch, model.name)
            try:
                cost = cost_of(["timeout", str(args.timeout), *command(tool, model, target, args)], cwd=Path(scratch))
            except subprocess.CalledProcessError as failed:
                return row | {"fault": f"exit {failed.returncode}: {failed.stderr.strip()[-100:]!r}"}
            row["seconds"] = min(row["seconds"], float(cost.stdout.split()[-1]) if tool in PEERS else cost.seconds)
            if run == 0:
                row["peak_mb"] = int(cost.megabytes)
                row["file_mb"] = sum(file.stat().st_size for file in Path(scratch).iterdir()) / 2**20
                row["nodes"] = judge.op_counts(target).total()
                row["fault"] = (
                    None
                    if tool == "copy"
                    else judge.fault(
                        model, target, feeds(model, args), args.tolerance, may_upgrade="--opset" in args.flags
                    )
                )
                if args.latency and not row["fault"]:
                    row["run_ms"] = latency_ms(target, feeds(model, args)[0])
    return row


def summarize(rows: list[dict]) -> None:
    """Prints regraft against the best correct peer on each model, as geometric means."""
    ratios: dict[str, list[float]] = {"seconds": [], "peak_mb": [], "nodes": []}
    for ours in (row for row in rows if row["tool"] == "regraft" and not row["fault"]):
        peers = [row for row in rows if row["model"] == ours["model"] and row["tool"] in PEERS and not row["fault"]]
        for key in ratios if peers else ():
            ratios[key].append(min(peer[key] for peer in peers) / ours[key])
    faults = sum(row["tool"] == "regraft" and bool(row["fault"]) for row in rows)
    means = [
        f"{key} {math.prod(values) ** (1 / len(values)):.2f} (worst {min(values):.2f})"
        for key, values in ratios.items()
        if values
    ]
    print(f"best peer / regraft: {', '.join(means) or 'no figures'}; regraft faults: {faults}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=lambda path: Path(path).absolute())
    parser.add_argument("--model-dir", type=Path, default=Path(), help="where to look when no model is named")
    parser.add_argument("--regraft", default="build/regraft", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--flags", default="", help="further arguments for regraft, such as --flags='--opset 23'")
    parser.add_argument("--tools", default=",".join(["copy", "regraft", *installed_peers()]))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--timeout", type=int, default=300)
    parser.add_argument("--feed", type=Path, help="an .npz of inputs by name")
    parser.add_argument("--fixed-sizes", action="store_true")
    parser.add_argument("--tolerance", type=float, default=1e-4)
    parser.add_argument("--latency", action="store_true")
    parser.add_argument("--json", type=Path)
    args = parser.parse_args()
    rows = []
    print(f"{'model':24}{'tool':15}{'seconds':>9}{'peak MB':>9}{'file MB':>9}{'nodes':>7}")
    for model in args.models or sorted(args.model_dir.absolute().glob("*.onnx")):
        for tool in args.tools.split(","):
            rows.append(row := measure(tool, model, args))
            figures = "{seconds:9.3f}{peak_mb:9}{file_mb:9.1f}{nodes:7}".format(**row) if "nodes" in row else ""
            note = row["fault"] or (f"runs in {row['run_ms']:.1f} ms" if args.latency else "")
            print(f"{row['model']:24}{tool:15}{figures}  {note}", flush=True)
    if args.json:
        args.json.write_text(json.dumps(rows, indent=1))
    summarize(rows)


if __name__ == "__main__":
    main()
