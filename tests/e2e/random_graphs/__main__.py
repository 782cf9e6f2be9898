"""Optimize seeded random graphs, and report each result that ONNX Runtime finds wrong."""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

import onnx
import onnx.printer

from .campaign import built_in_rules, run_trials
from .generate import generate


def keep(seed: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model = generate(seed).model
    onnx.save(model, folder / f"{seed}.onnx")
    (folder / f"{seed}.onnxtxt").write_text(onnx.printer.to_text(model))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m random_graphs", description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="the first seed; the others follow it")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--regraft", default="build/regraft", type=lambda path: Path(path).resolve())
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save each failing model there, as text and binary")
    args = parser.parse_args()

    rules = built_in_rules(args.regraft)
    fired: Counter[str] = Counter()
    tally: Counter[str] = Counter()
    for outcome in run_trials(range(args.seed, args.seed + args.count), args.regraft, args.jobs):
        fired.update(outcome.rules)
        tally["failed" if outcome.fault else "passed" if outcome.feeds else "skipped"] += 1
        if outcome.fault:
            print(f"seed {outcome.seed}: {outcome.fault}", flush=True)
            if args.keep:
                keep(outcome.seed, args.keep)
    silent = sorted(rule for rule in rules if not fired[rule])
    print("fired:", ", ".join(f"{rule} {count}" for rule, count in fired.most_common() if count))
    print("never fired:", ", ".join(silent))
    print(", ".join(f"{tally[verdict]} {verdict}" for verdict in ("passed", "failed", "skipped")), end="; ")
    print(f"{len(rules) - len(silent)} of {len(rules)} rules fired")
    return int(tally["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
