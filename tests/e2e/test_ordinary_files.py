"""Files as people save and name them, misspellings, and what is taken for a model by mistake."""

import bz2
import collections
import gzip
import io
import json
import lzma
import pickle
import struct
import tarfile
import zipfile

import onnx
import pytest

from judges import files, ir

MODEL = '<ir_version: 8, opset_import: ["": 17]> g (float[batch,2] image) => (float[batch,2] y) { y = Tanh(image) }'
RULES = """# Größe
dialect onnx
phase mine
import größe
import "模型 parts.RULES"
param scale = 1.0
op com.example.Act(x) {label: string, factor: float} is pure -> x
rule mark_tanh {
  Tanh(x)
  => com.example.Act(x) {label: label(), factor: scale * half()}
}
"""
PIPELINE = "# Größe\nextends: default\nrules:\n  - my 模型.Rules\nphases:\n  mine: {after: clean}\n"
GRAPH = {
    "regraft": 1,
    "dialect": "onnx",
    "inputs": [{"id": "größe 模型", "type": "f32[2]"}],
    "nodes": [{"id": "y", "op": "Tanh", "inputs": ["größe 模型"]}],
    "outputs": ["y"],
}
SAVINGS = {
    "clean": lambda text: text,
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "blanks at the ends": lambda text: text.replace("\n", " \n") + "\n\n",
    # YAML forbids them in its indentation.
    "tabs": lambda text: text.replace(": ", ":\t") if "\n  - " in text else text.replace("  ", "\t"),
}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "Мои модели (2)").mkdir()
    onnx.save(onnx.parser.parse_model(MODEL), folder / "m.onnx")
    return folder


@pytest.mark.parametrize("saving", SAVINGS)
def test_rules_and_pipelines_as_saved(regraft, folder, saving):
    texts = {
        "my 模型.Rules": RULES,
        "größe.rules": "fn half() = 0.5\n",
        "模型 parts.RULES": 'fn label() = "größe 模型"\n',
        "my pipeline.YML": PIPELINE,
    }
    for name, text in texts.items():
        (folder / name).write_bytes(SAVINGS[saving](text).encode())
    source, target = (folder / "m.onnx").rename(folder / "a b.ONNX"), folder / "ü.Onnx"
    done = regraft("run", source, "-o", target, "--pipeline", folder / "my pipeline.YML")
    assert done.returncode == 0, done.stderr
    (node,) = onnx.load(target, "protobuf").graph.node
    assert {each.name: each.s.decode() or each.f for each in node.attribute} == {"label": "größe 模型", "factor": 0.5}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("extension", [".YML", ".Json", ".GRAPH"])
def test_graph_files_as_saved(regraft, folder, extension, saving):
    (folder / "plain.json").write_text(json.dumps(GRAPH))
    files.convert(regraft.path, folder / "plain.json", path := folder / f"模型 1{extension}")
    path.write_bytes(SAVINGS[saving](path.read_text()).encode())
    files.convert(regraft.path, path, folder / "back.json")
    back = json.loads((folder / "back.json").read_text())
    assert {key: back[key] for key in GRAPH} == GRAPH


@pytest.mark.parametrize("saving", SAVINGS)
def test_ir_as_saved(regraft, folder, saving):
    x = ir.parameter([2], "größe 模型")
    model = ir.save(ir.ov.Model([ir.ov.opset13.add(x, files.matrices(0)[0, 0, :2])], [x]), folder / "模型 v1.2.xml")
    (source := model.with_suffix(".XML")).write_bytes(SAVINGS[saving](model.read_text()).encode())
    files.convert(regraft.path, source, folder / "out.xml")
    assert ir.is_same_graph(model, folder / "out.xml")


@pytest.mark.parametrize("kind", ["external", "graph"])
def test_data_files_with_any_name(regraft, folder, kind):
    source = files.save(regraft.path, kind, folder, "größe 1")[0]
    files.convert(regraft.path, source, target := source.with_stem("模型 #2"))
    assert files.computes_as_saved(regraft.path, target)


RUN = "run m.onnx -o out.onnx"


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        ("rnu m.onnx", "run"),
        ("--verison", "--version"),
        ("run m.onnx --outptu out.onnx", "--output"),
        ("run --rule a.rules m.onnx -o out.onnx", "--rules"),
        (f"{RUN} --pipline=none", "--pipeline"),
        (f"{RUN} --no-fodl", "--no-fold"),
        (f"{RUN} --external-data alwys", "always"),
        (f"{RUN} --pipeline all_fusions", "all-fusions"),
        (f"{RUN} --disable drop_identiy", "drop_identity"),
        (f"{RUN} --only --rules a.rules --disable mark_tahn", "mark_tanh"),
        (f"{RUN} --only --rules a.rules --set scael=2", "scale"),
        (f"{RUN} --input-shape imgae:1,2", "image"),
        (f"{RUN} --assume bacth>0", "batch"),
        (f"{RUN} --keep-output Image", "image"),
        ("run m.onnx -o out.ymal", "yaml"),
        ("explain drop_identiy m.onnx", "drop_identity"),
        ("verify a.rules --rule mark_tahn", "mark_tanh"),
        ("rules --dialect opnevino", "openvino"),
    ],
)
def test_a_misspelled_argument_gets_a_suggestion(regraft, folder, arguments, meant):
    (folder / "a.rules").write_text("dialect onnx\nparam scale = 1\nrule mark_tanh { Tanh(x) if scale > 0 => x }")
    done = regraft(*arguments.split(), cwd=folder)
    assert done.returncode in (1, 2)
    assert f"did you mean `{meant}`?" in done.stderr
    assert not (folder / "out.onnx").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"extend: default", "did you mean `extends`"),
        (b"extends: defualt", "did you mean `default`"),
        (b"extends: default\nphases: {claen: {enabled: false}}", "2:10: error: no rule has the phase `claen`; did you"),
        (b"phases: {clean: {}, fues: {}}", "did you mean `fuse`"),
        (b"extends: default\nphases: {group_norm: {enabled: true}}", "the built-in ones are "),
        (b"extends: default\nphases: {claen: {includes: [fuse], enabled: false}}", "did you mean `clean`"),
        (b"extends: default\n...\nphases: {clean: {enabled: false}}", "2:1: error: a pipeline is one YAML"),
        (b"phases: {clean: {enable: false}}", "did you mean `enabled`"),
        (b"phases: {clean: {fold: flase}}", "did you mean `false`"),
        (b"---\nextends: default\n---\nphases: {clean: {enabled: false}}", "3:1: error: a pipeline is one YAML"),
        (b"phases:\n\tclean:\n\t\tfold: false\n", "not tabs"),
        ("extends: default".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_slip_in_a_pipeline_is_not_ignored(regraft, folder, text, cause):
    (folder / "own.yaml").write_bytes(text)
    done = regraft(*RUN.split(), "--pipeline", "own.yaml", cwd=folder)
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr


def test_a_phase_may_be_named_like_another(regraft, folder):
    (folder / "a.rules").write_text("dialect onnx\nphase fuse2\nrule a { Tanh(x) => Sigmoid(x) }")
    (folder / "own.yaml").write_text("extends: default\nrules: a.rules\nphases: {fuse2: , clean2: {includes: clean}}")
    assert regraft(*RUN.split(), "--pipeline", "own.yaml", cwd=folder).returncode == 0
    assert onnx.load(folder / "out.onnx").graph.node[0].op_type == "Sigmoid"


@pytest.mark.parametrize(("change", "meant"), [({"dialect": "ONNX"}, "onnx"), ({"ouputs": []}, "outputs")])
def test_a_slip_in_a_graph_file_gets_a_suggestion(regraft, folder, change, meant):
    (folder / "g.json").write_text(json.dumps(GRAPH | change))
    assert f"did you mean `{meant}`?" in regraft("run", folder / "g.json", "-o", folder / "out.json").stderr


@pytest.mark.parametrize("name", ["out.rules", "out.ort", "out.onnxtxt", "out.textproto"])
def test_binary_onnx_is_not_written_under_a_name_that_means_something_else(regraft, folder, name):
    assert "no format that can be written has" in regraft("run", "m.onnx", "-o", name, cwd=folder).stderr
    assert not (folder / name).exists()


def test_a_count_with_a_leading_zero_is_decimal(regraft, folder):
    assert regraft(*RUN.split(), "--opset", "021", cwd=folder).returncode == 0
    assert onnx.load(folder / "out.onnx").opset_import[0].version == 21


def test_an_output_that_cannot_hold_the_dialect(regraft, folder):
    (folder / "g.json").write_text(json.dumps(GRAPH | {"dialect": "signals"}))
    message = regraft("run", folder / "g.json", "-o", folder / "x.txt").stderr
    assert message.endswith("must end in one of .yaml, .yml, .json, .graph\n")


@pytest.mark.parametrize("command", ["check", "test", "verify"])
def test_a_mistake_that_several_files_lead_to_is_told_once(regraft, folder, command):
    (folder / "broken.rules").write_text("fn f( = 1")
    for name in "ab":
        (folder / f"{name}.rules").write_text("import broken")
    done = regraft(command, folder / "a.rules", folder / "b.rules")
    assert (done.returncode, done.stderr.count("error:")) == (1, 1)


def zipped(*members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in members:
            archive.writestr(name, bytes(70_000))
    return buffer.getvalue()


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def safetensors(header_size):
    header = b'{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'.ljust(header_size)
    return struct.pack("<Q", header_size) + header + bytes(4)


POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 540800\n"
GRAPH_DEF = field(1, field(1, b"x") + field(2, b"Placeholder"))
SAVED_MODEL = b"\x08\x01" + field(2, field(1, field(4, b"serve")) + field(2, GRAPH_DEF))
OTHER_KINDS = [
    (POINTER, "a Git LFS pointer"),
    (zipped("archive/data.pkl", "archive/data/0"), "a PyTorch checkpoint"),
    (pickle.dumps(0x1950A86A20F9469CFC6C, 2) + b"\x80\x02ctorch._utils\n", "a PyTorch checkpoint"),
    (pickle.dumps(collections.OrderedDict(), 5), "a Python pickle"),
    *((safetensors(size), "a safetensors file") for size in (64, 0x108, 0x280)),
    (GRAPH_DEF, "a TensorFlow GraphDef"),
    (b'node {\n  name: "x"\n}\n', "a TensorFlow GraphDef"),
    (SAVED_MODEL, "a TensorFlow SavedModel"),
    (b"\x1c\0\0\0TFL3" + bytes(32), "a TensorFlow Lite model"),
    (zipped("metadata.json", "config.json", "model.weights.h5"), "a Keras model"),
    (b"\x89HDF\r\n\x1a\n" + bytes(32), "an HDF5 file, such as a Keras model"),
    (zipped("m.onnx"), "a zip archive"),
    (gzip.compress(b"model", mtime=0), "compressed with gzip"),
    (lzma.compress(b"model"), "compressed with xz"),
    (bz2.compress(b"model"), "compressed with bzip2"),
    (tarfile.TarInfo("m.onnx").tobuf() + bytes(1024), "a tar archive"),
    (b"<!DOCTYPE html>\n<html></html>", "a web page"),
    (b"\n\n<html></html>", "a web page"),
]


@pytest.mark.parametrize(("contents", "kind"), OTHER_KINDS, ids=[kind for _, kind in OTHER_KINDS])
def test_what_is_no_model_of_ours_is_named(regraft, folder, contents, kind):
    for name in ("m.onnx", "m.xml", "m.yaml", "m.json", "m.graph", "m.pt", "m"):
        (folder / name).write_bytes(contents)
        done = regraft("run", name, "-o", "out.onnx", cwd=folder)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert done.stderr.startswith(f"regraft: {name}: it is {kind}")


def test_a_saved_model_s_folder_is_named(regraft, folder):
    (folder / "saved_model.pb").write_bytes(SAVED_MODEL)
    assert "it is a TensorFlow SavedModel" in regraft("show", folder).stderr


@pytest.mark.parametrize("kind", ["external", "graph", "openvino"])
def test_weights_that_were_not_fetched_are_named(regraft, folder, kind):
    model, data = files.save(regraft.path, kind, folder, "in")
    data.write_bytes(POINTER)
    assert f'"{data.name}" is a Git LFS pointer' in regraft("show", model).stderr


@pytest.mark.parametrize(
    ("kind", "name", "advice"),
    [("onnx", "a.json", "end in .onnx"), ("openvino", "a.onnx", "end in .xml"), ("graph", "a.txt", "end in .yaml")],
)
def test_a_model_under_another_format_s_name(regraft, folder, kind, name, advice):
    assert advice in regraft("show", files.save(regraft.path, kind, folder, "in")[0].rename(folder / name)).stderr


def test_a_bin_is_not_the_model(regraft, folder):
    assert "name the .xml" in regraft("show", files.save(regraft.path, "openvino", folder, "in")[1]).stderr
