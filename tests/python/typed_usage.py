"""What a user's type checker must conclude. mypy checks this file, and nothing runs it."""

from pathlib import Path
from typing import assert_type

import onnx
import regraft

assert_type(regraft.optimize(onnx.ModelProto(), check=True), onnx.ModelProto)
assert_type(regraft.optimize(b"", rules=["a.rules"]), bytes)
assert_type(regraft.optimize("a.onnx"), Path)
assert_type(regraft.Optimizer().run(b"", "b.onnx").model, Path)
regraft.optimize(b"", chek=True)  # type: ignore[call-overload]
