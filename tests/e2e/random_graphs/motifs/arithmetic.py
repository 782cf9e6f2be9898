"""Elementwise arithmetic and reductions: neutral operands, chains of constants, duplicates."""

import numpy as np

from ..builder import Builder
from ..values import FLOATS, NUMBERS, Value
from .registry import motif

ANY_RANK = range(5)


def either_way(g: Builder, operator: str, a: Value, b: Value) -> Value:
    return g.op(operator, *g.one_of((a, b), (b, a)))


def unary(g: Builder, x: Value) -> Value:
    if x.dtype.kind != "f":
        return g.op("Not" if x.dtype.kind == "b" else g.one_of("Neg", "Abs", "Identity", "Sign"), x)
    smooth = ("Relu", "Relu", "Sigmoid", "Tanh", "Neg", "Abs", "Erf", "LeakyRelu", "Softplus", "Elu", "Identity")
    return g.op(g.mostly(g.one_of(*smooth), "Floor", "Ceil", "Round", "Sign", "HardSigmoid", "Softsign"), x)


def with_constant(g: Builder, x: Value, shape: list[int], operator: str | None = None) -> Value:
    operator = operator or g.one_of("Add", "Add", "Mul", "Mul", "Sub", "Div")
    if operator == "Div":
        return g.op("Div", x, g.positive(x.dtype, shape))
    return either_way(g, operator, x, g.weights(x.dtype, shape))


def reduce(g: Builder, x: Value, axes: list[int] | None, keepdims: int | None) -> Value:
    operator = g.one_of("ReduceSum", "ReduceSum", "ReduceMean", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceL2")
    if operator != "ReduceSum":
        g.keep_nonempty(x, axes or range(x.rank))
    return g.op(operator if x.dtype.kind == "f" else "ReduceSum", x, axes=axes, keepdims=keepdims)


@motif(3)
def neutral_operand(g: Builder) -> Value:
    x = g.pick(NUMBERS, ANY_RANK)
    operator, neutral = g.one_of(("Add", 0), ("Sub", 0), ("Mul", 1), ("Div", 1), ("Pow", 1))
    if operator in ("Div", "Pow"):
        data = np.full(g.broadcastable(x), g.mostly(neutral, 2))
        return g.op(operator, x, g.constant(data, x.dtype))
    data = np.full(g.broadcastable(x), g.mostly(neutral, 1 - neutral, -1, neutral + 0.01))
    if data.size > 1 and g.chance(0.1):
        data.flat[-1] = 2
    return either_way(g, operator, x, g.constant(data, x.dtype))


@motif(2)
def chain_of_constants(g: Builder) -> Value:
    x = g.pick(NUMBERS, ANY_RANK)
    operator = g.one_of("Add", "Mul", "Div", "Sub", None)
    for _ in range(g.between(2, 3)):
        x = with_constant(g, x, g.one_of([], g.broadcastable(x)), operator)
    return x


@motif(2)
def repeated_unary(g: Builder) -> Value:
    x = g.pick(NUMBERS, ANY_RANK)
    first = g.one_of("Neg", "Abs", "Relu", "Floor", "Ceil", "Round", "Sign", "Identity", "Sigmoid", "LeakyRelu")
    return g.op(g.one_of(first, first, "Abs", "Relu", "Neg"), g.op(first, x))


@motif()
def negated_operand(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    other = g.one_of(g.like, lambda x: g.op("Neg", g.like(x)))(x)
    return either_way(g, g.one_of("Add", "Sub", "Mul"), g.op("Neg", x), other)


@motif()
def reciprocal(g: Builder) -> Value:
    x = g.pick(FLOATS)
    divisor = g.op("Add", g.op("Abs", g.like(x)), g.constant(0.5, x.dtype))
    if g.chance(0.3):
        divisor = g.op("Sqrt", divisor)
    if g.chance(0.5):
        inverse = g.op("Reciprocal", divisor)
    else:
        inverse = g.op("Div", g.constant(g.mostly(1, 2), x.dtype), divisor)
    return g.op("Reciprocal", inverse) if g.chance(0.2) else either_way(g, "Mul", x, inverse)


@motif()
def power(g: Builder) -> Value:
    x = g.pick(FLOATS)
    return g.op(
        "Pow",
        g.op("Add", g.op("Abs", x), g.constant(1, x.dtype)),
        g.constant(g.one_of(0, 0.5, 1, 2, -1, -0.5), x.dtype),
    )


@motif(2)
def binary(g: Builder) -> Value:
    x = g.pick(NUMBERS, ANY_RANK)
    operator = g.one_of("Add", "Sub", "Mul", "Max", "Min", "Sum", "Mean")
    if operator in ("Max", "Min", "Sum", "Mean") and g.chance(0.4):
        return g.op(operator, x)
    if g.chance(0.3):  # A size of 1 broadcasts, so the two symbols need not be equal.
        return either_way(g, operator, x, g.input(x.dtype, [d if isinstance(d, int) else g.dim() for d in x.shape]))
    return either_way(g, operator, x, x if g.chance(0.3) else g.like(x))


@motif(2)
def duplicates(g: Builder) -> list[Value]:
    x = g.pick(NUMBERS)
    if g.chance(0.3):
        return [g.op("LeakyRelu", x, alpha=g.mostly(0.01, None, 0.2)) for _ in range(2)]
    operator, data = g.one_of("Add", "Sub", "Mul"), g.arrays.integers(-3, 4, g.broadcastable(x))
    twins = [either_way(g, operator, x, g.constant(g.mostly(data, data + 1), x.dtype)) for _ in range(2)]
    return twins if g.chance(0.5) else [g.op("Add", *twins)]


@motif()
def constant_subgraph(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    constant = unary(g, g.weights(x.dtype, g.broadcastable(x)))
    return either_way(g, g.one_of("Add", "Mul"), x, with_constant(g, constant, g.broadcastable(constant)[-1:]))


@motif(2)
def reduction(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    units = [axis for axis, dim in enumerate(x.shape) if dim == 1]
    axes = g.one_of(g.axes(x.rank), units or None)
    keepdims = g.one_of(0, 1, None)
    y = reduce(g, x, axes, keepdims)
    if g.chance(0.3):
        return reduce(g, y, g.axes(y.rank), g.mostly(keepdims, 0, 1))
    if axes and g.chance(0.7):
        return g.op("Unsqueeze" if keepdims == 0 else "Squeeze", y, axes=g.mostly(axes, axes[:1], [0]))
    return y


@motif()
def reduction_without_axes(g: Builder) -> Value:
    return g.op("ReduceSum", g.pick(NUMBERS), axes=g.one_of(None, []), noop_with_empty_axes=g.mostly(1, 0))


@motif()
def decomposed_norm(g: Builder) -> Value:
    x = g.pick(FLOATS)
    terms = g.op("Abs", x) if g.chance(0.3) else square(g, x)
    total = g.op("ReduceSum", terms, axes=g.axes(x.rank), keepdims=g.one_of(0, 1))
    return g.op("Sqrt", total) if g.chance(0.5) else total


def square(g: Builder, x: Value) -> Value:
    return g.op("Mul", x, x) if g.chance(0.4) else g.op("Pow", x, g.constant(2, x.dtype))
