#include "engine/formats/document/tensors.hpp"

#include <fmt/format.h>

#include "engine/formats/document/elements.hpp"
#include "engine/formats/document/fields.hpp"
#include "engine/formats/document/spelling.hpp"

namespace regraft::engine::document {
namespace {

constexpr size_t kSmallestInDataFile = 4096;

/// A type without sizes takes them from the elements.
Extents extents_of(const TensorType& type, const Item& mapping) {
  const Item* elements = mapping.find("elements");
  if (!type.shape && elements != nullptr) {
    Extents extents;
    for (const Item* rows = elements; rows != nullptr && rows->is(Item::Form::list);) {
      extents.push_back(std::ssize(rows->items));
      rows = rows->items.empty() ? nullptr : &rows->items.front();
    }
    if (element_count(extents)) return extents;
  }
  const size_t offset = mapping.find("tensor")->offset;
  const std::optional<Extents> extents = static_extents(type);
  if (!extents) throw Mistake(offset, "a tensor's type needs a number for each size");
  if (!element_count(*extents)) throw Mistake(offset, "this tensor has too many elements");
  return *extents;
}

Tensor decoded(ElementType type, const Extents& extents, size_t size, const Item& base64) {
  const std::string bytes = bytes_of(base64);
  if (bytes.size() != size) {
    throw Mistake(base64.offset, fmt::format("the tensor's type takes {} bytes, and these are {}", size, bytes.size()));
  }
  return Tensor::filled(type, extents, [&](std::span<std::byte> target) {
    std::ranges::copy(std::as_bytes(std::span(bytes)), target.begin());
  });
}

FileRange range_at(const Item& place, size_t size, const DataSource& data) {
  if (!data.file) throw Mistake(place.offset, "this tensor has an `offset`, and the file names no `data` file");
  const auto offset = integer_of<uint64_t>(place);
  const size_t file_size = data.file->bytes().size();
  if (offset > file_size || size > file_size - offset) {
    throw Mistake(place.offset,
                  fmt::format("the data file {:?} is truncated: it has {} bytes, and {} are wanted at offset {}",
                              data.file->path().filename().string(), file_size, size, offset));
  }
  return data.files.claim({.file = data.file, .offset = offset, .size = size});
}

}  // namespace

void store_tensor(const Tensor& tensor, Item& mapping, DataFile& data) {
  if (tensor.byte_size() >= kSmallestInDataFile) {
    mapping.add("offset", Item::word(std::to_string(data.add(tensor))));
    return;
  }
  const Bytes bytes = tensor.bytes();
  mapping.add("bytes", Item::string(to_base64({reinterpret_cast<const char*>(bytes.data()), bytes.size()})));
}

Tensor load_tensor(const Item& mapping, const DataSource& data) {
  const Item& stated = required(mapping, "a constant", "tensor");
  const TensorType type = tensor_type_of(stated);
  if (type.element == ElementType::unknown) throw Mistake(stated.offset, "a tensor needs an element type");
  const Extents extents = extents_of(type, mapping);
  const size_t size = packed_size(type.element, *element_count(extents));
  check_not_both(mapping, "elements", "bytes");
  check_not_both(mapping, "elements", "offset");
  check_not_both(mapping, "bytes", "offset");
  if (type.element != ElementType::string) {
    if (const Item* bytes = mapping.find("bytes")) return decoded(type.element, extents, size, *bytes);
    if (const Item* offset = mapping.find("offset")) {
      return Tensor::borrowed(type.element, extents, range_at(*offset, size, data));
    }
  }
  return load_elements(type.element, extents, required(mapping, "this tensor", "elements"));
}

}  // namespace regraft::engine::document
