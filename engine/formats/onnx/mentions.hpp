#pragma once

#include <string_view>

#include "engine/formats/onnx/extras.hpp"

// The names of values that are mentioned in messages which we only carry through. Such values must keep their names.
namespace regraft::engine::onnx {

/// All that a TrainingInfoProto reads or updates.
Blobs mentions_in_training(std::string_view training);
/// The names of the values that it makes.
Blobs definitions_in_training(std::string_view training);
Blobs mentions_in_annotation(std::string_view annotation);
Blobs mentions_in_device_configuration(std::string_view configuration);

}  // namespace regraft::engine::onnx
