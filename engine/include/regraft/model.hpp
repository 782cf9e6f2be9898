#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <regraft/error.hpp>
#include <string>

namespace regraft {

/// A graph with its weights, which stay in their files until it is written. Every failure is an Error.
class Model {
 public:
  /// The extension gives the format. One that is not known is taken for ONNX.
  static Model read(const std::filesystem::path& path);
  /// The files appear whole or not at all. Returns their size in bytes.
  size_t write(const std::filesystem::path& path) const;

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

 private:
  friend class Inspector;
  friend class Optimizer;
  struct State;
  explicit Model(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace regraft
