"""Outside judges of an optimized model: ONNX Runtime, the ONNX checker and the operator tests of ONNX."""
