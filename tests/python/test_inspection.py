"""`regraft.match`, `explain` and `verify`."""

import onnx
import pytest
import regraft

MODEL = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["": 18]>
g (float[2, 3] x) => (float[2, 3] a, float[2, 3] b) {
  a = Softmax <axis = 0> (x)
  b = Softmax <axis = 1> (x)
}""")
RULES = """dialect onnx
rule odd_only { Softmax(x) {axis} if @is_odd(axis) => Relu(x) }
"""


def is_odd(number: int) -> bool:
    return number % 2 == 1


def test_match():
    found = regraft.match("Softmax(x) {axis} where @is_odd(axis)", MODEL, natives={"is_odd": is_odd})
    assert [(each.root, each.bindings["axis"], each.bindings["x"]["name"]) for each in found] == [
        (("Softmax", "b"), 1, "x")
    ]
    with pytest.raises(regraft.Error, match="Softmux"):
        regraft.match("Softmux(x)", MODEL)


def test_explain():
    explanation = regraft.explain("odd_only", MODEL, rules_text=RULES, natives={"is_odd": is_odd})
    assert [node.name for node in explanation.firings] == ["b"]
    assert [(miss.root.name, miss.reason.line) for miss in explanation.misses] == [("a", 2)]


def test_verify(tmp_path):
    (tmp_path / "mine.rules").write_text("""dialect onnx
rule sound { Neg(Neg(x)) if @is_odd(1) => x }
rule unsound { Abs(Neg(x)) => x }
test "a" fires sound { given (x: f32[2]) { Relu(Neg(Neg(x))) } expect { Relu(x) } }
test "b" fires unsound { given (x: f32[2]) { Neg(Abs(Neg(x))) } expect { Neg(x) } }
""")
    results = regraft.verify(tmp_path / "mine.rules", variants=200, natives={"is_odd": is_odd})
    assert [(each.rule, each.verdict) for each in results] == [("sound", "passed"), ("unsound", "refuted")]
    assert "unsound" in results[1].counterexample

    def interrupted(number: int) -> bool:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        regraft.verify(tmp_path / "mine.rules", variants=200, natives={"is_odd": interrupted})
