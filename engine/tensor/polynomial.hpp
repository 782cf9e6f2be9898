#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <string>
#include <vector>

#include "engine/tensor/dim.hpp"

// The canonical form behind a symbolic Dim: a sum of products of atoms.
namespace regraft::engine {

/// A symbol, or an operation that does not expand into sums and products.
struct Atom {
  enum class Form : uint8_t { named, fresh, quotient, minimum, maximum, broadcast, nonzero_or };

  Form form = Form::named;
  std::string name;
  uint64_t key = 0;
  std::vector<Dim> arguments;
  Interval bounds;
  size_t hash = 0;
  size_t weight = 1;

  bool operator==(const Atom&) const = default;
};

struct Term {
  int64_t coefficient = 0;
  boost::container::small_vector<std::shared_ptr<const Atom>, 2> factors;  ///< Sorted by hash.
};

struct Polynomial {
  std::vector<Term> terms;  ///< Sorted, unlike each other, and none is zero.
  Interval bounds;
  size_t hash = 0;
  size_t weight = 0;  ///< Atoms in all, which is what is bounded.
};

/// Whether they differ only in their coefficients.
bool alike(const Term& a, const Term& b);
/// None for zero. Not for an unknown Dim.
std::vector<Term> terms_of(const Dim& dim);
Dim sum_of(std::vector<Term> terms);
/// Fills in what follows from the atom's form, name, key, arguments and bounds.
Dim dim_of(Atom atom);
/// Null unless the Dim is one atom by itself.
const Atom* as_atom(const Dim& dim);
/// Nothing unless `divisor` divides `term` exactly.
std::optional<Term> divide(const Term& term, const Term& divisor);

}  // namespace regraft::engine
