#pragma once

#include <memory>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/base/few.hpp"
#include "engine/graph/datum.hpp"

// Checked expressions. Every name is resolved: a variable to a slot, and a call to what it calls.
namespace regraft::engine {

/// The position of a variable in the frame of its rule, function, fact or declaration.
using Slot = uint32_t;
using Frame = Few<Datum, 16>;

struct Builtin;
struct Fact;
struct Function;
struct Gathering;
struct GraphLiteral;
struct Native;
struct OperatorFamily;

struct Expression {
  /// Beside each form are its operands.
  enum class Form : uint8_t {
    literal,
    variable,
    opset,
    conjunction,    ///< left right
    disjunction,    ///< left right
    fallback,       ///< left right
    conditional,    ///< condition then else
    list,           ///< item*
    spread,         ///< list; it stands for several items or arguments
    comprehension,  ///< item target source [condition]; it stands for several items
    builtin,        ///< argument*
    function,       ///< argument*
    native,         ///< argument*
    fact,           ///< tensor
    node,           ///< list-of-operands list-of-(name, value) [the tensor whose operator it takes]
    inlined,        ///< body
    graph,
  };

  Form form = Form::literal;
  Sort sort;
  Slot slot = 0;
  Datum literal;
  std::vector<Expression> operands;
  std::variant<std::monostate, const Builtin*, const Function*, const Native*, const Fact*, const OperatorFamily*,
               std::shared_ptr<const GraphLiteral>>
      callee;
  std::string_view span;  ///< Empty for a part that the text only implies.
};

struct Line {
  enum class Form : uint8_t { let, guard, each_operand, each_reader };

  Form form = Form::let;
  Expression value;   ///< What is bound, asked or gathered from.
  Expression target;  ///< A variable, a list of targets, or a spread variable for all results of a node.
  std::shared_ptr<const Gathering> gathering;
  std::string_view span;
};

/// Its parameters are the first slots.
struct Function {
  std::vector<Sort> parameters;
  std::vector<Line> lines;
  Expression result;
  size_t frame_size = 0;
};

/// A graph that a test spells out, or a body within one.
struct GraphLiteral {
  struct Input {
    std::string_view name;
    Slot slot = 0;
    Expression type;
  };

  std::vector<Input> inputs;
  std::vector<Line> lines;
  Expression outputs;
};

}  // namespace regraft::engine
