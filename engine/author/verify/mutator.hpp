#pragma once

#include "engine/author/verify/dice.hpp"
#include "engine/author/verify/sketch.hpp"
#include "engine/author/verify/vocabulary.hpp"

namespace regraft::engine::verify {

/// Makes variants of a sketch by small random changes. It knows operators only by their declarations.
class Mutator {
 public:
  Mutator(const Program& program, const Rule& rule, Dice& dice)
      : program_(program), vocabulary_(program, rule), dice_(dice) {}

  /// Both take a tidy sketch and give one. They decline where a change leads nowhere.
  Sketch varied(const Sketch& sketch);
  /// Mostly smaller.
  Sketch simplified(const Sketch& sketch);

 private:
  /// Returns false, and leaves the sketch alone, where there is nothing for it to change.
  using Change = bool (Mutator::*)();
  struct Weighted {
    Change change;
    size_t weight;
  };
  Sketch changed(const Sketch& sketch, std::span<const Weighted> changes, size_t count);

  /// A step for which `is_wanted` holds, or null.
  Step* pick(const std::function<bool(const Step&)>& is_wanted);
  Step* pick_node();
  Step* pick_leaf();
  Port pick_port(size_t before);

  // mutate_leaves.cpp
  bool resize_axis();
  bool resize_together();
  bool hide_size();
  bool change_rank();
  bool add_axis_everywhere();
  bool borrow_shape();
  bool change_type();
  bool toggle_constant();
  bool simplify_leaf();
  /// Fits a constant's numbers to its new shape.
  void refill(Step& leaf);
  Extents broadcastable_extents();

  // mutate_numbers.cpp
  bool change_constant();
  bool change_number_everywhere();
  bool change_attribute();
  bool lengthen_lists();
  Datum fresh_number(ElementType element);
  Datum other_number(const Datum& old);
  void change_numbers(List& numbers, ElementType element, bool may_change_length);
  void regroup(List& sizes);
  Datum other_value(const Datum& old, Sort sort);
  void set_attribute(Step& node, const Declaration& declaration, const AttributeDeclaration& attribute);

  // mutate_nodes.cpp
  bool change_operator();
  bool change_operand();
  bool insert_node();
  bool bypass_node();
  bool add_output();
  bool drop_output();
  bool drop_attribute();
  bool change_opset();
  const OperatorFamily* mentioned_operator();
  Port fresh_operand(const Step& node, const OperandDeclaration& declared);
  /// Gives a node the operands and attributes that its operator takes.
  Step completed(Step node, const Declaration& declaration);

  const Program& program_;
  Vocabulary vocabulary_;
  Dice& dice_;
  Sketch sketch_;
};

/// The nearest number of that type's kind.
Datum number_as(const Datum& number, ElementType element);
ElementType any_element_type(Dice& dice);

}  // namespace regraft::engine::verify
