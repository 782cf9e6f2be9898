#include "engine/tensor/polynomial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/container_hash/hash.hpp>

namespace regraft::engine {
namespace {

constexpr size_t kHeaviest = 96;
// Beside a larger number, a size could make the model's own 64-bit arithmetic wrap.
constexpr int64_t kLargestCoefficient = int64_t{1} << 48;
constexpr Interval kUnbounded;

using AtomPointer = std::shared_ptr<const Atom>;

size_t atom_hash(const AtomPointer& atom) { return atom->hash; }
bool same_atom(const AtomPointer& a, const AtomPointer& b) { return a == b || (a->hash == b->hash && *a == *b); }

/// Terms of higher degree come first, and the constant last.
bool precedes(const Term& a, const Term& b) {
  if (a.factors.size() != b.factors.size()) return a.factors.size() > b.factors.size();
  return std::ranges::lexicographical_compare(a.factors, b.factors, {}, atom_hash, atom_hash);
}

int64_t saturating_product(int64_t a, int64_t b) {
  const auto is_infinite = [](int64_t bound) { return bound == kUnbounded.low || bound == kUnbounded.high; };
  int64_t product = 0;
  if (a == 0 || b == 0) return 0;
  if (!is_infinite(a) && !is_infinite(b) && !__builtin_mul_overflow(a, b, &product)) return product;
  return (a < 0) == (b < 0) ? kUnbounded.high : kUnbounded.low;
}

Interval operator*(Interval a, Interval b) {
  const auto [low, high] = std::minmax({saturating_product(a.low, b.low), saturating_product(a.low, b.high),
                                        saturating_product(a.high, b.low), saturating_product(a.high, b.high)});
  return {low, high};
}

Interval operator+(Interval a, Interval b) {
  const auto add = [](int64_t x, int64_t y, int64_t no_bound) {
    int64_t sum = 0;
    return x == no_bound || y == no_bound || __builtin_add_overflow(x, y, &sum) ? no_bound : sum;
  };
  return {add(a.low, b.low, kUnbounded.low), add(a.high, b.high, kUnbounded.high)};
}

std::string atom_text(const Atom& atom) {
  if (atom.form == Atom::Form::named) return atom.name;
  if (atom.form == Atom::Form::fresh) return "?";
  constexpr std::array kNames{"", "", "floor_div", "min", "max", "broadcast", "nonzero_or"};
  std::vector<std::string> arguments;
  std::ranges::transform(atom.arguments, std::back_inserter(arguments), &Dim::text);
  return fmt::format("{}({})", kNames.at(static_cast<size_t>(atom.form)), fmt::join(arguments, ", "));
}

}  // namespace

bool alike(const Term& a, const Term& b) { return std::ranges::equal(a.factors, b.factors, same_atom); }

std::vector<Term> terms_of(const Dim& dim) {
  if (dim.polynomial() != nullptr) return dim.polynomial()->terms;
  return dim.value() == 0 ? std::vector<Term>() : std::vector{Term{dim.value()}};
}

Dim sum_of(std::vector<Term> terms) {
  std::ranges::sort(terms, precedes);
  Polynomial sum{.bounds = {0, 0}};
  for (Term& term : terms) {
    if (sum.terms.empty() || !alike(sum.terms.back(), term)) {
      sum.terms.push_back(std::move(term));
    } else if (auto& total = sum.terms.back().coefficient; __builtin_add_overflow(total, term.coefficient, &total)) {
      return {};
    }
  }
  std::erase_if(sum.terms, [](const Term& term) { return term.coefficient == 0; });
  if (sum.terms.empty()) return 0;
  if (sum.terms.front().factors.empty()) return sum.terms.front().coefficient;

  for (const Term& term : sum.terms) {
    if (term.coefficient > kLargestCoefficient || term.coefficient < -kLargestCoefficient) return {};
    Interval bounds{term.coefficient, term.coefficient};
    boost::hash_combine(sum.hash, term.coefficient);
    for (const AtomPointer& atom : term.factors) {
      bounds = bounds * atom->bounds;
      boost::hash_combine(sum.hash, atom->hash);
      sum.weight += atom->weight;
    }
    sum.bounds = sum.bounds + bounds;
  }
  if (sum.bounds.low == sum.bounds.high && sum.bounds.low != kUnbounded.low && sum.bounds.low != kUnbounded.high) {
    return sum.bounds.low;
  }
  return sum.weight > kHeaviest ? Dim() : Dim(std::move(sum));
}

Dim dim_of(Atom atom) {
  atom.hash = boost::hash_value(std::tie(atom.form, atom.name, atom.key, atom.arguments));
  for (const Dim& argument : atom.arguments) {
    if (argument.is_unknown()) return {};
    if (argument.polynomial() != nullptr) atom.weight += argument.polynomial()->weight;
  }
  return sum_of({Term{1, {std::make_shared<const Atom>(std::move(atom))}}});
}

const Atom* as_atom(const Dim& dim) {
  if (dim.polynomial() == nullptr || dim.polynomial()->terms.size() != 1) return nullptr;
  const Term& term = dim.polynomial()->terms.front();
  return term.coefficient == 1 && term.factors.size() == 1 ? term.factors.front().get() : nullptr;
}

std::optional<Term> divide(const Term& term, const Term& divisor) {
  if (term.coefficient == kUnbounded.low || term.coefficient % divisor.coefficient != 0) return std::nullopt;
  Term quotient{term.coefficient / divisor.coefficient, term.factors};
  for (const AtomPointer& atom : divisor.factors) {
    const auto found = std::ranges::find_if(quotient.factors, [&](const auto& own) { return same_atom(own, atom); });
    if (found == quotient.factors.end()) return std::nullopt;
    quotient.factors.erase(found);
  }
  return quotient;
}

Dim operator+(const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return {};
  if (int64_t sum = 0; a.is_static() && b.is_static()) {
    return __builtin_add_overflow(a.value(), b.value(), &sum) ? Dim() : Dim(sum);
  }
  if (a == 0 || b == 0) return a == 0 ? b : a;
  std::vector<Term> terms = terms_of(a);
  std::ranges::move(terms_of(b), std::back_inserter(terms));
  return sum_of(std::move(terms));
}

Dim operator-(const Dim& a, const Dim& b) {
  if (int64_t difference = 0; a.is_static() && b.is_static()) {
    return __builtin_sub_overflow(a.value(), b.value(), &difference) ? Dim() : Dim(difference);
  }
  return a + (b * -1);
}

Dim operator*(const Dim& a, const Dim& b) {
  if (a == 0 || b == 0) return 0;
  if (a.is_unknown() || b.is_unknown()) return {};
  if (a == 1 || b == 1) return a == 1 ? b : a;
  if (int64_t product = 0; a.is_static() && b.is_static()) {
    return __builtin_mul_overflow(a.value(), b.value(), &product) ? Dim() : Dim(product);
  }
  std::vector<Term> products;
  const std::vector<Term> right_terms = terms_of(b);
  for (const Term& left : terms_of(a)) {
    for (const Term& right : right_terms) {
      Term& product = products.emplace_back();
      if (__builtin_mul_overflow(left.coefficient, right.coefficient, &product.coefficient)) return {};
      std::ranges::merge(left.factors, right.factors, std::back_inserter(product.factors), {}, atom_hash, atom_hash);
    }
  }
  return sum_of(std::move(products));
}

bool operator==(const Dim& a, const Dim& b) {
  if (!a.polynomial_ || !b.polynomial_ || a.polynomial_ == b.polynomial_) {
    return a.polynomial_ == b.polynomial_ && a.is_static_ == b.is_static_ && a.value_ == b.value_;
  }
  const auto same_term = [](const Term& x, const Term& y) { return x.coefficient == y.coefficient && alike(x, y); };
  return a.polynomial_->hash == b.polynomial_->hash &&
         std::ranges::equal(a.polynomial_->terms, b.polynomial_->terms, same_term);
}

size_t hash_value(const Dim& dim) { return dim.polynomial_ ? dim.polynomial_->hash : static_cast<size_t>(dim.value_); }

std::string Dim::text() const {
  if (!polynomial_) return is_static_ ? std::to_string(value_) : "?";
  std::string text;
  for (const Term& term : polynomial_->terms) {
    std::vector<std::string> factors;
    for (const AtomPointer& atom : term.factors) factors.push_back(atom_text(*atom));
    std::ranges::sort(factors);
    const int64_t size = std::abs(term.coefficient);
    if (size != 1 || factors.empty()) factors.push_back(std::to_string(size));
    const auto [plus, minus] = text.empty() ? std::pair("", "-") : std::pair(" + ", " - ");
    text += fmt::format("{}{}", term.coefficient < 0 ? minus : plus, fmt::join(factors, " * "));
  }
  return text;
}

}  // namespace regraft::engine
