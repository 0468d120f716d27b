// SPDX-License-Identifier: Apache-2.0
// What a JSON file adds to a request.

#include <algorithm>

#include "doca/argp/json.hpp"
#include "doca/argp/request.hpp"
#include "doca/argp/rules.hpp"

namespace softdpu::argp {
namespace {

Status expect_type(const Json& value, Json::Type type, const std::string& what,
                   const char* wanted) {
  if (value.type == type) return {};
  return misuse(rules::argp_value_is_valid, "{}: {} must be {}", value.place, what, wanted);
}

Status unknown_key(const Json& member, const char* known) {
  return misuse(rules::argp_flag_is_known, "{}: unknown key '{}'; here the file takes {}",
                member.place, member.key, known);
}

Result<Step> step_from_json(const Flag& flag, const Json& value) {
  if (flag.type == DOCA_ARGP_TYPE_BOOLEAN) {
    SOFTDPU_TRY(expect_type(value, Json::Type::boolean, flag.long_name, "true or false"));
  } else if (value.type != Json::Type::number) {
    SOFTDPU_TRY(expect_type(value, Json::Type::string, flag.long_name, "one string or number"));
  }
  Step step{&flag, nullptr, value.text, value.place + ": " + flag.long_name};
  // To JSON, and to the programs that write it, 4096.0 is 4096.
  if (flag.type == DOCA_ARGP_TYPE_INT && step.value.ends_with(".0"))
    step.value.resize(step.value.size() - 2);
  return step;
}

Status read_json_flags(const Scope& scope, const Json& section, std::vector<Step>& steps) {
  for (const Json& member : section.children) {
    const Flag* flag = scope.find("--" + member.key);
    if (!flag || flag->cli_only) {
      return misuse(rules::argp_flag_is_known, "{}: '{}' {}", member.place, member.key,
                    flag ? "is for the command line only" : "is not the long name of a flag");
    }
    const bool several = flag->repeatable && member.type == Json::Type::array;
    for (const Json& value : several ? std::span(member.children) : std::span(&member, 1)) {
      Result<Step> step = step_from_json(*flag, value);
      SOFTDPU_TRY(step);
      steps.push_back(std::move(*step));
    }
  }
  return {};
}

/// A device as DPDK's -a takes it.
Result<std::string> dpdk_device(const Json& device) {
  SOFTDPU_TRY(expect_type(device, Json::Type::object, "a device", "an object"));
  std::string prefix, id, arguments;
  for (const Json& member : device.children) {
    if (member.key == "device") {
      prefix = member.text == "sf" ? "auxiliary:mlx5_core.sf." : "";
    } else if (member.key == "id") {
      id = member.text;
    } else if (member.key == "hws" || member.key == "sft") {
      SOFTDPU_TRY(expect_type(member, Json::Type::boolean, member.key, "true or false"));
      if (member.text == "true") arguments += member.key == "hws" ? ",dv_flow_en=2" : ",sft_en=1";
    } else {
      return unknown_key(member, "device, id, hws and sft");
    }
  }
  if (id.empty())
    return misuse(rules::argp_value_is_valid, "{}: this device has no id", device.place);
  return prefix + id + arguments;
}

Status read_dpdk_flags(const Json& section, std::vector<std::string>& words) {
  for (const Json& member : section.children) {
    if (member.key == "devices") {
      SOFTDPU_TRY(expect_type(member, Json::Type::array, member.key, "an array"));
      for (const Json& device : member.children) {
        const Result<std::string> name = dpdk_device(device);
        SOFTDPU_TRY(name);
        words.insert(words.end(), {"-a", *name});
      }
    } else if (member.key == "core-list" || member.key == "core-mask") {
      SOFTDPU_TRY(expect_type(member, Json::Type::string, member.key, "a string"));
      words.insert(words.end(), {member.key == "core-list" ? "-l" : "-c", member.text});
    } else if (member.key == "flags") {
      SOFTDPU_TRY(expect_type(member, Json::Type::string, member.key, "a string"));
      for (size_t start = 0, end = 0; start < member.text.size(); start = end + 1) {
        end = std::min(member.text.find(' ', start), member.text.size());
        if (end > start) words.push_back(member.text.substr(start, end - start));
      }
    } else {
      return unknown_key(member, "devices, core-list, core-mask and flags");
    }
  }
  return {};
}

}  // namespace

Status Request::read_json(const Scope& scope, const std::string& path) {
  const Result<Json> file = Json::read(path);
  SOFTDPU_TRY(file);
  SOFTDPU_TRY(expect_type(*file, Json::Type::object, "the file", "one JSON object"));
  std::vector<Step> from_file;
  for (const Json& section : file->children) {
    const bool for_dpdk = section.key == "doca_dpdk_flags";
    if (!for_dpdk && section.key != "doca_general_flags" && section.key != "doca_program_flags") {
      return unknown_key(section, "doca_general_flags, doca_program_flags and doca_dpdk_flags");
    }
    SOFTDPU_TRY(expect_type(section, Json::Type::object, section.key, "an object"));
    SOFTDPU_TRY(for_dpdk ? read_dpdk_flags(section, dpdk_words)
                         : read_json_flags(scope, section, from_file));
  }
  std::erase_if(from_file, [&](const Step& step) {
    return std::ranges::count(steps, step.flag, &Step::flag) != 0;
  });
  steps.insert(steps.end(), from_file.begin(), from_file.end());
  return {};
}

}  // namespace softdpu::argp
