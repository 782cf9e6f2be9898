"""Casts, comparisons, Not and Where, Dropout, and quantization."""

import numpy as np

from ..builder import Builder
from ..values import ALL_TYPES, BOOL, F32, I8, I32, I64, NUMBERS, U8, Value
from .arithmetic import either_way
from .layout import reshape, transpose, unsqueeze
from .registry import motif


def comparison(g: Builder, x: Value) -> Value:
    other = g.one_of(g.like, g.like, lambda x: x, lambda x: g.constant(0, x.dtype))(x)
    return g.op(g.one_of("Less", "Greater", "Equal", "LessOrEqual", "GreaterOrEqual"), x, other)


@motif(4)
def cast_chain(g: Builder) -> Value:
    x = y = g.pick(ranks=range(5))
    if x.dtype in (I32, I64) and g.chance(0.5):  # Numbers that a narrower type cannot hold.
        y = g.op("Mul", x, g.constant(101, x.dtype))
    for _ in range(g.between(1, 3)):
        dtype = g.one_of(x.dtype, g.one_of(*ALL_TYPES), g.one_of(*ALL_TYPES))
        if dtype == I8 and y.dtype.kind == "f":
            dtype = I32
        y = g.cast(y, dtype)
        if g.chance(0.15):
            y = g.one_of(reshape, transpose, unsqueeze)(g, y)
    return y


@motif(3)
def select(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    match g.between(0, 3):
        case 0:
            condition = g.constant(np.full(g.broadcastable(x), g.chance(0.5)), BOOL)
        case 1:
            condition = comparison(g, x)
        case _:
            condition = g.like(x, BOOL)
    for _ in range(g.between(0, 2)):
        condition = g.op("Not", condition)
    other = g.one_of(g.like, g.like, lambda x: x, lambda x: g.weights(x.dtype, g.broadcastable(x)))(x)
    y = g.op("Where", condition, *g.one_of((x, other), (other, x)))
    return g.op("Where", condition, *g.one_of((y, x), (x, y))) if g.chance(0.2) else y


@motif(2)
def boolean_algebra(g: Builder) -> Value:
    x = comparison(g, g.pick(NUMBERS)) if g.chance(0.5) else g.pick((BOOL,))
    truth = g.constant(np.full(g.broadcastable(x), g.chance(0.5)), BOOL)
    match g.between(0, 4):
        case 0:
            return g.op("Not", x)
        case 1:
            return g.op(g.one_of("And", "Or"), g.op("Not", x), g.op("Not", g.like(x)))
        case 2:
            dtype = g.one_of(F32, I64)
            return g.op("Where", x, *(g.constant(number, dtype) for number in g.mostly((1, 0), (0, 1), (2, 0))))
    return either_way(g, g.one_of("And", "Or", "Xor", "Equal"), x, g.mostly(truth, x))


@motif()
def dropout(g: Builder) -> Value | list[Value]:
    x = g.pick((F32,))
    if g.opset < 12:
        return g.op("Dropout", x, ratio=g.one_of(None, 0.3))
    training = g.one_of(None, False, True)
    mode = None if training is None else g.constant(training, BOOL)
    ratio = 0.0 if training else g.one_of(None, 0.0, 0.3)
    return g.node("Dropout", x, ratio=ratio, training_mode=mode, results=g.mostly(1, 2))


@motif()
def quantized(g: Builder) -> Value:
    x, dtype = g.pick((F32,)), g.one_of(U8, I8)
    scale, zero = g.constant(0.125, F32), g.constant(3, dtype)
    stored = g.op("QuantizeLinear", x, scale, zero) if g.chance(0.6) else g.weights(dtype, g.broadcastable(x))
    y = g.op("DequantizeLinear", stored, g.mostly(scale, g.constant(0.25, F32)), zero)
    return g.op("Add", x, y)


@motif(2)
def combined_comparisons(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    if g.chance(0.3):
        return g.op("Not", g.op("Equal", x, g.constant(np.full(g.broadcastable(x), g.mostly(0, 1)), x.dtype)))
    y = g.like(x)
    strict = g.op(g.one_of("Less", "Greater"), x, y)
    if g.chance(0.4):
        return g.op("Not", strict)
    return either_way(g, g.mostly("Or", "And"), strict, either_way(g, "Equal", x, g.mostly(y, x)))
