#pragma once

#include "engine/language/knowledge.hpp"

// Between tensors, lists and numbers. What cannot be converted is declined.
namespace regraft::engine {

inline constexpr size_t kMostSymbolicElements = 64;
inline constexpr size_t kLongestList = size_t{1} << 20U;

/// Whether it is a number, or anything else, that only the running model knows.
inline bool is_open(const Datum& datum) { return datum.is<Unknown>() || datum.is<Dim>(); }

/// Unknown for a type that rules have no numbers for.
Datum element_at(ElementType type, const std::byte* data, size_t index);
/// What a tensor of that type would hold for the item. Unknown if it cannot hold it.
Datum as_element(ElementType type, const Datum& item);
/// A flat list, or unknown past `kLongestList`.
Datum elements_of(const Tensor& tensor);

/// One number fills the whole shape. Floats are rounded once. Null unless all numbers are known.
Tensor make_tensor(ElementType type, Extents extents, const Datum& numbers);
/// Of rank 0 for a number and 1 for a list. With no type, the numbers choose among bool, i64, f32 and string.
Tensor make_tensor(const Datum& numbers, ElementType type = ElementType::unknown);

/// For an integer, which may be symbolic or unknown.
Dim as_dim(const Datum& datum);
/// For a list of such.
Shape as_shape(const List& sizes);

/// Unknown unless all of it is known.
Datum convert(const Knowledge& known, const Datum& datum, Sort sort);
/// Whether an attribute's value is of that sort, allowing an integer for a float and one item for a list.
bool conforms(const Datum& value, Sort sort);
/// A conforming value, as exactly that sort, with floats rounded to 32 bits.
Datum conformed(const Datum& value, Sort sort);

}  // namespace regraft::engine
