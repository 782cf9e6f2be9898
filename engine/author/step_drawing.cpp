// Lays a step's nodes out in rows, with the results at the bottom.
#include <fmt/format.h>

#include <algorithm>

#include "engine/author/notation.hpp"
#include "engine/author/report_page.hpp"
#include "engine/formats/document/spelling.hpp"

namespace regraft::engine {
namespace {

constexpr size_t kMostNodes = 40;
constexpr size_t kWidestLine = 28;
// In pixels, for the page's monospace font.
constexpr double kCharacterWidth = 7.3;
constexpr double kLineHeight = 15;
constexpr double kPadding = 7;
constexpr double kColumnGap = 12;
constexpr double kRowGap = 26;

bool is_literal(const std::string& value) {
  return value.starts_with('[') || value.starts_with("tensor(") || value == "none" || document::looks_like_float(value);
}

struct Box {
  std::vector<std::string> lines;
  bool is_node = false;
  std::vector<size_t> sources;  ///< Earlier boxes.
  size_t row = 0;               ///< From the bottom.
  double x = 0;                 ///< Of its middle.
  double y = 0;                 ///< Of its top.

  /// Exporters' long names begin alike, so they keep their ends.
  [[nodiscard]] std::string fitted(const std::string& line) const {
    const bool is_long_name = !is_node && line.size() > kWidestLine && !is_literal(line) && !line.starts_with('"');
    return is_long_name ? "..." + line.substr(line.size() - kWidestLine + 3) : shortened(line, kWidestLine);
  }
  [[nodiscard]] double width() const {
    size_t longest = 0;
    for (const std::string& line : lines) longest = std::max(longest, fitted(line).size());
    return (kCharacterWidth * static_cast<double>(longest)) + (2 * kPadding);
  }
  [[nodiscard]] double height() const { return (kLineHeight * static_cast<double>(lines.size())) + kPadding; }
  /// Where the edge from its source at that position ends.
  [[nodiscard]] double port(size_t position) const {
    return x + (width() * ((static_cast<double>(position + 1) / static_cast<double>(sources.size() + 1)) - 0.5));
  }
};

std::vector<Box> boxes_of(const Step& step, bool is_after) {
  std::vector<Box> boxes;
  std::map<std::string, size_t> makers;
  const auto maker_of = [&](const std::string& value) {
    // A constant is drawn once for each reader, which saves many crossing edges.
    if (!makers.contains(value) || is_literal(value)) {
      makers[value] = boxes.size();
      boxes.push_back({{value}});
    }
    return makers[value];
  };
  for (const StepNode& node : is_after ? step.added : step.removed) {
    Box box{{node.op}, true};
    box.lines.insert(box.lines.end(), node.attributes.begin(), node.attributes.end());
    std::ranges::transform(node.operands, std::back_inserter(box.sources), maker_of);
    for (const std::string& result : node.results) makers[result] = boxes.size();
    boxes.push_back(std::move(box));
  }
  for (const auto& [old_value, new_value] : step.replaced) {
    const size_t source = maker_of(is_after ? new_value : old_value);
    if (is_after || boxes[source].is_node) boxes.push_back({{old_value}, false, {source}});
  }
  return boxes;
}

/// Returns the width and the height of it all.
std::pair<double, double> lay_out(std::vector<Box>& boxes) {
  std::vector<std::vector<Box*>> rows;
  for (size_t position = boxes.size(); position-- > 0;) {
    Box& box = boxes[position];
    for (const size_t source : box.sources) boxes[source].row = std::max(boxes[source].row, box.row + 1);
    rows.resize(std::max(rows.size(), box.row + 1));
    rows[box.row].insert(rows[box.row].begin(), &box);
  }
  // Each box wants to be above its reader. A row is spread out where they collide, and then moved back as a whole.
  double bottom = 0;
  double left = 0;
  double right = 0;
  for (std::vector<Box*>& row : rows) {
    std::ranges::stable_sort(row, {}, &Box::x);
    double free_from = -std::numeric_limits<double>::infinity();
    double drift = 0;
    double height = 0;
    for (Box* box : row) {
      const double wanted = std::exchange(box->x, std::max(box->x, free_from + (box->width() / 2)));
      drift += (box->x - wanted) / static_cast<double>(row.size());
      free_from = box->x + (box->width() / 2) + kColumnGap;
      height = std::max(height, box->height());
    }
    for (Box* box : row) {
      box->x -= drift;
      box->y = bottom - box->height();
      left = std::min(left, box->x - (box->width() / 2));
      right = std::max(right, box->x + (box->width() / 2));
      for (size_t position = 0; position < box->sources.size(); ++position)
        boxes[box->sources[position]].x = box->port(position);
    }
    bottom -= height + kRowGap;
  }
  for (Box& box : boxes) {
    box.x += 1 - left;
    box.y += 1 - bottom - kRowGap;
  }
  return {right - left + 2, 2 - bottom - kRowGap};
}

}  // namespace

std::string step_drawing(const Step& step, bool is_after) {
  if (std::max(step.removed.size(), step.added.size()) > kMostNodes) return {};
  std::vector<Box> boxes = boxes_of(step, is_after);
  const auto [width, height] = lay_out(boxes);
  std::string edges;
  std::string shapes;
  for (const Box& box : boxes) {
    for (size_t position = 0; position < box.sources.size(); ++position) {
      const Box& source = boxes[box.sources[position]];
      const double from = source.y + source.height();
      edges += fmt::format(R"(<path d="M{0:.0f} {1:.0f}C{0:.0f} {2:.0f} {3:.0f} {2:.0f} {3:.0f} {4:.0f}"/>)", source.x,
                           from, (from + box.y) / 2, box.port(position), box.y);
    }
    shapes +=
        fmt::format(R"(<g class="{}"><title>{}</title><rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}"/>)",
                    box.is_node ? "node" : "value", html_text(fmt::to_string(fmt::join(box.lines, "\n"))),
                    box.x - (box.width() / 2), box.y, box.width(), box.height());
    double baseline = box.y;
    for (const std::string& line : box.lines) {
      shapes += fmt::format(R"(<text x="{:.0f}" y="{:.0f}">{}</text>)", box.x, baseline += kLineHeight,
                            html_text(box.fitted(line)));
    }
    shapes += "</g>";
  }
  return fmt::format(
      R"(<svg class="{0}" role="img" aria-label="{0}" width="{1:.0f}" viewBox="0 0 {1:.0f} {2:.0f}">{3}{4}</svg>)",
      is_after ? "after" : "before", width, height, edges, shapes);
}

}  // namespace regraft::engine
