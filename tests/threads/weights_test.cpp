#include <doctest/doctest.h>
#include <unistd.h>

#include <cstring>
#include <numeric>

#include "engine/native/kernels/copy.hpp"
#include "engine/native/kernels/elements.hpp"
#include "engine/tensor/file_layout.hpp"

namespace regraft::engine::kernels {
namespace {

constexpr int64_t kRows = 1100;
constexpr int64_t kColumns = 1000;

Tensor counting_matrix() {
  std::vector<float> numbers(kRows * kColumns);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return narrowed(ElementType::f32, {kRows, kColumns}, std::move(numbers));
}

std::filesystem::path scratch_file() {
  return std::filesystem::temp_directory_path() / ("regraft-threads-" + std::to_string(::getpid()));
}

TEST_CASE("a layout is the same bytes for any number of threads") {
  const Tensor matrix = counting_matrix();
  FileLayout layout;
  layout.append("odd");
  const size_t transposed = layout.append(strided(matrix, {kColumns, kRows}, {{1, kColumns}}));
  const size_t integers = layout.append(cast(matrix, ElementType::i32));
  const size_t stored = layout.append(matrix, 4096);

  std::vector<std::byte> expected(layout.size());
  const auto put = [data = expected.data()](size_t offset, auto value) {
    std::memcpy(data + offset, &value, sizeof value);
  };
  put(0, std::array{'o', 'd', 'd'});
  for (int32_t i = 0; i < kRows * kColumns; ++i) {
    put(transposed + sizeof(float) * (i % kColumns * kRows + i / kColumns), static_cast<float>(i));
    put(integers + sizeof i * i, i);
    put(stored + sizeof(float) * i, static_cast<float>(i));
  }

  for (const size_t threads : {1, 3}) {
    std::vector memory(layout.size(), std::byte{1});
    layout.write_to(memory, threads);
    CHECK(std::memcmp(memory.data(), expected.data(), expected.size()) == 0);
  }
  OutputFile file(scratch_file());
  layout.write_to(file, 8);
  file.commit();
  const MappedFile written(scratch_file());
  std::filesystem::remove(scratch_file());
  REQUIRE(written.bytes().size() == expected.size());
  CHECK(std::memcmp(written.bytes().data(), expected.data(), expected.size()) == 0);
}

TEST_CASE("a check that threads share finds the one element that fails it") {
  CHECK_FALSE(all_floats(counting_matrix(), [](double value) { return value != (kRows * kColumns) - 1; }));
}

TEST_CASE("what a task throws reaches the caller") {
  const auto run = [](size_t task, size_t /*thread*/) {
    if (task == 70) throw std::runtime_error("no luck");
  };
  CHECK_THROWS_WITH(in_parallel(100, 4, run), "no luck");
}

}  // namespace
}  // namespace regraft::engine::kernels
