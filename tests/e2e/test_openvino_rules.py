"""The default OpenVINO pipeline, on converted ONNX cases and on models that are built here."""

from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

from judges import cases, ir, judge
from judges.ir import ov

ops = ov.opset13
CASES = Path(__file__).parent / "cases"
# OpenVINO cannot convert these, or cannot run them.
UNSUPPORTED = {
    "custom_domain_standard_names",
    "dropout_training_mode",
    "local_function_attributes",
    "random_not_folded",
    "sine_across_functions",
    "squeeze_unsqueeze_axes_input",
}
TRAPS = [case for case in sorted(CASES.glob("traps/*")) if case.stem not in UNSUPPORTED]


def converted(case, folder):
    """The case as ONNX and as IR, and its feeds."""
    text = case.read_text()
    model = onnx.parser.parse_model(text)
    onnx.save(model, folder / "in.onnx")
    source = ir.save(ir.core.read_model(folder / "in.onnx"), folder / "in.xml")
    return folder / "in.onnx", source, cases.feeds(model, dict(cases.DIRECTIVE.findall(text)))


@pytest.mark.parametrize("case", sorted(CASES.glob("first-rules/*")), ids=lambda case: case.stem)
def test_first_rules_do_what_they_do_to_onnx(case, regraft, tmp_path):
    original, source, feeds = converted(case, tmp_path)
    layer = "Pad" if "pad" in case.stem else "Concat" if "concat" in case.stem else "Broadcast"
    assert ir.layer_counts(source)[layer] == 1
    target = ir.optimized(regraft.path, source)
    if "kept" in case.stem:  # OpenVINO fuses this Pad by itself when it compiles, and wrongly.
        assert ir.layer_counts(target) == ir.layer_counts(source)
        assert ir.core.read_model(target).output().partial_shape == ov.PartialShape("[?,2,11,11]")
        return
    assert ir.layer_counts(target)[layer] == 0
    if case.stem == "constant_fill_folded":  # ONNX Runtime has no ConstantFill.
        wanted = [[1.5 * feed["x"]] for feed in feeds]
    else:
        wanted = [judge.session(original).run(None, feed) for feed in feeds]
    assert judge.mismatch(wanted, ir.outputs(target, feeds)) is None


@pytest.mark.parametrize("case", TRAPS, ids=lambda case: case.stem)
def test_traps_keep_their_outputs(case, regraft, tmp_path):
    original, source, feeds = converted(case, tmp_path)
    target = ir.optimized(regraft.path, source)
    names = {port.any_name for port in ir.core.read_model(source).inputs}
    feeds = [{name: data for name, data in feed.items() if name in names} for feed in feeds]
    if case.stem == "conv_bn_float16":  # OpenVINO's own fusion overflows on the original.
        wanted = [judge.session(original).run(None, feed) for feed in feeds]
    else:
        wanted = ir.outputs(source, feeds)
    assert judge.mismatch(wanted, ir.outputs(target, feeds)) is None
    assert target.with_suffix(".bin").stat().st_size < source.with_suffix(".bin").stat().st_size * 1.01 + 8192


def floats(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def constant(values):
    return ops.constant(np.array(values))


INTEGERS = np.array([[7, -7, 0], [-8, 9, 3]])
FOLDED = {
    **{name: lambda name=name: getattr(ops, name)(floats(2, 3)) for name in ("ceiling", "erf", "negative", "hswish")},
    **{
        name: lambda name=name: getattr(ops, name)(constant(INTEGERS), np.array([2, -3, 3]))
        for name in ("subtract", "floor_mod", "mod", "maximum", "not_equal", "less_equal", "greater")
    },
    "divide": lambda: ops.divide(constant([7, 8]), constant(2)),
    "convert": lambda: ops.convert(3 * floats(5), np.int32),
    "select": lambda: ops.select(floats(3) > 0, floats(2, 1), floats(2, 3)),
    "reshape": lambda: ops.reshape(floats(2, 3, 4), [0, -1], special_zero=True),
    "squeeze": lambda: ov.opset1.squeeze(floats(2, 1, 1), [0, -1]),
    "broadcast": lambda: ops.broadcast(floats(2, 1), [3, 1, 4], broadcast_spec="BIDIRECTIONAL"),
    "range": lambda: ops.range(constant(7), constant(-3), constant(-3), "i32"),
    "transpose": lambda: ops.transpose(floats(2, 3, 4), np.zeros(0, np.int64)),
    "variadic_split": lambda: ops.variadic_split(floats(2, 6), -1, [1, -1, 2]),
    "split": lambda: ops.split(floats(2, 6), 1, 3),
    "slice": lambda: ops.slice(floats(4, 5), [-1, 1], [-100, 100], [-2, 3], [1, 0]),
    "tile": lambda: ops.tile(floats(2, 3), [2, 1, 2]),
    "pad": lambda: ops.pad(floats(3, 3), [1, 0], [2, 2], "symmetric"),
    "gather": lambda: ops.gather(floats(2, 5), np.array([[-1, 0]]), 1),
    "scatter": lambda: ov.opset15.scatter_nd_update(floats(3, 2), np.array([[1]]), floats(1, 2)),
    "scatter_elements": lambda: ops.scatter_elements_update(floats(4), np.array([3, -2]), floats(2), constant(0)),
    "reduce": lambda: ops.reduce_prod(floats(2, 3, 2), [-1, 0], keep_dims=True),
    "matmul": lambda: ops.matmul(floats(2, 2, 3), floats(3), False, False),
    "transposing_matmul": lambda: ops.matmul(floats(2, 3, 2), floats(4, 3), True, True),
    "clamp": lambda: ops.clamp(floats(9), -0.5, 0.25),
    "batch_norm": lambda: ops.batch_norm_inference(floats(2, 3, 2), *abs(floats(4, 3)), 0.01),
    "convolution": lambda: ops.convolution(floats(1, 2, 6), floats(3, 2, 3), [2], [0], [0], [1], "same_lower"),
    "group_convolution": lambda: ops.group_convolution(floats(1, 4, 6), floats(2, 3, 2, 2), [1], [1], [2], [2]),
    "backprop_data": lambda: ops.convolution_backprop_data(
        floats(1, 2, 4), floats(2, 3, 3), [2], pads_begin=[1], pads_end=[2], dilations=[1], output_padding=[1]
    ),
    "group_backprop_data": lambda: ops.group_convolution_backprop_data(
        floats(1, 4, 4), floats(2, 2, 3, 3), [2], pads_begin=[0], pads_end=[1], dilations=[2]
    ),
    "avg_pool": lambda: ops.avg_pool(floats(1, 2, 5), [2], [1], [2], [3], True),
    "avg_pool_with_padding": lambda: ops.avg_pool(floats(1, 2, 5), [2], [0], [0], [4], False, auto_pad="same_upper"),
    "max_pool": lambda: ov.opset1.max_pool(floats(1, 2, 5), [2], [1], [2], [3]),
}


@pytest.mark.parametrize("name", FOLDED)
def test_constants_fold_to_what_openvino_computes(name, regraft, tmp_path):
    source = ir.save(ov.Model(FOLDED[name]().outputs(), []), tmp_path / "in.xml")
    target = ir.optimized(regraft.path, source)
    assert (ir.layer_counts(source).total(), ir.layer_counts(target).total()) == (1, 0)
    assert judge.mismatch(ir.outputs(source, [[]]), ir.outputs(target, [[]])) is None


def check(regraft, folder, x, y, compress=False):
    """Returns the layers that are left. Dynamic sizes are fed as 1 and as 5."""
    source = ir.save(ov.Model([y], [x]), folder / "in.xml", compress)
    target = ir.optimized(regraft.path, source)
    feeds = [[floats(*(len(dim) if dim.is_static else size for dim in x.partial_shape))] for size in (1, 5)]
    assert judge.mismatch(ir.outputs(source, feeds), ir.outputs(target, feeds)) is None
    return dict(ir.layer_counts(target))


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("convolution", [12, 8, 3, 3]),
        ("group_convolution", [2, 6, 4, 3, 3]),
        ("convolution_backprop_data", [8, 12, 3, 3]),
        ("group_convolution_backprop_data", [2, 4, 6, 3, 3]),
    ],
)
def test_scales_and_shifts_fold_into_a_convolution(name, shape, compress, regraft, tmp_path):
    x = ir.parameter("[?,8,5,5]")
    settings = {"strides": [1, 1], "pads_begin": [1, 1], "pads_end": [0, 1], "dilations": [1, 1]}
    y = convolved = getattr(ops, name)(x, ops.constant(floats(*shape)), **settings)
    gain, bias, mean, deviation = floats(4, 12)
    y = ops.batch_norm_inference(ops.add(y, floats(1, 12, 1, 1)), gain, bias, mean, deviation**2, 1e-3)
    y = ops.subtract(ops.multiply(y, floats(12, 1, 1)), np.float32(2))
    left = {convolved.get_type_name(): 1, "Add": 1} | ({"Convert": 1, "Multiply": 1} if compress else {})
    assert check(regraft, tmp_path, x, y, compress) == left


def test_compressed_weights_stay_compressed(regraft, tmp_path):
    x = ir.parameter("[?,64]")
    weights = ops.transpose(ops.reshape(floats(64 * 32), [32, 64], special_zero=False), [1, 0])
    assert check(regraft, tmp_path, x, ops.matmul(x, weights, False, False), True) == {"Convert": 1, "MatMul": 1}
    assert (tmp_path / "optimized.bin").stat().st_size == 64 * 32 * 2
    assert "decompression" in (tmp_path / "optimized.xml").read_text()


def test_shape_arithmetic_and_layout_chains_go(regraft, tmp_path):
    x = ir.parameter("[?,?,6]")
    target = ops.concat([ops.gather(ops.shape_of(x), [0, 1], 0), constant([2, 3])], 0)
    y = ops.transpose(ops.transpose(ops.reshape(ops.unsqueeze(x, 0), target, False), [0, 2, 1, 3]), [0, 1, 3, 2])
    assert check(regraft, tmp_path, x, y) == {"Reshape": 1, "Transpose": 1}


@pytest.mark.parametrize(("shape", "left"), [([2, 3], {"Add": 1}), ([512, 512], {"Add": 1, "Broadcast": 1})])
def test_constant_fill_becomes_something_that_runs(shape, left, regraft, tmp_path):
    x = ir.parameter([1])
    source = ir.save(ov.Model([ops.add(x, ops.convert(constant(shape), np.float32))], [x]), tmp_path / "in.xml")
    text = source.read_text().replace('type="Convert"', 'type="ConstantFill"')
    source.write_text(text.replace('destination_type="f32"', 'fill_value="1.5" input_as_shape="1"'))
    assert judge.optimize(regraft.path, source, tmp_path / "out.xml") is None
    assert ir.layer_counts(tmp_path / "out.xml") == left
    assert np.array_equal(ir.outputs(tmp_path / "out.xml", [[np.ones(1, np.float32)]])[0][0], np.full(shape, 2.5))


@pytest.mark.parametrize(
    "read",
    [
        lambda x, state: ops.reshape(x, ops.shape_of(state), special_zero=False),
        lambda x, state: ops.reshape(x, ops.shape_of(ops.reshape(state, [6], special_zero=False)), special_zero=False),
        lambda x, state: ops.convert_like(x, ops.convert(state, np.int32)),
    ],
    ids=["shape", "known shape", "type"],
)
def test_a_state_whose_contents_are_not_read_stays(read, regraft, tmp_path):
    x = ir.parameter([2, 3])
    state = ops.read_value(ops.constant(np.zeros((3, 2), np.float32)), "state")
    stored = ops.assign(ops.transpose(x, [1, 0]), "state")
    y = ops.result(read(x, state))
    source = ir.save(ov.Model([y], [stored], [x]), tmp_path / "in.xml")
    target = ir.optimized(regraft.path, source)
    counts = ir.layer_counts(target)
    assert (counts["ReadValue"], counts["Assign"]) == (1, 1)
    feeds = [[np.arange(6, dtype=np.float32).reshape(2, 3)]]
    assert judge.mismatch(ir.outputs(source, feeds), ir.outputs(target, feeds)) is None


def test_folded_indices_of_a_max_pool_are_those_of_openvino(regraft, tmp_path):
    x = ir.parameter([1])
    image = ops.constant(np.random.default_rng(0).integers(0, 3, (2, 2, 5)).astype(np.float32))
    pool = ops.max_pool(image, [1], [1], [1], [1], [3])
    y = ops.add(ops.convert(pool.output(1), np.float32), x)
    source = ir.save(ov.Model([ops.result(y)], [x]), tmp_path / "in.xml")
    target = ir.optimized(regraft.path, source)
    assert ir.layer_counts(target)["MaxPool"] == 0
    feeds = [[np.zeros(1, np.float32)]]
    assert judge.mismatch(ir.outputs(source, feeds), ir.outputs(target, feeds)) is None
