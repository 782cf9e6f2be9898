#pragma once

#include "engine/language/builtins.hpp"

// Sorts are checked as far as they are known. What might be right passes, and is looked at again when the rule runs.
namespace regraft::engine {

Sort sort_of(const Datum& literal);
/// The sort that both have.
Sort common_sort(Sort a, Sort b);
/// Whether something of sort `given` might convert to `wanted`.
bool could_be(Sort given, Sort wanted);
bool could_be(Sort given, Takes wanted);
std::string_view describe(Takes takes);
Sort result_sort(const Builtin& builtin, std::span<const Sort> arguments);

}  // namespace regraft::engine
