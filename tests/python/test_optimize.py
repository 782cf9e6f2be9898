"""`regraft.optimize` and `regraft.Optimizer`."""

import pickle
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import regraft

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/conv_block.onnx"
WRONG = "dialect onnx\nrule wrong priority 9 { Relu(x) => Sigmoid(x) }"


def parse(graph):
    return onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 18]> g ' + graph)


def operators(model):
    return [node.op_type for node in model.graph.node]


def test_each_kind_comes_back_as_the_command_writes_it(tmp_path):
    path = Path(shutil.copy(EXAMPLE, tmp_path))
    subprocess.run([ROOT / "build/regraft", "run", path, "-o", tmp_path / "expected.onnx"], check=True)
    expected = (tmp_path / "expected.onnx").read_bytes()
    proto = onnx.load(path)
    assert len(operators(onnx.load_from_string(expected))) < len(operators(proto))

    assert regraft.optimize(path.read_bytes()) == expected
    assert regraft.optimize(proto) == onnx.load_from_string(expected)
    assert proto == onnx.load(path)
    assert regraft.optimize(str(path)) == tmp_path / "conv_block.optimized.onnx"
    assert (tmp_path / "conv_block.optimized.onnx").read_bytes() == expected
    with pytest.raises(regraft.Error, match="exists already"):
        regraft.optimize(path)
    for model in (proto, bytearray(path.read_bytes()), path):
        assert regraft.optimize(model, output=tmp_path / "out.onnx", check=True).read_bytes() == expected


def test_large_weights_cross_in_memory(tmp_path):
    """One is copied as it is, and the other is computed while it is written."""
    weights = np.random.default_rng(0).standard_normal((2, 600, 600), np.float32)
    model = parse("(float[1, 600] x) => (float[1, 600] y) { t = Transpose(b) h = MatMul(x, a) y = MatMul(h, t) }")
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, weights, "ab"))
    written = regraft.optimize(model, tmp_path / "out.onnx", external_data=True)
    assert (tmp_path / "out.onnx.data").exists()
    for result in (regraft.optimize(model), onnx.load(written)):
        a, t = map(onnx.numpy_helper.to_array, result.graph.initializer)
        assert np.array_equal(a, weights[0]) and np.array_equal(t, weights[1].T)
    with pytest.raises(regraft.Error, match="read from its path"):
        regraft.optimize(written.read_bytes())


def test_options_reach_the_engine(tmp_path):
    model = parse(
        """(float[N] x, float[1] w) => (float[N] a, int64[1] b) <float[1] w = {2}> {
        n = Neg(w) a = Mul(x, n) b = Shape(x) }"""
    )
    assert operators(regraft.optimize(model)) == ["Neg", "Mul", "Shape"]
    assert operators(regraft.optimize(model, freeze_initializers=True, outputs="a", check=2)) == ["Mul"]
    assert operators(regraft.optimize(model, outputs=["n"], check=True)) == ["Neg"]
    assert operators(regraft.optimize(model, input_shapes={"x": [np.int64(3)]}, check=True)) == ["Neg", "Mul"]
    assert operators(regraft.optimize(model, assume="N == 5", check=True)) == ["Neg", "Mul"]
    for idle in ({"fold": False}, {"pipeline": "none"}, {"only": True}):
        assert "Neg" in operators(regraft.optimize(model, freeze_initializers=True, **idle))

    rules = tmp_path / "mine.rules"
    rules.write_text("dialect onnx\nparam wanted = false\nrule mine { Neg(x) if wanted => Abs(x) }")
    assert "Abs" not in operators(regraft.optimize(model, rules=rules))
    text = 'dialect onnx\nparam word = ""\nrule mine { Neg(x) if word == "a b" => Abs(x) }'
    assert "Abs" in operators(regraft.optimize(model, rules_text=text, parameters={"word": "a b"}))
    assert "Abs" in operators(regraft.optimize(model, rules=[rules], parameters={"wanted": True}))
    assert "Abs" not in operators(regraft.optimize(model, rules=rules, parameters={"wanted": True}, disable="mine"))


def test_errors_carry_diagnostics():
    with pytest.raises(regraft.Error) as raised:
        regraft.optimize(EXAMPLE.read_bytes(), rules_text="dialect onnx\nrule r { Rellu(x) => x }")
    (diagnostic,) = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert (diagnostic.line, diagnostic.column) == (2, 10)
    assert "Rellu" in diagnostic.message and diagnostic.rendered in str(raised.value)


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        (b"", {}, regraft.Error, "empty"),
        (b"nonsense", {}, regraft.Error, "not an ONNX model"),
        ("missing.onnx", {}, regraft.Error, "missing.onnx: No such file"),
        (onnx.GraphProto(), {}, TypeError, "not GraphProto"),
        (EXAMPLE.read_bytes(), {"check_n": 3}, TypeError, "check_n"),
        (EXAMPLE.read_bytes(), {"outputs": []}, regraft.Error, "at least one"),
        (EXAMPLE.read_bytes(), {"external_data": True}, ValueError, "needs a file"),
        (EXAMPLE.read_bytes(), {"input_shapes": {"x": [-1]}}, ValueError, "negative"),
        (EXAMPLE.read_bytes(), {"external_data": "never"}, TypeError, "True or False"),
        (EXAMPLE.read_bytes(), {"fold": "no"}, TypeError, "True or False"),
        (EXAMPLE.read_bytes(), {"check": []}, ValueError, "no inputs"),
        (EXAMPLE.read_bytes(), {"check": -1}, ValueError, "no inputs"),
        (EXAMPLE.read_bytes(), {"check": True, "tolerance": float("nan")}, ValueError, "0 or more"),
    ],
    ids=range(13),
)
def test_bad_input_is_refused(model, options, error, message):
    with pytest.raises(error, match=message):
        regraft.optimize(model, **options)


def test_a_failed_check_replaces_nothing(tmp_path):
    model = parse("(float[N, 3] x) => (float[N, 3] y) { y = Relu(x) }")
    path = tmp_path / "model.onnx"
    onnx.save(model, path)
    for check in (True, {"x": np.ones((1, 3), np.float32)}):
        with pytest.raises(regraft.CheckError, match="'y' differs by"):
            regraft.optimize(path, path, rules_text=WRONG, check=check)
    assert onnx.load(path) == model
    assert operators(regraft.optimize(model, rules_text=WRONG, check=True, tolerance=100)) == ["Sigmoid"]


def test_a_mask_hides_no_difference_from_the_check():
    model = parse("(float[2] x) => (float[2] y) <float[2] mask = {0, -1e9}> { r = Relu(x)  y = Add(r, mask) }")
    with pytest.raises(regraft.CheckError, match="'y' differs by"):
        regraft.optimize(model, rules_text=WRONG, check=True)


def test_a_word_sets_a_string_or_an_element_type():
    text = """dialect onnx
    param kind = f16
    param word = ""
    rule mark { Relu(x) if x.type == kind and word == "f32" => Abs(x) }"""
    model = parse("(float[2] x) => (float[2] y) { y = Relu(x) }")
    assert operators(regraft.optimize(model, rules_text=text, parameters={"kind": "f32", "word": "f32"})) == ["Abs"]


def test_a_check_that_cannot_run_says_so(monkeypatch):
    model = parse("(float[N] x) => (float[7] y) <int64[1] s = {7}> { y = Reshape(x, s) }")
    with pytest.raises(regraft.Error, match="the original cannot be run"):
        regraft.optimize(model, check=True)
    monkeypatch.delitem(sys.modules, "regraft._check")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ImportError, match="pip install onnxruntime"):
        regraft.optimize(model, check=True)


def test_threads_share_an_optimizer():
    optimizer = regraft.Optimizer()
    models = [parse(f"(float[{n}] x) => (float[{n}] y) {{ a = Relu(x) y = Relu(a) }}") for n in range(1, 17)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(optimizer.run, models))
    for size, (model, report) in enumerate(results, 1):
        assert operators(model) == ["Relu"] and sum(report.rules.values()) == 1
        x = np.arange(size, dtype=np.float32) - 3
        (y,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})
        assert np.array_equal(y, np.maximum(x, 0))


def test_a_run_releases_the_gil_and_answers_ctrl_c(tmp_path):
    """The rules would take minutes. Another thread, which needs the GIL, interrupts them once they have begun."""
    rules = """dialect onnx
        rule begin { Abs(x) if @begin() => x }
        rule end { Sigmoid(x) if @end() => x }
        rule slow { Neg(x) if sum([sum(range(100000)) for _ in range(20 * x.rank)]) < 0 => x }"""
    nodes = " ".join(f"v{index + 1} = Neg(v{index})" for index in range(5000))
    model = parse(f"(float[1] x) => (float[1] y) {{ v0 = Abs(x) {nodes} y = Sigmoid(v5000) }}")
    begun, ended = threading.Event(), threading.Event()

    def begin() -> bool:
        begun.set()
        return False

    def end() -> bool:
        ended.set()
        return False

    def interrupt():
        begun.wait()
        threading.Event().wait(0.2)
        signal.raise_signal(signal.SIGINT)

    # A test runner that was started in the background ignores the signal.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        regraft.optimize(model, tmp_path / "out.onnx", rules_text=rules, natives={"begin": begin, "end": end})
    signal.signal(signal.SIGINT, handler)
    assert not ended.is_set() and list(tmp_path.iterdir()) == []


def test_opset_lifts_the_model():
    model = parse("(float[2, 4] x) => (float[2, 4] y) { y = Relu(x) }")
    assert [entry.version for entry in regraft.optimize(model, opset=21, check=True).opset_import] == [21]
    with pytest.raises(regraft.Error, match="cannot be lowered to 17"):
        regraft.optimize(model, opset=17)
