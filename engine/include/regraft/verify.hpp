#pragma once

#include <cstdint>
#include <filesystem>
#include <regraft/natives.hpp>
#include <string>
#include <vector>

namespace regraft {

struct VerifyOptions {
  size_t variants = 10000;  ///< How many graphs to try for each rule.
  uint64_t seed = 0;
  bool shrinks = true;             ///< Whether to make a counterexample smaller, which takes time.
  std::vector<std::string> rules;  ///< The names of those to verify. Empty for all of the file's.
  std::filesystem::path target;    ///< A file of `forbid` lines. A rule may not bring about what they match.
  Natives natives;
  std::function<void()> on_progress;  ///< Called every few variants. What it throws ends the search.
};

enum class Verdict : uint8_t {
  passed,      ///< No variant tells the two sides apart. That is evidence, and no proof.
  refuted,     ///< One does.
  unverified,  ///< The two sides could be compared on too few variants.
};

struct Verification {
  std::string rule;
  std::string place;  ///< `file:line`.
  Verdict verdict = Verdict::unverified;
  size_t tried = 0;            ///< Variants of the rule's test graphs.
  size_t fired = 0;            ///< Those among them that the rule rewrote.
  size_t compared = 0;         ///< Those among these on which both sides could be evaluated.
  std::string reason;          ///< How the sides differ, or why the rule is unverified.
  std::string counterexample;  ///< Of a refuted rule: a `test` block, with the inputs in a comment.
};

/// Looks for graphs whose results a file's rules change. The same options give the same answer.
/// Throws an Error for the mistakes that `check_rules` finds, and for a name that none of the file's rules has.
REGRAFT_API std::vector<Verification> verify_rules(const std::filesystem::path& file,
                                                   const VerifyOptions& options = {});

}  // namespace regraft
