"""Small models that must be optimized, or that tempt an optimizer into a wrong rewrite."""

from pathlib import Path

import onnx
import onnx.parser
import pytest

from judges import cases

HERE = Path(__file__).parent
EXAMPLES = sorted((HERE.parents[1] / "examples").glob("*.onnxtxt"))


def name(case):
    return f"{case.parent.name}/{case.stem}"


@pytest.mark.parametrize("case", sorted(HERE.glob("cases/*/*.onnxtxt")) + EXAMPLES, ids=name)
def test_result_is_a_substitute(case, regraft, tmp_path):
    assert cases.fault(case, regraft.path, tmp_path) is None


@pytest.mark.parametrize("source", EXAMPLES, ids=name)
def test_example_agrees_with_its_text(source):
    assert onnx.load(source.with_suffix(".onnx")) == onnx.parser.parse_model(source.read_text())
