"""Finds the definitions and the guards in the text of rules files."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

DEFINITION = re.compile(r"^(rule|pattern|fact|fn|op|test|trait|newest|upgrade|forbid|param)\b ?([\w.]*)", re.M)
IMPORT = re.compile(r"^import (\S+)", re.M)
CALL = re.compile(r"(?<![@\w])(\w+)\(")
CLAUSES = re.compile(r"^ +if |\swhere ", re.M)
BINDING = re.compile(r"\(?[\w, ]+\)? = ")

Span = tuple[int, int]


def outermost(text: str, start: int, end: int, pattern: str) -> Iterator[re.Match[str]]:
    """The matches of `pattern` that lie in no bracket opened after `start`."""
    depth = 0
    for match in re.compile(rf"(?P<wanted>{pattern})|[(\[{{]|[)\]}}]").finditer(text, start, end):
        if match["wanted"] is not None and depth == 0:
            yield match
        depth += (match[0] in "([{") - (match[0] in ")]}")


def split(text: str, span: Span, separator: str) -> list[Span]:
    cuts = list(outermost(text, *span, separator))
    return list(zip([span[0], *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), span[1]]))


@dataclass(frozen=True)
class Definition:
    path: Path
    kind: str
    name: str
    text: str  # The whole file, with comments blanked out.
    span: Span

    def guards(self) -> Iterator[Span]:
        """Each `if` line and each condition after `where`, cut at every outermost `and`."""
        for clause in CLAUSES.finditer(self.text, *self.span):
            end = next(outermost(self.text, clause.end(), self.span[1], r"(?<!,)\n(?! +(?:and|or) )| by ")).start()
            if self.text[end:].lstrip().startswith("then ") or " then " in self.outside_brackets((clause.end(), end)):
                continue
            for term in split(self.text, (clause.end(), end), r",\s+"):
                if BINDING.match(self.text, *term):
                    continue
                yield from [term] if " or " in self.outside_brackets(term) else split(self.text, term, r"\s+and\s+")

    def outside_brackets(self, span: Span) -> str:
        return "".join(match[0] for match in outermost(self.text, *span, r"[^()\[\]{}]"))

    def marks(self, names: Collection[str]) -> list[Span]:
        openings = [call for call in CALL.finditer(self.text, *self.span) if call[1] in names]
        return [(mark.start(), next(outermost(self.text, mark.end(), self.span[1], r"\)")).end()) for mark in openings]

    def calls(self, outside: Collection[str]) -> set[str]:
        marks = self.marks(outside)
        found = CALL.finditer(self.text, *self.span)
        return {call[1] for call in found if not any(start <= call.start() < end for start, end in marks)}


class Library:
    """All rules files under a folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[Path, list[Definition]] = {}
        self.imports: dict[Path, list[Path]] = {}
        for path in sorted(root.rglob("*.rules")):
            text = re.sub(r"#.*", lambda comment: " " * len(comment[0]), path.read_text())
            heads = list(DEFINITION.finditer(text))
            ends = [head.start() for head in heads[1:]] + [len(text)]
            self.files[path] = [Definition(path, h[1], h[2], text, (h.start(), end)) for h, end in zip(heads, ends)]
            self.imports[path] = [root / f"{name}.rules" for name in IMPORT.findall(text)]

    def reached_from(self, start: Definition, outside: Collection[str] = ()) -> set[Definition]:
        """The definition itself, and the patterns, facts and functions that it uses outside those marks."""
        reached, pending = {start}, [start]
        while pending:
            user = pending.pop()
            paths = [*reversed(self.imports[user.path]), user.path]
            visible = {d.name: d for path in paths for d in self.files[path] if d.kind in ("pattern", "fact", "fn")}
            new = {visible[name] for name in user.calls(outside) & visible.keys()} - reached
            reached |= new
            pending += new
        return reached
