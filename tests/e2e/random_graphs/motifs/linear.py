"""MatMul and Gemm, with transposed operands, scales, biases and BatchNormalization."""

from ..builder import Builder
from ..values import FLOATS, NUMBERS, Value
from .arithmetic import either_way, with_constant
from .registry import motif
from .windows import affine


def matrix(g: Builder, x: Value, shape: list[int]) -> Value:
    if g.chance(0.25):
        return g.op("Transpose", matrix(g, x, shape[::-1]), perm=g.mostly([1, 0], None))
    return g.weights(x.dtype, shape) if g.chance(0.75) else g.input(x.dtype, shape)


def epilogue(g: Builder, y: Value) -> Value:
    for _ in range(g.between(0, 2)):
        match g.between(0, 5):
            case 0:
                y = either_way(g, "Add", y, g.like(y))
            case 1:
                y = g.op("Transpose", y)
            case 2:
                y = affine(g, y)
            case _:
                y = with_constant(g, y, g.one_of([y.size(-1)], [y.size(-1)], [], g.broadcastable(y)))
    return y


@motif(5)
def matmul(g: Builder) -> Value:
    x = g.pick(NUMBERS, g.mostly((2,), (1, 3, 4), (3,)))
    if g.chance(0.25):
        x = g.op("Transpose", x, perm=g.permutation(x.rank))
    elif g.chance(0.2):
        x = with_constant(g, x, g.one_of([], [x.size(-1)]))
    g.keep_nonempty(x, [-1])
    y = g.op("MatMul", x, matrix(g, x, [x.size(-1), g.between(1, 4)]))
    if g.chance(0.15):
        y = g.op("MatMul", y, matrix(g, y, [y.size(-1), g.between(1, 4)]))
    return epilogue(g, y) if y.rank >= 2 else y


@motif(4)
def gemm(g: Builder) -> Value:
    x = g.pick(FLOATS, (2,))
    if g.chance(0.3):
        x = g.op("Transpose", x, perm=g.mostly([1, 0], None, [0, 1]))
    elif g.chance(0.2):
        x = affine(g, x)
    trans_a, trans_b, columns = g.mostly(0, 1), g.between(0, 1), g.between(1, 4)
    g.keep_nonempty(x, [1 - trans_a])
    shape = [x.size(1 - trans_a), columns]
    b = matrix(g, x, shape[::-1] if trans_b else shape)
    c = g.one_of(None, g.weights, g.weights, g.input, lambda dtype, _: g.constant([0], dtype))
    bias = c(x.dtype, g.mostly([columns], [], [1, columns])) if c else None
    scales = {name: g.one_of(None, None, 0.5, -2.0) for name in ("alpha", "beta")}
    return epilogue(g, g.op("Gemm", x, b, bias, transA=trans_a, transB=trans_b, **scales))


@motif()
def flattened_matmul(g: Builder) -> Value:
    x = g.pick(FLOATS, (3,))
    g.keep_nonempty(x, [-1])
    rows, columns = g.op("Reshape", x, shape=[-1, x.size(2)]), g.between(1, 4)
    y = g.op("Gemm", rows, matrix(g, x, [x.size(2), columns]), g.weights(x.dtype, [columns]))
    return g.op("Reshape", y, shape=[-1, x.size(1), columns])


@motif()
def einsum(g: Builder) -> Value:
    x = g.pick(FLOATS, (2,))
    g.keep_nonempty(x, [0, 1])
    if g.chance(0.3):
        return g.op("Einsum", x, equation=g.one_of("ij->ji", "ij->ij", "ij->i"))
    equation = g.one_of("ij,jk->ik", "ij,kj->ik", "ij,jk->ki", "ij,jk")
    return g.op("Einsum", x, matrix(g, x, [x.size(1)] * 2), equation=equation)
