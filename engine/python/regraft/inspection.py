"""Questions about models and rules, as `regraft match`, `explain` and `verify` ask them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from . import _core
from ._arguments import AnyModel, NativeFunctions, PathLike, RuleOptions, Rules, Shapes, assumptions, listed, load
from .results import Explanation, Match, Verification


def match(
    pattern: str,
    model: AnyModel,
    *,
    input_shapes: Shapes | None = None,
    assume: str | Iterable[str] = (),
    **rules: Unpack[RuleOptions],
) -> list[Match]:
    """Where a pattern occurs, in graph order. The options are those of `optimize`."""
    own = Rules(**rules)
    return _core.match(load(model), own.options, assumptions(input_shapes, assume), pattern)


def explain(
    rule: str,
    model: AnyModel,
    *,
    node: str | None = None,
    most_misses: int = 5,
    input_shapes: Shapes | None = None,
    assume: str | Iterable[str] = (),
    **rules: Unpack[RuleOptions],
) -> Explanation:
    """Where a rule fires on the model as it is, and why it does not elsewhere, or at one node."""
    own = Rules(**rules)
    return _core.explain(load(model), own.options, assumptions(input_shapes, assume), rule, node, most_misses)


def verify(
    file: PathLike,
    *,
    names: str | Iterable[str] = (),
    variants: int = 10000,
    seed: int = 0,
    natives: NativeFunctions | None = None,
    plugins: PathLike | Iterable[PathLike] = (),
) -> list[Verification]:
    """Looks for graphs whose results a file's rules change: all its rules, or those named."""
    own = Rules(natives=natives, plugins=plugins)
    results = _core.verify(Path(file), own.options.natives, listed(names), variants, seed)
    # The search takes any failure of a native for a fault of the rule.
    if any(native.is_interrupted for native in own.natives):
        raise KeyboardInterrupt
    return results
