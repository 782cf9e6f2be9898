#pragma once

#include <regraft/literal.hpp>

#include "engine/graph/datum.hpp"

// Between the public values and the engine's. What the engine cannot hold is an Error.
namespace regraft {

engine::ElementType element_type_of(const std::string& name);
Tensor to_public(const engine::Tensor& tensor);
engine::Tensor to_engine(const Tensor& tensor);
/// `none` for what no Literal can hold.
Literal to_public(const engine::Datum& datum);
engine::Datum to_engine(const Literal& literal);

}  // namespace regraft
