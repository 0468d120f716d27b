// SPDX-License-Identifier: Apache-2.0
// Reads just enough of C to name functions and their parameters' types. The compiler has already
// accepted the text, and the generated code leaves the meaning of each type to it.
#include "dpacc/entries.hpp"

#include <optional>

#include "dpacc/tokens.hpp"

namespace softdpu::dpacc {
namespace {

constexpr std::string_view qualifiers =
    "typedef extern static auto register inline __inline __inline__ _Noreturn _Thread_local "
    "__thread __extension__ const __const __const__ volatile __volatile __volatile__ restrict "
    "__restrict __restrict__ _Atomic _Nonnull _Nullable ";
constexpr std::string_view basic_types =
    "void char short int long float double signed __signed __signed__ unsigned _Bool _Complex "
    "__complex__ __int128 ";
constexpr std::string_view type_operators = "typeof __typeof __typeof__ _Atomic _BitInt ";

/// A declaration at file scope, without its annotations, semicolon or body.
struct Declaration {
  std::vector<Token> tokens;
  bool global = false, rpc = false;
  bool has_body = false;
};

struct Annotation {
  std::string_view name;
  EntryKind kind;
  size_t source;
};

struct Definition {
  Token name;
  bool is_static;
  size_t source;
  std::vector<Token> parameters;
};

/// How many tokens give the base type: those before the first declarator.
size_t count_specifiers(Tokens tokens) {
  bool has_type = false;
  size_t at = 0;
  while (at < tokens.size() && tokens[at].is_identifier()) {
    const std::string_view word = tokens[at].text;
    if (is_among(word, type_operators) && text_at(tokens, at + 1) == "(") {
      at = skip(tokens, at + 1);
    } else if (is_among(word, qualifiers)) {
      ++at;
      continue;
    } else if (is_among(word, "struct union enum ")) {
      if (++at < tokens.size() && tokens[at].is_identifier()) ++at;
      if (text_at(tokens, at) == "{") at = skip(tokens, at);
    } else if (is_among(word, basic_types) || !has_type) {  // the latter is a typedef's name
      ++at;
    } else {
      break;
    }
    has_type = true;
  }
  return at;
}

bool contains_word(Tokens tokens, std::string_view word) {
  for (size_t at = 0; at < tokens.size(); at = skip(tokens, at)) {
    if (tokens[at].text == word) return true;
  }
  return false;
}

std::optional<size_t> find_name(Tokens declarator) {
  for (size_t at = 0; at < declarator.size(); ++at) {
    if (declarator[at].is_identifier() && !is_among(declarator[at].text, qualifiers)) return at;
  }
  return std::nullopt;
}

/// Whether a brace after these tokens starts a function's body, not a type's or an initializer.
bool precedes_body(Tokens tokens) {
  return tokens.empty() || (is_among(tokens.back().text, ") ] ") && !contains_word(tokens, "="));
}

Declaration read_declaration(Tokens tokens, size_t& at) {
  Declaration declaration;
  while (at < tokens.size()) {
    const size_t start = at;
    at = skip(tokens, at);
    if (tokens[start].text == ";") break;
    if (tokens[start].text == "{" && precedes_body(declaration.tokens)) {
      declaration.has_body = true;
      break;
    }
    declaration.global |= tokens[start].text == global_marker;
    declaration.rpc |= tokens[start].text == rpc_marker;
    for (const Token& token : tokens.subspan(start, at - start)) {
      if (token.text != global_marker && token.text != rpc_marker) {
        declaration.tokens.push_back(token);
      }
    }
  }
  return declaration;
}

std::string type_of_parameter(Tokens parameter) {
  const size_t specifiers = count_specifiers(parameter);
  // Anything in the declarator but a name, perhaps in parentheses, makes it a pointer.
  Tokens declarator = parameter.subspan(specifiers);
  while (declarator.size() > 2 && declarator[0].text == "(" &&
         skip(declarator, 0) == declarator.size()) {
    declarator = declarator.subspan(1, declarator.size() - 2);
  }
  if (declarator.size() > 1 || (declarator.size() == 1 && !declarator[0].is_identifier())) {
    return "void*";
  }
  std::string type;
  const char* previous_end = nullptr;
  for (const Token& token : parameter.first(specifiers)) {
    if (token.text == "register") continue;
    if (previous_end && previous_end != token.text.data()) type += ' ';
    type += token.text;
    previous_end = token.text.data() + token.text.size();
  }
  return type;
}

Words types_of_parameters(const Definition& definition) {
  Words types;
  for (const Tokens parameter : split_at_commas(definition.parameters)) {
    if (text_at(parameter, 0) == ".") {
      throw Error(definition.name.position(),
                  fmt::format("the entry '{}' cannot be variadic", definition.name.text));
    }
    types.push_back(type_of_parameter(parameter));
  }
  return types == Words{"void"} ? Words{} : types;
}

/// The functions and annotations of all the sources.
class Program {
 public:
  void scan(std::string_view preprocessed, size_t source) {
    const std::vector<Token> tokens = tokenize(preprocessed);
    for (size_t at = 0; at < tokens.size();) note(read_declaration(tokens, at), source);
  }

  std::vector<Entry> entries() const {
    std::vector<Entry> entries;
    for (const Definition& definition : definitions_) {
      const auto kind = kind_of(definition);
      if (!kind) continue;
      for (const Entry& earlier : entries) {
        if (earlier.name != definition.name.text) continue;
        throw Error(
            definition.name.position(),
            fmt::format("the entry '{}' is already defined at {}", earlier.name, earlier.position));
      }
      entries.push_back({std::string(definition.name.text), *kind, definition.name.position(),
                         definition.source, types_of_parameters(definition)});
    }
    return entries;
  }

 private:
  void note(const Declaration& declaration, size_t source) {
    const Tokens tokens = declaration.tokens;
    const Tokens specifiers = tokens.first(count_specifiers(tokens));
    if (contains_word(specifiers, "typedef")) return;
    for (const Tokens declarator : split_at_commas(tokens.subspan(specifiers.size()))) {
      const auto name_at = find_name(declarator);
      if (!name_at) continue;
      const Token& name = declarator[*name_at];
      if (declaration.global) annotations_.push_back({name.text, EntryKind::global, source});
      if (declaration.rpc) annotations_.push_back({name.text, EntryKind::rpc, source});

      size_t open = *name_at + 1;
      while (text_at(declarator, open) == ")") ++open;
      if (text_at(declarator, open) != "(") continue;
      const size_t end = skip(declarator, open);
      if (declaration.has_body) {
        const Tokens parameters = declarator.subspan(open + 1, end - open - 2);
        definitions_.push_back({name, contains_word(specifiers, "static"), source,
                                std::vector(parameters.begin(), parameters.end())});
      } else if ((declaration.global || declaration.rpc) && end < declarator.size() &&
                 declarator[end].is_identifier()) {
        throw Error(name.position(),
                    fmt::format("the entry '{}' must give its parameters' types inside the "
                                "parentheses",
                                name.text));
      }
    }
  }

  std::optional<EntryKind> kind_of(const Definition& definition) const {
    std::optional<EntryKind> kind;
    for (const Annotation& annotation : annotations_) {
      if (annotation.name != definition.name.text) continue;
      if (definition.is_static && annotation.source != definition.source) continue;
      if (kind && *kind != annotation.kind) {
        throw Error(definition.name.position(),
                    fmt::format("'{}' is marked both __dpa_global__ and __dpa_rpc__",
                                definition.name.text));
      }
      kind = annotation.kind;
    }
    return kind;
  }

  std::vector<Annotation> annotations_;
  std::vector<Definition> definitions_;
};

}  // namespace

std::vector<Entry> find_entries(const Words& preprocessed_sources) {
  Program program;
  for (size_t source = 0; source < preprocessed_sources.size(); ++source) {
    program.scan(preprocessed_sources[source], source);
  }
  return program.entries();
}

}  // namespace softdpu::dpacc
