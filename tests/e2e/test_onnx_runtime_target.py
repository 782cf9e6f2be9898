"""ONNX Runtime does refuse or get wrong what rules/examples/onnx_runtime.rules forbids."""

from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

from judges import judge

TARGET = Path(__file__).resolve().parents[2] / "rules/examples/onnx_runtime.rules"
ACTIVATIONS = ["Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "Softsign"]
REFUSED = [
    *[(24, "double[2] x", f"{name}(x)") for name in ACTIVATIONS],
    *[(24, f"{element}[2] x", "Relu(x)") for element in ("int16", "uint8", "uint16", "uint32", "uint64")],
    *[(24, "float[2, 0] x, float[0] g", f"{name}Normalization(x, g)") for name in ("Layer", "RMS")],
    (24, "double[1, 1, 1, 2] x, double[1, 1, 1] c", "RotaryEmbedding(x, c, c)"),
    *[(15, "bfloat16[2] x", f"{name}OrEqual(x, x)") for name in ("Less", "Greater")],
    (11, "double[2] x", "Clip(x)"),
    *[(24, f"{element}[2, 2] x", "Gemm(x, x)") for element in ("int32", "bfloat16")],
    (24, "float[1, 1, 0, 2] x, float[1, 1, 2, 2] k", "Attention(x, k, k)"),
    (24, "float[1, 1, 2, 2] x, float[1, 1, 0, 2] k", "Attention(x, k, k)"),
    (24, "float[1, 1, 2, 2] x", "Attention<scale = -1.0>(x, x, x)"),
]


@pytest.fixture
def forbidden(regraft, tmp_path):
    def forbidden(opset, inputs, node):
        result = "bool" if "OrEqual" in node else "int64" if node == "Shape(x)" else inputs.split("[")[0]
        graph = f"g ({inputs}) => ({result}[] y) {{ y = {node} }}"
        model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}]> {graph}')
        onnx.save(model, source := tmp_path / "in.onnx")
        assert " forbids " in regraft("run", source, "-o", tmp_path / "out.onnx", "--only", "--rules", TARGET).stderr
        return source

    return forbidden


@pytest.mark.parametrize(("opset", "inputs", "node"), REFUSED)
def test_what_is_forbidden_is_refused(opset, inputs, node, forbidden):
    source = forbidden(opset, inputs, node)
    feed = {}
    for value in onnx.load(source).graph.input:
        stated = value.type.tensor_type
        element = onnx.helper.tensor_dtype_to_np_dtype(stated.elem_type)
        feed[value.name] = np.ones([size.dim_value for size in stated.shape.dim], element)
    with pytest.raises(Exception, match=r"NOT_IMPLEMENTED|Type Error|must be (at least|greater than)"):
        judge.session(source).run(None, feed)


@pytest.mark.parametrize("element", ["int4", "uint4"])
@pytest.mark.parametrize("node", ["Identity(x)", "Reshape(x, sizes)", "Shape(x)"])
def test_packed_integers_are_refused_on_loading(node, element, forbidden):
    with pytest.raises(Exception, match="NOT_IMPLEMENTED"):
        judge.session(forbidden(24, f"{element}[2] x, int64[1] sizes", node))


def test_a_gather_of_rows_of_strings_is_wrong(forbidden):
    source = forbidden(24, "string[1, 2] x, int64[1] rows", "Gather(x, rows)")
    [y] = judge.session(source).run(None, {"x": np.array([["a", "b"]], object), "rows": np.array([0])})
    assert y.tolist() != [["a", "b"]]
