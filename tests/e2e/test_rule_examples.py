"""The short examples in rules/examples do their jobs on real models, as ONNX Runtime sees it."""

from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

from judges import judge

EXAMPLES = Path(__file__).resolve().parents[2] / "rules/examples"
NAMES = ["conv_leaky_relu", "einsum_to_matmul", "resize_to_conv_transpose", "sibling_matmuls", "no_pads"]


def save(path, text, opset=17, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : {opset}]> {text}')
    for name, shape in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(numbers(*shape), name))
    onnx.save(model, path)
    return path


def numbers(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape).astype(np.float32)


@pytest.fixture
def apply(regraft, tmp_path):
    def apply(name, source, *flags):
        result = tmp_path / "out.onnx"
        done = regraft("run", source, "-o", result, "--rules", EXAMPLES / f"{name}.rules", *flags)
        assert done.returncode == 0, done.stderr
        return result

    return apply


@pytest.mark.parametrize("name", NAMES)
def test_example_takes_fifteen_lines_before_its_tests(name):
    text = (EXAMPLES / f"{name}.rules").read_text().split("\ntest ")[0]
    assert len(text.splitlines()) <= 15
    assert "@" not in text


CONV_LEAKY_RELU = """g (float[N,3,8,8] x) => (float[N,4,3,3] y) {
    conv = Conv<strides = [2, 2]>(x, w, bias)
    y = LeakyRelu<alpha = 0.25>(conv)
}"""


def test_conv_and_leaky_relu_become_one_operator(apply, tmp_path):
    source = save(tmp_path / "in.onnx", CONV_LEAKY_RELU, w=(4, 3, 3, 3), bias=(4,))
    model = onnx.load(apply("conv_leaky_relu", source))
    [node] = model.graph.node
    assert (node.domain, node.op_type) == ("com.example", "ConvLeakyRelu")
    assert "com.example" in [entry.domain for entry in model.opset_import]

    # ONNX Runtime has an operator of the same meaning.
    [alpha] = [attribute for attribute in node.attribute if attribute.name == "alpha"]
    extra = {"activation": "LeakyRelu", "activation_params": [alpha.f]}
    node.attribute.remove(alpha)
    node.attribute.extend(onnx.helper.make_attribute(*pair) for pair in extra.items())
    node.domain, node.op_type = "com.microsoft", "FusedConv"
    model.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(model, tmp_path / "fused.onnx")
    want, got = (
        judge.session(path).run(None, {"x": numbers(2, 3, 8, 8)}) for path in (source, tmp_path / "fused.onnx")
    )
    assert judge.mismatch(want, got) is None


def test_a_parameter_keeps_a_conv(apply, tmp_path):
    source = save(tmp_path / "in.onnx", CONV_LEAKY_RELU, w=(4, 3, 3, 3), bias=(4,))
    assert judge.op_counts(apply("conv_leaky_relu", source, "--set", 'keep=["conv"]')) == {"Conv": 1, "LeakyRelu": 1}


def test_einsum_becomes_matmul(apply, tmp_path):
    text = """g (float[N,2,3] a, float[N,3,3] b) => (float[N,2,3] y) {
        first = Einsum<equation = "bij,bjk->bik">(a, b)
        second = Einsum<equation = "bij,bkj->bik">(first, b)
        y = Einsum<equation = "bij,bjk->bik">(second, b)
    }"""
    source = save(tmp_path / "in.onnx", text)
    result = apply("einsum_to_matmul", source)
    assert judge.op_counts(result) == {"MatMul": 2, "Einsum": 1}
    assert judge.fault(source, result, [{"a": numbers(4, 2, 3), "b": numbers(4, 3, 3)}]) is None


@pytest.mark.parametrize("attributes", ["", '<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">'])
@pytest.mark.parametrize(
    ("opset", "sizes", "operands"),
    [(11, "N,C,H,W", "empty, scales"), (17, "N,C,H,W", ", scales"), (19, "1,C,4,5", ", , sizes")],
)
@pytest.mark.parametrize("channels", [3, 1024])
def test_resize_becomes_conv_transpose(channels, opset, sizes, operands, attributes, apply, tmp_path):
    text = f"""g (float[{sizes.replace("C", str(channels))}] x) => (float[?,?,?,?] y)
        <float[0] empty = {{}}, float[4] scales = {{1, 1, 2, 2}}, int64[4] sizes = {{1, {channels}, 8, 10}}>
        {{ y = Resize{attributes}(x, {operands}) }}"""
    source = save(tmp_path / "in.onnx", text, opset)
    result = apply("resize_to_conv_transpose", source)
    assert judge.op_counts(result) == {"ConvTranspose": 1}
    assert judge.fault(source, result, [{"x": numbers(1, channels, 4, 5)}]) is None


@pytest.mark.parametrize("opset", [11, 13, 18])
def test_sibling_matmuls_become_one(opset, apply, tmp_path):
    text = """g (float[N,5,64] x) => (float[N,5,64] q, float[N,5,32] k, float[N,5,16] v) {
        q = MatMul(x, wq)
        k = MatMul(x, wk)
        v = MatMul(x, wv)
    }"""
    source = save(tmp_path / "in.onnx", text, opset, wq=(64, 64), wk=(64, 32), wv=(64, 16))
    result = apply("sibling_matmuls", source)
    assert judge.op_counts(result) == {"MatMul": 1, "Split": 1}
    assert judge.fault(source, result, [{"x": numbers(2, 5, 64)}]) is None


@pytest.mark.parametrize(("mode", "status"), [("constant", 0), ("reflect", 1)])
def test_a_pad_that_is_left_fails_the_run(mode, status, regraft, tmp_path):
    text = f"""g (float[1,1,4,4] x) => (float[1,1,4,4] y) <int64[8] pads = {{0, 0, 1, 1, 0, 0, 1, 1}}> {{
        padded = Pad<mode = "{mode}">(x, pads)
        y = Conv(padded, w)
    }}"""
    source = save(tmp_path / "in.onnx", text, w=(1, 1, 3, 3))
    done = regraft("run", source, "-o", tmp_path / "out.onnx", "--rules", EXAMPLES / "no_pads.rules")
    assert done.returncode == status
    assert (tmp_path / "out.onnx").exists() == (status == 0)
    assert ("left at Pad padded" in done.stderr) == (status == 1)
