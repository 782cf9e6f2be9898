"""Show how time and memory grow on hostile graphs: each is optimized at one size and at ten times that.

usage: scale.py [--regraft PATH] [--size N] [NAME ...]
needs: onnx
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

Part = onnx.NodeProto | TensorProto
# A shape yields the parts of a graph of about that many nodes, from the inputs `x` and `flag` to the output `y`.
Shape = Callable[[int], Iterator[Part]]


def node(operator: str, *operands: str, to: str, **attributes: object) -> onnx.NodeProto:
    return helper.make_node(operator, operands, [to], **attributes)  # type: ignore[arg-type]


def line(operators: list[str]) -> Iterator[Part]:
    names = ["x", *(f"v{step}" for step in range(len(operators) - 1)), "y"]
    return (node(operator, source, to=target) for operator, source, target in zip(operators, names, names[1:]))


def chain(size: int) -> Iterator[Part]:
    """Simple rules remove two thirds of it."""
    return line(["Neg", "Neg", "Tanh"] * (size // 3))


def cascade(size: int) -> Iterator[Part]:
    """Each Neg has a second reader, which goes only once the next has."""
    for step in range(size // 2):
        yield node("Neg", f"v{step - 1}" if step else "x", to=f"v{step}")
    for step in reversed(range(size // 2)):
        yield node("Add", f"s{step + 1}" if step + 1 < size // 2 else "x", f"v{step}", to=f"s{step}" if step else "y")


def wide_concat(size: int) -> Iterator[Part]:
    """Each of its parts is dropped or merged."""
    for step in range(size):
        yield node("Identity" if step % 2 else "Exp", "x", to=f"v{step}")
    yield node("Concat", *(f"v{step}" for step in range(size)), to="y", axis=0)


def many_readers(size: int) -> Iterator[Part]:
    """Each reads `x` and a weight of its own, all of one shape."""
    for step in range(size):
        yield numpy_helper.from_array(np.full(4, step + 2, np.float32), f"w{step}")
        yield node("Mul", "x", f"w{step}", to=f"v{step}")
    yield node("Sum", *(f"v{step}" for step in range(size)), to="y")


def many_slices(size: int) -> Iterator[Part]:
    """They all start where a Split's first piece would."""
    yield numpy_helper.from_array(np.array([size + 2]), "length")
    yield numpy_helper.from_array(np.array([0]), "start")
    yield node("Tile", "x", "length", to="long")
    for step in range(size):
        yield numpy_helper.from_array(np.array([step + 1]), f"end{step}")
        yield node("Slice", "long", "start", f"end{step}", to=f"v{step}")
    yield node("Concat", *(f"v{step}" for step in range(size)), to="y", axis=0)


def many_bodies(size: int) -> Iterator[Part]:
    """Every other one is inlined."""
    yield numpy_helper.from_array(np.array(True), "always")
    count = size // 3
    for step in range(count):
        source = f"v{step - 1}" if step else "x"
        branches = {
            key: helper.make_graph([node(op, source, to=f"{op}{step}")], key, [], [vector(f"{op}{step}")])
            for key, op in (("then_branch", "Tanh"), ("else_branch", "Exp"))
        }
        yield node("If", "flag" if step % 2 else "always", to=f"v{step}" if step + 1 < count else "y", **branches)


SHAPES: dict[str, Shape] = {
    shape.__name__: shape for shape in (chain, cascade, wide_concat, many_readers, many_slices, many_bodies)
}


def vector(name: str, size: int | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [size])


def measure(regraft: Path, shape: Shape, size: int) -> tuple[float, float]:
    """Seconds of processor time, and megabytes at the peak."""
    graph = helper.make_graph([], "g", [vector("x", 4), helper.make_tensor_value_info("flag", 9, [])], [vector("y")])
    for part in shape(size):
        if isinstance(part, TensorProto):
            graph.initializer.append(part)
        else:
            graph.node.append(part)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source.onnx")
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), source)
        command: list[str | Path] = ["time", "-f", "%U %S %M", regraft, "run", source, "-o", Path(scratch, "out.onnx")]
        user, system, kilobytes = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()[
            -3:
        ]
    return float(user) + float(system), int(kilobytes) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--regraft", default="build/regraft", type=Path)
    parser.add_argument("--size", type=int, default=30_000, help="nodes in the smaller graph")
    args = parser.parse_args()
    for name in args.names:
        small, large = (measure(args.regraft, SHAPES[name], size) for size in (args.size, 10 * args.size))
        growth = f"time x{large[0] / small[0]:.1f}, memory x{large[1] / small[1]:.1f}"
        print(f"{name:14} {large[0]:7.2f} s {large[1]:6.0f} MB   {growth}", flush=True)


if __name__ == "__main__":
    main()
