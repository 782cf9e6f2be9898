"""The parts of an attention layer: projections into heads, scaled scores and rotary embeddings."""

from ..builder import Builder
from ..values import F32, FLOATS, Value
from .arithmetic import either_way, with_constant
from .registry import motif
from .shapes import size, vector


def tokens(g: Builder) -> Value:
    return g.input(g.mostly(F32, *FLOATS), [g.dim(), g.dim(), g.between(1, 4)])


def projection(g: Builder, x: Value, columns: int, biased: bool) -> Value:
    y = g.op("MatMul", x, g.weights(x.dtype, [x.size(-1), columns]))
    return with_constant(g, y, [columns], "Add") if biased else y


def cut_columns(g: Builder, x: Value, sizes: list[int]) -> Value:
    like = [*x.shape[:2], *sizes]
    if g.chance(0.5):
        return g.op("Reshape", x, shape=[0, 0, *sizes], like=like)
    shape = vector(g, size(g, x, 0), size(g, x, 1), g.mostly(sizes[0], -1), *sizes[1:])
    return g.op("Reshape", x, shape, like=like)


def scaled(g: Builder, x: Value, probability: float) -> Value:
    if not g.chance(probability):
        return x
    return with_constant(g, x, g.mostly([], [x.size(1), 1, 1], g.broadcastable(x)), g.one_of("Mul", "Div"))


@motif(4)
def heads(g: Builder) -> list[Value]:
    x, count, width, biased = tokens(g), g.between(1, 3), g.between(1, 3), g.chance(0.5)

    def head(perm: list[int], sizes: list[int]) -> Value:
        projected = projection(g, x, sizes[0] * sizes[1], g.mostly(biased, biased, not biased))
        return scaled(g, g.op("Transpose", cut_columns(g, projected, sizes), perm=perm), 0.25)

    queries = head([0, 2, 1, 3], [count, width])
    if g.chance(0.5):
        keys = head([0, 2, 3, 1], [g.one_of(count, 1), width])
    else:
        keys = scaled(g, g.op("Transpose", head([0, 2, 1, 3], [count, width]), perm=[0, 1, 3, 2]), 0.4)
    scores = scaled(g, g.op("MatMul", queries, keys), 0.7)
    return [scores, head([0, 2, 1, 3], [g.between(1, 2), g.mostly(width, 4)])] if g.chance(0.5) else [scores]


@motif(2)
def packed_heads(g: Builder) -> list[Value]:
    sizes = [3, g.between(1, 2), g.between(1, 3)]
    unfolded = cut_columns(g, projection(g, tokens(g), sizes[0] * sizes[1] * sizes[2], g.chance(0.5)), sizes)
    perm = g.mostly([2, 0, 3, 1, 4], g.permutation(5))
    packed = g.op("Transpose", unfolded, perm=perm)
    indices = g.mostly([0, 1, 2], [2, 0, 1], [0, 1, -1], [0, 1])
    return [scaled(g, g.op("Gather", packed, indices=index, axis=perm.index(2)), 0.2) for index in indices]


@motif()
def rotary_embedding(g: Builder) -> list[Value]:
    shape, half = [g.dim(), 4], g.mostly(2, 1)
    sines, rotated = g.input(F32, g.mostly(shape, [1], [4])), []
    for _ in range(2):
        x = g.input(F32, shape)
        low, high = (g.op("Slice", x, starts=[a], ends=[b], axes=[1]) for a, b in ((0, half), (half, 4)))
        halves = (g.op("Neg", high), low)
        rotated.append(either_way(g, "Mul", g.op("Concat", *g.mostly(halves, halves[::-1]), axis=1), sines))
    return rotated


@motif(2)
def projection_between_views(g: Builder) -> Value:
    x, columns = tokens(g), g.between(1, 2) * 2
    rows = g.op("Reshape", x, shape=[-1, *g.one_of([], [1]), x.size(2)])
    y = projection(g, rows, columns, g.chance(0.7))
    last = g.one_of([columns], [2, columns // 2])
    return g.op("Reshape", y, vector(g, size(g, x, 0), size(g, x, 1), *last), like=[*x.shape[:2], *last])
