"""What the fuzzers found, and its kin."""

import onnx
import pytest

CONSTANT = "v = tensor(f32, 1)  v"


@pytest.mark.parametrize(
    ("output", "graph", "cause"),
    [
        ("out.onnx", "graph g(x) { Neg(x) }", "states no opset"),
        ("out.onnx", 'graph g(x) opset 18 { ""(x) }', "operator has no name"),
        ("out.onnx", "graph g() opset 18 { var v  v }", '"v" has no contents'),
        ("out.onnx", f"graph g(x) opset 18 {{ x }} function f() {{ var {CONSTANT} }}", "a function cannot have"),
        ("out.onnx", f"graph g(x) opset 18 {{ x }} function f(stored v) {{ const {CONSTANT} }}", "cannot have"),
        ("out.xml", "graph g(x) { Const(x) }", "would be read as"),
        ("out.xml", "graph g(x) { Parameter() }", "would be read as"),
        ("out.xml", "graph g(x) { Result(x) }", "would be read as"),
        ("out.xml", f"graph g() {{ var {CONSTANT} }}", 'the variable "v"'),
    ],
)
def test_a_graph_that_its_format_cannot_hold_is_not_written(regraft, tmp_path, output, graph, cause):
    (tmp_path / "in.graph").write_text(f"dialect {'onnx' if output == 'out.onnx' else 'openvino'}\n{graph}")
    result = regraft("run", "in.graph", "-o", output, cwd=tmp_path)
    assert result.returncode == 1
    assert f"{output}: cannot be written: " in result.stderr and cause in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.graph"]


def test_a_test_graph_has_no_negative_size(regraft, tmp_path):
    test = 'test "" keeps r { given (x: f32[-1]) { Abs(x) } }'
    (tmp_path / "mine.rules").write_text(f"dialect onnx\nrule r {{ Neg(Neg(x)) => x }}\n{test}")
    result = regraft("test", tmp_path / "mine.rules")
    assert result.returncode == 1
    assert "an input has a negative size" in result.stdout + result.stderr


def test_an_xml_attribute_that_comes_twice_is_refused(regraft, tmp_path):
    (tmp_path / "in.xml").write_text('<net version="11">\n<layers><layer id="0" name="a" id="1"/></layers></net>')
    result = regraft("run", "in.xml", "-o", "out.xml", cwd=tmp_path)
    assert result.returncode == 1
    assert 'in.xml:2: malformed XML: <layer> has "id" twice' in result.stderr


@pytest.mark.parametrize("part", ["data", "input", "output", "layers", "edges"])
def test_an_xml_part_that_comes_twice_is_refused(regraft, tmp_path, part):
    twice = f"<{part}/>\n<{part}/>"
    inner = (
        twice if part in ("layers", "edges") else f'<layers><layer id="0" name="a" type="Abs">{twice}</layer></layers>'
    )
    (tmp_path / "in.xml").write_text(f'<net version="11">{inner}</net>')
    result = regraft("run", "in.xml", "-o", "out.xml", cwd=tmp_path)
    assert result.returncode == 1
    assert "in.xml:2: " in result.stderr and f"has a second <{part}>" in result.stderr


def test_an_attribute_with_two_values_and_no_type_is_left_alone(regraft, tmp_path):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> g(float[2, 2] x) => (float[2, 2] y) { y = Transpose(x) }'
    )
    model.graph.node[0].attribute.add(name="perm", i=1, ints=[0, 1])
    onnx.save(model, tmp_path / "in.onnx")
    assert regraft("run", "in.onnx", "-o", "out.onnx", cwd=tmp_path).returncode == 0
    assert onnx.load(tmp_path / "out.onnx").graph.node == model.graph.node
