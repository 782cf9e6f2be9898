#pragma once

#include <regraft/optimizer.hpp>

namespace regraft::engine {

/// One HTML page that needs no script and no other file.
std::string report_page(const Report& report);

/// An SVG element: the graph before a step, or after it. Empty if it has too many nodes to be read.
std::string step_drawing(const Step& step, bool is_after);

/// For the content of an element.
std::string html_text(std::string_view text);

}  // namespace regraft::engine
