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
// In elements. The steps of a few operands fit the second-level cache together.
constexpr size_t kSmallestStep = size_t{32} << 10U;
constexpr size_t kWidestElement = 16;

size_t checked_count(const Extents& extents) {
  const auto count = element_count(extents);
  if (!count) throw std::length_error("a tensor's sizes are negative or too large");
  return *count;
}

/// Bytes need not begin or end where elements of `width` do.
void fill_bytes(const Tensor::FillPart& fill, size_t width, size_t offset, std::span<std::byte> target) {
  while (!target.empty()) {
    const size_t skipped = offset % width;
    size_t size = target.size() / width * width;
    if (skipped == 0 && size > 0) {
      fill(offset / width, size / width, target.data());
    } else {
      std::array<std::byte, kWidestElement> element{};
      fill(offset / width, 1, element.data());
      size = std::min(width - skipped, target.size());
      std::memcpy(target.data(), element.data() + skipped, size);
    }
    offset += size;
    target = target.subspan(size);
  }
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

/// Exactly one of `range`, `owned`, `fill`, `fill_part` and `strings` is in use.
struct Tensor::Storage {
  size_t size = 0;
  FileRange range;
  std::vector<std::byte> owned;
  Fill fill;
  FillPart fill_part;
  size_t grain = 1;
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
  const size_t count = checked_count(extents);
  const size_t size = packed_size(type, count);
  if (size < kSmallestDeferred) return filled(type, std::move(extents), fill);
  return {type, std::move(extents),
          std::make_shared<Storage>(Storage{.size = size, .fill = std::move(fill), .grain = count})};
}

Tensor Tensor::in_parts(ElementType type, Extents extents, size_t grain, FillPart fill) {
  const size_t count = checked_count(extents);
  const size_t size = packed_size(type, count);
  if (size < kSmallestDeferred || traits(type).bits % 8 != 0) {
    return deferred(type, std::move(extents),
                    [count, fill = std::move(fill)](std::span<std::byte> all) { fill(0, count, all.data()); });
  }
  Storage storage{.size = size, .fill_part = std::move(fill), .grain = std::clamp<size_t>(grain, 1, count)};
  return {type, std::move(extents), std::make_shared<Storage>(std::move(storage))};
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
bool Tensor::is_deferred() const { return header_->storage->fill || header_->storage->fill_part; }
size_t Tensor::grain() const { return header_->storage->grain; }
size_t Tensor::step() const { return (kSmallestStep + grain() - 1) / grain() * grain(); }
Recipe Tensor::recipe() const { return header_->storage->recipe; }
const void* Tensor::storage_identity() const { return header_->storage.get(); }

Bytes Tensor::bytes() const {
  const FileRange* range = file_range();
  if (range == nullptr || range->size < kSmallestMapped) return bytes(0, byte_size());
  const auto view = range->file->bytes().subspan(range->offset, range->size);
  const auto evict = [range = *range](const void* /*data*/) { range.file->evict(range.offset, range.size); };
  return {view, std::shared_ptr<const void>(view.data(), evict)};
}

Bytes Tensor::bytes(size_t offset, size_t size) const {
  const auto& storage = header_->storage;
  const FileRange* range = file_range();
  if (range == nullptr && !is_deferred()) return {std::span(storage->owned).subspan(offset, size), storage};
  if (range != nullptr && range->file->is_in_memory()) {
    return {range->file->bytes().subspan(range->offset + offset, size), storage};
  }
  auto buffer = std::make_shared_for_overwrite<std::byte[]>(size);  // NOLINT(*-avoid-c-arrays)
  const std::span view(buffer.get(), size);
  copy_to(view, offset);
  return {view, std::shared_ptr<const void>(buffer, view.data())};
}

void Tensor::copy_to(std::span<std::byte> target, size_t offset) const {
  const Storage& storage = *header_->storage;
  if (target.empty()) return;
  if (storage.fill_part) {
    fill_bytes(storage.fill_part, packed_size(type(), 1), offset, target);
  } else if (storage.fill && target.size() == storage.size) {
    storage.fill(target);
  } else if (storage.range.file) {
    storage.range.file->read(storage.range.offset + offset, target);
  } else {
    std::memcpy(target.data(), (storage.fill ? bytes().data() : storage.owned.data()) + offset, target.size());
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
  return is_deferred() ? filled(type(), extents(), [this](std::span<std::byte> all) { copy_to(all); }) : *this;
}

size_t Tensor::sample_hash() const {
  size_t hash = boost::hash_value(extents());
  boost::hash_combine(hash, type());
  if (type() == ElementType::string) {
    boost::hash_combine(hash, header_->storage->strings);
  } else if (is_deferred()) {
    boost::hash_combine(hash, recipe().digest);
  } else {
    // The middle, because masks and tables tend to begin alike.
    std::array<std::byte, kSampleSize> buffer{};
    const std::span sample = std::span(buffer).first(std::min(byte_size(), kSampleSize));
    copy_to(sample, (byte_size() - sample.size()) / 2);
    hash = XXH3_64bits_withSeed(sample.data(), sample.size(), hash);
  }
  return hash;
}

bool operator==(const Tensor& a, const Tensor& b) {
  if (!a || !b) return !a && !b;
  if (a.type() != b.type() || a.extents() != b.extents()) return false;
  if (a.storage_identity() == b.storage_identity() || a.count() == 0) return true;
  if (a.type() == ElementType::string) return std::ranges::equal(a.strings(), b.strings());
  if (a.recipe().steps > 0 && a.recipe().digest == b.recipe().digest) return true;
  const size_t step = packed_size(a.type(), std::max(a.step(), b.step()));
  for (size_t offset = 0; offset < a.byte_size(); offset += step) {
    const size_t size = std::min(step, a.byte_size() - offset);
    if (std::memcmp(a.bytes(offset, size).data(), b.bytes(offset, size).data(), size) != 0) return false;
  }
  return true;
}

}  // namespace regraft::engine
