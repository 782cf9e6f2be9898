#pragma once

#include <memory>

#include "engine/formats/document/item.hpp"
#include "engine/formats/storage/data_file.hpp"

// The keys of a tensor: its type under `tensor`, and its contents under `elements`, `bytes` or `offset`.
namespace regraft::engine::document {

/// Adds `bytes`, or for a large tensor its `offset` in the data file.
void store_tensor(const Tensor& tensor, Item& mapping, DataFile& data);

/// The file that offsets refer to.
struct DataSource {
  InputFiles& files;
  std::shared_ptr<const MappedFile> file;  ///< Null where the document names none.
};

/// Throws a Mistake.
Tensor load_tensor(const Item& mapping, const DataSource& data);

}  // namespace regraft::engine::document
