"""Python functions over NumPy arrays as natives. A tensor crosses as (type, shape, data), and a type as (name,)."""

import inspect
import types
import typing
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

SORTS = {bool: "bool", int: "int", float: "float", str: "string", np.dtype: "type", np.ndarray: "tensor"}
NUMPY_NAMES = {
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"c{bits}": f"complex{bits}" for bits in (64, 128)},
    "string": "object",
}
ML_DTYPES_NAMES = {
    "bf16": "bfloat16",
    "f8e8m0": "float8_e8m0fnu",
    **{f"f8{kind}": f"float8_{kind}" for kind in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz")},
}
TYPES = {name: own for own, name in (NUMPY_NAMES | ML_DTYPES_NAMES).items()}


def to_dtype(name: str) -> np.dtype[Any]:
    if name in NUMPY_NAMES:
        return np.dtype(NUMPY_NAMES[name])
    if name not in ML_DTYPES_NAMES:
        raise TypeError(f"NumPy cannot hold packed {name} elements")
    import ml_dtypes

    return np.dtype(getattr(ml_dtypes, ML_DTYPES_NAMES[name]))


def from_dtype(dtype: np.dtype[Any]) -> str:
    if dtype.kind in "SUT":
        return "string"
    if dtype.name not in TYPES:
        raise TypeError(f"rules have no element type for {dtype}")
    return TYPES[dtype.name]


def sort_of(annotation: Any) -> str:
    if annotation is inspect.Signature.empty:
        return "tensor"
    origin, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if hasattr(origin, "__value__"):  # An alias, as NDArray is from Python 3.12 on.
        return sort_of(origin.__value__)
    if origin in (typing.Union, types.UnionType) and len(arguments) == 2 and types.NoneType in arguments:
        return sort_of(arguments[arguments[0] is types.NoneType]) + "?"
    if (origin in (list, Sequence) and arguments) or (origin is tuple and arguments[1:] == (...,)):
        return f"[{sort_of(arguments[0])}]"
    if origin not in SORTS:
        raise TypeError(f"{annotation} is none of ndarray, dtype, bool, int, float, str, or a list of those")
    return SORTS[origin]


def to_argument(value: Any) -> Any:
    match value:
        case list():
            return [to_argument(item) for item in value]
        case ("string", shape, strings):
            return np.array([text.decode(errors="surrogateescape") for text in strings], object).reshape(shape)
        case (name, shape, data):
            return np.frombuffer(data, to_dtype(name)).reshape(shape).copy()
        case (name,):
            return to_dtype(name)
    return value


def from_array(array: np.ndarray[Any, Any]) -> tuple[str, tuple[int, ...], bytes | list[bytes]]:
    name = from_dtype(array.dtype)
    if name != "string":
        return name, array.shape, array.astype(to_dtype(name), copy=False).tobytes()
    if not all(isinstance(item, str | bytes) for item in array.flat):
        raise TypeError("it gave an array of objects that are not strings")
    return name, array.shape, [s if isinstance(s, bytes) else s.encode(errors="surrogateescape") for s in array.flat]


def from_result(value: Any, sort: str) -> Any:
    """The engine checks the sort. Here it only settles whether a NumPy scalar is a number or a tensor."""
    if isinstance(value, np.ndarray | np.generic):
        return from_array(np.asarray(value)) if "tensor" in sort else from_result(value.tolist(), sort)
    if isinstance(value, list | tuple):
        return [from_result(item, sort) for item in value]
    if isinstance(value, np.dtype | type):
        return (from_dtype(np.dtype(value)),)
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(f"it gave {type(value).__name__} in place of {sort}")


class Native:
    """Reads the sorts off a function's annotations. What has none is a tensor."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        self.is_interrupted = False
        try:
            signature = inspect.signature(function, eval_str=True)
            parameters = signature.parameters.values()
            if any(each.kind == each.VAR_POSITIONAL for each in parameters):
                raise TypeError("it must name its parameters")
            self.parameters = [sort_of(each.annotation) for each in parameters if each.kind < each.VAR_POSITIONAL]
            self.result = sort_of(signature.return_annotation)
        except (NameError, TypeError, ValueError) as error:
            raise TypeError(f"the native @{name} has no usable signature: {error}") from error

    def __call__(self, arguments: list[Any]) -> Any:
        try:
            return from_result(self.function(*map(to_argument, arguments)), self.result)
        except KeyboardInterrupt:
            self.is_interrupted = True
            raise
