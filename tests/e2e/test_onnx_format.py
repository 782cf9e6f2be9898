"""A model that is only read and written comes back equal as a protobuf message, also by way of a graph file."""

from itertools import pairwise

import numpy as np
import onnx
import pytest
from onnx import AttributeProto, TensorProto, helper, numpy_helper, parser

UNKNOWN_FIELDS = b"\xc0\x3e\x07" + b"\x9a\x06\x02hi"  # Number 1000, a varint, and then number 99, a string.
RANDOM = np.random.default_rng(0)
SUPPORTED_TYPES = [code for code in TensorProto.DataType.values() if TensorProto.FLOAT <= code <= 26]


@pytest.fixture(params=[None, "yaml", "json", "graph"], ids=lambda via: f"via {via}" if via else "direct")
def assert_round_trip(regraft, tmp_path, request):
    def check(model, contents=None):
        source, target = tmp_path / "in.onnx", tmp_path / "out.onnx"
        source.write_bytes(contents or model.SerializeToString())
        between = [tmp_path / f"between.{request.param}"] if request.param else []
        for step_source, step_target in pairwise([source, *between, target]):
            result = regraft("run", step_source, "-o", step_target, "--pipeline", "none")
            assert result.returncode == 0, result.stderr
        assert onnx.load(target).SerializeToString() == model.SerializeToString()

    return check


def relu_model():
    return parser.parse_model("""
        <ir_version: 10, opset_import: ["": 18]>
        g (float[N, 3] x) => (float[N, 3] y) <float[N, 3] t> { t = LeakyRelu<alpha = 0.1>(x)  y = Relu(t) }
    """)


def with_tensor(tensor):
    """The tensor is an initializer, an attribute and an item of an attribute."""
    model = relu_model()
    model.graph.initializer.append(tensor)
    model.graph.node.append(helper.make_node("Hold", [], ["held"], domain="x.y", one=tensor, many=[tensor, tensor]))
    return model


def sparse_tensor(name):
    values = numpy_helper.from_array(np.array([1, 2], np.float32), name)
    return helper.make_sparse_tensor(values, numpy_helper.from_array(np.array([0, 5])), [2, 3])


def messages_in(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for item in [value] if hasattr(value, "ListFields") else value:
                yield from messages_in(item)


def rich_model():
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["ai.onnx": 18, "local": 1], metadata_props: ["key": "value"]>
        g (bool c, float[N, ?, 3] x, float[2] w = {1, 2}, seq(float[]) s, map(int64, float) m, optional(float[1]) o)
            => (float[N, ?, 3] y, seq(float[]) s, float[N, ?, 3] y, float k) <float k = {4}, float[9] stale> {
            t, "", u = local.Twice<scale = 2.0>(x, "", k)
            y = If(c) <then_branch = a () => (float[] r) { r = Add(t, late) },
                       else_branch = b () => (float[] r) <float[1] k = {5}> { r = Mul(u, k) }>
            late = ai.onnx.Relu(x)
        }
        <domain: "local", opset_import: ["": 17]>
        Twice <scale, bias: float = 1.0> (p, unused, q) => (a, b, c) {
            f = Constant<value_float: float = @scale>()
            a = Mul(p, f)  b = Neg(q)  c = Abs(p)
        }
    """)
    model.graph.sparse_initializer.append(sparse_tensor("sparse"))
    model.graph.quantization_annotation.add(tensor_name="t").quant_parameter_tensor_names.add(key="SCALE", value="k")
    model.graph.input[1].type.tensor_type.shape.dim[1].dim_value = -1
    model.functions[0].value_info.append(helper.make_tensor_value_info("f", TensorProto.FLOAT, []))
    training = model.training_info.add()
    training.algorithm.CopyFrom(parser.parse_graph("step () => (float next) { next = Neg(k) }"))
    training.update_binding.add(key="k", value="next")
    return model


def test_bodies_functions_training_and_types_that_are_no_tensors(assert_round_trip):
    assert_round_trip(rich_model())


def test_unknown_fields_in_every_message(assert_round_trip):
    model = rich_model()
    for message in list(messages_in(model)):
        message.MergeFromString(UNKNOWN_FIELDS)
    assert_round_trip(model)


@pytest.mark.parametrize("text", ["", "some text"])
def test_optional_strings_in_every_message(assert_round_trip, text):
    model = rich_model()
    for message in list(messages_in(model)):
        for name in ("name", "doc_string", "domain", "denotation", "overload"):
            if name in message.DESCRIPTOR.fields_by_name and not getattr(message, name):
                setattr(message, name, text)
    assert_round_trip(model)


@pytest.mark.parametrize("count", [0, 1, 7, 40_000])
@pytest.mark.parametrize("raw", [False, True], ids=["typed", "raw"])
def test_every_element_type(assert_round_trip, raw, count):
    model = relu_model()
    for code in SUPPORTED_TYPES:
        name = TensorProto.DataType.Name(code)
        if code == TensorProto.STRING:
            tensor = helper.make_tensor(name, code, [count], [b"\xff" * (index % 3) for index in range(count)])
        else:
            values = RANDOM.integers(-100, 100, count).astype(helper.tensor_dtype_to_np_dtype(code))
            tensor = numpy_helper.from_array(values, name) if raw else helper.make_tensor(name, code, [count], values)
        model.graph.initializer.append(tensor)
    assert_round_trip(model)


ODD_TENSORS = {
    "out of range": TensorProto(data_type=TensorProto.UINT8, dims=[2], int32_data=[300, -1]),
    "true as 2": TensorProto(data_type=TensorProto.BOOL, dims=[1], int32_data=[2]),
    "largest": TensorProto(data_type=TensorProto.UINT64, uint64_data=[2**64 - 1]),
    "raw and typed": TensorProto(data_type=TensorProto.FLOAT, raw_data=bytes(4), float_data=[1]),
    "default location": TensorProto(data_type=TensorProto.INT8, raw_data=b"a", data_location=TensorProto.DEFAULT),
    "future type": TensorProto(data_type=99, dims=[4], raw_data=b"abc"),
    "segment": TensorProto(data_type=TensorProto.INT8, dims=[9], raw_data=b"a", segment={"begin": 0, "end": 1}),
}


@pytest.mark.parametrize("name", ODD_TENSORS)
def test_odd_tensors(assert_round_trip, name):
    tensor = TensorProto(name=name)
    tensor.MergeFrom(ODD_TENSORS[name])
    assert_round_trip(with_tensor(tensor))


def test_every_kind_of_attribute(assert_round_trip):
    body = parser.parse_graph("body () => (float[] r) { r = Neg(x) }")
    samples = [-0.0, float("nan"), -(2**63), b"\0\xff", body, sparse_tensor("s"), helper.make_tensor_type_proto(1, [])]
    node = helper.make_node("Anything", [], [], domain="not.imported")
    for index, sample in enumerate(samples):
        node.attribute.append(helper.make_attribute(f"one{index}", sample))
        node.attribute.append(helper.make_attribute(f"many{index}", [sample, sample]))
    node.attribute.extend(
        AttributeProto(name=f"bare{kind}", type=kind) for kind in AttributeProto.AttributeType.values()
    )
    node.attribute.add(name="untyped", ints=[1, 2])
    node.attribute.add(name="overfull", type=AttributeProto.INT, i=0, f=1.0)
    model = relu_model()
    model.graph.node.append(node)
    assert_round_trip(model)


def test_lists_that_are_packed_the_other_way(assert_round_trip):
    def field(number, payload):
        return bytes([number << 3 | 2, len(payload)]) + payload

    floats = b"".join(b"\x25" + np.float32(value).tobytes() for value in (1, 2))
    tensor = field(1, b"\x01\x02") + b"\x10\x01" + floats + field(8, b"w")
    attribute = field(1, b"a") + field(8, b"\x03\x04") + b"\xa0\x01\x07"
    graph = field(1, field(4, b"Op") + field(5, attribute)) + field(5, tensor)
    contents = field(8, b"\x10\x12") + field(7, graph) + b"\x08\x08"
    model = onnx.load_from_string(contents)
    assert (model.graph.initializer[0].float_data, model.graph.node[0].attribute[0].ints) == ([1, 2], [3, 4])
    assert_round_trip(model, contents)


def test_ir_3_lists_initializers_as_inputs(assert_round_trip):
    text = '<ir_version: 3, opset_import: ["": 8]> g (float[1] w = {2}, float[1] x) => (float[1] y) { y = Add(x, w) }'
    assert_round_trip(parser.parse_model(text))


def test_a_long_chain_in_reverse_order(assert_round_trip):
    model = relu_model()
    model.graph.node.extend(
        helper.make_node("Neg", [f"v{n - 1}" if n else "x"], [f"v{n}"]) for n in range(50_000)[::-1]
    )
    assert_round_trip(model)
