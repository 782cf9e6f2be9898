"""Where OpenVINO's reader and plugins depart from what an IR file seems to say. OpenVINO is the judge."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from judges import ir, judge
from judges.ir import ov

ops = ov.opset13
DECLARATIONS = Path(__file__).resolve().parents[2] / "rules/openvino/operators"


def constant(values, kind=None):
    return ops.constant(np.array(values, kind))


def assert_same_outputs(regraft, source, feeds):
    assert judge.mismatch(ir.outputs(source, feeds), ir.outputs(ir.optimized(regraft.path, source), feeds)) is None


@pytest.mark.parametrize("shape", ["?,4", "3,4"])
def test_ports_are_not_believed_once_a_parameter_is_edited(shape, regraft, tmp_path):
    x, one = ir.parameter("[1,4]"), constant([1], np.float32)
    source = ir.save(ov.Model([ops.shape_of(ops.selu(ops.relu(x), one, one))], [x]), tmp_path / "in.xml")
    source.write_text(source.read_text().replace('shape="1,4"', f'shape="{shape}"'))
    assert_same_outputs(regraft, source, [[np.ones((3, 4), np.float32)]])


def test_nor_once_its_type_is_edited(regraft, tmp_path):
    x = ir.parameter("[2]")
    source = ir.save(ov.Model([ops.convert(ops.roll(x, [1], [0]), np.float32)], [x]), tmp_path / "in.xml")
    source.write_text(source.read_text().replace('element_type="f32"', 'element_type="i32"'))
    assert_same_outputs(regraft, source, [[np.int32([1, 2])]])


NAN_AND_ONE = np.array([np.nan, 1], np.float32)
DISPUTED = {
    **{
        name: lambda name=name: getattr(ops, name)(constant([100, -100], np.int8), constant([100, 100], np.int8))
        for name in ("add", "subtract", "multiply")
    },
    **{
        name: lambda name=name: getattr(ops, name)(NAN_AND_ONE, NAN_AND_ONE[::-1].copy())
        for name in ("maximum", "minimum")
    },
    "negative": lambda: ops.negative(constant([-128], np.int8)),
    "reduce_sum": lambda: ops.reduce_sum(constant([200, 200], np.uint8), [0]),
    "mod": lambda: ops.mod(constant([7e4, 1], np.float32), constant([1e-8, np.inf], np.float32)),
}


@pytest.mark.parametrize("name", DISPUTED)
def test_what_the_plugin_computes_in_its_own_way_is_not_folded(name, regraft, tmp_path):
    assert_same_outputs(regraft, ir.save(ov.Model(DISPUTED[name]().outputs(), []), tmp_path / "in.xml"), [[]])


@pytest.mark.parametrize("auto_pad", ["same_upper", "same_lower"])
@pytest.mark.parametrize("kernel", [2, 3])
def test_a_pool_rounds_up_even_with_same_padding(kernel, auto_pad, regraft, tmp_path):
    x = ir.parameter("[1,2,6,6]")
    pool = ops.avg_pool(x, [3, 3], [0, 0], [0, 0], [kernel, kernel], True, "ceil", auto_pad)
    source = ir.save(ov.Model([ops.shape_of(pool)], [x]), tmp_path / "in.xml")
    assert_same_outputs(regraft, source, [[np.ones((1, 2, 6, 6), np.float32)]])


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("mask", [(5, 2, 3), (2, 3), ()])
def test_a_mask_broadcasts_the_batch_of_an_attention(mask, causal, regraft, tmp_path):
    shapes = {"queries": (1, 2, 4), "keys": (1, 3, 4), "mask": mask}
    queries, keys, bias = inputs = [ir.parameter(list(shape), name) for name, shape in shapes.items()]
    attention = ops.scaled_dot_product_attention(queries, keys, keys, bias, causal=causal)
    source = ir.save(ov.Model([ops.shape_of(attention)], inputs), tmp_path / "in.xml")
    assert_same_outputs(regraft, source, [[np.ones(shape, np.float32) for shape in shapes.values()]])


def test_the_first_broadcast_is_explicit_by_default(regraft, tmp_path):
    x = ir.parameter("[2,2]")
    rows = ov.opset1.broadcast(np.float32([1, 2]), [2, 2], [0], "EXPLICIT")
    source = ir.save(ov.Model([ops.add(rows, x)], [x]), tmp_path / "in.xml")
    source.write_text(re.sub(r' mode="\w+"', "", source.read_text()))
    assert_same_outputs(regraft, source, [[np.zeros((2, 2), np.float32)]])


@pytest.mark.parametrize("make", [ops.prelu, lambda x, ones: ops.fake_quantize(x, -ones, ones, -ones, ones, 4)])
def test_other_operands_stretch_dynamic_data(make, regraft, tmp_path):
    x = ir.parameter("[?,3]")
    is_same = ops.equal(ops.shape_of(make(x, np.ones((2, 3), np.float32))), ops.shape_of(x))
    source = ir.save(ov.Model([is_same], [x]), tmp_path / "in.xml")
    assert_same_outputs(regraft, source, [[np.ones((1, 3), np.float32)]])


def test_a_rebuilt_layer_stays_out_of_half_precision(regraft, tmp_path):
    x = ir.parameter("[2,3]")
    product = ops.matmul(ops.transpose(x, [1, 0]), x, False, False)
    source = ir.save(ov.Model([product], [x]), tmp_path / "in.xml")
    mark = '<rt_info><attribute name="DisablePrecisionConversion" version="0" value="dynamic:f16"/></rt_info>'
    source.write_text(re.sub(r'<layer [^>]*type="MatMul"[^>]*>', rf"\g<0>{mark}", source.read_text()))
    target = ir.optimized(regraft.path, source)
    assert ir.layer_counts(target) == {"MatMul": 1}
    before, after = (
        set(ir.core.read_model(path).get_result().input_value(0).get_node().get_rt_info()) for path in (source, target)
    )
    assert before == after != set()


def stateful_branch(name):
    inner = ir.parameter("[3]", name)
    total = ops.add(ops.read_value(inner, name), inner)
    result = ops.result(total)
    return ov.Model([result], [ops.assign(total, name)], [inner]), inner, result


def test_a_body_that_updates_a_state_stays(regraft, tmp_path):
    x, flag = ir.parameter("[3]"), ir.parameter("[]", "flag", bool)
    (first, first_input, first_result), (second, second_input, second_result) = map(stateful_branch, "ab")
    choice = ops.if_op(flag)
    choice.set_then_body(first)
    choice.set_else_body(second)
    choice.set_input(x.output(0), first_input, second_input)
    size = ops.shape_of(choice.set_output(first_result, second_result))
    source = ir.save(ov.Model([size], [x, flag]), tmp_path / "in.xml")
    assert len(ir.core.read_model(ir.optimized(regraft.path, source)).get_sinks()) == 1


def declared_defaults(opset):
    """By operator, the attributes whose default is a plain word or number."""
    text = "".join(file.read_text() for file in DECLARATIONS.glob("*.rules"))
    text = re.sub(r"\(if opset < (\d+) then (\w+) else (\w+)\)", lambda m: m[2] if opset < int(m[1]) else m[3], text)
    for names, attributes in re.findall(r"^op ([\w| ]+)\([^)]*\) \{([^}]*)\}", text, re.M):
        if defaults := dict(re.findall(r'(\w+): \w+ = "?(\w+)(?=["\s,]|$)', attributes)):
            # The first is a mark and no attribute, and OpenVINO refuses a ShapeOf that omits the second.
            defaults = {name: value for name, value in defaults.items() if name not in ("decompression", "output_type")}
            yield from ((name, defaults) for name in names.split(" | ") if defaults)


def layers_with_defaults():
    x, flags, axis, at = ir.parameter("[2,2,2]"), ir.parameter("[2]", "flags", bool), constant(1), constant([1])
    indices = constant(np.zeros((2, 2, 2), np.int64))
    window = {"strides": [1], "pads_begin": [0], "pads_end": [0]}
    grouped = ops.unsqueeze(x, 0)
    binary = "add subtract multiply divide floor_mod mod power squared_difference maximum minimum equal not_equal"
    layers = [getattr(ops, name)(x, x) for name in f"{binary} less greater less_equal greater_equal".split()]
    layers += [getattr(ops, f"reduce_{name}")(x, at) for name in ("sum", "prod", "max", "min", "mean", "l1", "l2")]
    for name in ("and", "or"):
        layers += [getattr(ops, f"logical_{name}")(flags, flags), getattr(ops, f"reduce_logical_{name}")(flags, 0)]
    for name, w in (("convolution", x), ("group_convolution", grouped)):
        layers += [getattr(ops, name + end)(x, w, dilations=[1], **window) for end in ("", "_backprop_data")]
    layers += [
        *(opset.softmax(x, 2) for opset in (ov.opset1, ops)),
        *(ops.gelu(x, "tanh"), ops.select(flags, x, x), ops.fake_quantize(x, x, x, x, x, 4), ops.gather(x, at, axis)),
        *(ops.log_softmax(x, 2), ops.cum_sum(x, axis), ops.matmul(x, x, True, True)),
        *(ops.scaled_dot_product_attention(x, x, x), ov.opset15.squeeze(grouped, [0]), ops.broadcast(x, [2, 2, 2])),
        *(ov.opset15.scatter_nd_update(x, constant([[0], [1]]), x), ops.scatter_elements_update(x, indices, x, axis)),
        ops.avg_pool(x, kernel_shape=[1], exclude_pad=True, **window),
        ops.max_pool(x, dilations=[1], kernel_shape=[1], **window),
    ]
    return ov.Model([layer.output(0) for layer in layers], [x, flags])


def test_declared_defaults_are_what_openvino_reads_into_an_absent_attribute(tmp_path):
    tree = ElementTree.parse(path := ir.save(layers_with_defaults(), tmp_path / "in.xml"))
    expected = {}
    for layer in tree.iter("layer"):
        defaults = dict(declared_defaults(int(layer.get("version").removeprefix("opset"))))
        if absent := defaults.get(layer.get("type")):
            expected[layer.get("name")] = layer.get("type"), absent
            for name in absent:
                layer.find("data").attrib.pop(name, None)
    tree.write(path)
    # The second is another spelling of SoftMax.
    assert defaults.keys() - {kind for kind, _ in expected.values()} == {"Softmax"}
    read = {node.get_friendly_name(): node.get_attributes() for node in ir.core.read_model(path).get_ops()}
    for layer, (kind, absent) in expected.items():
        assert {name: str(read[layer][name]).lower() for name in absent} == {
            name: value.lower() for name, value in absent.items()
        }, kind
