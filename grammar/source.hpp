#pragma once

#include <string>
#include <string_view>

namespace regraft::syntax {

/// A text file. A span of it is a string_view into `text`, so it must stay where it is.
struct Source {
  std::string name;
  std::string text;
};

}  // namespace regraft::syntax
