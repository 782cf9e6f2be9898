#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "engine/formats/onnx/encoder.hpp"

// What this format keeps in each `extra`. One is a protobuf message whose fields are the `members()` of a struct here,
// numbered from 1, so members may be added only at the end. It refers to no file. In the usual case it is empty.
// `leftovers` are the fields of the ONNX message that the graph has no place for. A node's extra is just those.
namespace regraft::engine::onnx {

using Blobs = std::vector<std::string_view>;

/// Where a TensorProto had its elements.
enum class Storage : uint8_t {
  raw,
  typed,  ///< In `float_data`, `int32_data` or their like. Also an empty tensor with no data field.
  external,
  leftovers,  ///< Typed, with numbers that their type does not hold, which only a copy can reproduce.
};

struct TensorExtra {
  std::string_view leftovers;
  Storage storage = Storage::raw;

  auto members() { return std::tie(leftovers, storage); }
};

struct AttributeExtra {
  std::string_view leftovers;  ///< For an Unknown value, all but the name.
  bool omits_type = false;
  bool omits_zero = false;  ///< It had a type and no value, which means zero or the empty string.
  Blobs tensors;            ///< A TensorExtra for each tensor, or none if all are empty.
  bool is_opaque = false;   ///< Its value was Unknown.

  auto members() { return std::tie(leftovers, omits_type, omits_zero, tensors, is_opaque); }
};

struct ValueExtra {
  std::string_view info;                ///< The ValueInfoProto of an input, or of a result of a type that we lack.
  std::string_view tensor;              ///< The TensorExtra of `data`.
  std::string_view opaque_initializer;  ///< A TensorProto that no Tensor can hold.
  std::string_view sparse_initializer;  ///< A SparseTensorProto.

  auto members() { return std::tie(info, tensor, opaque_initializer, sparse_initializer); }
};

struct RegionExtra {
  std::string_view leftovers;
  Blobs opsets;       ///< OperatorSetIdProtos, by position in `opsets`.
  Blobs outputs;      ///< ValueInfoProtos, by position.
  Blobs value_infos;  ///< ValueInfoProtos, which hold only until the graph is edited.

  auto members() { return std::tie(leftovers, opsets, outputs, value_infos); }
};

struct ModelExtra {
  std::string_view leftovers;
  bool had_external_data = false;

  auto members() { return std::tie(leftovers, had_external_data); }
};

template <class Extra, class Visit>
void for_each_member(Extra& extra, const Visit& visit) {
  FieldNumber number = 0;
  std::apply([&](auto&... members) { (visit(++number, members), ...); }, extra.members());
}

template <class Extra>
std::string encode_extra(Extra extra) {
  std::string bytes;
  for_each_member(extra, [&]<class Member>(FieldNumber number, const Member& member) {
    if (member == Member{}) return;
    if constexpr (std::is_same_v<Member, Blobs>) {
      for (const std::string_view blob : member) append_bytes_field(bytes, number, blob);
    } else if constexpr (std::is_same_v<Member, std::string_view>) {
      append_bytes_field(bytes, number, member);
    } else {
      append_integer_field(bytes, number, static_cast<int64_t>(member));
    }
  });
  return bytes;
}

/// The result points into `bytes`.
template <class Extra>
Extra decode_extra(std::string_view bytes) {
  Extra extra;
  for (const Field& field : Fields(bytes)) {
    for_each_member(extra, [&]<class Member>(FieldNumber number, Member& member) {
      if (number != field.number) return;
      if constexpr (std::is_same_v<Member, Blobs>) {
        member.push_back(field.bytes());
      } else if constexpr (std::is_same_v<Member, std::string_view>) {
        member = field.bytes();
      } else {
        member = static_cast<Member>(field.integer());
      }
    });
  }
  return extra;
}

}  // namespace regraft::engine::onnx
