"""A graph under construction. It checks each node against its schema, so motifs need not know the opset."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import onnx
from onnx import helper, numpy_helper, shape_inference

from . import operators
from .values import ALL_TYPES, F16, F32, I64, Dim, Unfit, Value, dims, random_array, require

T = TypeVar("T")
NAMED_SYMBOLS = ("N", "M", "K")
# Symbols that begin with this lose their name in the model.
UNNAMED = "_"


@dataclass
class Scope:
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    initializers: list[onnx.TensorProto] = field(default_factory=list)
    # What later motifs may build on.
    values: list[Value] = field(default_factory=list)


class Builder:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.arrays = np.random.default_rng(seed)
        self.opset = self.one_of(9, 10, 11, 11, 12, 13, 13, 13, 14, 15, 16, 17, 17, 18, 18, 19, 20, 20, 21, 22, 23, 24)
        self.dynamic_share = self.one_of(0.0, 0.0, 0.3, 0.6)
        self.constant_node_share = self.one_of(0.0, 0.0, 0.5, 1.0)
        self.scope = Scope()
        self.inputs: list[Value] = []
        self.nonempty_symbols: set[str] = set()
        self.takes_nan = True
        self.has_float16 = False
        self._names = 0

    # Choices

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def one_of(self, *options: T) -> T:
        require(options)
        return self.random.choice(options)

    def mostly(self, usual: T, *near_misses: T) -> T:
        return usual if self.chance(0.8) else self.one_of(*near_misses)

    def between(self, low: int, high: int) -> int:
        require(low <= high)
        return self.random.randint(low, high)

    def spelled(self, axis: int, rank: int) -> int:
        """The axis, at times counted from the back."""
        return axis - rank if self.opset >= 11 and self.chance(0.35) else axis

    def axis(self, rank: int) -> int:
        return self.spelled(self.between(0, rank - 1), rank)

    def axes(self, rank: int, most: int = 2) -> list[int]:
        count = self.between(1, min(rank, most))
        return [self.spelled(axis, rank) for axis in self.random.sample(range(rank), count)]

    def permutation(self, rank: int) -> list[int]:
        return self.random.sample(range(rank), rank)

    def dim(self) -> Dim:
        if self.chance(self.dynamic_share):
            return self.mostly(self.one_of(*NAMED_SYMBOLS), self.name(UNNAMED))
        return 0 if self.chance(0.01) else self.one_of(1, 1, 2, 2, 3, 3, 4, 4, 6)

    # Values

    def name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def input(self, dtype: np.dtype, shape: Sequence[Dim]) -> Value:
        require(None not in shape)
        self.inputs.append(value := Value(self.name("x"), dtype, tuple(shape)))
        self.has_float16 |= dtype == F16
        return value

    def pick(self, types: Sequence[np.dtype] = ALL_TYPES, ranks: Sequence[int] = (1, 2, 3, 4)) -> Value:
        """A value to build on: mostly the latest that fits, else an earlier one, an input or a constant."""
        fitting = [value for value in self.scope.values if value.dtype in types and value.rank in ranks]
        if fitting and self.chance(0.85):
            return self.mostly(fitting[-1], *fitting)
        dtype, rank = self.one_of(*types), self.one_of(*ranks)
        if self.chance(0.07):
            return self.weights(dtype, [self.between(1, 4) for _ in range(rank)])
        self.scope.values.append(value := self.input(dtype, [self.dim() for _ in range(rank)]))
        return value

    def like(self, x: Value, dtype: np.dtype | None = None) -> Value:
        """Another value of the same shape."""
        dtype = dtype or x.dtype
        twins = [v for v in self.scope.values if v is not x and (v.dtype, v.shape) == (dtype, x.shape)]
        if twins and None not in x.shape and self.chance(0.5):
            return self.one_of(*twins)
        return self.input(dtype, [1 if dim is None else dim for dim in x.shape])

    def constant(self, data: Any, dtype: np.dtype = I64) -> Value:
        array = np.asarray(data).astype(dtype)
        value = Value(self.name("c"), dtype, array.shape, data=array)
        self.has_float16 |= dtype == F16
        if self.chance(self.constant_node_share):
            self.scope.nodes.append(
                helper.make_node("Constant", [], [value.name], value=numpy_helper.from_array(array))
            )
        else:
            self.scope.initializers.append(numpy_helper.from_array(array, value.name))
        return value

    def weights(self, dtype: np.dtype, shape: Sequence[int]) -> Value:
        return self.constant(random_array(self.arrays, dtype, shape), dtype)

    def positive(self, dtype: np.dtype, shape: Sequence[int]) -> Value:
        return self.constant(self.arrays.uniform(0.5 if dtype.kind == "f" else 1, 4, shape), dtype)

    def broadcastable(self, x: Value) -> list[int]:
        """A static shape that broadcasts with x's: mostly into it, at times beyond it."""
        shape = [d if isinstance(d, int) and self.chance(0.5) else 1 for d in x.shape[self.between(0, x.rank) :]]
        return self.mostly(shape, [1] * (x.rank + 1), [3 if d == 1 else 1 for d in x.shape])

    def keep_nonempty(self, x: Value, axes: Sequence[int]) -> None:
        """For operators whose result over no elements is undefined."""
        for dim in (x.shape[axis] for axis in axes):
            require(dim)
            if isinstance(dim, str):
                self.nonempty_symbols.add(dim)

    # Nodes

    def op(self, operator: str, *inputs: Value | None, **settings: Any) -> Value:
        return self.node(operator, *inputs, **settings)[0]

    def node(
        self, operator: str, *inputs: Value | None, results: int = 1, like: Sequence[Dim] | None = None, **settings: Any
    ) -> list[Value]:
        """Adds a node. Each setting becomes an attribute or an input, whichever this opset makes it, and None is left
        out. `like` is the result's shape, where inference cannot tell."""
        try:
            schema = onnx.defs.get_schema(operator, self.opset)
        except onnx.defs.SchemaError as error:
            raise Unfit from error
        operands, attributes = self._place(schema, inputs, settings)
        present = [value for value in operands if value]
        exact = all(value.exact for value in present)
        require(exact or operator not in operators.DISCONTINUOUS)
        for formal, value in zip(schema.inputs, operands):
            if value and not value.is_sequence:
                require(operators.has_kernel(operator, schema.since_version, formal.type_str, value.dtype))
        names = [self.name("v") for _ in range(results)]
        node = helper.make_node(operator, [value.name if value else "" for value in operands], names, **attributes)
        types = self._infer(schema, node, present)
        exact &= operator in operators.EXACT
        values = [self._value(name, types[name], like, exact) for name in names]
        self.scope.nodes.append(node)
        self.takes_nan &= operator not in operators.VAGUE_ON_NAN
        return values

    def cast(self, x: Value, dtype: np.dtype) -> Value:
        if x.dtype.kind == "f" and dtype.kind != "f":
            require(x.exact and dtype.kind != "u")
            self.takes_nan = False
        if self.opset >= 15 and self.chance(0.15):
            y = self.op("CastLike", x, self.one_of(self.weights, self.input)(dtype, [1]))
        else:
            y = self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(dtype))
        # ONNX Runtime computes float16 in float32, and then skips some of these roundings.
        return replace(y, exact=False) if dtype == F16 and x.dtype != F16 else y

    def control(
        self, operator: str, inputs: Sequence[Value | None], like: Sequence[Value], **bodies: Any
    ) -> list[Value]:
        """Adds a node with bodies, whose results have the types of `like`."""
        values = [Value(self.name("v"), value.dtype, value.shape, value.exact) for value in like]
        names = [value.name if value else "" for value in inputs]
        self.scope.nodes.append(helper.make_node(operator, names, [value.name for value in values], **bodies))
        return values

    def body(
        self, build: Callable[[], list[Value]], inputs: Sequence[Value] = ()
    ) -> tuple[onnx.GraphProto, list[Value]]:
        outer, self.scope = self.scope, Scope(values=list(self.scope.values))
        try:
            results = build()
            made = {name for node in self.scope.nodes for name in node.output}
            results = [value if value.name in made else self.op("Identity", value) for value in results]
            return self.graph(self.name("body"), [value.declaration() for value in inputs], results), results
        finally:
            self.scope = outer

    def graph(self, name: str, inputs: list[onnx.ValueInfoProto], outputs: Sequence[Value]) -> onnx.GraphProto:
        declared = [value.declaration() for value in outputs]
        return helper.make_graph(self.scope.nodes, name, inputs, declared, self.scope.initializers)

    def attempt(self, motif: Callable[["Builder"], Value | list[Value]]) -> list[Value]:
        """The motif's results, or none and an unchanged graph if it is unfit."""
        lists: list[list] = [self.scope.nodes, self.scope.initializers, self.scope.values, self.inputs]
        lengths = [len(items) for items in lists]
        try:
            made = motif(self)
        except Unfit:
            for items, length in zip(lists, lengths):
                del items[length:]
            return []
        return made if isinstance(made, list) else [made]

    def _place(
        self, schema: onnx.defs.OpSchema, inputs: Sequence[Value | None], settings: dict[str, Any]
    ) -> tuple[list[Value | None], dict[str, Any]]:
        operands, attributes = list(inputs), {}
        formals = schema.inputs
        positions = {formal.name: position for position, formal in enumerate(formals)}
        for key, setting in settings.items():
            if setting is None:
                continue
            if key in schema.attributes:
                require(not isinstance(setting, Value) and setting != [])
                attributes[key] = setting
                continue
            require(key in positions)
            position = positions[key]
            if not isinstance(setting, Value):
                data_like = formals[position].type_str == formals[0].type_str and inputs[0]
                plain = F32 if isinstance(setting, float) else I64
                setting = self.constant(setting, data_like.dtype if data_like else plain)
            operands += [None] * (position + 1 - len(operands))
            operands[position] = setting
        while operands and operands[-1] is None:
            operands.pop()
        return operands, attributes

    def _infer(self, schema: onnx.defs.OpSchema, node: onnx.NodeProto, operands: list[Value]) -> dict[str, Any]:
        types = {"": onnx.TypeProto()} | {value.name: value.type() for value in operands}
        data = {v.name: numpy_helper.from_array(v.data) for v in operands if v.data is not None and v.rank <= 1}
        try:
            inferred = shape_inference.infer_node_outputs(
                schema, node, types, data, opset_imports=[helper.make_opsetid("", self.opset)]
            )
        except (shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            raise Unfit from error
        require(all(name in inferred for name in node.output))
        return inferred

    def _value(self, name: str, kind: onnx.TypeProto, like: Sequence[Dim] | None, exact: bool) -> Value:
        is_sequence = kind.HasField("sequence_type")
        tensor = (kind.sequence_type.elem_type if is_sequence else kind).tensor_type
        require(tensor.elem_type and (like is not None or tensor.HasField("shape")))
        shape = dims(tensor) if like is None else tuple(like)
        sizes = [dim if isinstance(dim, int) else 4 for dim in shape]
        require(len(shape) <= 6 and min(sizes, default=0) >= 0 and np.prod(sizes) <= 5000)
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        self.has_float16 |= dtype == F16
        value = Value(name, dtype, shape, exact or dtype.kind != "f", is_sequence=is_sequence)
        if not is_sequence and self.chance(0.04):  # A second reader must stop many fusions.
            self.scope.values.append(value)
        return value
