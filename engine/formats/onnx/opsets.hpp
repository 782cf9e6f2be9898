#pragma once

#include <span>
#include <string_view>

#include "engine/formats/onnx/extras.hpp"
#include "engine/graph/graph.hpp"

namespace regraft::engine::onnx {

/// The default domain has two spellings. The graph uses the empty one.
inline std::string_view normal_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

/// What the graph appends to the name of a function's overload, so that it is an operator of its own. Takes a
/// NodeProto.
std::string overload_suffix(std::string_view node);

/// The result points into the OperatorSetIdProto.
OpsetImport read_opset(std::string_view message);
/// Zero if the domain is not imported.
int imported_version(std::span<const OpsetImport> opsets, std::string_view domain);
/// Those that still agree with the `stored` OperatorSetIdProto at their position keep its spelling.
void write_opsets(Message& parent, FieldNumber number, std::span<const OpsetImport> opsets, const Blobs& stored);
/// The IR version that came with a version of the default domain, for a model that states none.
int64_t ir_version_for(int opset_version);

}  // namespace regraft::engine::onnx
