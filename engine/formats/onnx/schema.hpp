#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

// The numbers of onnx.proto, one namespace for each message. Fields that are only carried through are not listed.
namespace regraft::engine::onnx {

using FieldNumber = uint32_t;

/// Protobuf's own parsers refuse a larger message.
inline constexpr size_t kLargestMessage = std::numeric_limits<int32_t>::max();
/// Before this IR version, every initializer is listed as an input and is constant all the same.
inline constexpr int64_t kIrWithOverridableInitializers = 4;
inline constexpr int64_t kIrWithOpsets = 3;
inline constexpr int64_t kIrWithFunctionValueInfo = 10;
/// Before this opset, a Constant holds only f16, f32 and f64.
inline constexpr int kOpsetWithIntegerConstants = 9;

// clang-format off
namespace model_proto {
inline constexpr FieldNumber kIrVersion = 1, kGraph = 7, kOpsetImport = 8, kTrainingInfo = 20, kFunction = 25;
}
namespace opset_proto {
inline constexpr FieldNumber kDomain = 1, kVersion = 2;
}
namespace graph_proto {
inline constexpr FieldNumber kNode = 1, kName = 2, kInitializer = 5, kInput = 11, kOutput = 12, kValueInfo = 13,
                             kQuantizationAnnotation = 14, kSparseInitializer = 15;
}
namespace function_proto {
inline constexpr FieldNumber kName = 1, kInput = 4, kOutput = 5, kNode = 7, kOpsetImport = 9, kDefaultAttribute = 11,
                             kValueInfo = 12;
}
namespace node_proto {
inline constexpr FieldNumber kInput = 1, kOutput = 2, kName = 3, kOpType = 4, kAttribute = 5, kDomain = 7, kOverload = 8,
                             kDeviceConfiguration = 10;
}
namespace attribute_proto {
inline constexpr FieldNumber kName = 1, kFloat = 2, kInt = 3, kString = 4, kTensor = 5, kGraph = 6, kFloats = 7,
                             kInts = 8, kStrings = 9, kTensors = 10, kGraphs = 11, kType = 20, kReference = 21,
                             kSparseTensor = 22, kSparseTensors = 23;
/// For the types from FLOAT to GRAPHS, which are those that the graph can hold.
constexpr FieldNumber field_of_type(int64_t type) { return static_cast<FieldNumber>(type + 1); }
constexpr int64_t type_of_field(FieldNumber field) { return int64_t{field} - 1; }
constexpr FieldNumber list_field(FieldNumber item_field) { return item_field + (kFloats - kFloat); }
}
namespace tensor_proto {
inline constexpr FieldNumber kDims = 1, kDataType = 2, kSegment = 3, kFloatData = 4, kInt32Data = 5, kStringData = 6,
                             kInt64Data = 7, kName = 8, kRawData = 9, kDoubleData = 10, kUint64Data = 11,
                             kExternalData = 13, kDataLocation = 14;
inline constexpr int64_t kDefaultLocation = 0, kExternalLocation = 1;
}
namespace sparse_tensor_proto {
inline constexpr FieldNumber kValues = 1, kIndices = 2;
}
namespace value_info_proto {
inline constexpr FieldNumber kName = 1, kType = 2;
}
namespace type_proto {
inline constexpr FieldNumber kTensorType = 1, kDenotation = 6;
}
namespace tensor_type_proto {
inline constexpr FieldNumber kElementType = 1, kShape = 2;
}
namespace shape_proto {
inline constexpr FieldNumber kDim = 1;
}
namespace dim_proto {
inline constexpr FieldNumber kValue = 1, kParam = 2;
}
namespace entry_proto {
inline constexpr FieldNumber kKey = 1, kValue = 2;
}
namespace annotation_proto {
inline constexpr FieldNumber kTensorName = 1, kParameters = 2;
}
namespace training_proto {
inline constexpr FieldNumber kInitialization = 1, kAlgorithm = 2, kInitializationBinding = 3, kUpdateBinding = 4;
}
namespace device_configuration_proto {
inline constexpr FieldNumber kShardingSpec = 2;
}
namespace sharding_proto {
inline constexpr FieldNumber kTensorName = 1;
}
// clang-format on

}  // namespace regraft::engine::onnx
