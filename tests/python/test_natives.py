"""Python functions as natives."""

import gc
import weakref
from collections.abc import Sequence

import ml_dtypes
import numpy as np
import numpy.typing as npt
import onnx
import pytest
import regraft

FOLDING = "dialect onnx\nop my.Op(x) -> x = @mine(x)"
RULE = "dialect onnx\nop my.Op(x) -> x\nrule apply { my.Op(const x) => @mine(x) }"
SQUARE = np.arange(4, dtype=np.float32).reshape(2, 2)


def run(native, array=SQUARE, rules=FOLDING):
    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 21, "my": 1]> g () => () { y = my.Op(w) }')
    weights = onnx.numpy_helper.from_array(array, "w")
    model.graph.initializer.append(weights)
    model.graph.output.append(onnx.helper.make_tensor_value_info("y", weights.data_type, array.shape))
    result = regraft.optimize(model, rules_text=rules, natives={"mine": native})
    onnx.checker.check_model(result)
    return None if result.graph.node else onnx.numpy_helper.to_array(result.graph.initializer[0])


@pytest.mark.parametrize("rules", [FOLDING, RULE], ids=["folding", "rule"])
@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.float16, ml_dtypes.bfloat16, np.float64, np.complex64])
def test_arrays_cross_both_ways(dtype, rules):
    array = SQUARE.astype(dtype)
    result = run(lambda x: x.T, array, rules)
    assert result.dtype == dtype and np.array_equal(result, array.T)


def test_unusual_arrays_cross_too():
    assert run(lambda x: x[::-1], np.array(["a", "bé"], object)).tolist() == ["bé", "a"]
    assert run(lambda x: x * 2, np.array(1.5, np.float32)) == 3
    assert run(lambda x: x, np.zeros((0, 3), np.float32)).shape == (0, 3)
    assert np.array_equal(run(lambda x: x.astype(">f4")), SQUARE)
    assert np.array_equal(run(lambda x: np.negative(x, out=x)), -SQUARE)


def test_annotations_give_the_sorts():
    seen = []

    def mine(
        x: npt.NDArray[np.float32], sizes: Sequence[int], scale: float, mode: str, to: np.dtype, flag: bool | None
    ) -> list[float]:
        seen.append((x.shape, sizes, scale, mode, to, flag))
        return (x * scale).ravel()

    rules = 'dialect onnx\nop my.Op(x) -> x = @mine(x, x.shape, 3, "wrap", x.type, none)'
    assert np.array_equal(run(mine, rules=rules), 3 * SQUARE)
    assert seen[0] == ((2, 2), [2, 2], 3.0, "wrap", np.float32, None)


def raising(error):
    def native(x):
        raise error

    return native


def too_few(x) -> list[float]:
    return [1.0, 2.0, 3.0]


@pytest.mark.parametrize("rules", [FOLDING, RULE], ids=["folding", "rule"])
@pytest.mark.parametrize(
    ("native", "cause"),
    [
        (raising(ValueError("no luck")), "ValueError: no luck"),
        (lambda x: x.astype(np.float64), r"f64\[2, 2\]"),
        (lambda x: x[0], r"f32\[2\]"),
        (lambda x: "text", "string in place of tensor"),
        (lambda x: None, "none in place of tensor"),
        (lambda x: {}, "dict in place of tensor"),
        (too_few, r"3 elements|f32\[3\]"),
    ],
)
def test_a_failing_native_is_named(native, cause, rules):
    with pytest.raises(regraft.Error, match=f"@mine.*({cause})"):
        run(native, rules=rules)


def test_what_a_native_raises_is_kept():
    error = ValueError("no luck")
    with pytest.raises(regraft.Error) as raised:
        run(raising(error))
    assert raised.value.__cause__ is error
    with pytest.raises(KeyboardInterrupt):
        run(raising(KeyboardInterrupt()))
    assert run(raising(regraft.Decline())) is None


def test_a_signature_that_rules_cannot_call_is_refused():
    def mine(x: dict): ...

    for native in (mine, lambda *x: x):
        with pytest.raises(TypeError, match="@mine has no usable signature"):
            run(native)


def test_an_optimizer_that_its_native_refers_to_is_collected():
    def make():
        optimizer = regraft.Optimizer(rules_text=FOLDING, natives={"mine": lambda x: optimizer})
        return weakref.ref(optimizer)

    reference = make()
    gc.collect()
    assert reference() is None
