#include <fmt/format.h>
#include <malloc.h>

#include <charconv>
#include <chrono>
#include <cstdlib>
#include <ranges>

#include "cli/commands.hpp"
#include "cli/signals.hpp"
#include "cli/summary.hpp"
#include "cli/terminal.hpp"

namespace regraft::cli {
namespace {

constexpr int kLargestKeptBuffer = 32 << 20;

/// What a run works with. Ending the process frees it much faster than its destructors would.
struct Work {
  std::optional<Model> model;
  std::optional<Optimizer> optimizer;
};

bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code ignored;
  const auto real = [&](const std::filesystem::path& path) {
    return weakly_canonical(absolute(path, ignored), ignored);
  };
  return !real(first).empty() && real(first) == real(second);
}

/// Only the model may be replaced by its result.
void refuse_clashing_files(const RunArguments& arguments) {
  const auto refuse = [](const std::filesystem::path& written, const std::filesystem::path& other, const char* role) {
    if (is_same_file(written, other))
      throw Error(fmt::format("{}: cannot be written: it is also {}", written.string(), role));
  };
  refuse(arguments.report, arguments.model, "the model");
  refuse(arguments.report, arguments.output, "the output");
  for (const std::filesystem::path& written : {arguments.output, arguments.report}) {
    if (arguments.options.pipeline.find_first_of("./") != std::string::npos)
      refuse(written, arguments.options.pipeline, "the pipeline");
    for (const std::filesystem::path& rules : arguments.options.rule_files) refuse(written, rules, "a rules file");
  }
}

Outcome rewrite(const RunArguments& arguments, Work& work) {
  const auto start = std::chrono::steady_clock::now();
  // A trace shows progress by itself, and the two would garble each other.
  const bool shows_progress = is_terminal(stderr) && !arguments.traces;
  ProgressLine progress(shows_progress);
  Watch watch{.stop_after = arguments.stop_after, .profiles = !arguments.report.empty()};
  if (shows_progress) watch.on_progress = [&](const Progress& made) { progress.steps = made.steps; };
  if (arguments.traces) watch.on_step = [](const Step& step) { print_marked(stdout, step.diff() + '\n'); };

  Model& model = work.model.emplace(Model::read(arguments.model));
  if (!arguments.kept_outputs.empty()) model.keep_outputs(arguments.kept_outputs);
  if (arguments.freezes_initializers) model.freeze_initializers();
  Outcome outcome{.bytes_before = model.file_size()};
  progress.activity = "rewriting";
  outcome.report = work.optimizer.emplace(model, arguments.options).run(model, arguments.assumptions, watch);
  malloc_trim(0);  // Otherwise what rewriting has freed adds to the peak of writing.
  // Writing takes and frees the same buffers for each block. Pages that went back to the system would fault each time.
  mallopt(M_MMAP_THRESHOLD, kLargestKeptBuffer);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestKeptBuffer);
  progress.activity = "writing";
  progress.steps = 0;
  // The model comes last, so that a run which fails has not replaced it.
  finish_printing();
  if (extension_of(arguments.report) == ".json") outcome.report.write_json(arguments.report);
  if (extension_of(arguments.report) == ".html") outcome.report.write_html(arguments.report);
  outcome.bytes_after = model.write(arguments.output, arguments.external_data);
  outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

}  // namespace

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
  refuse_clashing_files(arguments);
  fail_cleanly_if_cut_short(arguments.model, arguments.output);
  Work work;
  const Outcome outcome = rewrite(arguments, work);
  std::fputs(summary(outcome).c_str(), stderr);  // The run is done, whether this arrives or not.
  std::_Exit(kDone);
}

}  // namespace regraft::cli
