"""Runs the Python blocks of the manual, in their order."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples/conv_block.onnx", "model.onnx")
    shutil.copy(ROOT / "rules/examples/einsum_to_matmul.rules", "mine.rules")
    names = {"data": Path("model.onnx").read_bytes()}
    for block in re.findall(r"^```python\n(.*?)^```$", (ROOT / "docs/python.md").read_text(), re.M | re.S):
        exec(block, names)
    assert Path("small.onnx").read_bytes() == Path("model.optimized.onnx").read_bytes()
    assert "turn_einsum_into_matmul passed" in capsys.readouterr().out
