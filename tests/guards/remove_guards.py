"""Removes one guard at a time from the built-in rules, and sees whether `regraft verify` refutes what is left.

A guard is caught if some rule that uses it is refuted. Not counted are the guards within `for_profit`, those that
only such guards use, and those in the functions of operator declarations.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from rule_text import IMPORT, Definition, Library, Span

ROOT = Path(__file__).resolve().parents[2]
LEAST_SHARE = 0.9
MARKS = ("for_profit", "for_runtimes")
TARGET = ROOT / "rules/examples/onnx_runtime.rules"


@dataclass(frozen=True)
class Guard:
    home: Definition
    span: Span
    rules: list[Definition] = field(compare=False)

    def __str__(self) -> str:
        line = self.home.text.count("\n", 0, self.span[0]) + 1
        condition = " ".join(self.home.text[slice(*self.span)].split())
        return f"{self.home.path.relative_to(ROOT)}:{line}: {self.home.name}: {condition}"


def find_guards(library: Library, outside: Collection[str], marks: Collection[str] = ()) -> list[Guard]:
    """The guards that are not within the marks `outside`, or else the `marks` themselves."""
    built_in = [d for path, ds in library.files.items() if "examples" not in path.relative_to(ROOT).parts for d in ds]
    of_operators = {used for d in built_in if d.kind == "op" for used in library.reached_from(d)}
    users = defaultdict(list)
    for rule in (d for d in built_in if d.kind == "rule"):
        for used in library.reached_from(rule, outside) - of_operators:
            users[used].append(rule)
    return [
        Guard(d, span, users[d])
        for d in built_in
        if users[d]
        for span in (d.marks(marks) if marks else d.guards())
        if span not in d.marks(outside)
    ]


def write_without(guard: Guard, library: Library, path: Path, folder: Path) -> Path:
    """Copies a file and its imports into one folder, where they hide the built-in ones. Declarations stay built in."""

    def redirected(line: re.Match[str]) -> str:
        imported = library.root / f"{line[1]}.rules"
        if any(d.kind == "op" for d in library.files[imported]):
            return line[0]
        return f"import {write_without(guard, library, imported, folder).stem}"

    text = path.read_text()
    if path == guard.home.path:
        text = f"{text[: guard.span[0]]}true{text[guard.span[1] :]}"
    copy = folder / "-".join(path.relative_to(library.root).parts)
    copy.write_text(IMPORT.sub(redirected, text))
    return copy


def refutation(guard: Guard, library: Library, arguments: argparse.Namespace) -> str | None:
    """A short search comes first, since it catches most."""
    with tempfile.TemporaryDirectory() as folder:
        for budget in (arguments.variants // 10, arguments.variants):
            for path in dict.fromkeys(rule.path for rule in guard.rules):
                command = [arguments.regraft, "verify", write_without(guard, library, path, Path(folder))]
                flags = ["--no-shrink", f"--variants={budget}", f"--seed={arguments.seed}"]
                if not arguments.marked and path.is_relative_to(library.root / "onnx"):
                    flags.append(f"--target={TARGET}")
                flags += [f"--rule={rule.name}" for rule in guard.rules if rule.path == path]
                done = subprocess.run([*command, *flags], capture_output=True, text=True, check=False)
                if done.stderr or done.returncode not in (0, 1):
                    sys.exit(f"without {guard}, regraft exited with {done.returncode}:\n{done.stderr}")
                if found := re.search(r"\w+ refuted \(.*", done.stdout):
                    return found[0]
    return None


def caught_among(guards: list[Guard], library: Library, arguments: argparse.Namespace) -> set[Guard]:
    caught = set()
    for guard in guards:
        found = refutation(guard, library, arguments)
        # A rule that is there for profit may well go on for ever without its guard.
        if found and not (arguments.marked and "does not end" in found):
            caught.add(guard)
            print(f"caught   {guard}\n           {found}", flush=True)
        else:
            print(f"survived {guard}", flush=True)
    return caught


def print_share(caught: set[Guard], guards: list[Guard], remark: str) -> None:
    count = len(caught.intersection(guards))
    print(f"{count} of {len(guards)} removals caught ({count / max(len(guards), 1):.1%}){remark}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regraft", type=Path, default=os.environ.get("REGRAFT", ROOT / "build/regraft"))
    parser.add_argument("--variants", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", metavar="REGEX", help="the guards whose line in the output matches")
    parser.add_argument("--marked", action="store_true", help="remove the marked guards; none may be caught")
    arguments = parser.parse_args()

    library = Library(ROOT / "rules")
    guards = find_guards(library, (), MARKS) if arguments.marked else find_guards(library, ["for_profit"])
    guards = [guard for guard in guards if re.search(arguments.only, str(guard))]
    caught = caught_among(guards, library, arguments)
    print_share(caught, guards, "")
    if arguments.marked:
        return int(len(caught) > 0)
    unmarked = set(find_guards(library, MARKS))
    print_share(caught, [guard for guard in guards if guard in unmarked], " without those for runtimes")
    return int(len(caught) < LEAST_SHARE * len(guards))


if __name__ == "__main__":
    sys.exit(main())
