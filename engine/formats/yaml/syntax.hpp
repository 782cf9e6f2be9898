#pragma once

#include <string>

#include "engine/formats/document/item.hpp"

// YAML and JSON as spellings of a document. The parsers throw a document::Mistake.
namespace regraft::engine::yaml {

document::Item parse_yaml(std::string& text);
document::Item parse_json(std::string& text);
std::string emit_yaml(const document::Item& model);
std::string emit_json(const document::Item& model);

}  // namespace regraft::engine::yaml
