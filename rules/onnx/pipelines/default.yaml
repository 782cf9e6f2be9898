dialect: onnx
phases:
  pads_to_inputs:
    fold: false
    merge: false
  clean:
    after: [pads_to_inputs]
  group_normalization:
    after: [clean]
    before: [fuse]
    enabled: false
  fuse:
    after: [clean]
    includes: [clean]
  pads_to_attributes:
    after: [fuse]
    enabled: false
