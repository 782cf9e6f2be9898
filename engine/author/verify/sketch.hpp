#pragma once

#include <map>

#include "engine/infer/inference.hpp"

namespace regraft::engine::verify {

/// No value of a variant has more elements, so that each is quick to evaluate.
inline constexpr size_t kMostElements = 4096;

struct Port {
  size_t step = 0;
  size_t result = 0;
};

struct Axis {
  int64_t extent = 0;  ///< With a symbol, only one of the sizes that are fed.
  std::string symbol;
};

/// An input, a constant or a node. A node is spelled as in rules, which is the same for all opsets.
struct Step {
  const OperatorFamily* family = nullptr;  ///< Of a node.
  std::vector<std::optional<Port>> operands;
  std::map<std::string_view, Datum> attributes;
  std::map<std::string_view, Datum> defaults;  ///< Of the absent attributes, as `annotate` last saw them.
  size_t result_count = 1;

  /// Of a node's first result, these two are what `annotate` last saw.
  ElementType element = ElementType::unknown;
  std::vector<Axis> axes;

  std::optional<List> numbers;  ///< Of a constant.
  bool hides_rank = false;      ///< Of an input.
  bool has_fixed_type = false;  ///< Some reader's declaration states its type, as for axes and indices.

  [[nodiscard]] bool is_input() const { return family == nullptr && !numbers; }
  [[nodiscard]] Extents extents() const;
  void set_extents(const Extents& sizes);
};

/// A small graph that is easy to copy and to change, and need not be valid.
struct Sketch {
  std::optional<int> opset;
  std::vector<Step> steps;  ///< After `tidy`, each is needed and follows those that it reads.
  std::vector<Port> outputs;

  Port add(Step step);
  /// Calls `visit` for every operand and output.
  void for_each_port(const std::function<void(Port&)>& visit);
  void tidy();
  /// Null if the opset lacks the operator.
  [[nodiscard]] const Declaration* declaration(const OperatorFamily& family) const;
};

Step constant_step(const Tensor& tensor);

/// A test's `given` graph. It declines one with bodies.
Sketch sketch_of(const Program& program, const RuleTest& test);

/// The graph of a tidy sketch. It declines one that breaks a declaration.
class Specimen {
 public:
  Specimen(const Program& program, const Sketch& sketch);

  Graph graph;
  Inference inference;
  std::vector<List> results;  ///< By step.
};

/// Notes each node's type and defaults, which changes to the sketch go by.
void annotate(const Program& program, Sketch& sketch);

}  // namespace regraft::engine::verify
