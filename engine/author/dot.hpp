#pragma once

#include "engine/language/knowledge.hpp"

namespace regraft::engine {

/// For Graphviz: the nodes up to `radius` edges away from `centre`, or with no centre all of them.
std::string dot_text(const Knowledge& known, NodeId centre, size_t radius);

}  // namespace regraft::engine
