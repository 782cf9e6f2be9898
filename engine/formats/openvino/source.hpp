#pragma once

#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "engine/formats/storage/input_files.hpp"

namespace regraft::engine::openvino {

/// The two files of a model that is being read. Every failure is an Error with the file and the line.
class Source {
 public:
  explicit Source(InputFiles& files);

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }

  [[noreturn]] void fail(pugi::xml_node place, std::string_view cause) const;
  [[noreturn]] void fail_at(ptrdiff_t offset, std::string_view cause) const;
  /// The attribute must be there. Its text lives as long as this object, even once it is removed.
  [[nodiscard]] std::string_view text(pugi::xml_node element, const char* name) const;
  [[nodiscard]] uint64_t number(pugi::xml_node element, const char* name) const;

  /// The bytes that the `offset` and `size` of a Const's `data` name.
  FileRange weights(pugi::xml_node data);

 private:
  InputFiles& files_;
  std::string buffer_;  ///< The document lies in it.
  pugi::xml_document document_;
  bool has_offsets_ = false;  ///< They are not the file's if it was converted to UTF-8.
  std::shared_ptr<const MappedFile> weights_;
};

}  // namespace regraft::engine::openvino
