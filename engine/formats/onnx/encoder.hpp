#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "engine/formats/onnx/wire.hpp"
#include "engine/tensor/file_layout.hpp"

// protozero's own writer is not used: it holds all bytes in memory, has 32-bit lengths and drops empty messages.
namespace regraft::engine::onnx {

void append_integer_field(std::string& message, FieldNumber number, int64_t value);
void append_bytes_field(std::string& message, FieldNumber number, std::string_view bytes);

/// An encoded message in which all but the smallest tensors are only referred to, so that it takes little memory.
class Encoding {
 public:
  [[nodiscard]] size_t size() const { return bytes_.size() + spliced_size_; }
  /// Growing would hold two copies for a moment, whereas room that stays unused takes no memory.
  void reserve(size_t size) { bytes_.reserve(size); }
  /// Points into this object.
  [[nodiscard]] FileLayout layout() const;

 private:
  friend class Message;

  /// A tensor's bytes belong before `bytes_[position]`.
  struct Splice {
    size_t position;
    Tensor tensor;
  };
  /// Where a nested message begins.
  struct Mark {
    size_t position;
    size_t splice_count;
    size_t size;
  };

  Mark open(FieldNumber number);
  void close(const Mark& mark);

  std::string bytes_;
  std::vector<Splice> splices_;
  size_t spliced_size_ = 0;
};

/// Writes one message. Fields must come in ascending order. The leftovers, which are fields as they were read,
/// are merged in by number, and a field that is written takes the place of any leftovers of its number.
class Message {
 public:
  template <class Fill>
  static void encode(Encoding& out, std::string_view leftovers, const Fill& fill) {
    Message message(out, leftovers);
    fill(message);
    message.write_leftovers_below(std::numeric_limits<FieldNumber>::max());
  }

  template <class Fill>
  void message(FieldNumber number, std::string_view leftovers, const Fill& fill) {
    advance_to(number);
    const Encoding::Mark mark = out_.open(number);
    encode(out_, leftovers, fill);
    out_.close(mark);
  }

  void integer(FieldNumber number, int64_t value);
  void real(FieldNumber number, float value);
  void bytes(FieldNumber number, std::string_view value);
  void bytes(FieldNumber number, const Tensor& tensor);
  /// Writes nothing for an empty one. See `take_text`.
  void text(FieldNumber number, std::string_view value);
  /// Leaves out the leftovers of that number which have not been passed yet.
  void drop(FieldNumber number) { dropped_.set(number); }

 private:
  static constexpr size_t kKnownNumbers = 64;

  Message(Encoding& out, std::string_view leftovers) : out_(out), leftover_(leftovers) {}
  void advance_to(FieldNumber number);
  void write_leftovers_below(FieldNumber number);

  Encoding& out_;
  Fields::Iterator leftover_;
  std::bitset<kKnownNumbers> dropped_;
};

}  // namespace regraft::engine::onnx
