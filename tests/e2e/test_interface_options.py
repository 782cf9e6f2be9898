"""The flags that choose a model's outputs, constants and data file."""

import numpy as np
import onnx
import onnxruntime
import pytest

MODEL = """
<ir_version: 8, opset_import: ["": 18]>
g (float[N, 2] x, float[2] w) => (float[N, 2] a, float[N, 2] b, seq(float[N, 2]) s)
<float[2] w = {1, -2}, float[2] k = {3, 4}> {
  negative = Neg(w)
  inner = Mul(x, negative)
  a = Relu(inner)
  scale = Sqrt(k)
  b = Div(x, scale)
  s = SequenceConstruct(x, x)
}"""
X = np.array([[1, 2], [-3, 4]], np.float32)


@pytest.fixture
def run(regraft, tmp_path):
    def run(*flags, model=None):
        if model is None:
            model = onnx.parser.parse_model(MODEL)
            for output in model.graph.output:
                output.doc_string = f"about {output.name}"
        onnx.save(model, tmp_path / "in.onnx")
        done = regraft("run", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", *flags)
        assert done.returncode == 0, done.stderr
        onnx.checker.check_model(tmp_path / "out.onnx", full_check=True)
        return onnx.load(tmp_path / "out.onnx")

    return run


def operators(model):
    return sorted(node.op_type for node in model.graph.node)


def evaluate(model, **feed):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": X, **feed})


@pytest.mark.parametrize("pipeline", ["default", "none"])
@pytest.mark.parametrize("names", [["a"], ["s", "a"], ["s", "b", "a"]])
def test_kept_outputs_are_as_they_were(run, names, pipeline):
    model = run("--pipeline", pipeline, *(f"--keep-output={name}" for name in names))
    assert [(output.name, output.doc_string) for output in model.graph.output] == [(n, f"about {n}") for n in names]
    assert ("Div" in operators(model)) == ("b" in names) == (len(model.graph.initializer) > 1)
    expected = dict(zip("abs", evaluate(onnx.parser.parse_model(MODEL))))
    for name, actual in zip(names, evaluate(model)):
        np.testing.assert_allclose(actual, expected[name], rtol=1e-6)


def test_an_inner_value_can_be_kept(run):
    model = run("--keep-output", "inner")
    assert operators(model) == ["Mul", "Neg"]
    np.testing.assert_array_equal(evaluate(model)[0], X * [-1, 2])


def test_an_unknown_output_is_refused(regraft, run, tmp_path):
    run()
    done = regraft("run", tmp_path / "in.onnx", "-o", tmp_path / "bad.onnx", "--keep-output", "iner")
    assert done.returncode == 1
    assert 'no value "iner"' in done.stderr and "inner" in done.stderr


def test_an_initializer_among_the_inputs_is_constant_only_on_request(run):
    np.testing.assert_array_equal(evaluate(run(), w=-np.ones(2, np.float32))[0], np.maximum(X, 0))
    frozen = run("--freeze-initializers")
    assert [value.name for value in frozen.graph.input] == ["x"]
    assert "Neg" not in operators(frozen)
    np.testing.assert_array_equal(evaluate(frozen)[0], np.maximum(X * [-1, 2], 0))


def test_folding_can_be_left_out(run):
    assert "Sqrt" not in operators(run())
    assert "Sqrt" in operators(run("--no-fold"))


@pytest.mark.parametrize("pipeline", ["default", "none"])
def test_external_data_can_be_chosen(regraft, run, tmp_path, pipeline):
    weights = np.arange(2048, dtype=np.float32).reshape(2, -1)
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 18]> g (float[2, 2] x) => (float[2, 1024] y) { y = MatMul(x, w) }'
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    np.testing.assert_array_equal(
        evaluate(run("--pipeline", pipeline, "--external-data", "always", model=model))[0], X @ weights
    )
    assert (tmp_path / "out.onnx.data").read_bytes() == weights.tobytes()

    flags = ("--pipeline", pipeline, "--external-data", "never")
    assert regraft("run", tmp_path / "out.onnx", "-o", tmp_path / "whole.onnx", *flags).returncode == 0
    np.testing.assert_array_equal(
        evaluate(onnx.load(tmp_path / "whole.onnx", load_external_data=False))[0], X @ weights
    )
