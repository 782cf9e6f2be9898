"""`--opset`: a lifted model gives its original's outputs in ONNX Runtime, or the run names the node that stops it."""

import re
from pathlib import Path

import onnx
import onnx.parser
import onnx.version_converter
import pytest
from onnx import numpy_helper

from judges import cases, conformance, judge

HERE = Path(__file__).parent
REFUSAL = re.compile(r'cannot lift (\S+ node "|the \S+ node that makes ")')
LIFT_ONLY = ("--pipeline", "none")


def opset_of(model):
    return max((entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")), default=0)


def model_of(opset, text, ir_version=None):
    ir_version = ir_version or onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", opset)])
    return onnx.parser.parse_model(f'<ir_version: {ir_version}, opset_import: ["" : {opset}, "local" : 1]> g {text}')


def unary(opset, body, x="float[N,3,4]", y="float[?,?,?]"):
    return model_of(opset, f"({x} x) => ({y} y) {{ {body} }}")


def resized(opset, scales, node):
    return unary(
        opset,
        f"s = Constant <value = float[4] {{1, 1, {scales}}}> () e = Constant <value = float[0] {{}}> () y = {node}",
        "float[N,2,5,7]",
        "float[?,?,?,?]",
    )


def retired_resize(nearest_mode):
    attributes = f'coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "{nearest_mode}"'
    return resized(11, "2.0, 0.6", f"Resize <{attributes}> (x, e, s)")


def with_function(opset, attributes, body):
    return model_of(
        opset,
        f"(float[N,3,4] x) => (float[?,?,?] y) {{ y = local.F <{attributes}> (x) }}"
        f'<domain: "local", opset_import: ["" : {opset}]> F <a> (x) => (y) {{ {body} }}',
        ir_version=8,
    )


def normalizing(opset, shape, node, outputs="float[?,?,?] y"):
    return model_of(
        opset, f"(float[N,3,4] x, float[{shape}] a, float[{shape}] b) => ({outputs}) {{ v = Abs(b) {node} }}"
    )


def scanning(batch):
    return model_of(
        8,
        f"""(float[{batch},2] start, float[{batch},3,2] x) => (float[?,?] y, float[?,?,?] z) {{
          y, z = Scan <num_scan_inputs = 1, directions = [1],
                       body = step (float[2] s, float[2] i) => (float[2] t, float[2] o) {{
            t = Add(s, i) o = Clip <min = 0.0> (t)
          }}> ("", start, x) }}""",
    )


LIFTED = {
    **{op: unary(9, f"y = {op}(x)") for op in ("Softmax", "LogSoftmax", "Hardmax")},
    "softmax_last": unary(9, "y = Softmax(x)", "float[N,5]", "float[?,?]"),
    "softmax_ones": unary(9, "y = Softmax(x)", "float[N,5,1]"),
    "softmax_symbolic": unary(11, "y = Softmax <axis = -2> (x)", "float[2,N,M]"),
    "pad": unary(7, "y = Pad <pads = [0, 1, 2, 0, 0, 1], value = 1.5> (x)"),
    "pad_reflect": unary(7, 'y = Pad <pads = [0, 1, 2, 0, 0, 1], mode = "reflect"> (x)'),
    "clip": unary(7, "y = Clip <max = 0.25> (x)"),
    "slice": unary(9, "y = Slice <starts = [1], ends = [-1], axes = [2]> (x)"),
    "squeezes": unary(7, "u = Unsqueeze <axes = [0, 3]> (x) y = Squeeze <axes = [0, 3]> (u)"),
    "reductions": unary(
        8, "s = ReduceSum <axes = [1]> (x) m = ReduceMax(x) n = ReduceL2 <axes = [2]> (x) y = Sum(s, m, n)"
    ),
    "equal_split": unary(7, "a, b = Split <axis = 2> (x) y = Sub(a, b)"),
    "stated_split": unary(7, "a, b = Split <axis = 2, split = [1, 3]> (x) y = Sub(a, b)"),
    "top_k": unary(9, "y, i = TopK <k = 2, axis = 1> (x)"),
    "dropout": unary(7, "y, mask = Dropout <ratio = 0.3> (x)"),
    "scatter": unary(10, "i = ArgMax <axis = 1> (x) u = ReduceMin <axes = [1]> (x) y = Scatter <axis = 1> (x, i, u)"),
    "gemm": unary(
        7, "c = ReduceSum <axes = [1]> (x) y = Gemm <transB = 1, beta = 2.0> (x, x, c)", "float[3,4]", "float[?,?]"
    ),
    "upsample": resized(7, "1, 1", "Upsample <scales = [1.0, 1.0, 1.5, 2.7]> (x)"),
    "upsample_linear": resized(9, "1.5, 2.0", 'Upsample <mode = "linear"> (x, s)'),
    "resize_down": resized(10, "0.6, 0.75", "Resize(x, s)"),
    "resize_both_ways": resized(10, "0.6, 1.75", "Resize(x, s)"),
    "resize_linear": resized(10, "0.6, 1.75", 'Resize <mode = "linear"> (x, s)'),
    "resize_to_sizes": unary(
        11, "e = Constant <value = float[0] {}> () s = Shape(x) z = Add(s, s) y = Resize(x, e, e, z)"
    ),
    "resize_retired_floor": retired_resize("floor"),
    "resize_retired_round": retired_resize("round_prefer_floor"),
    "batch_norm_by_place": normalizing(7, "3,4", "y = BatchNormalization <spatial = 0> (x, a, b, a, v)"),
    "batch_norm_training": normalizing(
        9, "3", "y, m, w, p, q = BatchNormalization(x, a, b, a, v)", "float[?,?,?] y, float[3] m, float[3] w"
    ),
    "dft": unary(17, "y = DFT(x)", "float[N,4,6,1]", "float[?,?,?,?]"),
    "grid_sample": unary(16, "y = GridSample(x, x)", "float[N,3,4,2]", "float[?,?,?,?]"),
    "grid_sample_cubic": unary(16, 'y = GridSample <mode = "bicubic"> (x, x)', "float[N,3,4,2]", "float[?,?,?,?]"),
    **{
        f"group_norm_{channels}": model_of(
            18,
            f"(float[2,{channels},4] x, float[{groups}] a, float[{groups}] b) => (float[?,?,?] y) {{"
            f"w = Concat <axis = 1> (x, x) y = GroupNormalization <num_groups = {groups}> (w, a, b) }}",
        )
        for channels, groups in (("3", 3), ("C", 2))
    },
    "roi_align": unary(
        10,
        "r = Constant <value = float[1,4] {0.5, 1, 3, 4}> () i = Constant <value = int64[1] {0}> ()"
        "y = RoiAlign <output_height = 2, output_width = 2> (x, r, i)",
        "float[1,2,6,6]",
        "float[?,?,?,?]",
    ),
    "scan": scanning(1),
    "branches": model_of(
        11,
        """(float[N,3,4] x, bool c) => (float[?,?,?] y) { y = If (c) <
          then_branch = one () => (float[?,?,?] a) { a = Softmax(x) },
          else_branch = other () => (float[?,?,?] b) { b = ReduceMean <axes = [1]> (x) }> }""",
    ),
    "function": with_function(
        11, "a = 0.3", "s = Softmax(x) r = ReduceSum <axes = [1]> (s) y = Elu <alpha: float = @a> (r)"
    ),
}

REFUSED = {
    "Frobnicate": unary(13, "y = Frobnicate(x)"),
    "Relu": unary(13, "y = Relu <strange = 1> (x)"),
    "Erf": unary(9, "y = Erf(x)", "int32[3]", "int32[3]"),
    "Dropout": unary(10, "z, y = Dropout(x)", y="bool[?,?,?]"),
    "BatchNormalization": normalizing(9, "3", "z, m, w, y, q = BatchNormalization(x, a, b, a, v)", "float[3] y"),
    "Resize": retired_resize("ceil"),
    "Scan": scanning(2),
    "RoiAlign": LIFTED["roi_align"],
    "Softmax": with_function(11, "a = 1", "y = Softmax <axis: int = @a> (x)"),
    "ReduceMean": with_function(13, "a = [1]", "y = ReduceMean <axes: ints = @a> (x)"),
}

# The rules that our kernels cannot evaluate, each with the model on which ONNX Runtime judges it.
UNVERIFIABLE = {
    "lift_grid_sample": "grid_sample",
    "lift_dropout_in_test_mode": None,
    "lift_batch_normalization_by_place": "batch_norm_by_place",
    "drop_unread_dropout_mask": "dropout",
    "lift_scan_of_one_sequence": "scan",
    "lift_dft": "dft",
}


@pytest.fixture
def lift(regraft, tmp_path):
    """Saves a model and lifts it. Gives the failure or None, and both paths."""

    def run(model, opset, *flags):
        source, result = tmp_path / "source.onnx", tmp_path / "result.onnx"
        onnx.save(model, source)
        return judge.optimize(regraft.path, source, result, "--opset", str(opset), *flags), source, result

    return run


@pytest.mark.parametrize("name", LIFTED)
def test_each_later_opset_gives_the_same_outputs(name, lift):
    model = LIFTED[name]
    feeds = cases.feeds(model, {})
    steps = [(each, LIFT_ONLY) for each in (10, 11, 13, 18, 21) if each > opset_of(model)]
    for opset, flags in [*steps, (21 if name == "roi_align" else 25, ())]:
        failure, source, result = lift(model, opset, *flags)
        assert failure is None
        lifted = onnx.load(result)
        assert {opset_of(owner) for owner in (lifted, *lifted.functions)} == {opset}
        assert lifted.ir_version >= onnx.helper.find_min_ir_version_for([onnx.helper.make_opsetid("", opset)])
        onnx.checker.check_model(lifted, full_check=True)
        reference, candidate = judge.session(source), judge.session(result)
        for feed in feeds:
            assert judge.mismatch(reference.run(None, feed), candidate.run(None, feed)) is None, opset


@pytest.mark.parametrize("op", REFUSED)
def test_a_node_that_cannot_be_lifted_is_named(op, lift):
    failure, _, result = lift(REFUSED[op], 23)
    assert f'cannot lift the {op} node that makes "' in failure
    assert not result.exists()


def test_the_rules_pass_verification(regraft):
    done = regraft("verify", *sorted((HERE.parents[1] / "rules/onnx/upgrades").glob("*.rules")), "--variants", 500)
    verdicts = dict(re.findall(r": (\w+) (passed|refuted|unverified) \(", done.stdout))
    assert {rule: verdict for rule, verdict in verdicts.items() if verdict != "passed"} == dict.fromkeys(
        UNVERIFIABLE, "unverified"
    ), done.stdout


@pytest.mark.parametrize("rule", [rule for rule, name in UNVERIFIABLE.items() if name])
def test_an_unverifiable_rule_fires_on_its_model(rule, lift, tmp_path):
    report = tmp_path / "report.json"
    assert lift(LIFTED[UNVERIFIABLE[rule]], 23, "--report", report)[0] is None
    assert f'"{rule}"' in report.read_text()


def test_a_dropout_in_test_mode_still_drops_nothing(lift):
    model = unary(6, "y = Dropout <is_test = 1> (x)")
    feed = cases.feeds(model, {})[0]
    assert judge.mismatch([feed["x"]], judge.session(lift(model, 13, *LIFT_ONLY)[2]).run(None, feed)) is None


def test_what_onnx_runtime_lacks_is_lifted_on_request(lift):
    assert lift(LIFTED["roi_align"], 23, "--set", "lift_beyond_onnx_runtime=true")[0] is None


def test_a_change_of_meaning_is_refused_without_its_rule(lift):
    failure, _, _ = lift(LIFTED["group_norm_3"], 23, "--disable", "lift_group_normalization")
    assert "from opset 20 to 21: onnx/upgrades/normalizations.rules:" in failure


@pytest.mark.parametrize("opset", [13, 14])
def test_an_empty_tensor_passes_a_lifted_softmax(opset, lift):
    model = LIFTED["softmax_symbolic"]
    _, source, result = lift(model, opset)
    assert ("Pad" in judge.op_counts(result)) == (opset == 13)
    assert judge.fault(source, result, [{"x": cases.feeds(model, {})[1]["x"][:, :, :0]}], may_upgrade=True) is None


@pytest.mark.parametrize(
    ("opset", "message"), [(12, "it is of opset 13, which cannot be lowered to 12"), (99, "there is no opset 99")]
)
def test_an_opset_out_of_reach_is_an_error(opset, message, lift):
    assert message in lift(unary(13, "y = Relu(x)"), opset)[0]


def test_a_model_that_is_partly_lifted_is_not_written(lift):
    failure, _, result = lift(LIFTED["reductions"], 23, "--stop-after", "1")
    assert "only partly lifted" in failure
    assert not result.exists()


def test_training_graphs_are_not_left_behind(lift):
    model = unary(13, "y = Relu(x)")
    model.training_info.add().algorithm.name = "step"
    assert "training graphs cannot be lifted" in lift(model, 14)[0]


def test_a_respelled_node_keeps_its_name_and_notes(lift):
    model = unary(7, "y = Pad <pads = [0, 1, 2, 0, 0, 1]> (x)")
    model.graph.node[0].name, model.graph.node[0].doc_string = "border", "a note"
    (node,) = onnx.load(lift(model, 11, *LIFT_ONLY)[2]).graph.node
    assert (node.name, node.doc_string, len(node.input), len(node.attribute)) == ("border", "a note", 2, 0)


def test_the_weights_of_an_old_file_stay_constants(lift):
    model = model_of(
        8, "(float[2] x, float[2] w) => (float[2] y) <float[2] w = {2, 3}> { y = Mul(x, w) }", ir_version=3
    )
    assert [value.name for value in onnx.load(lift(model, 13, *LIFT_ONLY)[2]).graph.input] == ["x"]


def test_your_own_upgrade_rule_lifts_your_own_operator(lift, tmp_path):
    rules = tmp_path / "affine.rules"
    rules.write_text("""dialect onnx
        op Affine(x) {alpha: float = 1, beta: float = 0} until 10 -> x
        upgrade 10 { rule lift_affine { Affine(x) {alpha, beta} => Add(Mul(x, alpha), beta) } }""")
    model = unary(9, "y = Affine <alpha = 2.0, beta = 0.5> (x)")
    _, _, result = lift(model, 13, "--rules", rules)
    feed = cases.feeds(model, {})[0]
    assert judge.mismatch([feed["x"] * 2 + 0.5], judge.session(result).run(None, feed)) is None


@pytest.mark.parametrize("case", sorted(HERE.glob("cases/*/*.onnxtxt")), ids=lambda case: case.stem)
def test_small_models_are_lifted(case, lift):
    text = case.read_text()
    model, directives = onnx.parser.parse_model(text), dict(cases.DIRECTIVE.findall(text))
    failure, source, result = lift(model, 23)
    if conformance.RANDOM & judge.op_counts(source).keys():
        assert REFUSAL.search(failure)
        return
    assert failure is None
    feeds = [] if "expect" in directives else cases.feeds(model, directives)
    assert judge.fault(source, result, feeds, may_upgrade=True) is None


def test_more_of_onnx_s_tests_are_lifted_than_by_its_own_converter(lift, tmp_path):
    ours, theirs, refused, faults, count = 0, 0, [], [], 0
    for case in conformance.CASES:
        model = onnx.load(case / "model.onnx")
        if not 7 <= opset_of(model) <= 22:
            continue
        count += 1
        failure, source, result = lift(model, 23)
        stored = {tensor.name for tensor in model.graph.initializer}
        inputs = conformance.tensors(case, "input", [each for each in model.graph.input if each.name not in stored])
        feed = {tensor.name: numpy_helper.to_array(tensor) for tensor in inputs or []}
        is_random = "training_dropout" in case.name or conformance.RANDOM & judge.op_counts(source).keys()
        feeds = [feed] if inputs is not None and not is_random and conformance.runs(source, feed) else []
        if failure and REFUSAL.search(failure):
            refused.append(case.name)
        elif fault := failure or judge.fault(source, result, feeds, may_upgrade=True):
            faults.append(f"{case.name}: {fault}")
        else:
            ours += 1
        try:
            onnx.save(onnx.version_converter.convert_version(model, 23), result)
        except Exception:  # Its exceptions share no base class.
            continue
        theirs += judge.fault(source, result, feeds, may_upgrade=True) is None
    print(f"of {count} models, {ours} are lifted, and {theirs} by the converter; refused: {refused}")
    assert not faults, "\n".join(faults)
    assert ours >= max(theirs, 0.95 * count)
