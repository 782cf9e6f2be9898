#pragma once

#include "engine/match/tests.hpp"

// What lets one look at the graph stand for many checks. Each check is filed under keys. The graph gives a range of
// keys, and a check with no key in that range is sure to fail.
namespace regraft::engine {

using Key = double;

struct KeyRange {
  Key low = 0;
  Key high = 0;
};

inline constexpr KeyRange kEveryKey{-std::numeric_limits<Key>::infinity(), std::numeric_limits<Key>::infinity()};
inline constexpr KeyRange kNoKey{kEveryKey.high, kEveryKey.low};

/// What checks have in common whose keys can be compared.
struct Probe {
  enum class Form : uint8_t {
    declaration,   ///< The producer's. A check whose key fits is sure to hold.
    attribute,     ///< The hash of the producer's attribute `name`.
    first_number,  ///< Of a small constant.
    other,         ///< It tells nothing.
  };

  Form form = Form::other;
  PathId path;
  std::string_view name;

  bool operator==(const Probe&) const = default;
};

Probe probe_of(const Test& test);
Few<Key> keys_of(const Test& test, const Datum& expected);
/// For any probe but that of a declaration.
KeyRange possible_keys_of_part(const TestTable& tests, const Inference& inference, const Probe& probe, ValueId subject);

inline KeyRange possible_keys(const TestTable& tests, const Inference& inference, const Probe& probe, ValueId subject) {
  if (probe.form != Probe::Form::declaration) return possible_keys_of_part(tests, inference, probe, subject);
  const NodeId node = tests.producer(inference, probe.path, subject);
  if (!node) return kNoKey;
  const auto key = static_cast<Key>(static_cast<uint32_t>(inference.declaration(node)->index));
  return {key, key};
}

}  // namespace regraft::engine
