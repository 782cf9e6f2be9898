#include "engine/tensor/tensor.hpp"

#include <xxhash.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cstring>
#include <stdexcept>

namespace regraft::engine {
namespace {

constexpr size_t kLargestCount = size_t{1} << 56U;
// Below this, a recipe costs more than the bytes that it saves.
constexpr size_t kSmallestDeferred = size_t{16} << 10U;
// Smaller ranges are copied, since touching one byte of a mapping may make a whole huge page resident.
constexpr size_t kSmallestMapped = size_t{256} << 10U;
constexpr size_t kSampleSize = 256;
constexpr size_t kComparedChunk = size_t{1} << 20U;

size_t checked_count(const Extents& extents) {
  const auto count = element_count(extents);
  if (!count) throw std::length_error("a tensor's sizes are negative or too large");
  return *count;
}

bool same_file_contents(const FileRange& a, const FileRange& b) {
  std::vector<std::byte> left;
  std::vector<std::byte> right;
  for (size_t done = 0; done < a.size; done += kComparedChunk) {
    left.resize(std::min(kComparedChunk, a.size - done));
    right.resize(left.size());
    a.file->read(a.offset + done, left);
    b.file->read(b.offset + done, right);
    if (std::memcmp(left.data(), right.data(), left.size()) != 0) return false;
  }
  return true;
}

}  // namespace

std::optional<size_t> element_count(std::span<const int64_t> extents) {
  size_t count = 1;
  bool empty = false;
  for (const int64_t extent : extents) {
    if (extent < 0) return std::nullopt;
    empty = empty || extent == 0;
    // Strides multiply the other sizes of an empty tensor, so those must be in bounds too.
    const auto factor = std::max<size_t>(static_cast<size_t>(extent), 1);
    if (factor > kLargestCount / count) return std::nullopt;
    count *= factor;
  }
  return empty ? 0 : count;
}

size_t packed_size(ElementType type, size_t count) {
  return ((count * static_cast<size_t>(traits(type).bits)) + 7) / 8;
}

/// Exactly one of `range`, `owned`, `fill` and `strings` is in use.
struct Tensor::Storage {
  size_t size = 0;
  FileRange range;
  std::vector<std::byte> owned;
  Fill fill;
  Recipe recipe;
  std::vector<std::string> strings;
};

struct Tensor::Header {
  ElementType type;
  Extents extents;
  size_t count;
  std::shared_ptr<const Storage> storage;
};

Tensor::Tensor(ElementType type, Extents extents, std::shared_ptr<const Storage> storage) {
  const size_t count = checked_count(extents);
  header_ = std::make_shared<const Header>(Header{type, std::move(extents), count, std::move(storage)});
}

Tensor Tensor::borrowed(ElementType type, Extents extents, FileRange range) {
  return {type, std::move(extents), std::make_shared<Storage>(Storage{.size = range.size, .range = std::move(range)})};
}

Tensor Tensor::filled(ElementType type, Extents extents, const Fill& fill) {
  auto storage = std::make_shared<Storage>();
  storage->size = packed_size(type, checked_count(extents));
  storage->owned.resize(storage->size);
  if (storage->size > 0) fill(storage->owned);
  return {type, std::move(extents), std::move(storage)};
}

Tensor Tensor::deferred(ElementType type, Extents extents, Fill fill) {
  const size_t size = packed_size(type, checked_count(extents));
  if (size < kSmallestDeferred) return filled(type, std::move(extents), fill);
  return {type, std::move(extents), std::make_shared<Storage>(Storage{.size = size, .fill = std::move(fill)})};
}

Tensor Tensor::of_strings(Extents extents, std::vector<std::string> strings) {
  auto storage = std::make_shared<Storage>(Storage{.strings = std::move(strings)});
  for (const std::string& text : storage->strings) storage->size += text.size() + 2;
  return {ElementType::string, std::move(extents), std::move(storage)};
}

ElementType Tensor::type() const { return header_->type; }
const Extents& Tensor::extents() const { return header_->extents; }
size_t Tensor::count() const { return header_->count; }
size_t Tensor::byte_size() const { return header_->storage->size; }
std::span<const std::string> Tensor::strings() const { return header_->storage->strings; }
const FileRange* Tensor::file_range() const {
  return header_->storage->range.file ? &header_->storage->range : nullptr;
}
bool Tensor::is_deferred() const { return header_->storage->fill != nullptr; }
Recipe Tensor::recipe() const { return header_->storage->recipe; }
const void* Tensor::storage_identity() const { return header_->storage.get(); }

Bytes Tensor::bytes() const {
  const auto& storage = header_->storage;
  const FileRange* range = file_range();
  if (is_deferred() || (range != nullptr && range->size < kSmallestMapped)) {
    auto buffer = std::make_shared_for_overwrite<std::byte[]>(storage->size);  // NOLINT(*-avoid-c-arrays)
    const std::span view(buffer.get(), storage->size);
    copy_to(view);
    return {view, std::shared_ptr<const void>(buffer, view.data())};
  }
  if (range == nullptr) return {storage->owned, storage};
  const auto view = range->file->bytes().subspan(range->offset, range->size);
  const auto evict = [range = *range](const void* /*data*/) { range.file->evict(range.offset, range.size); };
  return {view, std::shared_ptr<const void>(view.data(), evict)};
}

void Tensor::copy_to(std::span<std::byte> target) const {
  if (is_deferred()) {
    header_->storage->fill(target);
  } else if (const FileRange* range = file_range()) {
    range->file->read(range->offset, target);
  } else {
    std::ranges::copy(header_->storage->owned, target.begin());
  }
}

Tensor Tensor::reshaped(Extents extents) const {
  if (checked_count(extents) != count()) throw std::length_error("a reshaped tensor must keep its element count");
  return {type(), std::move(extents), header_->storage};
}

Tensor Tensor::with_recipe(Recipe recipe) const {
  auto storage = std::make_shared<Storage>(*header_->storage);
  storage->recipe = std::move(recipe);
  return {type(), extents(), std::move(storage)};
}

Tensor Tensor::materialized() const {
  return is_deferred() ? filled(type(), extents(), header_->storage->fill) : *this;
}

size_t Tensor::sample_hash() const {
  size_t hash = boost::hash_value(extents());
  boost::hash_combine(hash, type());
  if (type() == ElementType::string) {
    boost::hash_combine(hash, header_->storage->strings);
  } else if (is_deferred()) {
    boost::hash_combine(hash, recipe().digest);
  } else if (byte_size() <= kSampleSize) {
    hash = XXH3_64bits_withSeed(bytes().data(), byte_size(), hash);
  } else {
    // The middle, because masks and tables tend to begin alike.
    std::array<std::byte, kSampleSize> sample{};
    const size_t offset = (byte_size() - kSampleSize) / 2;
    if (const FileRange* range = file_range()) {
      range->file->read(range->offset + offset, sample);
    } else {
      std::memcpy(sample.data(), bytes().data() + offset, kSampleSize);
    }
    hash = XXH3_64bits_withSeed(sample.data(), kSampleSize, hash);
  }
  return hash;
}

bool operator==(const Tensor& a, const Tensor& b) {
  if (!a || !b) return !a && !b;
  if (a.type() != b.type() || a.extents() != b.extents()) return false;
  if (a.storage_identity() == b.storage_identity() || a.count() == 0) return true;
  if (a.type() == ElementType::string) return std::ranges::equal(a.strings(), b.strings());
  if (a.recipe().steps > 0 && a.recipe().digest == b.recipe().digest) return true;
  if (a.byte_size() > kComparedChunk && a.file_range() != nullptr && b.file_range() != nullptr) {
    return same_file_contents(*a.file_range(), *b.file_range());
  }
  return std::memcmp(a.bytes().data(), b.bytes().data(), a.byte_size()) == 0;
}

}  // namespace regraft::engine
