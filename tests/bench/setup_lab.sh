#!/usr/bin/env bash
# Installs the peers and exports the benchmark models. Steps already done are skipped.
#
# usage: setup_lab.sh LAB_DIR
#   LAB_DIR/export/   PyTorch and friends, for make_models.py
#   LAB_DIR/models/   NAME.onnx and NAME.npz, about 4 GB
#   LAB_DIR/peers/    the newest release of each peer, for compare.py
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
lab=${1:?usage: setup_lab.sh LAB_DIR}

if [[ ! -e $lab/models/.complete ]]; then
  if [[ ! -x $lab/export/bin/python ]]; then
    command -v micromamba >/dev/null || { echo "exporting the models needs micromamba on the PATH" >&2 && exit 1; }
    # conda-forge has PyTorch without CUDA, a tenth of the download.
    micromamba create -q -y -p "$lab/export" -c conda-forge \
      python=3.12 onnx=1.21 onnxscript "pytorch=*=cpu*" torchvision timm "transformers<5" numpy sympy
  fi
  "$lab/export/bin/python" "$here/make_models.py" "$lab/models"
  touch "$lab/models/.complete"
fi

if [[ ! -e $lab/peers/.complete ]]; then
  python3 -m venv "$lab/peers"
  "$lab/peers/bin/pip" install -q onnx onnxruntime onnxsim onnxslim onnxoptimizer onnxscript openvino matplotlib
  touch "$lab/peers/.complete"
fi
