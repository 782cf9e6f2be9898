// libFuzzer's entries. $REGRAFT_FUZZ_TARGET names the target, so that one program serves for all.
#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "tests/fuzz/targets.hpp"

namespace {

constexpr auto kNumbers = std::to_array<std::string_view>(
    {"0", "1", "2", "3", "-1", "-2", "65", "2147483647", "4294967296", "9223372036854775807", "-9223372036854775808"});

std::string_view target() {
  const char* name = std::getenv("REGRAFT_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
  return name != nullptr ? name : "";
}

bool is_in_word(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; }

/// Those before any NUL, where the weights begin.
std::vector<std::string_view> words_of(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  std::vector<std::string_view> words;
  for (const auto* end = text.begin();;) {
    const auto* const begin = std::find_if(end, text.end(), is_in_word);
    if (begin == text.end()) return words;
    end = std::find_if_not(begin, text.end(), is_in_word);
    words.emplace_back(begin, end);
  }
}

/// Puts a number in the place of a number, or another word of the text in the place of a word. Unlike a change of
/// bytes, this often gets past the parser.
std::string with_word_changed(std::string_view text, std::minstd_rand& random) {
  const std::vector<std::string_view> words = words_of(text);
  std::vector<std::string_view> numbers;
  const auto is_number = [](std::string_view word) { return word.front() >= '0' && word.front() <= '9'; };
  std::ranges::copy_if(words, std::back_inserter(numbers), is_number);
  const auto& choices = numbers.empty() || random() % 2 == 0 ? words : numbers;
  if (choices.empty()) return std::string(text);
  const std::string_view old = choices[random() % choices.size()];
  const std::string_view word =
      is_number(old) ? kNumbers.at(random() % kNumbers.size()) : words[random() % words.size()];
  return std::string(text).replace(old.data() - text.data(), old.size(), word);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  if (target() == "onnx" || random() % 3 == 0) return LLVMFuzzerMutate(data, size, room);
  const std::string changed = with_word_changed({reinterpret_cast<const char*>(data), size}, random);
  return std::copy_n(changed.begin(), std::min(changed.size(), room), data) - data;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  regraft::engine::try_input(target(), {reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
