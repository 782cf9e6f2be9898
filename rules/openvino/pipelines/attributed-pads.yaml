# The default, and then every Pad that is left becomes an AttributedPad.
extends: default
phases:
  pads_to_attributes:
    enabled: true
