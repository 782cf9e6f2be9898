// Any part of a rearranged tensor holds what the operator's definition says, wherever its source lies.

#include <unistd.h>

#include <cstring>
#include <numeric>

#include "engine/base/output_file.hpp"
#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/elements.hpp"
#include "tests/unit/property.hpp"

namespace regraft::engine::kernels {
namespace {

constexpr int64_t kMostNumbers = 200'000;

/// Each element is its own position, so that a result tells where each of its elements came from.
Tensor numbers_in_memory() {
  Integers numbers(kMostNumbers);
  std::iota(numbers.begin(), numbers.end(), 0);
  return narrowed(ElementType::i64, {kMostNumbers}, std::move(numbers));
}

std::shared_ptr<const MappedFile> file_of(const Tensor& tensor) {
  const auto path = std::filesystem::temp_directory_path() / ("regraft-parts-" + std::to_string(::getpid()));
  write_file(path, {reinterpret_cast<const char*>(tensor.bytes().data()), tensor.byte_size()});
  auto file = std::make_shared<const MappedFile>(path);
  std::filesystem::remove(path);
  return file;
}

/// The numbers from `first` on: in memory, in a file, or computed in parts or only whole.
Tensor any_source(const Extents& extents, int64_t first) {
  static const Tensor all = numbers_in_memory();
  static const auto file = file_of(all);
  const size_t offset = first * sizeof(int64_t);
  const size_t size = count_of(extents) * sizeof(int64_t);
  const auto fill = [=](std::span<std::byte> target) { all.copy_to(target, offset); };
  Tensor stored = Tensor::borrowed(ElementType::i64, extents, {.file = file, .offset = offset, .size = size});
  switch (below(5)) {
    case 0: return Tensor::filled(ElementType::i64, extents, fill);
    case 1: return Tensor::deferred(ElementType::i64, extents, fill);
    case 2: return cast(stored, ElementType::u64);
    default: return stored;
  }
}

Extents any_extents(int64_t most) {
  Extents extents;
  for (int axes = 1 + below(4); axes > 0; --axes) {
    extents.push_back(axes == 1 ? most : std::min<int64_t>(most, one_of<int>({1, 2, 3, 16, 37, 64, 1500})));
    most /= extents.back();
  }
  std::ranges::rotate(extents, extents.begin() + below(extents.size()));
  return extents;
}

/// Reads a range of bytes that need not begin or end with an element.
void check_any_part(const Tensor& result, const std::function<int64_t(int64_t)>& expected_at) {
  constexpr size_t kWidth = sizeof(int64_t);
  const size_t offset = below(2) == 0 ? 0 : below(result.byte_size());
  const size_t size = result.byte_size() - offset - (below(2) == 0 ? 0 : below(result.byte_size() - offset));
  Integers expected((offset % kWidth + size + kWidth - 1) / kWidth);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = expected_at(offset / kWidth + i);
  const std::span bytes = std::as_bytes(std::span(expected)).subspan(offset % kWidth);
  RC_ASSERT(std::memcmp(result.bytes(offset, size).data(), bytes.data(), size) == 0);
}

TEST_CASE("any part of a transposed, sliced and broadcast tensor") {
  check_property(100, [] {
    Extents extents = any_extents(kMostNumbers);
    const Tensor source = any_source(extents, 0);
    Layout layout = row_major(extents);
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const int64_t step = one_of<int>({1, 1, 1, 1, 0, -1, 2, -3, 700});
      const int64_t skipped = below(3) == 0 ? below(extents[axis]) : 0;
      layout.start += (step < 0 ? extents[axis] - 1 - skipped : skipped) * layout.strides[axis];
      layout.strides[axis] *= step;
      if (step != 0) extents[axis] = (extents[axis] - skipped - 1) / std::abs(step) + 1;
      const size_t other = below(axis + 1);
      std::swap(extents[axis], extents[other]);
      std::swap(layout.strides[axis], layout.strides[other]);
    }
    check_any_part(strided(source, extents, layout), [&](int64_t position) {
      int64_t number = layout.start;
      for (size_t axis = extents.size(); axis-- > 0; position /= extents[axis]) {
        number += position % extents[axis] * layout.strides[axis];
      }
      return number;
    });
  });
}

TEST_CASE("any part of a concatenation") {
  check_property(60, [] {
    const Extents extents = any_extents(kMostNumbers / 8);
    const size_t axis = below(extents.size());
    const AroundAxis view(extents, axis);
    std::vector<Tensor> sources;
    std::vector<Integers> rows(view.outer);
    int64_t next = 0;
    for (int left = 1 + below(4); left > 0; --left) {
      const int64_t size = left == 1 ? view.size : below(2 * view.size);
      const Tensor source = any_source(with_extent(extents, axis, size), next);
      sources.push_back(source.type() == ElementType::i64 ? source : cast(source, ElementType::i64));
      for (Integers& row : rows) {
        for (int64_t i = 0; i < size * view.inner; ++i) row.push_back(next++);
      }
    }
    const int64_t width = std::ssize(rows[0]);
    check_any_part(concatenated(sources, axis),
                   [&](int64_t position) { return rows[position / width][position % width]; });
  });
}

}  // namespace
}  // namespace regraft::engine::kernels
