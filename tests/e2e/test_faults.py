"""A kill, a signal or a full disk at each step of writing, and an input that changes at each step of a run."""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess

import pytest

from judges import faults, files

WRITING = re.compile(r"p?write.*|copy_file_range|fallocate|ftruncate|f.*sync|(un)?link(at)?|rename.*|close|openat")
READING = re.compile(r"mmap|madvise|pread64|copy_file_range|pwrite.*|linkat|rename.*")


class Scene:
    """A folder that can be put back as it was, and a run that writes into it."""

    def __init__(self, regraft, root, kind, output, *flags):
        self.regraft, self.folder, self.original = regraft, root / "work", root / "original"
        inputs = files.save(regraft.path, kind, self.original, "in")
        self.inputs = files.files_of(kind, self.folder, "in")
        self.output = files.files_of(kind, self.folder, "in" if output == "input" else "out")[0]
        self.links = list(zip(self.inputs, files.files_of(kind, self.folder, "out"))) if "link" in output else []
        self.is_hard = output == "hard link"
        if output == "earlier":
            files.save(regraft.path, kind, self.original, "out", seed=1)
            (self.original / "report.json").write_text('{"earlier": 1}')
        for path in inputs:
            os.utime(path, (0, 0))  # So that any change shows, however coarse the clock.
        self.command = [regraft.path, "run", self.inputs[0], "-o", self.output, *flags]
        self.reset()
        self.before = self.state()

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.original, self.folder)
        for source, link in self.links:
            link.hardlink_to(source) if self.is_hard else link.symlink_to(source.name)

    def state(self):
        state = files.state_of(self.folder)
        if "report.json" in state:
            json.loads(state.pop("report.json"))  # The old one or the new one, but whole.
        return state

    def rehearse(self, options):
        calls = faults.calls_of(self.command, options)
        self.after = self.state()
        assert files.computes_as_saved(self.regraft.path, self.output)
        assert files.computes_as_saved(self.regraft.path, self.inputs[0])
        return calls

    def strike(self, options):
        self.reset()
        done = faults.traced(self.command, options)
        return done.returncode, done.stderr, self.state()

    def follow_advice(self):
        """The next run must say how to get back what is set aside."""
        done = self.regraft(*self.command[1:])
        assert done.returncode == 1
        steps = re.findall(r"(/\S+) to (/\S+)", done.stderr)
        assert steps, done.stderr
        for aside, place in steps:
            os.rename(aside, place)
        return self.state()


def holds(state, part):
    return part.items() <= state.items()


def steps_of_writing(calls, has_names):
    start = next(position for position, call in enumerate(calls) if "/proc/self/fd" in call.text)
    steps = [call for call in calls[start:] if WRITING.fullmatch(call.name)]
    changes_a_file = {"openat": "O_WRONLY", "close": ".tmp>" if has_names else "no close matters"}
    return [call for call in steps if changes_a_file.get(call.name, "") in call.text]


OUTPUTS = ["fresh", "earlier", "input", "hard link", "symbolic link"]
SCENES = [
    *((kind, output, False) for kind in files.KINDS for output in OUTPUTS),
    *((kind, "earlier", True) for kind in ("external", "openvino")),
    ("onnx", "fresh", True),
]


@pytest.mark.parametrize(("kind", "output", "has_names"), SCENES)
def test_a_fault_at_each_step_of_writing(regraft, tmp_path, kind, output, has_names):
    report = ["--report", tmp_path / "work/report.json"] if kind == "onnx" and output in OUTPUTS[:2] else []
    scene = Scene(regraft, tmp_path, kind, output, "--pipeline", "none", *report)
    options = faults.WITH_TEMPORARY_NAMES if has_names else []
    steps = steps_of_writing(scene.rehearse(options), has_names)
    before, after = scene.before, scene.after
    assert any("sync" in call.name for call in steps) == (output != "fresh")
    assert any("O_TMPFILE" in call.text for call in steps) != has_names

    statuses = set()
    for call, ending in zip(steps, itertools.cycle([signal.SIGINT, signal.SIGTERM, signal.SIGHUP])):
        status, _, state = scene.strike(options + call.injecting(f"signal={ending.name}"))
        assert status in (-ending, 0), call
        assert state == after if status == 0 else state in (before, after), call
        statuses.add(status)

        status, message, state = scene.strike(options + call.injecting("error=ENOSPC"))
        if status == 0:  # There was another way, or it was only an old file that could not be removed.
            assert state == after or ("unlink" in call.name and holds(state, after)), call
        else:
            assert (status, state == before) == (1, True), call
            assert re.fullmatch(r"regraft: \S+: cannot be \w+: No space left on device\n", message), call
        statuses.add(status)

        status, _, state = scene.strike(options + call.injecting("signal=KILL"))
        # Threads share the copying differently each time, so none may come to a call of that number.
        assert status == -signal.SIGKILL or (status, state == after) == (0, True), call
        statuses.add(status)
        if not has_names:
            for contents in set(state.values()) - {*before.values(), *after.values()}:
                assert "rules" in json.loads(contents), call  # No part of a file, at most a whole report.
        if not holds(state, before) and not holds(state, after):
            assert kind == "openvino" and not scene.output.exists(), call
            assert holds(scene.follow_advice(), before), call
    assert statuses >= {1, -signal.SIGINT, -signal.SIGTERM, -signal.SIGKILL}


def test_an_old_pair_that_cannot_return_is_named(regraft, tmp_path):
    scene = Scene(regraft, tmp_path, "openvino", "input", "--pipeline", "none")
    second = [call for call in scene.rehearse([]) if "rename" in call.name][1]
    status, message, _ = scene.strike(second.injecting("error=ENOSPC", lasts=True))
    assert status == 1
    assert "set aside as" in message
    assert scene.follow_advice() == scene.before


def test_an_old_pair_that_a_kill_left_is_not_replaced(regraft, tmp_path):
    scene = Scene(regraft, tmp_path, "openvino", "earlier", "--pipeline", "none")
    removal = next(call for call in scene.rehearse([]) if "unlink" in call.name)
    _, _, state = scene.strike(removal.injecting("signal=KILL"))
    assert re.search(r"delete or move .*out\.regraft-old\.bin", regraft(*scene.command[1:]).stderr)
    assert scene.state() == state


def test_a_signal_that_is_ignored_stays_so(regraft, tmp_path):
    scene = Scene(regraft, tmp_path, "onnx", "fresh", "--pipeline", "none")
    write = next(call for call in scene.rehearse([]) if call.name == "pwrite64")
    scene.command.insert(0, "nohup")
    status, _, state = scene.strike(write.injecting("signal=HUP"))
    assert (status, state == scene.after) == (0, True)


@pytest.mark.parametrize("kind", ["external", "openvino"])
def test_two_runs_to_one_output_do_not_mix(regraft, tmp_path, kind):
    scene = Scene(regraft, tmp_path, kind, "fresh", "--pipeline", "none")
    other = files.save(regraft.path, kind, tmp_path, "other", seed=1)[0]
    for call in [call for call in scene.rehearse([]) if call.name in ("fallocate", "linkat")]:
        scene.reset()
        faults.paused_at(call, scene.command, [], lambda: regraft("run", other, "-o", scene.output))
        assert any(files.computes_as_saved(regraft.path, scene.output, seed) for seed in (0, 1)), call


def cut_short(path):
    os.truncate(path, 100)


def overwrite(path):
    with open(path, "r+b") as file:
        file.seek(path.stat().st_size // 4)
        file.write(bytes(1000))


@pytest.mark.parametrize(
    ("kind", "harm", "has_names"),
    [*((kind, cut_short, False) for kind in files.KINDS), ("onnx", cut_short, True), ("external", overwrite, False)],
)
def test_an_input_that_changes_at_each_step(regraft, tmp_path, kind, harm, has_names):
    scene = Scene(regraft, tmp_path, kind, "earlier")
    victim, options = scene.inputs[-1], faults.WITH_TEMPORARY_NAMES if has_names else []
    calls = scene.rehearse(options)
    start = next(position for position, call in enumerate(calls) if call.name == "mmap" and victim.name in call.text)
    steps = [call for call in calls[start + (harm is overwrite) :] if READING.fullmatch(call.name)]
    messages = []
    for call in [call for call in steps if call.name != "mmap" or victim.name in call.text]:
        scene.reset()
        status, message = faults.paused_at(call, scene.command, options, lambda: harm(victim))
        state = scene.state() | {victim.name: scene.before[victim.name]}
        assert status in (0, 1), call
        assert state == (scene.before if status else scene.after), call
        assert status == 0 or re.fullmatch(r"regraft: \S+/in\.\S+: .*(cut short|changed).*\n", message), call
        messages += [message] * status
    assert len(messages) > 2
    # Such a model is parsed through its mapping, so some of these were bus errors.
    assert kind != "onnx" or any("or its data" in message for message in messages)


def test_output_that_does_not_arrive_is_a_failure(regraft, tmp_path):
    (model,) = files.save(regraft.path, "onnx", tmp_path, "in")
    with open("/dev/full", "w") as full:
        done = regraft("show", model, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, "No space left" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("kind", "flags", "cause"),
    [
        ("external", ["-o", "in.onnx.data"], "holds the weights of in.onnx"),
        ("graph", ["-o", "./in.yaml.data"], "holds the weights of in.yaml"),
        ("onnx", ["-o", "out.json", "--report", "./out.json"], "also the output"),
        ("onnx", ["-o", "own.yaml", "--pipeline", "own.yaml"], "also the pipeline"),
        ("onnx", ["-o", "in.onnx", "--report", "missing/report.json"], "No such file"),
    ],
)
def test_a_slip_in_naming_the_outputs_harms_nothing(regraft, tmp_path, kind, flags, cause):
    model = files.save(regraft.path, kind, tmp_path, "in")[0]
    (tmp_path / "own.yaml").write_text("extends: default\n")
    before = files.state_of(tmp_path)
    done = regraft("run", model.name, *flags, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr, files.state_of(tmp_path) == before) == (1, True, True)


def test_a_report_does_not_replace_the_model(regraft, tmp_path):
    files.convert(regraft.path, *files.save(regraft.path, "onnx", tmp_path, "in"), model := tmp_path / "in.json")
    assert "also the model" in regraft("run", model, "-o", tmp_path / "out.onnx", "--report", model).stderr


def test_a_bin_that_the_input_links_to_is_not_replaced(regraft, tmp_path):
    model, weights = files.save(regraft.path, "openvino", tmp_path, "in")
    weights.symlink_to(weights.rename(tmp_path / "out.bin").name)
    assert "holds the weights" in regraft("run", model, "-o", tmp_path / "out.xml").stderr
    assert files.computes_as_saved(regraft.path, model)


def test_a_bin_that_belongs_to_no_xml_is_not_replaced(regraft, tmp_path):
    model, _ = files.save(regraft.path, "openvino", tmp_path, "in")
    (tmp_path / "pytorch_model.bin").write_bytes(b"a checkpoint")
    before = files.state_of(tmp_path)
    assert "belongs to no .xml" in regraft("run", model, "-o", tmp_path / "pytorch_model.xml").stderr
    assert files.state_of(tmp_path) == before


def test_a_bin_whose_xml_was_deleted_is_written_again(regraft, tmp_path):
    model, _ = files.save(regraft.path, "openvino", tmp_path, "in")
    for _ in range(2):
        (tmp_path / "out.xml").unlink(missing_ok=True)
        assert regraft("run", model, "-o", tmp_path / "out.xml").returncode == 0
    assert files.computes_as_saved(regraft.path, tmp_path / "out.xml")


def test_an_xml_that_the_input_links_to_with_other_weights_is_not_replaced(regraft, tmp_path):
    shared, _ = files.save(regraft.path, "openvino", tmp_path, "base")
    model, _ = files.save(regraft.path, "openvino", tmp_path, "tuned", seed=1)
    model.unlink()
    model.symlink_to(shared.name)
    assert "has other weights" in regraft("run", model, "-o", shared).stderr
    assert files.computes_as_saved(regraft.path, model, seed=1)
