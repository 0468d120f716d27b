// SPDX-License-Identifier: Apache-2.0
// Turns a DPA app's attributes file into the blob that dpacc's --dpa-proc-attr takes.
#include <fmt/format.h>
#include <softdpu/dpa_image.h>
#include <sys/stat.h>
#include <yaml-cpp/yaml.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "base/util/yaml.hpp"
#include "dpacc/attributes_blob.hpp"

namespace {

constexpr const char* usage = R"(usage: dpa-app-attributes2blob ATTRIBUTES.yaml OUTPUT.blob

Prepares a DPA app's attributes for dpacc --dpa-proc-attr. Each feature is off unless listed:

  Feature_list:
    Generating_Empty_CQE: true
    Device_Emulation: false
    Programmable_Congestion_Control: false
    Congestion_Control_Flow_Context_Access: false

Example:
  dpa-app-attributes2blob attributes.yaml attributes.blob
  dpacc kernels.c -o kernels.a --app-name=my_app --dpa-proc-attr=attributes.blob
)";

struct Feature {
  std::string_view name;
  softdpu_dpa_attribute bit;
};

constexpr std::array<Feature, 4> known_features{{
    {"Generating_Empty_CQE", SOFTDPU_DPA_GENERATING_EMPTY_CQE},
    {"Device_Emulation", SOFTDPU_DPA_DEVICE_EMULATION},
    {"Programmable_Congestion_Control", SOFTDPU_DPA_PROGRAMMABLE_CONGESTION_CONTROL},
    {"Congestion_Control_Flow_Context_Access", SOFTDPU_DPA_CONGESTION_CONTROL_FLOW_CONTEXT_ACCESS},
}};

[[noreturn]] void reject(const YAML::Node& node, const std::string& cause) {
  throw YAML::Exception(node.Mark(), cause);
}

uint32_t bit_of(const YAML::Node& name) {
  std::string names;
  for (const Feature& feature : known_features) {
    if (feature.name == name.Scalar()) return feature.bit;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", feature.name);
  }
  reject(name, fmt::format("unknown feature '{}'; the features are {}", name.Scalar(), names));
}

uint32_t read_feature_list(const YAML::Node& list) {
  if (!list.IsNull() && !list.IsMap()) {
    reject(list, "Feature_list must hold lines such as 'Generating_Empty_CQE: true'");
  }
  uint32_t listed = 0, enabled = 0;
  for (const auto& item : list) {
    const uint32_t bit = bit_of(item.first);
    if (listed & bit) reject(item.first, item.first.Scalar() + " is listed twice");
    listed |= bit;
    bool on = false;
    if (!YAML::convert<bool>::decode(item.second, on)) {
      reject(item.first, item.first.Scalar() + " must be true or false");
    }
    if (on) enabled |= bit;
  }
  return enabled;
}

/// No value here holds a blank, so the ones that editors insert and YAML refuses become plain.
std::string with_plain_blanks(std::string text) {
  if (text.find('\0') != text.npos) return text;  // UTF-16, which the parser decodes
  using Swap = std::pair<std::string_view, std::string_view>;
  for (const auto& [odd, plain] :
       {Swap{"\r\n", "\n"}, Swap{"\r", "\n"}, Swap{"\t", "    "}, Swap{"\xC2\xA0", " "}}) {
    for (size_t at = text.find(odd); at != text.npos; at = text.find(odd, at)) {
      text.replace(at, odd.size(), plain);
    }
  }
  return text;
}

uint32_t read_attributes(const std::string& text) {
  std::optional<uint32_t> features;
  for (const YAML::Node& document : softdpu::load_yaml_documents(with_plain_blanks(text))) {
    if (!document.IsNull() && !document.IsMap()) reject(document, "expected 'Feature_list:'");
    for (const auto& item : document) {
      if (item.first.Scalar() != "Feature_list") {
        reject(item.first,
               fmt::format("unknown key '{}'; indent the features under 'Feature_list:'",
                           item.first.Scalar()));
      }
      if (features) reject(item.first, "Feature_list appears twice");
      features = read_feature_list(item.second);
    }
  }
  if (!features) throw YAML::Exception(YAML::Mark(), "expected 'Feature_list:'");
  return *features;
}

[[noreturn]] void fail_on_file(const char* doing, const char* path, int cause) {
  throw std::runtime_error(fmt::format("cannot {} '{}': {}", doing, path, std::strerror(cause)));
}

void convert(const char* from, const char* to) {
  struct stat input {
  }, output{};
  std::ifstream file(from, std::ios::binary);
  if (!file || stat(from, &input) != 0) fail_on_file("read", from, errno);
  if (S_ISDIR(input.st_mode)) fail_on_file("read", from, EISDIR);
  if (stat(to, &output) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino) {
    throw std::runtime_error(fmt::format("the output would overwrite '{}'", from));
  }
  const std::string text(std::istreambuf_iterator<char>(file), {});
  const std::string blob = softdpu::dpacc::attributes_blob::encode(read_attributes(text));
  if (!(std::ofstream(to, std::ios::binary) << blob << std::flush)) {
    fail_on_file("write", to, errno);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "--help" || first == "-h") {
    std::fputs(usage, stdout);
  } else if (first == "--version") {
    std::puts("dpa-app-attributes2blob (softdpu) " SOFTDPU_VERSION);
  } else if (argc == 3) {
    convert(argv[1], argv[2]);
  } else {
    std::fputs(usage, stderr);
    return 2;
  }
  return 0;
} catch (const YAML::Exception& error) {
  std::fprintf(stderr, "%s:%d: error: %s\n", argv[1], error.mark.line + 1, error.msg.c_str());
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "dpa-app-attributes2blob: error: %s\n", error.what());
  return 1;
}
