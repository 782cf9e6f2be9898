#pragma once

#include "engine/base/id.hpp"

namespace regraft::engine {

using NodeId = Id<struct Node>;  // NOLINT(bugprone-forward-declaration-namespace): yaml-cpp has one too.
using ValueId = Id<struct Value>;
using UseId = Id<struct Use>;
using RegionId = Id<struct Region>;
using OperatorId = Id<struct Operator>;

}  // namespace regraft::engine
