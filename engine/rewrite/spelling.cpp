#include "engine/rewrite/spelling.hpp"

#include "engine/language/conversion.hpp"
#include "engine/native/registry.hpp"

namespace regraft::engine {

Spelling spell(const Knowledge& known, const NodeRequest& request, const Declaration& declaration, int version) {
  Spelling spelling{request.operands};
  List& operands = spelling.operands;
  List values(declaration.attributes.size());
  for (const Datum& pair : request.attributes) {
    const List* parts = pair.get_if<List>();
    require(parts != nullptr && parts->size() >= 2 && parts->front().is<std::string>(), "these are no attributes");
    const AttributeDeclaration* declared = declaration.attribute(parts->front().as<std::string>());
    const bool is_default = parts->size() > 2;
    require(declared != nullptr || is_default || parts->back().is<None>(), "the operator has no such attribute");
    if (declared == nullptr) continue;
    if (is_default && !declared->is_required) {
      spelling.inherited.push_back({declared->name, (*parts)[1]});
    } else if (Datum& value = values[declared - declaration.attributes.data()]; value.is<None>()) {
      value = (*parts)[1];
    }
  }
  std::erase_if(spelling.inherited, [&](const Attribute& inherited) {
    return !values[declaration.attribute(inherited.name) - declaration.attributes.data()].is<None>();
  });

  for (size_t position = 0; position < values.size(); ++position) {
    const AttributeDeclaration& declared = declaration.attributes[position];
    const bool exists = declared.versions.contain(version);
    Datum& value = values[position];
    if (declared.twin) {
      operands.resize(std::max(operands.size(), *declared.twin + 1));
      Datum& operand = operands[*declared.twin];
      require(value.is<None>() || operand.is<None>(), "a parameter is given as an operand and as an attribute");
      if (exists ? value.is<None>() : operand.is<None>()) std::swap(value, operand);
    }
    if (declared.is_fixed && value.is<None>()) value = declared.fallback.literal;
    if (value.is<None>()) continue;
    value = convert(known, value, declared.sort);
    require(!value.is<Unknown>(), "an attribute is unknown");
    value = conformed(value, declared.sort);
    (exists ? spelling.attributes : spelling.implied).push_back({declared.name, value, declared.sort.kind});
  }
  while (!operands.empty() && operands.back().is<None>()) operands.pop_back();
  return spelling;
}

}  // namespace regraft::engine
