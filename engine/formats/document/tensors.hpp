#pragma once

#include <memory>

#include "engine/formats/document/item.hpp"
#include "engine/formats/storage/data_file.hpp"

// The keys of a tensor: its type under `tensor`, and its contents under `elements`, `bytes` or `offset`.
namespace regraft::engine::document {

/// Adds `bytes`, or for a large tensor its `offset` in the data file.
void store_tensor(const Tensor& tensor, Item& mapping, DataFile& data);

/// `data` is null where the document names no data file. Throws a Mistake.
Tensor load_tensor(const Item& mapping, const std::shared_ptr<const MappedFile>& data);

}  // namespace regraft::engine::document
