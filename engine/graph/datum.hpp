#pragma once

#include <atomic>
#include <boost/mp11/algorithm.hpp>
#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/graph/ids.hpp"
#include "engine/tensor/tensor_type.hpp"

namespace regraft::engine {

/// Something that is absent, such as an omitted operand.
struct None {
  bool operator==(const None&) const = default;
};
/// Something that exists but is not known before the model runs.
struct Unknown {
  bool operator==(const Unknown&) const = default;
};

class Datum;
using List = std::vector<Datum>;

/// What attributes hold and what rules compute with. Immutable, and two words long: the evaluator does little but
/// copy these. What does not fit one word lies in a box, which copies share.
class Datum {
  using Alternatives = boost::mp11::mp_list<None, Unknown, bool, int64_t, double, ElementType, ValueId, RegionId, Dim,
                                            Tensor, std::string, List, TensorType>;
  template <class T>
  static constexpr uint32_t kTag = boost::mp11::mp_find<Alternatives, T>::value;
  static constexpr uint32_t kFirstBoxed = kTag<Dim>;

 public:
  // NOLINTBEGIN(google-explicit-constructor): a Datum is any of these.
  Datum() = default;
  Datum(None /*none*/) {}
  Datum(Unknown /*unknown*/) : tag_(kTag<Unknown>) {}
  Datum(bool value) : tag_(kTag<bool>), word_(word_of(value)) {}
  Datum(int64_t value) : tag_(kTag<int64_t>), word_{.integer = value} {}
  Datum(double value) : tag_(kTag<double>), word_{.real = value} {}
  /// Unknown for `ElementType::unknown`.
  Datum(ElementType type)
      : tag_(type == ElementType::unknown ? kTag<Unknown> : kTag<ElementType>), word_(word_of(type)) {}
  /// A bool or Unknown.
  Datum(Truth truth) : tag_(truth ? kTag<bool> : kTag<Unknown>), word_(word_of(truth == true)) {}
  Datum(ValueId value) : tag_(kTag<ValueId>), word_(word_of(value)) {}
  Datum(RegionId body) : tag_(kTag<RegionId>), word_(word_of(body)) {}
  Datum(const Dim& dim);  ///< An int64_t or Unknown, unless it is symbolic.
  Datum(Tensor tensor);
  Datum(std::string text);
  Datum(List items);
  Datum(TensorType type);
  Datum(const char*) = delete;  // It would become a bool.
  // NOLINTEND(google-explicit-constructor)

  Datum(const Datum& other) noexcept : tag_(other.tag_), word_(other.word_) {
    if (tag_ >= kFirstBoxed) word_.box->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Datum(Datum&& other) noexcept : tag_(std::exchange(other.tag_, kTag<None>)), word_(other.word_) {}
  Datum& operator=(Datum other) noexcept {
    std::swap(tag_, other.tag_);
    std::swap(word_, other.word_);
    return *this;
  }
  ~Datum() {
    if (tag_ >= kFirstBoxed) release(word_.box);
  }

  template <class T>
  [[nodiscard]] bool is() const {
    return tag_ == kTag<T>;
  }
  /// Null if it holds something else.
  template <class T>
  [[nodiscard]] const T* get_if() const {
    return is<T>() ? &as<T>() : nullptr;
  }
  /// Throws std::bad_variant_access if it holds something else.
  template <class T>
  [[nodiscard]] const T& as() const {
    if (!is<T>()) throw_bad_access();
    if constexpr (kTag<T> >= kFirstBoxed) {
      return static_cast<const Box<T>*>(word_.box)->content;
    } else {
      return *reinterpret_cast<const T*>(&word_);
    }
  }
  /// The items of a list, and anything else as the one item.
  [[nodiscard]] std::span<const Datum> items() const { return is<List>() ? std::span(as<List>()) : std::span(this, 1); }

  /// Compares spellings: 1 is not 1.0, 0.0 is not -0.0, and a NaN is itself.
  friend bool operator==(const Datum& a, const Datum& b);
  friend size_t hash_value(const Datum& datum);

 private:
  struct Counted {
    virtual ~Counted() = default;
    mutable std::atomic<size_t> owners = 1;
  };
  template <class T>
  struct Box final : Counted {
    explicit Box(T&& moved) : content(std::move(moved)) {}
    T content;
  };
  union Word {
    int64_t integer;
    bool flag;
    double real;
    ElementType element;
    ValueId value;
    RegionId body;
    const Counted* box;
  };

  /// Writes the whole word. Copying one of which only a part was just written would stall the processor.
  template <class T>
  static Word word_of(T value) {
    Word word{.integer = 0};
    std::memcpy(static_cast<void*>(&word), &value, sizeof value);
    return word;
  }
  template <class T>
  void put_in_box(T content);
  static void release(const Counted* box);
  [[noreturn]] static void throw_bad_access();

  uint32_t tag_ = kTag<None>;
  Word word_{.integer = 0};
};

/// The kinds of Datum that rules and signatures tell apart.
enum class Kind : uint8_t { any, boolean, integer, real, string, element_type, tensor_type, tensor, body };

/// The static type of a Datum: a kind, inside `depth` lists.
struct Sort {
  Kind kind = Kind::any;
  uint8_t depth = 0;

  [[nodiscard]] constexpr Sort list() const { return {kind, static_cast<uint8_t>(depth + 1)}; }
  [[nodiscard]] constexpr Sort item() const { return {kind, static_cast<uint8_t>(depth > 0 ? depth - 1 : 0)}; }
  bool operator==(const Sort&) const = default;
};

/// As rules spell it: `[int]`.
std::string to_text(Sort sort);

}  // namespace regraft::engine
