import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def outside(tmp_path_factory):
    """A folder outside the checkout."""
    return tmp_path_factory.getbasetemp()


@pytest.fixture(scope="session")
def run(outside):
    """Runs a command there, and returns its output.

    The compiler sees the same relative paths and flags as in the checkout's build/, as long as a build folder lies at
    the top of its sources. So ccache has most objects already.
    """
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "CCACHE_BASEDIR": str(outside),
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CMAKE_GENERATOR": "Ninja",
        "CXX": "c++",
        "SKBUILD_BUILD_DIR": "build-wheel",
        "SKBUILD_CMAKE_DEFINE": "REGRAFT_WERROR=ON",
        "TMPDIR": str(outside),
    }

    def run(*command, **variables):
        done = subprocess.run(command, cwd=outside, env=environment | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def sources(outside, run):
    """A Git repository with the checkout's files as they are now."""
    copy = shutil.copytree(ROOT, outside / "sources", ignore=top_level_litter)
    run("git", "-C", copy, "init", "-q")
    run("git", "-C", copy, "add", ".")
    run("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "test")
    return copy


def top_level_litter(folder, names):
    return [name for name in names if Path(folder) == ROOT and name.startswith(("build", "."))]
