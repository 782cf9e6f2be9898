"""Rewrites graphs by rules. `regraft.optimize(model)` is the way in."""

from pathlib import Path

from ._core import version as __version__
from .inspection import explain, match, verify
from .optimizer import Optimizer, optimize
from .results import (
    CheckError,
    Decline,
    Diagnostic,
    Error,
    Explanation,
    Match,
    Miss,
    Node,
    Report,
    Result,
    Verification,
)

__all__ = [
    "CheckError",
    "Decline",
    "Diagnostic",
    "Error",
    "Explanation",
    "Match",
    "Miss",
    "Node",
    "Optimizer",
    "Report",
    "Result",
    "Verification",
    "__version__",
    "explain",
    "get_include",
    "match",
    "optimize",
    "verify",
]


def get_include() -> str:
    """The folder of the C++ headers, for building a plug-in."""
    return str(Path(__file__).with_name("include"))
