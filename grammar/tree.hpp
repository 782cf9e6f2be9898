#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace regraft::syntax {

/// What a tree is. Beside each form are its children; those in brackets may be absent.
enum class Form : uint8_t {
  // Leaves.
  name,
  symbol,
  integer,
  real,
  string,
  unknown,

  // Expressions, which also spell patterns and test graphs.
  unary,          ///< symbol operand
  binary,         ///< left symbol right
  comparison,     ///< operand (symbol operand)+
  conditional,    ///< condition then else
  property,       ///< object name
  index,          ///< object item*
  slice,          ///< [from] [to]
  from,           ///< expression
  to,             ///< expression
  list,           ///< item*
  tuple,          ///< item*; with one item, only parentheses
  comprehension,  ///< item target source [condition]; it stands as an item of a list
  call,           ///< list-of-names list-of-arguments [attributes]
  native,         ///< name list-of-arguments
  attributes,     ///< (attribute | rest)*
  attribute,      ///< name [value]
  rest,           ///< [name]
  graph,          ///< parameters block
  block,          ///< line*
  binding,        ///< target value
  spread,         ///< operand, as in `parts...`
  optional,       ///< operand, as in `bias?`
  constant,       ///< operand
  shared,         ///< operand
  each,           ///< operand
  guard,          ///< condition
  arm,            ///< pattern line*
  readers,        ///< value arm [key]

  // Parts of definitions.
  parameters,  ///< parameter*
  parameter,   ///< name [optional | spread] [annotation] [fallback] [since] [until]
  annotation,  ///< expression
  fallback,    ///< expression
  since,       ///< integer
  until,       ///< integer
  traits,      ///< name+
  type,        ///< expression
  value,       ///< expression
  priority,    ///< integer
  opset,       ///< integer

  // Definitions.
  dialect,       ///< name
  import,        ///< name
  phase,         ///< name
  trait,         ///< name
  newest_opset,  ///< integer
  function,      ///< name parameters block expression
  pattern,       ///< name parameters list-of-arms block
  fact,          ///< name list-of-arms block
  rule,          ///< name [priority] symbol* arm block value
  op,            ///< list-of-names parameters [attributes] [since] [until] [traits] block [type] value*
  test,          ///< string symbol name [opset] graph [block]
  param,         ///< name [annotation] expression
  forbid,        ///< arm
  upgrade,       ///< integer (rule | forbid)*
  broken,        ///< name*: what is left of a definition with a syntax error
};

struct Tree {
  Form form = Form::name;
  uint16_t height = 0;
  std::string_view text;           ///< Its span in the source.
  std::span<const Tree> children;  ///< They lie in a Forest.

  const Tree& operator[](size_t position) const { return children[position]; }
  [[nodiscard]] size_t size() const { return children.size(); }
  /// The first child of that form, or null.
  [[nodiscard]] const Tree* find(Form wanted) const {
    const auto found = std::ranges::find(children, wanted, &Tree::form);
    return found == children.end() ? nullptr : &*found;
  }
};

/// Trees, with the memory of all beneath them. It can be moved, and they stay where they are.
struct Forest {
  Forest() = default;
  Forest(Forest&&) noexcept = default;
  Forest& operator=(Forest&&) noexcept = default;
  ~Forest() = default;

  /// Copies, which lie side by side.
  std::span<const Tree> keep(std::span<const Tree> siblings);

  std::span<const Tree> trees;
  std::vector<std::vector<Tree>> storage;
};

}  // namespace regraft::syntax
