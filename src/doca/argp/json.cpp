// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/os/text_file.hpp"
#include "doca/argp/rules.hpp"

namespace softdpu::argp {
namespace {

/// Turns comments and trailing commas into spaces, so that all else keeps its line.
void blank_extensions(std::string& text) {
  constexpr size_t none = std::string::npos;
  size_t comma = none;  // a comma after a value, while only blanks have followed it
  char previous = '[';
  for (size_t i = 0; i < text.size(); ++i) {
    const bool to_line_end = text.compare(i, 2, "//") == 0;
    if (to_line_end || text.compare(i, 2, "/*") == 0) {
      size_t end = text.find(to_line_end ? "\n" : "*/", i + 2);
      if (end == none && !to_line_end) return;  // the parser will point at it
      end = to_line_end ? std::min(end, text.size()) : end + 2;
      std::replace_if(
          &text[i], &text[end], [](char c) { return c != '\n'; }, ' ');
    }
    const char c = text[i];
    if (c == ' ' || c == '\t' || c == '\n') continue;
    if ((c == '}' || c == ']') && comma != none) text[comma] = ' ';
    comma = c == ',' && previous != '[' && previous != '{' ? i : none;
    previous = c;
    if (c != '"') continue;
    for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\';
  }
}

/// Builds the tree from the parser's events, as its own tree keeps neither lines nor repeated keys.
class TreeBuilder : public nlohmann::json_sax<nlohmann::json> {
 public:
  TreeBuilder(std::string path, std::string text)
      : path_(std::move(path)), text_(std::move(text)), stream_(text_) {}

  Result<Json> build() {
    if (nlohmann::json::sax_parse(stream_, this)) return std::move(open_.front().children.front());
    return misuse(rules::argp_json_is_readable, "{}: {}", place(), complaint_);
  }

  bool null() override { return add(Json::Type::null, "null"); }
  bool boolean(bool value) override { return add(Json::Type::boolean, value ? "true" : "false"); }
  bool number_integer(int64_t value) override {
    return add(Json::Type::number, std::to_string(value));
  }
  bool number_unsigned(uint64_t value) override {
    return add(Json::Type::number, std::to_string(value));
  }
  bool number_float(double, const std::string& written) override {
    // The parser writes the locale's decimal point.
    std::string text = written;
    std::ranges::replace(text, ',', '.');
    return add(Json::Type::number, text);
  }
  bool string(std::string& value) override { return add(Json::Type::string, value); }
  bool binary(binary_t&) override { return false; }
  bool key(std::string& name) override {
    key_ = name;
    return true;
  }
  bool start_object(size_t) override { return open(Json::Type::object); }
  bool start_array(size_t) override { return open(Json::Type::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(size_t, const std::string&, const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();
    const size_t cause = what.find(" - ");
    complaint_ = what.substr(cause == std::string_view::npos ? what.find(' ') + 1 : cause + 3);
    return false;
  }

 private:
  /// The line of the token just read. To end a number, the parser has read one character more.
  std::string place() {
    const auto read =
        static_cast<size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted_ + 1 < read; ++counted_) line_ += text_[counted_] == '\n';
    return fmt::format("{}:{}", path_, line_);
  }

  Json make(Json::Type type, std::string text) {
    return {type, std::exchange(key_, ""), std::move(text), place(), {}};
  }

  bool add(Json::Type type, std::string text) {
    open_.back().children.push_back(make(type, std::move(text)));
    return true;
  }

  bool open(Json::Type type) {
    constexpr size_t deepest = 32;
    open_.push_back(make(type, ""));
    if (open_.size() > deepest)
      complaint_ = fmt::format("values are nested too deeply; the limit is {}", deepest);
    return complaint_.empty();
  }

  bool close() {
    Json finished = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(finished));
    return true;
  }

  std::string path_, text_;
  std::istringstream stream_;
  size_t counted_ = 0, line_ = 1;
  std::vector<Json> open_ = std::vector<Json>(1);  // the first holds the document
  std::string key_, complaint_;
};

}  // namespace

Result<Json> Json::read(const std::string& path) {
  std::string text;
  try {
    text = read_text_file(path);
  } catch (const std::runtime_error& error) {
    return misuse(rules::argp_json_is_readable, "{}", error.what());
  }
  blank_extensions(text);
  return TreeBuilder(path, std::move(text)).build();
}

}  // namespace softdpu::argp
