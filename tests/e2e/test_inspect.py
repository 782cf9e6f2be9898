"""`match` and `explain`."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
THREE_PADS = ROOT / "examples/three_pads.graph"


@pytest.fixture
def model(tmp_path):
    def model(body, inputs="x: f32[N, 3], y: f32[N, 3]", opset=17):
        path = tmp_path / "model.graph"
        path.write_text(f"dialect onnx\ngraph g({inputs}) opset {opset} {{\n{body}\n}}\n")
        return path

    return model


@pytest.fixture
def explain(regraft, tmp_path):
    def explain(rule, source, *flags, definitions=""):
        rules = tmp_path / "my.rules"
        rules.write_text(f"dialect onnx\n{definitions}\nrule mine {rule}\n")
        done = regraft("explain", "mine", source, "--rules", rules, *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return explain


def underlined(text):
    lines = text.splitlines()
    return [above[line.index("^") : len(line)] for above, line in pairwise(lines) if line.lstrip(" |").startswith("^")]


@pytest.mark.parametrize(
    ("pattern", "nodes"),
    [
        ("Pad", ["pad1", "pad2", "pad3"]),
        ("Pad | Conv(Conv)", ["pad2", "pad3"]),
        ('Conv(Pad(x) {mode: "constant"})', ["conv1", "conv2"]),
        ("y = Conv(_, const w) where y.shape[2] == 4", ["conv2", "conv3"]),
        ("Conv(Bordered(x, border, fill))", ["conv1", "conv2"]),
        ("Pad(x) where x.shape[0] > 1", []),
        ("Relu", []),
    ],
)
def test_match_finds(pattern, nodes, regraft):
    done = regraft("match", pattern, THREE_PADS, "--json")
    assert [match["node"] for match in json.loads(done.stdout)] == nodes
    assert done.returncode == (0 if nodes else 1)
    assert regraft("match", pattern, THREE_PADS, "--count").stdout == f"{len(nodes)}\n"


def test_match_looks_into_bodies_and_past_other_readers(regraft, model):
    source = model(
        """n = Neg(x)
        z = If(c) {then_branch: graph () { inner = Relu(n) inner }, else_branch: graph () { other = Abs(n) other }}
        (z, n)""",
        "x: f32[2], c: bool[]",
    )
    assert regraft("match", "Relu(Neg(v))", source).stdout == "Relu inner\n  v = x: f32[2]\n"


def test_match_works_on_other_formats_and_dialects(regraft, tmp_path):
    assert regraft("match", "Gather(Shape(x))", ROOT / "examples/conv_block.onnx", "--count").stdout == "3\n"
    query = ROOT / "rules/examples/query"
    assert regraft("match", "Scan", f"{query}.yaml", "--rules", f"{query}.rules", "--count").stdout == "2\n"


def test_match_tells_of_nodes_that_it_cannot_see(regraft, model):
    done = regraft("match", "Relu", model("z = Relu(x) {odd: 1}\nz"))
    assert (done.stdout, done.returncode) == ("", 1)
    assert "Relu z" in done.stderr


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [("", "expected a pattern"), ("x", "must begin with an operator"), ("Pda", "`Pad`"), ("Pad(x) y", "pattern:1:8")],
)
def test_match_refuses_a_bad_pattern(pattern, complaint, regraft):
    done = regraft("match", pattern, THREE_PADS)
    assert done.returncode == 1
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("rule", "body", "span", "words"),
    [
        ("Relu(Neg(a)) => a", "n = Abs(x) z = Relu(n) z", "Neg", "the node here is Abs n"),
        ("Relu(Neg(a)) => a", "z = Relu(x) z", "Neg", "no node makes what stands here, x: f32[N, 3]"),
        ("Relu(a) => a", "z = Relu(x) {odd: 1} z", "Relu", "undeclared attribute `odd`"),
        ("Softmax(a) {axis: 0} => a", "z = Softmax(x) z", "axis: 0", "`axis` is -1 at Softmax z"),
        ("Softmax(a) => a", "z = Softmax(x) {axis: 0} z", "Softmax", "`axis` is 0 at Softmax z, and the pattern"),
        ("Softmax(a) {axis} if axis == 0 => a", "z = Softmax(x) z", "axis == 0", "`axis` is -1 at Softmax z"),
        ("Clip(a) => a", "z = Clip(x, tensor(f32, 0)) z", "Clip", "also has the operand"),
        ("Clip(a, low) => a", "z = Clip(x) z", "low", "omitted at Clip z"),
        ("Sub(a, const b) => a", "z = Sub(x, y) z", "const b", "y: f32[N, 3] is no constant"),
        ("Sub(a, 0) => a", "z = Sub(x, tensor(f32, 2)) z", "0", "f32[] = 2.0"),
        ("Sub(a, a) => a", "z = Sub(x, y) z", "a", "both x: f32[N, 3] and y: f32[N, 3]"),
        ("Dropout(a) => a", "(z, mask) = Dropout(x) (z, mask)", "Dropout", "result 1 of Dropout z is read too"),
        ("Relu(Neg(a)) => a", "n = Neg(x) z = Relu(n) s = Add(z, n) s", "Neg", "Neg n is also read by Add s"),
        ("Relu(Neg(a)) => a", "n = Neg(x) z = Relu(n) (z, n)", "Neg", "Neg n also makes an output"),
        ("Relu(a) if a.rank == 2 and a.shape[0] > 1 => a", "z = Relu(x) z", "a.shape[0] > 1", "axis 0 of `a` is unk"),
        ("Relu(a) let n = a.shape[5] + 1 => a", "z = Relu(x) z", "a.shape[5]", "this fails"),
        ("Relu(a) => Gelu(a)", "z = Relu(x) z", "Gelu(a)", "opset lacks"),
        ("Relu(a) => const(Neg(a))", "z = Relu(x) z", "const(Neg(a))", "cannot be computed"),
        ("Relu(a) => Shape(a)", "z = Relu(x) z", "Shape(a)", "turns f32[N, 3] into i64[2]"),
        ("Relu(a) => Add(a, ReduceSum(tensor(f32[9000], 0)))", "z = Relu(x) z", None, "size budget"),
        ("Sum(each Neg(a)) => Neg(Sum(a...))", "n = Neg(x) m = Abs(y) z = Sum(n, m) z", "Neg", "is Abs m"),
        (
            "Neg(a) each reader of a: s = Neg(a) if len(s) > 1 => a",
            "z = Neg(x) w = Abs(x) (z, w)",
            "len(s) > 1",
            "is 1",
        ),
    ],
)
def test_explain_names_the_failing_test(rule, body, span, words, explain, model):
    text = explain(f"{{ {rule} }}", model(body))
    assert "fires at 0 nodes and misses 1" in text
    assert words in text
    assert span is None or underlined(text) == [span]


def test_explain_looks_into_functions_and_patterns(explain, model):
    definitions = "fn is_wide(v) = v.shape[1] > 8\npattern Wide(v) {\n | Neg(v)\n if is_wide(v)\n}"
    text = explain("{ Relu(Wide(a)) => a }", model("n = Neg(x) z = Relu(n) z"), definitions=definitions)
    assert "`v.shape[1]` is 3" in text
    assert underlined(text) == ["v.shape[1] > 8", "is_wide(v)", "Wide(a)"]


def test_explain_names_an_unknown_rank_and_a_rule_that_rounds(explain, model):
    assert "the rank of `a` is unknown" in explain(
        "{ Relu(a) if a.shape[1] > 0 => a }", model("z = Relu(x) z", "x: f32")
    )
    assert "magnifies rounding" in explain("rounds { Relu(a) => a }", model("z = Relu(x) s = Sin(z) s"))


def test_explain_puts_the_nearest_miss_first(explain, model):
    source = model(
        """far = Relu(x)
        s = Softmax(x) {axis: 0}  nearer = Relu(s)
        t = Softmax(y)  nearest = Relu(t)
        (far, nearer, nearest)"""
    )
    rule = "{ Relu(Softmax(a)) if a.rank == 3 => a }"
    places = [line for line in explain(rule, source).splitlines() if line.startswith("At ")]
    assert places == ["At Relu nearest:", "At Relu nearer:", "At Relu far:"]
    assert explain(rule, source, "--node", "far").count("At ") == 1
    assert explain(rule, source, "--most", "2").count("At ") == 2


def test_explain_takes_assumptions(explain, model):
    rule, source = "{ Relu(a) if a.shape[0] > 0 => Abs(a) }", model("z = Relu(x) z")
    assert "It fires at Relu z" in explain(rule, source, "--assume", "N >= 1")
    assert "It fires at Relu z" in explain(rule, source, "--input-shape", "x:2,3")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [(["fuse_pad_into_con"], "`fuse_pad_into_conv`"), (["drop_identity", "--node", "cnv1"], "`conv1`")],
)
def test_explain_suggests_names(arguments, hint, regraft):
    done = regraft("explain", arguments[0], THREE_PADS, *arguments[1:])
    assert done.returncode == 1
    assert hint in done.stderr
