"""What the generator must know about operators to raise no false alarm."""

from collections import defaultdict
from functools import cache

import numpy as np
import onnx
from onnxruntime.capi import _pybind_state as runtime

from .values import F16, F32, element_type


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Their float results carry no rounding error of their own.
EXACT = names("""
    Abs Cast CastLike Ceil Clip Concat ConcatFromSequence ConstantOfShape DepthToSpace Dropout Expand Flatten Floor
    Gather GatherElements GatherND GlobalMaxPool Identity Max MaxPool Min Neg Pad ReduceMax ReduceMin Relu Reshape
    Round ScatterND SequenceAt SequenceConstruct SequenceInsert Sign Slice SpaceToDepth Split SplitToSequence Squeeze
    Tile Transpose Trilu Unsqueeze Where""")
# They would blow a rounding error up, so they get exact inputs only.
DISCONTINUOUS = names("""
    ArgMax ArgMin Ceil Equal Floor Greater GreaterOrEqual IsNaN Less LessOrEqual Mod QuantizeLinear Round Sign""")
# ONNX does not say what they make of a NaN.
VAGUE_ON_NAN = names("ArgMax ArgMin GlobalMaxPool MaxPool QuantizeLinear ReduceMax ReduceMin")


@cache
def kernels() -> dict[str, list]:
    table = defaultdict(list)
    for kernel in runtime.get_all_opkernel_def():
        if kernel.provider == "CPUExecutionProvider" and not kernel.domain:
            table[kernel.op_name].append(kernel)
    return table


@cache
def has_kernel(operator: str, version: int, parameter: str, dtype: np.dtype) -> bool:
    """Whether ONNX Runtime can run this version of the operator with `dtype` for the type parameter."""
    if dtype == F16 or operator not in kernels():  # It widens the former and expands the latter.
        return dtype in (F16, F32) and (dtype == F32 or has_kernel(operator, version, parameter, F32))
    name = f"tensor({onnx.TensorProto.DataType.Name(element_type(dtype)).lower()})"
    return any(
        kernel.version_range[0] <= version <= kernel.version_range[1]
        and name in kernel.type_constraints.get(parameter, [name])
        for kernel in kernels()[operator]
    )
