// SPDX-License-Identifier: Apache-2.0
#include "dpacc/tokens.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

namespace softdpu::dpacc {
namespace {

bool is_word_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) || letter == '_' || letter == '$' || letter == '\\' || byte >= 0x80;
}

/// The length of the token that `rest` starts with.
size_t token_size(std::string_view rest) {
  size_t size = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (size < rest.size() && rest[size] != rest[0]) size += rest[size] == '\\' ? 2 : 1;
    return size + 1;
  }
  if (!is_word_letter(rest[0])) return size;
  const bool number = std::isdigit(static_cast<unsigned char>(rest[0]));
  while (size < rest.size() && (is_word_letter(rest[size]) || (number && rest[size] == '\''))) {
    ++size;
  }
  return size;
}

/// Follows a marker such as `# 12 "kernel.c" 2`, which gives the next line's position.
bool read_line_marker(std::string_view line, Token& position) {
  const size_t name = line.find('"');
  if (!line.starts_with("# ") || name == std::string_view::npos) return false;
  std::from_chars(line.data() + 2, line.data() + name, position.line);
  position.file = line.substr(name + 1, line.rfind('"') - name - 1);
  return true;
}

void tokenize_line(std::string_view line, const Token& position, std::vector<Token>& tokens) {
  while (!line.empty()) {
    const std::string_view text = line.substr(0, token_size(line));
    line.remove_prefix(text.size());
    if (!std::isspace(static_cast<unsigned char>(text[0]))) {
      tokens.push_back({text, position.file, position.line});
    }
  }
}

std::vector<Token> without_attributes(Tokens tokens) {
  std::vector<Token> kept;
  for (size_t at = 0; at < tokens.size();) {
    const std::string_view next = text_at(tokens, at + 1);
    if (next == "(" &&
        is_among(tokens[at].text, "__attribute__ __attribute asm __asm __asm__ _Alignas ")) {
      at = skip(tokens, at + 1);
    } else if (next == "[" && tokens[at].text == "[") {
      at = skip(tokens, at);
    } else {
      kept.push_back(tokens[at++]);
    }
  }
  return kept;
}

}  // namespace

bool Token::is_identifier() const {
  return is_word_letter(text[0]) && !std::isdigit(static_cast<unsigned char>(text[0]));
}

std::string Token::position() const { return fmt::format("{}:{}", file, line); }

std::vector<Token> tokenize(std::string_view preprocessed) {
  std::vector<Token> tokens;
  Token position{.line = 1};
  while (!preprocessed.empty()) {
    const std::string_view line = preprocessed.substr(0, preprocessed.find('\n'));
    preprocessed.remove_prefix(line.size() + (line.size() < preprocessed.size() ? 1 : 0));
    if (read_line_marker(line, position)) continue;
    const size_t start = line.find_first_not_of(" \t");
    if (start != std::string_view::npos && line[start] != '#') {
      tokenize_line(line, position, tokens);
    }
    ++position.line;
  }
  return without_attributes(tokens);
}

size_t skip(Tokens tokens, size_t at) {
  for (int depth = 0; at < tokens.size();) {
    depth += tokens[at].opens() ? 1 : tokens[at].closes() ? -1 : 0;
    ++at;
    if (depth <= 0) break;
  }
  return at;
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  size_t start = 0;
  for (size_t at = 0; at < tokens.size(); at = skip(tokens, at)) {
    if (tokens[at].text != ",") continue;
    parts.push_back(tokens.subspan(start, at - start));
    start = at + 1;
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

bool is_among(std::string_view word, std::string_view list) {
  for (size_t end = list.find(' '); end != std::string_view::npos; end = list.find(' ')) {
    if (list.substr(0, end) == word) return true;
    list.remove_prefix(end + 1);
  }
  return false;
}

}  // namespace softdpu::dpacc
