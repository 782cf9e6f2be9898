add_subdirectory(document)
add_subdirectory(onnx)
add_subdirectory(storage)
add_subdirectory(text)
