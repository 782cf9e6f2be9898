from collections.abc import Callable

from ..builder import Builder
from ..values import Value

Motif = Callable[[Builder], Value | list[Value]]
MOTIFS: list[Motif] = []


def motif(weight: int = 1) -> Callable[[Motif], Motif]:
    def register(function: Motif) -> Motif:
        MOTIFS.extend([function] * weight)
        return function

    return register
