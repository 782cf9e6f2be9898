"""The engine's shortcuts give what the long way would: reused inference, switches on literals, and cheap merging."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

DIALECT = """dialect toy
op Done(x) -> x
op Plus(a, b) -> a
op Pair(a, b) -> f32[if proven(a == b) then 1 else 2]
op Count(x) -> f32[x.readers]
"""


@pytest.fixture
def passes(regraft, tmp_path):
    def run(text):
        file = tmp_path / "own.rules"
        file.write_text(DIALECT + text)
        done = regraft("test", file)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_one_value_in_two_places_is_not_taken_for_two_alike(passes):
    passes("""
        rule single { Done(x) if x.shape == [1] => x }
        test "t" fires single {
          given (a: f32[3], b: f32[3]) { (Done(Pair(a, b)), Done(Pair(a, a)), Done(Pair(b, a))) }
          expect { (Done(Pair(a, b)), Pair(a, a), Done(Pair(b, a))) }
        }""")


def test_a_formula_that_counts_readers_is_asked_at_each_node(passes):
    passes("""
        rule single { Done(x) if x.shape == [1] => x }
        test "t" fires single {
          given (a: f32[3], b: f32[3]) { (Done(Count(a)), Done(Count(b)), Done(a)) }
          expect { (Done(Count(a)), Count(b), Done(a)) }
        }""")


@pytest.mark.parametrize(
    ("element", "numpy_type"), [("f16", np.float16), ("f32", np.float32), ("f64", np.float64), ("i32", np.int32)]
)
@pytest.mark.parametrize("number", [0.1, 0.10001, 2049, 2048, 1e-8, 0, -0.1])
def test_among_many_literals_those_match_that_round_to_the_constant(regraft, tmp_path, element, numpy_type, number):
    literals = [0.1, 0.10001, 2049, 2048, 1e-8, 0, -0.1, 7]
    constant = numpy_type(number)
    is_whole = np.issubdtype(numpy_type, np.integer)
    matching = [each for each in literals if (each if is_whole else numpy_type(each)) == constant]
    rules = "".join(f"rule r{place} {{ Plus(x, {each}) => Done(x) }}\n" for place, each in enumerate(literals))
    (tmp_path / "own.rules").write_text(DIALECT + rules)
    source = tmp_path / "in.json"
    source.write_text(
        f'{{"regraft": 1, "dialect": "toy", "inputs": [{{"id": "x", "type": "{element}[]"}}], "outputs": ["y"],'
        f' "constants": [{{"id": "c", "tensor": "{element}[]", "elements": [{constant.item()!r}]}}],'
        ' "nodes": [{"id": "y", "op": "Plus", "inputs": ["x", "c"]}]}'
    )
    done = regraft("run", source, "-o", tmp_path / "out.json", "--only", "--rules", tmp_path / "own.rules")
    assert f"  r{literals.index(matching[0])} " in done.stderr


def test_many_weights_that_look_alike_merge_only_with_their_equals(regraft, tmp_path):
    ends = [end % 9 for end in range(20)]
    weights = [np.append(np.full(999, 3), end).astype(np.float32) for end in ends]
    nodes = [helper.make_node("Pow", [f"w{step}", f"v{step}"], [f"v{step + 1}"]) for step in range(len(ends))]
    source, result = (helper.make_tensor_value_info(f"v{step}", 1, [1000]) for step in (0, len(ends)))
    stored = [numpy_helper.from_array(weight, f"w{step}") for step, weight in enumerate(weights)]
    graph = helper.make_graph(nodes, "g", [source], [result], stored)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), tmp_path / "in.onnx")
    assert regraft("run", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx").returncode == 0
    graph = onnx.load(tmp_path / "out.onnx").graph
    kept = {each.name: numpy_helper.to_array(each)[-1] for each in graph.initializer}
    assert len(kept) == 9
    assert [kept[node.input[0]] for node in graph.node] == ends
