"""If and Loop, whose bodies hold other motifs and read values from outside."""

from dataclasses import replace

from onnx import helper

from ..builder import Builder
from ..values import BOOL, I64, NUMBERS, Value, require
from .arithmetic import unary, with_constant
from .registry import MOTIFS, motif
from .shapes import predicate, size


def branch(g: Builder, x: Value) -> Value:
    match g.between(0, 4):
        case 0:
            return x
        case 1:
            return g.weights(x.dtype, [g.between(1, 3) for _ in x.shape])
        case 2:
            return unary(g, with_constant(g, x, []))
    g.scope.values.append(x)
    for _ in range(5):
        for y in g.attempt(g.one_of(*MOTIFS)):
            if (y.dtype, y.rank) == (x.dtype, x.rank):
                return y
    return unary(g, x)


@motif(4)
def conditional(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    match g.between(0, 4):
        case 0 | 1:
            condition = g.constant(g.one_of(True, False, [True]), BOOL)
        case 2:
            condition = g.input(BOOL, [])
        case _:
            condition = predicate(g, x)
    if g.chance(0.25):
        condition = g.op("Not", condition)
    (then_body, [a]), (else_body, [b]) = (g.body(lambda: [branch(g, x)]) for _ in range(2))
    require(g.opset >= 11 or a.shape == b.shape)
    merged = replace(a, shape=tuple(p if p == q else None for p, q in zip(a.shape, b.shape)), exact=a.exact and b.exact)
    return g.control("If", [condition], [merged], then_branch=then_body, else_branch=else_body)[0]


@motif(2)
def loop(g: Builder) -> list[Value]:
    x = g.pick(NUMBERS)
    grows = g.opset >= 11 and g.chance(0.4)  # The carried value then changes its shape on every turn.
    shape = (None, *x.shape[1:]) if grows else x.shape
    turn, going = Value(g.name("turn"), I64, ()), Value(g.name("going"), BOOL, ())
    carried = Value(g.name("carried"), x.dtype, shape, exact=x.dtype.kind != "f")

    def step() -> list[Value]:
        y = g.op("Concat", carried, x, axis=0) if grows else g.op("Add", carried, g.mostly(x, g.weights(x.dtype, [])))
        scanned = g.one_of(lambda: size(g, carried, 0), lambda: g.constant(7), lambda: turn)()
        return [g.mostly(going, g.constant(g.chance(0.5), BOOL)), g.mostly(unary(g, y), carried), scanned]

    body, [_, _, scanned] = g.body(step, [turn, going, carried])
    count = g.constant(g.one_of(0, 1, 1, 2, 3)) if g.chance(0.7) else size(g, g.input(x.dtype, [g.dim()]), 0)
    inputs = [count, g.constant(g.mostly(True, False), BOOL), x]
    return g.control("Loop", inputs, [carried, replace(scanned, shape=(None,))], body=body)


@motif()
def optional(g: Builder) -> Value:
    x = g.pick(NUMBERS)
    require(g.opset >= 15)
    wrapped, unwraps = g.name("optional"), g.chance(0.6)
    y = replace(x, name=g.name("v"), data=None) if unwraps else Value(g.name("v"), BOOL, ())
    if unwraps or g.chance(0.5):
        g.scope.nodes.append(helper.make_node("Optional", [x.name], [wrapped]))
    else:
        g.scope.nodes.append(helper.make_node("Optional", [], [wrapped], type=x.type()))
    g.scope.nodes.append(
        helper.make_node("OptionalGetElement" if unwraps else "OptionalHasElement", [wrapped], [y.name])
    )
    return y
