"""Transformer layers become single operators and give the same outputs, on padded batches and at sizes of 0 and 1."""

import re

import numpy as np
import onnx
import onnx.parser
import pytest

from judges import judge

LOWEST = np.finfo(np.float32).min
# (batch, length, past)
SIZES = [(3, 5, 2), (1, 1, 0), (1, 1, 4), (3, 1, 1), (1, 4, 0)]
INPUTS = {
    "x": "float[B, S, 8] x",
    "padding": "bool[B, 1, 1, S] padding",
    "allowed": "bool[B, 1, S, S] allowed",
    "angles": "float[S, 2] angles",
    "past_k": "float[B, 2, P, 4] past_k",
    "past_v": "float[B, 2, P, 4] past_v",
    "known": "bool[B, 1, S, T] known",
}


def heads(name, count=2):
    return f"""
        {name}_shape = Constant <value_ints = [0, 0, {count}, 4]> ()
        {name}_packed = MatMul(x, weights{count}{name[0]})
        {name}_cut = Reshape({name}_packed, {name}_shape)
        {name} = Transpose <perm = [0, 2, 1, 3]> ({name}_cut)"""


def rotated(name, source):
    return f"""
        {name}_low, {name}_high = Split <axis = 3, num_outputs = 2> ({source})
        {name}_negated = Neg({name}_high)
        {name}_turned = Concat <axis = 3> ({name}_negated, {name}_low)
        {name}_cos = Mul({source}, cosines)
        {name}_sin = Mul({name}_turned, sines)
        {name} = Add({name}_cos, {name}_sin)"""


def repeated(name, source, axis):
    return f"""
        {name}_axis = Constant <value_ints = [{axis}]> ()
        {name}_copies = Constant <value_ints = [1, {3 - axis}, {axis}, 1, 1]> ()
        {name}_shape = Constant <value_ints = [0, 4, -1, 4]> ()
        {name}_wide = Unsqueeze({source}, {name}_axis)
        {name}_copied = Expand({name}_wide, {name}_copies)
        {name} = Reshape({name}_copied, {name}_shape)"""


def attention(mask="masked = Identity(scaled)", weights="weights = Softmax(masked)"):
    return f"""
        turned = Transpose <perm = [0, 1, 3, 2]> (k)
        scores = MatMul(q, turned)
        scaled = Mul(scores, scale)
        {mask}
        {weights}
        mixed = MatMul(weights, v)
        tokens = Transpose <perm = [0, 2, 1, 3]> (mixed)
        flat = Constant <value_ints = [0, 0, -1]> ()
        y = Reshape(tokens, flat)"""


def added(choice):
    return f"bias = Where({choice}, zero, fill) masked = Add(scaled, bias)"


PLAIN = heads("q") + heads("k") + heads("v")
WITHOUT_NAN = "raw = Softmax(masked) is_nan = IsNaN(raw) weights = Where(is_nan, zero, raw)"
CHOSEN = "masked = Where(allowed, scaled, fill)"
TABLES = "twice = Concat <axis = 1> (angles, angles) cosines = Cos(twice) sines = Sin(twice)"
ROTATED = TABLES + heads("q0") + heads("k0") + heads("v") + rotated("q", "q0") + rotated("k", "k0")
CACHED = (
    heads("q") + heads("k0") + heads("v0") + " k = Concat <axis = 2> (past_k, k0) v = Concat <axis = 2> (past_v, v0)"
)


def grouped(axis):
    return heads("q", 4) + heads("k0") + heads("v0") + repeated("k", "k0", axis) + repeated("v", "v0", axis)


def model(body, fill=LOWEST, outputs="float[B, S, ?] y", opset=23, scale=0.3):
    inputs = ", ".join(text for name, text in INPUTS.items() if re.search(rf"\b{name}\b", body))
    result = onnx.parser.parse_model(
        f'<ir_version: 11, opset_import: ["": {opset}]> g ({inputs}) => ({outputs}) {{{body}}}'
    )
    random = np.random.default_rng(0)
    constants = {f"weights{count}{name}": random.normal(0, 0.5, (8, 4 * count)) for count in (2, 4) for name in "qkv"}
    constants |= {"zero": 0, "fill": fill, "scale": scale}
    result.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.array(value, np.float32), name) for name, value in constants.items()
    )
    return result


def feed(source, batch, length, past):
    """Masks are random, but the last of several sequences is masked in full."""
    random = np.random.default_rng(1)
    sizes = {"B": batch, "S": length, "P": past, "T": past + length}
    result = {}
    for value in source.graph.input:
        tensor = value.type.tensor_type
        data = random.standard_normal([sizes.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim])
        if tensor.elem_type == onnx.TensorProto.BOOL:
            data[2:] = -1
            result[value.name] = data > -0.5
        else:
            result[value.name] = data.astype(np.float32)
    return result


@pytest.fixture
def optimized(regraft, tmp_path):
    """Optimizes a model, has ONNX Runtime judge the result, and gives its path."""

    def run(source, *flags, sizes=SIZES):
        before, after = tmp_path / "before.onnx", tmp_path / "after.onnx"
        onnx.save(source, before)
        assert judge.optimize(regraft.path, before, after, *flags) is None
        assert judge.fault(before, after, [feed(source, *own) for own in sizes]) is None
        assert flags or judge.unsettled(regraft.path, after) is None
        return after

    return run


def test_a_layer_is_one_projection_and_one_attention(optimized):
    assert judge.op_counts(optimized(model(PLAIN + attention()))) == {"MatMul": 1, "Split": 1, "Attention": 1}


@pytest.mark.parametrize("weights", ["weights = Softmax(masked)", WITHOUT_NAN], ids=["plain", "without_nan"])
@pytest.mark.parametrize("fill", [LOWEST, -np.inf, -1e9, -20])
@pytest.mark.parametrize("choice", ["padding", "allowed"])
def test_rows_that_are_masked_in_full_keep_their_meaning(optimized, choice, fill, weights):
    counts = judge.op_counts(optimized(model(PLAIN + attention(added(choice), weights), fill)))
    assert (counts["Attention"], counts["Softmax"], counts["Transpose"]) == (1, 0, 0)


@pytest.mark.parametrize(("fill", "fused"), [(LOWEST, 1), (-np.inf, 1), (-20, 0)])
def test_scores_that_are_replaced_fuse_if_the_fill_would_swallow_them(optimized, fill, fused):
    assert judge.op_counts(optimized(model(PLAIN + attention(CHOSEN), fill)))["Attention"] == fused


def test_rotations_fuse(optimized):
    counts = judge.op_counts(optimized(model(ROTATED + attention(added("padding")))))
    assert (counts["RotaryEmbedding"], counts["Attention"], counts["Transpose"]) == (2, 1, 0)


@pytest.mark.parametrize(("axis", "key_heads"), [(2, 2), (1, 4)], ids=["in_place", "in_turn"])
@pytest.mark.parametrize("weights", ["weights = Softmax(masked)", WITHOUT_NAN], ids=["plain", "without_nan"])
def test_only_heads_that_repeat_in_place_are_grouped(optimized, axis, key_heads, weights):
    result = onnx.load(optimized(model(grouped(axis) + attention(added("allowed"), weights), -np.inf)))
    (node,) = (node for node in result.graph.node if node.op_type == "Attention")
    (keys,) = (value.type.tensor_type.shape.dim for value in result.graph.value_info if value.name == node.input[1])
    assert (keys[1].dim_value if len(keys) == 4 else keys[2].dim_value // 4) == key_heads


@pytest.mark.parametrize("mask", ["masked = Identity(scaled)", added("known")], ids=["unmasked", "masked"])
def test_the_cache_moves_into_attention(optimized, mask):
    outputs = "float[B, S, 8] y, float[B, 2, ?, 4] k, float[B, 2, ?, 4] v"
    result = onnx.load(optimized(model(CACHED + attention(mask), outputs=outputs)))
    (node,) = (node for node in result.graph.node if node.op_type == "Attention")
    assert (node.input[4:], node.output[1:]) == (["past_k", "past_v"], ["k", "v"])


@pytest.mark.parametrize(
    "source",
    [
        model(PLAIN + attention(weights="weights = Softmax <axis = 2> (masked)")),
        model(PLAIN + attention(weights="weights = LogSoftmax(masked)")),
        model(PLAIN + attention(added("allowed"), WITHOUT_NAN.replace("zero", "scale")), -np.inf),
        model(PLAIN + attention(), opset=22),
    ],
    ids=["other_axis", "logarithm", "other_stand_in", "opset_22"],
)
def test_look_alikes_stay(optimized, source):
    assert judge.op_counts(optimized(source))["Attention"] == 0


def test_empty_inputs_need_attention_left_unfused(optimized):
    source, empty = model((PLAIN + attention()).replace("[0, 0, -1]", "[0, 0, 8]")), [(0, 3, 0), (2, 0, 0)]
    fused = judge.session(optimized(source))
    for sizes in empty:
        with pytest.raises(Exception, match="must be greater than 0"):
            fused.run(None, feed(source, *sizes))
    assert judge.op_counts(optimized(source, "--disable", "fuse_attention", sizes=empty))["Softmax"] == 1


def test_rotations_hold_on_empty_inputs(optimized):
    source = model(TABLES + heads("q") + rotated("y", "q"), outputs="float[B, 2, S, 4] y")
    assert judge.op_counts(optimized(source, sizes=[*SIZES, (0, 3, 0), (2, 0, 0)]))["RotaryEmbedding"] == 1


@pytest.mark.parametrize(("pipeline", "fused"), [("default", 0), ("all-fusions", 1)])
def test_group_normalization_is_built_on_request(optimized, pipeline, fused):
    body = """
        channels = Transpose <perm = [0, 2, 1]> (x)
        in_groups = Constant <value_ints = [0, 2, -1]> ()
        ones = Constant <value_floats = [1.0, 1.0]> ()
        zeros = Constant <value_floats = [0.0, 0.0]> ()
        gain = Constant <value = float[8, 1] {1, 2, 3, 4, 5, 6, 7, 8}> ()
        groups = Reshape(channels, in_groups)
        normal = InstanceNormalization <epsilon = 0.1> (groups, ones, zeros)
        sizes = Shape(channels)
        ungrouped = Reshape(normal, sizes)
        amplified = Mul(ungrouped, gain)
        y = Add(amplified, gain)"""
    result = optimized(model(body, outputs="float[B, 8, S] y"), "--pipeline", pipeline)
    assert judge.op_counts(result)["GroupNormalization"] == fused
