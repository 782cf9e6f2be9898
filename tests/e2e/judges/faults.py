"""Runs a command under strace, which makes a chosen system call fail, or sends a signal there."""

import os
import re
import signal
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# Regraft then finds no way to name an unnamed file, and falls back on temporary names as on a network file system.
WITH_TEMPORARY_NAMES = ["-e", "inject=/access:error=ENOENT"]
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Call:
    name: str
    number: int  # Among its thread's calls of that name.
    text: str

    def injecting(self, fault: str, lasts: bool = False) -> list[str]:
        """`fault` is as `error=ENOSPC` or `signal=KILL`. One that lasts strikes each later call of this name too."""
        return ["-e", f"trace=/access,{self.name}", "-e", f"inject={self.name}:{fault}:when={self.number}{'+' * lasts}"]


def traced(command: Command, options: list[str], log: str = os.devnull) -> subprocess.CompletedProcess[str]:
    arguments: Command = ["strace", "-fqq", "-o", log, *options, *command]
    return subprocess.run(arguments, capture_output=True, text=True, timeout=60, check=False)


def calls_of(command: Command, options: list[str]) -> list[Call]:
    """Those of a run without a fault, with the path beside each descriptor."""
    done = traced(command, ["-y", *options], "/dev/stdout")
    assert done.returncode == 0, done.stderr
    counts: Counter[tuple[str, str]] = Counter()
    calls: dict[tuple[str, int], Call] = {}
    for thread, name, text in re.findall(r"^(\d+) +(\w+)\((.*)", done.stdout, re.M):
        counts[thread, name] += 1
        calls.setdefault((name, counts[thread, name]), Call(name, counts[thread, name], text))
    return list(calls.values())


def paused_at(call: Call, command: Command, options: list[str], meanwhile: Callable[[], object]) -> tuple[int, str]:
    """Gives the exit status and the messages."""
    arguments: Command = ["strace", "-fqq", "-o", "/dev/stdout", *options, *call.injecting("signal=STOP"), *command]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None and process.stderr is not None
        has_acted = False
        for line in process.stdout:
            if "stopped by SIGSTOP" not in line:
                continue
            if not has_acted:
                meanwhile()
            has_acted = True
            try:
                os.kill(int(line.split()[0]), signal.SIGCONT)
            except ProcessLookupError:
                continue  # The line is of a thread that was woken with another, and has ended.
        return process.wait(), process.stderr.read()
