#include <functional>
#include <numeric>
#include <regraft/plugin.hpp>

REGRAFT_PLUGIN(natives) {
  natives.add("ramp", [](const std::vector<int64_t>& shape, double start, double step) {
    std::vector<float> elements(std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()));
    for (size_t index = 0; index < elements.size(); ++index) {
      elements[index] = static_cast<float>(start + (step * static_cast<double>(index)));
    }
    return regraft::Tensor(shape, std::move(elements));
  });
}
