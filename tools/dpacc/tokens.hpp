// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace softdpu::dpacc {

/// A word, a literal or one character of punctuation. It points into the preprocessed text.
struct Token {
  std::string_view text;
  std::string_view file;
  size_t line;

  bool is_identifier() const;
  bool opens() const { return text == "(" || text == "[" || text == "{"; }
  bool closes() const { return text == ")" || text == "]" || text == "}"; }
  std::string position() const;
};

using Tokens = std::span<const Token>;

/// The tokens of preprocessed C, without its attributes and assembler names.
std::vector<Token> tokenize(std::string_view preprocessed);

/// The index after the token at `at`, or after the whole bracketed group that it opens.
size_t skip(Tokens tokens, size_t at);

/// Empty beyond the end.
inline std::string_view text_at(Tokens tokens, size_t at) {
  return at < tokens.size() ? tokens[at].text : std::string_view();
}

/// Splits at the commas that are outside brackets.
std::vector<Tokens> split_at_commas(Tokens tokens);

/// Whether `word` is in a list whose words are each followed by a space.
bool is_among(std::string_view word, std::string_view list);

}  // namespace softdpu::dpacc
