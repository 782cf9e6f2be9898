"""ONNX models of millions of nodes, written as protobuf bytes, since onnx.helper would take minutes."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper


def field(number: int, payload: bytes) -> bytes:
    size, head = len(payload), [number << 3 | 2]
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + payload


def node(operator: str, *operands: str, to: str, **attributes: object) -> bytes:
    """A part of a GraphProto."""
    parts = [field(1, name.encode()) for name in operands]
    parts += [field(2, to.encode()), field(4, operator.encode())]
    parts += [field(5, helper.make_attribute(key, value).SerializeToString()) for key, value in attributes.items()]
    return field(1, b"".join(parts))


def constant(name: str, value: np.ndarray) -> bytes:
    """A part of a GraphProto."""
    return field(5, numpy_helper.from_array(value, name).SerializeToString())


def save(path: Path, parts: Iterable[bytes], inputs: list[onnx.ValueInfoProto], output: onnx.ValueInfoProto) -> None:
    model = helper.make_model(helper.make_graph([], "g", inputs, [output]), opset_imports=[helper.make_opsetid("", 17)])
    graph = b"".join(itertools.chain(parts, [model.graph.SerializeToString()]))
    model.ClearField("graph")
    path.write_bytes(model.SerializeToString() + field(7, graph))
