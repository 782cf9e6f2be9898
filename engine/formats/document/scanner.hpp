#pragma once

#include <string>
#include <string_view>

#include "engine/tensor/tensor_type.hpp"

namespace regraft::engine::document {

/// Splits the text form into tokens, and reads the types that every graph file spells in that way.
/// Blanks and `#` comments lie between tokens. What is wrong is thrown as a Mistake.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { advance(0); }

  /// Where the next token begins.
  [[nodiscard]] size_t offset() const { return offset_; }
  /// The text from `start` to the end of the last token.
  [[nodiscard]] std::string_view since(size_t start) const { return text_.substr(start, token_end_ - start); }
  [[nodiscard]] bool at_end() const { return offset_ == text_.size(); }
  [[nodiscard]] bool at(std::string_view mark) const { return rest().starts_with(mark); }
  /// Empty unless an identifier comes next.
  [[nodiscard]] std::string_view next_word() const;
  /// Empty unless something that begins like a number comes next.
  [[nodiscard]] std::string_view next_number() const;

  bool take(std::string_view mark) {
    if (!at(mark)) return false;
    advance(mark.size());
    return true;
  }
  bool take_word(std::string_view word) { return next_word() == word && take(word); }
  void expect(std::string_view mark);
  [[noreturn]] void fail_expecting(std::string_view expected) const;

  /// An identifier, or anything in quotes.
  std::string name(std::string_view expected);
  std::string quoted();
  TensorType type();

  /// Calls `read_item` for each item up to the closing mark. Commas lie between them, and perhaps one after.
  template <class ReadItem>
  void items_until(std::string_view close, const ReadItem& read_item) {
    while (!take(close)) {
      read_item();
      if (!take(",") && !at(close)) fail_expecting("`,` or `" + std::string(close) + '`');
    }
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(offset_); }
  void advance(size_t count);
  void append_escape(std::string& text);
  Dim size();

  std::string_view text_;
  size_t offset_ = 0;
  size_t token_end_ = 0;
};

}  // namespace regraft::engine::document
