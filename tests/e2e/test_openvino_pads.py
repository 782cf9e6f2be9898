"""The six Pad fusions. NumPy gives the expected values, since OpenVINO fuses Pads by itself when it compiles."""

import itertools
import random
from dataclasses import dataclass, replace
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from judges import ir, judge
from judges.ir import ov

CONVOLUTIONS = ["convolution", "group_convolution"]
BACKPROPS = ["convolution_backprop_data", "group_convolution_backprop_data"]
POOL_OPSETS = {"avg_pool": [1, 14, 16], "max_pool": [1, 8, 14]}


@dataclass
class Case:
    """A Pad of [1, 2, length] and its reader."""

    reader: str
    border: tuple = (1, 1)
    own: tuple = (0, 0)
    fill: float = 0
    length: int = 6
    kernel: int = 3
    stride: int = 1
    auto_pad: str = "explicit"
    exclude_pad: bool = False
    rounding: str = "floor"
    after_relu: bool = False
    opset: int = 1
    pad_opset: int = 12

    @property
    def weights(self):
        shape = [2, 1, 1, self.kernel] if self.reader.startswith("group") else [2, 2, self.kernel]
        return np.random.default_rng(1).standard_normal(shape, np.float32)

    def model(self):
        x = ir.parameter([1, 2, self.length])
        begin, end = ([0, 0, amount] for amount in self.border)
        source = ov.opset1.relu(x) if self.after_relu else x
        padded = getattr(ov, f"opset{self.pad_opset}").pad(source, begin, end, "constant", np.float32(self.fill))
        settings = {"strides": [self.stride], "pads_begin": [self.own[0]], "pads_end": [self.own[1]]}
        if self.reader in POOL_OPSETS:
            settings |= {"kernel_shape": [self.kernel], "rounding_type": self.rounding}
        else:
            settings["filters"] = ov.opset1.constant(self.weights)
        if self.reader == "avg_pool":
            settings["exclude_pad"] = self.exclude_pad
        if (self.reader, self.opset) not in [("avg_pool", 1), ("avg_pool", 14), ("max_pool", 1)]:
            settings["dilations"] = [1]
        y = getattr(getattr(ov, f"opset{self.opset}"), self.reader)(padded, auto_pad=self.auto_pad, **settings)
        return ov.Model([y.output(0)], [x])

    def own_pads(self, length):
        if not self.auto_pad.startswith("same"):
            return self.own if self.auto_pad == "explicit" else (0, 0)
        total = max((-(-length // self.stride) - 1) * self.stride + self.kernel - length, 0)
        return (total // 2, total - total // 2)[:: 1 if self.auto_pad == "same_upper" else -1]

    def expected(self, x):
        x = np.pad(np.maximum(x[0], 0) if self.after_relu else x[0], [(0, 0), self.border], constant_values=self.fill)
        begin, end = self.own_pads(x.shape[1])
        w = self.weights if self.weights.ndim == 3 else np.eye(2, dtype=np.float32)[..., None] * self.weights[:, 0]
        if self.reader in BACKPROPS:
            full = np.zeros((2, (x.shape[1] - 1) * self.stride + self.kernel), np.float32)
            for position, column in enumerate(x.T):
                full[:, position * self.stride :][:, : self.kernel] += np.einsum("i,iok->ok", column, w)
            return full[None, :, begin : full.shape[1] - end]
        outside = -np.inf if self.reader == "max_pool" else np.nan if self.exclude_pad else 0
        x = np.pad(x, [(0, 0), (begin, end)], constant_values=outside)
        windows = sliding_window_view(x, self.kernel, axis=1)[None, :, :: self.stride]
        if self.reader in CONVOLUTIONS:
            return np.einsum("nilk,oik->nol", windows, w)
        return windows.max(axis=-1) if self.reader == "max_pool" else np.nanmean(windows, axis=-1)


def fuses(case, regraft, folder):
    """Whether the Pad goes. If it does, the result must be right, and if not, nothing may change."""
    source = ir.save(case.model(), folder / "in.xml")
    assert ir.layer_counts(source)["Pad"] == 1
    target = ir.optimized(regraft.path, source)
    if ir.layer_counts(target)["Pad"]:
        assert ir.layer_counts(target) == ir.layer_counts(source)
        return False
    x = np.random.default_rng(0).standard_normal([1, 2, case.length], np.float32)
    assert judge.mismatch(case.expected(x), ir.outputs(target, [[x]])[0][0]) is None, case
    assert ElementTree.parse(target).find(".//data[@pads_begin]/..").get("version") == f"opset{case.opset}"
    return True


FIRING = [
    *(Case(name, border=(2, 1), own=(1, 0), stride=2) for name in CONVOLUTIONS),
    *(Case(name, auto_pad="same_lower", stride=2) for name in CONVOLUTIONS),
    *(Case(name, own=(2, 3), stride=2) for name in BACKPROPS),
    *(Case("avg_pool", exclude_pad=True, opset=opset) for opset in POOL_OPSETS["avg_pool"]),
    Case("avg_pool", own=(1, 0)),
    *(Case("max_pool", fill=-np.inf, opset=opset) for opset in POOL_OPSETS["max_pool"]),
    Case("max_pool", after_relu=True, kernel=2, stride=2, rounding="ceil_torch", opset=14),
]
STAYING = [
    *(Case(name, fill=1.5) for name in CONVOLUTIONS),
    *(Case(name, own=(1, 1), stride=2) for name in BACKPROPS),
    Case("avg_pool", own=(1, 0), exclude_pad=True),
    Case("avg_pool", stride=2, rounding="ceil"),
    Case("max_pool", kernel=2, stride=2, opset=8),
    Case("max_pool", border=(3, 0), after_relu=True),
]


@pytest.mark.parametrize("pad_opset", [1, 12])
@pytest.mark.parametrize("case", FIRING, ids=lambda case: case.reader)
def test_the_pad_is_fused(case, pad_opset, regraft, tmp_path):
    assert fuses(replace(case, pad_opset=pad_opset), regraft, tmp_path)


@pytest.mark.parametrize("case", STAYING, ids=lambda case: case.reader)
def test_the_pad_stays(case, regraft, tmp_path):
    assert not fuses(case, regraft, tmp_path)


def test_a_pad_goes_to_attributes_and_back(regraft, tmp_path):
    case = Case("convolution", border=(2, 1), fill=1.5)
    source, text, target = ir.save(case.model(), tmp_path / "in.xml"), tmp_path / "via.graph", tmp_path / "out.xml"
    assert judge.optimize(regraft.path, source, text, "--pipeline", "attributed-pads") is None
    assert "pads: [[0, 0], [0, 0], [2, 1]]" in text.read_text()
    assert judge.optimize(regraft.path, text, target) is None
    before, after = (ElementTree.parse(path).find(".//layer[@type='Pad']") for path in (source, target))
    assert after.get("name") == before.get("name")
    x = np.random.default_rng(0).standard_normal([1, 2, case.length], np.float32)
    assert judge.mismatch(case.expected(x), ir.outputs(target, [[x]])[0][0]) is None


@pytest.mark.parametrize("reader", [*CONVOLUTIONS, *BACKPROPS, *POOL_OPSETS])
def test_random_settings(reader, regraft, tmp_path):
    pick = random.Random(reader).choice
    pairs = list(itertools.product(range(3), repeat=2))
    fused = 0
    for _ in range(30):
        case = Case(reader, border=pick(pairs[1:]), length=pick([5, 6, 7]), kernel=pick([3, 4]), stride=pick([1, 2, 3]))
        case.auto_pad = pick(["explicit", "explicit", "explicit", "valid", "same_upper", "same_lower"])
        case.own = tuple(amount * (2 if reader in BACKPROPS else 1) for amount in pick(pairs))
        if reader in POOL_OPSETS:
            case.opset, case.rounding = pick(POOL_OPSETS[reader]), pick(["floor", "ceil"])
            case.exclude_pad, case.after_relu = pick([False, reader == "avg_pool"]), pick([False, True, True])
        fused += fuses(case, regraft, tmp_path)
    assert fused > 0
