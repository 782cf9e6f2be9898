#include "engine/native/registry.hpp"

#include <xxhash.h>

#include <algorithm>

namespace regraft::engine {
namespace {

// A recipe is run again for each reader, so a long one could take exponential time.
constexpr size_t kLongestRecipe = 12;
constexpr size_t kLargestHashedTensor = size_t{16} << 10U;

/// Spells out a call, so that equal spellings mean equal results.
class CallSpelling {
 public:
  CallSpelling(std::string native, std::span<const Datum> arguments)
      : bytes_(std::move(native)), arguments_(std::make_shared<const List>(arguments.begin(), arguments.end())) {
    for (const Datum& argument : arguments) add(argument);
  }

  [[nodiscard]] Recipe recipe(size_t result_position) const {
    const XXH128_hash_t digest = XXH3_128bits_withSeed(bytes_.data(), bytes_.size(), result_position);
    return {{digest.low64, digest.high64}, steps_, arguments_};
  }

 private:
  void add(const Datum& datum) {
    if (const auto* tensor = datum.get_if<Tensor>()) {
      add(*tensor);
    } else if (const auto* items = datum.get_if<List>()) {
      add_tagged('l', items->size());
      for (const Datum& item : *items) add(item);
    } else if (const auto* text = datum.get_if<std::string>()) {
      add_tagged('s', text->size());
      bytes_ += *text;
    } else if (const auto* type = datum.get_if<ElementType>()) {
      add_tagged('e', *type);
    } else if (const auto* flag = datum.get_if<bool>()) {
      add_tagged('b', *flag);
    } else {
      // A number's hash is its bits.
      add_tagged(datum.is<None>() ? '0' : 'n', hash_value(datum));
    }
  }

  template <class T>
  void add_tagged(char tag, const T& value) {
    bytes_ += tag;
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void add(const Tensor& tensor) {
    add_tagged('t', tensor.type());
    add(Marshal<Extents>::to(tensor.extents()));
    steps_ += tensor.recipe().steps;
    if (tensor.recipe().steps > 0) {
      add_tagged('r', tensor.recipe().digest);
    } else if (tensor.byte_size() <= kLargestHashedTensor && tensor.type() != ElementType::string) {
      add_tagged('c', XXH3_128bits(tensor.bytes().data(), tensor.byte_size()));
    } else {
      add_tagged('p', tensor.storage_identity());
    }
  }

  std::string bytes_;
  std::shared_ptr<const List> arguments_;
  size_t steps_ = 1;
};

bool lacks_recipe(const Datum& datum) {
  const auto* tensor = datum.get_if<Tensor>();
  return tensor != nullptr && tensor->is_deferred() && tensor->recipe().steps == 0;
}

Datum with_recipe(const Datum& result, const Recipe& recipe) {
  if (!lacks_recipe(result)) return result;
  const auto& tensor = result.as<Tensor>();
  return recipe.steps > kLongestRecipe ? tensor.materialized() : tensor.with_recipe(recipe);
}

}  // namespace

Datum Native::call(std::span<const Datum> arguments) const {
  Datum outcome = function(arguments);
  const List* results = outcome.get_if<List>();
  if (results != nullptr ? std::ranges::none_of(*results, lacks_recipe) : !lacks_recipe(outcome)) return outcome;

  const CallSpelling spelling(name, arguments);
  if (results == nullptr) return with_recipe(outcome, spelling.recipe(0));
  List stamped;
  for (const Datum& item : *results) stamped.push_back(with_recipe(item, spelling.recipe(stamped.size())));
  return stamped;
}

const Native* NativeRegistry::find(std::string_view name) const {
  const auto found = natives_.find(name);
  return found == natives_.end() ? nullptr : &found->second;
}

std::vector<std::string_view> NativeRegistry::names() const {
  std::vector<std::string_view> all;
  all.reserve(natives_.size());
  for (const auto& [name, native] : natives_) all.emplace_back(name);
  return all;
}

void NativeRegistry::insert(Native native) { natives_[native.name] = std::move(native); }

}  // namespace regraft::engine
