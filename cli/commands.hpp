#pragma once

#include <regraft/optimizer.hpp>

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
};

/// Takes `NAME:1,3,224,224`. Returns what is wrong with it, or nothing.
std::string add_input_shape(const std::string& text, Assumptions& assumptions);
int run(const RunArguments& arguments);
int check(const Files& files);
int test(const Files& files);
int show(const std::filesystem::path& model);
int rules(const std::string& dialect, bool lists_operators);

void print_error(const Error& error);

}  // namespace regraft::cli
