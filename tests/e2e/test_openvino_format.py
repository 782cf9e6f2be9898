"""What an IR keeps on its way through, bad input, and what becomes of files that exist already."""

import re
import resource
import signal
from xml.etree import ElementTree

import numpy as np
import pytest

from judges import ir
from judges.ir import ov, parameter

ops = ov.opset13


def port(number, *sizes, more=""):
    return f'<port id="{number}" precision="FP32" {more}>{"".join(f"<dim>{size}</dim>" for size in sizes)}</port>'


# As a person or an old converter might write it: unsorted, with odd ids, digits for booleans and an unaligned Const.
BY_HAND = f"""<?xml version="1.0"?>
<net name="by &lt;hand&gt;" version="11">
<layers>
<layer id="40" name="out" type="Result" version="opset1"><input>{port(3, 1, 2)}</input></layer>
<layer id="7" name="product" type="MatMul" version="opset1">
  <data transpose_a="0" transpose_b="1"/>
  <input>{port(9, 1, 2)}{port(2, 2, 2)}</input><output>{port(0, 1, 2, more='names="y&amp;z"')}</output>
</layer>
<layer id="3" name="x" type="Parameter" version="opset1">
  <data shape=" -1, 2" element_type="f32"/><output>{port(5, -1, 2, more='names="x"')}</output>
</layer>
<layer id="1" name="w" type="Const" version="opset1">
  <data element_type="f32" shape="2, 2" offset="1" size="16"/><output>{port(0, 2, 2)}</output>
</layer>
</layers>
<edges>
<edge from-layer="1" from-port="0" to-layer="7" to-port="2"/>
<edge from-layer="3" from-port="5" to-layer="7" to-port="9"/>
<edge from-layer="7" from-port="0" to-layer="40" to-port="3"/>
</edges>
</net>
"""
WEIGHTS = np.array([[1, 2], [3, 4]], np.float32)


def write_by_hand(folder, text=BY_HAND, encoding="utf-8"):
    (folder / "in.bin").write_bytes(b"\0" + WEIGHTS.tobytes())
    (folder / "in.xml").write_bytes(text.encode(encoding))
    return folder / "in.xml"


def annotated():
    x = parameter("[2..8,?,3]", "x")
    x.output(0).set_names({"x", "a,b"})
    x.set_layout(ov.Layout("NHC"))
    anything = parameter("[...]", "anything")
    y = ops.multiply(ops.relu(x), np.float32(1))
    y.set_friendly_name('a <"name"> &\nmore')
    y.output(0).set_names({"y", "alias"})
    model = ov.Model([ops.abs(anything), y, x], [anything, x, parameter("[]", "unused")])
    model.get_results()[1].set_layout(ov.Layout("NWC"))
    model.set_rt_info("a<b", ["section", "key"])
    return model


def stateful():
    x = parameter("[3]", "x")
    state = ops.read_value(x, "007")
    return ov.Model([ops.result(ops.relu(state))], [ops.assign(ops.add(state, x), "007")], [x])


def odd_constants():
    x = parameter("[8]", "x")
    narrow = [ops.constant([1, 0, 1, 1, 0, 0, 1, 0], kind) for kind in (ov.Type.u1, ov.Type.u4, ov.Type.i4)]
    sums = [ops.add(x, ops.convert(constant, np.float32)) for constant in narrow]
    return ov.Model([*sums, ops.constant(np.array(["ab", "c"]))], [x])


def branch(bias):
    inner = parameter("[512]", "inner")
    result = ops.result(ops.add(ops.multiply(inner, np.float32(1)), bias))
    return ov.Model([result], [inner]), inner, result


def with_bodies():
    """The main graph and the bodies hold equal constants, which a body cannot take from outside."""
    x, flag = parameter("[512]", "x"), parameter("[]", "flag", bool)
    bias = np.arange(512, dtype=np.float32)
    (first, first_input, first_result), (second, second_input, second_result) = branch(bias), branch(-bias)
    choice = ops.if_op(flag)
    choice.set_then_body(first)
    choice.set_else_body(second)
    choice.set_input(ops.add(x, bias).output(0), first_input, second_input)
    chosen = choice.set_output(first_result, second_result)

    body, carried, result = branch(bias)
    body.add_results([ops.result(ops.constant(True))])
    loop = ops.loop(ops.constant(3), ops.constant(True))
    loop.set_function(body)
    loop.set_special_body_ports([-1, 1])
    loop.set_merged_input(carried, chosen, result.output(0))
    last = loop.get_iter_value(result.output(0), -1)
    loop.validate_and_infer_types()
    return ov.Model([last], [x, flag])


MODELS = [annotated, stateful, odd_constants, with_bodies]


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def run(regraft, tmp_path):
    def run(source, *flags, to="out.xml"):
        result = regraft("run", source, "-o", tmp_path / to, *flags)
        assert result.returncode == 0, result.stderr
        return tmp_path / to

    return run


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("make", MODELS)
def test_openvino_reads_the_same_graph(make, compress, run, tmp_path):
    source = ir.save(make(), tmp_path / "in.xml", compress)
    assert ir.is_same_graph(source, run(source, "--pipeline", "none"))


@pytest.mark.parametrize("form", ["graph", "yaml", "json"])
@pytest.mark.parametrize("make", MODELS)
def test_the_generic_forms_lose_nothing(make, form, run, tmp_path):
    source = ir.save(make(), tmp_path / "in.xml", compress=True)
    assert ir.is_same_graph(source, run(run(source, "--pipeline", "none", to=f"via.{form}"), "--pipeline", "none"))


@pytest.mark.parametrize("make", MODELS)
def test_the_interface_outlasts_the_default_pipeline(make, run, tmp_path):
    source = ir.save(make(), tmp_path / "in.xml")
    assert ir.interface(run(source)) == ir.interface(source)


def test_layouts_outlast_the_layer_that_stated_them(run, tmp_path):
    target = run(ir.save(annotated(), tmp_path / "in.xml"))
    model = ir.core.read_model(target)
    assert ir.layer_counts(target)["Multiply"] == 0
    assert (model.get_parameters()[1].layout, model.get_results()[1].layout) == (ov.Layout("NHC"), ov.Layout("NWC"))
    assert model.get_rt_info(["section", "key"]).astype(str) == "a<b"


def test_state_is_kept(run, tmp_path):
    target = run(ir.save(stateful(), tmp_path / "in.xml"))
    ones = [np.ones(3, np.float32)]
    assert np.array_equal(ir.outputs(target, [ones, ones]), [[[1, 1, 1]], [[2, 2, 2]]])


@pytest.mark.parametrize("compress", [False, True])
def test_rules_apply_inside_bodies(compress, run, tmp_path):
    target = run(ir.save(with_bodies(), tmp_path / "in.xml", compress))
    x, bias = np.ones(512, np.float32), np.arange(512)
    assert ir.layer_counts(target)["Multiply"] == 0
    assert np.array_equal(ir.outputs(target, [[x, True], [x, False]]), [[x + 5 * bias], [x + 3 * bias]])


@pytest.mark.parametrize("pipeline", ["none", "default"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_a_file_written_by_hand(encoding, newline, pipeline, run, tmp_path):
    target = run(write_by_hand(tmp_path, BY_HAND.replace("\n", newline), encoding), "--pipeline", pipeline)
    x = np.array([[1, 10]], np.float32)
    assert np.array_equal(ir.outputs(target, [{"x": x}])[0][0], x @ WEIGHTS.T)
    assert ir.core.read_model(target).output().get_names() == {"y&z"}
    assert ElementTree.parse(target).find(".//layer[@type='MatMul']/data").get("transpose_b") == "1"


@pytest.mark.parametrize("pipeline", ["none", "default"])
def test_what_is_not_understood_is_kept(pipeline, run, tmp_path):
    text = BY_HAND.replace('" -1, 2"', '"1, 2"').replace(
        'type="MatMul" version="opset1">', 'type="Mine" version="extension" tag="t"><note>a</note>'
    )
    text = text.replace('transpose_a="0"', 'sizes="1,02 ,3" rate="1e-05" empty=""').replace(
        "</net>", "<z>&amp;</z></net>"
    )
    net = ElementTree.parse(run(write_by_hand(tmp_path, text), "--pipeline", pipeline)).getroot()
    layer = net.find(".//layer[@type='Mine']")
    assert (net.get("name"), net.findtext("z")) == ("by <hand>", "&")
    assert (layer.get("version"), layer.get("tag"), layer.findtext("note")) == ("extension", "t", "a")
    assert layer.find("data").attrib == {"sizes": "1,02 ,3", "rate": "1e-05", "empty": "", "transpose_b": "1"}
    assert [dim.text for dim in layer.iterfind("output/port/dim")] == ["1", "2"]


def test_ir_10_outputs_keep_the_names_of_their_layers(run, tmp_path):
    x = ops.parameter([4], np.float32, name="x")
    halves = ops.split(x, 0, 2, name="halves")
    sources = {"inner": ops.relu(x), "piece": halves.output(1), "input": x, "folded": ops.constant(np.float32(2))}
    results = [ops.multiply(source, np.float32(1), name=name) for name, source in sources.items()]
    source = tmp_path / "in.xml"
    ov.serialize(ov.Model([*(result.output(0) for result in results), halves.output(0)], [x]), source, version="IR_V10")
    source.write_text(re.sub(r' (output_)?names="[^"]*"', "", source.read_text()))

    target = run(source)
    assert ElementTree.parse(target).getroot().get("version") == "10"
    assert ir.layer_counts(target)["Multiply"] == 0
    model = ir.core.read_model(target)
    assert model.input().get_names() == {"x"}
    for name, output in zip([*sources, "halves.0"], model.outputs, strict=True):
        assert name in output.get_names()


def test_shared_ranges_stay_shared(run, tmp_path):
    x, weights = parameter("[64,64]", "x"), np.arange(64 * 64, dtype=np.float32)
    model = ov.Model([ops.add(x, weights.reshape(64, 64)), ops.add(x, weights.reshape(1, 64, 64))], [x])
    assert run(ir.save(model, tmp_path / "in.xml")).with_suffix(".bin").stat().st_size == weights.nbytes


def test_a_model_without_constants_needs_no_bin(run, tmp_path):
    x = parameter("[2]", "x")
    source = ir.save(ov.Model([ops.relu(x)], [x]), tmp_path / "in.xml")
    source.with_suffix(".bin").unlink()
    assert ir.is_same_graph(source, run(source, "--pipeline", "none"))


def test_the_output_may_be_an_earlier_one_or_the_input(run, tmp_path):
    source, original = (ir.save(with_bodies(), tmp_path / name) for name in ("in.xml", "original.xml"))
    original.write_bytes(source.read_bytes())
    ir.save(stateful(), tmp_path / "out.xml")
    for name in ("out.xml", "in.xml"):
        assert ir.is_same_graph(original, run(source, "--pipeline", "none", to=name))
    assert set(contents_of(tmp_path)) == {
        f"{stem}.{end}" for stem in ("in", "out", "original") for end in ("xml", "bin")
    }


def test_another_models_bin_is_not_replaced(regraft, tmp_path):
    source = write_by_hand(tmp_path)
    before = contents_of(tmp_path)
    assert "belongs to in.xml" in regraft("run", source, "-o", tmp_path / "in.XML").stderr
    assert contents_of(tmp_path) == before


def test_an_input_with_several_names_takes_a_shape(run, tmp_path):
    target = run(ir.save(annotated(), tmp_path / "in.xml"), "--input-shape", "x:4,5,3")
    assert ir.interface(target)[0][1] == ({"x", "a,b"}, str(ov.Type.f32), "[4,5,3]")


def test_a_failed_write_leaves_the_old_pair(regraft, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    x = parameter("[4096]", "x")
    source = ir.save(ov.Model([ops.add(x, np.arange(4096, dtype=np.float32))], [x]), tmp_path / "in.xml")
    target = ir.save(stateful(), tmp_path / "out.xml")
    before = contents_of(tmp_path)
    result = regraft("run", source, "-o", target, preexec_fn=limit_file_size)
    assert (result.returncode, "out.bin" in result.stderr) == (1, True)
    assert contents_of(tmp_path) == before


@pytest.fixture
def refusal(regraft, tmp_path):
    def message(source):
        before = contents_of(tmp_path)
        result = regraft("run", source, "-o", tmp_path / "out.xml")
        assert (result.returncode, contents_of(tmp_path)) == (1, before)
        (line,) = result.stderr.splitlines()
        return line

    return message


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("</layers>", "</layer>", 15, "malformed XML"),
        ('version="11"', 'version="7"', 2, "IR version 7"),
        ('from-layer="1"', 'from-layer="99"', 17, "dangling edge: no layer has the id 99"),
        ('to-port="9"', 'to-port="8"', 18, 'dangling edge: layer "product" has no input port 8'),
        ('to-port="9"', 'to-port="2"', 18, "a second edge"),
        ('<edge from-layer="3" from-port="5" to-layer="7" to-port="9"/>', "", 5, "no edge ends at input 0"),
        ('from-layer="3" from-port="5"', 'from-layer="7" from-port="0"', 16, 'cycle through MatMul node "product"'),
        ('<layer id="1"', '<layer id="7"', 12, "duplicate id 7"),
        ('<port id="2"', '<port id="9"', 7, "duplicate port id 9"),
        ('<layer id="1"', '<layer id="one"', 12, "not a whole number"),
        (' type="MatMul"', "", 5, 'has no "type"'),
        ('offset="1"', 'offset="2"', 13, "in.bin is too short"),
        ('offset="1"', 'offset="18446744073709551615"', 13, "in.bin is too short"),
        ('size="16"', 'size="12"', 13, "its shape needs 16"),
        ('shape="2, 2"', 'shape="2, ?"', 13, "is dynamic"),
        ('shape=" -1, 2"', 'shape="N, 2"', 10, "is no shape"),
    ],
)
def test_bad_input_is_refused_with_its_place(old, new, line, cause, refusal, tmp_path):
    source = write_by_hand(tmp_path, BY_HAND.replace(old, new))
    assert cause in refusal(source).partition(f"{source}:{line}: ")[2]


def test_a_missing_bin_is_named(refusal, tmp_path):
    source = write_by_hand(tmp_path)
    source.with_suffix(".bin").unlink()
    assert f'{source}:13: Const "w": its data file "in.bin" cannot be opened: No such file' in refusal(source)


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("<svg/>", "no OpenVINO IR"), (BY_HAND[:400], "XML")])
def test_what_is_no_model_is_refused(text, cause, refusal, tmp_path):
    source = write_by_hand(tmp_path, text)
    assert cause in refusal(source).partition(str(source))[2]
