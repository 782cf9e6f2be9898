#include "engine/formats/onnx/opsets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/graph/opsets.hpp"

namespace regraft::engine::onnx {

std::string overload_suffix(std::string_view node) {
  const std::string_view overload = bytes_of(node, node_proto::kOverload);
  return overload.empty() ? "" : fmt::format(":{}", overload);
}

OpsetImport read_opset(std::string_view message) {
  const int64_t version = integer_of(message, opset_proto::kVersion);
  if (!std::in_range<int>(version)) throw Malformed(fmt::format("it imports an operator set of version {}", version));
  return {.domain = normal_domain(bytes_of(message, opset_proto::kDomain)), .version = static_cast<int>(version)};
}

int imported_version(std::span<const OpsetImport> opsets, std::string_view domain) {
  return find_opset(opsets, domain).value_or(0);
}

void write_opsets(Message& parent, FieldNumber number, std::span<const OpsetImport> opsets, const Blobs& stored) {
  for (size_t position = 0; position < opsets.size(); ++position) {
    const OpsetImport& opset = opsets[position];
    if (position < stored.size()) {
      const OpsetImport old = read_opset(stored[position]);
      if (old.domain == opset.domain && old.version == opset.version) {
        parent.bytes(number, stored[position]);
        continue;
      }
    }
    parent.message(number, {}, [&](Message& out) {
      out.bytes(opset_proto::kDomain, opset.domain);
      out.integer(opset_proto::kVersion, opset.version);
    });
  }
}

int64_t ir_version_for(int opset_version) {
  // Each of these came with the next IR version, counting from 3.
  constexpr std::array kFirstOpsets{9, 10, 11, 12, 15, 19, 21, 23, 24, 25, 28};
  return kIrWithOpsets + (std::ranges::upper_bound(kFirstOpsets, opset_version) - kFirstOpsets.begin());
}

}  // namespace regraft::engine::onnx
