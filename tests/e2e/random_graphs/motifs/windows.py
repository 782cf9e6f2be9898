"""Convolutions and pools, with the Pads before them and the scales and shifts around them."""

import math
from dataclasses import replace
from typing import Any

from ..builder import Builder
from ..values import F16, F32, F64, INT64_MAX, U8, Dim, Value
from .arithmetic import with_constant
from .registry import motif


def image(g: Builder) -> Value:
    if g.chance(0.3):
        x = g.pick((F32,), (3, 4))
    else:
        spatial: list[Dim] = [g.mostly(g.between(3, 7), g.dim()) for _ in range(g.one_of(1, 2, 2, 2, 3))]
        x = g.input(g.mostly(F32, F32, F16), [g.dim(), g.one_of(1, 2, 3, 4), *spatial])
    g.keep_nonempty(x, range(1, x.rank))
    return x


def pad(g: Builder, x: Value, fill: float | None) -> Value:
    choices = g.mostly((0, 1, 1), (0, 1, 2, 3), (-1, 0, 1), (0,))
    sides = [[0, g.one_of(*[0] * 30, 1), *(g.one_of(*choices) for _ in x.shape[2:])] for _ in range(2)]
    settings: dict[str, Any] = {"mode": g.mostly(None, "constant", "constant", "reflect", "edge")}
    if g.opset >= 18 and g.chance(0.3):
        axes = g.random.sample(range(2, x.rank), g.between(1, x.rank - 2))
        sides = [[side[axis] for axis in axes] for side in sides]
        settings["axes"] = [g.spelled(axis, x.rank) for axis in axes]
    if g.opset < 11:
        settings["value"] = fill
    elif fill is not None:
        settings["constant_value"] = g.cast(g.constant(fill, F64), x.dtype) if g.chance(0.15) else fill
    y = g.op("Pad", x, pads=sides[0] + sides[1], **settings)
    return replace(y, exact=False) if fill == -math.inf else y


def window(g: Builder, x: Value, dilates: bool = True) -> dict[str, Any]:
    kernel = [g.one_of(1, 2, 2, 3, 3) for _ in x.shape[2:]]
    settings: dict[str, Any] = {"kernel_shape": kernel, "strides": g.one_of(None, [g.between(1, 3) for _ in kernel])}
    if g.chance(0.2):
        return settings | {"auto_pad": g.one_of("VALID", "SAME_UPPER", "SAME_LOWER", "NOTSET")}
    if dilates and g.chance(0.15):
        settings["dilations"] = [g.between(1, 2) for _ in kernel]
    return settings | {"pads": g.one_of(None, [g.between(0, size - 1) for size in kernel * 2])}


def convolution(g: Builder, x: Value, transposed: bool) -> Value:
    channels, settings = x.size(1), window(g, x)
    group = g.one_of(1, 1, *(n for n in (2, 3, 4) if channels % n == 0))
    per_group, kernel = g.between(1, 3), settings["kernel_shape"]
    shape = [channels, per_group, *kernel] if transposed else [per_group * group, channels // group, *kernel]
    weights = g.weights(x.dtype, shape) if g.chance(0.9) else g.input(x.dtype, shape)
    bias = g.one_of(g.weights, g.weights, g.input, None, None, None)
    bias_value = bias(x.dtype, [per_group * group]) if bias else None
    if not bias and g.chance(0.15):
        bias_value = g.constant([0] * (per_group * group), x.dtype)
    if transposed and "auto_pad" not in settings:
        if g.chance(0.6):
            settings["pads"] = [g.between(1, 3) for _ in kernel * 2]
        if settings["strides"] and g.chance(0.3):
            settings["output_padding"] = [g.between(0, stride - 1) for stride in settings["strides"]]
    if g.chance(0.3):
        del settings["kernel_shape"]
    y = g.op("ConvTranspose" if transposed else "Conv", x, weights, bias_value, group=group, **settings)
    return filled(g, y)


def filled(g: Builder, y: Value) -> Value:
    g.keep_nonempty(y, [axis for axis in range(2, y.rank) if y.shape[axis] is not None])
    return y


def batch_norm(g: Builder, x: Value) -> Value:
    shape = [x.size(1)]
    scale, bias, mean = (g.weights(x.dtype, shape) if g.chance(0.97) else g.input(x.dtype, shape) for _ in range(3))
    return g.op("BatchNormalization", x, scale, bias, mean, g.positive(x.dtype, shape), epsilon=g.one_of(None, 0.3))


def affine(g: Builder, x: Value) -> Value:
    """Mostly a scale or shift for each channel, at times one along another axis."""
    if g.chance(0.4):
        return batch_norm(g, x)
    per_channel = [x.size(1)] + [1] * (x.rank - 2)
    return with_constant(g, x, g.one_of(per_channel, per_channel, [1, *per_channel], [], g.broadcastable(x)))


@motif(4)
def padded_convolution(g: Builder) -> Value:
    return convolution(g, pad(g, image(g), g.mostly(g.one_of(None, 0.0), 1.0)), transposed=g.chance(0.4))


@motif(4)
def padded_pool(g: Builder) -> Value:
    x = image(g)
    ceil_mode = g.one_of(None, None, 1)
    # Before opset 22, inference counts a last window that starts in the padding, and ONNX Runtime does not.
    like = [None] * x.rank if ceil_mode else None
    if g.chance(0.5):
        x = pad(g, x, g.mostly(g.one_of(None, 0.0), 1.0))
        settings = window(g, x, dilates=g.opset >= 19)
        return filled(
            g, g.op("AveragePool", x, ceil_mode=ceil_mode, like=like, count_include_pad=g.one_of(None, 1), **settings)
        )
    if activation := g.one_of(None, None, "Relu", "Relu", "Sigmoid", "Abs", "Tanh", "Clip"):
        x = g.op(activation, x, min=g.mostly(0.0, -1.0) if activation == "Clip" else None)
    fill = g.one_of(None, 0.0, -math.inf)
    x = pad(g, x, fill)
    y = filled(g, g.op("MaxPool", x, ceil_mode=ceil_mode, like=like, **window(g, x)))
    # A window that sees only the fill yields the lowest float or minus infinity, by the runtime's whim.
    return g.op("Max", y, g.constant(-50, y.dtype)) if fill == -math.inf else y


@motif()
def padded_twice(g: Builder) -> Value:
    return pad(g, pad(g, image(g), g.one_of(None, 0.0, 1.0)), g.one_of(None, 0.0, 1.0))


@motif()
def trivial_pool(g: Builder) -> Value:
    x = image(g)
    if g.chance(0.3):
        return g.op(g.one_of("ReduceMean", "ReduceMax"), x, axes=list(range(2, x.rank)), keepdims=g.mostly(1, 0))
    kernel = g.one_of([1] * (x.rank - 2), [x.size(axis) for axis in range(2, x.rank)])
    return g.op(g.one_of("MaxPool", "AveragePool"), x, kernel_shape=kernel, strides=[g.mostly(1, 2) for _ in kernel])


@motif(6)
def scaled_convolution(g: Builder) -> Value:
    x = image(g)
    x = convolution(g, affine(g, x) if g.chance(0.3) else x, transposed=g.chance(0.35))
    for _ in range(g.between(1, 2)):
        x = affine(g, x)
    return x


@motif(2)
def scaled_batch_norm(g: Builder) -> Value:
    x = image(g)
    return affine(g, batch_norm(g, x)) if g.chance(0.6) else batch_norm(g, affine(g, x))


@motif()
def resize(g: Builder) -> Value:
    x = image(g)
    scales = g.constant([1, 1, *(g.mostly(1, 2, 1.2) for _ in x.shape[2:])], F32)
    return g.op("Resize", x, scales=scales, roi=g.constant([], F32) if g.opset in (11, 12) else None)


@motif()
def flattened_global_pool(g: Builder) -> Value:
    x = image(g)
    y = g.op(g.mostly("GlobalAveragePool", "GlobalMaxPool"), x)
    if g.chance(0.5):
        return g.op("Flatten", y, axis=g.mostly(1, 2, 0))
    return g.op("Squeeze", y, axes=g.mostly(list(range(2, x.rank)), [2]))


@motif()
def padded_integer_convolution(g: Builder) -> Value:
    x = g.input(U8, [g.dim(), 2, g.between(3, 5), g.between(3, 5)])
    zero, settings = g.one_of(None, 0, 3), window(g, x)
    padded = pad(g, x, g.mostly(zero, 0, 3))
    weights = g.weights(U8, [2, 2, *settings["kernel_shape"]])
    return filled(g, g.op("ConvInteger", padded, weights, x_zero_point=zero, **settings))


@motif()
def padded_and_cropped(g: Builder) -> Value:
    x = image(g)
    before, after = g.between(0, 2), g.between(1, 2)
    zeros = [0] * (x.rank - 1)
    y = g.op("Pad", x, pads=[*zeros, before, *zeros, after], mode=g.mostly("constant", "edge"))
    shift = g.mostly(0, 1)
    return g.op("Slice", y, starts=[before + shift], ends=[shift - after or INT64_MAX], axes=[x.rank - 1])
