#include "engine/formats/openvino/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/openvino/leftovers.hpp"
#include "engine/formats/openvino/pair.hpp"
#include "engine/formats/openvino/text.hpp"
#include "regraft/error.hpp"

namespace regraft::engine::openvino {
namespace {

// Each level is indented when it is written, so the output would grow with the square of the depth.
constexpr int kDeepestElement = 256;

/// Stops at what pugixml lets pass.
struct Proofreader : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    last = node;
    names.clear();
    for (const pugi::xml_attribute attribute : node.attributes()) names.emplace_back(attribute.name());
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
      fault = fmt::format("malformed XML: <{}> has {:?} twice", node.name(), *twice);
    if (depth() >= kDeepestElement) fault = fmt::format("the elements nest more than {} deep", kDeepestElement);
    return fault.empty();
  }

  pugi::xml_node last;
  std::string fault;
  std::vector<std::string_view> names;
};

}  // namespace

Source::Source(InputFiles& files) : files_(files), buffer_(files.read_model()) {
  if (buffer_.empty()) fail_at(-1, "is empty");
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(buffer_.data(), buffer_.size(), kParseOptions);
  has_offsets_ = parsed.encoding == pugi::encoding_utf8;
  if (!parsed) fail_at(parsed.offset, fmt::format("malformed XML: {}", parsed.description()));
  if (Proofreader reader; !document_.traverse(reader)) fail(reader.last, reader.fault);
}

void Source::fail(pugi::xml_node place, std::string_view cause) const { fail_at(place.offset_debug(), cause); }

void Source::fail_at(ptrdiff_t offset, std::string_view cause) const {
  if (offset < 0 || !has_offsets_) throw Error(fmt::format("{}: {}", files_.path().string(), cause));
  const std::string before = files_.read_model().substr(0, offset);  // Parsing has changed the buffer.
  throw Error(fmt::format("{}:{}: {}", files_.path().string(), 1 + std::ranges::count(before, '\n'), cause));
}

std::string_view Source::text(pugi::xml_node element, const char* name) const {
  const pugi::xml_attribute attribute = element.attribute(name);
  if (!attribute) fail(element, fmt::format("<{}> has no {:?}", element.name(), name));
  return attribute.value();
}

uint64_t Source::number(pugi::xml_node element, const char* name) const {
  const std::string_view digits = text(element, name);
  const std::optional<uint64_t> parsed = to_number<uint64_t>(digits);
  if (!parsed) fail(element, fmt::format("the {} of <{}> is {:?}, not a whole number", name, element.name(), digits));
  return *parsed;
}

FileRange Source::weights(pugi::xml_node data) {
  const uint64_t offset = number(data, "offset");
  const uint64_t size = number(data, "size");
  const std::string_view layer = data.parent().attribute("name").value();
  try {
    if (!weights_) weights_ = files_.map_data(weights_path(files_.path()).filename().string());
  } catch (const Error& error) {
    fail(data, fmt::format("Const {:?}: its data file {}", layer, error.what()));
  }
  const size_t available = weights_->bytes().size();
  if (offset > available || size > available - offset) {
    fail(data, fmt::format("Const {:?} needs {} bytes at offset {}, but {} is too short: it has {} bytes", layer, size,
                           offset, weights_->path().string(), available));
  }
  return files_.claim({weights_, offset, size});
}

}  // namespace regraft::engine::openvino
