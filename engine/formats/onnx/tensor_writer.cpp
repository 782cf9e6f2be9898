#include "engine/formats/onnx/tensor_writer.hpp"

#include <array>
#include <protozero/varint.hpp>

#include "engine/formats/onnx/data_types.hpp"
#include "engine/tensor/scalar.hpp"

namespace regraft::engine::onnx {
namespace {

using namespace tensor_proto;  // NOLINT(google-build-using-namespace)

constexpr size_t kSmallestExternal = 1024;
constexpr size_t kSmallestExternalSizeList = size_t{64} << 10U;

constexpr std::array kDataFields{kFloatData, kInt32Data, kInt64Data, kRawData, kDoubleData, kUint64Data, kExternalData};

/// Runtimes infer shapes before they load external data, so what may hold sizes, even a wide Split's, is not large.
bool is_large(const Tensor& tensor) {
  const bool may_hold_sizes = tensor.type() == ElementType::i64 || tensor.type() == ElementType::i32;
  return tensor.byte_size() >= (may_hold_sizes ? kSmallestExternalSizeList : kSmallestExternal);
}

template <class Visit>
void for_each_unit(const Tensor& tensor, ElementType unit, const Visit& visit) {
  const Bytes bytes = tensor.bytes();
  const size_t count = bytes.size() / packed_size(unit, 1);
  for (size_t index = 0; index < count; ++index) visit(static_cast<uint64_t>(load_integer(unit, bytes.data(), index)));
}

/// The bytes of a packed field of varints.
Tensor as_varints(const Tensor& tensor, ElementType unit) {
  int64_t size = 0;
  for_each_unit(tensor, unit, [&](uint64_t value) { size += protozero::length_of_varint(value); });
  return Tensor::deferred(ElementType::u8, {size}, [tensor, unit](std::span<std::byte> out) {
    auto* next = reinterpret_cast<char*>(out.data());
    for_each_unit(tensor, unit, [&](uint64_t value) { next += protozero::add_varint_to_buffer(next, value); });
  });
}

void write_typed(Message& out, const Tensor& tensor, const DataType& type) {
  if (type.element == ElementType::string) {
    for (const std::string& text : tensor.strings()) out.bytes(kStringData, text);
  } else if (tensor.count() > 0) {
    out.bytes(type.typed_field, type.typed_wire_type() == WireType::varint ? as_varints(tensor, type.unit) : tensor);
  }
}

void write_entry(Message& tensor, std::string_view key, std::string_view value) {
  tensor.message(kExternalData, {}, [&](Message& entry) {
    entry.bytes(entry_proto::kKey, key);
    entry.bytes(entry_proto::kValue, value);
  });
}

}  // namespace

TensorWriter::TensorWriter(DataFile& data_file, Externals externals)
    : data_file_(data_file), location_(data_file.path().filename().string()), externals_(externals) {}

void TensorWriter::write(Message& parent, FieldNumber number, const Tensor& tensor, std::string_view extra,
                         std::string_view name) {
  const auto stored = decode_extra<TensorExtra>(extra);
  const Storage storage = choose_storage(tensor, stored.storage);
  const DataType& type = data_type_of(tensor.type());
  parent.message(number, stored.leftovers, [&](Message& out) {
    if (storage != stored.storage) {
      for (const FieldNumber field : kDataFields) out.drop(field);
    }
    for (const int64_t extent : tensor.extents()) out.integer(kDims, extent);
    out.integer(kDataType, type.code);
    if (storage == Storage::typed && type.typed_field < kName) write_typed(out, tensor, type);
    out.text(kName, name);
    if (storage == Storage::typed && type.typed_field > kName) write_typed(out, tensor, type);
    if (storage == Storage::raw) out.bytes(kRawData, tensor);
    if (storage == Storage::external) write_reference(out, tensor);
  });
}

Storage TensorWriter::choose_storage(const Tensor& tensor, Storage as_read) const {
  if (tensor.type() == ElementType::string) return Storage::typed;
  if (externals_ == Externals::as_read) return as_read;
  if (externals_ == Externals::large && is_large(tensor)) return Storage::external;
  return as_read == Storage::typed ? Storage::typed : Storage::raw;
}

void TensorWriter::write_reference(Message& out, const Tensor& tensor) {
  write_entry(out, "location", location_);
  write_entry(out, "offset", std::to_string(data_file_.add(tensor)));
  write_entry(out, "length", std::to_string(tensor.byte_size()));
  out.integer(kDataLocation, kExternalLocation);
}

}  // namespace regraft::engine::onnx
