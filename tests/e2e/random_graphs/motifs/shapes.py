"""Arithmetic on sizes, and the operators that take its results as shapes, bounds and amounts."""

from onnx import numpy_helper

from ..builder import Builder
from ..values import F32, I32, I64, INT64_MAX, NUMBERS, Dim, Value, random_array
from .arithmetic import either_way
from .indexing import resized
from .registry import motif


def size(g: Builder, x: Value, axis: int) -> Value:
    """The size of one axis as a scalar, in one of the ways that exporters ask for it."""
    if g.chance(0.7):
        return g.op("Gather", g.op("Shape", x), indices=g.spelled(axis, x.rank), axis=g.one_of(None, 0))
    return g.op("Squeeze", sizes(g, x, axis, axis + 1), axes=g.one_of([0], None))


def sizes(g: Builder, x: Value, start: int, end: int) -> Value:
    first = g.spelled(start, x.rank) if start < x.rank else start
    last = g.spelled(end, x.rank) if end < x.rank else g.one_of(end, INT64_MAX)
    if g.opset >= 15 and g.chance(0.4):
        return g.op("Shape", x, start=first, end=last)
    if g.chance(0.3):
        return g.op("Gather", g.op("Shape", x), indices=list(range(start, end)))
    return g.op("Slice", g.op("Shape", x), starts=[first], ends=[last], axes=g.one_of(None, [0]))


def vector(g: Builder, *entries: Value | int) -> Value:
    parts = []
    for entry in entries:
        if isinstance(entry, int):
            entry = g.constant(g.one_of(entry, [entry]))
        if entry.rank == 0:
            entry = g.op("Unsqueeze", entry, axes=[0]) if g.chance(0.8) else g.op("Reshape", entry, shape=[-1])
        parts.append(entry)
    return parts[0] if len(parts) == 1 and g.chance(0.7) else g.op("Concat", *parts, axis=0)


def expression(g: Builder, x: Value, depth: int = 2) -> Value:
    """A small integer computed from x's sizes. It may be negative, where Div and Mod differ from flooring."""
    if depth == 0 or g.chance(0.25):
        return size(g, x, g.between(0, x.rank - 1))
    a = expression(g, x, depth - 1)
    match g.between(0, 8):
        case 0:
            return g.op("Div", a, g.constant(g.one_of(1, 2, 2, 3, -2)))
        case 1:
            return g.op("Mod", a, g.constant(g.one_of(2, 3, -3)), fmod=g.mostly(None, 1))
        case 2:
            return g.cast(g.cast(a, g.one_of(I32, I64, F32)), I64)
        case 3:
            return g.op(g.one_of("Neg", "Abs"), a)
        case 4:
            return g.op("Where", predicate(g, x), a, g.constant(g.between(0, 2)))
    b = expression(g, x, depth - 1) if g.chance(0.4) else g.constant(g.between(-1, 3))
    return either_way(g, g.one_of("Add", "Sub", "Sub", "Mul", "Min", "Max"), a, b)


def predicate(g: Builder, x: Value) -> Value:
    other = g.constant(g.between(-1, 3)) if g.chance(0.7) else expression(g, x, 0)
    return either_way(g, g.one_of("Equal", "Equal", "Less", "Greater"), expression(g, x, 1), other)


def unknown(rank: int) -> list[Dim]:
    return [None] * rank


def group_size(g: Builder, x: Value, start: int, end: int) -> Value | int:
    if end - start > 1 and g.chance(0.3):
        return g.op("ReduceProd", sizes(g, x, start, end), keepdims=g.between(0, 1))
    if end - start == 1 and isinstance(dim := x.shape[start], int) and g.chance(0.4):
        return dim
    total = size(g, x, start)
    for axis in range(start + 1, end):
        total = either_way(g, "Mul", total, size(g, x, axis))
    return total


def computed_reshape(g: Builder, x: Value, measured: Value) -> Value:
    """Merges, splits and reorders the axes of x, by the sizes of `measured`."""
    entries: list[Value | int] = []
    start = 0
    while start < x.rank:
        end = min(x.rank, start + g.one_of(1, 1, 1, 2, 3))
        copies = end - start == 1 and start == len(entries) and g.chance(0.15)
        entry = 0 if copies else group_size(g, measured, start, end)
        if isinstance(entry, Value) and isinstance(dim := x.shape[start], int) and dim % 2 == 0 and g.chance(0.5):
            entries += [g.op("Div", entry, g.constant(2)), 2]
        else:
            entries += [entry, 1] if g.chance(0.1) else [entry]
        start = end
    if 0 not in entries and g.chance(0.25):
        g.random.shuffle(entries)
    if g.chance(0.4):
        entries[g.between(0, len(entries) - 1)] = -1
    allowzero = g.one_of(None, None, 1) if g.opset >= 14 and 0 not in entries else None
    return g.op("Reshape", x, vector(g, *entries), allowzero=allowzero, like=unknown(len(entries)))


def dynamic(g: Builder) -> Value:
    """A value with, more often than not, a size that is not static."""
    if g.chance(0.6):
        return g.pick(NUMBERS)
    shape: list[Dim] = [g.one_of("N", "M", g.dim(), g.dim()) for _ in range(g.between(1, 4))]
    return g.input(g.one_of(*NUMBERS), shape)


@motif(10)
def reshape_by_sizes(g: Builder) -> Value:
    x = dynamic(g)
    y = computed_reshape(g, g.op("Neg", x) if g.chance(0.3) else x, g.mostly(x, g.like(x)) if all(x.shape) else x)
    match g.between(0, 4):
        case 0:
            return computed_reshape(g, y, y)
        case 1:
            entries = [size(g, x, axis) for axis in range(x.rank)]
            return g.op("Reshape", g.op("Abs", y), vector(g, *entries), like=unknown(x.rank))
    return y


@motif(4)
def sizes_as_data(g: Builder) -> Value:
    """Makes what was inferred about any earlier value visible in the outputs."""
    x = dynamic(g)
    match g.between(0, 5):
        case 0:
            return g.op(g.one_of("Shape", "Shape", "Size"), x)
        case 1:
            return predicate(g, x)
        case 2:
            return either_way(g, "Add", x, g.cast(expression(g, x), x.dtype))
    return vector(g, *(expression(g, x, 3) for _ in range(g.between(1, 2))))


@motif(4)
def expand_by_sizes(g: Builder) -> Value:
    x = dynamic(g)
    source = x if g.chance(0.4) else g.input(x.dtype, [g.one_of(1, dim or 1) for dim in x.shape])
    torch_style = g.chance(0.6)
    entries = [g.one_of(1, -1 if torch_style else 1) if g.chance(0.3) else size(g, x, axis) for axis in range(x.rank)]
    entries[:0] = [expression(g, x, 0)] if g.chance(0.2) else []
    shape = vector(g, *entries)
    if torch_style:  # PyTorch turns each -1, "keep this size", into the 1 that Expand wants.
        shape = g.op("Reshape", shape, shape=[-1])
        one = numpy_helper.from_array(I64.type([1]))
        ones = g.op("ConstantOfShape", g.op("Shape", shape), value=one, like=[len(entries)])
        shape = g.op("Where", g.op("Equal", shape, g.op("Mul", ones, g.constant(-1))), ones, shape)
    return g.op("Expand", source, shape, like=unknown(len(entries)))


@motif(4)
def slice_by_sizes(g: Builder) -> Value:
    x = dynamic(g)
    axis = g.between(0, x.rank - 1)
    end = size(g, x, axis) if g.chance(0.5) else expression(g, x)
    start = g.mostly(0, 1) if g.chance(0.7) else expression(g, x)
    if g.chance(0.25):  # A table of positions, cut to the length of the input.
        x, axis = g.weights(x.dtype, [1, g.one_of(2, 8)]), 1
    steps = g.mostly(None, [1], [2], [-1])
    like = resized(x, axis, None)
    return g.op("Slice", x, vector(g, start), vector(g, end), axes=[axis], steps=steps, like=like)


@motif(3)
def range_of_size(g: Builder) -> Value:
    x = dynamic(g)
    axis = g.between(0, x.rank - 1)
    if g.chance(0.5):
        steps = g.op("Range", g.constant(g.mostly(0, 1)), size(g, x, axis), g.constant(g.mostly(1, 2)), like=[None])
        return g.op("Gather", x, steps, axis=axis) if g.chance(0.5) else steps
    return g.op("Range", expression(g, x, 1), expression(g, x), g.constant(g.one_of(1, 1, 2, -1)), like=[None])


@motif(3)
def fill_by_sizes(g: Builder) -> Value:
    x = dynamic(g)
    fill = g.one_of(x.dtype.type([0]), x.dtype.type([1]), random_array(g.arrays, x.dtype, [1]))
    start = g.mostly(0, g.between(0, x.rank - 1))
    shape = sizes(g, x, start, x.rank) if start else g.op("Shape", x)
    filled = g.op("ConstantOfShape", shape, value=numpy_helper.from_array(fill), like=x.shape[start:])
    if g.chance(0.2):
        return g.cast(filled, g.one_of(*NUMBERS))
    return either_way(g, g.one_of("Add", "Mul", "Sub"), filled, g.mostly(x, g.weights(x.dtype, [])))


@motif(2)
def pad_or_tile_by_sizes(g: Builder) -> Value:
    x = dynamic(g)
    amount = g.op("Mod", expression(g, x, 1), g.constant(g.between(1, 3)))
    if g.chance(0.4):
        return g.op("Tile", x, vector(g, amount, *[1] * (x.rank - 1)), like=resized(x, 0, None))
    return g.op("Pad", x, vector(g, *[0] * (2 * x.rank - 1), amount), like=resized(x, -1, None))
