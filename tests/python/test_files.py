"""The library within a host that has its own signals, and other uses for its files."""

import os
import signal
import sys

import numpy as np
import pytest
import regraft

from judges import faults, files

RULE = "dialect onnx\nrule spoil { MatMul(x, w) if @spoil() => x }"
WRITE = "import sys; sys.path[:0] = sys.argv[3:]; import regraft; regraft.optimize(*sys.argv[1:3], pipeline='none')"


@pytest.fixture
def model(tmp_path):
    return files.save(None, "external", tmp_path, "in")[0]


def test_the_host_s_signals_are_left_as_they_were(model):
    def settings():
        with open("/proc/thread-self/status") as status:
            return [line for line in status if line.startswith(("SigBlk", "SigIgn", "SigCgt"))]

    regraft.optimize(model.with_name("in.onnx"), model.with_name("first.onnx"))  # libc takes one for its threads.
    before = settings()
    regraft.optimize(model)
    assert settings() == before
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == set()


@pytest.mark.parametrize(("ending", "is_finished"), [(signal.SIGINT, True), (signal.SIGTERM, False)])
def test_a_signal_while_writing_leaves_no_temporary_file(model, ending, is_finished):
    before, target = files.state_of(model.parent), model.with_name("out.onnx")
    command = [sys.executable, "-c", WRITE, model, target, *sys.path]
    options = faults.WITH_TEMPORARY_NAMES + faults.Call("fallocate", 2, "").injecting(f"signal={ending.name}")
    assert faults.traced(command, options).returncode == -ending
    assert files.state_of(model.parent).keys() - before.keys() == (
        {"out.onnx", "out.onnx.data"} if is_finished else set()
    )


def test_weights_that_change_during_a_run_are_an_error(model):
    data = model.with_name("in.onnx.data")
    os.utime(data, (0, 0))

    def spoil() -> bool:
        np.zeros(files.matrices(0).shape, np.float32).tofile(data)
        return False

    with pytest.raises(regraft.Error, match=r"in\.onnx\.data: it was changed"):
        regraft.optimize(model, rules_text=RULE, natives={"spoil": spoil})
    assert files.state_of(model.parent).keys() == {"in.onnx", "in.onnx.data"}


def test_a_misspelled_option_gets_a_suggestion(model):
    with pytest.raises(TypeError, match="did you mean 'pipeline'"):
        regraft.optimize(model, pipline="none")
