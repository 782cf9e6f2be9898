#pragma once

#include <regraft/graph.hpp>

#include "engine/api/model_state.hpp"

namespace regraft::detail {

/// Makes and opens the public handles.
struct Handles {
  template <class Public, class Id>
  static Public make(Model::State* state, Id id) {
    Public handle;
    if (!id) return handle;
    handle.state_ = state;
    handle.index_ = id.index();
    return handle;
  }

  template <class Public, class Ids>
  static std::vector<Public> make_all(Model::State* state, const Ids& ids) {
    std::vector<Public> handles;
    handles.reserve(ids.size());
    for (const auto id : ids) handles.push_back(make<Public>(state, id));
    return handles;
  }

  static const Model::State* state_of(const Handle& handle) { return handle.state_; }
  static engine::ValueId id_of(const ValueRef& value) {
    return value ? engine::ValueId(value.index_) : engine::ValueId();
  }
};

}  // namespace regraft::detail
