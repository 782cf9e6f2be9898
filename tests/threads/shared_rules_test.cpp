#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <future>
#include <latch>
#include <regraft/builder.hpp>
#include <regraft/optimizer.hpp>

namespace regraft {
namespace {

constexpr int kThreads = 8;

constexpr const char* kRules = R"(
dialect onnx
op com.example.Halve(x) -> x = @halve(x)
)";

/// Blocks that take matching, inference on symbols, merging, folding, deferred kernels and a user's native.
Model make_model(int64_t channels, int blocks) {
  Model model("onnx", 18);
  Builder build(model);
  const auto node = [&](const std::string& op, const std::vector<ValueRef>& operands,
                        const std::map<std::string, Literal>& attributes = {}) {
    return build.node(op, operands, attributes).result();
  };
  const auto filled = [&](const Tensor::Shape& shape, int64_t count, float value) {
    return build.constant({shape, std::vector(static_cast<size_t>(count), value)});
  };
  ValueRef x = build.input("x", {"f32", {"batch", channels, 8, 8}});
  for (int block = 1; block <= blocks; ++block) {
    const ValueRef padded = node("Pad", {x, build.constant({{8}, std::vector<int64_t>{0, 0, 1, 1, 0, 0, 1, 1}})});
    const ValueRef weights = filled({channels, channels, 3, 3}, channels * channels * 9, static_cast<float>(block));
    const ValueRef convolved = node("Conv", {padded, node("com.example.Halve", {weights})});
    const ValueRef statistic = filled({channels}, channels, 0.5F);
    const ValueRef normal = node("BatchNormalization", {convolved, statistic, statistic, statistic, statistic});
    const ValueRef sum = node("Add", {node("Relu", {normal}), node("Relu", {normal})});
    const std::map<std::string, Literal> swap{{"perm", std::vector{0, 1, 3, 2}}};
    x = node("Reshape", {node("Transpose", {node("Transpose", {sum}, swap)}, swap), node("Shape", {sum})});
  }
  build.output("y", x);
  return model;
}

TEST_CASE("threads that share compiled rules get what one thread gets") {
  Options options;
  options.rule_texts.push_back({"halve.rules", kRules});
  options.natives.add("halve", [](const Tensor& tensor) {
    std::vector<float> elements = tensor.elements<float>();
    for (float& element : elements) element /= 2;
    return Tensor(tensor.shape(), std::move(elements));
  });
  const Optimizer optimizer("onnx", options);
  const auto rewrite = [&](int thread) {
    Model model = Model::from_bytes(make_model(44 + thread, 2 + thread).to_bytes());
    optimizer.run(model);
    return std::pair(model.operator_counts(), model.to_bytes());
  };

  // The threads come first, so that nothing which is set up on first use has been yet.
  std::latch start(kThreads);
  std::vector<std::future<decltype(rewrite(0))>> outcomes;
  outcomes.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    outcomes.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      return rewrite(thread);
    }));
  }
  for (const auto& outcome : outcomes) outcome.wait();
  for (int thread = 0; thread < kThreads; ++thread) {
    const auto [counts, bytes] = outcomes[thread].get();
    CHECK(counts.at("Conv") == 2 + thread);
    for (const char* gone : {"Pad", "BatchNormalization", "Transpose", "com.example.Halve"}) {
      CHECK_FALSE(counts.contains(gone));
    }
    CHECK((bytes == rewrite(thread).second));
  }
}

}  // namespace
}  // namespace regraft
