"""`regraft verify` on wrong rules, on right ones, and on all that are built in."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

from judges import cases, judge

HERE = Path(__file__).parent
RULES = HERE.parents[1] / "rules"
BUILT_IN = [
    path
    for dialect in ("onnx", "openvino")
    for path in sorted((RULES / dialect).rglob("*.rules"))
    if re.search(r"^ *rule ", path.read_text(), re.M)
]
# The rules that our kernels cannot evaluate. Each has a model of its name, which ONNX Runtime judges.
UNVERIFIABLE = {path.stem: path for path in sorted(HERE.glob("cases/unverifiable/*.onnxtxt"))}
# These cannot be evaluated either, and test_upgrades.py has models with their operators.
UNVERIFIABLE_UPGRADES = [
    "drop_unread_dropout_mask",
    "lift_batch_normalization_by_place",
    "lift_dft",
    "lift_dropout_in_test_mode",
    "lift_grid_sample",
    "lift_scan_of_one_sequence",
]
WRONG = sorted(HERE.glob("wrong_rules/*.rules"))
VERDICT = re.compile(
    r"^.*:\d+: (\w+) (passed|refuted|unverified) \((\d+) variants?, (\d+) fired, (\d+) compared\)", re.M
)
NEGATIONS = """dialect onnx
rule cancel { Neg(Neg(x)) => x }
"""
NEGATIONS_TEST = """test "two go" fires cancel {
  given (x: f32[N]) { Abs(Neg(Neg(x))) }
  expect { Abs(x) }
}
"""


def verdicts(done):
    assert done.stderr == ""
    return {match[1]: match[2] for match in VERDICT.finditer(done.stdout)}


def counterexample(done):
    return re.search(r"^test .*?^}\n", done.stdout, re.M | re.S)[0]


@pytest.fixture
def write(tmp_path):
    def write(text):
        (path := tmp_path / "own.rules").write_text(text)
        return path

    return write


@pytest.mark.parametrize("path", BUILT_IN, ids=lambda path: str(path.relative_to(RULES)))
def test_built_in_rules_pass(path, regraft):
    names = re.findall(r"^ *rule (\w+)", path.read_text(), re.M)
    target = ["--target", RULES / "examples/onnx_runtime.rules"] if path.is_relative_to(RULES / "onnx") else []
    done = regraft("verify", path, "--variants", 2000, *target)
    listed = [*UNVERIFIABLE, *UNVERIFIABLE_UPGRADES]
    assert verdicts(done) == {name: "unverified" if name in listed else "passed" for name in names}, done.stdout


@pytest.mark.parametrize("rule", UNVERIFIABLE)
def test_onnx_runtime_judges_what_our_kernels_cannot(rule, regraft, tmp_path):
    model = onnx.parser.parse_model(UNVERIFIABLE[rule].read_text())
    source, target, report = (tmp_path / name for name in ("in.onnx", "out.onnx", "report.json"))
    onnx.save(model, source)
    assert judge.optimize(regraft.path, source, target, "--report", report) is None
    assert f'"{rule}"' in report.read_text()
    assert judge.fault(source, target, cases.feeds(model, {})) is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("path", WRONG, ids=lambda path: path.stem)
def test_a_wrong_rule_that_passes_its_tests_is_refuted(path, seed, regraft, write):
    assert regraft("test", path).returncode == 0
    done = regraft("verify", path, "--seed", seed)
    assert (done.returncode, verdicts(done)) == (1, {path.stem: "refuted"})
    pasted = regraft("test", write(path.read_text() + counterexample(done)))
    assert '"a counterexample" failed' in pasted.stdout
    assert "1 passed, 1 failed" in pasted.stdout


@pytest.mark.parametrize("path", WRONG, ids=lambda path: path.stem)
def test_a_wrong_rule_is_right_on_its_own_test(path, regraft):
    done = regraft("verify", path, "--variants", 1)
    assert VERDICT.search(done.stdout).groups()[1:] == ("unverified", "1", "1", "1")


def test_onnx_runtime_agrees_with_a_counterexample(regraft, tmp_path):
    done = regraft("verify", HERE / "wrong_rules/fuse_zero_pad_into_any_max_pool.rules")
    index, before, after = re.search(r"element (\d+) of the output was (\S+) and is (\S+)", done.stdout).groups()
    example = counterexample(done)
    shape, numbers = map(ast.literal_eval, re.search(r"# x1 = tensor\(f32(\[.*?\]), (.*)\)", example).groups())
    pads = re.search(r"Pad\(x1, \[(.*?)\]", example)[1]
    attributes = re.search(r"MaxPool\(y1\) {(.*)}", example)[1].replace(":", " =")
    source = tmp_path / "in.onnx"
    text = f"""<ir_version: 9, opset_import: ["" : 19]>
    example (float{shape} x) => (float[?, ?, ?] y) <int64[6] pads = {{{pads}}}> {{
      padded = Pad(x, pads)
      y = MaxPool<{attributes}>(padded)
    }}"""
    onnx.save(onnx.parser.parse_model(text), source)
    [y] = judge.session(source).run(None, {"x": np.resize(np.float32(numbers), shape)})
    assert y.flat[int(index)] == np.float32(before) != np.float32(after)
    assert np.prod(shape) <= 4


def test_a_right_rule_passes_and_its_variants_are_counted(regraft, write):
    done = regraft("verify", write(NEGATIONS + NEGATIONS_TEST), "--variants", 300)
    tried, fired, compared = map(int, VERDICT.search(done.stdout).groups()[2:])
    assert (done.returncode, verdicts(done)) == (0, {"cancel": "passed"})
    assert 300 == tried > fired >= compared > 100


def test_the_seed_decides_the_output(regraft, write):
    path = write(NEGATIONS + NEGATIONS_TEST)
    first, again, other = (regraft("verify", path, "--variants", 300, "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other


def test_a_change_in_rounding_is_no_refutation(regraft, write):
    text = """dialect onnx
    rule regroup rounds { Add(Add(a, b), c) if is_const(b) and is_const(c) => Add(a, const(Add(b, c))) }
    test "cancellation before a step" fires regroup {
      given (x: f16[N]) { Floor(Add(Add(x, 100.1), -100.1)) }
      expect { Floor(Add(x, 0.0)) }
    }"""
    assert verdicts(regraft("verify", write(text))) == {"regroup": "passed"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NEGATIONS, "no test names it"),
        (
            """dialect onnx
            rule cancel { Neg(x) if x.rank > 9 => x }
            test "" keeps cancel { given (x: f32[2]) { Neg(x) } }""",
            "it never fired",
        ),
        (
            """dialect onnx
            op my.Flip(x) -> x
            rule cancel { Neg(x) => my.Flip(x) }
            test "" fires cancel { given (x: f32[2]) { Neg(x) } expect { my.Flip(x) } }""",
            "my.Flip has no `=` line",
        ),
        (
            """dialect onnx
            op my.Pool(x) -> x.type
            rule cancel { GlobalMaxPool(x) => my.Pool(x) }
            test "" fires cancel { given (x: f32[N, N, N]) { GlobalMaxPool(x) } expect { my.Pool(x) } }""",
            "my.Pool has no `=` line",
        ),
    ],
)
def test_a_rule_that_cannot_be_exercised_is_unverified(text, cause, regraft, write):
    done = regraft("verify", write(text))
    assert (done.returncode, verdicts(done)) == (1, {"cancel": "unverified"})
    assert cause in done.stdout


@pytest.mark.parametrize(("mark", "verdict"), [("", "refuted"), ("rounds", "passed")])
def test_only_a_rule_that_says_so_may_round(mark, verdict, regraft, write):
    text = f"""dialect onnx
    rule invert {mark} {{ Div(x, 3) if x.type == f32 => Mul(x, 1 / 3) }}
    test "" fires invert {{ given (x: f32[N]) {{ Div(x, 3) }} expect {{ Mul(x, 1 / 3) }} }}"""
    done = regraft("verify", write(text), "--variants", 300)
    assert verdicts(done) == {"invert": verdict}
    assert ("must say `rounds`" in done.stdout) == (verdict == "refuted")


@pytest.mark.parametrize(("meaning", "verdict"), [("Relu(Add(a, b))", "passed"), ("Add(Relu(a), b)", "refuted")])
def test_an_operator_may_be_defined_by_others(meaning, verdict, regraft, write):
    text = f"""dialect onnx
    op my.AddRelu(a, b) = {meaning}
    rule fuse {{ Relu(Add(a, b)) => my.AddRelu(a, b) }}
    test "" fires fuse {{ given (a: f32[N], b: f32[N]) {{ Relu(Add(a, b)) }} expect {{ my.AddRelu(a, b) }} }}"""
    done = regraft("verify", write(text), "--variants", 300)
    assert verdicts(done) == {"fuse": verdict}
    assert "fails" not in done.stdout


def test_a_rule_may_not_bring_about_what_the_target_forbids(regraft, write, tmp_path):
    def verify(forbidden):
        (target := tmp_path / "target.rules").write_text(f"dialect onnx\nforbid {forbidden}")
        return regraft("verify", write(text), "--variants", 500, "--target", target)

    text = """dialect onnx
    rule subtract { Add(x, Neg(y)) => Sub(x, y) }
    test "" fires subtract { given (x: f32[N], y: f32[N]) { Add(x, Neg(y)) } expect { Sub(x, y) } }"""
    assert re.search(r"refuted .*target\.rules:2 forbids `Sub", verify("Sub(x) where x.type == f16").stdout)
    assert verdicts(verify("Add | Sub(x) where x.type == f16")) == {"subtract": "passed"}


def test_a_file_that_is_its_own_target_is_still_verified(regraft, write):
    path = write(NEGATIONS + NEGATIONS_TEST + "\nforbid Pad")
    assert verdicts(regraft("verify", path, "--variants", 200, "--target", path)) == {"cancel": "passed"}


def test_one_rule_can_be_chosen(regraft, write):
    path = write(NEGATIONS + NEGATIONS_TEST + "rule other { Abs(x) => x }")
    assert verdicts(regraft("verify", path, "--rule", "cancel", "--variants", 100)) == {"cancel": "passed"}
    misspelled = regraft("verify", path, "--rule", "cancle")
    assert misspelled.returncode == 1
    assert re.search(r"own\.rules: it has no rule \"cancle\".*`cancel`", misspelled.stderr)


def test_a_marked_guard_still_guards(regraft, write):
    text = """dialect onnx
    rule cancel { Neg(Neg(x)) if for_profit(x.shape[0] > 1) and for_runtimes(x.type == f32) => x }
    test "both hold" fires cancel { given (x: f32[2]) { Abs(Neg(Neg(x))) } expect { Abs(x) } }
    test "false or unknown" keeps cancel {
      given (a: f32[1], b: f32[N], c: f64[2]) { (Neg(Neg(a)), Neg(Neg(b)), Neg(Neg(c))) }
    }"""
    assert regraft("test", write(text)).stdout.startswith("2 passed, 0 failed")


def test_removed_guards_are_caught(regraft):
    script = HERE.parent / "guards/remove_guards.py"
    flags = ["--regraft", regraft.path, "--only", "onnx/(logic|patterns/pads)"]
    done = subprocess.run([sys.executable, script, *flags], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"^caught .* Bordered: all\(end\[:2\] == 0\)", done.stdout, re.M)
