#include "engine/formats/document/scopes.hpp"

#include <fmt/format.h>

#include "engine/formats/document/fields.hpp"
#include "engine/formats/document/spelling.hpp"
#include "grammar/diagnostics.hpp"

namespace regraft::engine::document {

void Scopes::define(ValueId value, const Item& id) {
  const std::string_view text = graph_.intern(text_of(id));
  if (text.empty()) throw Mistake(id.offset, "an id cannot be empty");
  if (!ids_.grow_to(graph_[value].region).emplace(text, value).second) {
    throw Mistake(id.offset, fmt::format("{} is defined twice", cite(text)));
  }
  if (!is_anonymous(text)) graph_[value].name = graph_.store(text);
}

ValueId Scopes::find_local(RegionId region, std::string_view id) {
  const auto& ids = ids_.grow_to(region);
  const auto found = ids.find(id);
  return found == ids.end() ? ValueId() : found->second;
}

void Scopes::connect_later(NodeId user, size_t position, const Item& id) { operands_.push_back({user, position, &id}); }

void Scopes::connect_all() {
  for (const Operand& operand : operands_) {
    const std::string id = text_of(*operand.id);
    ValueId value;
    for (RegionId region = graph_[operand.user].region; region && !value; region = graph_[region].parent) {
      value = find_local(region, id);
    }
    if (!value) fail_undefined(operand);
    graph_.set_operand(operand.user, operand.position, value);
  }
}

void Scopes::fail_undefined(const Operand& operand) {
  const std::string id = text_of(*operand.id);
  std::vector<std::string_view> in_sight;
  for (RegionId region = graph_[operand.user].region; region; region = graph_[region].parent) {
    for (const auto& [other, value] : ids_[region]) in_sight.push_back(other);
  }
  // A suggestion is printed as it is, so it must be short and need no escapes.
  std::erase_if(in_sight, [](std::string_view other) { return cite(other) != fmt::format("`{}`", other); });
  const std::string hint =
      looks_like_float(id) ? "; a constant is written as a `tensor`" : syntax::did_you_mean(id, in_sight);
  throw Mistake(operand.id->offset, fmt::format("nothing defines {}{}", cite(id), hint));
}

}  // namespace regraft::engine::document
