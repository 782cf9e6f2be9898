"""Turns what users pass into what the engine takes."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypedDict

from . import _core


class Proto(Protocol):
    """An `onnx.ModelProto`. The package does not need `onnx` for itself."""

    def SerializeToString(self) -> bytes: ...


PathLike: TypeAlias = str | os.PathLike[str]
AnyModel: TypeAlias = PathLike | bytes | Proto
Shapes: TypeAlias = Mapping[str, Sequence[int]]
NativeFunctions: TypeAlias = Mapping[str, Callable[..., Any]]


class RuleOptions(TypedDict, total=False):
    rules: PathLike | Iterable[PathLike]
    rules_text: str
    parameters: Mapping[str, object]
    natives: NativeFunctions
    plugins: PathLike | Iterable[PathLike]


def listed(items: PathLike | Iterable[PathLike]) -> list[Any]:
    """One name or path stands for a list of it."""
    return [items] if isinstance(items, str | os.PathLike) else list(items)


def paths(items: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(item) for item in listed(items)]


def load(model: AnyModel) -> _core.Model:
    if isinstance(model, str | os.PathLike):
        return _core.Model.read(Path(model))
    if isinstance(model, bytes | bytearray | memoryview):
        return _core.Model.from_bytes(bytes(model))
    if hasattr(model, "SerializeToString") and hasattr(model, "opset_import"):
        return _core.Model.from_bytes(model.SerializeToString())
    raise TypeError(f"a model is a path, bytes or an onnx.ModelProto, not {type(model).__name__}")


def assumptions(input_shapes: Shapes | None, assume: str | Iterable[str]) -> _core.Assumptions:
    shapes = {name: [*map(operator.index, shape)] for name, shape in (input_shapes or {}).items()}
    for name, shape in shapes.items():
        if min(shape, default=0) < 0:
            raise ValueError(f"the shape of {name!r} has a negative size: {shape}")
    return _core.Assumptions(shapes, listed(assume))


def flag(name: str, value: object) -> bool:
    """A word such as "never" must not pass for true."""
    if value not in (True, False):
        raise TypeError(f"`{name}` is True or False, not {value!r}")
    return bool(value)


def setting(value: object) -> str:
    """As `--set` takes it, where a bare word is a string or an element type, as the parameter needs."""
    return value if isinstance(value, str) and value.isidentifier() else spelled(value)


def spelled(value: object) -> str:
    """As rules write it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    return str(value).lower()


class Rules:
    """The engine's options for a user's rules. It must outlive their use, as it keeps the natives alive."""

    def __init__(
        self,
        *,
        rules: PathLike | Iterable[PathLike] = (),
        rules_text: str = "",
        parameters: Mapping[str, object] | None = None,
        natives: NativeFunctions | None = None,
        plugins: PathLike | Iterable[PathLike] = (),
    ) -> None:
        self.options = _core.Options()
        self.options.rule_files = paths(rules)
        self.options.rule_texts = [_core.RuleText("<rules_text>", rules_text)] if rules_text else []
        self.options.parameters = {name: setting(value) for name, value in (parameters or {}).items()}
        for plugin in paths(plugins):
            self.options.natives.load(plugin)
        self.natives = []
        if natives:
            from ._natives import Native  # Only natives need NumPy.

            self.natives = [Native(name, function) for name, function in natives.items()]
        for native in self.natives:
            self.options.natives.add(native.name, native.parameters, native.result, native)
