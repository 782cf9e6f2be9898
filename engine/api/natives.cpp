#include "engine/api/natives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/api/literals.hpp"
#include "engine/language/conversion.hpp"
#include "engine/language/users_natives.hpp"
#include "engine/native/kernels/kernels.hpp"

namespace regraft {
namespace {

using engine::Datum;
using engine::Kind;
using engine::List;
using engine::NativeParameter;
using engine::Sort;

constexpr std::array kKinds{Kind::boolean, Kind::integer, Kind::real, Kind::string, Kind::element_type, Kind::tensor};

NativeParameter parse_sort(const std::string& native, std::string_view spelling) {
  const bool is_optional = spelling.ends_with('?');
  const std::string_view plain = spelling.substr(0, spelling.size() - (is_optional ? 1 : 0));
  for (const Kind kind : kKinds) {
    const Sort sort{kind, static_cast<uint8_t>(std::ranges::count(plain, '['))};
    if (to_text(sort) == plain) return {sort, is_optional};
  }
  throw Error(fmt::format("the native @{} cannot take or give the sort {:?}", native, spelling));
}

std::string describe(const Datum& datum) {
  if (datum.is<List>()) return "a list";
  const auto* kind = std::ranges::find_if(kKinds, [&](Kind each) { return conforms(datum, Sort{each}); });
  return kind == kKinds.end() ? "none" : to_text(Sort{*kind});
}

/// The result as exactly that sort. An integer may stand for a float.
Datum checked(const Datum& result, Sort sort) {
  if (sort.depth > 0 ? !result.is<List>() : !conforms(result, sort)) {
    throw Error(fmt::format("it gave {} in place of {}", describe(result), to_text(sort)));
  }
  if (sort.kind == Kind::real && result.is<int64_t>()) return static_cast<double>(result.as<int64_t>());
  if (sort.depth == 0) return result;
  List items;
  for (const Datum& item : result.as<List>()) items.push_back(checked(item, sort.item()));
  return items;
}

engine::Native adapted(const std::string& name, const NativeFunction& function) {
  const NativeParameter result = parse_sort(name, function.result);
  engine::Native native{.name = name, .result = result.sort, .is_users = true};
  for (const std::string& sort : function.parameters) native.parameters.push_back(parse_sort(name, sort));
  native.function = [name, result, call = function.call](std::span<const Datum> arguments) {
    Literal::List literals;
    for (const Datum& argument : arguments) literals.push_back(to_public(argument));
    try {
      const Datum outcome = to_engine(call(literals));
      return result.optional && outcome.is<engine::None>() ? outcome : checked(outcome, result.sort);
    } catch (const Decline& decline) {
      throw engine::Declined(fmt::format("@{} declines: {}", name, decline.what()));
    } catch (const std::exception& failure) {
      std::throw_with_nested(engine::NativeFailure(fmt::format("the native @{} failed: {}", name, failure.what())));
    } catch (...) {
      std::throw_with_nested(engine::NativeFailure(fmt::format("the native @{} threw an unknown exception", name)));
    }
  };
  return native;
}

}  // namespace

std::shared_ptr<const engine::NativeRegistry> registry_with(const Natives& natives) {
  auto registry = std::make_shared<engine::NativeRegistry>();
  add_kernels(*registry);
  for (const auto& [name, function] : natives.functions()) {
    // The built-in declarations would call it too.
    if (registry->find(name) != nullptr)
      throw Error(fmt::format("@{} is built in; give your native another name", name));
    registry->insert(adapted(name, function));
  }
  return registry;
}

}  // namespace regraft
