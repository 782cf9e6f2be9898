dialect: openvino
phases:
  pads_to_inputs:
    fold: false
    merge: false
  clean:
    after: [pads_to_inputs]
  fuse:
    after: [clean]
    includes: [clean]
  pads_to_attributes:
    after: [fuse]
    enabled: false
