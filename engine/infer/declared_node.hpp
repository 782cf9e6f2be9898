#pragma once

#include "engine/language/declaration.hpp"
#include "engine/language/knowledge.hpp"

namespace regraft::engine {

/// Whether the node has all that the declaration requires in its version, and nothing that it lacks. With
/// `trusts_unknown`, an attribute that the graph cannot express is taken to be of the declared sort.
bool fits(const Graph& graph, NodeId node, const Declaration& declaration, bool trusts_unknown = false);

/// A node as its declaration presents it: with defaults filled in, and spelled alike in all versions.
class DeclaredNode {
 public:
  DeclaredNode(const Knowledge& known, NodeId id, const Declaration& declaration)
      : known_(known), id_(id), node_(known.graph()[id]), declaration_(declaration) {}

  [[nodiscard]] NodeId id() const { return id_; }
  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] const Declaration& declaration() const { return declaration_; }
  [[nodiscard]] int version() const { return known_.graph()[node_.op].version; }

  /// The attributes as the node spells them.
  [[nodiscard]] const Attributes& given() const { return known_.graph()[node_.attributes]; }
  /// Null if the node has none of that name.
  [[nodiscard]] const Attribute* given(std::string_view name) const { return known_.graph().attribute(id_, name); }

  /// A value of the graph, a tensor where this version has an attribute in its place, or `none`.
  [[nodiscard]] Datum operand(size_t position) const;
  [[nodiscard]] List operands_from(size_t position) const;
  [[nodiscard]] Datum attribute(const AttributeDeclaration& attribute) const;
  /// As a pattern sees it: also where this version has an operand in its place. `none` for a name that is not declared.
  [[nodiscard]] Datum attribute(std::string_view name) const;
  [[nodiscard]] Datum default_of(const AttributeDeclaration& attribute) const;
  /// For the declaration's formulas, with the operands set.
  [[nodiscard]] Frame frame() const;

 private:
  const Knowledge& known_;
  NodeId id_;
  const Node& node_;
  const Declaration& declaration_;
};

}  // namespace regraft::engine
