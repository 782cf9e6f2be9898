"""Chains of operators that move or repeat elements, and Transposes around other operators."""

import math

from ..builder import Builder
from ..values import BOOL, FLOATS, NUMBERS, Value, require
from .arithmetic import either_way, reduce, unary, with_constant
from .indexing import random_slice
from .registry import motif


def factors(g: Builder, count: int) -> list[int]:
    shape = []
    for _ in range(g.between(0, 3)):
        shape.append(g.one_of(1, *(n for n in range(2, min(count, 12) + 1) if count % n == 0)))
        count //= shape[-1]
    return [*shape, count]


def reshape(g: Builder, x: Value) -> Value:
    """To a constant shape: some leading sizes are copied, and the rest regrouped."""
    copied = g.one_of(0, g.between(0, x.rank))
    rest = x.shape[copied:]
    sizes = [dim for dim in rest if isinstance(dim, int)]
    shape = sizes if g.chance(0.2) and sizes else factors(g, math.prod(sizes))
    if len(sizes) < len(rest):
        shape.insert(g.between(0, len(shape)), -1)
    elif g.chance(0.4):
        shape[g.between(0, len(shape) - 1)] = -1
    require(0 not in shape or (g.opset >= 14 and not copied and -1 not in shape))
    allowzero = 1 if g.opset >= 14 and not copied and (0 in shape or g.chance(0.3)) else None
    return g.op("Reshape", x, shape=[0] * copied + shape, allowzero=allowzero)


def squeeze(g: Builder, x: Value) -> Value:
    units = [axis for axis, dim in enumerate(x.shape) if dim == 1]
    if not units:
        return unsqueeze(g, x)
    axes = [g.spelled(axis, x.rank) for axis in g.random.sample(units, g.between(1, len(units)))]
    if g.opset < 11:  # ONNX's inference for Squeeze-1 needs them in order.
        axes.sort()
    return g.op("Squeeze", x, axes=g.mostly(axes, None))


def unsqueeze(g: Builder, x: Value) -> Value:
    rank = x.rank + g.mostly(1, 2)
    return g.op("Unsqueeze", x, axes=[g.spelled(axis, rank) for axis in g.random.sample(range(rank), rank - x.rank)])


def flatten(g: Builder, x: Value) -> Value:
    return g.op("Flatten", x, axis=g.mostly(g.axis(x.rank), None, x.rank))


def transpose(g: Builder, x: Value) -> Value:
    return g.op("Transpose", x, perm=g.mostly(g.permutation(x.rank), None, list(range(x.rank))))


def expand(g: Builder, x: Value) -> Value:
    return g.op("Expand", x, shape=g.broadcastable(x))


def tile(g: Builder, x: Value) -> Value:
    return g.op("Tile", x, repeats=[g.mostly(1, 2) for _ in x.shape])


def inverse(perm: list[int]) -> list[int]:
    return sorted(range(len(perm)), key=perm.__getitem__)


@motif(8)
def layout_chain(g: Builder) -> Value:
    x = g.pick()
    steps = (reshape, reshape, reshape, squeeze, squeeze, unsqueeze, unsqueeze, flatten, transpose, expand, tile, unary)
    step = g.one_of(*steps)
    for _ in range(g.between(1, 4)):
        x = step(g, x)
        step = g.one_of(step, g.one_of(*steps), g.one_of(*steps))
    return x


@motif(2)
def there_and_back(g: Builder) -> Value:
    x = g.pick()
    if g.chance(0.4):
        y = reshape(g, x)
        return g.op("Reshape", unary(g, y) if g.chance(0.6) else y, g.op("Shape", x), like=x.shape)
    axis = g.axis(x.rank + 1)
    y = g.op("Unsqueeze", x, axes=[axis])
    return g.op("Squeeze", unary(g, y) if g.chance(0.3) else y, axes=g.mostly([axis], None))


@motif(2)
def expanded_operand(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    small = g.one_of(g.input, g.weights)(x.dtype, g.broadcastable(x))
    wide = g.op("Expand", small, g.op("Shape", x), like=[None] * max(x.rank, small.rank))
    if g.chance(0.25):
        return g.op("Where", g.like(x, BOOL), *g.one_of((wide, x), (x, wide), (wide, small)))
    return either_way(g, g.one_of("Add", "Mul", "Sub"), wide, g.mostly(x, small))


def between_transposes(g: Builder, x: Value, y: Value, perm: list[int]) -> Value:
    """One operator on y, which is x transposed by `perm`."""
    match g.between(0, 10):
        case 0 | 1:
            other = g.op("Transpose", g.like(x), perm=g.mostly(perm, g.permutation(x.rank)))
            require(other.shape == y.shape and None not in y.shape)
            if g.chance(0.4):
                return g.op("Concat", y, other, axis=g.axis(y.rank))
            return either_way(g, g.one_of("Add", "Mul", "Sub", "Max"), y, other)
        case 2 | 3:
            return with_constant(g, y, g.broadcastable(y))
        case 4:
            return reduce(g, y, g.mostly(g.axes(y.rank), None), g.one_of(0, 1, None))
        case 5:
            return g.op(g.one_of("Softmax", "LogSoftmax"), y, axis=g.mostly(g.axis(y.rank), None))
        case 6:
            return random_slice(g, y)
        case 7:
            return g.op("Pad", y, pads=[g.between(0, 1) for _ in y.shape * 2])
        case 8:
            return g.cast(y, g.one_of(*NUMBERS)) if g.chance(0.5) else g.op("Clip", y, min=-1.0, max=1.0)
    return unary(g, y)


@motif(7)
def transposes_around(g: Builder) -> Value:
    x = g.pick(g.one_of(FLOATS, NUMBERS), (2, 3, 4))
    perm = g.permutation(x.rank)
    y = g.op("Transpose", x, perm=perm)
    for _ in range(g.one_of(0, 1, 1, 1, 2)):
        y = between_transposes(g, x, y, perm)
    if y.rank != x.rank or g.chance(0.15):
        return y
    return g.op("Transpose", y, perm=g.mostly(inverse(perm), perm, g.permutation(x.rank)))


@motif()
def pixel_shuffle(g: Builder) -> Value:
    channels, height, width = (g.between(1, 3) for _ in range(3))
    x = g.input(g.one_of(*FLOATS), [g.dim(), channels * 4, height, width])
    blocks, perm = g.one_of(([channels, 2, 2], [0, 1, 4, 2, 5, 3]), ([2, 2, channels], [0, 3, 4, 1, 5, 2]))
    y = g.op("Reshape", x, shape=[-1, *blocks, height, width])
    y = g.op("Transpose", y, perm=g.mostly(perm, [0, 1, 4, 3, 5, 2]))
    return g.op("Reshape", y, shape=[-1, channels, height * 2, width * 2])


@motif(2)
def transposes_around_view(g: Builder) -> Value:
    return transpose(g, g.one_of(squeeze, unsqueeze)(g, transpose(g, g.pick(ranks=(2, 3, 4)))))


@motif()
def view_before_broadcast(g: Builder) -> Value:
    x = g.pick(NUMBERS, (2, 3, 4))
    row = g.input(x.dtype, x.shape[g.between(1, x.rank - 1) :])
    view = g.op("Unsqueeze", row, axes=g.mostly([0], [row.rank], [0, 1]))
    return either_way(g, g.one_of("Add", "Mul"), view, x)
