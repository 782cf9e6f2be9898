"""Runs clang-tidy on the translation units that are, or include, the given files, and remembers which were clean.

A unit is checked again only if its text, a project header that it includes, its flags, the configuration or
clang-tidy has changed. The checkout's path plays no part, so a fresh clone reuses earlier results.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
# The flags are GCC's, and so is the last word on compiler warnings.
TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-w", "--extra-arg=-fno-caret-diagnostics"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.M)


@cache
def direct_includes(file: Path) -> list[Path]:
    folders = (file.parent, ROOT, ROOT / "engine/include")
    candidates = (folder / name for name in INCLUDE.findall(file.read_text()) for folder in folders)
    return [path.resolve() for path in candidates if path.is_file()]


def project_files(source: Path) -> set[Path]:
    found, pending = set(), [source]
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            pending += direct_includes(file)
    return found


@cache
def tool_identity() -> str:
    version = subprocess.check_output([TIDY[0], "--version"], text=True).splitlines()[0]
    return " ".join([version, *TIDY])


def fingerprint(source: Path, command: str) -> str:
    configurations = {path for folder in source.parents if (path := folder / ".clang-tidy").is_file()}
    files = sorted(file for file in project_files(source) | configurations if file.is_relative_to(ROOT))
    contents = [(str(file.relative_to(ROOT)), file.read_text()) for file in files]
    return hashlib.sha256(json.dumps([tool_identity(), command.replace(str(ROOT), ""), contents]).encode()).hexdigest()


def is_clean(source: Path, command: str, results: Path) -> bool:
    stamp = results / fingerprint(source, command)
    if stamp.exists():
        return True
    done = subprocess.run([*TIDY, "-p", BUILD, source], capture_output=True, text=True, check=False)
    print(f"{source.relative_to(ROOT)}\n{done.stdout}{done.stderr}", end="", flush=True)
    if done.returncode == 0:
        stamp.touch()
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--cache", required=True, type=Path, help="the folder that holds earlier results")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)

    units = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if not source.is_relative_to(BUILD) and not project_files(source).isdisjoint(args.files):
            units[source] = entry["command"]
    with ThreadPoolExecutor(args.jobs) as pool:
        verdicts = list(pool.map(partial(is_clean, results=args.cache), units.keys(), units.values()))
    print(f"{sum(verdicts)} of {len(verdicts)} translation units are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
