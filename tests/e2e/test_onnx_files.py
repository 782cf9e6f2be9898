"""External data, bad input, and what becomes of files that exist already."""

import os
import resource
import signal
import subprocess
import zipfile

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, external_data_helper, helper, numpy_helper, parser

HEADER = '<ir_version: 10, opset_import: ["": 18]> '


def weighted_model(seed=0):
    random = np.random.default_rng(seed)
    model = parser.parse_model(HEADER + "g (float[1, 400] x) => (float[1, 400] y) { t = MatMul(x, w)  y = Add(t, b) }")
    for name, shape in (("b", [400]), ("w", [400, 400])):
        model.graph.initializer.append(numpy_helper.from_array(random.random(shape, np.float32), name))
    return model


def save_external(model, path, location="weights.bin", **options):
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, path, save_as_external_data=True, location=location, size_threshold=0, **options)
    return path


def set_entry(path, key, value):
    """Changes or removes one external_data entry of every initializer."""
    model = onnx.load(path, load_external_data=False)
    for tensor in model.graph.initializer:
        entries = {entry.key: entry.value for entry in tensor.external_data} | {key: value}
        del tensor.external_data[:]
        tensor.external_data.extend(onnx.StringStringEntryProto(key=k, value=v) for k, v in entries.items() if v)
    path.write_bytes(model.SerializeToString())


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def copy(regraft):
    def run(source, target, **options):
        result = regraft("run", source, "-o", target, "--pipeline", "none", **options)
        assert result.returncode == 0, result.stderr
        return onnx.load(target)

    return run


@pytest.fixture
def assert_refused(regraft, tmp_path):
    def check(source, cause):
        target = tmp_path / "kept.onnx"
        target.write_bytes(b"precious")
        before = contents_of(tmp_path)
        result = regraft("run", source, "-o", target, "--pipeline", "none")
        assert result.returncode == 1
        (line,) = result.stderr.splitlines()
        assert cause in line.partition(str(source))[2]
        assert contents_of(tmp_path) == before

    return check


@pytest.mark.parametrize("one_file", [True, False])
def test_external_tensors_go_to_one_aligned_file(copy, tmp_path, one_file):
    source = save_external(weighted_model(), tmp_path / "in/m.onnx", all_tensors_to_one_file=one_file)
    target = tmp_path / "out.onnx"
    assert copy(source, target) == onnx.load(source)
    assert set(contents_of(tmp_path)) == {"out.onnx", "out.onnx.data"}
    stored = map(external_data_helper.ExternalDataInfo, onnx.load(target, load_external_data=False).graph.initializer)
    assert [(info.location, info.offset % 4096) for info in stored] == [("out.onnx.data", 0)] * 2
    feed = {"x": np.ones((1, 400), np.float32)}
    np.testing.assert_array_equal(*(onnxruntime.InferenceSession(path).run(None, feed) for path in (source, target)))


def test_external_attributes_and_types_that_we_lack(copy, tmp_path):
    model = weighted_model()
    model.graph.node.append(helper.make_node("Constant", [], ["c"], value=numpy_helper.from_array(np.arange(9))))
    model.graph.initializer.add(name="future", data_type=99, dims=[4], raw_data=b"abc")
    source = save_external(model, tmp_path / "in/m.onnx", convert_attribute=True)
    assert copy(source, tmp_path / "out.onnx") == onnx.load(source)


def test_a_length_may_be_absent(copy, tmp_path):
    source = save_external(weighted_model(), tmp_path / "m.onnx")
    expected = onnx.load(source)
    set_entry(source, "length", None)
    assert copy(source, tmp_path / "out.onnx") == expected


def test_more_data_files_than_the_soft_limit_on_open_files(copy, tmp_path):
    model = weighted_model()
    model.graph.initializer.extend(numpy_helper.from_array(np.array([n]), f"n{n}") for n in range(100))
    source = save_external(model, tmp_path / "in/m.onnx", all_tensors_to_one_file=False)
    limits = (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    result = copy(source, tmp_path / "out.onnx", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))
    assert result == onnx.load(source)


@pytest.mark.parametrize("name", ["v1..onnx", "wait...onnx", "..onnx", "last."])
def test_dots_in_a_name_do_not_reach_the_location(copy, tmp_path, name):
    source = save_external(weighted_model(), tmp_path / "in/m.onnx")
    for _ in range(2):
        assert copy(source, tmp_path / name) == onnx.load(source)
    assert len(list(tmp_path.glob("*.data"))) == 1


def test_integers_that_inference_reads_stay_in_the_model(regraft, tmp_path):
    model = weighted_model()
    model.graph.node[-1].output[0] = "whole"
    model.graph.node.extend(
        [
            helper.make_node("SplitToSequence", ["whole", "lengths"], ["parts"], axis=1),
            helper.make_node("SequenceErase", ["parts"], ["fewer"]),
            helper.make_node("ConcatFromSequence", ["fewer"], ["y"], axis=1),
        ]
    )
    model.graph.initializer.append(numpy_helper.from_array(np.int32([1] * 400 + [0]), "lengths"))
    onnx.save(model, tmp_path / "in.onnx")
    assert regraft("run", "in.onnx", "-o", "out.onnx", "--external-data", "always", cwd=tmp_path).returncode == 0
    onnx.checker.check_model(tmp_path / "out.onnx", full_check=True)


def test_the_data_of_a_read_only_model_goes_with_it(regraft, tmp_path):
    source = save_external(weighted_model(), tmp_path / "in/m.onnx")
    # Without this capability, root too is bound by permissions.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for _ in range(3):
        subprocess.run([*bound, regraft.path, "run", source, "-o", tmp_path / "out.onnx"], check=True)
        (tmp_path / "out.onnx").chmod(0o444)
    assert len(list(tmp_path.glob("*.data"))) == 1


def test_a_cache_of_links(copy, tmp_path):
    blob = save_external(weighted_model(), tmp_path / "blobs/1a")
    expected = onnx.load(blob)
    (tmp_path / "blobs/weights.bin").rename(tmp_path / "blobs/2b")
    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot/m.onnx").symlink_to("../blobs/1a")
    (tmp_path / "snapshot/weights.bin").symlink_to("../blobs/2b")
    assert copy(tmp_path / "snapshot/m.onnx", tmp_path / "out.onnx") == expected


@pytest.mark.parametrize(
    "location", ["../weights.bin", "a/../../weights.bin", "{}/weights.bin", "link", "up/weights.bin"]
)
def test_data_may_not_leave_the_folder(assert_refused, tmp_path, location):
    source = save_external(weighted_model(), tmp_path / "in/m.onnx")
    (tmp_path / "in/weights.bin").rename(tmp_path / "weights.bin")
    (tmp_path / "in/link").symlink_to("../weights.bin")
    (tmp_path / "in/up").symlink_to("..")
    set_entry(source, "location", location.format(tmp_path))
    assert_refused(source, "outside the model's folder")


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("location", "gone.bin", "No such file"),
        ("location", ".", "is a directory"),
        ("location", None, "no valid location"),
        ("offset", "-1", "no size"),
        ("offset", str(2**64 - 1), "truncated"),
        ("length", "8", "8 bytes of data"),
    ],
)
def test_bad_external_data(assert_refused, tmp_path, key, value, cause):
    source = save_external(weighted_model(), tmp_path / "m.onnx")
    set_entry(source, key, value)
    assert_refused(source, cause)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_output_may_be_the_input(copy, tmp_path, link):
    source = save_external(weighted_model(), tmp_path / "m.onnx", "m.onnx.data")
    expected, before = onnx.load(source), contents_of(tmp_path)
    target = tmp_path / "link.onnx" if link else source
    if link:
        link(source, target)
    assert copy(source, target) == expected
    assert onnx.load(source) == expected
    assert contents_of(tmp_path)["m.onnx.data"] == before["m.onnx.data"]


def test_replacing_a_model_removes_its_own_data(copy, tmp_path):
    for seed, data_name in enumerate(["out.onnx.data", "out.onnx.1.data", "out.onnx.data"]):
        source = save_external(weighted_model(seed), tmp_path / f"in{seed}/m.onnx")
        assert copy(source, tmp_path / "out.onnx") == onnx.load(source)
        assert set(contents_of(tmp_path)) == {"out.onnx", data_name}


def test_data_of_other_models_is_left_alone(copy, tmp_path):
    renamed = save_external(weighted_model(1), tmp_path / "renamed.onnx", "out.onnx.data")
    target = save_external(weighted_model(2), tmp_path / "out.onnx", "shared.bin")
    expected = onnx.load(renamed)
    copy(save_external(weighted_model(), tmp_path / "in/m.onnx"), target)
    assert onnx.load(renamed) == expected
    assert (tmp_path / "shared.bin").exists()


def test_a_failed_write_changes_nothing(regraft, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    source = save_external(weighted_model(), tmp_path / "in/m.onnx")
    target = save_external(weighted_model(1), tmp_path / "out.onnx", "out.onnx.data")
    before = contents_of(tmp_path)
    result = regraft("run", source, "-o", target, "--pipeline", "none", preexec_fn=limit_file_size)
    assert result.returncode == 1
    assert "cannot be written" in result.stderr
    assert contents_of(tmp_path) == before


def test_a_pipe_is_not_replaced(regraft, tmp_path):
    onnx.save(weighted_model(), tmp_path / "m.onnx")
    os.mkfifo(tmp_path / "pipe.onnx")
    assert regraft("run", tmp_path / "m.onnx", "-o", tmp_path / "pipe.onnx", "--pipeline", "none").returncode == 1
    assert (tmp_path / "pipe.onnx").is_fifo()


def graph_bytes(nodes):
    return parser.parse_model(HEADER + f"g (float x) => (float y) {{ {nodes} }}").SerializeToString()


def claiming(dims):
    model = weighted_model()
    model.graph.initializer.add(name="huge", data_type=TensorProto.INT64, dims=dims, int64_data=[1])
    return model.SerializeToString()


def deeply_nested(depth):
    """Built from bytes, since protobuf would refuse to."""

    def field(number, payload):
        size = len(payload)
        return bytes([number << 3 | 2, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + payload

    graph = b""
    for _ in range(depth):
        graph = field(1, field(5, field(6, graph)))
    return b"\x08\x08" + field(7, graph) + field(8, b"\x10\x12")


BAD_FILES = {
    "empty": (b"", "empty"),
    "text": (b"hello, world\n", "not an ONNX model"),
    "random": (np.random.default_rng(0).bytes(4096), "not an ONNX model"),
    "pointer": (b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "Git LFS pointer"),
    "half": (weighted_model().SerializeToString()[:300_000], "truncated"),
    "wire type": (b"\x08\x08\x38\x01", "wrong wire type"),
    "undefined": (graph_bytes("y = Add(x, z)"), 'nothing defines "z"'),
    "no output": (graph_bytes("z = Neg(x)"), 'nothing defines the output "y"'),
    "twice": (graph_bytes("y = Neg(x)  y = Abs(x)"), '"y" is defined twice'),
    "cycle": (graph_bytes("y = Neg(z)  z = Abs(y)"), "cycle"),
    "terabyte": (claiming([2**37]), 'tensor "huge": it has 8 bytes'),
    "overflow": (claiming([2**62, 4]), "too large"),
    "deep": (deeply_nested(5000), "nested too deeply"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files(assert_refused, tmp_path, name):
    contents, cause = BAD_FILES[name]
    (tmp_path / "m.onnx").write_bytes(contents)
    assert_refused(tmp_path / "m.onnx", cause)


def test_what_is_no_model_file(assert_refused, tmp_path):
    assert_refused(tmp_path / "missing.onnx", "No such file")
    (tmp_path / "folder.onnx").mkdir()
    assert_refused(tmp_path / "folder.onnx", "is a directory")
    with zipfile.ZipFile(tmp_path / "zip.onnx", "w") as archive:
        archive.writestr("data.pkl", "")
    assert_refused(tmp_path / "zip.onnx", "zip archive")


def test_every_truncation_is_noticed(assert_refused, tmp_path):
    contents = graph_bytes("y = Neg(x)")
    for size in range(1, len(contents)):
        (tmp_path / "m.onnx").write_bytes(contents[:size])
        assert_refused(tmp_path / "m.onnx", "truncated")
