"""Weights that are computed in blocks, on several threads, are what NumPy computes whole."""

import os

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser


def noise(*shape, dtype=np.float32):
    return (np.random.default_rng(shape).standard_normal(shape) * 30).astype(dtype)


def transposition(*shape, dtype=np.float32, perm=(1, 0)):
    return f"w = Transpose<perm = {list(perm)}>(a)", {"a": (shape, dtype)}, lambda a: a.transpose(perm)


MATRIX, ROW = ((1030, 1001), np.float32), ((1001,), np.float32)
# The nodes that make `w`, the shapes and types of their operands, and the same in NumPy.
RECIPES = {
    "bands": transposition(1531, 1100),
    "rows with gaps": transposition(70, 30011),
    "bytes": transposition(2050, 2111, dtype=np.int8),
    "halves": transposition(1500, 1300, dtype=np.float16),
    "doubles": transposition(700, 650, dtype=np.float64),
    "filters": transposition(300, 257, 3, 3, perm=(2, 3, 1, 0)),
    "batches": transposition(3, 1000, 900, perm=(0, 2, 1)),
    "narrowing": ("w = Cast<to = 10>(a)", {"a": MATRIX}, lambda a: a.astype(np.float16)),
    "to integers": ("w = Cast<to = 5>(a)", {"a": MATRIX}, lambda a: a.astype(np.int16)),
    "broadcast": (
        "s = Mul(a, b) w = Sub(s, c)",
        {"a": MATRIX, "b": ROW, "c": ((1030, 1), np.float32)},
        lambda a, b, c: a * b - c,
    ),
    "choice": ("less = Less(a, b) w = Where(less, b, a)", {"a": MATRIX, "b": ROW}, lambda a, b: np.maximum(a, b)),
    "joined projections": (
        "s = Transpose(a) t = Transpose(b) both = Concat<axis = 1>(s, t) w = Abs(both)",
        {"a": MATRIX, "b": ((333, 1001), np.float32)},
        lambda a, b: np.abs(np.concatenate([a.T, b.T], 1)),
    ),
    "transposed result": ("h = Cast<to = 10>(a) w = Transpose(h)", {"a": MATRIX}, lambda a: a.astype(np.float16).T),
}


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


@pytest.mark.parametrize("name", RECIPES)
def test_a_large_fold_is_right_on_one_core_and_on_all(regraft, tmp_path, name):
    nodes, operands, compute = RECIPES[name]
    arrays = {key: noise(*shape, dtype=dtype) for key, (shape, dtype) in operands.items()}
    expected = compute(**arrays)
    model = parser.parse_model(f'<ir_version: 8, opset_import: ["" : 18]> g () => (w) {{ {nodes} }}')
    model.graph.initializer.extend(numpy_helper.from_array(array, key) for key, array in arrays.items())
    onnx.save(model, tmp_path / "in.onnx")
    for output, prepare in (("one.onnx", on_one_core), ("all.onnx", None)):
        done = regraft("run", tmp_path / "in.onnx", "-o", tmp_path / output, preexec_fn=prepare)
        assert done.returncode == 0, done.stderr

    assert (tmp_path / "one.onnx").read_bytes() == (tmp_path / "all.onnx").read_bytes()
    (folded,) = onnx.load(tmp_path / "all.onnx").graph.initializer
    np.testing.assert_array_equal(numpy_helper.to_array(folded), expected, strict=True)
