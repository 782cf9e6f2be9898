"""Goes past each limit in docs/limits.md. A run that outgrows its caps on memory or CPU time fails its test."""

import json
import resource

import onnx
import pytest
from onnx import TensorProto, helper, parser

from judges import judge

TERA = 2**38  # Floats in a terabyte.
HEAD = '<ir_version: 10, opset_import: ["": 18, "local": 1]>'
SMALL = "graph g(x: f32[1]) opset 18 { y = Neg(Abs(x))  y }"


def set_caps():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    resource.setrlimit(resource.RLIMIT_FSIZE, (16 << 20, 16 << 20))


@pytest.fixture
def run(regraft, tmp_path):
    def capped(name, contents, *flags, output="out.onnx"):
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return regraft("run", name, "-o", output, *flags, cwd=tmp_path, preexec_fn=set_caps)

    return capped


@pytest.fixture
def run_with(run, tmp_path):
    def on_small_graph(flag, name, text):
        (tmp_path / name).write_text(text)
        return run("in.graph", f"dialect onnx\n{SMALL}", flag, name)

    return on_small_graph


def assert_refused(result, *words):
    assert result.returncode == 1, result.stderr[:500]
    assert all(word in result.stderr for word in words), result.stderr[:500]


def lines(template, count):
    """`{0}` counts from 1, and `{1}` is the number before it."""
    return "".join(template.format(number + 1, number) + "\n" for number in range(count))


def onnx_with(**parts):
    output = helper.make_tensor_value_info("w", TensorProto.FLOAT, None)
    return helper.make_model(helper.make_graph([], "g", [], [output], **parts)).SerializeToString()


def onnx_claiming(sizes):
    return onnx_with(initializer=[TensorProto(name="w", data_type=TensorProto.FLOAT, dims=sizes, raw_data=b"1234")])


def ir_claiming(sizes, size=4):
    data = f'<data element_type="f32" shape="{str(sizes)[1:-1]}" offset="0" size="{size}"/>'
    layer = f'<layer id="0" name="w" type="Const" version="opset1">{data}<output><port id="0"/></output></layer>'
    return f'<net version="11"><layers>{layer}</layers></net>'


CLAIMS = {
    "in.onnx": (onnx_claiming, 'in.onnx: tensor "w"'),
    "in.xml": (ir_claiming, "in.xml:1: "),
    "in.graph": ('dialect d\ngraph g() {{ tensor(f32{}, bytes: "MTIzNA==") }}'.format, "in.graph:2:"),
    "in.yaml": ('regraft: 1\ndialect: d\noutputs: [{{tensor: "f32{}", elements: [1]}}]'.format, "in.yaml:3:"),
    "in.json": ('{{"regraft": 1, "dialect": "d", "outputs": [{{"tensor": "f32{}", "bytes": ""}}]}}'.format, "json:1:"),
}


@pytest.mark.parametrize("sizes", [[TERA], [2**32, 2**32], [2**62 + 1], [2**63 - 1, 2**63 - 1]], ids=str)
@pytest.mark.parametrize("name", CLAIMS)
def test_a_tensor_that_claims_more_than_it_holds(run, tmp_path, name, sizes):
    (tmp_path / "in.bin").write_bytes(b"1234")
    make, place = CLAIMS[name]
    assert_refused(run(name, make(sizes), output="out.graph"), place)


def test_a_bin_that_is_claimed_to_hold_a_terabyte(run, tmp_path):
    (tmp_path / "in.bin").write_bytes(b"1234")
    assert_refused(run("in.xml", ir_claiming([TERA], 4 * TERA), output="out.xml"), "in.xml:1: ", "too short")


def test_a_sparse_terabyte_stays_sparse(run, tmp_path):
    values = helper.make_tensor("w", TensorProto.FLOAT, [1], [1])
    sparse = helper.make_sparse_tensor(values, helper.make_tensor("", TensorProto.INT64, [1], [7]), [TERA])
    assert run("in.onnx", onnx_with(sparse_initializer=[sparse])).returncode == 0
    assert list(onnx.load(tmp_path / "out.onnx").graph.sparse_initializer) == [sparse]


MEGA = 2**20
SHIFTS = range(0, 2000, 4)


def onnx_sharing(kind, offsets):
    tensors = [TensorProto(name=f"w{index or ''}", data_type=kind, dims=[MEGA]) for index in range(len(offsets))]
    for tensor, offset in zip(tensors, offsets):
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": "in.bin", "offset": offset, "length": MEGA}.items():
            tensor.external_data.add(key=key, value=str(value))
    return onnx_with(initializer=tensors)


def ir_sharing(offsets):
    layer = """<layer id="{0}" name="w{0}" type="Const" version="opset1">
        <data element_type="u8" shape="{1}" offset="{0}" size="{1}"/><output><port id="0"/></output></layer>"""
    return f'<net version="11"><layers>{"".join(layer.format(offset, MEGA) for offset in offsets)}</layers></net>'


def yaml_sharing(offsets):
    tensors = [{"tensor": f"u8[{MEGA}]", "offset": offset} for offset in offsets]
    return json.dumps({"regraft": 1, "dialect": "d", "data": "in.bin", "outputs": tensors})


SHARING = {
    "in.onnx": (onnx_sharing(TensorProto.UINT8, SHIFTS), "overlap"),
    "opaque.onnx": (onnx_sharing(99, [0] * 500), "share their data too often"),
    "in.xml": (ir_sharing(SHIFTS), "overlap"),
    "in.yaml": (yaml_sharing(SHIFTS), "overlap"),
}


@pytest.mark.parametrize("name", SHARING)
def test_tensors_that_would_each_be_a_copy_of_one_range(run, tmp_path, name):
    (tmp_path / "in.bin").write_bytes(bytes(MEGA + SHIFTS[-1]))
    contents, cause = SHARING[name]
    assert_refused(run(name, contents, output="out.yaml"), name, cause)


def test_packed_elements_that_the_bin_does_not_hold(run, tmp_path):
    (tmp_path / "in.bin").write_bytes(b"1234")
    assert_refused(run("in.xml", ir_claiming([TERA]).replace("f32", "u4"), output="out.xml"), "too few")


def test_a_huge_name_of_a_size_is_written_once(run, tmp_path):
    name, chain = "n" * 100_000, lines("x{0} = Sin(x{1})", 3000)
    model = parser.parse_model(f"{HEAD} g (float[{name}] x0) => (float[?] x3000) {{ {chain} }}")
    assert run("in.onnx", model.SerializeToString()).returncode == 0
    assert onnx.load(tmp_path / "out.onnx").graph.input == model.graph.input


def integers(numbers):
    return f"tensor(i64, {numbers})"


ONE = "tensor(f32, [1])"
ONES = f"Expand({integers([1])}, {integers([2**20])})"
# Each leaves `y`, whose operator must stay.
COSTLY = {
    "fill": (f"y = ReduceSum(ConstantOfShape({integers([TERA])}))", "ConstantOfShape"),
    "expand": (f"y = ReduceSum(Expand({ONE}, {integers([TERA])}))", "Expand"),
    "tile": (f"y = ReduceSum(Tile({ONE}, {integers([TERA])}))", "Tile"),
    "range": (f"y = ReduceSum(Range({integers(0)}, {integers(TERA)}, {integers(1)}))", "Range"),
    "pad": (f"y = Pad({ONE}, {integers([TERA, TERA])})", "Pad"),
    "overflow": (f"y = Size(ConstantOfShape({integers([2**62, 4])}))", "Size"),
    "doubling": (f"const a0 = {ONE}\n" + lines("a{0} = Concat(a{1}, a{1}) {{axis: 0}}", 40) + "y = Cos(a40)", "Cos"),
    "long chain": (
        f"a0 = Expand({ONE}, {integers([2**24])})\n" + lines("a{0} = Cos(a{1})", 999) + "y = Sin(a999)",
        "Sin",
    ),
    "many fills": (
        lines("a{0} = ReduceMax(ConstantOfShape(tensor(i64, [16000{0:03}])))", 999) + f"y = Sum({lines('a{0},', 999)})",
        "ReduceMax",
    ),
    "one-hots": (
        lines("a{0} = OneHot(tensor(i64, [{0}]), tensor(i64, 60000000), tensor(u8, [0, 1]))", 9)
        + f"y = Max({lines('a{0},', 9)})",
        "OneHot",
    ),
    "products": (f'a = ConstantOfShape({integers([2**16])})\ny = Einsum(a, a) {{equation: "i,j->"}}', "Einsum"),
    "rank": (f"y = Transpose(ConstantOfShape({ONES}))", "Transpose"),
    "axes": (f"y = Unsqueeze(x, Range({integers(0)}, {integers(2**19)}, {integers(1)}))", "Unsqueeze"),
    "endless loop": (f"y = Loop(none, tensor(bool, true), {ONE}) {{body: graph (i, c, v) {{ (c, Neg(v)) }}}}", "Loop"),
}


@pytest.mark.parametrize("name", COSTLY)
def test_what_costs_too_much_to_compute_stays(run, tmp_path, name):
    body, kept = COSTLY[name]
    result = run("in.graph", f"dialect onnx\ngraph g(x: f32[1]) opset 18 {{\n{body}\ny }}")
    assert result.returncode == 0, result.stderr
    assert judge.op_counts(tmp_path / "out.onnx")[kept] > 0
    assert (tmp_path / "out.onnx").stat().st_size < 200_000


# Each leaves `y`, and would take minutes if every step looked at all those before it.
LONG = {
    "folds": f"a0 = ConstantOfShape({integers([100])})\n" + lines("a{0} = Cos(a{1})", 60_000) + "y = Sin(a60000)",
    "joins": "a0 = Abs(x)\n" + lines("a{0} = Concat(a{1}, x) {{axis: 0}}", 15_000) + "y = Sin(a15000)",
    "cuts": lines("a{0} = Abs(Slice(x, tensor(i64, [0]), tensor(i64, [{0}])))", 40)
    + f"y = Slice(Concat({lines('a{0},', 40)}) {{axis: 0}}, {integers([0])}, {integers([200])})",
}


@pytest.mark.parametrize("name", LONG)
def test_steps_that_build_on_each_other(run, name):
    result = run("in.graph", f"dialect onnx\ngraph g(x: f32[N]) opset 18 {{\n{LONG[name]}\ny }}")
    assert result.returncode == 0, result.stderr


def test_local_functions_that_call_each_other_stay(run, tmp_path):
    function = '<domain: "local", opset_import: ["local": 1]> {} (a) => (b) {{ b = local.{}(a) }}'
    main = "g (float[1] x) => (float[1] y) { y = local.ping(x) }"
    model = parser.parse_model(HEAD + main + function.format("ping", "pong") + function.format("pong", "ping"))
    assert run("in.onnx", model.SerializeToString()).returncode == 0
    assert judge.op_counts(tmp_path / "out.onnx") == {"ping": 2, "pong": 1}


def field(number, contents):
    """Protobuf's own writers refuse to nest so deep. The length takes three bytes."""
    size = len(contents)
    return bytes([number << 3 | 2, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + contents


def deep_onnx(depth):
    graph = b""
    for _ in range(depth):
        graph = field(1, field(4, b"If") + field(5, field(1, b"then_branch") + field(6, graph) + b"\xa0\x01\x05"))
    return b"\x08\x0a" + field(7, graph) + field(8, b"\x10\x12")


def nested(start, end, depth=20_000, middle=""):
    return start * depth + middle + end * depth


ALIAS_BOMB = "a0: &a0 [x, x]\n" + lines("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]", 30)
IR_BODY = ('<layers><layer id="0" name="a" type="Loop" version="opset5"><body>', "</body></layer></layers>")
GRAPHS = {
    "bodies.onnx": (deep_onnx(5000), "bodies.onnx: ", "deep"),
    "bodies.xml": (f'<net version="11">{nested(*IR_BODY, depth=70)}</net>', "bodies.xml:1: ", "deep"),
    "elements.xml": (f'<net version="11"><layers/>{nested("<a>", "</a>")}</net>', "elements.xml:1: ", "256 deep"),
    "calls.graph": (f"dialect d\ngraph g(x) {{ {nested('A(', ')', middle='x')} }}", "calls.graph:2:", "deep"),
    "bodies.graph": ("dialect d\ngraph g() {" + nested("A() {b: graph () {", "}}") + "}", "bodies.graph:2:", "deep"),
    "lists.graph": ("dialect d\ngraph g() { A() {b: " + nested("[", "]") + "} }", "lists.graph:2:", "deep"),
    "flow.yaml": (nested("[", "]"), "flow.yaml:1:", "deep"),
    "block.yaml": (nested("- ", ""), "block.yaml:1:", "deep"),
    "maps.json": (nested('{"a":', "}", middle="1"), "maps.json:1:", "deep"),
    "bomb.yaml": (ALIAS_BOMB, "bomb.yaml:", "aliases repeat too much"),
    "cycle.yaml": ("a: &a [*a]", "cycle.yaml:1:", "inside what it stands for"),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_nesting_and_aliases_in_graphs(run, name):
    assert_refused(run(name, GRAPHS[name][0], output="out.graph"), *GRAPHS[name][1:])


PIPELINES = {
    "deep": ("rules: " + nested("[", "]"), "nests too deep"),
    "bomb": (ALIAS_BOMB + "rules: *a30", "expected a name"),
    "square": ("phases:\n  a: &a {after: [" + "a, " * 5000 + "]}\n" + lines("  b{0}: *a", 5000), "at most 10000 names"),
    "long": ("rules: [&a " + "a" * 100_000 + ", *a" * 50_000 + "]", "up to 4096 bytes"),
    "itself": ("extends: mine.yaml", "without end"),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_pipelines(run_with, name):
    text, cause = PIPELINES[name]
    assert_refused(run_with("--pipeline", "mine.yaml", text), "mine.yaml:", cause)


def guarded(condition, definitions=""):
    return f"{definitions}\nrule mine {{ Abs(x)\n if {condition}\n => x }}"


def sums(depth):
    return f"Add({sums(depth - 1)}, {sums(depth - 1)})" if depth else "_"


SAME = "fn f0(a) = a\n"
RULES = {
    "brackets": (guarded(nested("(", ")", middle="true")), "128 deep"),
    "operators": (guarded("1 + " * 20_000 + "1 > 0"), "nests"),
    "fn itself": (guarded("f(1) > 0", "fn f(a) = g(a)\nfn g(a) = f(a)"), "calls itself"),
    "fn chain": (SAME + lines("fn f{0}(a) = f{1}(a)\nrule r{0} {{ Cos(x) => f{0}(x) }}", 40), "too many other calls"),
    "param itself": (guarded("a > 0", "param a = b\nparam b = a"), "depends on itself"),
    "pattern itself": ("pattern P(x) { Neg(P(x)) }", "uses itself"),
    "patterns double": (
        "pattern P0() { Neg(_) }\n" + lines("pattern P{0}() {{ Sub(P{1}(), P{1}()) }}", 30),
        "too many other patterns",
    ),
    "variants": (f"rule mine {{ y = {sums(5)} => y }}", "over 4096 ways"),
    "checks": ("rule mine { Sum(" + "Neg(_), " * 20_000 + "x) => x }", "checks over 4096"),
    "mistakes": ("rule\n" * 100_000, "expected"),
    "range": (guarded(f"len(range({TERA})) > 0"), "over 1048576 items"),
    "repeat": (guarded(f"len(repeat(0, {TERA})) > 0"), "over 1048576 items"),
    "comprehensions": (guarded("[[a for a in range(99999) if false] for _ in range(99999)] == []"), "steps"),
    "shared lists": (guarded("len(repeat(repeat(repeat(0, 99999), 99999), 99999) + 1) > 0"), "steps"),
    "deep lists": (guarded("len(f20(1)) > 0", "fn f0(a) = [a]\n" + lines("fn f{0}(a) = f{1}(f{1}(a))", 20)), "64 deep"),
    "calls double": (guarded("f30(1) > 0", SAME + lines("fn f{0}(a) = f{1}(f{1}(a))", 30)), "steps"),
    "nodes double": (
        "fn f0(a) = Neg(a)\n" + lines("fn f{0}(a) = f{1}(f{1}(a))", 30) + "rule mine { Abs(x) => f30(x) }",
        "steps",
    ),
    "facts multiply": (guarded("f(x)", "fact f {" + " | y where f(y)\n" * 30 + "}"), "steps"),
    "arms multiply": (
        "pattern P(x) {"
        + " | x" * 30
        + " }\n"
        + f"rule mine {{ Abs({nested('P(', ')', 9, 'y')}) if y.rank > 5 => y }}",
        "steps",
    ),
    "endless": ("rule mine { Abs(x) => Abs(Cos(x)) }", "keep firing"),
}


@pytest.mark.parametrize("name", RULES)
def test_rules(run_with, name):
    text, cause = RULES[name]
    assert_refused(run_with("--rules", "mine.rules", f"dialect onnx\n{text}"), "mine.rules:", cause)


@pytest.mark.parametrize(
    "text",
    [
        guarded(f"uniform(tensor(f32[{TERA}], 0)) == 0"),
        guarded(f"uniform(@fill([{2**32}], tensor(f64, 0))) == 0"),
        guarded("f(x)", "fact f { | y where f(y) }"),
    ],
)
def test_a_rule_that_needs_too_much_does_not_fire(run_with, tmp_path, text):
    assert run_with("--rules", "mine.rules", f"dialect onnx\n{text}").returncode == 0
    assert judge.op_counts(tmp_path / "out.onnx")["Abs"] == 1


def test_the_deepest_rule_fits_the_stack(run_with, tmp_path):
    functions = SAME + lines("fn f{0}(a) = " + nested("abs(", ")", 60, "f{1}(a)") + " + 0" * 120, 31)
    result = run_with("--rules", "mine.rules", "dialect onnx\n" + guarded("f31(x.rank) == 1", functions))
    assert result.returncode == 0, result.stderr
    assert judge.op_counts(tmp_path / "out.onnx") == {"Neg": 1}


def test_files_may_import_each_other(run_with, tmp_path):
    (tmp_path / "other.rules").write_text("import mine\nimport other\nfn yes() = true")
    assert run_with("--rules", "mine.rules", "dialect onnx\nimport other" + guarded("yes()")).returncode == 0
    assert judge.op_counts(tmp_path / "out.onnx") == {"Neg": 1}


def test_the_steps_of_a_rule_admit_a_wide_graph(run, tmp_path):
    count = 100_000
    inputs = lines("x{0}: f32[N, 2, 3, 4],", count)
    graph = f"graph g({inputs}) opset 18 {{ y = Shape(Concat({lines('x{0},', count)}) {{axis: 1}}) {{start: 1}}  y }}"
    assert run("in.graph", f"dialect onnx\n{graph}").returncode == 0
    (shape,) = onnx.load(tmp_path / "out.onnx").graph.initializer
    assert onnx.numpy_helper.to_array(shape).tolist() == [2 * count, 3, 4]
