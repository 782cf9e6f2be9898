"""A file from a stranger reads, changes and runs nothing outside its folder. All that is at stake here is our own."""

import hashlib
import os
import stat
import struct

import onnx
import pytest

from judges import faults, files

SECRET = "password: hunter2\n"
RULE = "dialect onnx\nrule a { MatMul(x, w) => Mul(x, x) }\n"
# From the folder `theirs`, in which `link.*` leads to `private/NAME`, and `up` to `private`.
WAYS_OUT = ["../private/{name}", "inner/../../private/{name}", "{root}/private/{name}", "link.{name}", "up/{name}"]


@pytest.fixture
def theirs(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "theirs/inner").mkdir(parents=True)
    (tmp_path / "theirs/up").symlink_to("../private")
    return tmp_path / "theirs"


def way_out(theirs, way, name):
    (theirs / f"link.{name}").symlink_to(f"../private/{name}")
    return way.format(name=name, root=theirs.parent)


def with_private_data(regraft, theirs, kind, way, stem):
    model, data = files.save(regraft.path, kind, theirs, stem)
    data.rename(theirs.parent / "private" / data.name)
    location = way_out(theirs, way, data.name)
    if kind == "openvino":
        data.symlink_to(location)
    elif kind == "graph":
        model.write_text(model.read_text().replace(data.name, location))
    else:
        proto = onnx.load(model, load_external_data=False)
        for tensor in proto.graph.initializer:
            next(entry for entry in tensor.external_data if entry.key == "location").value = location
        model.write_bytes(proto.SerializeToString())
    return model


@pytest.mark.parametrize("way", WAYS_OUT)
@pytest.mark.parametrize("kind", ["external", "graph", "openvino"])
def test_data_outside_the_folder_is_not_read_replaced_or_deleted(regraft, tmp_path, theirs, kind, way):
    model = with_private_data(regraft, theirs, kind, way, "m")
    before = files.state_of(tmp_path)
    done = regraft("run", model, "-o", model)
    assert (done.returncode, "outside the model's folder" in done.stderr) == (1, True)
    assert files.state_of(tmp_path) == before

    private = files.state_of(tmp_path / "private")
    files.convert(regraft.path, files.save(regraft.path, kind, tmp_path / "ours", "in", seed=1)[0], model)
    assert files.computes_as_saved(regraft.path, model, seed=1)
    assert files.state_of(tmp_path / "private") == private


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize("kind", ["external", "graph", "openvino"])
def test_links_that_wait_at_the_outputs_are_not_followed(regraft, tmp_path, theirs, kind, exists):
    source = files.save(regraft.path, kind, theirs, "m")[0]
    outputs = files.files_of(kind, theirs, "out")
    for path in [*outputs, theirs / "report.html"]:
        path.symlink_to(f"../private/{path.name}")
        if exists:
            path.write_text(SECRET)
    private = files.state_of(tmp_path / "private")
    assert regraft("run", source, "-o", outputs[0], "--report", theirs / "report.html").returncode == 0
    assert files.computes_as_saved(regraft.path, outputs[0])
    assert files.state_of(tmp_path / "private") == private


@pytest.mark.parametrize("kind", ["external", "graph"])
def test_a_replaced_model_s_link_to_its_data_deletes_nothing(regraft, tmp_path, theirs, kind):
    model, data = files.save(regraft.path, kind, theirs, "out")
    data.symlink_to(data.rename(tmp_path / "private/data"))
    files.convert(regraft.path, files.save(regraft.path, kind, tmp_path / "ours", "in")[0], model)
    assert (tmp_path / "private/data").exists()


@pytest.mark.parametrize("kind", files.KINDS)
def test_what_replaces_a_private_model_is_private(regraft, tmp_path, kind):
    source = files.save(regraft.path, kind, tmp_path / "in", "m")[0]
    for path in reversed(files.save(regraft.path, kind, tmp_path / "out", "m")):
        path.chmod(0o600)
    files.convert(regraft.path, source, path)
    assert {stat.S_IMODE(each.stat().st_mode) for each in path.parent.iterdir()} == {0o600}


def test_an_access_list_is_kept(regraft, tmp_path):
    (model,) = files.save(regraft.path, "onnx", tmp_path, "m")
    # Linux's form: the owner and one user may write, and the group and others nothing.
    entries = [(0x01, 6, -1), (0x02, 6, 12345), (0x04, 0, -1), (0x10, 6, -1), (0x20, 0, -1)]
    listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(model, "system.posix_acl_access", listed)
    except OSError:
        pytest.skip("the file system has no access lists")
    files.convert(regraft.path, model, model)
    assert os.getxattr(model, "system.posix_acl_access") == listed


def move_into_cache(path, cache, is_shared):
    """As huggingface_hub lays it out. Since it has a store for all models, a blob may be a link into that."""
    name = hashlib.sha256(path.read_bytes()).hexdigest()
    blob, link = cache / "models--a--b/blobs" / name, cache / "models--a--b/snapshots/0f1e/onnx" / path.name
    stored = cache / "blobs" / name[:2] / name if is_shared else blob
    for each in (blob, link, stored):
        each.parent.mkdir(parents=True, exist_ok=True)
    path.rename(stored)
    if is_shared:
        blob.symlink_to(os.path.relpath(stored, blob.parent))
    link.symlink_to(os.path.relpath(blob, link.parent))
    return link


@pytest.mark.parametrize("shared", [(False, False), (False, True), (True, False), (True, True)])
@pytest.mark.parametrize("kind", ["external", "graph", "openvino"])
def test_models_in_the_hugging_face_cache_load(regraft, tmp_path, kind, shared):
    saved = files.save(regraft.path, kind, tmp_path, "m")
    model, data = (move_into_cache(path, tmp_path / "hub", each) for path, each in zip(saved, shared))
    files.convert(regraft.path, model, saved[0])
    assert files.computes_as_saved(regraft.path, saved[0])

    (token := tmp_path / "hub/token").write_bytes(data.read_bytes())
    data.unlink()
    data.symlink_to(token)
    assert "outside the model's folder" in regraft("show", model).stderr


def run_with(regraft, theirs, flag, text):
    (model,) = files.save(regraft.path, "onnx", theirs, "m")
    (file := theirs / ("own.rules" if flag == "--rules" else "own.yaml")).write_text(text)
    return regraft("run", model, "-o", theirs / "out.onnx", flag, file)


@pytest.mark.parametrize("way", WAYS_OUT)
@pytest.mark.parametrize("key", ["rules", "extends"])
def test_a_pipeline_gives_no_private_file_away(regraft, theirs, key, way):
    (theirs.parent / "private/keys.yaml").write_text(SECRET)
    done = run_with(regraft, theirs, "--pipeline", f"{key}: {way_out(theirs, way, 'keys.yaml')}\n")
    assert (done.returncode, "leads out of the folder" in done.stderr, "hunter2" in done.stderr) == (1, True, False)


@pytest.mark.parametrize("way", WAYS_OUT)
def test_an_import_gives_no_private_file_away(regraft, theirs, way):
    (theirs.parent / "private/keys").write_text(SECRET)
    location = way_out(theirs, way, "keys")
    (theirs / "disguised.rules").symlink_to(location)
    done = run_with(regraft, theirs, "--rules", f'import "{location}"\nimport disguised\n')
    assert (done.returncode, "leads out of the folder" in done.stderr, "hunter2" in done.stderr) == (1, True, False)


def test_rules_and_pipelines_may_be_shared_between_folders(regraft, theirs):
    (shared := theirs.parent / "shared").mkdir()
    (shared / "base.yaml").write_text("extends: default\n")
    (shared / "sizes.rules").write_text("fn least() = 2\n")
    (shared / "a.rules").write_text("import ../theirs/up/../shared/sizes\n" + RULE)
    done = run_with(regraft, theirs, "--pipeline", "extends: ../shared/base.yaml\nrules: ../shared/a.rules\n")
    assert done.returncode == 0, done.stderr
    assert {node.op_type for node in onnx.load(theirs / "out.onnx").graph.node} == {"Mul"}


@pytest.mark.parametrize(
    ("flag", "text", "cause"),
    [
        ("--rules", 'plugin "./ramp.so"', "expected a definition"),
        ("--rules", "import ramp.so", "neither beside this file nor built in"),
        ("--rules", 'fn f() = @system("true")', "unknown native"),
        ("--rules", 'fn f() = @dlopen("./ramp.so")', "unknown native"),
        ("--pipeline", "plugins: [./ramp.so]", "unknown key"),
        ("--pipeline", "phases: {a: {run: 'true'}}", "unknown key"),
        ("--pipeline", "rules: $(true)", "$(true): No such file"),
    ],
)
def test_there_is_no_way_to_ask_for_a_command_or_a_library(regraft, theirs, flag, text, cause):
    done = run_with(regraft, theirs, flag, text)
    assert (done.returncode, cause in done.stderr) == (1, True)


def test_a_run_with_rules_starts_no_program_and_maps_no_code(regraft, theirs):
    (theirs / "a.rules").write_text("import common/windows\n" + RULE)
    assert run_with(regraft, theirs, "--pipeline", "extends: default\nrules: a.rules\n").returncode == 0
    command = [regraft.path, "run", theirs / "m.onnx", "-o", theirs / "out.onnx", "--pipeline", theirs / "own.yaml"]
    calls = faults.calls_of(command, [])
    start = next(position for position, call in enumerate(calls) if call.name == "openat" and "m.onnx" in call.text)
    assert [call for call in calls[start:] if call.name in ("execve", "socket") or "PROT_EXEC" in call.text] == []
