"""Questions about models and rules, as `regraft match`, `explain` and `verify` ask them."""

from collections.abc import Iterable
from typing import Unpack

from . import _core
from ._arguments import AnyModel, RuleOptions, Rules, Shapes, assumptions, load
from .results import Explanation, Match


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
