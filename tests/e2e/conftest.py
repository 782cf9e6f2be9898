import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Command:
    path: Path

    def __call__(self, *arguments, **options):
        """Runs the command and leaves its exit status to the test. `options` go to `subprocess.run`."""
        options = {"capture_output": True, "text": True, "timeout": 300} | options
        return subprocess.run([self.path, *map(str, arguments)], check=False, **options)


@pytest.fixture(scope="session")
def regraft():
    """The binary under test: build/regraft, or the one that $REGRAFT names."""
    return Command(Path(os.environ.get("REGRAFT", ROOT / "build/regraft")).resolve())
