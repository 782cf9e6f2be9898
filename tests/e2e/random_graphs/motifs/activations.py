"""Activations and normalizations, spelled out as exporters do, and chains of clamps."""

import math

from ..builder import Builder
from ..values import FLOATS, NUMBERS, Value
from .arithmetic import either_way, square, with_constant
from .registry import motif


def about(g: Builder, x: Value, number: float) -> Value:
    """Mostly the scalar; at times another number, or one whose rank broadcasts."""
    return g.constant(number if g.chance(0.92) else g.one_of(number * 1.25, [[[[[number]]]]]), x.dtype)


def same(g: Builder, x: Value) -> Value:
    return x if g.chance(0.9) else g.like(x)


def divided(g: Builder, x: Value, divisor: float) -> Value:
    if g.chance(0.5):
        return g.op("Div", x, about(g, x, divisor))
    return either_way(g, "Mul", x, about(g, x, 1 / divisor))


def product(g: Builder, *factors: Value) -> Value:
    a, b, c = g.random.sample(factors, 3)
    return either_way(g, "Mul", either_way(g, "Mul", a, b), c)


@motif(3)
def clamps(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    for _ in range(g.between(1, 3)):
        low, high = g.one_of(None, -2.0, -1.0, 0.0, 0.0, 1.0), g.one_of(None, -1.0, 0.0, 1.0, 2.0, 6.0)
        kind = g.one_of("Clip", "Clip", "Clip", "Relu", "Max", "Min")
        if kind == "Clip":
            if x.dtype.kind == "f" and g.chance(0.1):
                low, high = -math.inf, math.inf
            x = g.op("Clip", x, min=low, max=high)
        elif kind == "Relu":
            x = g.op("Relu", x)
        else:
            x = either_way(g, kind, x, about(g, x, (low if kind == "Max" else high) or 0))
    return x


@motif(2)
def hard_swish(g: Builder) -> Value:
    x = g.pick(FLOATS)
    if g.chance(0.4):
        gate = g.op("HardSigmoid", x, alpha=g.mostly(1 / 6, None, 0.15), beta=g.mostly(0.5, None, 0.4))
    else:
        gate = g.op("Clip", either_way(g, "Add", x, about(g, x, 3)), min=0.0, max=g.mostly(6.0, 5.0))
        if g.chance(0.4):
            return divided(g, either_way(g, "Mul", same(g, x), gate), 6)
        gate = divided(g, gate, 6)
    return either_way(g, "Mul", same(g, x), gate) if g.chance(0.7) else gate


@motif(2)
def gelu(g: Builder) -> Value:
    x = g.pick(FLOATS)
    if g.chance(0.5):
        curve = g.op("Erf", divided(g, x, math.sqrt(2)))
    else:
        cube = g.op("Pow", x, g.constant(3, x.dtype)) if g.chance(0.6) else product(g, x, x, x)
        inner = either_way(g, "Add", same(g, x), either_way(g, "Mul", cube, about(g, x, 0.044715)))
        curve = g.op("Tanh", either_way(g, "Mul", inner, about(g, x, math.sqrt(2 / math.pi))))
    return product(g, same(g, x), either_way(g, "Add", curve, about(g, x, 1)), about(g, x, 0.5))


@motif()
def self_gated(g: Builder) -> Value:
    x = g.pick(FLOATS)
    gate = g.op("Sigmoid", x) if g.chance(0.5) else g.op("Tanh", g.op("Softplus", x))
    return either_way(g, "Mul", same(g, x), gate)


@motif()
def leaky(g: Builder) -> Value:
    x = g.pick(FLOATS)
    slope = g.constant(g.one_of(0.1, 0.1, 0, 1, 1.5, -0.5), x.dtype)
    if g.chance(0.3):
        return g.op("PRelu", x, slope)
    scaled = either_way(g, "Mul", same(g, x), slope)
    if g.chance(0.5):
        return either_way(g, "Max", x, scaled)
    test = g.op(g.one_of("Greater", "GreaterOrEqual", "Less"), x, g.constant(g.mostly(0, 1), x.dtype))
    return g.op("Where", test, *g.mostly((x, scaled), (scaled, x)))


@motif()
def exponentials(g: Builder) -> Value:
    x = g.op("Tanh", g.pick(FLOATS))
    axis = g.axis(x.rank)
    match g.between(0, 3):
        case 0:
            return g.op("Log", g.op("Softmax", x, axis=axis))
        case 1:
            return g.op("Log", either_way(g, "Add", g.op("Exp", x), about(g, x, 1)))
        case 2:
            return g.op("Div", about(g, x, 1), either_way(g, "Add", g.op("Exp", g.op("Neg", x)), about(g, x, 1)))
    g.keep_nonempty(x, [axis])
    powers = g.op("Exp", x)
    total = g.op("ReduceSum", powers, axes=[axis])
    return g.op("Div", powers, total) if g.chance(0.7) else g.op("Log", total)


@motif(3)
def layer_norm(g: Builder) -> Value:
    x = g.pick(FLOATS, (2, 3, 4))
    axes = g.mostly([g.spelled(x.rank - 1, x.rank)], [x.rank - 2, x.rank - 1], [0])
    g.keep_nonempty(x, [*axes, -1])
    # A large epsilon keeps rows of nearly equal numbers from magnifying rounding errors.
    epsilon = g.one_of(0.05, 0.5)
    if g.chance(0.15):
        y = g.op("LayerNormalization", x, g.weights(x.dtype, [x.size(-1)]), epsilon=epsilon)
    else:
        centered = g.op("Sub", same(g, x), g.op("ReduceMean", x, axes=axes)) if g.chance(0.7) else x
        variance = g.op("ReduceMean", square(g, centered), axes=g.mostly(axes, [-1 % x.rank]))
        deviation = g.op("Sqrt", either_way(g, "Add", variance, about(g, x, epsilon)))
        if g.chance(0.7):
            y = g.op("Div", centered, deviation)
        else:
            y = either_way(g, "Mul", centered, g.op("Reciprocal", deviation))
    for operator in g.mostly(["Mul", "Add"], ["Mul"], []):
        y = with_constant(g, y, g.mostly([x.size(-1)], g.broadcastable(x)), operator)
    return y


@motif()
def softsign(g: Builder) -> Value:
    x = g.pick(FLOATS)
    return g.op("Div", same(g, x), either_way(g, "Add", g.op("Abs", x), about(g, x, 1)))
