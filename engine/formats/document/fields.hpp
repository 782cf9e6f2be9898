#pragma once

#include <span>
#include <string>

#include "engine/formats/document/item.hpp"
#include "engine/graph/datum.hpp"

// Reads an Item as what the schema has in its place. Each of these throws a Mistake if it is something else.
namespace regraft::engine::document {

using Keys = std::vector<std::string_view>;

/// `what` names the mapping, as in "a node".
void check_keys(const Item& mapping, std::string_view what, const Keys& allowed);
const Item& required(const Item& mapping, std::string_view what, std::string_view key);
/// Refuses a mapping that has both.
void check_not_both(const Item& mapping, std::string_view one, std::string_view other);

/// An absent key and one with no value are an empty list.
std::span<const Item> list_at(const Item& mapping, std::string_view key);
/// As `list_at`, for a mapping whose keys are the user's own.
std::span<const Item> entries_at(const Item& mapping, std::string_view key);
/// False if the key is absent.
bool flag_at(const Item& mapping, std::string_view key);

/// A scalar, or `{base64: ...}`.
std::string text_of(const Item& item);
std::string bytes_of(const Item& base64);
bool boolean_of(const Item& item);
/// For int, int64_t and uint64_t.
template <class Integer>
Integer integer_of(const Item& item);
/// A number, or `{float: ...}`.
double float_of(const Item& item);
TensorType tensor_type_of(const Item& item);
/// The boolean, integer, float or string that a scalar reads as.
Datum scalar_of(const Item& item);

}  // namespace regraft::engine::document
