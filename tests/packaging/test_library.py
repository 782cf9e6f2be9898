"""The C++ library, as other projects get it: installed, from a .deb, or by `add_subdirectory`."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def prefix(outside, run):
    """It is moved after the installation, as a package may be."""
    run("cmake", "--install", ROOT / "build", "--prefix", outside / "first")
    return (outside / "first").rename(outside / "prefix")


def build_example(run, outside, prefix, name):
    project = shutil.copytree(ROOT / "examples" / name, outside / name)
    run("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", project / "build")
    return project


def test_the_example_builds_against_the_installed_package(run, outside, prefix):
    project = build_example(run, outside, prefix, "embed")
    assert "Filter(" in run(project / "build/embed")
    headers = run("ninja", "-C", project / "build", "-t", "deps")
    assert "regraft/optimizer.hpp" in headers
    assert [word for word in ("boost/", "fmt/", str(ROOT / "engine")) if word in headers] == []


def test_the_examples_are_those_of_the_manual():
    manual = (ROOT / "docs/embedding.md").read_text()
    assert len((ROOT / "examples/embed/main.cpp").read_text().splitlines()) < 60
    for example in ("embed/main.cpp", "plugin/ramp.cpp", "plugin/ramp.rules"):
        assert (ROOT / "examples" / example).read_text() in manual


def test_a_plugin_builds_against_the_installed_package(run, outside, prefix):
    project = build_example(run, outside, prefix, "plugin")
    run(prefix / "bin/regraft", "check", "--plugin", project / "build/libramp.so", project / "ramp.rules")


def test_the_library_cannot_clash_with_its_host(run, prefix):
    (library,) = prefix.rglob("libregraft.so")
    exported = run("nm", "-DC", "--defined-only", "--format=just-symbols", library).splitlines()
    for function in ("Inspector::match", "check_rules", "verify_rules"):
        assert any(name.startswith(f"regraft::{function}") for name in exported)
    names = [name.split(" for ")[-1] for name in exported]
    assert [name for name in names if not name.startswith("regraft::") or "engine::" in name] == []
    assert "protobuf" not in run("ldd", library)
    imported = {name.split("@")[0] for name in run("nm", "-DCu", "--format=just-symbols", library).splitlines()}
    assert imported & {"exit", "_exit", "printf", "puts", "stdout", "std::cout", "std::cerr"} == set()


def test_the_deb_holds_a_working_command(run, outside):
    run("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", outside / "deb")
    (package,) = (outside / "deb").glob("*.deb")
    assert "libfmt" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, outside / "unpacked")
    usr = outside / "unpacked/usr"
    run(usr / "bin/regraft", "run", ROOT / "examples/conv_block.onnx", "-o", outside / "deb/out.onnx")
    assert all(list(usr.rglob(name)) for name in ("libregraft.so", "regraftConfig.cmake", "optimizer.hpp"))


def test_add_subdirectory(run, outside, sources):
    project = shutil.copytree(ROOT / "examples/embed", outside / "host")
    recipe = (project / "CMakeLists.txt").read_text()
    added = recipe.replace("find_package(regraft 0.1 REQUIRED)", f"add_subdirectory({sources} regraft)")
    assert added != recipe
    (project / "CMakeLists.txt").write_text(added)
    run("cmake", "-S", project, "-B", sources / "build-host", "-DCMAKE_BUILD_TYPE=Release", "-DREGRAFT_WERROR=ON")
    run("cmake", "--build", sources / "build-host")
    assert "Filter(" in run(sources / "build-host/embed")
