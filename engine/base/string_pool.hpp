#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <string>
#include <string_view>

namespace regraft::engine {

/// Keeps one copy of each string, at an address that holds for as long as the pool lives, moves included.
class StringPool {
 public:
  std::string_view intern(std::string_view text) {
    if (const auto found = index_.find(text); found != index_.end()) return *found;
    return *index_.insert(strings_.emplace_back(text)).first;
  }

 private:
  std::deque<std::string> strings_;
  boost::unordered_flat_set<std::string_view, std::hash<std::string_view>> index_;
};

}  // namespace regraft::engine
