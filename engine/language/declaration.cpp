#include "engine/language/declaration.hpp"

#include <algorithm>

namespace regraft::engine {

const AttributeDeclaration* Declaration::attribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &AttributeDeclaration::name);
  return found == attributes.end() ? nullptr : &*found;
}

const Declaration* OperatorFamily::at_version(int version) const {
  const auto covers = [&](const Declaration& declaration) { return declaration.versions.contain(version); };
  const auto found = std::ranges::find_if(declarations, covers);
  return found == declarations.end() ? nullptr : &*found;
}

}  // namespace regraft::engine
