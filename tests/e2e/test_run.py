"""`regraft run`: its flags, users' rules and pipelines, and what it does with bad input."""

import numpy as np
import onnx
import onnx.parser
import pytest

from judges import judge

HEAD = '<ir_version: 8, opset_import: ["" : 17, "com.example" : 1]>\n'
NEGATIONS = "g (float[N,2] x) => (float[N,2] y) { a = Neg(x)\n b = Neg(a)\n c = Identity(b)\n y = Tanh(c) }"
SIZES = """g (float[N,M,4] x) => (float[N,K] y) <int64[1] first = {0}, int64[1] second = {1}, int64[1] four = {4}> {
    s = Shape(x)
    n = Gather(s, first)
    m = Gather(s, second)
    k = Mul(m, four)
    target = Concat<axis = 0>(n, k)
    y = Reshape(x, target)
}"""
TO_SIGMOID = "dialect onnx\nrule to_sigmoid { Tanh(x) => Sigmoid(x) }\n"


class Workshop:
    def __init__(self, regraft, folder):
        self.regraft, self.folder = regraft, folder
        self.source, self.result = folder / "source.onnx", folder / "result.onnx"

    def file(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def run(self, graph, *flags, head=HEAD):
        onnx.save(onnx.parser.parse_model(head + graph), self.source)
        return self.regraft("run", self.source, "-o", self.result, *flags)

    def operators(self, graph, *flags):
        done = self.run(graph, *flags)
        assert done.returncode == 0, done.stderr
        return [node.op_type for node in onnx.load(self.result).graph.node]

    def error(self, graph, *flags):
        done = self.run(graph, *flags)
        assert done.returncode == 1
        assert not self.result.exists()
        return done.stderr


@pytest.fixture
def shop(regraft, tmp_path):
    return Workshop(regraft, tmp_path)


def test_the_summary_goes_to_stderr(shop):
    done = shop.run(NEGATIONS)
    rows = [line.split() for line in done.stderr.splitlines()]
    assert done.stdout == ""
    assert ["Neg", "2", "0"] in rows
    assert ["all", "nodes", "4", "1"] in rows
    assert ["drop_double_negation", "1"] in rows


def test_a_rule_for_an_operator_that_is_not_built_in(shop):
    rules = shop.file(
        "own.rules",
        """dialect onnx
        op com.example.Scale(x) {factor: float} is pure -> x
        op org.other.Fused(x) {factor: float} is pure -> x
        rule fuse { Relu(com.example.Scale(x) {factor}) => org.other.Fused(x) {factor: 2 * factor} }""",
    )
    graph = "g (float[2] x) => (float[2] y) { a = com.example.Scale<factor = 1.5>(x)\n y = Relu(a) }"
    assert shop.operators(graph, "--rules", rules) == ["Fused"]
    model = onnx.load(shop.result)
    (node,) = model.graph.node
    assert (node.domain, node.attribute[0].f, list(node.output)) == ("org.other", 3.0, ["y"])
    assert "org.other" in [opset.domain for opset in model.opset_import]


def test_rules_that_undo_each_other_are_named(shop):
    rules = shop.file("loop.rules", TO_SIGMOID + "rule to_tanh { Sigmoid(x) => Tanh(x) }")
    message = shop.error(NEGATIONS, "--rules", rules)
    assert "to_sigmoid" in message
    assert "to_tanh" in message
    assert "drop_identity" not in message


def test_a_rule_that_grows_the_graph_for_ever_is_named(shop):
    rules = shop.file("grow.rules", "dialect onnx\nrule grow { Tanh(x) => Tanh(Exp(x)) }")
    assert "grow" in shop.error(NEGATIONS, "--rules", rules)


def test_a_rule_that_changes_a_type_is_an_error(shop):
    rules = shop.file("wrong.rules", "dialect onnx\nrule narrow { Tanh(x) => Cast(x) {to: 10} }")
    message = shop.error(NEGATIONS, "--rules", rules)
    assert "narrow" in message
    assert "f32[N, 2] into f16[N, 2]" in message


def test_only_runs_nothing_built_in(shop):
    rules = shop.file("own.rules", TO_SIGMOID)
    assert shop.operators(NEGATIONS, "--only", "--rules", rules) == ["Neg", "Neg", "Identity", "Sigmoid"]
    assert shop.operators(NEGATIONS, "--rules", rules) == ["Sigmoid"]


def test_a_rule_can_be_disabled(shop):
    assert "did you mean `drop_identity`" in shop.error(NEGATIONS, "--disable", "drop_identiy")
    assert shop.operators(NEGATIONS, "--disable", "drop_double_negation") == ["Neg", "Neg", "Tanh"]


def test_a_newer_opset_and_a_foreign_domain_are_carried_through(shop):
    graph = "g (float[2] x) => (float[2] y) { a = Identity(x)\n y = com.example.Identity(a) }"
    done = shop.run(graph, head=HEAD.replace("17", "999"))
    assert "opset 999 is newer" in done.stderr
    assert "(foreign domain): com.example.Identity" in done.stderr
    assert onnx.load(shop.result).graph.node == onnx.load(shop.source).graph.node


def test_an_input_shape_makes_sizes_constant(shop):
    assert shop.operators(SIZES, "--input-shape", "x:2,3,4") == ["Reshape"]
    (output,) = onnx.load(shop.result).graph.output
    assert [dim.dim_value for dim in output.type.tensor_type.shape.dim] == [2, 12]
    feed = {"x": np.random.default_rng(0).random((2, 3, 4), np.float32)}
    assert judge.mismatch(*(judge.session(model).run(None, feed) for model in (shop.source, shop.result))) is None


def test_an_assumption_lets_a_size_be_inferred(shop):
    graph = SIZES.replace("(n, k)", "(k, n)").replace("[N,K]", "[K,N]")
    assert "Shape" in shop.operators(SIZES)
    assert shop.operators(SIZES, "--assume", "N >= 1", "--assume", "M>0") == ["Reshape"]
    assert "Shape" in shop.operators(graph, "--assume", "N >= 1", "--assume", "M>0")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--input-shape", "z:1"], 'no input "z"'),
        (["--input-shape", "x:1,2"], "has 3 axes, not 2"),
        (["--assume", "batch >= 1"], 'no input size named "batch"'),
        (["--assume", "N is big"], "cannot assume"),
        (["--assume", "N < 0"], "no size is left"),
        (["--pipeline", "defualt"], "did you mean `default`"),
        (["--rules", "absent.rules"], "absent.rules"),
    ],
)
def test_a_flag_that_does_not_fit_the_model_is_an_error(shop, flags, cause):
    assert cause in shop.error(SIZES, *flags)


@pytest.mark.parametrize("arguments", [[], ["fly"], ["run"], ["run", "a", "-o", "b", "--input-shape", "x:1,b"]])
def test_bad_usage_exits_with_2(regraft, arguments):
    assert regraft(*arguments).returncode == 2


def test_phases_run_in_the_order_that_a_pipeline_gives(shop):
    shop.file("first.rules", "phase first\n" + TO_SIGMOID)
    shop.file("second.rules", "dialect onnx\nphase second\nrule to_exp { Sigmoid(x) => Exp(x) }")
    pipeline = "extends: default\nrules: [first.rules, second.rules]\nphases:\n  second:\n  first: {%s}\n"
    for settings, last in [("before: second", "Exp"), ("after: [second]", "Sigmoid"), ("enabled: false", "Tanh")]:
        assert shop.operators(NEGATIONS, "--pipeline", shop.file("own.yaml", pipeline % settings)) == [last]


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("phases:\n  a: {after: b}\n  b: {after: a}\n", "2:3", "cycle: a after b after a"),
        ("phases:\n  a: {afer: b}\n", "2:7", "did you mean `after`"),
        ("extends: default\nphases:\n  a: {after: claen}\n", "3:14", "did you mean `clean`"),
        ("phases:\n  a: {fold: maybe}\n", "2:7", "`true` or `false`"),
        ("phases: [\n", "2:1", "end of sequence"),
        ("dialect: other\n", "1:10", "is for `other`"),
    ],
)
def test_a_mistake_in_a_pipeline_is_placed(shop, text, place, cause):
    message = shop.error(NEGATIONS, "--pipeline", shop.file("own.yaml", text))
    assert f"own.yaml:{place}" in message
    assert cause in message


def test_pads_can_end_as_attributes(shop):
    graph = "g (float[2] x) => (float[4] y) <int64[2] pads = {1, 1}> { y = Pad(x, pads) }"
    assert shop.operators(graph, "--pipeline", "attributed-pads") == ["AttributedPad"]


@pytest.mark.parametrize("kind", ["missing", "empty", "truncated", "text"])
def test_a_bad_model_gets_one_line_and_spares_the_output(shop, kind):
    shop.operators(NEGATIONS)
    before, whole = shop.result.read_bytes(), shop.source.read_bytes()
    bad = shop.folder / "bad.onnx"
    if kind != "missing":
        bad.write_bytes({"empty": b"", "truncated": whole[: len(whole) // 2], "text": b"not a model\n"}[kind])
    done = shop.regraft("run", bad, "-o", shop.result)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"{bad}: " in line
    assert shop.result.read_bytes() == before


@pytest.mark.parametrize("name", ["", "?", "*", "-1", "None"])
def test_sizes_with_a_placeholder_for_a_name_are_not_taken_for_equal(shop, name):
    graph = "g (float[N,N] x, float[N,N] like) => (float[?,?] y) { s = Shape(like)\n y = Reshape(x, s) }"
    model = onnx.parser.parse_model(HEAD + graph)
    for value in model.graph.input:
        for dim in value.type.tensor_type.shape.dim:
            dim.dim_param = name
    onnx.save(model, shop.source)
    assert judge.optimize(shop.regraft.path, shop.source, shop.result) is None
    assert judge.op_counts(shop.result)["Reshape"] == 1


@pytest.mark.parametrize(("condition", "kept"), [("flag", {"If": 1, "Log": 2}), ("tensor(bool, true)", {"Log": 1})])
def test_an_effect_in_a_body_stays_while_it_can_happen(regraft, tmp_path, condition, kept):
    (tmp_path / "log.rules").write_text("dialect onnx\nop my.Log(x) is effect -> x")
    branch = "graph () { my.Log(x) }"
    choice = f"chosen = If({condition}) {{then_branch: {branch}, else_branch: {branch}}}"
    output = "Neg(x)" if condition == "flag" else "Neg(chosen)"
    (tmp_path / "in.graph").write_text(
        f"dialect onnx\ngraph g(x: f32[2], flag: bool[]) opset 18 {{ {choice} {output} }}"
    )
    assert regraft("run", "in.graph", "-o", "out.onnx", "--rules", "log.rules", cwd=tmp_path).returncode == 0
    assert judge.op_counts(tmp_path / "out.onnx") == kept | {"Neg": 1}
