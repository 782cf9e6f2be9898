"""What the package returns and raises."""

from collections.abc import Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeVar

Model = TypeVar("Model")


class Diagnostic(NamedTuple):
    """One mistake in a rules or pipeline file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    message: str
    rendered: str  # All of the above, with the source line and a caret.


class Error(Exception):
    """Bad input or a failed run. Where a native raised an exception, that is the `__cause__`."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class CheckError(Error):
    """The rewritten model does not give the original's outputs."""


class Decline(Exception):
    """What a native raises to pass: the rule then does not fire, or the node is not folded."""


class Report(NamedTuple):
    rules: dict[str, int]  # How often each fired.
    folded: int
    merged: int
    untouched: dict[str, dict[str, int]]  # Nodes that no rule could see, by cause and then by operator.


class Result(NamedTuple, Generic[Model]):
    model: Model
    report: Report


class Node(NamedTuple):
    op: str
    name: str  # Its own, or else that of its first result.


class Match(NamedTuple):
    root: Node
    bindings: dict[str, Any]  # A tensor is a dict with a `name` and a `type`.


class Miss(NamedTuple):
    root: Node
    reason: Diagnostic  # The test that fails, at its place in the rules.


class Explanation(NamedTuple):
    firings: list[Node]
    misses: list[Miss]  # The nearest first.
    miss_count: int  # Those that are not listed included.


class Verification(NamedTuple):
    rule: str
    place: str
    verdict: Literal["passed", "refuted", "unverified"]
    tried: int  # Variants of the rule's test graphs.
    fired: int  # Those among them that the rule rewrote.
    compared: int  # Those among these on which both sides could be evaluated.
    reason: str
    counterexample: str
