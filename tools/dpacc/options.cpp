// SPDX-License-Identifier: Apache-2.0
#include "dpacc/options.hpp"

#include <cctype>
#include <optional>
#include <utility>

#include "base/check/check_settings.hpp"
#include "base/os/environment.hpp"

namespace softdpu::dpacc {

const std::string_view usage = R"(usage: dpacc SOURCE.c... -o ARCHIVE --app-name NAME [OPTION...]

Compiles DPA device code for softdpu, into a static library to link with the host program.

  -o ARCHIVE                the library to write
  --app-name NAME           the name of its `struct doca_dpa_app *` variable
  --hostcc COMPILER         gcc or clang; compiles the device code too (default: cc)
  --hostcc-options FLAGS    flags for the host's part of the library
  --devicecc-options FLAGS  flags for the device code, separated by spaces or commas
  --device-libs FLAGS       -L and -l flags for the device code
  --dpa-proc-attr BLOB      attributes, from dpa-app-attributes2blob
  --keep-dir FOLDER         keep the intermediate files there
  --check                   have kernels report their bad memory accesses as they run
  --allow RULE              do not warn of this rule
  -I FOLDER, -isystem FOLDER, -D MACRO[=VALUE], -U MACRO
                            as for a C compiler
  -mcpu LIST, -flto, -disable-asm-checks
                            accepted; they mean nothing without a card
  -v, --verbose             print each command
  -h, --help, --version

A long option takes one dash or two, and its value after '=' or a space.

  SOFTDPU_DPACC_FLAGS       more flags for the device code, which override all others
  SOFTDPU_DPACC_CC          a compiler to use in place of --hostcc
  SOFTDPU_DPACC_CHECK       1 for --check
  SOFTDPU_ALLOW             rules for --allow, separated by commas
  CFLAGS                    its sanitizer and coverage flags apply to the device code

Example:
  dpacc kernels.c -o kernels.a --app-name=my_app --devicecc-options="-Wall -O2"
  cc host.c kernels.a $(pkg-config --cflags --libs doca-dpa doca-common)
)";

namespace {

/// Steps through the arguments. Each method consumes the next one only if it matches.
class ArgumentReader {
 public:
  explicit ArgumentReader(const Words& arguments) : arguments_(arguments) {}

  bool done() const { return next_ == arguments_.size(); }
  const std::string& take() { return arguments_[next_++]; }

  bool flag(std::string_view name) {
    if (undashed() != name) return false;
    take();
    return true;
  }

  std::optional<std::string> value(std::string_view name) {
    const std::string_view word = undashed();
    if (word == name) return separate_value();
    if (!word.starts_with(name) || word[name.size()] != '=') return std::nullopt;
    take();
    return std::string(word.substr(name.size() + 1));
  }

  /// For an option such as -I, whose value may follow it directly.
  std::optional<std::string> attached_value(std::string_view option) {
    if (arguments_[next_] == option) return separate_value();
    if (!arguments_[next_].starts_with(option)) return std::nullopt;
    const std::string rest = take().substr(option.size());
    return rest.starts_with('=') ? rest.substr(1) : rest;
  }

 private:
  std::string_view undashed() const {
    const std::string_view word = arguments_[next_];
    return word.starts_with("--") ? word.substr(2) : word.starts_with('-') ? word.substr(1) : "";
  }

  std::string separate_value() {
    const std::string& option = take();
    if (done()) fail("{} needs a value", option);
    return take();
  }

  const Words& arguments_;
  size_t next_ = 0;
};

bool read_preprocessor_option(ArgumentReader& reader, Words& flags) {
  for (const char* option : {"-I", "-isystem", "-D", "-U"}) {
    if (const auto value = reader.attached_value(option)) {
      flags = flags + Words{option, *value};
      return true;
    }
  }
  return false;
}

void read_argument(ArgumentReader& reader, Options& options) {
  if (reader.flag("help") || reader.flag("h")) {
    options.help = true;
  } else if (reader.flag("version") || reader.flag("V")) {
    options.version = true;
  } else if (reader.flag("verbose") || reader.flag("v")) {
    options.verbose = true;
  } else if (reader.flag("check")) {
    options.check = true;
  } else if (const auto rules = reader.value("allow")) {
    options.allowed_rules = options.allowed_rules + split_flags(*rules);
  } else if (const auto name = reader.value("app-name")) {
    options.app_name = *name;
  } else if (const auto compiler = reader.value("hostcc")) {
    options.compiler = *compiler;
  } else if (const auto host = reader.value("hostcc-options")) {
    options.host_flags = options.host_flags + split_flags(*host);
  } else if (const auto device = reader.value("devicecc-options")) {
    options.device_flags = options.device_flags + split_flags(*device);
  } else if (const auto libraries = reader.value("device-libs")) {
    options.device_libraries = options.device_libraries + split_flags(*libraries);
  } else if (const auto blob = reader.value("dpa-proc-attr")) {
    options.attributes_blob = *blob;
  } else if (const auto folder = reader.value("keep-dir")) {
    options.keep_folder = *folder;
  } else if (const auto output = reader.value("o")) {
    options.output = *output;
  } else if (reader.value("mcpu") || reader.flag("flto") || reader.flag("disable-asm-checks") ||
             read_preprocessor_option(reader, options.device_flags)) {
    return;
  } else if (const std::string& word = reader.take(); word.starts_with('-')) {
    fail("unknown option '{}'; compiler flags go in --devicecc-options, and --help lists the rest",
         word);
  } else if (!word.empty()) {
    options.sources.push_back(word);
  }
}

void read_environment(Options& options) {
  options.allowed_rules = check_settings().allowed;
  const std::string_view check = environment_variable("SOFTDPU_DPACC_CHECK");
  options.check = check == "1";
  if (!options.check && !check.empty() && check != "0") {
    fail("SOFTDPU_DPACC_CHECK is '{}'; it must be 1 or 0", check);
  }
}

bool is_c_identifier(std::string_view name) {
  for (const unsigned char letter : name) {
    if (!std::isalnum(letter) && letter != '_') return false;
  }
  return !name.empty() && !std::isdigit(static_cast<unsigned char>(name[0]));
}

void check_complete(const Options& options) {
  if (options.sources.empty()) fail("no source files; see --help");
  if (options.output.empty()) fail("no output file; name it with -o");
  if (options.app_name.empty()) fail("no app name; give it with --app-name");
  if (!is_c_identifier(options.app_name)) {
    fail("the app name '{}' is not a C identifier; it names a variable", options.app_name);
  }
  for (const std::string& source : options.sources) {
    if (!source.ends_with(".c")) fail("'{}' is not a C source file (.c)", source);
    read_file(source);
    if (is_same_file(source, options.output)) fail("-o would overwrite the source '{}'", source);
  }
}

bool comma_continues(std::string_view word, std::string_view rest) {
  if (rest.empty() || rest[0] == ',' || std::isspace(static_cast<unsigned char>(rest[0]))) {
    return false;
  }
  for (const std::string_view tool : {"-Wl", "-Wp", "-Wa"}) {
    if (word.substr(0, word.find(',')) == tool) return true;
  }
  return (word.starts_with("-fsanitize") || word.starts_with("-fno-sanitize")) && rest[0] != '-';
}

}  // namespace

Options Options::parse(const Words& arguments) {
  Options options;
  read_environment(options);
  for (ArgumentReader reader(arguments); !reader.done();) read_argument(reader, options);
  if (!options.help && !options.version) check_complete(options);
  return options;
}

Words split_flags(std::string_view text) {
  Words words;
  std::string word;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\' && quote != '\'' && at + 1 < text.size()) {
      word += text[++at];
    } else if (quote ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote ? '\0' : letter;
    } else if (quote || (letter == ',' ? comma_continues(word, text.substr(at + 1))
                                       : !std::isspace(static_cast<unsigned char>(letter)))) {
      word += letter;
    } else if (!word.empty()) {
      words.push_back(std::exchange(word, {}));
    }
  }
  if (quote) fail("a quote is not closed in: {}", text);
  if (!word.empty()) words.push_back(word);
  return words;
}

}  // namespace softdpu::dpacc
