"""`check`'s warnings, `test`'s diffs and updates, parameters and `forbid`."""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
THREE_PADS = ROOT / "examples/three_pads.graph"
SHIPPED = sorted(ROOT.glob("rules/**/*.rules"))
UNUSED, HIDDEN, ENDLESS = "nothing uses", "is tried first", "own pattern matches"


@pytest.fixture
def rules(tmp_path):
    def rules(text):
        path = tmp_path / "my.rules"
        path.write_text(f"dialect onnx\n{text}\n")
        return path

    return rules


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("rule a { Softmax(x) {axis} => x }", UNUSED),
        ("rule a { Relu(x) let n = x.rank => x }", UNUSED),
        ("rule a { Conv(x, _) {..rest} => x }", UNUSED),
        ("fn f(a, b) = a", UNUSED),
        ("pattern P(x) { Sub(x, y) }", UNUSED),
        ("rule a { Sub(x, _y) => x }", None),
        ("rule a { Sub(y, Mul(x, x)) => y }", None),
        ("rule a { (y, mask) = Dropout(x) => (x, none) }", None),
        ("rule a { Relu(x) => x } rule b { Relu(Neg(x)) => x }", HIDDEN),
        ("rule b { Relu(Neg(x)) => x } rule a priority 1 { unary(x) {..} => x }", HIDDEN),
        ("rule a { Softmax(x) {..} => x } rule b { Softmax(x) {axis: 0} => x }", HIDDEN),
        ("rule a { Mul(x, const _) => x } rule b { Mul(1, x) => x }", HIDDEN),
        ("rule a { Relu(x) if x.rank > 1 => x } rule b { Relu(x) if x.rank > 1 => Abs(x) }", HIDDEN),
        ("rule b { Relu(Neg(x)) => x } rule a { Relu(x) => x }", None),
        ("rule a { Relu(x) if x.rank > 1 => x } rule b { Relu(Neg(x)) => x }", None),
        ("rule a { Softmax(x) => x } rule b { Softmax(x) {axis: 0} => x }", None),
        ("rule a { Relu(Neg(x)) => x } rule b { Relu(shared Neg(x)) => x }", None),
        ("rule a { Relu(x) => Gelu(x) } rule b { Relu(x) => Abs(x) }", None),
        ("rule a rounds { Relu(x) => x } rule b { Relu(x) => Abs(x) }", None),
        ("rule a { Add(x, y) => Add(y, x) }", ENDLESS),
        ("rule a { Relu(x) let y = Relu(x) => Neg(y) }", ENDLESS),
        ("rule a { y = Relu | Abs(x) => y.op(Neg(x)) }", ENDLESS),
        ("rule a { Mul(x, const c) => Mul(const(Neg(c)), Neg(x)) }", ENDLESS),
        ("rule a { Relu(Relu(x)) => Relu(x) }", None),
        ("rule a { Add(x, y) if x.rank < y.rank => Add(y, x) }", None),
        ("rule a { Softmax(x) {axis: 1} => Softmax(x) {axis: -1} }", None),
        ("rule a { Softmax(x) => Softmax(x) {axis: 1} }", None),
        ("rule a { Clip(x) => Clip(x, 0) }", None),
    ],
)
def test_check_warns(text, warning, regraft, rules):
    done = regraft("check", rules(text))
    found = re.findall(r"warning: (.*)", done.stderr)
    assert done.returncode == 0, done.stderr
    assert [warning in message for message in found if warning] == [True] if warning else found == []


def test_shipped_rules_have_no_warning(regraft):
    assert regraft("check", *SHIPPED).stderr == ""


DROP = "rule drop { Neg(Neg(x)) => x }\n"
GIVEN = "given (x: f32[2]) { Relu(Abs(Neg(Neg(x)))) }"


def test_a_failure_shows_a_diff(regraft, rules):
    done = regraft("test", rules(f'{DROP}test "t" fires drop {{ {GIVEN} expect {{ Relu(Exp(Abs(x))) }} }}'))
    assert done.returncode == 1
    assert "  abs1 = Abs(x)\n- exp1 = Exp(abs1)\n- Relu(exp1)\n+ Relu(abs1)\n" in done.stdout


def test_a_rule_that_does_not_fire_is_explained_and_listed(regraft, rules):
    text = f'{DROP}test "t" fires drop {{ given (x: f32[2]) {{ Neg(Abs(x)) }} expect {{ x }} }}'
    printed = regraft("test", rules(text)).stdout
    assert "the node here is Abs" in printed
    assert "my.rules:2: no test fires drop" in printed


def test_only_unfired_rules_are_listed(regraft, rules):
    text = f"""{DROP}rule idle {{ Exp(x) => x }}
        test "t" fires drop {{ {GIVEN} expect {{ Relu(Abs(x)) }} }}
        test "u" keeps idle {{ {GIVEN} }}"""
    done = regraft("test", rules(text))
    assert (re.findall(r"no test fires (\w+)", done.stdout), done.returncode) == (["idle"], 0)


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_update_changes_only_wrong_expectations(mark, newline, regraft, tmp_path):
    def text(first):
        tests = [
            f"fires drop {{ {GIVEN} expect {first} }}",
            f"fires drop {{ {GIVEN} expect {{Relu( Abs(x) )}} }}  # caf\u00e9",
            f"keeps drop {{ {GIVEN} }}",
        ]
        lines = f"{mark}dialect onnx\n{DROP}" + "".join(f'test "t" {test}\n' for test in tests)
        return lines.replace("\n", newline).encode()

    (tmp_path / "real.rules").write_bytes(text("{ ? }"))
    link = tmp_path / "link.rules"
    link.symlink_to("real.rules")
    assert regraft("test", link, "--update").stdout.endswith("2 passed, 1 failed\n")
    assert link.is_symlink()
    assert link.read_bytes() == text("{\n    abs1 = Abs(x)\n    Relu(abs1)\n  }")


def without_expectations(text):
    while found := re.search(r"\bexpect \{(?! \? \})", text):
        end, depth = found.end(), 1
        while depth:
            depth += {"{": 1, "}": -1}.get(text[end], 0)
            end += 1
        text = f"{text[: found.start()]}expect {{ ? }}{text[end:]}"
    return text


def test_update_can_spell_every_shipped_expectation(regraft, tmp_path):
    files = [tmp_path / f"{number}.rules" for number in range(len(SHIPPED))]
    for file, source in zip(files, SHIPPED):
        file.write_text(without_expectations(source.read_text()))
    blanks = sum(file.read_text().count("expect { ? }") for file in files)
    done = regraft("test", "--update", *files)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count(" updated\n") == blanks > 100


@pytest.mark.parametrize(
    ("declaration", "setting", "condition"),
    [
        ("p = 1", None, "p == 1"),
        ("p = 1", "-3", "p == -3"),
        ("p = 0.5", "2", "p / 4 == 0.5"),
        ("p = false", "true", "p"),
        ("p = f16", "f32", "x.type == p"),
        ('p = "a"', 'a "b" = c', r'p == "a \"b\" = c"'),
        ('p = "a"', '"b"', 'p == "b"'),
        ("p: [int] = []", "[8, 8]", "x.shape[2:] == p"),
    ],
)
def test_a_parameter_takes_its_setting(declaration, setting, condition, regraft, rules):
    flags = ["--rules", rules(f"param {declaration}"), *(["--set", f"p={setting}"] if setting else [])]
    done = regraft("match", f"Pad(x) where {condition}", THREE_PADS, "--json", *flags)
    assert json.loads(done.stdout)[0]["node"] == "pad1"


@pytest.mark.parametrize(
    ("text", "setting", "status", "complaint"),
    [
        ("param limit = 1", "limt=2", 1, "did you mean `limit`"),
        ("param limit = 1", "limit=2.5", 1, "expected `int`, not `float`"),
        ("param limit = 1", "limit=", 1, "expected an expression"),
        ("param limit = 1", "limit", 2, "NAME=VALUE"),
        ("param limit = limit", "limit=1", 1, "depends on itself"),
        ("param limit = opset", "limit=1", 1, "a parameter is a number"),
        ("param limit = 1 fn f(x) = limit(x)", "limit=1", 1, "cannot be called"),
    ],
)
def test_a_bad_parameter_is_refused(text, setting, status, complaint, regraft, rules, tmp_path):
    done = regraft("run", THREE_PADS, "-o", tmp_path / "out.onnx", "--rules", rules(text), "--set", setting)
    assert done.returncode == status
    assert complaint in done.stderr


@pytest.mark.parametrize(
    ("pattern", "flags", "complaint"),
    [
        ("Pad", [], "my.rules:2 forbids `Pad`, which is left at Pad pad3\n"),
        ("Pad(x, pads)", ["--pipeline", "none"], "Pad pad1, Pad pad2, Pad pad3\n"),
        ("Pad", ["--only"], "Pad pad1, Pad pad2, Pad pad3\n"),
        ("Conv(x) {strides} where any(strides > 1)", [], "Conv conv2\n"),
        ("Conv(x) where not proven(x.shape[0] == 1)", [], "Conv conv1"),
        ("Conv(x) where not proven(x.shape[0] == 1)", ["--input-shape", "image:1,1,8,8"], None),
        ('Pad() {mode: "constant"}', [], None),
        ("Pad", ["--stop-after", "1"], None),
    ],
)
def test_forbid(pattern, flags, complaint, regraft, rules, tmp_path):
    done = regraft("run", THREE_PADS, "-o", tmp_path / "out.onnx", "--rules", rules(f"forbid {pattern}"), *flags)
    assert done.returncode == (1 if complaint else 0)
    assert (tmp_path / "out.onnx").exists() == (complaint is None)
    assert (complaint or "") in done.stderr


def test_forbid_does_not_pass_a_node_that_it_cannot_see(regraft, rules, tmp_path):
    source = tmp_path / "future.graph"
    source.write_text(THREE_PADS.read_text().replace("opset 17", "opset 999"))
    done = regraft("run", source, "-o", tmp_path / "out.onnx", "--rules", rules("forbid Pad"))
    assert done.returncode == 1
    assert "cannot be ruled out" in done.stderr
