"""Compare the rewrite rate with MLIR's on one graph, and show what rules that never fire cost.

The graph repeats x + 0, x * 1 and x / w on integer tensors. Two rules remove the first two.
usage: rewriting.py [--nodes N] [--runs N]
"""

import argparse
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import big_graphs
import numpy as np
from measuring import REGRAFT, STOPWATCH, Cost, cost_of, print_table
from onnx import TensorProto, helper

RULES = "dialect onnx\nrule drop_zero { Add(x, 0) => x }\nrule drop_one { Mul(x, 1) => x }\n"
TYPE = "tensor<4x8xi32>"
# The greedy driver would fold arith's operators before it asked a PDL pattern, so those are of a dialect that it lacks.
PDL_PATTERN = """pdl.pattern : benefit(1) {{
  %type = pdl.type
  %x = pdl.operand
  %number = pdl.attribute = {number} : i32
  %constant = pdl.operation "bench.constant" {{"value" = %number}} -> (%type : !pdl.type)
  %c = pdl.result 0 of %constant
  %root = pdl.operation "bench.{operator}"(%x, %c : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %root {{ pdl.replace %root with (%x : !pdl.value) }}
}}
"""


def idle_rules(count: int) -> Iterator[str]:
    """They have the graph's operators at the root, and differ in a literal, an inner operator or an attribute."""
    unary = ["Abs", "Neg", "Relu", "Sign", "Identity"]
    for number in range(count):
        root, inner = ("Add", "Mul", "Div")[number % 3], unary[number // 4 % 5]
        operands = (
            f"x, {number + 2}",
            f"{inner}(x), {number}",
            f"Softmax(x) {{axis: {number}}}, _",
            f"{inner}(Sub(x, {number})), _",
        )[number % 4]
        yield f"rule idle_{number} {{ {root}({operands}) => x }}\n"


def steps(count: int) -> Iterator[tuple[str, str, str, str]]:
    """Of each node, the operator, two operands and the result. They lead from `v0` to `v{count}`."""
    for step in range(count):
        yield "Add", f"v{step}", "zero", f"a{step}"
        yield "Mul", f"a{step}", "one", f"m{step}"
        yield "Div", f"m{step}", "w", f"v{step + 1}"


def write_onnx(path: Path, count: int) -> None:
    parts = [big_graphs.constant(name, np.array(number, np.int32)) for number, name in enumerate(("zero", "one"))]
    parts += (big_graphs.node(operator, a, b, to=result) for operator, a, b, result in steps(count))
    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.INT32, [4, 8]) for name in ("v0", "w", f"v{count}")
    )
    big_graphs.save(path, parts, inputs, output)


def mlir_function(count: int, constant: str, operation: str, spellings: dict[str, str]) -> str:
    lines = [f"func.func @f(%v0: {TYPE}, %w: {TYPE}) -> {TYPE} {{"]
    lines += (f"%{name} = {constant % number}" for number, name in enumerate(("zero", "one")))
    lines += (f"%{result} = {operation.format(spellings[op], a, b)}" for op, a, b, result in steps(count))
    return "\n".join([*lines, f"return %v{count} : {TYPE}", "}\n"])


def mlir_texts(count: int) -> dict[str, str]:
    """By the flag of the pass."""
    names = {"Add": "addi", "Mul": "muli", "Div": "divsi"}
    arith = mlir_function(count, f"arith.constant dense<%d> : {TYPE}", "arith.{} %{}, %{} : " + TYPE, names)
    constant = '"bench.constant"() {value = %d : i32} : () -> ' + TYPE
    bench = mlir_function(count, constant, '"bench.{}"(%{}, %{}) : ' + f"({TYPE}, {TYPE}) -> {TYPE}", names)
    patterns = PDL_PATTERN.format(operator="addi", number=0) + PDL_PATTERN.format(operator="muli", number=1)
    pdl = f"module @patterns {{\n{patterns}}}\nmodule @ir {{\n{bench}}}\n"
    return {"--canonicalize": arith, "--test-pdl-bytecode-pass": pdl}


def time_mlir(flag: str, source: Path, count: int) -> Cost:
    result = source.with_suffix(".out")
    options = ["--allow-unregistered-dialect", "--verify-each=false", "--mlir-timing"]
    cost = cost_of(["mlir-opt-19", flag, *options, source, "-o", result])
    text = result.read_text()
    assert text.count("divsi") == count and "addi" not in text and "muli" not in text, "MLIR left work undone"
    cost.seconds = float(re.findall(r"([\d.]+) \([ \d.]+%\) +.*(?:Canonicalizer|PDL)", cost.stderr)[0])
    return cost


def stopwatch(*arguments: str | Path) -> list[float]:
    return [float(seconds) for seconds in cost_of([STOPWATCH, *arguments]).stdout.split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    count, runs = args.nodes // 3, range(args.runs)
    with tempfile.TemporaryDirectory() as scratch:
        model, small, few, many = (Path(scratch, name) for name in ("a.onnx", "small.onnx", "few.rules", "many.rules"))
        write_onnx(model, count)
        write_onnx(small, count // 10)
        few.write_text(RULES)
        many.write_text(RULES + "".join(idle_rules(1000)))
        whole = cost_of([REGRAFT, "run", model, "-o", Path(scratch, "out.onnx"), "--only", "--rules", few])
        assert re.search(rf"all nodes +{3 * count} +{count}\n", whole.stderr), "Regraft left work undone"
        pairs = [[stopwatch("rewrite", model, rules)[0] for rules in (few, many)] for _ in runs]
        seconds, with_idle = map(min, zip(*pairs))
        rows = [["Regraft", f"{seconds:.3f}", "", f"{whole.megabytes:.0f}", ""]]
        for flag, text in mlir_texts(count).items():
            source = Path(scratch, "a.mlir")
            source.write_text(text)
            cost = min((time_mlir(flag, source, count) for _ in runs), key=lambda each: each.seconds)
            slower, larger = cost.seconds / seconds, cost.megabytes / whole.megabytes
            rows.append(
                [
                    f"`mlir-opt {flag}`",
                    f"{cost.seconds:.3f}",
                    f"{slower:.1f}×",
                    f"{cost.megabytes:.0f}",
                    f"{larger:.1f}×",
                ]
            )
        print_table([f"{3 * count:,} nodes", "pass, s", "against Regraft", "process, MB", "against Regraft"], rows)
        merged, naive = stopwatch("match", small, many)
    print(f"\nWith 1,000 idle rules, rewriting takes {with_idle / seconds:.2f} times as long.")
    print(f"The automaton matches them {naive / merged:.0f} times as fast as the naive matcher with an index.")


if __name__ == "__main__":
    main()
