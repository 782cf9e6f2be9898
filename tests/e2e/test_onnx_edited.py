"""What the writer owes a model that a pipeline has changed. ONNX's checker and ONNX Runtime are the judges."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper, parser

X = np.array([1, -2], np.float32)


@pytest.fixture
def optimize(regraft, tmp_path):
    def run(model, feed, **save_options):
        source, target = tmp_path / "in.onnx", tmp_path / "out.onnx"
        onnx.save(model, source, **save_options)
        result = regraft("run", source, "-o", target)
        assert result.returncode == 0, result.stderr
        onnx.checker.check_model(target, full_check=True)
        expected, actual = (onnxruntime.InferenceSession(path).run(None, feed) for path in (source, target))
        np.testing.assert_equal(actual, expected)
        return onnx.load(target, load_external_data=False)

    return run


@pytest.mark.parametrize("ir_version", [3, 8])
@pytest.mark.parametrize("condition", [False, True])
def test_constants_come_and_go_in_every_region(optimize, ir_version, condition):
    model = parser.parse_model("""
        <opset_import: ["": 8]>
        g (bool c, float[2] x, float[1] unused = {0}) => (float[2] y, float[2] fixed) {
            fixed = Constant<value = float[2] {3, 4}>()
            y = If(c) <then_branch = a () => (float[2] r) { k = Constant<value = float[2] {5, 6}>()  r = Mul(x, k) },
                       else_branch = b () => (float[2] s) { s = Constant<value = float[2] {7, 8}>() }>
        }
    """)
    model.ir_version = ir_version
    result = optimize(model, {"c": np.array(condition), "x": X})
    assert result.ir_version == ir_version
    assert ("unused" in {value.name for value in result.graph.input}) == (ir_version > 3)


def test_constants_in_a_function(optimize):
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 18, "local": 1]>
        g (float[2] x) => (float[2] y) { y = local.Scale(x) }
        <domain: "local", opset_import: ["": 18]>
        Scale (p) => (q) { k = Constant<value = float[2] {5, 6}>()  n = Neg(k)  q = Mul(p, n) }
    """)
    assert [function.name for function in optimize(model, {"x": X}).functions] == ["Scale"]


def test_the_interface_keeps_what_types_do_not_say(optimize):
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 18]>
        g (float[N] x, seq(float[]) s) => (int64[1, M] y, seq(float[]) t) <float[2] gone> {
            a = Identity(x)  y = NonZero(a)  t = SequenceInsert(s, x)
        }
    """)
    for value in (model.graph.input[0], model.graph.output[0]):
        value.doc_string = "about " + value.name
        value.type.denotation = "TENSOR"
        value.type.tensor_type.shape.dim[-1].denotation = "DATA_BATCH"
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "?"
    result = optimize(model, {"x": X, "s": [X]})
    assert (result.graph.input, result.graph.output) == (model.graph.input, model.graph.output)
    assert "gone" not in {value.name for value in result.graph.value_info}


def test_weights_stay_external_and_sizes_stay_in_the_model(optimize):
    parts = [f"part{index}" for index in range(300)]
    model = parser.parse_model('<ir_version: 10, opset_import: ["": 18]> g (float[450] x) => () { t = Mul(x, w) }')
    model.graph.node.append(helper.make_node("Split", ["t", "sizes"], parts))
    model.graph.output.extend(helper.make_tensor_value_info(part, onnx.TensorProto.FLOAT, [None]) for part in parts)
    model.graph.initializer.append(helper.make_tensor("sizes", onnx.TensorProto.INT64, [300], [1, 2] * 150))
    model.graph.initializer.append(numpy_helper.from_array(np.arange(450, dtype=np.float32), "w"))
    result = optimize(model, {"x": np.ones(450, np.float32)}, save_as_external_data=True)
    assert [tensor.name for tensor in result.graph.initializer if tensor.external_data] == ["w"]
