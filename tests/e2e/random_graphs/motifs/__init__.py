"""Small graphs that a rule should rewrite, each with near misses that it must leave alone."""

from . import activations, arithmetic, control, indexing, layout, linear, logic, shapes, windows
from .registry import MOTIFS

__all__ = [
    "MOTIFS",
    "activations",
    "arithmetic",
    "control",
    "indexing",
    "layout",
    "linear",
    "logic",
    "shapes",
    "windows",
]
