"""Runs the examples in the manual. What a fenced block begins with says what it is:

  $ COMMAND             a session. Its commands must print the lines after them, where `...` stands for anything
  regraft COMMAND       commands. Their flags must exist, and those that read the project's examples must succeed
  a graph               it must be readable
  rules                 they must be part of a shipped file, or else pass `check` without a warning, and `test`

A fence marked `cpp` is a program of examples/, which tests/packaging runs, or else code that must compile. One marked
`python` is a motif that the random graphs use, or belongs to the page that tests/python runs.

A fence such as ```rules pad.rules writes that file for the page's later sessions, and `append` after it adds to it.
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SHIPPED = [*ROOT.glob("rules/**/*.rules"), *ROOT.glob("examples/**/*.rules")]
FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.M | re.S)
RULES = re.compile(r"(#.*\n)*(dialect|import|rule|pattern|fact|fn|op|test|param|forbid) [\w\"]")
GRAPH = re.compile(r"(#.*\n)*(regraft: 1|dialect \w+\s+graph )")
CPP_CONTEXT = """#include <regraft/optimizer.hpp>
#include "engine/native/registry.hpp"
using regraft::engine::Tensor, regraft::engine::require;
void example(regraft::Optimizer& optimizer, regraft::Model& model, regraft::engine::NativeRegistry& registry)"""


def as_expression(shown):
    lines = shown.splitlines()
    return "".join("(.*\n)*?" if line == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n" for line in lines)


def run_session(text, regraft, folder):
    environment = os.environ | {"PATH": f"{regraft.path.parent}:{os.environ['PATH']}"}
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, text=True, check=False, **streams)
        assert re.fullmatch(as_expression(shown), done.stdout), f"$ {command}\n{done.stdout}"


def run_commands(text, regraft, folder):
    is_runnable = "examples/" in text
    for line in re.findall(r"^regraft (\w.*)", text, re.M):
        words = shlex.split(line, comments=True)
        known = regraft(words[0], "--help").stdout
        assert [flag for flag in re.findall(r"--[a-z-]+", " ".join(words)) if flag not in known] == [], line
        if is_runnable:
            run = subprocess.run(f"{regraft.path} {line}", shell=True, cwd=folder, capture_output=True, check=False)
            assert run.returncode == 0, f"{line}\n{run.stderr}"


def run_rules(text, regraft, folder):
    if any(text in file.read_text() for file in SHIPPED):
        return
    file = folder / "block.rules"
    file.write_text(text if re.search(r"^dialect ", text, re.M) else f"dialect onnx\n{text}")
    assert regraft("check", file).stderr == "", text
    tested = regraft("test", file)
    assert tested.returncode == 0, tested.stdout


def read_graph(text, regraft, folder):
    file = folder / ("block.yaml" if "regraft: 1" in text else "block.graph")
    file.write_text(text)
    assert regraft("show", file).stderr == "", text


def compile_statements(text, _regraft, _folder):
    if any(text == file.read_text() for file in ROOT.glob("examples/**/*.cpp")):
        return
    includes = [f"-I{folder}" for folder in (ROOT, ROOT / "engine/include")]
    command = ["c++", "-std=c++20", "-fsyntax-only", *includes, "-xc++", "-"]
    source = text if text.startswith("#include") else f"{CPP_CONTEXT}{{\n{text}}}"
    subprocess.run(command, input=source, text=True, check=True)


def find_motif(text, _regraft, _folder):
    assert any(text in file.read_text() for file in ROOT.glob("tests/e2e/random_graphs/motifs/*.py")), text


def runner(label, text):
    if label == "cpp":
        return compile_statements
    if label in ("python", "cmake"):
        return find_motif if text.startswith("@motif") else None
    if text.startswith("$ "):
        return run_session
    if GRAPH.match(text):
        return read_graph
    if RULES.match(text):
        return run_rules
    return run_commands if re.search(r"^regraft \w", text, re.M) else None


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(runner(*block) for block in FENCE.findall(page.read_text()))],
    ids=lambda page: page.name,
)
def test_examples_run(page, regraft, tmp_path):
    for folder in ("examples", "rules"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for label, text in FENCE.findall(page.read_text()):
        if len(words := label.split()) > 1:
            with (tmp_path / words[1]).open("a" if "append" in words else "w") as file:
                file.write(text)
        elif run := runner(label, text):
            run(text, regraft, tmp_path)


@pytest.mark.parametrize("dialect", ["onnx", "openvino"])
def test_catalogue_is_up_to_date(dialect, regraft):
    page = f"docs/catalogue/{dialect}.md"
    is_current = (ROOT / page).read_text() == regraft("rules", "--dialect", dialect, "--markdown").stdout
    assert is_current, f"run: build/regraft rules --dialect {dialect} --markdown > {page}"


def test_highlighting_knows_every_keyword():
    keywords = set(re.findall(r'keyword\("(\w+)"\)', (ROOT / "grammar/parser.cpp").read_text()))
    highlighted = re.sub(r"\\\\\w", " ", (ROOT / "editors/vscode/rules.tmLanguage.json").read_text())
    assert len(keywords) > 20
    assert keywords - set(re.findall(r"[a-z]+", highlighted)) == set()
