"""What the generator knows about a value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import helper

F16, F32, F64, I8, U8, I32, I64, BOOL = map(np.dtype, ("f2", "f4", "f8", "i1", "u1", "i4", "i8", "?"))
# Repeats are weights.
FLOATS = (F32, F32, F32, F32, F32, F64, F16)
NUMBERS = (*FLOATS, I64, I64, I32)
ALL_TYPES = (*NUMBERS, I8, U8, BOOL)
INT64_MAX = 2**63 - 1

# A number, a symbol of the graph's inputs, or unknown.
Dim = int | str | None


class Unfit(Exception):
    """The motif does not suit these values or this opset, and is taken back."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


def element_type(dtype: np.dtype) -> int:
    return helper.np_dtype_to_tensor_dtype(dtype)


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    dtype: np.dtype
    shape: tuple[Dim, ...]
    # No sound rewrite can change a bit of it: it is no float, or no arithmetic led to it.
    exact: bool = True
    data: np.ndarray | None = None
    # A sequence of tensors of this type and shape.
    is_sequence: bool = False

    @property
    def rank(self) -> int:
        return len(self.shape)

    def size(self, axis: int) -> int:
        """The static size of an axis, without which the motif is unfit."""
        size = self.shape[axis]
        if not isinstance(size, int):
            raise Unfit
        return size

    def type(self, shape: Sequence[Dim] | None = None) -> onnx.TypeProto:
        tensor = helper.make_tensor_type_proto(element_type(self.dtype), self.shape if shape is None else shape)
        return helper.make_sequence_type_proto(tensor) if self.is_sequence else tensor

    def declaration(self) -> onnx.ValueInfoProto:
        """Its name and type, with the static sizes only."""
        return helper.make_value_info(self.name, self.type([d if isinstance(d, int) else None for d in self.shape]))


def dims(tensor: onnx.TypeProto.Tensor) -> tuple[Dim, ...]:
    return tuple(dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None for dim in tensor.shape.dim)


def random_array(random: np.random.Generator, dtype: np.dtype, shape: Sequence[int]) -> np.ndarray:
    if dtype.kind == "f":
        return np.asarray(random.standard_normal(shape)).astype(dtype)
    low, high = {"b": (0, 2), "u": (0, 9), "i": (-6, 7)}[dtype.kind]
    return np.asarray(random.integers(low, high, shape)).astype(dtype)
