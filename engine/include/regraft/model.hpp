#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <regraft/error.hpp>
#include <span>
#include <string>
#include <vector>

namespace regraft {

/// Whether an ONNX model's large tensors go to a data file beside it.
enum class ExternalData : uint8_t {
  automatic,  ///< If they came from one, or if the model would pass 2 GB.
  always,
  never,
};

/// A graph with its weights, which stay in their files until it is written. Every failure is an Error.
/// graph.hpp walks it and builder.hpp adds to it.
class REGRAFT_API Model {
 public:
  /// An empty one. `opset` is the version of the dialect's own operators.
  explicit Model(const std::string& dialect, int opset = 1);
  /// The extension gives the format. One that is not known is taken for ONNX.
  static Model read(const std::filesystem::path& path);
  /// The files appear whole or not at all. Returns their size in bytes.
  size_t write(const std::filesystem::path& path, ExternalData external_data = ExternalData::automatic) const;

  /// Reads a serialized ONNX model that has no external data. Its weights stay in `bytes`, which `owner` keeps alive.
  static Model from_bytes(std::span<const std::byte> bytes, std::shared_ptr<const void> owner);
  static Model from_bytes(std::string bytes);
  /// Serializes an ONNX model of under 2 GB. `allocate` is called once, and returns memory of the size that it is
  /// given.
  void to_bytes(const std::function<std::byte*(size_t)>& allocate) const;
  [[nodiscard]] std::string to_bytes() const;

  /// Makes these values of the main graph its only outputs, and removes what only the others needed. Inputs stay.
  void keep_outputs(const std::vector<std::string>& names);
  /// Turns the inputs that have a stored default into constants, which rules may then fold and fuse.
  void freeze_initializers();

  /// Whose operators it has, such as "onnx".
  [[nodiscard]] std::string dialect() const;
  /// Of the files that it was read from, in bytes.
  [[nodiscard]] size_t file_size() const;
  /// How many nodes have each operator, in bodies and functions too.
  [[nodiscard]] std::map<std::string, size_t> operator_counts() const;
  /// In the syntax of rules, without the contents of large tensors.
  [[nodiscard]] std::string text() const;

  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  ~Model();

  struct State;

 private:
  friend class Builder;
  friend class GraphRef;
  friend class Inspector;
  friend class Optimizer;
  explicit Model(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace regraft
