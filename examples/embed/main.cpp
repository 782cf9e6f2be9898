#include <iostream>
#include <regraft/builder.hpp>
#include <regraft/optimizer.hpp>

constexpr const char* kRules = R"(
dialect audio
op Gain(signal) {factor: float} is pure -> signal
op Filter(signal, taps) is pure -> signal

# A filter is linear, so its taps can take the gain that follows it.
rule fuse_gain_into_filter {
  Gain(Filter(signal, const taps)) {factor}
  => Filter(signal, @amplify(taps, factor))
}
)";

int main() try {
  regraft::Model model("audio");
  regraft::Builder build(model);
  const regraft::ValueRef signal = build.input("signal", {"f32", {"samples"}});
  const regraft::ValueRef taps = build.constant({{3}, std::vector{0.25F, 0.5F, 0.25F}});
  const regraft::ValueRef smooth = build.node("Filter", {signal, taps}).result();
  build.output("loud", build.node("Gain", {smooth}, {{"factor", 4.0}}).result());

  regraft::Options options;
  options.rule_texts.push_back({"audio.rules", kRules});
  options.natives.add("amplify", [](const regraft::Tensor& tensor, double factor) {
    std::vector<float> elements = tensor.elements<float>();
    for (float& element : elements) element *= static_cast<float>(factor);
    return regraft::Tensor(tensor.shape(), elements);
  });
  const regraft::Optimizer optimizer("audio", options);
  const regraft::Report report = optimizer.run(model);

  std::cout << model.text();
  const std::vector<regraft::NodeRef> nodes = regraft::GraphRef(model).nodes();
  const bool is_fused = report.rules.contains("fuse_gain_into_filter") && nodes.size() == 1 &&
                        nodes[0].op() == "Filter" && nodes[0].result().name() == "loud" &&
                        nodes[0].operands()[1].constant()->elements<float>() == std::vector{1.0F, 2.0F, 1.0F};
  return is_fused ? 0 : 1;
} catch (const regraft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
