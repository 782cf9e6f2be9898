"""Several operators that together reorder or repeat the positions on one axis."""

from ..builder import Builder
from ..values import INT64_MAX, NUMBERS, Value
from .registry import motif


@motif()
def cyclic_shift(g: Builder) -> Value:
    x = g.input(g.one_of(*NUMBERS), [g.dim(), g.mostly(5, g.dim()), g.mostly(32, 3)])
    cut, axis = g.one_of(-2, 1, 3), g.spelled(1, 3)
    spans = ((cut, INT64_MAX), (0, g.mostly(cut, 2)))
    return g.op("Concat", *(g.op("Slice", x, starts=[a], ends=[b], axes=[axis]) for a, b in spans), axis=axis)


@motif()
def channel_shuffle(g: Builder) -> Value:
    groups, length, width = (g.between(1, 3) for _ in range(3))
    x = g.input(g.one_of(*NUMBERS), [g.dim(), groups * length, width])
    grouped = g.op("Reshape", x, shape=[g.one_of(0, -1), groups, length, width])
    y = g.op("Transpose", grouped, perm=g.mostly([0, 2, 1, 3], [0, 1, 3, 2], [0, 3, 2, 1]))
    return g.op("Reshape", y, shape=[g.one_of(0, -1), groups * length, width])


@motif()
def repeated_heads(g: Builder) -> Value:
    count, copies, width = (g.between(1, 3) for _ in range(3))
    x = g.input(g.one_of(*NUMBERS), [g.dim(), count, width])
    axis = g.mostly(2, 1)
    y = g.op("Unsqueeze", x, axes=[g.spelled(axis, 4)])
    y = g.op("Expand", y, shape=[copies if position == axis else 1 for position in range(4)])
    return g.op("Reshape", y, shape=[g.one_of(0, -1), count * copies, width])
