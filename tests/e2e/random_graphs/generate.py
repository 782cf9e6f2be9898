"""Grows one model, and the inputs to try it on, from a seed."""

import itertools
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper

from judges import judge

from .builder import UNNAMED, Builder
from .motifs import MOTIFS
from .values import Value, random_array

MOST_FEEDS = 12


@dataclass
class Sample:
    model: onnx.ModelProto
    feeds: list[judge.Feed]
    # For each output, how far rounding may move it. Zero asks for equality.
    tolerances: list[float]


def grow(g: Builder) -> list[Value]:
    """Adds a few motifs, and returns the graph's outputs."""
    results: list[Value] = []
    for _ in range(g.between(1, 5)):
        while not (made := g.attempt(g.one_of(*MOTIFS))):
            pass
        g.scope.values += made
        results += made
    read = names_read(g)
    computed = {name for node in g.scope.nodes for name in node.output}
    values = dict.fromkeys(value for value in g.scope.values if value.name in computed)
    return [value for value in values if value.name not in read or g.chance(0.2)] or results[-1:]


def names_read(g: Builder) -> set[str]:
    return {name for node in judge.nodes(onnx.GraphProto(node=g.scope.nodes)) for name in node.input}


def size_assignments(g: Builder) -> list[dict[str, int]]:
    """Each symbol at 0, at 1 and at a larger size, in all combinations or a sample of them."""
    symbols = sorted({dim for value in g.inputs for dim in value.shape if isinstance(dim, str)})
    choices = [[1, g.between(2, 7), *([] if symbol in g.nonempty_symbols else [0])] for symbol in symbols]
    if 3 ** len(symbols) <= MOST_FEEDS:
        rows = list(itertools.product(*choices))
    else:
        rows = [tuple(g.one_of(*sizes) for sizes in choices) for _ in range(MOST_FEEDS - 2)]
    return [dict(zip(symbols, row)) for row in [(4,) * len(symbols), *rows, (1,) * len(symbols)]]


def make_feed(g: Builder, sizes: dict[str, int], non_finite: bool) -> judge.Feed:
    feed = {}
    for value in g.inputs:
        shape = [dim if isinstance(dim, int) else sizes[str(dim)] for dim in value.shape]
        feed[value.name] = array = random_array(g.arrays, value.dtype, shape)
        if value.dtype.kind == "f" and array.size:
            array.flat[g.between(0, array.size - 1)] = g.one_of(np.nan, np.inf, -np.inf) if non_finite else 0
    return feed


def input_declaration(value: Value) -> onnx.ValueInfoProto:
    shape = [None if isinstance(dim, str) and dim.startswith(UNNAMED) else dim for dim in value.shape]
    return helper.make_value_info(value.name, value.type(shape))


def generate(seed: int) -> Sample:
    g = Builder(seed)
    outputs = grow(g)
    read = names_read(g)
    g.inputs = [value for value in g.inputs if value.name in read]
    opsets = [helper.make_opsetid("", g.opset)]
    graph = g.graph(f"seed_{seed}", [input_declaration(value) for value in g.inputs], outputs)
    model = helper.make_model(graph, opset_imports=opsets, ir_version=helper.find_min_ir_version_for(opsets))
    assignments = size_assignments(g)
    feeds = [make_feed(g, sizes, non_finite=False) for sizes in assignments]
    if g.takes_nan:
        feeds.append(make_feed(g, assignments[0], non_finite=True))
    tolerance = 3e-2 if g.has_float16 else 5e-4
    return Sample(model, feeds, [0 if value.exact else tolerance for value in outputs])
