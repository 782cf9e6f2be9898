#pragma once

#include <string_view>
#include <vector>

#include "engine/graph/names.hpp"

namespace regraft::engine::onnx {

/// The names of values, by region. A file may use a name before it defines it, so uses can wait for `resolve`.
/// Every name that is handed over, for later must outlive this object.
class Scopes {
 public:
  explicit Scopes(Graph& graph) : graph_(graph) {}

  /// Names the value. A body may hide a name of the regions around it.
  void define(ValueId value, std::string_view name);
  /// Nothing unless the region itself has defined the name by now.
  ValueId find_local(RegionId region, std::string_view name);
  /// Nothing unless the region or one around it has defined the name by now.
  ValueId find(RegionId region, std::string_view name);

  void connect_later(NodeId user, size_t position, std::string_view name);
  /// Has no effect if nothing defines the name.
  void pin_later(RegionId region, std::string_view name);
  /// Throws Malformed for an operand that nothing defines.
  void resolve();

 private:
  struct Operand {
    NodeId user;
    uint32_t position;
    std::string_view name;
  };
  struct Pin {
    RegionId region;
    std::string_view name;
  };

  NameIndex<ValueId>& names_in(RegionId region);

  Graph& graph_;
  std::vector<NameIndex<ValueId>> names_;  ///< By region.
  std::vector<Operand> operands_;
  std::vector<Pin> pins_;
};

}  // namespace regraft::engine::onnx
