#pragma once

#include "engine/infer/inference.hpp"

namespace regraft::engine {

/// What stands between the braces of an `expect` for a small graph of declared nodes: a line for each node.
/// Graphs of the same structure give the same lines.
std::vector<std::string> test_lines(const Inference& inference);

/// The lines of both, each after `- `, `+ ` or two blanks. Those far from any change are left out.
std::string line_diff(const std::vector<std::string>& before, const std::vector<std::string>& after);

}  // namespace regraft::engine
