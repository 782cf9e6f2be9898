// Making, cutting and searching lists.
#include <array>
#include <cmath>

#include "engine/language/arithmetic.hpp"
#include "engine/language/builtins.hpp"
#include "engine/language/conversion.hpp"
#include "engine/language/effort.hpp"

namespace regraft::engine {
namespace {

int64_t length_of(const List& items) { return static_cast<int64_t>(items.size()); }

/// Calls `function` with the items of the first argument, if their number is known.
template <Datum (*kFunction)(const Knowledge&, const List&, Arguments)>
Datum on_items(const Knowledge& known, Arguments arguments) {
  const Datum items = known.items(arguments[0]);
  return items.is<List>() ? kFunction(known, items.as<List>(), arguments.subspan(1)) : items;
}

Datum length(const Knowledge& known, Arguments arguments) {
  const Datum items = is_tensor(arguments[0]) ? known.shape(arguments[0]) : known.items(arguments[0]);
  if (items.is<Unknown>()) return Unknown();
  if (!is_tensor(arguments[0])) return length_of(items.as<List>());
  Datum count = int64_t{1};
  for (const Datum& size : items.as<List>()) count = multiply(count, size);
  return count;
}

Datum pick(const Knowledge& known, const List& items, Arguments positions) {
  const auto at = [&](const Datum& position) {
    const Dim index = as_dim(position);
    if (!index.is_static()) return Datum(Unknown());
    require(index.value() >= -length_of(items) && index.value() < length_of(items), "an index is out of range");
    return items[static_cast<size_t>(index.value() < 0 ? index.value() + length_of(items) : index.value())];
  };
  require(positions.size() == 1, "a list takes one index");
  return itemwise(known, at, positions[0]);
}

/// Lists among the sizes are spliced in. So one that is unknown may be a list, and leaves the rank unknown.
Datum with_sizes(const Knowledge& known, Arguments arguments) {
  TensorType type{known.element_type(arguments[0]), Shape()};
  for (const Datum& argument : arguments.subspan(1)) {
    const Datum sizes = known.plain(argument);
    if (sizes.is<Unknown>()) return TensorType{type.element};
    for (const Datum& size : sizes.items()) {
      type.shape->push_back(as_dim(known.scalar(size)));
    }
  }
  return type;
}

Datum index(const Knowledge& known, Arguments arguments) {
  return arguments[0].is<ElementType>() ? with_sizes(known, arguments) : on_items<pick>(known, arguments);
}

Datum slice(const Knowledge& known, const List& items, Arguments bounds) {
  const Dim from = bounds[0].is<None>() ? 0 : as_dim(known.scalar(bounds[0]));
  const Dim to = bounds[1].is<None>() ? length_of(items) : as_dim(known.scalar(bounds[1]));
  if (!from.is_static() || !to.is_static()) return Unknown();
  const auto clamped = [&](int64_t bound) {
    return items.begin() + std::clamp<int64_t>(bound < 0 ? bound + length_of(items) : bound, 0, length_of(items));
  };
  return List(clamped(from.value()), std::max(clamped(from.value()), clamped(to.value())));
}

/// Among tensors, only the same value counts.
Truth is_match(const Knowledge& known, const Datum& item, const Datum& wanted) {
  return is_tensor(item) && is_tensor(wanted) ? item == wanted : are_equal(known, item, wanted);
}

Datum index_of(const Knowledge& known, const List& items, Arguments wanted) {
  for (size_t position = 0; position < items.size(); ++position) {
    const Truth is_found = is_match(known, items[position], wanted[0]);
    if (is_found != false) return is_found ? Datum(static_cast<int64_t>(position)) : Datum(Unknown());
  }
  return None();
}

Datum contains(const Knowledge& known, const List& items, Arguments wanted) {
  Truth is_found = false;
  for (const Datum& item : items) is_found = one_of(is_found, is_match(known, item, wanted[0]));
  return is_found;
}

Datum range(const Knowledge& known, Arguments arguments) {
  std::array<Dim, 3> bounds{0, 0, 1};
  const size_t first = arguments.size() == 1 ? 1 : 0;
  for (size_t given = 0; given < arguments.size(); ++given)
    bounds.at(first + given) = as_dim(known.scalar(arguments[given]));
  const auto& [start, end, step] = bounds;
  require(step != 0, "a range needs a step");
  const Dim count = Dim(0) - floor_divide(start - end, step);
  if (!count.is_static()) return Unknown();
  effort().require_length(std::max<int64_t>(count.value(), 0));
  List items(static_cast<size_t>(std::max<int64_t>(count.value(), 0)));
  // Each number lies between two that fit, so nothing overflows.
  const bool is_plain = start.is_static() && end.is_static() && step.is_static();
  for (int64_t position = 0; position < count.value(); ++position)
    items[position] = is_plain ? Datum(start.value() + (step.value() * position)) : Datum(start + step * position);
  return items;
}

Datum repeat(const Knowledge& known, Arguments arguments) {
  const Dim count = as_dim(known.scalar(arguments[1]));
  if (!count.is_static()) return Unknown();
  require(count.value() >= 0, "a list cannot have that length");
  effort().require_length(count.value());
  return List(static_cast<size_t>(count.value()), arguments[0]);
}

Datum concat(const Knowledge& known, Arguments lists) {
  List joined;
  for (const Datum& list : lists) {
    const Datum items = known.items(list);
    if (items.is<Unknown>()) return Unknown();
    joined.insert(joined.end(), items.as<List>().begin(), items.as<List>().end());
    effort().require_length(joined.size());
  }
  return joined;
}

Datum flatten(const Knowledge& known, const List& lists, Arguments /*others*/) { return concat(known, lists); }

Datum zip(const Knowledge& known, Arguments lists) {
  std::vector<List> rows;
  for (const Datum& list : lists) {
    const Datum items = known.items(list);
    if (items.is<Unknown>()) return Unknown();
    if (&list == lists.data()) rows.resize(items.as<List>().size());
    require(items.as<List>().size() == rows.size(), "the lists differ in length");
    for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(items.as<List>()[row]);
  }
  return List(std::make_move_iterator(rows.begin()), std::make_move_iterator(rows.end()));
}

Datum reverse(const Knowledge& /*known*/, const List& items, Arguments /*others*/) {
  return List(items.rbegin(), items.rend());
}

Datum sorted(const Knowledge& /*known*/, const List& items, Arguments /*others*/) {
  const auto has_no_order = [](const Datum& item) { return item.is<Dim>() || is_at_most(item, item) != true; };
  if (std::ranges::any_of(items, has_no_order)) return Unknown();
  List ordered = items;
  std::ranges::stable_sort(ordered, [](const Datum& a, const Datum& b) { return *is_less(a, b); });
  return ordered;
}

Datum broadcast_shapes(const Knowledge& known, Arguments shapes) {
  List joined;
  for (const Datum& shape : shapes) {
    const Datum sizes = known.items(shape);
    if (sizes.is<Unknown>()) return Unknown();
    const List& own = sizes.as<List>();
    if (own.size() > joined.size()) joined.insert(joined.begin(), own.size() - joined.size(), int64_t{1});
    const std::span aligned = std::span(joined).last(own.size());
    std::ranges::transform(own, aligned, aligned.begin(),
                           [](const Datum& a, const Datum& b) { return Datum(broadcast(as_dim(a), as_dim(b))); });
  }
  return joined;
}

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"[]", 1, kAnyNumber, Takes::list, Gives::stated, kAnything, index, false},
    {"[sizes]", 1, kAnyNumber, Takes::element_type, Gives::stated, kTensorType, with_sizes},
    {"[:]", 3, 3, Takes::list, Gives::first, kAnything, on_items<slice>, false},
    {"in", 2, 2, Takes::list, Gives::stated, kBoolean, on_items<contains>},
    {"len", 1, 1, Takes::list, Gives::stated, kInteger, length, false},
    {"index_of", 2, 2, Takes::list, Gives::stated, kInteger, on_items<index_of>},
    {"range", 1, 3, Takes::numbers, Gives::stated, kInteger.list(), range},
    {"repeat", 2, 2, Takes::anything, Gives::repeated, kAnything, repeat},
    {"concat", 1, kAnyNumber, Takes::list, Gives::stated, kAnything.list(), concat},
    {"flatten", 1, 1, Takes::list, Gives::stated, kAnything.list(), on_items<flatten>},
    {"zip", 1, kAnyNumber, Takes::list, Gives::stated, kAnything.list().list(), zip},
    {"reverse", 1, 1, Takes::list, Gives::first, kAnything, on_items<reverse>},
    {"sorted", 1, 1, Takes::list, Gives::first, kAnything, on_items<sorted>},
    {"broadcast", 1, kAnyNumber, Takes::list, Gives::stated, kInteger.list(), broadcast_shapes},
});

}  // namespace

std::span<const Builtin> list_builtins() { return kBuiltins; }

}  // namespace regraft::engine
