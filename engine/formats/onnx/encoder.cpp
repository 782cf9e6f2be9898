#include "engine/formats/onnx/encoder.hpp"

#include <array>
#include <bit>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

namespace regraft::engine::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are copied to and from files as they are");

// Referring to a smaller tensor would take more memory than its bytes.
constexpr size_t kSmallestSplice = 128;

void append_varint(std::string& bytes, uint64_t value) { protozero::add_varint_to_buffer(&bytes, value); }

void append_tag(std::string& bytes, FieldNumber number, WireType type) {
  append_varint(bytes, (uint64_t{number} << 3U) | static_cast<uint64_t>(type));
}

}  // namespace

void append_integer_field(std::string& message, FieldNumber number, int64_t value) {
  append_tag(message, number, WireType::varint);
  append_varint(message, static_cast<uint64_t>(value));
}

void append_bytes_field(std::string& message, FieldNumber number, std::string_view bytes) {
  append_tag(message, number, WireType::length_delimited);
  append_varint(message, bytes.size());
  message += bytes;
}

FileLayout Encoding::layout() const {
  const std::string_view bytes = bytes_;
  FileLayout layout;
  size_t done = 0;
  for (const Splice& splice : splices_) {
    layout.append(bytes.substr(done, splice.position - done));
    layout.append(splice.tensor);
    done = splice.position;
  }
  layout.append(bytes.substr(done));
  return layout;
}

Encoding::Mark Encoding::open(FieldNumber number) {
  append_tag(bytes_, number, WireType::length_delimited);
  bytes_ += '\0';  // Most lengths fit one byte.
  return {.position = bytes_.size(), .splice_count = splices_.size(), .size = size()};
}

void Encoding::close(const Mark& mark) {
  std::array<char, protozero::max_varint_length> length{};
  const auto width = static_cast<size_t>(protozero::add_varint_to_buffer(length.data(), size() - mark.size));
  bytes_.replace(mark.position - 1, 1, length.data(), width);
  for (Splice& splice : std::span(splices_).subspan(mark.splice_count)) splice.position += width - 1;
}

void Message::integer(FieldNumber number, int64_t value) {
  advance_to(number);
  append_integer_field(out_.bytes_, number, value);
}

void Message::real(FieldNumber number, float value) {
  advance_to(number);
  append_tag(out_.bytes_, number, WireType::fixed32);
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  out_.bytes_.append(bytes.data(), bytes.size());
}

void Message::bytes(FieldNumber number, std::string_view value) {
  advance_to(number);
  append_bytes_field(out_.bytes_, number, value);
}

void Message::bytes(FieldNumber number, const Tensor& tensor) {
  advance_to(number);
  std::string& bytes = out_.bytes_;
  const size_t size = tensor.byte_size();
  append_tag(bytes, number, WireType::length_delimited);
  append_varint(bytes, size);
  if (size < kSmallestSplice) {
    bytes.resize(bytes.size() + size);
    tensor.copy_to(std::as_writable_bytes(std::span(bytes)).last(size));
  } else {
    out_.splices_.push_back({.position = bytes.size(), .tensor = tensor});
    out_.spliced_size_ += size;
  }
}

void Message::text(FieldNumber number, std::string_view value) {
  if (!value.empty()) bytes(number, value);
}

void Message::advance_to(FieldNumber number) {
  drop(number);
  write_leftovers_below(number);
}

void Message::write_leftovers_below(FieldNumber number) {
  for (; leftover_ != Fields::end() && leftover_->number < number; ++leftover_) {
    if (leftover_->number >= kKnownNumbers || !dropped_[leftover_->number]) out_.bytes_ += leftover_->whole;
  }
}

}  // namespace regraft::engine::onnx
