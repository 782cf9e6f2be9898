"""Runs libFuzzer on each reader for a budget of CPU time, and goes on from the corpora of earlier runs."""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import seeds

RANDOM_SEEDS = 150
# Changes pile up on an input, and few inputs get past a parser with more than two.
FLAGS = ["-max_len=16384", "-mutate_depth=2", "-timeout=120", "-rss_limit_mb=4096", "-print_final_stats=1"]


@dataclass
class Outcome:
    executions: int = 0
    seconds: float = 0
    findings: dict[str, str] = field(default_factory=dict)  # The cause, by the file that holds the input.


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_once(command: list[str | Path], target: str, seconds: float, log: Path) -> float:
    """Until a finding or the end of the budget, as libFuzzer's own is of wall time. Returns the CPU time used."""
    used = 0.0
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, log.open("w") as output:
        settings = {"REGRAFT_FUZZ_TARGET": target, "TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1"}
        with subprocess.Popen(command, stderr=output, env=os.environ | settings) as fuzzer:
            while fuzzer.poll() is None:
                if (used := cpu_seconds(fuzzer.pid)) >= seconds:
                    fuzzer.send_signal(signal.SIGUSR1)
                time.sleep(0.2)
    return used


def prepare(target: str, folder: Path, regraft: Path) -> None:
    if not (folder / "seeds").exists():
        inputs = list(seeds.inputs(target, regraft, RANDOM_SEEDS))
        (folder / "seeds").mkdir(parents=True)
        for number, contents in enumerate(inputs):
            (folder / "seeds" / str(number)).write_bytes(contents)
    (folder / "corpus").mkdir(exist_ok=True)
    (folder / "findings").mkdir(exist_ok=True)
    (folder / "dictionary").write_text(seeds.dictionary(target))


def fuzz(fuzzer: Path, target: str, folder: Path, seconds: float) -> Outcome:
    flags = [*FLAGS, f"-dict={folder}/dictionary", f"-artifact_prefix={folder}/findings/"]
    outcome, log = Outcome(), folder / "log"
    while outcome.seconds < seconds:
        command: list[str | Path] = [fuzzer, *flags, folder / "corpus", folder / "seeds"]
        outcome.seconds += run_once(command, target, seconds - outcome.seconds, log)
        report = log.read_text(errors="replace")
        executions = re.search(r"stat::number_of_executed_units: (\d+)", report)
        if not executions:
            sys.exit(f"the fuzzer did not run; see {log}")
        outcome.executions += int(executions[1])
        finding = re.search(r"Test unit written to (?!.*slow-unit)(.*)", report)
        # One that comes again lies in the corpus, and would stop every run.
        if not finding or finding[1] in outcome.findings:
            break
        cause = re.search(r"what\(\): +(.*)|SUMMARY: (.*)", report)
        outcome.findings[finding[1]] = cause[1] or cause[2] if cause else "see its log"
        log.rename(f"{finding[1]}.log")
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("target", nargs="?", default="all", choices=["all", *seeds.SOURCES])
    parser.add_argument("seconds", nargs="?", default=60, type=float, help="of CPU time for each target (default: 60)")
    for name in ("--fuzzer", "--regraft", "--cache"):
        parser.add_argument(name, required=True, type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()

    has_findings = False
    for target in seeds.SOURCES if args.target == "all" else [args.target]:
        prepare(target, args.cache / target, args.regraft)
        outcome = fuzz(args.fuzzer, target, args.cache / target, args.seconds)
        print(
            f"{target}: {outcome.executions} executions, {outcome.seconds:.0f} CPU seconds, "
            f"{len(outcome.findings)} findings",
            *(f"  {path}: {cause}" for path, cause in outcome.findings.items()),
            sep="\n",
            flush=True,
        )
        has_findings = has_findings or bool(outcome.findings)
    return int(has_findings)


if __name__ == "__main__":
    sys.exit(main())
