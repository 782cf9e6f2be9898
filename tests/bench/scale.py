"""Show how time and memory grow on hostile graphs: each is optimized at a large size and at a tenth of it.

usage: scale.py [--divide N] [NAME ...]
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx
from big_graphs import constant, node, save
from measuring import REGRAFT, Cost, least_cost, print_table
from onnx import TensorProto, helper
from rewriting import idle_rules

# A shape yields the parts of a graph of that size, from the inputs `x` and `flag` to the output `y`.
Shape = Callable[[int], Iterator[bytes]]


def chain(size: int) -> Iterator[bytes]:
    """Simple rules remove two thirds of it."""
    last = size // 3 * 3 - 1
    for step in range(last + 1):
        yield node(
            "Tanh" if step % 3 == 2 else "Neg", f"v{step - 1}" if step else "x", to=f"v{step}" if step < last else "y"
        )


def cascade(size: int) -> Iterator[bytes]:
    """Each Neg has a second reader, which goes only once the next has."""
    for step in range(size // 2):
        yield node("Neg", f"v{step - 1}" if step else "x", to=f"v{step}")
    for step in reversed(range(size // 2)):
        yield node("Add", f"s{step + 1}" if step + 1 < size // 2 else "x", f"v{step}", to=f"s{step}" if step else "y")


def wide_concat(size: int) -> Iterator[bytes]:
    """Each of its parts is dropped or merged."""
    for step in range(size):
        yield node("Identity" if step % 2 else "Exp", "x", to=f"v{step}")
    yield node("Concat", *(f"v{step}" for step in range(size)), to="y", axis=0)


def many_readers(size: int) -> Iterator[bytes]:
    """Each reads `x` and the one before it."""
    for step in range(size):
        yield node("Div", "x", f"v{step - 1}" if step else "x", to=f"v{step}" if step + 1 < size else "y")


def many_weights(size: int) -> Iterator[bytes]:
    """They are of one shape, and differ only in their last element."""
    for step in range(size):
        yield constant(f"w{step}", np.append(np.ones(255), step + 2).reshape(64, 4).astype(np.float32))
        yield node("Mul", "x", f"w{step}", to=f"v{step}")
    yield node("Sum", *(f"v{step}" for step in range(size)), to="sum")
    yield node("ReduceMax", "sum", to="y", axes=[0], keepdims=0)


def many_slices(size: int) -> Iterator[bytes]:
    """They all start where a Split's first piece would."""
    yield constant("length", np.array([size + 2]))
    yield constant("start", np.array([0]))
    yield node("Tile", "x", "length", to="long")
    for step in range(size):
        yield constant(f"end{step}", np.array([step + 1]))
        yield node("Slice", "long", "start", f"end{step}", to=f"v{step}")
    yield node("Concat", *(f"v{step}" for step in range(size)), to="y", axis=0)


def many_bodies(size: int) -> Iterator[bytes]:
    """Every other one is inlined."""
    yield constant("always", np.array(True))
    for step in range(size):
        source = f"v{step - 1}" if step else "x"
        branches = {
            key: helper.make_graph([helper.make_node(op, [source], [f"{op}{step}"])], key, [], [vector(f"{op}{step}")])
            for key, op in (("then_branch", "Tanh"), ("else_branch", "Exp"))
        }
        yield node("If", "flag" if step % 2 else "always", to=f"v{step}" if step + 1 < size else "y", **branches)


def many_rules(_size: int) -> Iterator[bytes]:
    """The size is that of the rules file."""
    return chain(3)


SIZES: dict[Shape, int] = {
    chain: 10_000_000,
    wide_concat: 100_000,
    many_readers: 1_000_000,
    many_weights: 100_000,
    many_slices: 100_000,
    many_bodies: 20_000,
    cascade: 1_000_000,
    many_rules: 10_000,
}


def vector(name: str, size: int | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [size])


def measure(shape: Shape, size: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        source, result, rules = (Path(scratch, name) for name in ("source.onnx", "result.onnx", "idle.rules"))
        flag = helper.make_tensor_value_info("flag", TensorProto.BOOL, [])
        save(source, shape(size), [vector("x", 4), flag], vector("y"))
        rules.write_text("dialect onnx\n" + "".join(idle_rules(size if shape is many_rules else 0)))
        return least_cost(3, [REGRAFT, "run", source, "-o", result, "--rules", rules], result)


def main() -> None:
    shapes = {shape.__name__: shape for shape in SIZES}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(shapes), help=", ".join(shapes))
    parser.add_argument("--divide", type=int, default=1, metavar="N", help="make every size that much smaller")
    args = parser.parse_args()
    rows = []
    for name in args.names:
        size = SIZES[shapes[name]] // args.divide
        small, large = (measure(shapes[name], each) for each in (size // 10, size))
        growth = (f"{large.seconds / small.seconds:.1f}×", f"{large.megabytes / small.megabytes:.1f}×")
        rows.append([name, f"{size:,}", f"{large.seconds:.2f}", f"{large.megabytes:.0f}", *growth])
    print_table(["shape", "size", "s", "MB", "time, against a tenth", "memory, against a tenth"], rows)


if __name__ == "__main__":
    main()
