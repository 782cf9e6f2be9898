"""Compares two ONNX models' outputs in ONNX Runtime."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .results import CheckError, Error

try:
    import numpy as np
    import onnxruntime
except ImportError as error:
    raise ImportError("`check` needs ONNX Runtime: pip install onnxruntime") from error

Feed = Mapping[str, Any]
# Above 1, so that a size which was wrongly taken for 1 shows.
DYNAMIC_SIZE = 2
TOLERANCE, HALF_TOLERANCE = 1e-3, 3e-2
# From here on a number may be a mask, such as -1e9 among logits, which says nothing of the others' scale.
HUGE = 1e4


def session(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4  # What it would log comes back as an exception.
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def size_of(size: int | str | None, assumptions: list[str]) -> int:
    if isinstance(size, int) and size >= 0:
        return size
    chosen = DYNAMIC_SIZE
    for assumption in assumptions:
        name, relation, number = (part.strip() for part in re.split(r"([<>=]+)", assumption))
        gap = len(relation) == 1
        if name == size and relation[0] != "<":
            chosen = max(chosen, int(number) + gap)
        if name == size and relation[0] != ">":
            chosen = min(chosen, int(number) - gap)
    return chosen


def random_feed(inputs: Iterable[Any], assumptions: list[str], seed: int) -> Feed:
    """Integers are 0 or 1, which suits indices and masks alike."""
    random = np.random.default_rng(seed)
    feed = {}
    for each in inputs:
        element = re.fullmatch(r"tensor\((bool|u?int(?:8|16|32|64)|float|float16|double)\)", each.type)
        if not element:
            raise Error(f"no random {each.type} can be made for {each.name!r}; pass `check` a dict of inputs")
        dtype = np.dtype("float32" if element[1] == "float" else element[1])
        shape = [size_of(size, assumptions) for size in each.shape]
        values = random.standard_normal(shape) if dtype.kind == "f" else random.integers(0, 2, shape)
        feed[each.name] = np.asarray(values, dtype)
    return feed


def difference(expected: Any, actual: Any, tolerance: float | None) -> str | None:
    if isinstance(expected, dict):
        expected, actual = sorted(expected.items()), sorted(actual.items())
    if isinstance(expected, list | tuple):
        if len(expected) != len(actual):
            return f"has {len(actual)} items, not {len(expected)}"
        return next(filter(None, (difference(a, b, tolerance) for a, b in zip(expected, actual))), None)
    expected, actual = np.asarray(expected), np.asarray(actual)
    if (expected.dtype, expected.shape) != (actual.dtype, actual.shape):
        return f"is {actual.dtype}{list(actual.shape)}, not {expected.dtype}{list(expected.shape)}"
    if expected.dtype.kind != "f":
        return None if np.array_equal(expected, actual) else "has other elements"
    finite = np.isfinite(expected)
    if not np.array_equal(finite, np.isfinite(actual)):
        return "has NaN or infinity in other places"
    if tolerance is None:
        tolerance = HALF_TOLERANCE if expected.dtype == np.float16 else TOLERANCE
    wanted = expected[finite].astype(np.float64)
    sizes, gaps = np.abs(wanted), np.abs(wanted - actual[finite])
    allowed = tolerance * np.maximum(sizes, sizes.max(initial=0, where=sizes < HUGE))
    if np.all(gaps <= allowed):
        return None
    worst = np.argmax(gaps - allowed)
    return f"differs by {gaps[worst]:.3g}, and {allowed[worst]:.3g} is allowed"


def compare(
    original: Path | bytes, rewritten: Path, feeds: int | list[Feed], assumptions: list[str], tolerance: float | None
) -> None:
    """The two sessions come one after the other, so that only one model is in memory."""
    try:
        before = session(original)
        names = [output.name for output in before.get_outputs()]
        if isinstance(feeds, int):
            feeds = [random_feed(before.get_inputs(), assumptions, seed) for seed in range(feeds)]
        expected = [before.run(names, feed) for feed in feeds]
        del before
    except Error:
        raise
    except Exception as error:
        advice = "if random inputs do not suit it, pass `check` a dict of inputs"
        raise Error(f"the original cannot be run for the check ({advice}): {error}") from error
    try:
        after = session(rewritten)
        actual = [after.run(names, feed) for feed in feeds]
    except Exception as error:
        raise CheckError(f"the rewritten model fails in ONNX Runtime: {error}") from error
    for wanted, given in zip(expected, actual):
        for name, a, b in zip(names, wanted, given):
            if fault := difference(a, b, tolerance):
                raise CheckError(f"the rewritten model's output {name!r} {fault}")
