"""Optimizes the model of one seed and judges the result with ONNX Runtime."""

import json
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from judges import judge

from .generate import Sample, generate
from .values import dims

# A feed, and the original's outputs for it.
Observation = tuple[judge.Feed, list[np.ndarray]]


@dataclass
class Outcome:
    seed: int
    # How many feeds the original ran on. With none, nothing was compared.
    feeds: int = 0
    fault: str | None = None
    rules: dict[str, int] = field(default_factory=dict)


def difference(want: np.ndarray, got: np.ndarray, tolerance: float) -> str | None:
    if (want.dtype, want.shape) != (got.dtype, got.shape):
        return f"{want.dtype}{list(want.shape)} became {got.dtype}{list(got.shape)}"
    if not tolerance:
        return None if np.array_equal(want, got, equal_nan=True) else "exact values differ"
    # Another order of additions may turn an infinity into a NaN, but neither into a number.
    finite = np.isfinite(want)
    if not np.array_equal(finite, np.isfinite(got)):
        return "NaNs or infinities differ"
    a, b = want[finite].astype(np.float64), got[finite].astype(np.float64)
    error = np.abs(a - b).max(initial=0)
    return f"values differ by {error:.3g}" if error > tolerance * np.abs(a).max(initial=1) else None


def first_difference(sample: Sample, want: list[np.ndarray], got: list[np.ndarray]) -> str | None:
    for output, a, b, tolerance in zip(sample.model.graph.output, want, got, sample.tolerances):
        if text := difference(a, np.asarray(b), tolerance):
            return f"{output.name}: {text}"
    return None


def observe(sample: Sample, source: Path) -> list[Observation]:
    """Saves the original and runs it, leaving out the feeds on which it fails or breaks its own declarations."""
    onnx.save(sample.model, source)
    try:
        session = judge.session(source)
    except Exception:  # ONNX Runtime's exceptions share no base class
        return []
    declared, observations = list(sample.model.graph.output), []
    for feed in sample.feeds:
        try:
            outputs = session.run(None, feed)
        except Exception:
            continue
        if not misdeclared(declared, {info.name: output for info, output in zip(declared, outputs)}):
            observations.append((feed, outputs))
    return observations


def is_disputed(sample: Sample, feed: judge.Feed, want: list[np.ndarray]) -> bool:
    """Whether the original has an empty tensor on this feed, and ONNX's own evaluator disagrees with ONNX Runtime,
    some of whose kernels return a wrong shape or unwritten memory for one. Its Reshape even answers for a -1 beside
    a size of 0, which the specification calls invalid."""
    try:
        with warnings.catch_warnings(action="ignore"):
            values = ReferenceEvaluator(sample.model).run(None, feed, intermediate=True)
    except Exception as error:  # It raises whatever NumPy does.
        return "cannot reshape array of size 0" in str(error)
    assert isinstance(values, dict)
    if not any(isinstance(value, np.ndarray) and value.size == 0 for value in values.values()):
        return False
    return bool(first_difference(sample, want, [values[output.name] for output in sample.model.graph.output]))


def misdeclared(declared: list[onnx.ValueInfoProto], values: dict[str, np.ndarray]) -> str | None:
    symbols: dict[str, int] = {}
    for info in declared:
        tensor, value = info.type.tensor_type, values[info.name]
        if tensor.elem_type != onnx.helper.np_dtype_to_tensor_dtype(value.dtype):
            return f"{info.name} is declared with another type than its {value.dtype}"
        claimed = [
            symbols.setdefault(dim, size) if isinstance(dim, str) else size if dim is None else dim
            for dim, size in zip(dims(tensor), value.shape)
        ]
        if tensor.HasField("shape") and (len(dims(tensor)), tuple(claimed)) != (value.ndim, value.shape):
            return f"{info.name} is declared {list(dims(tensor))} but is {list(value.shape)}"
    return None


def behaviour_fault(sample: Sample, result: Path, observations: list[Observation]) -> str | None:
    """Runs the result with every value that it declares exposed as a further output."""
    model = onnx.load(result)
    graph = model.graph
    inner = {name for node in graph.node for name in node.output} - {output.name for output in graph.output}
    graph.output.extend(info for info in graph.value_info if info.name in inner and info.type.HasField("tensor_type"))
    declared = [info for info in graph.input if info.name in observations[0][0]] + list(graph.output)
    onnx.save(model, exposed := result.with_stem("exposed"))
    try:
        session = judge.session(exposed)
    except Exception as error:
        is_void = all(is_disputed(sample, *observation) for observation in observations)
        return None if is_void else f"does not load: {str(error)[:300]}"
    for feed, want in observations:
        try:
            got = session.run(None, feed)
        except Exception as error:
            fault: str | None = f"does not run: {str(error)[:300]}"
        else:
            values = feed | {output.name: value for output, value in zip(graph.output, got)}
            fault = first_difference(sample, want, got) or misdeclared(declared, values)
        if fault and not is_disputed(sample, feed, want):
            shapes = {name: list(array.shape) for name, array in feed.items()}
            return f"{fault}, on inputs {shapes}"
    return None


def run_original(seed: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        observe(generate(seed), Path(scratch, "source.onnx"))


def run_trial(seed: int, regraft: Path) -> Outcome:
    sample = generate(seed)
    with tempfile.TemporaryDirectory() as scratch:
        source, result, report = (Path(scratch, name) for name in ("source.onnx", "result.onnx", "report.json"))
        if not (observations := observe(sample, source)):
            return Outcome(seed)
        if failure := judge.optimize(regraft, source, result, "--report", report):
            return Outcome(seed, len(observations), failure)
        fault = (
            judge.fault(source, result, [])
            or behaviour_fault(sample, result, observations)
            or judge.unsettled(regraft, result)
        )
        return Outcome(seed, len(observations), fault, json.loads(report.read_text())["rules"])
