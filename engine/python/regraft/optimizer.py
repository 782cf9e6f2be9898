"""Rewriting a model."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, TypeVar, Unpack, overload

from . import _core
from ._arguments import AnyModel, PathLike, Proto, RuleOptions, Rules, Shapes, assumptions, flag, listed, load
from .results import Error, Result

InMemory = TypeVar("InMemory", bound=bytes | Proto)
# A loaded model stands for its dialect, less the rules that it cannot need.
Dialect: TypeAlias = str | _core.Model
Check: TypeAlias = bool | int | Mapping[str, Any] | Iterable[Mapping[str, Any]]


class RunOptions(TypedDict, total=False):
    input_shapes: Shapes | None
    assume: str | Iterable[str]
    outputs: str | Iterable[str] | None
    freeze_initializers: bool
    external_data: bool | None
    check: Check
    tolerance: float | None


class Options(RuleOptions, RunOptions, total=False):
    pipeline: PathLike
    only: bool
    disable: str | Iterable[str]
    fold: bool
    opset: int | None


class Optimizer:
    """A pipeline with its rules compiled, for any number of models and threads. `optimize` lists the options."""

    def __init__(
        self,
        dialect: Dialect = "onnx",
        *,
        pipeline: PathLike = "default",
        only: bool = False,
        disable: str | Iterable[str] = (),
        fold: bool = True,
        opset: int | None = None,
        **rules: Unpack[RuleOptions],
    ) -> None:
        self._rules = Rules(**rules)
        options = self._rules.options
        options.pipeline = pipeline if isinstance(pipeline, str) else os.path.join(".", pipeline)
        options.only_rule_files = flag("only", only)
        options.disabled_rules = listed(disable)
        options.folds = flag("fold", fold)
        options.opset = opset
        self._compiled = _core.Optimizer(dialect, options)

    @overload
    def run(self, model: PathLike, output: None = None, **options: Unpack[RunOptions]) -> Result[Path]: ...
    @overload
    def run(self, model: InMemory, output: None = None, **options: Unpack[RunOptions]) -> Result[InMemory]: ...
    @overload
    def run(self, model: AnyModel, output: PathLike, **options: Unpack[RunOptions]) -> Result[Path]: ...
    def run(self, model: AnyModel, output: PathLike | None = None, **options: Unpack[RunOptions]) -> Result[Any]:
        """As `optimize`, with a report beside the model."""
        return self._run(load(model), model, output, **options)

    def _run(
        self,
        loaded: _core.Model,
        model: AnyModel,
        output: PathLike | None,
        *,
        input_shapes: Shapes | None = None,
        assume: str | Iterable[str] = (),
        outputs: str | Iterable[str] | None = None,
        freeze_initializers: bool = False,
        external_data: bool | None = None,
        check: Check = False,
        tolerance: float | None = None,
    ) -> Result[Any]:
        target = _target(model, output)
        external_data = None if external_data is None else flag("external_data", external_data)
        feeds = _feeds(check, tolerance)
        if external_data and target is None:
            raise ValueError("external data needs a file: pass `output`")
        assume, outputs = listed(assume), None if outputs is None else listed(outputs)
        if outputs is not None:
            loaded.keep_outputs(outputs)
        if flag("freeze_initializers", freeze_initializers):
            loaded.freeze_initializers()
        report = self._compiled.run(loaded, assumptions(input_shapes, assume))
        if feeds:
            _check(loaded, model, feeds, input_shapes, assume, outputs, tolerance)
        if target is not None:
            loaded.write(target, external_data)
            return Result(target, report)
        data = loaded.to_bytes()
        parse = getattr(type(model), "FromString", None)
        return Result(parse(data) if parse else data, report)


def _target(model: AnyModel, output: PathLike | None) -> Path | None:
    if output is not None:
        return Path(output)
    if not isinstance(model, str | os.PathLike):
        return None
    beside = Path(model).with_stem(Path(model).stem + ".optimized")
    if os.path.lexists(beside):
        raise Error(f"{beside}: it exists already; pass it as `output` to replace it")
    return beside


def _feeds(check: Check, tolerance: float | None) -> int | list[Mapping[str, Any]]:
    """Refuses what would make a check that cannot fail."""
    if tolerance is not None and not tolerance >= 0:
        raise ValueError(f"`tolerance` must be 0 or more, not {tolerance}")
    feeds = check if isinstance(check, int) else [check] if isinstance(check, Mapping) else list(check or ())
    if check is not None and (feeds < 0 if isinstance(feeds, int) else not feeds):
        raise ValueError("`check` asks for no inputs")
    return feeds


def _check(
    rewritten: _core.Model,
    model: AnyModel,
    feeds: int | list[Mapping[str, Any]],
    input_shapes: Shapes | None,
    assume: list[str],
    outputs: list[str] | None,
    tolerance: float | None,
) -> None:
    """Works on a copy, so that a result which fails replaces no file."""
    from tempfile import TemporaryDirectory

    from ._check import compare

    if rewritten.dialect() != "onnx":
        raise Error(f"only ONNX models can be checked, and this one is {rewritten.dialect()}")
    with TemporaryDirectory() as folder:
        before, after = Path(folder, "before.onnx"), Path(folder, "after.onnx")
        rewritten.write(after, None)
        original: Path | bytes
        is_path = isinstance(model, str | os.PathLike)
        if input_shapes or outputs or (is_path and not str(model).endswith(".onnx")):
            # As it stands, the original may lack those outputs, refuse those shapes, or be in another format.
            original = optimize(model, before, pipeline="none", input_shapes=input_shapes, outputs=outputs)
        elif isinstance(model, str | os.PathLike):
            original = Path(model)
        else:
            original = bytes(model) if isinstance(model, bytes | bytearray | memoryview) else model.SerializeToString()
        compare(original, after, feeds, assume, tolerance)


@overload
def optimize(model: PathLike, output: None = None, **options: Unpack[Options]) -> Path: ...
@overload
def optimize(model: InMemory, output: None = None, **options: Unpack[Options]) -> InMemory: ...
@overload
def optimize(model: AnyModel, output: PathLike, **options: Unpack[Options]) -> Path: ...
def optimize(model: AnyModel, output: PathLike | None = None, **options: Any) -> Any:
    """Rewrites a model, which is a path, bytes or an `onnx.ModelProto`, and returns the same kind.

    With `output` it writes there, and returns that path. Without it, `model.onnx` gives `model.optimized.onnx`,
    which must not exist yet.

    Args:
        rules: Your rules files.
        rules_text: Your rules, as text.
        parameters: Values for the rules' `param` lines.
        natives: Functions that rules may call, by name. Annotations give their sorts; what has none is an array.
        plugins: Shared libraries with natives.
        pipeline: A built-in one's name, or a YAML file.
        only: Run nothing but your rules: no built-in rule, folding or merging.
        disable: Rules to leave out.
        fold: Whether to replace nodes whose results are known by constants.
        opset: The opset to lift the model to first. It cannot be below the model's own.
        input_shapes: Shapes to fix, by the input's name.
        assume: Bounds on named sizes, such as "batch >= 1".
        outputs: The only outputs to keep. They may be any values of the main graph.
        freeze_initializers: Treat initializers that are listed as inputs as constants.
        external_data: Whether large tensors go to a data file. By default as in the input, or past 2 GB.
        check: Compare outputs in ONNX Runtime, on that many random inputs or on a dict of inputs, or a list of those.
        tolerance: How far floats may differ in the check, as a share of their output's magnitude.

    Raises:
        Error: For bad input or a failed run. Nothing is written then.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        from difflib import get_close_matches

        hint = "".join(
            f"; did you mean {name!r}?" for name in get_close_matches(min(unknown), Options.__annotations__, 1)
        )
        raise TypeError(f"optimize() got an unexpected keyword argument {min(unknown)!r}{hint}")
    run_options = {name: options.pop(name) for name in RunOptions.__annotations__ if name in options}
    loaded = load(model)
    return Optimizer(loaded, **options)._run(loaded, model, output, **run_options).model
