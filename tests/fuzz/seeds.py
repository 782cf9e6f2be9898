"""Makes each fuzz target's first inputs and its dictionary, from this project's own cases, rules and sources."""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import onnx
import onnx.parser

from judges import ir
from random_graphs.generate import generate

ROOT = Path(__file__).resolve().parents[2]
# The folders whose string literals are the words that a target's reader knows.
SOURCES = {
    "rules": ["grammar", "engine/language", "engine/native/kernels"],
    "onnx": ["engine/formats/onnx"],
    "ir": ["engine/formats/openvino"],
    "yaml": ["engine/formats/document", "engine/formats/yaml", "engine/tensor"],
    "text": ["engine/formats/document", "engine/formats/text", "engine/tensor"],
}
EDGES = [-1, 0, 65, 2**31 - 1, 2**32, 2**56, 2**63 - 1, -(2**63)]
DEFINITION = re.compile(r"^(?=[a-z])", re.M)
DEFINED = re.compile(r"(?:rule|pattern|fact|fn|op|trait|param) ([\w.| ]*?) *(?:[({=:\n]|priority|rounds|grows)")
WORD = re.compile(r"[A-Za-z_]\w*(?:\.[a-z]\w*)*(?:\.[A-Z]\w*)|\w+")


def onnx_models(random_count: int) -> Iterator[onnx.ModelProto]:
    for path in sorted([*ROOT.glob("tests/e2e/cases/*/*.onnxtxt"), *ROOT.glob("examples/*.onnxtxt")]):
        yield onnx.parser.parse_model(path.read_text())
    yield from (generate(seed).model for seed in range(random_count))


def ir_pairs(models: Iterable[onnx.ModelProto], folder: Path) -> Iterator[Path]:
    """Those that OpenVINO can convert. Each pair replaces the one before."""
    for model in models:
        try:
            converted = ir.core.read_model(model.SerializeToString())
        except RuntimeError:
            continue
        yield ir.save(converted, folder / "in.xml")


def joined(model: Path, weights: Path) -> bytes:
    return model.read_bytes() + (b"\0" + weights.read_bytes() if weights.exists() else b"")


def graph_files(regraft: Path, model: Path, extension: str) -> Iterator[bytes]:
    """The model whole, and as people would write it, without what only its format needs."""
    with tempfile.TemporaryDirectory() as name:
        shown, target = Path(name, "shown.graph"), Path(name, f"in.{extension}")
        shown.write_bytes(subprocess.check_output([regraft, "show", model]))
        for source in (shown, model):
            command: list[str | Path] = [regraft, "run", source, "-o", target, "--pipeline", "none"]
            # `show` leaves large tensors out.
            if subprocess.run(command, capture_output=True, check=False).returncode == 0:
                data = target.with_name(f"{target.name}.data")
                yield joined(target, data).replace(data.name.encode(), b"in.data")


def definitions(path: Path) -> list[str]:
    return DEFINITION.split(re.sub(r"^ *#.*\n", "", path.read_text(), flags=re.M))


def by_name(paths: Iterable[Path]) -> dict[str, list[str]]:
    """An operator has several declarations. Of other names, the last file's holds."""
    found: dict[str, list[str]] = {}
    for text in (text for path in paths for text in definitions(path)):
        if text.startswith("upgrade"):
            found |= {name: [text] for name in re.findall(r"rule (\w+)", text)}
        elif match := DEFINED.match(text):
            for name in match[1].split(" | "):
                found[name] = [*found.get(name, []), text] if text.startswith("op") else [text]
    return found


def rule_texts() -> Iterator[bytes]:
    """For each test of a rule, one file with all the definitions that it needs."""
    for path in sorted(ROOT.glob("rules/**/*.rules")):
        dialect = re.search(r"^dialect (\w+)", path.read_text(), re.M)
        if not dialect:
            continue
        around = sorted([*ROOT.glob("rules/common/*.rules"), *ROOT.glob(f"rules/{dialect[1]}/**/*.rules")])
        known = by_name([*(other for other in around if other != path), path])
        newest = [text for other in around for text in definitions(other) if text.startswith("newest")]
        for test in (text for text in definitions(path) if text.startswith("test")):
            parts = [test]
            for part in parts:  # It grows.
                words = WORD.findall(re.sub(r'".*?"|@\w+', "", part))
                parts += dict.fromkeys(text for word in words for text in known.get(word, []) if text not in parts)
            yield "".join([f"{dialect[0]}\n", *newest, *parts]).encode()


def inputs(target: str, regraft: Path, random_count: int) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if target == "rules":
            yield from rule_texts()
        elif target == "onnx":
            yield from (model.SerializeToString() for model in onnx_models(random_count))
        elif target == "ir":
            yield from (joined(xml, xml.with_suffix(".bin")) for xml in ir_pairs(onnx_models(random_count), folder))
        else:
            extensions = ["graph"] if target == "text" else ["yaml", "json"]
            for number, path in enumerate(models_of_all_dialects(folder, random_count)):
                yield from graph_files(regraft, path, extensions[number % len(extensions)])


def models_of_all_dialects(folder: Path, random_count: int) -> Iterator[Path]:
    yield from sorted([*ROOT.glob("examples/*.graph"), *ROOT.glob("rules/examples/*.graph")])
    yield from sorted(ROOT.glob("rules/examples/*.yaml"))
    for model in onnx_models(random_count):
        onnx.save(model, folder / "in.onnx")
        yield folder / "in.onnx"
    yield from ir_pairs(onnx_models(0), folder)


def dictionary(target: str) -> str:
    """In libFuzzer's format: the reader's words, the names of operators and attributes, and numbers at the edges."""
    sources = (path.read_text() for folder in SOURCES[target] for path in (ROOT / folder).glob("*.?pp"))
    words = {word.encode() for text in sources for word in re.findall(r'"([^"\\\s/]{2,24})"', text)}
    if target != "rules":
        for path in ROOT.glob(f"rules/{'openvino' if target == 'ir' else 'onnx'}/operators/*.rules"):
            words |= set(re.findall(rb"\b[A-Z]\w+(?=\(| \|)|\b\w+(?=\??: )", path.read_bytes()))
    if target == "onnx":
        words = {bytes([len(word)]) + word for word in words}
        words |= {number.to_bytes(8, "little", signed=True) for number in EDGES}
    else:
        words |= {str(number).encode() for number in EDGES}
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words))
