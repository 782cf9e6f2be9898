#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <initializer_list>
#include <pugixml.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

// The reader takes out of the XML what the graph has a field for. What is left of an element, as XML, is an `extra`.
//
//   of a node       its <layer>, without its output ports
//   of a value      its <port>, with `names` if they are not its name; and the <layer> of a Parameter or a Const
//   of a region     its <net> or body. Under <layers> are the Result layers, each with a <source> that has the `name`
//                   of the value that it read, that value's <port>, and in IR 10 the `legacy_name` of the output
//
// An attribute's extra is its text, where the writer would spell its value otherwise.
namespace regraft::engine::openvino {

inline constexpr unsigned kParseOptions = pugi::parse_default | pugi::parse_comments | pugi::parse_embed_pcdata;

/// Why a graph cannot be written. `write` adds the file's name.
class Unwritable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

bool is_bare(pugi::xml_node element);
void remove_if_bare(pugi::xml_node element);
/// Empty for a bare element.
std::string leftovers_of(pugi::xml_node element);

/// Adds the attribute, or overwrites it.
void set_attribute(pugi::xml_node element, const char* name, std::string_view text);

/// Parses each distinct `extra` once.
class Leftovers {
 public:
  /// The parent of the extra's elements. Null for an empty one. The text must outlive this object.
  pugi::xml_node parse(std::string_view extra);

 private:
  pugi::xml_document document_;
  boost::unordered_flat_map<std::string_view, pugi::xml_node, std::hash<std::string_view>> parsed_;
};

/// Copies the attributes and children of `kept` into `element`, except those of the `handled` names.
void restore(pugi::xml_node element, pugi::xml_node kept, std::initializer_list<std::string_view> handled = {});

}  // namespace regraft::engine::openvino
