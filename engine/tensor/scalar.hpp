#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/tensor/element_type.hpp"

// Single elements of any boolean, integer or float type, in packed storage that need not be aligned.
namespace regraft::engine {

/// For booleans and integers. A u64 keeps its bits.
int64_t load_integer(ElementType type, const std::byte* data, size_t index);
/// For booleans and integers. Keeps the low bits. Storage of packed types must start zeroed.
void store_integer(ElementType type, std::byte* data, size_t index, int64_t value);

/// For floats. Exact.
double load_float(ElementType type, const std::byte* data, size_t index);
/// For floats. Rounds once, to nearest even. What is too large becomes infinity, or NaN in a type without one,
/// or the largest number in a type with neither. Storage of packed types must start zeroed.
void store_float(ElementType type, std::byte* data, size_t index, double value);

/// The largest finite number of a float type.
double largest_float(ElementType type);

}  // namespace regraft::engine
