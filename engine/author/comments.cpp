#include "engine/author/comments.hpp"

#include <boost/algorithm/string.hpp>
#include <ranges>

namespace regraft::engine {
namespace {

/// Those before the definition's own.
std::vector<std::string> lines_before(const Origin& origin) {
  const std::string_view text = origin.source->text;
  std::vector<std::string> lines;
  boost::split(lines, text.substr(0, origin.span.data() - text.data()), [](char each) { return each == '\n'; });
  lines.pop_back();
  for (std::string& line : lines) boost::trim_left(line);
  return lines;
}

bool is_comment(const std::string& line) { return line.starts_with('#'); }

std::string prose(std::span<const std::string> lines) {
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : " ") + boost::trim_copy(line.substr(1));
  return text;
}

std::string on_one_line(std::string_view span) {
  std::vector<std::string> words;
  return boost::join(boost::split(words, span, boost::is_space(), boost::token_compress_on), " ");
}

}  // namespace

std::string description(const Rule& rule) {
  const std::vector<std::string> lines = lines_before(rule.origin);
  std::string comment = prose({std::ranges::find_if_not(std::views::reverse(lines), is_comment).base(), lines.end()});
  if (!comment.empty()) return comment;
  return '`' + on_one_line(rule.arm.pattern.span) + "` may become `" + on_one_line(rule.replacement.span) + "`.";
}

std::string opening_comment(const Origin& origin) {
  const std::vector<std::string> lines = lines_before(origin);
  return prose({lines.begin(), std::ranges::find_if_not(lines, is_comment)});
}

}  // namespace regraft::engine
