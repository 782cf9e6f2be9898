"""An edit to a graph file counts, whatever the `extra` beside it holds. ONNX Runtime and OpenVINO are the judges."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper, parser

from judges import ir, judge
from test_openvino_format import write_by_hand

X = np.array([-2, 4], np.float32)


@pytest.fixture
def edited(regraft, tmp_path):
    def run(source, edit):
        if isinstance(source, onnx.ModelProto):
            onnx.save(source, tmp_path / "in.onnx")
            source = tmp_path / "in.onnx"
        between, result = tmp_path / "model.json", tmp_path / f"out{source.suffix}"
        assert regraft("run", source, "-o", between, "--pipeline", "none").returncode == 0
        document = json.loads(between.read_text())
        edit(document)
        between.write_text(json.dumps(document))
        finished = regraft("run", between, "-o", result, "--pipeline", "none")
        assert finished.returncode == 0, finished.stderr
        return result

    return run


def model_of(nodes, functions=""):
    head = '<ir_version: 10, opset_import: ["": 18, "mine": 1]>'
    return parser.parse_model(f"{head} g (float[2] x) => (float[2] y) {{ {nodes} }} {functions}")


def output_of(path):
    return judge.session(path).run(["y"], {"x": X})[0].tolist()


def with_sparse_weights():
    model = model_of("y = Add(x, w)")
    values, indices = numpy_helper.from_array(np.float32([5]), "w"), numpy_helper.from_array(np.int64([1]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2]))
    return model


def rename_the_constant(document):
    document["constants"][0]["id"] = document["nodes"][0]["inputs"][1] = "renamed"


def test_a_sparse_initializer_is_renamed(edited):
    assert output_of(edited(with_sparse_weights(), rename_the_constant)) == [-2, 9]


def test_an_initializer_of_an_unknown_type_is_renamed(edited):
    model = model_of("y = mine.Op(x, w)")
    model.graph.initializer.add(name="w", data_type=99, dims=[1], raw_data=b"?")
    (stored,) = onnx.load(edited(model, rename_the_constant)).graph.initializer
    assert (stored.name, stored.data_type, stored.raw_data) == ("renamed", 99, b"?")


def test_a_sparse_initializer_is_given_contents(edited):
    contents = {"variable": False, "tensor": "f32[2]", "elements": [1, 2]}
    assert output_of(edited(with_sparse_weights(), lambda document: document["constants"][0].update(contents))) == [
        -1,
        6,
    ]


def test_elements_that_were_stored_out_of_range_are_changed(edited):
    model = model_of("f = Cast<to = 1>(w)  y = Add(x, f)")
    model.graph.initializer.add(name="w", data_type=TensorProto.INT8, dims=[2], int32_data=[1, 300])
    assert output_of(edited(model, lambda document: document["constants"][0].update(elements=[3, 3]))) == [1, 7]


def test_a_reference_attribute_is_given_a_value(edited):
    function = (
        '<domain: "mine", opset_import: ["": 18]> f <slope> (a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) }'
    )
    model = model_of("y = mine.f<slope = 0.5>(x)", function)
    result = edited(
        model, lambda document: document["functions"][0]["nodes"][0]["attributes"]["alpha"].update(value=2.0)
    )
    assert output_of(result) == [-4, 4]


def test_a_new_port_takes_no_id_that_another_has_kept(edited, tmp_path):
    def join_three(document):
        document["nodes"][0] |= {"op": "Concat", "inputs": ["x", "w", "w"], "attributes": {"axis": 0}}

    result = edited(write_by_hand(tmp_path), join_three)
    assert ir.outputs(result, [{"x": X[None]}])[0][0].tolist() == [[-2, 4], [1, 2], [3, 4], [1, 2], [3, 4]]
