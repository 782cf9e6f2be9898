#pragma once

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <sstream>

namespace regraft::engine {

/// Holds a RapidCheck property on the same cases every time.
template <class Property>
void check_property(int case_count, Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = case_count;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), message.str());
}

/// Within a property: a number from 0 up to `count`, which is excluded.
inline int below(size_t count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(count)));
}

template <class Item>
Item one_of(const std::vector<Item>& items) {
  return items[below(items.size())];
}

}  // namespace regraft::engine
