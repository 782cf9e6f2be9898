#pragma once

#include <array>
#include <string>
#include <string_view>

#include "engine/formats/document/item.hpp"

// The text form as a spelling of a document. The keys that it has no syntax for go between `@{` and `}`.
namespace regraft::engine::text {

/// As names, these need quotes.
inline constexpr auto kKeywords =
    std::to_array<std::string_view>({"_", "const", "graph", "none", "stored", "tensor", "var"});

/// Throws a document::Mistake.
document::Item parse(std::string& text);
std::string emit(const document::Item& model);

}  // namespace regraft::engine::text
