#include "engine/formats/onnx/tensor_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "engine/formats/onnx/data_types.hpp"
#include "engine/formats/onnx/extras.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::onnx {
namespace {

// Rules read shapes and scalars again and again, and each would keep the pages around it resident.
constexpr size_t kLargestCopied = 256;

/// Runs `action`, and says in any error which tensor is at fault.
template <class Action>
auto naming_the_tensor(std::string_view message, const Action& action) {
  try {
    return action();
  } catch (const Malformed& cause) {
    const std::string_view name = bytes_of(message, tensor_proto::kName);
    throw Malformed(fmt::format("{}: {}", name.empty() ? "a tensor" : fmt::format("tensor {:?}", name), cause.what()));
  }
}

class TensorReader {
 public:
  TensorReader(Source& source, std::string_view message) : source_(source), message_(message) {
    bool is_segment = false;
    for (const Field& field : Fields(message)) {
      switch (field.number) {
        case tensor_proto::kDims: field.for_each_integer([&](int64_t size) { extents_.push_back(size); }); break;
        case tensor_proto::kDataType: type_ = find_data_type(field.integer()); break;
        case tensor_proto::kSegment: is_segment = true; break;
        case tensor_proto::kRawData: raw_ = field.bytes(); break;
        case tensor_proto::kDataLocation: is_external_ = field.integer() == tensor_proto::kExternalLocation; break;
        default: break;
      }
    }
    if (is_segment) type_ = nullptr;
    const auto count = element_count(extents_);
    if (!count) throw Malformed("its sizes are negative or too large");
    count_ = *count;
  }

  /// Nothing where no Tensor can hold it.
  [[nodiscard]] std::optional<size_t> byte_size() const {
    return type_ == nullptr ? std::nullopt : std::optional(packed_size(type_->element, count_));
  }

  StoredTensor read(TensorPlace place) {
    if (type_ == nullptr) return {};
    Tensor data = read_elements();
    std::string leftovers;
    for (const Field& field : Fields(message_)) {
      const bool names_a_value = field.number == tensor_proto::kName && place == TensorPlace::initializer;
      if (!names_a_value && !was_read(field.number)) leftovers += field.whole;
    }
    return {.data = std::move(data), .extra = encode_extra(TensorExtra{.leftovers = leftovers, .storage = storage_})};
  }

 private:
  [[nodiscard]] bool was_read(FieldNumber number) const {
    if (number == tensor_proto::kDims || number == tensor_proto::kDataType) return true;
    switch (storage_) {
      case Storage::raw: return number == tensor_proto::kRawData;
      case Storage::typed: return number == type_->typed_field;
      case Storage::external: return number == tensor_proto::kExternalData || number == tensor_proto::kDataLocation;
      case Storage::leftovers: break;
    }
    return false;
  }

  Tensor read_elements() {
    if (type_->element == ElementType::string) return read_strings();
    if (is_external_) {
      storage_ = Storage::external;
      FileRange range = source_.external_range(message_, byte_size());
      check_size(range.size);
      return Tensor::borrowed(type_->element, std::move(extents_), std::move(range));
    }
    if (raw_) {
      storage_ = Storage::raw;
      return from_bytes(*raw_);
    }
    return type_->typed_wire_type() == WireType::varint ? read_varints() : read_floats();
  }

  void check_size(size_t size) const {
    const size_t expected = packed_size(type_->element, count_);
    if (size == expected) return;
    throw Malformed(fmt::format("it has {} bytes of data, but {}[{}] takes {}", size, traits(type_->element).name,
                                fmt::join(extents_, ", "), expected));
  }

  template <class Visit>
  void for_each_typed_run(const Visit& visit) const {
    for (const Field& field : Fields(message_)) {
      if (field.number == type_->typed_field) visit(field.items(type_->typed_wire_type()));
    }
  }

  Tensor from_bytes(std::string_view bytes) {
    check_size(bytes.size());
    if (bytes.size() > kLargestCopied) {
      return Tensor::borrowed(type_->element, std::move(extents_), source_.range_of(bytes));
    }
    return Tensor::filled(type_->element, std::move(extents_),
                          [&](std::span<std::byte> out) { std::memcpy(out.data(), bytes.data(), out.size()); });
  }

  Tensor read_floats() {
    size_t size = 0;
    std::string_view last_run;
    for_each_typed_run([&](std::string_view run) {
      size += run.size();
      last_run = run;
    });
    if (size == last_run.size()) return from_bytes(last_run);  // One packed run is laid out as raw data is.
    check_size(size);
    return Tensor::filled(type_->element, std::move(extents_), [&](std::span<std::byte> out) {
      auto next = out.begin();
      for_each_typed_run(
          [&](std::string_view run) { next = std::ranges::copy(std::as_bytes(std::span(run)), next).out; });
    });
  }

  Tensor read_varints() {
    const ElementType unit = type_->unit;
    const auto ends_a_varint = [](char byte) { return static_cast<signed char>(byte) >= 0; };
    size_t units = 0;
    for_each_typed_run(
        [&](std::string_view run) { units += static_cast<size_t>(std::ranges::count_if(run, ends_a_varint)); });
    check_size(packed_size(unit, units));

    return Tensor::filled(type_->element, std::move(extents_), [&](std::span<std::byte> out) {
      size_t index = 0;
      for_each_typed_run([&](std::string_view run) {
        for (; !run.empty(); ++index) {
          auto value = static_cast<int64_t>(take_varint(run));
          if (type_->typed_field == tensor_proto::kInt32Data) value = static_cast<int32_t>(value);
          const int64_t truth = value != 0 ? 1 : 0;
          store_integer(unit, out.data(), index, unit == ElementType::boolean ? truth : value);
          if (load_integer(unit, out.data(), index) != value) storage_ = Storage::leftovers;
        }
      });
    });
  }

  Tensor read_strings() {
    if (is_external_) throw Malformed("strings cannot be external data");
    std::vector<std::string> strings;
    for_each_typed_run([&](std::string_view text) { strings.emplace_back(text); });
    if (strings.size() != count_) {
      throw Malformed(fmt::format("it has {} strings, but its sizes call for {}", strings.size(), count_));
    }
    return Tensor::of_strings(std::move(extents_), std::move(strings));
  }

  Source& source_;
  std::string_view message_;
  const DataType* type_ = nullptr;
  Extents extents_;
  size_t count_ = 0;
  std::optional<std::string_view> raw_;
  bool is_external_ = false;
  Storage storage_ = Storage::typed;
};

/// Leaves an external TensorProto as ONNX's own loader does.
std::string with_data_loaded(Source& source, std::string_view tensor) {
  const FileRange range = source.external_range(tensor, TensorReader(source, tensor).byte_size());
  std::string loaded;
  for (const Field& field : Fields(tensor)) {
    const bool places_the_data = field.number == tensor_proto::kRawData ||
                                 field.number == tensor_proto::kExternalData ||
                                 field.number == tensor_proto::kDataLocation;
    if (!places_the_data) loaded += field.whole;
  }
  append_bytes_field(loaded, tensor_proto::kRawData, source.load(range));
  append_integer_field(loaded, tensor_proto::kDataLocation, tensor_proto::kDefaultLocation);
  return loaded;
}

std::string copy_with_data_loaded(Source& source, Proto proto, std::string_view message, size_t depth) {
  check_depth(depth);
  if (proto == Proto::tensor && is_external(message)) {
    return naming_the_tensor(message, [&] { return with_data_loaded(source, message); });
  }
  std::string copy;
  for (const Field& field : Fields(message)) {
    if (const auto child = nested_proto(proto, field.number)) {
      append_bytes_field(copy, field.number, copy_with_data_loaded(source, *child, field.bytes(), depth + 1));
    } else {
      copy += field.whole;
    }
  }
  return copy;
}

}  // namespace

StoredTensor read_tensor(Source& source, std::string_view message, TensorPlace place) {
  source.reached(message);
  return naming_the_tensor(message, [&] { return TensorReader(source, message).read(place); });
}

std::string self_contained(Source& source, Proto proto, std::string_view message) {
  return copy_with_data_loaded(source, proto, message, 0);
}

}  // namespace regraft::engine::onnx
