"""The rule language, as docs/language.md states it, on a small dialect of its own."""

import onnx
import pytest

DIALECT = """dialect toy
op Keep(x) is identity -> x
op Flip(x, extra?) {mode: int = 0} is pure -> x
op Plus(a, b) is pure, commutative -> a
op Join(parts...) is pure
op Fork(x) is pure -> [x, x]
op Done(x) is pure -> x
"""


@pytest.fixture
def fires(regraft, tmp_path):
    """Whether a rule with that body fires on a graph."""

    def run(body, graph, inputs="x: f32[N, 3], y: f32"):
        file = tmp_path / "own.rules"
        file.write_text(f'{DIALECT}rule r {{\n{body}\n}}\ntest "t" keeps r {{ given ({inputs}) {{\n{graph}\n}} }}\n')
        done = regraft("test", file)
        assert done.returncode == 0 or "r fired" in done.stdout, done.stdout + done.stderr
        return done.returncode != 0

    return run


@pytest.mark.parametrize(
    "condition",
    [
        "-7 // 2 == -4 and -7 % 2 == 1 and 7 / 2 == 3.5",
        "[1, 2] + [10, 20] == [11, 22] and all([1, 2] * 2 == [2, 4])",
        "[1, 2, 3][-1] == 3 and [1, 2, 3][1:] == [2, 3] and [5, 6, 7][[2, 0]] == [7, 5]",
        "[a * b for (a, b) in zip([1, 2], [3, 4]) if a > 1] == [8]",
        "0 < 1 < 2 and not (0 < 2 < 1) and 2 in [1, 2] and 3 not in [1, 2]",
        "(none ?? 4) == 4 and index_of([4, 5], 6) == none",
        "x.shape[0] * 2 - x.shape[0] == x.shape[0] and x.shape[0] >= 0",
        "x.shape[0] == 1 or true",
        "not proven(x.shape[0] == 1) and not is_static(x) and is_static(x.shape[1])",
        "broadcast([2, 1], [3]) == [2, 3] and range(5, 0, -2) == [5, 3, 1]",
        "uniform(tensor(f16[4], 0.5)) == 0.5 and uniform(tensor(i8, [1, 2])) == none",
        "near(tensor(f16, 0.7071), sqrt(0.5)) and not near(tensor(f32, 0.7071), sqrt(0.5))",
        "tensor(f32, 0.1) == 0.1 and uniform(tensor(f32, 0.1)) <= 0.1 and not 0.1 != tensor(f32, 0.1)",
        "tensor(f32, [0.1, 0.2]) == [0.1, 0.2] and uniform(tensor(f32, 0.2)) in [0.1, 0.2]",
        "tensor(f32, 1) > 0.99999999 and tensor(f32, 2147483648) > 2147483647.0",
        "tensor(f32, 0.1) < 0.1000001 and tensor(f32, 0) < 1e-60",
        "9007199254740993 != 9007199254740992.0",
    ],
)
def test_true_conditions(fires, condition):
    assert fires(f"Flip(x)\nif {condition}\n=> Done(x)", "Flip(x)")


@pytest.mark.parametrize(
    "condition",
    [
        "x.shape[0] == 1",
        "y.rank == 2",
        "9223372036854775807 + 1 > 0",
        "[1][1] == 1",
        "1 // 0 == 0",
        "none + 1 == 1",
        "tensor(u8, 256) == 0",
        "@reshape(tensor(f32[2], 0), [3]).rank == 1",
    ],
)
def test_neither_an_unknown_nor_a_failure_fires_even_when_negated(fires, condition):
    assert not fires(f"Flip(x, y)\nif ({condition}) or not ({condition})\n=> Done(x)", "Flip(x, y)")


@pytest.mark.parametrize(
    ("body", "matches", "misses"),
    [
        ("Flip(x) => Done(x)", "Flip(x) {mode: 0}", "Flip(x) {mode: 1}"),
        ("Flip(x) {..} => Done(x)", "Flip(x) {mode: 1}", "Flip(x, x)"),
        ("Fork(x) => Done(x)", "(a, b) = Fork(x)\na", "(a, b) = Fork(x)\n(a, b)"),
        ("Plus(Flip(x), _) => Done(x)", "Plus(x, Flip(x))", "f = Flip(x)\n(Plus(f, x), f)"),
        ("Plus(shared Flip(x), x) => Done(x)", "f = Flip(x)\n(Plus(f, x), f)", "Plus(Flip(x), y)"),
        ("Plus(x, 0.1) => Done(x)", "Plus(x, 0.1)", "Plus(x, tensor(f32[1], 0.1))"),
        ("Join(each Flip(xs)) => Join(xs...)", "Join(Flip(x), Flip(y))", "Join(Flip(x), y)"),
        ("Join(x, each Flip(x)) => Done(x)", "Join(x, Flip(x), Flip(x))", "Join(x, Flip(x), Flip(y))"),
        (
            "a = Flip(x)\neach reader of x: sums = Plus(x, others)\n=> a = Done(others[0])",
            "(Flip(x), Plus(x, Keep(x)))",
            "f = Flip(x)\nPlus(x, Keep(f))",
        ),
    ],
)
def test_what_a_pattern_leaves_unsaid_is_safe(fires, body, matches, misses):
    assert fires(body, matches)
    assert not fires(body, misses)


@pytest.fixture
def run_on_onnx(regraft, tmp_path):
    def run(rules, graph):
        (tmp_path / "own.rules").write_text(f"dialect onnx\n{rules}")
        (tmp_path / "in.graph").write_text(f"dialect onnx\ngraph g(x: f16[2, 3]) opset 18 {{ {graph} }}")
        return regraft("run", "in.graph", "-o", "out.onnx", "--only", "--rules", "own.rules", cwd=tmp_path)

    return run


@pytest.mark.parametrize(
    ("built", "attributes"),
    [("Elu", {"alpha": pytest.approx(0.01)}), ("my.Any", {"alpha": pytest.approx(0.01)}), ("my.Leaky", {})],
)
def test_rest_forwards_a_default_where_the_new_one_differs(run_on_onnx, tmp_path, built, attributes):
    rule = f"rule r {{ LeakyRelu(x) {{..rest}} => {built}(x) {{..rest}} }}"
    declared = "op my.Leaky(x) {alpha: float = 0.01} -> x\nop my.Any(x) {alpha: float} -> x"
    assert run_on_onnx(f"{declared}\n{rule}", "LeakyRelu(x)").returncode == 0
    (node,) = onnx.load(tmp_path / "out.onnx").graph.node
    assert built.endswith(node.op_type) and {each.name: each.f for each in node.attribute} == attributes


def test_rest_forwards_no_default_that_follows_from_the_operands(run_on_onnx, tmp_path):
    declared = "op my.Conv(x, w) {auto_pad?: string, pads?: [int]} -> x"
    graph = 'Conv(Unsqueeze(x, tensor(i64, [1])), tensor(f16, [[[1, 2, 3]]])) {auto_pad: "SAME_UPPER"}'
    assert (
        run_on_onnx(f"{declared}\nrule r {{ Conv(x, w) {{..rest}} => my.Conv(x, w) {{..rest}} }}", graph).returncode
        == 0
    )
    node = onnx.load(tmp_path / "out.onnx").graph.node[-1]
    assert (node.domain, [each.name for each in node.attribute]) == ("my", ["auto_pad"])


@pytest.mark.parametrize(
    ("body", "graph"),
    [
        ("(values, indices) = TopK(x, [1]) => ReduceMax(x, [1])", "(a, b) = TopK(x, tensor(i64, [1]))  a"),
        ("Neg(x) => Mul(x, tensor(f32, -1))", "Neg(x)"),
    ],
)
def test_a_rule_builds_no_node_that_its_operator_cannot_be(run_on_onnx, body, graph):
    assert "0 rewrites" in run_on_onnx(f"rule r {{ {body} }}", graph).stderr


def test_a_declaration_may_give_as_many_results_as_are_asked(run_on_onnx):
    declared = "op my.Copies(x) -> [x, x, x][:result_count]"
    rule = "rule r { (a, b) = Split(x) {..} => my.Copies(Slice(x, [0], [1])) }"
    assert "1 rewrites" in run_on_onnx(f"{declared}\n{rule}", "(a, b) = Split(x) {num_outputs: 2}  (a, b)").stderr


@pytest.mark.parametrize(
    ("rules", "graph"),
    [
        ("forbid ReduceMean(_) {axes} where axes == [1]", "ReduceMean(x, tensor(i64, [1]))"),
        ("forbid ReduceMean(_) {axes: [1]}", "ReduceMean(x, tensor(i64, [1]))"),
        ("forbid LeakyRelu(_) {alpha} where alpha == 0.1", "LeakyRelu(x) {alpha: 0.1}"),
        ("op com.x.Foo(x) -> x\nforbid com.x.Foo", "com.x.Foo(x) @{version: 1}"),
    ],
)
def test_a_forbid_sees_each_spelling(run_on_onnx, rules, graph):
    done = run_on_onnx(rules, graph)
    assert done.returncode == 1 and "forbid" in done.stderr and "error:" not in done.stderr


def test_one_run_reports_every_mistake_with_its_place(regraft, tmp_path):
    file = tmp_path / "own.rules"
    file.write_text(
        "dialect onnx\n"
        "rule a { Transpos(x) => x }\n"
        "rule b { Relu(x) => }\n"
        "rule c { Concat(parts...) {axes} => part }\n"
        'rule d { Relu(x) if x.rank + "one" > 0 => @fil(x) }\n'
    )
    done = regraft("check", file)
    assert done.returncode == 1
    assert f"{file}:2:10: error: unknown operator `Transpos`; did you mean `Transpose`?\n" in done.stderr
    assert "    2 | rule a { Transpos(x) => x }\n      |          ^~~~~~~~\n" in done.stderr
    for message in [
        ":3:21: error: expected an expression, not `}`",
        ":4:28: error: `Concat` has no attribute `axes`; did you mean `axis`?",
        ":4:37: error: unknown variable `part`; did you mean `parts`?",
        ":5:21: error: `+` takes numbers, not `string`",
        ":5:44: error: unknown native `fil`; did you mean `fill`?",
    ]:
        assert message in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fn f(x) = g(x)\nfn g(x) = f(x)", "calls itself"),
        ("dialect onnx\npattern P(x) { | Relu(P(x)) }", "uses itself"),
        ("fn f(x) = " + "(" * 5000, "nests more than"),
        ("import common/windos", "did you mean `common/windows`"),
        ("rule r { Relu(x) => x }", "`dialect onnx`"),
        ("dialect onnx\nrule r { Relu(x) => Elu(x) {alpha: 1, alpha: 2} }", "`alpha` is given twice"),
        ("dialect onnx\nrule r { Elu(x) {alpha: 1, alpha: 2} => x }", "`alpha` is given twice"),
        ("dialect onnx\nrule r { Conv(x) => x }", "needs its operand `w`"),
        ("dialect onnx\nrule r { Relu(x) if x.shape > 0 => x }", "use `all` or `any`"),
    ],
    ids=lambda text: text[:24],
)
def test_mistakes(regraft, tmp_path, text, cause):
    (tmp_path / "own.rules").write_text(text)
    done = regraft("check", tmp_path / "own.rules")
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_users_file_may_define_again_what_is_built_in(regraft, tmp_path):
    (tmp_path / "own.rules").write_text("""
dialect onnx
import common/windows

rule fuse_pad_into_conv {
  Conv(ZeroPad(x, before, after), w, bias?) {pads, auto_pad: "NOTSET", ..rest}
  => Conv(x, w, bias) {pads: pads + concat(before, after), ..rest}
}

pattern ZeroPad(x, before, after) {
  | Pad(x, const pads, const value?, const axes?) {mode: "constant"}
  | Pad(x) {pads, value, mode: "constant"}
  let (begin, end) = per_axis(pads, axes, x.rank)
  let (before, after) = (begin[2:], end[2:])
  if all((value ?? 0) == 0) and all(begin[:2] == 0) and all(end[:2] == 0) and all(pads >= 0)
}

rule drop_empty_concat_inputs {
  Concat(parts...) {axis}
  let kept = [part for part in parts if not proven(part.shape[axis] == 0)]
  if 0 < len(kept) < len(parts)
  => Concat(kept...) {axis}
}

op ConstantFill(shape: i64) {value: float = 0, input_as_shape: 1} -> f32[shape.elements] = @fill(shape, value)

test "an empty input leaves the Concat" fires drop_empty_concat_inputs {
  given  (x: f32[N, 3], none: f32[N, 0], y: f32[N, 1]) { Concat(x, none, y) {axis: 1} }
  expect { Concat(x, y) {axis: 1} }
}

test "a border becomes padding" fires fuse_pad_into_conv {
  given  (x: f32[N, 1, 4], w: f32[1, 1, 3]) { Conv(Pad(x, [0, 0, 1, 0, 0, 2]), w) }
  expect { Conv(x, w) {pads: [1, 2]} }
}
""")
    done = regraft("test", tmp_path / "own.rules")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "2 passed" in done.stdout


@pytest.mark.parametrize(("start", "line_end"), [("", "\r\n"), ("", "\r"), ("\ufeff", "\n")])
def test_a_file_may_be_saved_in_any_ordinary_way(regraft, tmp_path, start, line_end):
    text = f'# Größe\n{DIALECT}rule r {{ Flip(x) => x }}\ntest "t" keeps r {{ given (x: f32) {{ Done(x) }} }}'
    (tmp_path / "my rules.RULES").write_bytes((start + text.replace("\n", line_end)).encode())
    assert "1 passed, 0 failed" in regraft("test", tmp_path / "my rules.RULES").stdout


def test_a_misspelled_dialect_is_named(regraft, tmp_path):
    (tmp_path / "own.rules").write_text("dialect onxx\nrule a { Relu(Relu(x)) => Relu(x) }\n")
    assert "in the dialect `onxx`; did you mean `onnx`" in regraft("check", tmp_path / "own.rules").stderr
