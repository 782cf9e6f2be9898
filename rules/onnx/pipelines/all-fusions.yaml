# The default, with the fusions that ONNX Runtime runs more slowly than their parts.
extends: default
phases:
  group_normalization:
    enabled: true
