"""Seeded random ONNX graphs that tempt an optimizer, and a judge of what it makes of them."""
