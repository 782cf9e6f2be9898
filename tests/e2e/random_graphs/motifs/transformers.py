"""Whole attention layers and rotary embeddings, at the opsets that have an operator for them."""

import numpy as np

from ..builder import Builder
from ..values import BOOL, F32, Dim, Value, require
from .arithmetic import either_way
from .attention import cut_columns, projection, scaled
from .registry import motif


def filled_tokens(g: Builder, batch: Dim) -> Value:
    """ONNX Runtime's Attention refuses an empty batch or sequence."""
    x = g.input(F32, [batch, g.dim(), g.between(1, 3)])
    g.keep_nonempty(x, [0, 1])
    return x


def heads_of(g: Builder, x: Value, count: int, width: int) -> Value:
    projected = projection(g, x, count * width, g.chance(0.8))
    return g.op("Transpose", cut_columns(g, projected, [count, width]), perm=[0, 2, 1, 3])


def rotated(g: Builder, x: Value, angles: Value) -> Value:
    width = x.size(3)
    low, high = (g.op("Slice", x, starts=[a], ends=[a + width // 2], axes=[3]) for a in (0, width // 2))
    if g.chance(0.3):
        cosines, sines = g.op("Cos", angles), g.op("Sin", angles)
        first = g.op(g.mostly("Sub", "Add"), g.op("Mul", low, cosines), g.op("Mul", high, sines))
        return g.op("Concat", first, either_way(g, "Add", g.op("Mul", high, cosines), g.op("Mul", low, sines)), axis=3)
    twice = g.op("Concat", angles, g.mostly(angles, g.like(angles)), axis=-1)
    halves = (g.op("Neg", high), low)
    turned = g.op("Concat", *g.mostly(halves, halves[::-1]), axis=g.one_of(3, -1))
    return either_way(g, "Add", g.op("Mul", x, g.op("Cos", twice)), either_way(g, "Mul", turned, g.op("Sin", twice)))


def angles_for(g: Builder, x: Value) -> Value:
    batch, count, length, _ = x.shape
    shared_by_heads: list[list[Dim]] = [[], [1, 1], [batch, 1]]
    leading = g.mostly(g.one_of(*shared_by_heads), [count])
    return g.input(F32, [*leading, length, x.size(3) // 2])


def repeated(g: Builder, x: Value, copies: int) -> Value:
    if copies == 1:
        return x
    heads = np.arange(x.size(1) * copies)
    if g.chance(0.5):
        return g.op("Gather", x, indices=g.mostly(heads // copies, heads % x.size(1)).tolist(), axis=1)
    copied = g.op("Expand", g.op("Unsqueeze", x, axes=[g.mostly(2, 2, 2, 1)]), shape=[1, 1, copies, 1, 1])
    like = [x.shape[0], len(heads), *x.shape[2:]]
    return g.op("Reshape", copied, shape=[0, len(heads), -1, x.size(3)], like=like)


def masked(g: Builder, scores: Value) -> Value:
    shape = [1 if size is None or g.chance(0.3) else size for size in scores.shape[g.one_of(0, 0, 2, 3) :]]
    if g.chance(0.3):
        return either_way(g, "Add", scores, g.input(F32, shape))
    fill, allowed = g.constant(g.one_of(np.finfo(F32).min, -np.inf, -30), F32), g.input(BOOL, shape)
    if g.chance(0.25):
        return g.op("Where", allowed, *g.one_of((scores, fill), (fill, scores)))
    return either_way(g, "Add", scores, g.op("Where", allowed, g.constant(0, F32), fill))


@motif(12)
def attention_layer(g: Builder) -> list[Value]:
    require(g.opset >= 23)
    x, count, copies, width = filled_tokens(g, g.dim()), g.between(1, 2), g.one_of(1, 1, 2), g.one_of(2, 4)
    memory = g.mostly(x, filled_tokens(g, x.shape[0]))
    q, k, v = heads_of(g, x, count * copies, width), *(heads_of(g, memory, count, width) for _ in range(2))
    if memory is x and g.chance(0.4):
        angles = angles_for(g, k)
        q, k = rotated(g, q, angles), rotated(g, k, angles)
    cache = []
    if g.chance(0.3):
        past = [x.shape[0], count, g.dim(), width]
        k, v = cache = [g.op("Concat", g.input(F32, past), new, axis=2) for new in (k, v)]
    keys = scaled(g, g.op("Transpose", repeated(g, k, copies), perm=[0, 1, 3, 2]), 0.2)
    scores = scaled(g, g.op("MatMul", scaled(g, q, 0.2), keys), 0.5)
    weights = g.op("Softmax", masked(g, scores) if g.chance(0.7) else scores, axis=g.mostly(-1, 3, 2))
    if g.chance(0.3):
        # Rounding makes no NaN, so IsNaN may read these weights.
        is_nan = g.op("IsNaN", Value(weights.name, F32, weights.shape))
        weights = g.op("Where", is_nan, g.constant(g.mostly(0, 1), F32), weights)
    y = g.op("Transpose", g.op("MatMul", weights, repeated(g, v, copies)), perm=[0, 2, 1, 3])
    return [g.op("Reshape", y, shape=[0, 0, count * copies * width]), *cache]


@motif(4)
def rotated_heads(g: Builder) -> Value:
    require(g.opset >= 23)
    x = g.input(F32, [g.dim(), g.between(1, 2), g.dim(), g.one_of(4, 6)])
    if g.chance(0.6):
        return rotated(g, x, angles_for(g, x))
    first, rest = g.node("Split", x, results=2, split=[2, x.size(3) - 2], axis=3)
    return g.op("Concat", rotated(g, first, angles_for(g, first)), rest, axis=3)
