"""Small graphs that a rule should rewrite, each with near misses that it must leave alone."""

from . import (  # noqa: F401
    activations,
    arithmetic,
    attention,
    control,
    indexing,
    layout,
    linear,
    logic,
    reordering,
    shapes,
    transformers,
    windows,
)
from .registry import MOTIFS

__all__ = ["MOTIFS"]
