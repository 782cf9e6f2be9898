#include "engine/tensor/dim.hpp"

#include <array>
#include <cmath>

#include "tests/unit/property.hpp"

namespace regraft::engine {
namespace {

/// The same expression over the symbols a and b, and over the numbers that they stand for.
struct Twin {
  Dim symbolic;
  int64_t number = 0;
};

Twin random_expression(int depth, const std::array<int64_t, 2>& sizes) {
  if (depth == 0) {
    const int choice = below(8);
    return choice < 4 ? Twin{Dim::named(choice % 2 == 0 ? "a" : "b"), sizes.at(choice % 2)}
                      : Twin{choice - 5, choice - 5};
  }
  const auto [x, m] = random_expression(below(depth), sizes);
  const auto [y, n] = random_expression(below(depth), sizes);
  const int64_t quotient =
      n == 0 ? 0 : static_cast<int64_t>(std::floor(static_cast<double>(m) / static_cast<double>(n)));
  const bool are_sizes = x.bounds().low >= 0 && y.bounds().low >= 0;
  switch (below(9)) {
    case 0: return {x - y, m - n};
    case 1: return {x * y, m * n};
    case 2: return n == 0 ? Twin{x, m} : Twin{floor_divide(x, y), quotient};
    case 3: return n == 0 ? Twin{x, m} : Twin{floor_modulo(x, y), m - (quotient * n)};
    case 4: return {minimum(x, y), std::min(m, n)};
    case 5: return {maximum(x, y), std::max(m, n)};
    case 6: return {nonzero_or(x, y), m == 0 ? n : m};
    case 7: return are_sizes && (m == n || m == 1 || n == 1) ? Twin{broadcast(x, y), m == 1 ? n : m} : Twin{x, m};
    default: return {x + y, m + n};
  }
}

TEST_CASE("what is proven of symbolic sizes holds for numbers, 0 and 1 among them") {
  int proofs = 0;
  check_property(2000, [&] {
    const std::array<int64_t, 2> sizes{below(4), below(4)};
    const auto [x, m] = random_expression(3, sizes);
    const auto [y, n] = random_expression(3, sizes);
    RC_ASSERT(x.bounds().low <= m);
    RC_ASSERT(m <= x.bounds().high);
    RC_ASSERT(equal(x, y).value_or(m == n) == (m == n));
    RC_ASSERT(less(x, y).value_or(m < n) == (m < n));
    proofs += less(x, y).has_value() ? 1 : 0;
  });
  CHECK(proofs > 500);
}

TEST_CASE("sizes are equal however they are spelled") {
  const Dim batch = Dim::named("batch");
  const Dim past = Dim::named("past");
  CHECK(equal((batch + past) * 12, past * 12 + batch * 12) == true);
  CHECK(equal(floor_divide(batch * past * 768, batch * 64), past * 12) == true);
}

TEST_CASE("broadcasting two symbols makes neither equal to the result") {
  const Dim n = Dim::named("n");
  CHECK_FALSE(equal(broadcast(n, Dim::named("m")), n).has_value());
  CHECK(equal(broadcast(n, 1), n) == true);
}

TEST_CASE("an overflow is unknown") { CHECK((Dim(std::numeric_limits<int64_t>::max()) + 1).is_unknown()); }

}  // namespace
}  // namespace regraft::engine
