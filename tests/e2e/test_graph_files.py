"""YAML, JSON and .graph files as people write and edit them. PyYAML, json, ONNX and OpenVINO are the judges."""

import base64
import json
import math
import zlib

import numpy as np
import onnx
import pytest
import yaml
from onnx import helper, numpy_helper, parser

from judges import ir, judge
from test_openvino_format import MODELS, write_by_hand

FORMATS = ["yaml", "json", "graph"]
PYTHON_SIDE = {"yaml": (yaml.safe_load, yaml.safe_dump), "json": (json.loads, json.dumps)}
ODD_TEXTS = [
    *("true", "No", "null", "~", "1", "1e3", "0x1F", ".inf", "inf", "nan", "2027-01-04", "<<", "_", "_1", "none"),
    *("const", "graph", "tensor", "stored", "a: b", "- a", "#a", "*a", "{a}", "a.b", " a ", '"', "\\", "\\ud83d"),
    *("\n", "\r\n", "\t", "\0", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "\uffff", "é", "😀", "long" * 500),
]


@pytest.fixture
def convert(regraft, tmp_path):
    def run(source, *names):
        for name in names:
            result = regraft("run", source, "-o", tmp_path / name, "--pipeline", "none")
            assert result.returncode == 0, result.stderr
            source = tmp_path / name
        return source

    return run


def weighted_model(size=64):
    model = parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": 18]>
        g (float[1, {size}] x) => (float[1, {size}] y) {{ t = MatMul(x, w)  y = LeakyRelu<alpha = 0.5>(t) }}
    """)
    weights = np.random.default_rng(0).standard_normal((size, size), np.float32)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    return model, weights


def extra(owner, contents=b"\1", dialect="mine"):
    checksum = zlib.crc32(f"{dialect}{owner}".encode() + contents)
    return base64.b64encode(contents + checksum.to_bytes(4, "little")).decode()


EVERYTHING = {
    "regraft": 1,
    "dialect": "mine",
    "name": "main",
    "opsets": [3, {"domain": "a.b", "version": 2}],
    "inputs": ["x", {"id": "y", "type": 'f32[N, ?, "odd size", 3]', "pinned": True}, {"stored": "state"}],
    "constants": [
        {"id": "state", "variable": True, "tensor": "u64[]", "elements": 2**64 - 1},
        {"id": "empty", "variable": True},
        {
            "id": "words",
            "extra": extra("value", b"\0\xff"),
            "tensor": "string[2]",
            "elements": ["a", {"base64": "/w=="}],
        },
        {"id": "pair", "tensor": "c64[]", "bytes": base64.b64encode(np.complex64(1 + 2j).tobytes()).decode()},
    ],
    "nodes": [
        {"results": ["a", None, {"id": "_1", "type": "?[2]", "name": "x"}], "op": "a.b.Op", "inputs": ["x", None]},
        {"results": [], "op": "dotted.name", "domain": "", "version": 7, "name": "a node", "extra": extra("node")},
        {
            "id": "b",
            "type": "i4",
            "op": "Op",
            "attributes": {
                "plain": [True, -(2**63), 1.0, 1e-300, "1", None, [[]]],
                "special": [{"float": "-inf"}, {"float": "nan"}, {"float": "nan(0xfff8000000000001)"}],
                "types": [{"type": "bf16"}, {"type": "bool[2]"}],
                "tensor": {"tensor": "i4[3]", "elements": [-8, 0, 7]},
                "value": {"value": {"type": "f32"}, "extra": extra("attribute")},
                "_": {"value": 1, "name": {"base64": "/w=="}},
                "bodies": [
                    {
                        "graph": {
                            "inputs": ["i"],
                            "nodes": [{"id": "r", "op": "Op", "inputs": ["i", "a"]}],
                            "outputs": [],
                        }
                    },
                    {"graph": {"name": "second", "outputs": ["x", "x"]}},
                ],
            },
        },
    ],
    "outputs": ["b", "_1"],
    "functions": [{"name": "f", "opsets": [1], "inputs": ["x"], "outputs": ["x"], "extra": extra("function")}],
    "model_extra": extra("model"),
}


@pytest.mark.parametrize("via", FORMATS)
def test_all_of_the_schema_survives(convert, tmp_path, via):
    (tmp_path / "in.json").write_text(json.dumps(EVERYTHING))
    written = convert(tmp_path / "in.json", f"between.{via}", "out.json").read_text()
    assert json.loads(written) == EVERYTHING


def odd_document():
    nodes = [
        {"id": text, "op": "Op", "name": text, "attributes": {text[:100]: text, "in_list": [text]}}
        for text in ODD_TEXTS
    ]
    return {"regraft": 1, "dialect": "mine", "nodes": nodes, "outputs": ODD_TEXTS}


@pytest.mark.parametrize("via", FORMATS)
@pytest.mark.parametrize("end", PYTHON_SIDE)
def test_text_stays_text(convert, tmp_path, via, end):
    (tmp_path / "in.json").write_text(json.dumps(odd_document()))
    written = convert(tmp_path / "in.json", f"between.{via}", f"out.{end}").read_text()
    assert PYTHON_SIDE[end][0](written) == odd_document()


@pytest.mark.parametrize("via", FORMATS)
def test_onnx_names_of_any_bytes(convert, tmp_path, via):
    nodes = [helper.make_node(text, ["x"], [text], text, domain=text, **{text: text}) for text in [*ODD_TEXTS, "@@"]]
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [*ODD_TEXTS, "@@"])
    contents = helper.make_model(helper.make_graph(nodes, "@@", [x], [x])).SerializeToString()
    contents = contents.replace(b"@@", b"\xff\xc3")
    (tmp_path / "in.onnx").write_bytes(contents)
    assert convert(tmp_path / "in.onnx", f"between.{via}", "out.onnx").read_bytes() == contents


@pytest.mark.parametrize("via", FORMATS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int8, np.uint64, np.bool_])
def test_elements_keep_their_bits(convert, tmp_path, via, dtype):
    model, _ = weighted_model(1)
    random = np.random.default_rng(1)
    for index in range(300):
        elements = np.frombuffer(random.bytes(8 * np.dtype(dtype).itemsize), dtype)
        model.graph.initializer.append(numpy_helper.from_array(elements, f"c{index}"))
    onnx.save(model, tmp_path / "in.onnx")
    assert convert(tmp_path / "in.onnx", f"between.{via}", "out.onnx").read_bytes() == model.SerializeToString()


def test_yaml_reads_our_floats_as_floats(convert, tmp_path):
    floats = [1.0, 1e-5, 1e22, -0.0, 5e-324, math.inf, -math.inf]
    document = {"regraft": 1, "dialect": "d", "nodes": [{"id": "y", "op": "Op", "attributes": {"a": floats}}]}
    (tmp_path / "in.json").write_text(json.dumps(document | {"outputs": []}))
    (node,) = yaml.safe_load(convert(tmp_path / "in.json", "out.yaml").read_text())["nodes"]
    assert list(map(repr, node["attributes"]["a"])) == list(map(repr, floats))


@pytest.mark.parametrize("extension", PYTHON_SIDE)
def test_a_file_that_is_only_respelled_gives_the_same_model(convert, tmp_path, extension):
    model, _ = weighted_model()
    model.graph.value_info.append(helper.make_tensor_value_info("stale", onnx.TensorProto.FLOAT, [1]))
    onnx.save(model, tmp_path / "in.onnx")
    path = convert(tmp_path / "in.onnx", f"model.{extension}")
    load, dump = PYTHON_SIDE[extension]
    path.write_text(dump(load(path.read_text()), sort_keys=True))
    assert onnx.load(convert(path, "out.onnx")) == model


def test_a_model_is_edited_as_yaml(convert, tmp_path):
    model, weights = weighted_model()
    onnx.save(model, tmp_path / "in.onnx")
    path = convert(tmp_path / "in.onnx", "model.yaml")
    document = yaml.safe_load(path.read_text())
    document["inputs"][0] |= {"id": "rows", "type": "f32[N, 64]"}
    product, activation = document["nodes"]
    product["inputs"][0] = "rows"
    activation |= {"type": "f32[N, 64]", "attributes": {"alpha": 0.25}, "inputs": ["shifted"]}
    document["nodes"].append({"id": "shifted", "op": "Add", "inputs": ["t", {"tensor": "f32", "elements": 1}]})
    path.write_text(yaml.safe_dump(document))

    result = convert(path, "out.onnx")
    onnx.checker.check_model(result, full_check=True)
    rows = np.random.default_rng(2).standard_normal((3, 64), np.float32)
    shifted = rows @ weights + 1
    (got,) = judge.session(result).run(["y"], {"rows": rows})
    np.testing.assert_allclose(got, np.where(shifted > 0, shifted, shifted / 4), atol=1e-4)


@pytest.mark.parametrize("via", FORMATS)
@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("make", MODELS)
def test_openvino_reads_the_same_graph(convert, tmp_path, make, compress, via):
    source = ir.save(make(), tmp_path / "in.xml", compress)
    assert ir.is_same_graph(source, convert(source, f"between.{via}", "out.xml"))


def test_an_ir_is_edited_as_text(convert, tmp_path):
    path = convert(write_by_hand(tmp_path), "model.graph")
    path.write_text(path.read_text().replace("[1.0, 2.0, 3.0, 4.0]", "[0, 1, 2, 0]"))
    x = np.array([[1, 10]], np.float32)
    assert ir.outputs(convert(path, "out.xml"), [{"x": x}])[0][0].tolist() == [[10, 2]]


def test_an_onnx_model_is_written_by_hand(convert, tmp_path):
    (tmp_path / "in.graph").write_text("""
        dialect onnx
        graph (x: f32[2, 2], flip: bool[]) opset 18 {
          y: f32[2, 2] = If(flip) {
            then_branch: graph () { Transpose(Mul(x, tensor(f32, [[1, 2], [3, 4]]))) {perm: [1, 0]} },
            else_branch: graph () { Neg(x) },
          }
          y
        }
    """)
    session = judge.session(convert(tmp_path / "in.graph", "out.onnx"))
    x = np.ones((2, 2), np.float32)
    assert session.run(None, {"x": x, "flip": np.array(True)})[0].tolist() == [[1, 3], [2, 4]]
    assert session.run(None, {"x": x, "flip": np.array(False)})[0].tolist() == [[-1, -1], [-1, -1]]


BY_HAND = """\
regraft: 1  # A comment.
dialect: mine
inputs:
  - id: x
    type: f32[N, 3]
nodes:
  - {id: b, op: Op, inputs: [a], attributes: {<<: &shared {mode: no, size: 0x10}, size: 2}}
  - id: a
    op: Op
    inputs: [x, ~]
    attributes: *shared
outputs: [b]
"""


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("---\n", "\r")])
def test_yaml_as_people_write_it(convert, tmp_path, start, line_end):
    (tmp_path / "in.yaml").write_text(start + BY_HAND, newline=line_end)
    document = json.loads(convert(tmp_path / "in.yaml", "out.json").read_text())
    assert document["inputs"] == [{"id": "x", "type": "f32[N, 3]"}]
    assert document["nodes"] == [
        {"id": "a", "op": "Op", "inputs": ["x", None], "attributes": {"mode": "no", "size": 16}},
        {"id": "b", "op": "Op", "inputs": ["a"], "attributes": {"mode": "no", "size": 2}},
    ]


@pytest.mark.parametrize("extension", FORMATS)
def test_large_tensors_lie_in_a_data_file_that_is_never_overwritten(convert, tmp_path, extension):
    model, weights = weighted_model()
    onnx.save(model, tmp_path / "in.onnx")
    name = f"model.{extension}"
    assert convert(tmp_path / "in.onnx", name).stat().st_size < 2000
    assert (tmp_path / f"{name}.data").read_bytes() == weights.tobytes()
    convert(tmp_path / "in.onnx", name)
    assert sorted(path.name for path in tmp_path.glob("model.*")) == [name, f"{name}.1.data"]
    assert onnx.load(convert(tmp_path / name, name, "out.onnx")) == model


@pytest.mark.parametrize("via", FORMATS)
def test_bodies_as_deep_as_onnx_allows(convert, tmp_path, via):
    body = {"outputs": ["x"]}
    for _ in range(66):
        attributes = {"bodies": {"value": [{"graph": body}], "extra": extra("attribute", dialect="d")}}
        body = {"nodes": [{"results": [], "op": "Op", "attributes": attributes}], "outputs": []}
    document = {"regraft": 1, "dialect": "d", "inputs": ["x"], **body}
    (tmp_path / "in.json").write_text(json.dumps(document))
    assert json.loads(convert(tmp_path / "in.json", f"between.{via}", "out.json").read_text()) == document


def test_show_prints_what_can_be_read_back(regraft, convert, tmp_path):
    model, weights = weighted_model(2)
    onnx.save(model, tmp_path / "in.onnx")
    shown = regraft("show", tmp_path / "in.onnx").stdout
    assert "y: f32[1, 2] = LeakyRelu(t) {alpha: 0.5}" in shown
    (tmp_path / "shown.graph").write_text(shown)
    result = onnx.load(convert(tmp_path / "shown.graph", "out.onnx")).graph
    assert [node.op_type for node in result.node] == ["MatMul", "LeakyRelu"]
    assert numpy_helper.to_array(result.initializer[0]).tobytes() == weights.tobytes()


def test_show_leaves_large_tensors_out(regraft, tmp_path):
    onnx.save(weighted_model()[0], tmp_path / "in.onnx")
    assert "const w = tensor(f32[64, 64], ...)" in regraft("show", tmp_path / "in.onnx").stdout
