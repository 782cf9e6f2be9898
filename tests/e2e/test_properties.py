"""What holds for any graph, on seeded random ones and on the fuzzers' other seeds."""

import re
import subprocess

import onnx
import pytest
import seeds

from judges import ir, judge
from random_graphs.generate import generate

GRAPH_FILES = ["yaml", "json", "graph"]


def copy(regraft, source, target):
    assert judge.optimize(regraft.path, source, target, "--pipeline", "none") is None
    return target


def random_models(first, count):
    return (generate(seed).model for seed in range(first, first + count))


@pytest.mark.parametrize("via", ["onnx", *GRAPH_FILES])
def test_an_onnx_model_is_read_as_it_was_written(regraft, tmp_path, via):
    for model in random_models(1000, 40):
        onnx.save(model, tmp_path / "in.onnx")
        written = copy(regraft, tmp_path / "in.onnx", tmp_path / f"between.{via}")
        assert onnx.load(copy(regraft, written, tmp_path / "out.onnx")) == model


@pytest.mark.parametrize("via", ["xml", *GRAPH_FILES])
def test_an_ir_is_read_as_it_was_written(regraft, tmp_path, via):
    count = 0
    for source in seeds.ir_pairs(random_models(2000, 15), tmp_path):
        written = copy(regraft, source, tmp_path / f"between.{via}")
        assert ir.is_same_graph(source, copy(regraft, written, tmp_path / "out.xml"))
        count += 1
    assert count >= 10


@pytest.mark.parametrize("via", GRAPH_FILES)
def test_a_result_is_a_fixpoint_as_a_graph_file_too(regraft, tmp_path, via):
    for model in random_models(3000, 15):
        onnx.save(model, tmp_path / "in.onnx")
        assert judge.optimize(regraft.path, tmp_path / "in.onnx", tmp_path / f"result.{via}") is None
        assert judge.optimize(regraft.path, tmp_path / f"result.{via}", tmp_path / "again.onnx") is None
        assert judge.optimize(regraft.path, tmp_path / "in.onnx", tmp_path / "result.onnx") is None
        assert onnx.load(tmp_path / "again.onnx") == onnx.load(tmp_path / "result.onnx")


def test_an_optimized_ir_is_a_fixpoint(regraft, tmp_path):
    first, second = tmp_path / "first.xml", tmp_path / "second.xml"
    for source in seeds.ir_pairs(random_models(4000, 40), tmp_path):
        assert judge.optimize(regraft.path, source, first) is None
        assert judge.optimize(regraft.path, first, second) is None
        assert ir.is_same_graph(first, second)


@pytest.mark.parametrize(("target", "random_count"), [("onnx", 200), ("ir", 30), ("rules", 0)])
def test_the_graph_is_valid_after_each_rewrite(regraft, tmp_path, target, random_count):
    names = []
    for contents in seeds.inputs(target, regraft.path, random_count):
        names.append(str(len(names)))
        (tmp_path / names[-1]).write_bytes(contents)
    command = [regraft.path.with_name("regraft_replay"), target, *names]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("refused") < len(names) / 10
    assert sum(map(int, re.findall(r"(\d+) rewrites", result.stdout))) > len(names) / 2
