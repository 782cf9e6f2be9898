#pragma once

#include <optional>
#include <regraft/model.hpp>
#include <set>

#include "engine/formats/storage/input_files.hpp"
#include "engine/graph/graph.hpp"

struct regraft::Model::State {
  std::filesystem::path path;  ///< For messages.
  engine::Graph graph;
  engine::InputFiles inputs;
  /// Of the values, kept by builders. Whatever else renames or removes values resets it.
  std::optional<std::set<std::string_view>> taken_names;
};
