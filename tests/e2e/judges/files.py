"""Small models with weights in each format, and the state of the folders that hold them."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from judges import ir

# By kind of model: its files, the one to name first.
KINDS = {
    "onnx": ["{}.onnx"],
    "external": ["{}.onnx", "{}.onnx.data"],
    "openvino": ["{}.xml", "{}.bin"],
    "graph": ["{}.yaml", "{}.yaml.data"],
}
SIDE = 260  # Such a matrix is read through the mapping, and copied from file to file.
GRAPH = f"""<ir_version: 10, opset_import: ["": 18]>
g (float[1, {SIDE}] x) => (float[1, {SIDE}] y) {{ a = MatMul(x, v)  t = Transpose(w)  y = MatMul(a, t) }}"""
State = dict[str, bytes | Path]


def matrices(seed: int) -> np.ndarray:
    return np.random.default_rng(seed).random((2, SIDE, SIDE), np.float32)


def files_of(kind: str, folder: Path, stem: str) -> list[Path]:
    return [folder / name.format(stem) for name in KINDS[kind]]


def save(regraft: Path, kind: str, folder: Path, stem: str, seed: int = 0) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = files_of(kind, folder, stem)
    v, w = matrices(seed)
    if kind == "openvino":
        x, ops = ir.parameter([1, SIDE]), ir.ov.opset13
        product = ops.matmul(ops.matmul(x, v, False, False), ops.transpose(ops.constant(w), [1, 0]), False, False)
        ir.save(ir.ov.Model([product], [x]), files[0])
        return files
    model = parser.parse_model(GRAPH)
    model.graph.initializer.extend([numpy_helper.from_array(v, "v"), numpy_helper.from_array(w, "w")])
    if kind == "graph":
        onnx.save(model, plain := folder / "plain.onnx")
        convert(regraft, plain, files[0])
        plain.unlink()
    else:
        onnx.save(model, files[0], save_as_external_data=kind == "external", location=files[-1].name)
    return files


def convert(regraft: Path, source: Path, target: Path) -> None:
    subprocess.run([regraft, "run", source, "-o", target, "--pipeline", "none"], check=True, capture_output=True)


def computes_as_saved(regraft: Path, path: Path, seed: int = 0) -> bool:
    """Whether OpenVINO, which reads ONNX too, gets from it what NumPy gets from the weights of that seed."""
    runnable = path.with_name("runnable.onnx") if path.suffix == ".yaml" else path
    if runnable != path:
        convert(regraft, path, runnable)
    x, (v, w) = np.ones((1, SIDE), np.float32), matrices(seed)
    result = ir.outputs(runnable, [[x]])[0][0]
    if runnable != path:
        for made in path.parent.glob("runnable.*"):
            made.unlink()
    return bool(np.allclose(result, x @ v @ w.T, rtol=1e-4))


def state_of(folder: Path) -> State:
    """The contents of each file below it, and the target of each link."""
    paths = (Path(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files)
    return {
        str(path.relative_to(folder)): path.readlink() if path.is_symlink() else path.read_bytes()
        for path in paths
        if path.is_symlink() or path.is_file()
    }
