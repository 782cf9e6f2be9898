"""A long run shows what it is doing on a terminal, and nowhere else."""

import os
import pty
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from test_plugins import build

MODEL = Path(__file__).resolve().parents[2] / "examples/three_pads.graph"
ERASE = b"\r\x1b[K"
# A run with these lasts until its standard input ends.
NATIVE = """#include <cstdio>
#include <regraft/plugin.hpp>
REGRAFT_PLUGIN(natives) { natives.add("has_input", [] { return std::getchar() != EOF; }); }
"""
RULES = "dialect onnx\nrule wait { Conv(x, _) if @has_input() => x }"


def test_the_line_is_shown_on_a_terminal_alone_and_then_erased(regraft, tmp_path):
    (tmp_path / "wait.cpp").write_text(NATIVE)
    (tmp_path / "wait.rules").write_text(RULES)
    flags = ["--plugin", build(tmp_path / "wait.cpp", tmp_path / "wait.so"), "--rules", tmp_path / "wait.rules"]

    def start(output, stderr):
        command = [regraft.path, "run", MODEL, "-o", tmp_path / output, *flags]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)

    screen, terminal = pty.openpty()
    piped, watched = start("piped.onnx", subprocess.PIPE), start("watched.onnx", terminal)
    os.close(terminal)
    shown = b""
    while shown.count(b"rewriting: ") < 3:
        shown += os.read(screen, 1024)
    watched.communicate()
    # Reading fails once the terminal's last writer has gone.
    with suppress(OSError), open(screen, "rb", buffering=0) as rest:
        while chunk := rest.read(1024):
            shown += chunk
    before, *lines, after = shown.split(ERASE)
    assert (watched.returncode, before) == (0, b"")
    assert all(re.fullmatch(rb"\w+: [1-9]\d*\.\d s(, \d+ steps)?", line) for line in lines), lines
    assert b"rewriting: " not in after
    assert ERASE not in b"".join(piped.communicate())
    assert piped.returncode == 0
