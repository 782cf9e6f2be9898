"""Optimize published models, straight from the Hugging Face cache, and judge the results in ONNX Runtime.

usage: published.py [--regraft PATH] [NAME ...]
needs: huggingface_hub, onnx, onnxruntime, and tests/e2e on PYTHONPATH
"""

import argparse
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime as ort
from huggingface_hub import hf_hub_download

from judges import judge

SIZES = [(2, 24), (1, 40), (1, 3)]


def tokens(batch: int, length: int) -> np.ndarray:
    return np.random.default_rng(length).integers(5, 100, (batch, length))


def sentence(batch: int, length: int) -> judge.Feed:
    mask = np.ones((batch, length), np.int64)
    mask[1:, length // 2 :] = 0
    return {"input_ids": tokens(batch, length), "attention_mask": mask, "token_type_ids": 0 * mask}


def phonemes(batch: int, length: int) -> judge.Feed:
    no_noise = np.array([0, 1, 0], np.float32)
    return {"input": tokens(batch, length), "input_lengths": np.full(batch, length), "scales": no_noise}


def styled_phonemes(_batch: int, length: int) -> judge.Feed:
    style = 0.1 * np.random.default_rng(0).standard_normal((1, 256), np.float32)
    return {"input_ids": tokens(1, length), "style": style, "speed": np.ones(1, np.float32)}


MODELS: dict[str, tuple[str, str, Callable[[int, int], judge.Feed]]] = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", sentence),
    "minilm_quantized": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", sentence),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", phonemes),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx", styled_phonemes),
    "kokoro_quantized": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx", styled_phonemes),
}


def seeded_session(model: Path, optimized: bool) -> ort.InferenceSession:
    ort.set_seed(0)
    return judge.session(model, optimized)


def distance(want: list[list[np.ndarray]], got: list[list[np.ndarray]]) -> float:
    """The largest error of any output, as a share of that output's root mean square."""
    pairs = [(a, b) for wanted, given in zip(want, got) for a, b in zip(wanted, given)]
    if any(a.shape != b.shape for a, b in pairs):
        return np.inf
    return max(float(np.abs(a - b).max() / np.sqrt(np.mean(np.square(a)))) for a, b in pairs)


def judge_model(name: str, regraft: Path, result: Path) -> bool:
    repository, file, make_feed = MODELS[name]
    source = Path(hf_hub_download(repository, file))
    fault = (
        judge.optimize(regraft, source, result) or judge.fault(source, result, []) or judge.unsettled(regraft, result)
    )
    if fault:
        print(f"{name}: {fault}")
        return False
    feeds = [make_feed(*size) for size in SIZES]

    def outputs(model: Path, optimized: bool = False) -> list[list[np.ndarray]]:
        session = seeded_session(model, optimized)
        return [session.run(None, feed) for feed in feeds]

    def seconds(model: Path) -> float:
        session = seeded_session(model, optimized=True)
        return min(timeit.repeat(lambda: session.run(None, feeds[0]), timer=time.process_time, number=1, repeat=3))

    want = outputs(source)
    ours, runtimes = distance(want, outputs(result)), distance(want, outputs(source, optimized=True))
    before, after = (judge.op_counts(model).total() for model in (source, result))
    print(
        f"{name}: {before} -> {after} nodes, size x{result.stat().st_size / source.stat().st_size:.4f}, "
        f"latency x{seconds(result) / seconds(source):.2f}, error {ours:.1e} (ONNX Runtime's own: {runtimes:.1e})"
    )
    return ours <= max(1e-4, runtimes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(MODELS), help=", ".join(MODELS))
    parser.add_argument("--regraft", default="build/regraft", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        verdicts = [judge_model(name, args.regraft, Path(scratch, "result.onnx")) for name in args.names]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
