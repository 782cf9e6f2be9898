#pragma once

#include "engine/author/verify/dice.hpp"
#include "engine/author/verify/sketch.hpp"

namespace regraft::engine::verify {

/// A tensor for each input.
using Feed = std::vector<Tensor>;

struct FeedStyle {
  bool varies_sizes = false;  ///< Symbols are 0, 1 and other sizes, and not the sketch's own.
  bool has_extremes = false;  ///< NaN, the infinities, and integers at the limits of their type.
};

/// It declines a type that has no numbers.
Feed make_feed(const Sketch& sketch, FeedStyle style, Dice& dice);

struct Evaluation {
  std::vector<Tensor> outputs;
  std::vector<Tensor> values;  ///< All that was fed, stored or computed.
  std::string failure;         ///< Empty if there are outputs.
  bool is_invalid = false;     ///< Whether the failure is a fault of the graph, and not a limit of the kernels.
};

/// A result is `counted` if no float went into it.
enum class Provenance : uint8_t { fed, stored, computed, counted };
/// Gives what is to stand in the place of a value.
using Distortion = std::function<Tensor(const Tensor&, Provenance)>;

/// Runs a graph by the `=` lines of its declarations.
Evaluation evaluate(const Program& program, const Inference& inference, const Feed& feed,
                    const Distortion& distortion = {});

/// The relative precision that a rewrite keeps. Attributes have 32 bits, so it is never finer than that.
double precision_of(ElementType type);
/// Of a tensor of any type of number.
std::vector<double> reals_of(const Tensor& tensor);
bool is_finite(const Tensor& tensor);
bool are_finite(std::span<const Tensor> tensors);

}  // namespace regraft::engine::verify
