#pragma once

#include "engine/base/id.hpp"

namespace regraft::engine {

using NodeId = Id<struct Node>;
using ValueId = Id<struct Value>;
using UseId = Id<struct Use>;
using RegionId = Id<struct Region>;
using OperatorId = Id<struct Operator>;

}  // namespace regraft::engine
