"""Traces, reports, drawings and what a terminal shows. Graphviz and Python's parsers judge the formats."""

import json
import os
import pty
import re
import subprocess
from collections import Counter
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import helper

from judges import judge

ROOT = Path(__file__).resolve().parents[2]
CONV_BLOCK = ROOT / "examples/conv_block.onnx"
ODD_NAMES = ["</script>", '"; x', "two\nlines", "<b>&amp;", "back\\N\\", "\x1b[31mred", "caf\u00e9 \u2028", "{a|b}"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data)


def drawn(dot):
    """The lines of text in each vertex that Graphviz draws, and how many edges there are."""
    svg = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    assert svg.stderr == ""
    root = ElementTree.fromstring(svg.stdout)
    vertices = [[text.text for text in group.findall("{*}text")] for group in root.findall(".//{*}g[@class='node']")]
    return vertices, len(root.findall(".//{*}g[@class='edge']"))


def test_each_step_leaves_a_valid_model_with_the_traced_operators(regraft, tmp_path):
    whole = tmp_path / "whole.onnx"
    steps = regraft("run", CONV_BLOCK, "-o", whole, "--trace").stdout.split("\n\n")[:-1]
    assert len(steps) > 5
    expected = Counter(node.op_type for node in onnx.load(CONV_BLOCK).graph.node)
    feed = {"image": np.random.default_rng(0).standard_normal((2, 3, 8, 8), np.float32)}
    part = tmp_path / "part.onnx"
    for count, step in enumerate(["", *steps]):
        for sign, op in re.findall(r"^([-+]) .*? = ([A-Z]\w*)\(", step, re.M):
            expected[op] += 1 if sign == "+" else -1
        done = regraft("run", CONV_BLOCK, "-o", part, "--stop-after", count)
        assert ("stopped early" in done.stderr) == (count < len(steps))
        assert Counter(node.op_type for node in onnx.load(part).graph.node) == expected
        assert judge.fault(CONV_BLOCK, part, [feed]) is None
    assert part.read_bytes() == whole.read_bytes()


def test_reports_agree_with_the_models(regraft, tmp_path):
    result = tmp_path / "out.onnx"
    for name in ("report.json", "report.HTML"):
        assert regraft("run", CONV_BLOCK, "-o", result, "--report", tmp_path / name).returncode == 0
    report = json.loads((tmp_path / "report.json").read_text())
    for key, path in (("operators_before", CONV_BLOCK), ("operators_after", result)):
        assert report[key] == Counter(node.op_type for node in onnx.load(path).graph.node)
    assert report["rules"]["fuse_pad_into_conv"] == 1
    assert report["rules"].keys() <= report["seconds"].keys()

    page = Page(tmp_path / "report.HTML")
    causes = [*report["rules"], "(fold)"]
    assert sorted(page.links) == sorted(f"#{cause}" for cause in causes)
    assert page.tags.count("svg") == 2 * len(causes)
    assert "script" not in page.tags


def test_drawing_has_every_node_or_those_around_one(regraft):
    operators = Counter(node.op_type for node in onnx.load(CONV_BLOCK).graph.node)
    vertices, _ = drawn(regraft("show", CONV_BLOCK, "--dot").stdout)
    assert Counter(lines[0] for lines in vertices) == operators + Counter(["image", "features"])
    vertices, edges = drawn(regraft("show", CONV_BLOCK, "--dot", "--around", "convolved", "--radius", "1").stdout)
    assert sorted(lines[0] for lines in vertices) == ["1 more", "BatchNormalization", "Conv", "Pad", "image"]
    assert edges == 4


def test_drawing_has_the_nodes_of_bodies(regraft, tmp_path):
    model = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["" : 17]> g (bool c, float[2] x) => (float[2] y) {
            y = If<then_branch = t () => (float[2] a) { a = Relu(x) },
                   else_branch = e () => (float[2] b) { b = Neg(x) }>(c)
        }"""
    )
    onnx.save(model, tmp_path / "if.onnx")
    vertices, _ = drawn(regraft("show", tmp_path / "if.onnx", "--dot").stdout)
    assert sorted(lines[0] for lines in vertices) == ["If", "Neg", "Relu", "a", "b", "c", "x", "y"]


def outputs_for(name, regraft, folder):
    """Of a model that has the name as that of its nodes, values, sizes and an operator, and as an attribute."""
    folder.mkdir()
    nodes = [
        helper.make_node("Neg", [name], ["negative"], name=f"{name}1"),
        helper.make_node("Neg", ["negative"], [f"{name}2"], name=name),
        helper.make_node(name, [f"{name}2"], ["y"], domain="custom", note=name),
    ]
    value, result = (helper.make_tensor_value_info(own, onnx.TensorProto.FLOAT, [name]) for own in (name, "y"))
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("custom", 1)]
    source, rules = folder / "in.onnx", folder / "my.rules"
    onnx.save(helper.make_model(helper.make_graph(nodes, name, [value], [result]), opset_imports=opsets), source)
    rules.write_text("dialect onnx\nrule mine { Neg(x) if x.shape[0] > 1 => x }\nforbid Neg")
    run = ("run", source, "-o", folder / "out.onnx")
    traced = regraft(*run, "--trace", "--report", folder / "report.html")
    regraft(*run, "--report", folder / "report.json")
    texts = [
        traced.stdout,
        traced.stderr,
        regraft("show", source).stdout,
        regraft("match", "Neg(x) where size = x.shape[0]", source).stdout,
        regraft("explain", "mine", source, "--rules", rules).stdout,
        regraft("explain", "mine", source, "--rules", rules, "--node", name).stdout,
        regraft(*run, "--only", "--rules", rules).stderr,
    ]
    assert all(texts)
    return {
        "texts": texts,
        "matches": json.loads(regraft("match", "Neg(Neg(x))", source, "--json").stdout),
        "report": json.loads((folder / "report.json").read_text()),
        "page": Page(folder / "report.html"),
        "drawing": drawn(regraft("show", source, "--dot").stdout),
    }


def spells(text, name):
    """Whether a quoted part of the text reads back as the name."""
    return name in map(json.loads, re.findall(r'"(?:\\.|[^"\\])*"', text))


@pytest.mark.parametrize("name", ODD_NAMES)
def test_names_stay_text(name, regraft, tmp_path):
    plain, odd = outputs_for("plain", regraft, tmp_path / "plain"), outputs_for(name, regraft, tmp_path / "odd")

    assert [len(text.splitlines()) for text in odd["texts"]] == [len(text.splitlines()) for text in plain["texts"]]
    assert not any("\x1b" in text for text in odd["texts"])
    assert spells(odd["texts"][0], name)

    [match] = odd["matches"]
    assert (match["node"], match["bindings"]["x"]["name"]) == (name, name)
    assert odd["report"]["operators_after"] == {f"custom.{name}": 1}

    assert odd["page"].tags == plain["page"].tags
    assert any(spells(text, name) for text in odd["page"].texts if text.startswith("Once"))

    (vertices, edges), (plain_vertices, plain_edges) = odd["drawing"], plain["drawing"]
    assert (list(map(len, vertices)), edges) == (list(map(len, plain_vertices)), plain_edges)
    assert spells(vertices[0][0], name)


def test_names_that_are_not_utf8_give_valid_json(regraft, tmp_path):
    source = tmp_path / "in.onnx"
    source.write_bytes(CONV_BLOCK.read_bytes().replace(b"padded", b"padd\xff\xfe"))
    assert json.loads(regraft("match", "Pad", source, "--json").stdout)[0]["node"] == "padd\ufffd\ufffd"


def on_terminal(regraft, *arguments, **variables):
    screen, line = pty.openpty()
    environment = {"TERM": "xterm"} | variables
    with subprocess.Popen([regraft.path, *arguments], stdout=line, stderr=line, env=environment):
        os.close(line)
        shown = b""
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    return shown.decode()


def test_colour_is_only_for_terminals(regraft, tmp_path):
    arguments = ("run", CONV_BLOCK, "-o", tmp_path / "out.onnx", "--trace")
    assert "\x1b[32m+ " in on_terminal(regraft, *arguments)
    assert "\x1b" not in on_terminal(regraft, *arguments, NO_COLOR="1")
    assert "\x1b" not in on_terminal(regraft, *arguments, TERM="dumb")
    assert "\x1b" not in regraft(*arguments).stdout
