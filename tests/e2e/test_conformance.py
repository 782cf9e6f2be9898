"""The operator tests that ship in the `onnx` package, optimized as they are and folded to constants."""

import pytest

from judges import conformance


@pytest.mark.parametrize("case", conformance.CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_outputs_are_preserved(case, regraft, tmp_path):
    assert conformance.verdict(case, "preserve", regraft.path, tmp_path) == "passed"


def test_constant_inputs_fold_to_the_expected_outputs(regraft, tmp_path):
    verdicts = {case: conformance.verdict(case, "fold", regraft.path, tmp_path) for case in conformance.CASES}
    faults = [
        f"{case.name}: {text}" for case, text in verdicts.items() if text not in ("passed", "skipped", "unfolded")
    ]
    assert not faults, "\n".join(faults)
    assert list(verdicts.values()).count("passed") >= 1200
