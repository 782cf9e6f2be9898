"""The Python package, installed into fresh virtual environments."""

import os
import re
import shutil
import sys
from pathlib import Path

import onnx

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/conv_block.onnx"
# What the manylinux policy lets a wheel take from the system.
SYSTEM = re.compile(r"lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so\.\d")


def install_and_use(run, venv, requirement):
    """Returns the folder of the installed package."""
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", requirement)
    run(venv / "bin/regraft", "run", EXAMPLE, "-o", venv / "command.onnx")
    script = "import regraft, sys; regraft.optimize(sys.argv[1], sys.argv[2]); print(regraft.get_include())"
    package = Path(run(venv / "bin/python", "-c", script, EXAMPLE, venv / "import.onnx").strip()).parent
    assert package.is_relative_to(venv)
    assert all((package / name).exists() for name in ("py.typed", "_core.pyi", "include/regraft/plugin.hpp"))
    assert (venv / "command.onnx").read_bytes() == (venv / "import.onnx").read_bytes()
    assert len(onnx.load(venv / "import.onnx").graph.node) < len(onnx.load(EXAMPLE).graph.node)
    return package


def test_the_repaired_wheel(run, outside, sources):
    tools = Path(sys.executable).parent
    run(tools / "pip", "wheel", "--no-build-isolation", "--wheel-dir", outside / "built", sources)
    shutil.rmtree(sources / "build-wheel")
    (built,) = (outside / "built").glob("*.whl")
    run(tools / "auditwheel", "repair", "-w", outside / "repaired", built, PATH=f"{tools}:{os.environ['PATH']}")
    (wheel,) = (outside / "repaired").glob("*manylinux*.whl")
    assert wheel.stat().st_size < 10e6

    venv = outside / "from-wheel"
    package = install_and_use(run, venv, wheel)
    for binary in (package / "bin/regraft", *package.glob("_core*.so")):
        libraries = dict(re.findall(r"(\S+) => (\S+)", run("ldd", binary)))
        assert "libc.so.6" in libraries
        assert [name for name, path in libraries.items() if not SYSTEM.fullmatch(name) and str(venv) not in path] == []


def test_pip_install_from_git(run, outside, sources):
    install_and_use(run, outside / "from-git", f"git+{sources.as_uri()}")
