"""Small graphs that a rule should rewrite, each with near misses that it must leave alone."""

from . import activations, arithmetic, attention, control, indexing, layout, linear, logic, reordering, shapes, windows  # noqa: F401
from .registry import MOTIFS

__all__ = ["MOTIFS"]
