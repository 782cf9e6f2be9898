"""Inferred types and shapes, held against the expected outputs of ONNX's operator tests."""

from collections import Counter

import onnx
from onnx import helper

from judges import conformance, judge

INDEX_TYPES = (onnx.TensorProto.INT32, onnx.TensorProto.INT64)


def with_hidden_outputs(case):
    """The case's model, with small operands as constants and its outputs read by an unknown operator."""
    model = onnx.load(case / "model.onnx")
    graph = model.graph
    stored = {tensor.name for tensor in graph.initializer}
    inputs = conformance.tensors(case, "input", [value for value in graph.input if value.name not in stored])
    expected = conformance.tensors(case, "output", list(graph.output))
    if inputs is None or expected is None:
        return None, None
    # The first input is the data. It stays unknown, so that the types come from inference and not from folding.
    known = [tensor for tensor in inputs[1:] if tensor.data_type in INDEX_TYPES or len(tensor.dims) <= 1]
    graph.initializer.extend(known)
    for value in [value for value in graph.input if value.name in {tensor.name for tensor in known}]:
        graph.input.remove(value)
    graph.node.append(helper.make_node("Sink", [value.name for value in graph.output], ["sunk"], domain="test"))
    del graph.output[:], graph.value_info[:]
    graph.output.append(helper.make_empty_tensor_value_info("sunk"))
    model.opset_import.append(helper.make_opsetid("test", 1))
    model.ir_version = max(model.ir_version, 4)
    return model, expected


def inferred_types(graph):
    types = {tensor.name: (tensor.data_type, list(tensor.dims)) for tensor in graph.initializer}
    for value in [*graph.input, *graph.value_info]:
        tensor = value.type.tensor_type
        sizes = [dim.dim_value if dim.HasField("dim_value") else None for dim in tensor.shape.dim]
        types[value.name] = (tensor.elem_type, sizes if tensor.HasField("shape") else None)
    (sink,) = (node for node in graph.node if node.op_type == "Sink")
    return [types.get(name, (0, None)) for name in sink.input]


def verdict(inferred, expected):
    (element, sizes), wanted = inferred, list(expected.dims)
    if (element, sizes) == (expected.data_type, wanted):
        return "exact"
    fits = sizes is None or (len(sizes) == len(wanted) and all(a in (None, b) for a, b in zip(sizes, wanted)))
    return "partial" if element in (0, expected.data_type) and fits else "wrong"


def test_inferred_types_agree_with_the_expected_outputs(regraft, tmp_path):
    source, result = tmp_path / "source.onnx", tmp_path / "result.onnx"
    verdicts, faults = Counter(), []
    for case in conformance.CASES:
        model, expected = with_hidden_outputs(case)
        if model is None:
            continue
        onnx.save(model, source)
        assert judge.optimize(regraft.path, source, result) is None, case.name
        for inferred, tensor in zip(inferred_types(onnx.load(result).graph), expected, strict=True):
            verdicts[verdict(inferred, tensor)] += 1
            if verdict(inferred, tensor) == "wrong":
                faults.append(f"{case.name}: {inferred} for {tensor.data_type} {tensor.dims}")
    print(verdicts)
    assert not faults, "\n".join(faults)
    assert verdicts["exact"] >= 0.9 * verdicts.total()
