"""A bad YAML, JSON or .graph file gets one line with the file, the place and the cause, and leaves no output."""

import json
import random

import pytest

from test_graph_files import EVERYTHING, extra

HERE = "§"  # Marks the place that the message must name.
HEAD = "regraft: 1\ndialect: d\ninputs: [x]\n"


def with_node(node):
    return f"{HEAD}nodes:\n  - {node}\noutputs: [x]\n"


def with_attribute(value):
    return with_node(f"{{id: y, op: Op, attributes: {{{value}}}}}")


def with_constant(constant):
    return f"{HEAD}constants:\n  - {{id: c, {constant}}}\noutputs: [x]\n"


def in_json(nodes):
    return f'{{"regraft": 1, "dialect": "d", "inputs": ["x"],\n "nodes": [{nodes}],\n "outputs": ["x"]}}'


def in_graph(lines):
    return f"dialect d\ngraph (x) {{\n  {lines}\n  x\n}}\n"


def alias_bomb():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 30)]
    return with_attribute(", ".join(["a0: &a0 [1]", *levels]))


def alias_tower():
    levels = [f"a{n}: &a{n} {'[' * 100}*a{n - 1}{']' * 100}" for n in range(1, 2000)]
    return with_attribute(", ".join(["a0: &a0 1", *levels]))


MISTAKES = [
    ("yaml", "§", "lacks `regraft: 1`"),
    ("yaml", "§phases: [a]\n", "lacks `regraft: 1`"),
    ("yaml", "§regraft: 2\nnovelty: 1\n", "version 2"),
    ("yaml", "§regraft: 1\noutputs: []\n", "needs `dialect`"),
    ("yaml", f"§{HEAD}", "needs `outputs`"),
    ("yaml", f"{HEAD}§outputs: x\n", "expected a list for `outputs`, not `x`"),
    ("yaml", f"{HEAD}outputs: [§~]\n", "cannot be omitted"),
    ("yaml", f"{HEAD}outputs: [§y]\n", "nothing defines `y`"),
    ("yaml", f"{HEAD}outputs: []\n§inputs: []\n", "`inputs` is given twice"),
    ("yaml", f"{HEAD}outputs: []\n§---\n{HEAD}", "nothing may follow"),
    ("yaml", f"{HEAD}outputs: [x\n", "not valid YAML"),
    ("yaml", f"{HEAD}outputs:\n\t§- x\n", "not tabs"),
    ("yaml", f"{HEAD}§ouptuts: [x]\n", "no key `ouptuts`; did you mean `outputs`?"),
    ("yaml", f"{HEAD}outputs: [§*nowhere]\n", "not valid YAML"),
    ("yaml", f"{HEAD}outputs: [a§\x04]\n", "control character"),
    ("yaml", f"{HEAD}outputs: [caf§\udce9]\n", "not UTF-8"),
    ("yaml", with_node("{id: y, op: Op, §input: [x]}"), "a node has no key `input`; did you mean `inputs`?"),
    ("yaml", with_node("{id: y, op: Op, §args: [x]}"), "it takes id, type, results, op, inputs"),
    ("yaml", with_node("{id: total, op: Op, inputs: [x, §totl]}"), "nothing defines `totl`; did you mean `total`?"),
    ("yaml", with_node("{id: y, op: Op, inputs: [x, §2]}"), "a constant is written as a `tensor`"),
    ("yaml", with_node("{§id: x, op: Op}"), "`x` is defined twice"),
    ("yaml", with_node("{results: [a, §a], op: Op}"), "`a` is defined twice"),
    ("yaml", with_node("§{id: a, op: Op, inputs: [b]}\n  - {id: b, op: Op, inputs: [a]}"), "cycle"),
    ("yaml", with_node("§{id: a, op: Op, attributes: {body: {graph: {outputs: [a]}}}}"), "cycle"),
    ("yaml", with_node("{id: a, op: A, inputs: [§i], attributes: {b: {graph: {inputs: [i], outputs: []}}}}"), "`i`"),
    ("yaml", with_node("§{id: y}"), "needs `op`"),
    ("yaml", with_node("§{op: Op}"), "needs `id`"),
    ("yaml", with_node("{§id: y, results: [z], op: Op}"), "does not go with"),
    ("yaml", with_node("{id: y, op: Op, type: f32§[2]}"), "needs quotes"),
    ("yaml", with_node("{id: y, op: Op, §type: f33}"), "`f33` is no element type; did you mean `f32`?"),
    ("yaml", with_node("{id: y, op: Op, §type: 'f32[-1]'}"), "expected a size, a name or `?`, not `-1`"),
    ("yaml", with_node("{id: y, op: Op, §extra: '*'}"), "expected base64"),
    ("yaml", with_node("{id: y, op: Op, §extra: AA==}"), "this `extra` is damaged"),
    ("yaml", with_node(f"{{id: y, op: Op, §extra: B{extra('node', dialect='d')[1:]}}}"), "this `extra` is damaged"),
    ("yaml", with_node(f"{{id: y, op: Op, §extra: {extra('value', dialect='d')}}}"), "belongs to no node"),
    ("yaml", f"{HEAD}outputs: [x]\n§model_extra: {extra('model')}", "no model of this dialect"),
    ("yaml", with_attribute("a: 1, §a: 2"), "`a` is given twice"),
    ("yaml", with_attribute("§a: 9223372036854775808"), "out of range"),
    ("yaml", with_attribute("a: {§mine: 1}"), "no key `mine`"),
    ("yaml", with_attribute("a: §!!set {}"), "tag"),
    ("yaml", with_attribute("§a: [1, {graph: {outputs: []}}]"), "a list of graphs"),
    ("yaml", with_attribute("a: &a [§*a]"), "alias lies inside"),
    ("yaml", with_attribute(f"a: {'[' * 16}§[]{']' * 16}"), "more than 16 deep"),
    ("yaml", with_constant("tensor: 'f32[3]', §elements: [1, 2]"), "a list of 3 items"),
    ("yaml", with_constant("tensor: f32, elements: [[1, 2], §[3]]"), "a list of 2 items"),
    ("yaml", with_constant("tensor: u8, elements: [§256]"), "`256` does not fit u8"),
    ("yaml", with_constant("tensor: f16, elements: [§1e5]"), "`1e5` does not fit f16"),
    ("yaml", with_constant("tensor: i64, elements: [§1.5]"), "expected a whole number"),
    ("yaml", with_constant("§tensor: 'f32[N]', elements: [1]"), "a number for each size"),
    ("yaml", with_constant("§tensor: 'f32[4294967296, 4294967296]', elements: []"), "too many elements"),
    ("yaml", with_constant("tensor: 'f32[1000000, 1000000]', §bytes: AAAA"), "and these are 3"),
    ("yaml", with_constant("tensor: 'f32[1]', §offset: 0"), "names no `data` file"),
    ("yaml", with_constant("tensor: 'f32[2]', §offset: 1") + "data: eight.data\n", "truncated"),
    ("yaml", f"{HEAD}outputs: []\n§data: missing.data\n", "cannot be opened"),
    ("yaml", f"{HEAD}outputs: []\n§data: ../eight.data\n", "outside the model's folder"),
    ("yaml", alias_bomb(), "aliases repeat too much"),
    ("yaml", alias_tower(), "nests too deep"),
    ("yaml", with_attribute(f"a: {'[' * 100_000}{']' * 100_000}"), "nests too deep"),
    ("yaml", "- " * 100_000, "nests too deep"),
    ("json", in_json("")[:-1], "not valid JSON"),
    ("json", in_json('{"id": "y", "op": "Op", "attributes": {"a": [1 §2]}}'), "expected `,` or `]`, not `2`"),
    ("json", in_json('{"id": §y, "op": "Op"}'), "`y` is no number and has no quotes"),
    ("json", in_json(r'{"id": "§\ud83dx", "op": "Op"}'), "no escape"),
    ("json", in_json("") + "\n§{}", "nothing may follow"),
    ("json", in_json('{"id": "y", "op": "Op", "inputs": [§"z"]}'), "nothing defines `z`"),
    ("json", in_json('{"name": "é", §"id": "x", "op": "Op"}'), "`x` is defined twice"),
    ("json", in_json('§{"id": "y", "op": "Op", "inputs": ["y"]}'), "cycle"),
    ("json", in_json('{"id": "y", "op": "Op", §"atributes": {}}'), "did you mean `attributes`?"),
    ("json", '{"a": ' * 100_000, "nests too deep"),
    ("graph", "§", "expected `dialect`"),
    ("graph", "dialect d @{§regraft: 2} graph () { () }", "version 2"),
    ("graph", "dialect d graph (x) { y = Op(x) §}", "expected the graph's outputs"),
    ("graph", in_graph("y = Op(x §x)"), "expected `,` or `)`, not `x`"),
    ("graph", in_graph("y §Op(x)"), "expected `=`"),
    ("graph", in_graph("y = Op(§z)"), "nothing defines `z`"),
    ("graph", in_graph("y = Op(§2)"), "tensor(f32, 2)"),
    ("graph", in_graph("(y, §y) = Op(x)"), "`y` is defined twice"),
    ("graph", in_graph("§a = Op(b)\n  b = Op(a)"), "cycle"),
    ("graph", in_graph('y = Op(x) @{§nmae: "n"}'), "did you mean `name`?"),
    ("graph", in_graph("y = Op(x) {mode: §constant}"), "a quoted text"),
    ("graph", in_graph("y = Op(x) {size: §1x}"), "`1x` is no number"),
    ("graph", in_graph('y = Op(x) {mode: §"open}'), "no closing"),
    ("graph", in_graph(r'y = Op(x) {mode: "a§\q"}'), "no escape"),
    ("graph", in_graph("const c = tensor(f32[99], §...)"), "`regraft show` left these elements out"),
    ("graph", in_graph("y = " + "Op(" * 100_000), "nests too deep"),
    ("graph", in_graph("y = Op() {a: " + "[" * 100_000), "nests too deep"),
    ("graph", in_graph("y = Op() {a: graph () { " * 67 + "x } } " * 67), "more than 66 deep"),
]


@pytest.fixture
def run(regraft, tmp_path):
    def convert(extension, text):
        source = tmp_path / f"in.{extension}"
        source.write_bytes(text.encode(errors="surrogateescape"))
        return source, regraft("run", source, "-o", tmp_path / "out.yaml", "--pipeline", "none")

    return convert


@pytest.mark.parametrize(("extension", "text", "cause"), MISTAKES, ids=[f"{row[0]}: {row[2]}" for row in MISTAKES])
def test_mistake(run, tmp_path, extension, text, cause):
    (tmp_path / "eight.data").write_bytes(bytes(8))
    source, result = run(extension, text.replace(HERE, ""))
    assert result.returncode == 1
    (message,) = result.stderr.splitlines()
    line, column, said = message.partition(f"{source}:")[2].split(":", 2)
    assert cause in said
    assert int(line) > 0 and int(column) > 0
    if HERE in text:
        before = text.partition(HERE)[0].split("\n")
        assert (int(line), int(column)) == (len(before), len(before[-1]) + 1)
    assert {path.name for path in tmp_path.iterdir()} == {source.name, "eight.data"}


@pytest.mark.parametrize("extension", ["yaml", "json", "graph"])
def test_damage_never_crashes(regraft, run, tmp_path, extension):
    whole, _ = run("json", json.dumps(EVERYTHING))
    assert regraft("run", whole, "-o", tmp_path / f"whole.{extension}", "--pipeline", "none").returncode == 0
    text = (tmp_path / f"whole.{extension}").read_text()
    chance = random.Random(0)
    statuses = set()
    for _ in range(200):
        cut, copied = chance.randrange(len(text)), chance.randrange(len(text))
        damaged = text[:cut] + text[copied : copied + chance.randrange(9)] + text[cut + chance.randrange(9) :]
        _, result = run(extension, damaged)
        assert result.returncode == 0 or (result.returncode, len(result.stderr.splitlines())) == (1, 1), damaged
        statuses.add(result.returncode)
    assert statuses == {0, 1}
