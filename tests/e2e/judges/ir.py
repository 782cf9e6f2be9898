"""Judges OpenVINO IR files, with OpenVINO as the outside reference. Take `ov` from here, and do not import it."""

import importlib
import sys
import tempfile
from collections import Counter
from filecmp import cmp
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from judges import judge

# The package loads its model converter if it can, and that sends usage statistics when it is imported.
WITHOUT_CONVERTER = "import sys; sys.modules['openvino.tools.ovc'] = None"
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
ov: Any = importlib.import_module("openvino")

core = ov.Core()


def parameter(shape: str | list[int], name: str = "x", kind: type = np.float32) -> Any:
    node = ov.opset13.parameter(ov.PartialShape(shape), kind, name=name)
    node.output(0).set_names({name})
    return node


def save(model: Any, path: Path, compress: bool = False) -> Path:
    ov.save_model(model, path, compress_to_fp16=compress)
    return path


def layer_counts(path: Path) -> Counter[str]:
    """Layers other than Parameter, Const and Result, bodies included."""
    types = (layer.attrib["type"] for layer in ElementTree.parse(path).iter("layer"))
    return Counter(name for name in types if name not in ("Parameter", "Const", "Result"))


def outputs(path: Path, feeds: list[Any]) -> list[list[np.ndarray]]:
    """A feed is a list of inputs, or a dictionary of them by name."""
    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}
    compiled = core.compile_model(core.read_model(path), "CPU", settings)
    return [list(compiled(feed).to_tuple()) for feed in feeds]


def interface(path: Path) -> list[list[tuple]]:
    """Order, names and element types of the inputs and outputs, and the inputs' shapes."""
    model = core.read_model(path)
    return [
        [(port.get_names(), str(port.get_element_type()), str(port.get_partial_shape())) for port in model.inputs],
        [(port.get_names(), str(port.get_element_type())) for port in model.outputs],
    ]


def is_same_graph(first: Path, second: Path) -> bool:
    """Whether OpenVINO, having read each, writes the same two files."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, path in (("a", first), ("b", second)):
            ov.serialize(core.read_model(path), Path(scratch, f"{name}.xml"))
        return all(cmp(Path(scratch, f"a.{end}"), Path(scratch, f"b.{end}"), shallow=False) for end in ("xml", "bin"))


def wrong_port(path: Path) -> str | None:
    """A layer of the main graph whose output port states a shape that OpenVINO's own inference rules out."""
    nodes = {node.get_friendly_name(): node for node in core.read_model(path).get_ops()}
    for layer in ElementTree.parse(path).iterfind("layers/layer"):
        for position, port in enumerate(layer.iterfind("output/port")):
            stated = [int(dim.text or "") for dim in port.iterfind("dim")]
            inferred = nodes[layer.attrib["name"]].get_output_partial_shape(position)
            if stated and not inferred.compatible(ov.PartialShape(stated)):
                return f"{layer.attrib['name']} states {stated}, not {inferred}"
    return None


def optimized(regraft: Path, source: Path, *flags: str | Path) -> Path:
    """The result of `regraft run`, once it has kept the interface, stated its shapes rightly and proved settled."""
    target = source.with_stem("optimized")
    assert judge.optimize(regraft, source, target, *flags) is None
    assert interface(target) == interface(source)
    assert wrong_port(target) is None
    assert judge.optimize(regraft, target, again := source.with_stem("again"), *flags) is None
    assert layer_counts(again) == layer_counts(target)
    return target
