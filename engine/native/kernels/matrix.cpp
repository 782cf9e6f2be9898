// Sums of products. They add in one fixed order, so that a folded weight is the same on every processor.

#include <cctype>
#include <map>
#include <string_view>

#include "engine/native/kernels/elements.hpp"
#include "engine/native/kernels/families.hpp"

namespace regraft::engine::kernels {
namespace {

// Budgets count bytes, so time must follow them.
constexpr int64_t kMostProductsPerElement = 1024;

/// There is a run for each of `factors`, and then one for the `sums` that their products are added to.
template <class T>
void multiply_add(std::span<const Run> runs, int64_t length, const std::vector<std::vector<T>>& factors, T* sums) {
  const Run sum = runs.back();
  if (factors.size() == 2 && runs[0].step == 0 && runs[1].step == 1 && sum.step == 1) {
    // A row of a matrix product, in a form that becomes vector code.
    const T scale = factors[0][runs[0].start];
    const T* row = factors[1].data() + runs[1].start;
    for (int64_t i = 0; i < length; ++i) sums[sum.start + i] += scale * row[i];
    return;
  }
  for (int64_t i = 0; i < length; ++i) {
    T product = 1;
    for (size_t k = 0; k < factors.size(); ++k) product *= factors[k][runs[k][i]];
    sums[sum[i]] += product;
  }
}

/// `labels` numbers the axes of each operand and then those of the result. Axes with one label move together, and the
/// labels that the result lacks are summed over. The highest label is the innermost loop.
Tensor contract(const std::vector<Tensor>& operands, const std::vector<Integers>& labels) {
  require(!operands.empty(), "there is no operand");
  const ElementType type = operands[0].type();
  require(is_float(type) || is_integer(type), "the elements are no numbers");
  std::map<int64_t, int64_t> sizes;
  for (size_t k = 0; k < operands.size(); ++k) {
    require(operands[k].type() == type, "the operands differ in type");
    count_of(operands[k].extents(), kMostWidened);
    for (size_t axis = 0; axis < operands[k].rank(); ++axis) {
      int64_t& size = sizes.try_emplace(labels[k][axis], 1).first->second;
      size = broadcast_extents({size}, {operands[k].extents()[axis]})[0];
    }
  }
  Extents extents;
  for (const int64_t label : labels.back()) extents.push_back(sizes.at(label));
  const int64_t count = count_of(extents, kMostWidened);

  Walk walk;
  for (const auto& [label, size] : sizes) walk.extents.push_back(size);
  int64_t elements = count;
  for (const Tensor& operand : operands) elements += static_cast<int64_t>(operand.count());
  require(count_of(walk.extents) <= kMostProductsPerElement * elements, "this takes too many products");
  for (size_t k = 0; k < labels.size(); ++k) {
    const Extents& own = k < operands.size() ? operands[k].extents() : extents;
    const Integers strides = broadcast_layout(own, own).strides;
    Layout& layout = walk.layouts.emplace_back(Layout{Integers(sizes.size(), 0)});
    for (size_t axis = 0; axis < own.size(); ++axis) {
      layout.strides[std::distance(sizes.begin(), sizes.find(labels[k][axis]))] += strides[axis];
    }
  }

  const auto compute_in = [&]<class T>(T) {
    return Tensor::deferred(type, extents, [=](std::span<std::byte> target) {
      std::vector<std::vector<T>> factors;
      factors.reserve(operands.size());
      for (const Tensor& operand : operands) factors.push_back(widened<T>(operand));
      std::vector<T> sums(count, 0);
      for_each_run(walk, [&](std::span<const Run> runs, int64_t n) { multiply_add(runs, n, factors, sums.data()); });
      store(type, target.data(), 0, std::span(sums));
    });
  };
  return is_float(type) ? compute_in(double{}) : compute_in(uint64_t{});
}

/// Labels for `count` axes that broadcast, and so are aligned at their end.
Integers batch_labels(int64_t count) {
  Integers labels;
  for (int64_t label = -count; label < 0; ++label) labels.push_back(label);
  return labels;
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  enum : int8_t { kRow, kDepth, kColumn };
  require(a.rank() > 0 && b.rank() > 0, "an operand is a scalar");
  require(a.extents().back() == b.extents()[b.rank() > 1 ? b.rank() - 2 : 0], "the inner sizes differ");
  const auto batch = [](size_t rank) { return batch_labels(static_cast<int64_t>(rank) - 2); };
  const Integers rows = a.rank() > 1 ? Integers{kRow} : Integers{};
  const Integers columns = b.rank() > 1 ? Integers{kColumn} : Integers{};
  const Integers depth{kDepth};
  return contract({a, b},
                  {joined(batch(a.rank()), joined(rows, depth)), joined(batch(b.rank()), joined(depth, columns)),
                   joined(batch(std::max(a.rank(), b.rank())), joined(rows, columns))});
}

constexpr std::string_view kEllipsis = "...";

/// A letter's label is its code. An ellipsis stands for `spare` axes.
Integers labels_of(std::string_view term, int64_t spare) {
  Integers labels;
  const size_t ellipsis = term.find(kEllipsis);
  for (size_t i = 0; i < term.size(); ++i) {
    if (i == ellipsis) {
      labels = joined(labels, batch_labels(spare));
      i += kEllipsis.size() - 1;
    } else {
      require(std::isalpha(static_cast<unsigned char>(term[i])) != 0, "the equation is not valid");
      labels.push_back(term[i]);
    }
  }
  return labels;
}

std::vector<Integers> einsum_labels(std::string equation, const Integers& ranks) {
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string terms = equation.substr(0, arrow) + ',';
  require(std::ranges::count(terms, ',') == std::ssize(ranks), "the equation does not fit the operands");

  std::vector<Integers> labels;
  std::map<int64_t, int64_t> uses;
  int64_t most_spare = 0;
  std::string_view rest = terms;
  for (const int64_t rank : ranks) {
    const std::string_view term = rest.substr(0, rest.find(','));
    rest.remove_prefix(term.size() + 1);
    const int64_t spare = count_of(std::array{rank}, kBlock) - std::ssize(labels_of(term, 0));
    labels.push_back(labels_of(term, spare));
    require(std::ssize(labels.back()) == rank, "the equation does not fit a rank");
    most_spare = std::max(most_spare, spare);
    for (const int64_t label : labels.back()) ++uses[label];
  }

  Integers result;
  if (arrow == std::string::npos) {
    for (const auto& [label, count] : uses) {
      if (label < 0 || count == 1) result.push_back(label);
    }
  } else {
    result = labels_of(std::string_view(equation).substr(arrow + 2), most_spare);
    for (const int64_t label : result) require(uses.erase(label) == 1, "a label of the result is new or repeated");
  }
  labels.push_back(std::move(result));
  return labels;
}

Tensor einsum(const std::string& equation, const std::vector<Tensor>& operands) {
  Integers ranks;
  for (const Tensor& operand : operands) ranks.push_back(std::ssize(operand.extents()));
  return contract(operands, einsum_labels(equation, ranks));
}

}  // namespace

void add_matrix_kernels(NativeRegistry& registry) {
  registry.add("matmul", matmul);
  registry.add("einsum", einsum);
  registry.add("einsum_labels", einsum_labels);
}

}  // namespace regraft::engine::kernels
