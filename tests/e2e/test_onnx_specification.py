"""The corners of ONNX's specification under the default pipeline. Its checker and ONNX Runtime are the judges."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper, parser

from judges import judge

X = np.array([1, -2], np.float32)


def model_of(text, opset=18, ir_version=10):
    return parser.parse_model(f'<ir_version: {ir_version}, opset_import: ["": {opset}, "local": 1]> {text}')


def function(signature, opset=18, more=""):
    return f'<domain: "local", opset_import: ["": {opset}]{more}> {signature}'


@pytest.fixture
def optimize(regraft, tmp_path):
    """Without a feed the model is not run. ONNX's inference knows no sparse operand, so the full check is optional."""

    def run(model, feed=None, flags=(), full_check=True):
        source, target = tmp_path / "in.onnx", tmp_path / "out.onnx"
        onnx.save(model, source)
        assert judge.optimize(regraft.path, source, target, *flags) is None
        for path in (source, target):
            onnx.checker.check_model(path, full_check=full_check)
        if feed is not None:
            assert judge.mismatch(*(judge.session(path).run(None, feed) for path in (source, target))) is None
        assert judge.unsettled(regraft.path, target) is None
        return onnx.load(target)

    return run


def operators(model):
    return [node.op_type for node in judge.all_nodes(model)]


def test_a_lifted_model_has_the_ir_version_of_its_opset(regraft, tmp_path):
    first_with = {opset: ir_version for _, ir_version, opset, *_ in reversed(helper.VERSION_TABLE) if opset > 7}
    first_with.setdefault(28, 14)  # From the table of onnx 1.24.
    onnx.save(model_of("g (float[2] x) => (float[2] y) { y = Neg(x) }", 7, 3), source := tmp_path / "in.onnx")
    for opset, ir_version in first_with.items():
        assert judge.optimize(regraft.path, source, target := tmp_path / "out.onnx", "--opset", str(opset)) is None
        assert onnx.load(target).ir_version == ir_version, opset


@pytest.mark.parametrize("ir_version", [3, 4])
def test_an_integer_constant_leaves_a_body_of_opset_8(optimize, ir_version):
    text = """g (bool c, float[2] r_stored) => (int64[1] y) {
        y = If(c) <then_branch = a () => (int64[1] r) { r = Shape(r_stored) },
                   else_branch = b () => (int64[1] s) { t = Shape(r_stored)  s = Add(t, t) }> }"""
    assert "Shape" not in operators(optimize(model_of(text, 8, ir_version), {"c": np.array(False), "r_stored": X}))


@pytest.mark.parametrize(
    ("kind", "maker", "opset"),
    [("seq", "SequenceConstruct", opset) for opset in range(11, 17)] + [("optional", "Optional", n) for n in (15, 16)],
)
def test_equal_outputs_that_are_no_tensors(optimize, kind, maker, opset):
    text = f"g (float[2] x) => ({kind}(float[2]) a, {kind}(float[2]) b) {{ a = {maker}(x)  b = {maker}(x) }}"
    optimize(model_of(text, opset), {"x": X})


def test_branches_keep_their_sparse_initializers(optimize):
    choice = "If(c) <then_branch = a () => (float[2] r) {{ r = Add({0}, w) }}, "
    choice += "else_branch = b () => (float[2] s) {{ s = Neg({0}) }}>"
    nodes = f"y = {choice.format('x')}  z = {choice.format('y')}"
    model = model_of(f"g (float[2] x) => (float[2] z) <bool c = {{1}}> {{ {nodes} }}")
    for number, node in enumerate(model.graph.node, 3):
        values, indices = numpy_helper.from_array(np.float32([number]), "w"), numpy_helper.from_array(np.int64([1]))
        node.attribute[0].g.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2]))
    optimize(model, {"x": X}, full_check=False)


@pytest.mark.parametrize(("opset", "left"), [(13, ["F", "Neg", "Neg"]), (18, ["F", "Identity"])])
def test_a_function_stays_compatible_with_the_models_opset(optimize, opset, left):
    text = "g (float[2] x) => (float[2] y) { y = local.F(x) }"
    text += function("F (p) => (q) { n = Neg(p)  q = Neg(n) }", opset)
    assert operators(optimize(model_of(text), {"x": X})) == left


def test_attributes_of_the_caller_are_not_taken_for_defaults(optimize):
    text = "g (float[2] x) => (float[2] y, float[2] z) { y = local.F<k = 2.0>(x)  z = local.F(x) }"
    text += function("""F <k: float = 3.0> (p) => (q) {
        c = Constant<value_float: float = @k>()  one = Constant<value_float = 1.0>()  factor = Add(c, one)
        a = LeakyRelu<alpha: float = @k>(p)  b = LeakyRelu(p)  s = Add(a, b)  q = Mul(s, factor) }""")
    optimize(model_of(text), {"x": X})


def test_strings_of_no_known_type_are_not_gathered(optimize):
    nodes = "rows = SplitToSequence<keepdims = 0>(p)  i = Constant<value_int = 1>()  q = SequenceAt(rows, i)"
    text = "g (string[2, 2] x) => (string[2] y) { y = local.F(x) }" + function(f"F (p) => (q) {{ {nodes} }}")
    optimize(model_of(text), {"x": np.array([["a", "b"], ["c", "d"]], object)})


def test_packed_integers_get_no_identity(optimize, tmp_path):
    optimize(model_of("g (int4[2, 4] x) => (int4[2, 4] y) { t = Transpose(x)  y = Transpose(t) }", opset=21))
    assert judge.session(tmp_path / "out.onnx").get_outputs()[0].type == "tensor(int4)"


def test_overloads_are_operators_of_their_own(optimize, tmp_path):
    text = "g (float[2] x) => (float[2] y) { a = local.F:neg(x)  b = local.F:abs(x)  y = Sub(a, b) }"
    for name in ("Neg", "Abs"):
        text += function(f"F (p) => (q) {{ q = {name}(p) }}", more=f', overload: "{name.lower()}"')
    (rules := tmp_path / "mine.rules").write_text("dialect onnx\nop local.F(x) is pure -> x\n")
    result = optimize(model_of(text), {"x": X}, ("--rules", rules))
    assert [(node.op_type, node.overload) for node in result.graph.node[:2]] == [("F", "neg"), ("F", "abs")]


def test_a_function_keeps_the_types_of_its_inputs_and_outputs(optimize):
    model = model_of("g (float[2] x) => (float[2] y) { y = local.F(x) }" + function("F (p) => (q) { q = Neg(p) }"))
    model.functions[0].value_info.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n"]) for name in "pq")
    assert optimize(model, {"x": X}).functions == model.functions


def test_sizes_from_before_the_input_was_made_dynamic_are_not_folded(optimize):
    text = "g (float[N, 2] x) => (int64[2] y) <float[1, 2] a> { a = local.F(x)  y = Shape(a) }"
    optimize(model_of(text + function("F (p) => (q) { q = Neg(p) }")), {"x": np.ones((3, 2), np.float32)})


@pytest.mark.parametrize("opset", [9, 13])
@pytest.mark.parametrize("before", ["Conv(x, w)", "Neg(x)"])
def test_batch_normalization_trains_although_its_statistics_are_unread(optimize, before, opset):
    text = f"""g (float[2, 1, 3] x) => (float[2, 1, 3] y) <float[1, 1, 1] w = {{2}}, float[1] k = {{3}}> {{
        a = {before}  b, mean, variance, saved_mean, saved_variance = BatchNormalization(a, k, k, k, k)
        y = Mul(b, k) }}"""
    optimize(model_of(text, opset), {"x": np.arange(6, dtype=np.float32).reshape(2, 1, 3)})


def test_new_values_do_not_take_the_names_of_a_training_graph(optimize):
    model = model_of("g (float[2] x) => (float[2] y) <float k = {2}> { a = Mul(x, k)  y = Mul(a, k) }")
    (new_name,) = {tensor.name for tensor in optimize(model).graph.initializer}
    algorithm = parser.parse_graph(f"step () => (float[2] loss) {{ {new_name} = Abs(y)  loss = Neg({new_name}) }}")
    model.training_info.add().algorithm.CopyFrom(algorithm)
    whole = optimize(model)
    whole.graph.node.extend(whole.training_info[0].algorithm.node)
    onnx.checker.check_model(whole, full_check=True)


@pytest.mark.parametrize(
    "nodes",
    [
        "a = Slice(x, zero, one, zero)  y = Squeeze(a, zero)",
        "s = SplitToSequence<keepdims = 0>(x)  y = SequenceAt(s, first)",
        "a, b = Split<num_outputs = 2>(x)  y = Squeeze(a, zero)",
    ],
)
def test_rows_of_strings_stay_whole(optimize, nodes):
    constants = "<int64[1] zero = {0}, int64[1] one = {1}, int64 first = {0}>"
    text = f"g (string[2, 2] x) => (string[2] y) {constants} {{ {nodes} }}"
    optimize(model_of(text), {"x": np.array([["a", "b"], ["c", "d"]], object)})


@pytest.mark.parametrize("comparison", ["Less", "Greater"])
@pytest.mark.parametrize("opset", [15, 16])
def test_comparisons_of_bfloat16_fuse_only_where_the_opset_allows(optimize, comparison, opset):
    text = (
        f"g (bfloat16[2] a, bfloat16[2] b) => (bool[2] y) {{ p = {comparison}(a, b)  q = Equal(a, b)  y = Or(p, q) }}"
    )
    assert len(operators(optimize(model_of(text, opset)))) == (1 if opset == 16 else 3)


def test_an_omitted_bound_of_an_old_clip_is_not_the_limit_of_a_double(optimize):
    text = "g () => (double[1] y) <double[1] k = {1e300}> { y = Clip<min = 0.0>(k) }"
    assert operators(optimize(model_of(text, 10))) == ["Clip"]


@pytest.mark.parametrize("saturate", [0, 1])
@pytest.mark.parametrize("kind", ["FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ"])
def test_casts_to_8_bit_floats_fold_to_what_runs(optimize, kind, saturate):
    code = getattr(TensorProto, kind)
    text = f"""g () => (float[12] y) <float[12] k = {{0, 1e-9, 0.002, 0.3, 17, 239, 250, 460, 470, -6e4, 7e4, -1e9}}> {{
        a = Cast<to = {code}, saturate = {saturate}>(k)  b = Cast<to = {code}>(a)  y = Cast<to = 1>(b) }}"""
    assert operators(optimize(model_of(text, 24, 12), {})) == []
