"""Slice, Gather, Concat, Split, ScatterND and sequences."""

from itertools import accumulate, pairwise

from ..builder import Builder
from ..values import I32, I64, INT64_MAX, Dim, Value, require
from .registry import motif


def resized(x: Value, axis: int, size: Dim) -> list[Dim]:
    shape = list(x.shape)
    shape[axis] = size
    return shape


def random_slice(g: Builder, x: Value) -> Value:
    axes = g.axes(x.rank)
    steps = [g.mostly(1, 2, -1, -2) if g.opset >= 10 else 1 for _ in axes]
    starts, ends = [], []
    for axis, step in zip(axes, steps):
        size = x.shape[axis]
        if step > 0:
            starts.append(g.one_of(0, 0, 0, 1, 1, -2, -100))
            ends.append(g.one_of(INT64_MAX, INT64_MAX, 2**31 - 1, 3, -1, size if isinstance(size, int) else 4))
        else:
            starts.append(g.one_of(-1, -1, 2, INT64_MAX))
            ends.append(g.one_of(-INT64_MAX, -INT64_MAX, 0, -100))
    plain = set(steps) == {1} and (g.opset < 10 or g.chance(0.5))
    shape = [None if {axis, axis - x.rank} & set(axes) else dim for axis, dim in enumerate(x.shape)]
    like = None if all(isinstance(x.shape[axis], int) for axis in axes) else shape
    implicit = axes == list(range(len(axes))) and g.chance(0.5)
    return g.op(
        "Slice", x, starts=starts, ends=ends, axes=None if implicit else axes, steps=None if plain else steps, like=like
    )


def partition(g: Builder, size: int) -> list[int]:
    cuts = sorted(g.random.sample(range(1, size), g.between(1, min(size - 1, 2))))
    return [end - start for start, end in pairwise([0, *cuts, size])]


def rejoined(g: Builder, parts: list[Value], axis: int) -> list[Value]:
    if g.chance(0.5):
        return parts
    # ONNX Runtime does not check an empty part's shape, so another axis is tried only where inference does.
    if all(isinstance(dim, int) for part in parts for dim in part.shape):
        axis = g.mostly(axis, g.axis(parts[0].rank))
    return [g.op("Concat", *g.mostly(parts, parts[::-1], parts[1:] or parts), axis=axis)]


def concat(g: Builder, x: Value, axis: int) -> tuple[Value, list[Value]]:
    parts = [x]
    for _ in range(g.one_of(0, 1, 1, 2, 3)):
        shape = resized(x, axis, g.one_of(0, 1, 2, g.dim()))
        sizes = [dim for dim in shape if isinstance(dim, int)]
        constant = len(sizes) == x.rank and g.chance(0.5)
        parts.insert(g.between(0, len(parts)), g.weights(x.dtype, sizes) if constant else g.input(x.dtype, shape))
    return g.op("Concat", *parts, axis=axis), parts


@motif(4)
def slice_chain(g: Builder) -> Value:
    x = g.pick()
    for _ in range(g.between(1, 3)):
        x = random_slice(g, x)
    return x


@motif(3)
def sibling_slices(g: Builder) -> list[Value]:
    x = g.pick()
    axis = g.axis(x.rank)
    size = dim if isinstance(dim := x.shape[axis], int) else 4
    bounds = [0, *accumulate(partition(g, size))]
    bounds[-1] = g.one_of(size, INT64_MAX, g.mostly(size, size - 1))
    spans = [(start + g.one_of(*[0] * 12, 1), end) for start, end in pairwise(bounds)]
    if g.chance(0.2):
        g.random.shuffle(spans)
    return rejoined(g, [g.op("Slice", x, starts=[start], ends=[end], axes=[axis]) for start, end in spans], axis)


@motif(2)
def sibling_gathers(g: Builder) -> list[Value]:
    x = g.pick()
    axis = g.axis(x.rank)
    size, as_list = x.size(axis), g.chance(0.4)
    require(1 <= size <= 4)
    indices = [g.spelled(index, size) for index in g.mostly(range(size), range(1, size), [0] * size)]
    return [g.op("Gather", x, indices=[index] if as_list else index, axis=axis) for index in indices]


@motif(3)
def gather_chain(g: Builder) -> Value:
    x = g.pick()
    if g.chance(0.2):
        x = g.op(g.one_of("Transpose", "Identity"), x)
    for _ in range(g.between(1, 2)):
        axis = g.axis(x.rank)
        size = dim if isinstance(dim := x.shape[axis], int) else 2
        index = g.spelled(g.between(0, size - 1), size)
        indices = g.one_of(index, index, [index], list(range(size)), list(range(1, size)), g.permutation(size))
        x = g.op("Gather", x, g.constant(indices, g.mostly(I64, I32)), axis=axis)
        if isinstance(indices, int) and g.chance(0.4):
            x = g.op("Unsqueeze", x, axes=[g.mostly(axis, 0)])
    return x


@motif(4)
def concat_chain(g: Builder) -> Value | list[Value]:
    x = g.pick()
    axis = g.axis(x.rank)
    y, parts = concat(g, x, axis)
    match g.between(0, 5):
        case 0 | 1:
            return concat(g, y, g.mostly(axis, g.axis(x.rank)))[0]
        case 2:
            sizes = [part.size(axis) for part in parts]
            return g.node("Split", y, split=g.mostly(sizes, sizes[::-1]), axis=axis, results=len(parts))
        case 3:
            start = g.one_of(0, parts[0].size(axis))
            return g.op("Slice", y, starts=[start], ends=[start + parts[-1 if start else 0].size(axis)], axes=[axis])
        case 4:
            return g.op("Gather", y, indices=g.between(0, y.size(axis) - 1), axis=axis)
    return y


@motif(2)
def split(g: Builder) -> list[Value]:
    x = g.pick()
    axis = g.axis(x.rank)
    if g.chance(0.3):
        count = g.between(1, 2)
        require(g.opset >= 18 or not isinstance(x.shape[axis], int) or x.size(axis) % count == 0)
        parts = g.node("Split", x, axis=axis, results=count, num_outputs=count if g.opset >= 18 else None)
    else:
        sizes = g.mostly(partition(g, x.size(axis)), [x.size(axis)], [0, x.size(axis)])
        parts = g.node("Split", x, split=sizes, axis=axis, results=len(sizes))
    return rejoined(g, g.mostly(parts, parts[-1:]), axis)


@motif()
def scatter_rows(g: Builder) -> Value:
    x = g.pick()
    rows = g.mostly(list(range(x.size(0))), g.permutation(x.size(0)), [0])
    require(rows and x.size(0))
    updates = g.input(x.dtype, resized(x, 0, len(rows)))
    reduction = g.mostly(None, "add", "none") if x.dtype.kind == "i" else None
    return g.op("ScatterND", x, g.constant([[row] for row in rows]), updates, reduction=reduction)


@motif(2)
def sequence(g: Builder) -> Value | list[Value]:
    x = g.pick()
    axis = g.axis(x.rank)
    if g.chance(0.5):
        count, shape = g.between(1, 3), list(x.shape)
        require(None not in shape)
        items = g.op("SequenceConstruct", x, *(g.like(x) for _ in range(count - 1)))
        if g.chance(0.3):
            items, count = g.op("SequenceInsert", items, g.like(x), position=g.one_of(None, 0, -1)), count + 1
    else:
        sizes, keepdims = partition(g, x.size(axis)), g.between(0, 1)
        chunks, count = g.one_of((sizes, len(sizes)), (None, x.size(axis)), (2, (x.size(axis) + 1) // 2))
        shape = resized(x, axis, None)
        if chunks is None and not keepdims:
            del shape[axis]
        items = g.op("SplitToSequence", x, split=chunks, axis=axis, keepdims=None if chunks else keepdims, like=shape)
    if g.chance(0.15):
        return g.op("SequenceLength", items)
    if g.chance(0.35) and len(shape) == x.rank:
        stacks = int(None not in shape and g.chance(0.4))
        return g.op("ConcatFromSequence", items, axis=axis, new_axis=stacks, like=[None] * (x.rank + stacks))
    positions = g.one_of(range(count), [g.between(-count, count - 1)])
    return [g.op("SequenceAt", items, position=position, like=shape) for position in positions]


@motif()
def squeezed_slice(g: Builder) -> Value:
    x = g.pick()
    axis = g.axis(x.rank)
    start = g.between(0, x.size(axis) - 1)
    return g.op("Squeeze", g.op("Slice", x, starts=[start], ends=[start + 1], axes=[axis]), axes=[axis])
