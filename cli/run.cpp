#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <ranges>

#include "cli/commands.hpp"
#include "cli/summary.hpp"

namespace regraft::cli {

std::string add_input_shape(const std::string& text, Assumptions& assumptions) {
  // The name itself may hold a colon, as TensorFlow's do.
  const size_t colon = text.rfind(':');
  std::string fault = fmt::format("{:?} is not of the form x:1,3,224,224", text);
  if (colon == std::string::npos) return fault;
  const auto [shape, is_new] = assumptions.input_shapes.try_emplace(text.substr(0, colon));
  if (!is_new) return fmt::format("{:?} is given twice", shape->first);
  for (const auto part : std::views::split(std::string_view(text).substr(colon + 1), ',')) {
    const char* first = std::ranges::find_if(part, [](char each) { return each != ' '; });
    const auto [last, status] = std::from_chars(first, part.end(), shape->second.emplace_back());
    if (status != std::errc() || last != part.end() || shape->second.back() < 0) return fault;
  }
  return {};
}

int run(const RunArguments& arguments) {
  const auto start = std::chrono::steady_clock::now();
  Model model = Model::read(arguments.model);
  Outcome outcome{.operators_before = model.operator_counts(), .bytes_before = model.file_size()};
  outcome.report = Optimizer(model.dialect(), arguments.options).run(model, arguments.assumptions);
  outcome.operators_after = model.operator_counts();
  outcome.bytes_after = model.write(arguments.output);
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (!arguments.report.empty()) outcome.report.write_json(arguments.report);
  fmt::print(stderr, "{}", summary(outcome));
  return kDone;
}

}  // namespace regraft::cli
