#include "engine/tensor/dim.hpp"

#include <algorithm>
#include <span>

#include "engine/tensor/polynomial.hpp"

namespace regraft::engine {
namespace {

using Form = Atom::Form;

constexpr Interval kUnbounded;
// No size comes near this, so beyond it a number means "to the end", as in a slice.
constexpr int64_t kEndless = int64_t{1} << 62;
constexpr int kDeepestCaseSplit = 4;
// Those of a sum of many mins multiply.
constexpr int kMostCases = 64;

int64_t floor_quotient(int64_t a, int64_t b) { return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

const Atom* atom_of_form(const Dim& dim, Form form) {
  const Atom* atom = as_atom(dim);
  return atom != nullptr && atom->form == form ? atom : nullptr;
}

Dim symmetric(Form form, std::vector<Dim> arguments, Interval bounds) {
  std::ranges::sort(arguments, {}, [](const Dim& dim) { return hash_value(dim); });
  return dim_of({.form = form, .arguments = std::move(arguments), .bounds = bounds});
}

bool has_cases(const Term& term) {
  return term.factors.size() == 1 && (term.factors[0]->form == Form::minimum || term.factors[0]->form == Form::maximum);
}

/// Tries the bounds, and then the cases of a min or max among the terms.
bool is_nonnegative(const Dim& dim, int splits, int& cases_left) {
  if (dim.bounds().low >= 0) return true;
  if (dim.polynomial() == nullptr || splits == 0) return false;
  return std::ranges::any_of(dim.polynomial()->terms, [&](const Term& term) {
    if (!has_cases(term) || cases_left <= 0) return false;
    const Atom& atom = *term.factors.front();
    const Dim rest = dim - sum_of({term});
    const auto holds = [&](const Dim& choice) {
      return cases_left-- > 0 && is_nonnegative(rest + choice * term.coefficient, splits - 1, cases_left);
    };
    const bool one_case_is_enough = (atom.form == Form::maximum) == (term.coefficient > 0);
    return one_case_is_enough ? std::ranges::any_of(atom.arguments, holds) : std::ranges::all_of(atom.arguments, holds);
  });
}

/// Whether `b - a` could tell no more than their own bounds do, so that it need not be worked out.
bool are_independent(const Dim& a, const Dim& b) {
  const auto terms = [](const Dim& dim) {
    return dim.polynomial() != nullptr ? dim.polynomial()->terms : std::span<const Term>();
  };
  const auto cancels = [&](const Term& term) {
    return !term.factors.empty() &&
           std::ranges::any_of(terms(b), [&](const Term& other) { return alike(term, other); });
  };
  return std::ranges::none_of(terms(a), has_cases) && std::ranges::none_of(terms(b), has_cases) &&
         std::ranges::none_of(terms(a), cancels);
}

/// Whether a + gap <= b for certain, where gap is 0 or 1.
bool is_below(const Dim& a, const Dim& b, int64_t gap) {
  if (a.is_static() && b.is_static()) return gap == 0 ? a.value() <= b.value() : a.value() < b.value();
  if (a.is_unknown() || b.is_unknown()) return false;
  if (b.is_static() && b.value() >= kEndless) return a.bounds().low > -kEndless || (gap == 0 && b == kUnbounded.high);
  if (a.is_static() && a.value() <= -kEndless) return b.bounds().low > -kEndless || (gap == 0 && a == kUnbounded.low);
  if (int cases = kMostCases; !are_independent(a, b)) return is_nonnegative(b - a - gap, kDeepestCaseSplit, cases);
  return a.bounds().high != kUnbounded.high && b.bounds().low != kUnbounded.low &&
         a.bounds().high + gap <= b.bounds().low;
}

/// Whether `a` being zero makes `b` zero.
bool vanishes_with(const Dim& a, const Dim& b) {
  if (a == b || b == 0) return true;
  if (b.polynomial() == nullptr) return false;
  if (a.polynomial()->terms.size() != 1) return b == floor_divide(b, a) * a;
  return std::ranges::all_of(a.polynomial()->terms.front().factors, [&](const auto& atom) {
    const auto has_factor = [&](const Term& term) { return divide(term, Term{1, {atom}}).has_value(); };
    return atom->bounds.low > 0 || std::ranges::all_of(b.polynomial()->terms, has_factor);
  });
}

/// Whether broadcasting `a` against `b` gives `a` whenever it is valid.
bool absorbs(const Dim& a, const Dim& b) {
  if (a == b || b == 1) return true;
  if (const Atom* atom = atom_of_form(b, Form::minimum)) {
    // With c >= 1, min(a, c) is a, or a smaller size that can only be stretched to a.
    const auto is_harmless = [&](const Dim& argument) { return argument == a || argument.bounds().low >= 1; };
    return std::ranges::count(atom->arguments, a) == 1 && std::ranges::all_of(atom->arguments, is_harmless);
  }
  // Where nonzero_or(a, c) is not a, a is 0, and 0 broadcasts to nothing but 0.
  const Atom* atom = atom_of_form(b, Form::nonzero_or);
  return atom != nullptr && atom->arguments.front() == a;
}

}  // namespace

Dim::Dim(Polynomial polynomial) : polynomial_(std::make_shared<const Polynomial>(std::move(polynomial))) {}

Dim Dim::named(std::string_view name, Interval bounds) {
  return dim_of({.form = Form::named, .name = std::string(name), .bounds = bounds});
}

Dim Dim::fresh(uint64_t key, Interval bounds) { return dim_of({.form = Form::fresh, .key = key, .bounds = bounds}); }

std::string_view Dim::name() const {
  const Atom* atom = as_atom(*this);
  return atom != nullptr ? std::string_view(atom->name) : std::string_view();
}

Interval Dim::bounds() const {
  if (polynomial_) return polynomial_->bounds;
  return is_static_ ? Interval{value_, value_} : kUnbounded;
}

Dim floor_divide(const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown() || b == 0) return {};
  if (b == 1 || b == -1) return a * b;
  if (a.is_static() && b.is_static()) return floor_quotient(a.value(), b.value());

  // Splits a into b * whole + rest, by dividing what can be divided by b's leading term.
  const Term leading = terms_of(b).front();
  std::vector<Term> quotients;
  for (const Term& term : terms_of(a)) {
    if (auto quotient = divide(term, leading)) {
      quotients.push_back(*std::move(quotient));
    } else if (b.is_static() && term.factors.empty()) {
      quotients.push_back({floor_quotient(term.coefficient, b.value())});
    }
  }
  Dim whole = sum_of(std::move(quotients));
  const Dim rest = a - whole * b;
  if (rest == 0) return whole;
  if (!b.is_static() || b.value() < 0) {
    const bool is_size = a.bounds().low >= 0 && b.bounds().low >= 0;
    return dim_of({.form = Form::quotient, .arguments = {a, b}, .bounds = is_size ? kAnySize : kUnbounded});
  }
  const auto [low, high] = rest.bounds();
  const Interval bounds{low == kUnbounded.low ? low : floor_quotient(low, b.value()),
                        high == kUnbounded.high ? high : floor_quotient(high, b.value())};
  return whole + dim_of({.form = Form::quotient, .arguments = {rest, b}, .bounds = bounds});
}

Dim floor_modulo(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static() && b.value() != 0) {
    const int64_t remainder = b.value() == -1 ? 0 : a.value() % b.value();
    return remainder != 0 && (remainder < 0) != (b.value() < 0) ? remainder + b.value() : remainder;
  }
  return a - floor_divide(a, b) * b;
}

Dim minimum(const Dim& a, const Dim& b) {
  if (is_below(a, b, 0)) return a;
  if (is_below(b, a, 0)) return b;
  return symmetric(Form::minimum, {a, b},
                   {std::min(a.bounds().low, b.bounds().low), std::min(a.bounds().high, b.bounds().high)});
}

Dim maximum(const Dim& a, const Dim& b) {
  if (is_below(a, b, 0)) return b;
  if (is_below(b, a, 0)) return a;
  return symmetric(Form::maximum, {a, b},
                   {std::max(a.bounds().low, b.bounds().low), std::max(a.bounds().high, b.bounds().high)});
}

Dim broadcast(const Dim& a, const Dim& b) {
  if (a.is_static() && b.is_static() && a != b && a != 1 && b != 1) return {};
  if (a.is_static() || b.is_static()) return (a.is_static() ? a != 1 : b == 1) ? a : b;
  if (a.is_unknown() || b.is_unknown()) return {};
  if (absorbs(a, b) || a.bounds().low > 1) return a;
  if (absorbs(b, a) || b.bounds().low > 1) return b;

  std::vector<Dim> sizes;
  for (const Dim& side : {a, b}) {
    const Atom* atom = atom_of_form(side, Form::broadcast);
    for (const Dim& size : atom != nullptr ? atom->arguments : std::vector{side}) {
      if (std::ranges::any_of(sizes, [&](const Dim& kept) { return absorbs(kept, size); })) continue;
      std::erase_if(sizes, [&](const Dim& kept) { return absorbs(size, kept); });
      sizes.push_back(size);
    }
  }
  if (sizes.size() == 1) return sizes.front();
  return symmetric(Form::broadcast, std::move(sizes), {.low = a.bounds().low > 0 && b.bounds().low > 0 ? 1 : 0});
}

Dim nonzero_or(const Dim& a, const Dim& b) {
  if (a == 0) return b;
  if (a.is_unknown() || a.bounds().low > 0 || a.bounds().high < 0 || vanishes_with(a, b)) return a;
  if (const Atom* atom = atom_of_form(b, Form::nonzero_or); atom != nullptr && atom->arguments.front() == a) return b;
  const int64_t low = a.bounds().low < 0 ? a.bounds().low : 1;
  return dim_of({.form = Form::nonzero_or, .arguments = {a, b}, .bounds = {.low = std::min(low, b.bounds().low)}});
}

Truth equal(const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return std::nullopt;
  if (a == b) return true;
  if (is_below(a, b, 1) || is_below(b, a, 1)) return false;
  return std::nullopt;
}

Truth less(const Dim& a, const Dim& b) {
  if (is_below(a, b, 1)) return true;
  if (is_below(b, a, 0)) return false;
  return std::nullopt;
}

}  // namespace regraft::engine
