#pragma once

#include <regraft/inspect.hpp>
#include <regraft/optimizer.hpp>
#include <regraft/verify.hpp>

// Each command returns the exit status, or throws an Error for bad input.
namespace regraft::cli {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadUsage = 2;

using Files = std::vector<std::filesystem::path>;

struct RunArguments {
  std::filesystem::path model;
  std::filesystem::path output;
  std::filesystem::path report;  ///< Empty for none.
  Options options;
  Assumptions assumptions;
  bool traces = false;
  std::optional<size_t> stop_after;
  std::vector<std::string> kept_outputs;  ///< Empty for all.
  bool freezes_initializers = false;
  ExternalData external_data = ExternalData::automatic;
};

struct MatchArguments {
  std::string pattern;
  std::filesystem::path model;
  InspectOptions options;
  bool only_counts = false;
  bool is_json = false;
};

struct ExplainArguments {
  std::string rule;
  std::filesystem::path model;
  InspectOptions options;
  std::optional<std::string> node;
  size_t most = 3;
};

struct ShowArguments {
  std::filesystem::path model;
  bool is_dot = false;
  std::optional<std::string> around;
  size_t radius = 2;
};

struct RulesArguments {
  std::string dialect = "onnx";
  bool lists_operators = false;
  bool is_markdown = false;
};

/// Takes `NAME:1,3,224,224`. Returns what is wrong with it, or nothing.
std::string add_input_shape(const std::string& text, Assumptions& assumptions);
int run(const RunArguments& arguments);
int check(const Files& files, const Natives& natives);
int test(const Files& files, bool updates, const Natives& natives);
int verify(const Files& files, const VerifyOptions& options);
int match(const MatchArguments& arguments);
int explain(const ExplainArguments& arguments);
int show(const ShowArguments& arguments);
int rules(const RulesArguments& arguments);

/// Leaves out a mistake that was printed before, since several files may lead to the same one.
void print_error(const Error& error);
void print_once(const Diagnostic& diagnostic);
/// Throws an Error if some of what was printed did not arrive, as on a full disk.
void finish_printing();
/// "1 node", "2 nodes".
std::string counted(size_t count, std::string_view noun);
/// With its dot, in small letters.
std::string extension_of(const std::filesystem::path& path);

}  // namespace regraft::cli
