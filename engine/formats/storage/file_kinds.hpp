#pragma once

#include <filesystem>
#include <string_view>

#include "engine/base/mapped_file.hpp"

// What people take for a model by mistake. Each function gives null for what it does not know.
namespace regraft::engine {

struct FileKind {
  std::string_view name;  ///< With its article.
  std::string_view advice;
  std::string_view extension;  ///< For one that Regraft reads, under another name.
};

/// A guess, for a file that could not be read.
const FileKind* kind_of_file(std::string_view contents, const std::filesystem::path& path);
const FileKind* kind_of_folder(const std::filesystem::path& path);
/// This one is sure, so it may be asked of any file.
const FileKind* as_lfs_pointer(const MappedFile& file);

}  // namespace regraft::engine
