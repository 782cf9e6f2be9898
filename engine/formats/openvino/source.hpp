#pragma once

#include <filesystem>
#include <memory>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "engine/base/mapped_file.hpp"

namespace regraft::engine::openvino {

/// OpenVINO finds the weights by the model's name.
inline std::filesystem::path weights_path(std::filesystem::path model) { return model.replace_extension(".bin"); }

/// The two files of a model that is being read. Every failure is an Error with the file and the line.
class Source {
 public:
  explicit Source(const std::filesystem::path& path);

  [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }
  /// Of the .xml, and of the .bin if anything was asked of it.
  [[nodiscard]] size_t size() const;

  [[noreturn]] void fail(pugi::xml_node place, std::string_view cause) const;
  [[noreturn]] void fail_at(ptrdiff_t offset, std::string_view cause) const;
  /// The attribute must be there. Its text lives as long as this object, even once it is removed.
  [[nodiscard]] std::string_view text(pugi::xml_node element, const char* name) const;
  [[nodiscard]] uint64_t number(pugi::xml_node element, const char* name) const;

  /// The bytes that the `offset` and `size` of a Const's `data` name.
  FileRange weights(pugi::xml_node data);

 private:
  MappedFile file_;
  std::string buffer_;  ///< The document lies in it.
  pugi::xml_document document_;
  bool has_offsets_ = false;  ///< They are not the file's if it was converted to UTF-8.
  std::shared_ptr<const MappedFile> weights_;
};

}  // namespace regraft::engine::openvino
