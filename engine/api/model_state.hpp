#pragma once

#include <regraft/model.hpp>

#include "engine/graph/graph.hpp"

struct regraft::Model::State {
  std::filesystem::path path;
  engine::Graph graph;
};
