"""Natives from shared libraries, which are built here as a user would build them: from the headers alone."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

ROOT = Path(__file__).resolve().parents[2]
INCLUDE, EXAMPLE = ROOT / "engine/include", ROOT / "examples/plugin"
MODEL = """
<ir_version: 8, opset_import: ["": 18, "com.example": 1]>
g (float[2, 3] x) => (float[2, 3] y) <int64[2] shape = {2, 3}> {
  ramp = com.example.RampFill <start = 1.0, step = 0.5> (shape)
  y = Add(x, ramp)
}"""


def build(source, library, include=INCLUDE):
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", "-I", include, source, "-o", library], check=True)
    return library


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return build(EXAMPLE / "ramp.cpp", tmp_path_factory.mktemp("plugin") / "ramp.so")


@pytest.fixture
def run(regraft, tmp_path):
    onnx.save(onnx.parser.parse_model(MODEL), tmp_path / "in.onnx")
    arguments = ("run", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx", "--rules", EXAMPLE / "ramp.rules")
    return lambda *flags, **options: regraft(*arguments, *flags, **options)


def test_the_example_folds_a_custom_operator(regraft, run, plugin, tmp_path):
    done = run("--plugin", plugin.name, cwd=plugin.parent)
    assert done.returncode == 0, done.stderr
    (y,) = onnxruntime.InferenceSession(tmp_path / "out.onnx").run(None, {"x": np.zeros((2, 3), np.float32)})
    np.testing.assert_array_equal(y, 1 + 0.5 * np.arange(6).reshape(2, 3))

    for command in ("check", "test", "verify"):
        assert regraft(command, "--plugin", plugin, EXAMPLE / "ramp.rules").returncode == 0
        assert "unknown native `ramp`" in regraft(command, EXAMPLE / "ramp.rules").stderr
    assert "two natives named @ramp" in run("--plugin", plugin, "--plugin", plugin).stderr


def test_one_for_another_version_is_refused(regraft, run, tmp_path):
    include = shutil.copytree(INCLUDE, tmp_path / "include")
    (include / "regraft/version.hpp").write_text('#define REGRAFT_VERSION "0.0.7"\n')
    old = build(EXAMPLE / "ramp.cpp", tmp_path / "old.so", include)
    done = run("--plugin", old)
    own = regraft("--version").stdout.strip()
    assert done.returncode == 1
    assert done.stderr == f"regraft: {old}: it was built for regraft 0.0.7, and this is {own}; build it again\n"


def test_what_is_no_plugin_is_refused(run, tmp_path):
    (tmp_path / "plain.cpp").write_text("int answer() { return 42; }\n")
    plain = build(tmp_path / "plain.cpp", tmp_path / "plain.so")
    causes = {plain: "no plug-in", tmp_path / "missing.so": "No such file", EXAMPLE / "ramp.cpp": "invalid ELF"}
    for library, cause in causes.items():
        done = run("--plugin", library)
        assert done.returncode == 1
        assert done.stderr.startswith(f"regraft: {library}: ") and cause in done.stderr
        assert not (tmp_path / "out.onnx").exists()
