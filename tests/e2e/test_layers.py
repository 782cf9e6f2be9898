"""The architecture's rules about who may know what, held against the C++ sources."""

import re
from pathlib import Path

import onnx.defs

ROOT = Path(__file__).resolve().parents[2]
# A folder may include only itself and those before it.
LAYERS = [
    "grammar",
    *(f"engine/{name}" for name in ("include", "base", "tensor", "graph")),
    *(REWRITING := [f"engine/{name}" for name in ("native", "language", "infer", "match", "rewrite", "pipeline")]),
    *(f"engine/{name}" for name in ("formats", "author", "api", "python")),
    "cli",
]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.M)
# Comments and character literals are matched too, so that a quote inside one opens no string.
TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|'(?:\\.|[^'\\])'|"((?:\\.|[^"\\\n])*)\"""", re.S)


def sources(*folders):
    return sorted(file.relative_to(ROOT) for folder in folders for file in (ROOT / folder).rglob("*.[chi]pp"))


def layer(file):
    return next((name for name in LAYERS if file.is_relative_to(name)), None)


def included_names(file):
    return INCLUDE.findall((ROOT / file).read_text())


def included_files(file):
    """The project's own headers that `file` names."""
    paths = (ROOT / base / name for name in included_names(file) for base in (file.parent, "", "engine/include"))
    return {path.resolve().relative_to(ROOT) for path in paths if path.is_file()}


def includes(*folders):
    """Pairs of a file and a header of a layer that it includes."""
    pairs = [(file, header) for file in sources(*folders) for header in included_files(file) if layer(header)]
    assert pairs
    return pairs


def test_every_source_belongs_to_a_layer():
    assert [file for file in sources("engine") if not layer(file)] == []


def test_a_layer_includes_only_those_above_it():
    depth = LAYERS.index
    assert [(file, header) for file, header in includes(*LAYERS) if depth(layer(header)) > depth(layer(file))] == []


def test_formats_know_nothing_of_rewriting():
    assert [(file, header) for file, header in includes("engine/formats") if layer(header) in REWRITING] == []


def test_front_ends_and_public_headers_use_only_public_headers():
    pairs = includes("cli", "engine/python", "engine/include")
    assert [(file, header) for file, header in pairs if layer(header) not in (layer(file), "engine/include")] == []


def test_public_headers_need_only_the_standard_library():
    names = {name for file in sources("engine/include") for name in included_names(file)}
    assert {name for name in names if not re.fullmatch(r"[a-z_]+|regraft/.*", name)} == set()


def test_spirit_stays_inside_the_grammar():
    files = sources(*LAYERS, "tests")
    users = {file for file in files if any(name.startswith("boost/spirit") for name in included_names(file))}
    assert users
    while further := {file for file in files if included_files(file) & users} - users:
        users |= further
    assert {file for file in users if layer(file) != "grammar"} == set()


def test_only_kernels_and_formats_name_operators():
    operators = {schema.name for schema in onnx.defs.get_all_schemas_with_history()}
    files = set(sources(*LAYERS)) - set(sources("engine/native/kernels", "engine/formats"))
    literals = [(file, text) for file in sorted(files) for text in TOKEN.findall((ROOT / file).read_text())]
    assert [(file, text) for file, text in literals if text in operators] == []
