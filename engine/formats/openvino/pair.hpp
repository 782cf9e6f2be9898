#pragma once

#include <filesystem>

#include "engine/base/output_file.hpp"
#include "engine/formats/storage/input_files.hpp"

// An .xml and its .bin cannot be replaced in one step, so the old pair is set aside first.
namespace regraft::engine::openvino {

/// OpenVINO finds the weights by the model's name.
inline std::filesystem::path weights_path(std::filesystem::path model) { return model.replace_extension(".bin"); }

/// Throws an Error that says where a model is, if a killed run has left it set aside.
void report_missing_pair(const std::filesystem::path& model);

/// Throws an Error if writing this model would harm another, or what a killed run has left.
void check_pair_is_replaceable(const std::filesystem::path& model, const InputFiles& inputs);

/// The .xml leaves first and arrives last, so it never stands beside another model's .bin.
void commit_pair(OutputFile& xml, OutputFile& bin);

}  // namespace regraft::engine::openvino
