#include "engine/formats/openvino/leftovers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace regraft::engine::openvino {
namespace {

struct StringWriter : pugi::xml_writer {
  std::string text;
  void write(const void* data, size_t size) override { text.append(static_cast<const char*>(data), size); }
};

}  // namespace

bool is_bare(pugi::xml_node element) {
  return !element.first_attribute() && !element.first_child() && *element.value() == '\0';
}

void remove_if_bare(pugi::xml_node element) {
  if (is_bare(element)) element.parent().remove_child(element);
}

std::string leftovers_of(pugi::xml_node element) {
  StringWriter writer;
  if (!is_bare(element)) element.print(writer, "", pugi::format_raw, pugi::encoding_utf8);
  return std::move(writer.text);
}

void set_attribute(pugi::xml_node element, const char* name, std::string_view text) {
  pugi::xml_attribute attribute = element.attribute(name);
  if (!attribute) attribute = element.append_attribute(name);
  attribute.set_value(std::to_address(text.begin()), text.size());
}

pugi::xml_node Leftovers::parse(std::string_view extra) {
  if (extra.empty()) return {};
  const auto [entry, is_new] = parsed_.try_emplace(extra);
  if (is_new) {
    entry->second = document_.append_child("extra");
    // Without embedding, text is a child like any other, which `restore` copies.
    const unsigned options = kParseOptions & ~pugi::parse_embed_pcdata;
    if (!entry->second.append_buffer(std::to_address(extra.begin()), extra.size(), options, pugi::encoding_utf8)) {
      throw Unwritable(fmt::format("the extra {:?} is not XML", extra.substr(0, 60)));
    }
  }
  return entry->second;
}

void restore(pugi::xml_node element, pugi::xml_node kept, std::initializer_list<std::string_view> handled) {
  const auto is_left = [&](std::string_view name) { return std::ranges::find(handled, name) == handled.end(); };
  for (const pugi::xml_attribute attribute : kept.attributes()) {
    if (is_left(attribute.name())) set_attribute(element, attribute.name(), attribute.value());
  }
  for (const pugi::xml_node child : kept.children()) {
    if (is_left(child.name())) element.append_copy(child);
  }
}

}  // namespace regraft::engine::openvino
